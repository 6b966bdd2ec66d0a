//! `explain`, `status`, the dashboard, the metrics and notifications give one account of a Rollout.

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_api::time::Time;
use tidegate_api::waiting::Reason;
use tidegate_notify::CONFIG_MAP;
use tidegate_sandbox::{Scratch, free_port};

use crate::app::App;
use crate::cli::terminal::Terminal;
use crate::cluster::{eventually, in_namespace, run, shared};
use crate::dashboard::server::{Messages, Server};
use crate::manifests::{analysis, basic_canary, job_provider, template};
use crate::mock::ok;
use crate::notifications::site::{Controller, Site};
use crate::replicas::probe;
use crate::standby::waiting;

async fn row(server: &Server, holds: impl Fn(&Value) -> bool) -> Value {
    let mut fleet = Messages::open(server.get("api/page/rollouts/{ns}")).await;
    fleet.until("", |it| holds(&it["result"]["rows"][0])).await["result"]["rows"][0].take()
}

/// Returns the notification's words, and the dashboard's row.
async fn assert_agree(app: &App<'_>, server: &Server, metrics: u16, reason: Reason, cause: &str) -> (String, Value) {
    let (terminal, reason) = (Terminal::of(app), reason.as_str());
    let has_cause = |text: &Value| text.as_str().is_some_and(|text| text.contains(cause));
    let row = row(server, |row| row["waiting"]["reason"] == reason && has_cause(&row["waiting"]["detail"])).await;

    let explained = terminal.json("explain web").await["waiting"].take();
    assert!(explained["reason"] == reason && has_cause(&explained["detail"]), "{cause}: {explained}");
    let status: Value = serde_json::from_str(&terminal.run("status web -w=false -o json").await.out).unwrap();
    assert!(status["reason"] == reason && has_cause(&status["cause"]), "{cause}: {status}");

    let series = format!(
        r#"tidegate_rollout_waiting_since_timestamp_seconds{{name="web",namespace="{}",reason="{reason}"}}"#,
        app.namespace
    );
    eventually(&series, async || probe(metrics, "/metrics").await.filter(|(_, page)| page.contains(&series))).await;

    let (folder, data) = (Scratch::new().unwrap(), json!({"template.cause": "message: '{{.cause}}'"}));
    let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": CONFIG_MAP}, "data": data});
    let file = folder.write("map.json", map.to_string()).unwrap();
    let line = format!("notifications template notify cause web --secret :empty --config-map {}", file.display());
    let notified = terminal.says(&line).await;
    assert!(notified.contains(cause), "{cause}: {notified}");
    (notified, row)
}

#[test]
fn every_screen_gives_the_same_cause_for_each_reason_to_wait() {
    in_namespace(async |app| {
        let ((_standby, metrics), server) = (app.start_standby().await, Server::start(&app, &[]).await);
        app.stage(json!({})).await;
        for reason in Reason::ALL {
            let cause = format!("what {} is about", reason.as_str());
            app.write_status(waiting(reason.as_str(), &cause, Time::default())).await;
            assert_agree(&app, &server, metrics, *reason, &cause).await;
        }
    });
}

