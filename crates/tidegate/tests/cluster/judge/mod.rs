//! The statistical judge, with a real Prometheus that scrapes the simulated pods.

pub mod exporter;
mod recorded;

use serde_json::{Value, json};
use tidegate_api::analysis::presets;
use tidegate_api::crd;
use tidegate_api::kind::Kind;
use tidegate_sandbox::Scratch;

use self::exporter::Exporter;
use crate::app::App;
use crate::cluster::{Cluster, eventually, in_namespace, repository, run};
use crate::manifests::{analysis, basic_canary, blue_green, deployment, files_under, object, read, template, with};
use crate::metric_servers::prometheus::start_prometheus;
use crate::moment::Moment;
use crate::tools::{attempt, execute};

fn metric(address: &str, preset: &str, deadline: &str) -> Value {
    let settings = json!({"preset": preset, "deadline": deadline, "prometheus": {"address": address}});
    json!({"name": preset.replace('/', "-"), "interval": "2s", "provider": {"plugin": {"tidegate/compare": settings}}})
}

fn run_message(end: &Moment) -> &str {
    let results = &end.all(Kind::AnalysisRun).next().unwrap()["status"]["metricResults"];
    results[0]["measurements"].as_array().unwrap().last().unwrap()["message"].as_str().unwrap()
}

fn has_looked(now: &Moment) -> bool {
    now.all(Kind::AnalysisRun).any(|run| run["status"]["metricResults"][0]["count"].as_i64() > Some(0))
}

fn has_ended(now: &Moment, image: &str) -> bool {
    now.is_healthy_on(image) || now.status()["abort"] == true || now.is_paused() && now.runs() == ["Inconclusive"]
}

#[test]
fn doubled_errors_abort_an_outage_does_not_and_an_idle_service_pauses_though_the_controller_restarts() {
    run(async {
        let (cluster, folder) = (Cluster::start(&crd::all(), None).await, Scratch::new().unwrap());
        let (controller, exporter) = (cluster.start_controller(), Exporter::start(cluster.api()).await);
        let (_prometheus, address) = start_prometheus(&folder, exporter.address, "exporter_up").await;
        let scrapes = async |count| {
            let end = exporter.scrapes() + count;
            eventually("Prometheus has scraped", async || (exporter.scrapes() >= end).then_some(())).await
        };
        let step = || vec![basic_canary(8, json!([{"setWeight": 25}, {"analysis": analysis()}]))];
        let mut watched = basic_canary(8, json!([{"setWeight": 25}, {"pause": {}}]));
        watched["spec"]["strategy"]["canary"]["analysis"] = analysis();
        let switched = || blue_green(4, json!({"postPromotionAnalysis": analysis()}));
        let sides = json!([{"name": "old", "specRef": "stable", "replicas": 2}, {"name": "new", "specRef": "canary"}]);
        let judged = json!([{"name": "judge", "templateName": "check", "requiredForCompletion": true}]);
        let trial = vec![basic_canary(1, json!([{"experiment": {"templates": sides, "analyses": judged}}]))];
        let mut idle = step();
        idle[0]["spec"]["template"]["spec"]["containers"][0]["image"] = "idle".into();
        let cases = [
            (step(), "bad", "Failed", "times as many"),
            (step(), "outage", "Successful", "left out, since stable failed far more than usual"),
            (
                idle,
                "idle-too",
                "Inconclusive",
                "the canary has no data or no traffic, which is no pass; the query was sum by",
            ),
            (vec![watched], "bad", "Failed", "times as many"),
            (switched(), "bad", "Failed", "before the switch"),
            (switched(), "good", "Successful", "before the switch"),
            (trial, "bad", "Failed", "times as many"),
        ];
        let mut apps = Vec::new();
        for (objects, image, ..) in &cases {
            let app = App::new(&cluster).await;
            let deadline = if image.starts_with("idle") { "10s" } else { "2m" };
            app.create(&[&[template(metric(&address, "istio/errors", deadline))], &objects[..]].concat()).await;
            apps.push(app);
        }
        for app in &apps {
            app.until("it is healthy", |now| now.status()["phase"] == "Healthy").await;
        }
        scrapes(20).await;
        for (app, (_, image, ..)) in apps.iter().zip(&cases) {
            app.set_image(image).await;
        }
        for app in &apps {
            app.until("the judge has looked", has_looked).await;
        }
        drop(controller);
        scrapes(8).await;
        let _controller = cluster.start_controller();
        for (app, (_, image, phase, said)) in apps.iter().zip(&cases) {
            let end = app.until("the update has ended", |now| has_ended(now, image)).await;
            println!("{image}: {}", run_message(&end));
            assert!(
                end.runs() == [*phase] && run_message(&end).contains(said),
                "{image}: {:?} {}",
                end.runs(),
                run_message(&end)
            );
            assert_eq!(
                (end.is_healthy_on(image), end.status()["abort"] == true),
                (*phase == "Successful", *phase == "Failed")
            );
        }
        let explained = execute(&cluster, &format!("tidegate explain web -n {}", apps[0].namespace)).await;
        assert!(explained.contains("times as many"), "{explained}");
    });
}

#[test]
fn every_preset_runs_on_prometheus_in_try_and_in_a_backtest_and_adopt_finds_its_series() {
    in_namespace(async |app| {
        let (exporter, folder) = (Exporter::start(app.api()).await, Scratch::new().unwrap());
        let (_prometheus, address) = start_prometheus(&folder, exporter.address, "exporter_up").await;
        let metrics: Vec<_> = presets::names().iter().map(|preset| metric(&address, preset, "20s")).collect();
        app.create(&[object(Kind::AnalysisTemplate, "check", json!({"metrics": metrics}))]).await;
        app.deploy(&[basic_canary(6, json!([{"setWeight": 30}, {"pause": {}}]))]).await;
        app.set_image("bad").await;
        app.until_paused_at(1).await;
        let line = |words: &str| format!("tidegate {words} -n {}", app.namespace);
        let tried = eventually("each preset finds the canary worse", async || {
            let output = attempt(app.cluster, &line("try check --rollout web --since 1m"), "").await.err()?;
            (output.matches("verdict     Failed").count() == metrics.len()).then_some(output)
        });
        let tried = tried.await;
        // The series are noisy, so the last digit varies.
        let is_near = |word: Option<&str>, mean: f64| {
            word.and_then(|it| it.parse::<f64>().ok()).is_some_and(|it| (it / mean - 1.0).abs() < 0.05)
        };
        let latencies = tried.lines().filter_map(|line| line.split_once(" ms against "));
        let right = latencies.filter(|(canary, stable)| {
            is_near(canary.rsplit(' ').next(), 200.0) && is_near(stable.split(' ').next(), 100.0)
        });
        assert_eq!(right.count(), presets::SOURCES.len(), "{tried}");

        let backtest =
            execute(app.cluster, &line("judge --backtest 20s check --rollout web --metric linkerd-errors")).await;
        assert!(
            backtest.starts_with("linkerd-errors: 0 false alarms in 1 periods of 20s. It would catch"),
            "{backtest}"
        );

        let mut plain = deployment();
        (plain["metadata"]["name"], plain["spec"]["replicas"]) = (json!("web"), json!(15));
        let adopt = line(&format!("adopt deployment/web -f - --prometheus {address}"));
        assert!(
            attempt(app.cluster, &adopt, &plain.to_string()).await.unwrap().0.contains("templateName: tidegate-istio")
        );
        let (steps, warning) = attempt(app.cluster, &format!("{adopt}-elsewhere"), &plain.to_string()).await.unwrap();
        assert!(!steps.contains("templateName") && warning.contains("none of the presets' series"), "{steps}{warning}");
    });
}

#[test]
fn the_shipped_templates_apply_and_crashing_pods_abort_an_update_without_any_metrics() {
    in_namespace(async |app| {
        for file in files_under(&repository().join("deploy/templates")) {
            app.api().create("", &read(&file)[0]).await.unwrap();
        }
        execute(app.cluster, "tidegate lint --strict deploy/templates").await;
        let pods =
            json!({"interval": "1s", "provider": {"plugin": {"tidegate/pods": {"duration": "2s", "deadline": "5m"}}}});
        app.create(&[template(pods)]).await;
        let mut rollout = basic_canary(4, json!([{"setWeight": 50}, {"pause": {}}]));
        rollout["spec"]["strategy"]["canary"] =
            with(rollout["spec"]["strategy"]["canary"].take(), json!({"analysis": analysis()}));
        app.deploy(&[rollout]).await;
        app.set_image("v2").await;
        let has_passed = |run: &Value| run["status"]["metricResults"][0]["successful"].as_i64() > Some(0);
        app.until("its pods have passed", |now| now.all(Kind::AnalysisRun).any(has_passed)).await;

        let list = app.api().get(&tidegate_cluster::ApiPath::collection(Kind::Pod, &app.namespace)).await.unwrap();
        let pod =
            list["items"].as_array().unwrap().iter().find(|pod| pod["spec"]["containers"][0]["image"] == "v2").unwrap();
        let mut statuses = pod["status"]["containerStatuses"].clone();
        let now = tidegate_api::time::Time::from(std::time::SystemTime::now()).stored();
        statuses[0]["restartCount"] = 1.into();
        statuses[0]["lastState"] = json!({"terminated": {"reason": "OOMKilled", "exitCode": 137, "finishedAt": now}});
        let status = app.path(Kind::Pod, pod["metadata"]["name"].as_str().unwrap()).join("status");
        app.api().merge(&status, &json!({"status": {"containerStatuses": statuses}})).await.unwrap();
        let end = app.until("it is aborted", |now| now.status()["abort"] == true).await;
        assert!(
            end.status()["message"].as_str().unwrap().contains("canary: 2 pods, 1 killed for lack of memory"),
            "{}",
            end.status()
        );
    });
}