#[test]
fn every_screen_gives_the_same_cause_for_each_kind_of_failure() {
    let cluster = shared();
    run(async {
        let site = Site::new(cluster).await;
        let (app, metrics, nothing) = (&site.app, site.metrics_port, crate::mock::Server::start(|_| ok("[]")).await);
        let (_controller, server) = (site.start(Controller::Tidegate, &[]).await, Server::start(app, &[]).await);
        let rollout = basic_canary(1, json!([{"setWeight": 100}, {"analysis": analysis()}, {"pause": {}}]));
        app.deploy(&site.adopt(vec![template(json!({"provider": job_provider("exit 3")})), rollout], &[])).await;
        let agree = async |reason, cause| assert_agree(app, &server, metrics, reason, cause).await;
        let measure = async |image: &str, metric: Value| {
            let path = app.path(Kind::AnalysisTemplate, "check");
            app.api().merge(&path, &json!({"spec": template(metric)["spec"]})).await.unwrap();
            app.set_image(image).await;
        };
        let web = |url: &str, condition: &str| json!({"consecutiveErrorLimit": 0, "successCondition": condition, "provider": {"web": {"url": url}}});

        app.set_image("missing").await;
        assert_eq!(agree(Reason::Pods, "ImagePullBackOff").await.1["state"], "Pods failing");
        app.edit(json!({"spec": {"progressDeadlineSeconds": 1, "progressDeadlineAbort": true}})).await;
        app.until("the retreat has ended", |now| now.status()["updatedReplicas"].is_null()).await;
        assert!(agree(Reason::Aborted, "has timed out progressing").await.0.contains("serves everything"));
        app.edit(json!({"spec": {"progressDeadlineSeconds": 600}})).await;

        app.set_image("v2").await;
        assert!(agree(Reason::Aborted, "assessed Failed").await.0.contains("exit code 3"));

        let closed = format!("http://127.0.0.1:{}/errors", free_port().unwrap());
        measure("v3", web(&closed, "")).await;
        assert!(agree(Reason::Aborted, "assessed Error").await.0.contains(&format!("it asks web at {closed}")));

        measure("v4", web(&nothing.url, "result[0] == 1")).await;
        assert!(!agree(Reason::Aborted, "the provider returned no data").await.0.contains("out of range"));

        let mut undecided = web(&nothing.url, "false");
        undecided["failureCondition"] = "false".into();
        measure("v5", undecided).await;
        agree(Reason::Inconclusive, "was inconclusive").await;
        let (terminal, runs) = (Terminal::of(app), app.history.now().runs().len());
        terminal.says("retry web").await;
        app.until("it has run again", |now| now.runs().len() > runs && now.is_paused()).await;
        terminal.says("promote web --accept").await;
        app.until_paused_at(2).await;
        terminal.says("promote web").await;
        app.until_healthy_on("v5").await;

        app.edit(json!({"spec": {"strategy": {"canary": {"stableService": "absent"}}}})).await;
        app.set_image("v6").await;
        assert!(agree(Reason::InvalidSpec, "absent").await.0.contains("that update has yet to start"));
    });
}

#[test]
fn every_screen_says_when_no_controller_carries_out_an_abort() {
    in_namespace(async |app| {
        let (terminal, server) = (Terminal::of(&app), Server::start(&app, &[]).await);
        app.stage(waiting("Approval", "the last wait", Time::default())).await;
        app.abort().await;
        assert_eq!(row(&server, Value::is_object).await["state"], "Aborting");

        app.lend_lease(7200).await;
        let said = "so the abort is not being carried out";
        let row = row(&server, |row| row["state"] == "No controller").await;
        assert!(row["unattended"].as_str().unwrap().contains(said));
        for line in ["explain web", "get rollout web", "status web --timeout 1s"] {
            let ran = terminal.run(line).await;
            let text = ran.out + &ran.err;
            assert!(text.contains(said) && !text.contains("the last wait"), "{line}: {text}");
        }
    });
}

#[test]
fn a_wait_that_another_controller_has_kept_is_not_shown() {
    in_namespace(async |app| {
        let terminal = Terminal::of(&app);
        app.stage(waiting("Pods", "ours", Time::default())).await;
        assert_eq!(terminal.json("explain web").await["waiting"]["detail"], "ours");
        let mut theirs = waiting("Pods", "ours", Time::default());
        theirs["conditions"].as_array_mut().unwrap().push(json!({
            "type": "Paused", "status": "True", "reason": "RolloutPaused", "message": "Rollout is paused",
            "lastTransitionTime": Time::default(), "lastUpdateTime": Time::default(),
        }));
        theirs["pauseConditions"] = json!([{"reason": "CanaryPauseStep", "startTime": Time::default()}]);
        app.write_status(theirs).await;
        assert_eq!(terminal.json("explain web").await["waiting"]["reason"], "Approval");
        assert_eq!(terminal.json("status web -w=false").await["reason"], "Approval");
    });
}
