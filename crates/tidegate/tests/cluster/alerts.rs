//! The alert rules, on pages that real controllers have served. promtool holds each page for as long as the rules need.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use serde_json::json;
use tidegate_api::time::Time;
use tidegate_sandbox::{Scratch, free_port};

use crate::app::App;
use crate::cluster::{eventually, repository, run, shared};
use crate::manifests::{analysis, basic_canary, read, template};
use crate::notifications::site::{Controller, Site};
use crate::replicas::probe;
use crate::standby::waiting;

type Page = BTreeMap<String, f64>;

/// Once it has a line with all these parts. Its timestamps count from now, which is promtool's time 0.
async fn record(port: u16, parts: &[&str]) -> Page {
    let is_it = |page: &String| page.lines().any(|line| parts.iter().all(|part| format!("{line}$").contains(part)));
    let look = async || Some(probe(port, "/metrics").await?.1).filter(is_it);
    let page = eventually(&format!("{parts:?} is served"), look).await;
    let now = Time::from(SystemTime::now()).millis() as f64 / 1000.0;
    let samples = page.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.rsplit_once(' '));
    let start = |series: &str| if series.contains("_timestamp_seconds") { now } else { 0.0 };
    samples.map(|(series, value)| (series.to_owned(), value.parse::<f64>().unwrap() - start(series))).collect()
}

/// `before` lasts five minutes, and `after` half an hour. No other alert may ever fire.
fn assert_fires(what: &str, [before, after]: [&Page; 2], alerts: &[&str]) -> BTreeSet<String> {
    let values =
        |page: &Page, series: &str, minutes| vec![page.get(series).map_or("_".into(), f64::to_string); minutes];
    let input = |series| json!({"series": series, "values": ([values(before, series, 5), values(after, series, 30)].concat().join(" "))});
    let names: BTreeSet<&str> = before.keys().chain(after.keys()).map(String::as_str).collect();
    let expected: Vec<_> =
        alerts.iter().map(|it| json!({"labels": format!("{{alertname='{it}'}}"), "value": 1})).collect();
    let fired = json!({
        "expr": "max by (alertname) (max_over_time(ALERTS{alertstate='firing'}[1h]))", "eval_time": "33m", "exp_samples": expected,
    });
    let test = json!({"interval": "1m", "input_series": Vec::from_iter(names.into_iter().map(input)), "promql_expr_test": [fired]});
    let (folder, rules) = (Scratch::new().unwrap(), repository().join("deploy/monitoring/alerts.yaml"));
    let file = folder.write("test.yaml", json!({"rule_files": [rules], "tests": [test]}).to_string()).unwrap();
    let output = std::process::Command::new("promtool").args(["test", "rules"]).arg(file).output().unwrap();
    assert!(output.status.success(), "{what}: {}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    alerts.iter().map(ToString::to_string).collect()
}

async fn through_updates(site: Site<'_>) -> BTreeSet<String> {
    let (app, port, closed) = (&site.app, site.metrics_port, format!("http://127.0.0.1:{}", free_port().unwrap()));
    let entries = json!({"trigger.on-rollout-aborted": "[{send: [absent]}]"});
    site.configure(entries, json!({})).await;
    let _controller = site.start(Controller::Tidegate, &[]).await;
    let check = template(json!({"consecutiveErrorLimit": 0, "provider": {"web": {"url": closed}}}));
    let rollout = basic_canary(2, json!([{"setWeight": 50}, {"pause": {}}, {"analysis": analysis()}]));
    app.deploy(&site.adopt(vec![check, rollout], &[])).await;
    let healthy = &record(port, &["rollout_info{", "Completed"]).await;
    let mut fired = assert_fires("at rest", [healthy, healthy], &[]);
    let mut then = async |what: &str, parts: &[&str], alerts: &[&str]| {
        fired.extend(assert_fires(what, [healthy, &record(port, parts).await], alerts));
    };

    app.set_image("missing").await;
    then("pods that cannot start", &["waiting_since", "Pods"], &["RolloutStuck"]).await;
    app.abort().await;
    then("an abort that has ended", &["tidegate_rollout_retreating{", " 0$"], &[]).await;
    app.set_image("v2").await;
    then("a pause for a person", &["waiting_since", "Approval"], &[]).await;
    app.promote().await;
    app.until("its run has ended it", |now| now.status()["abort"] == true).await;
    then("a provider that is down", &["tidegate_rollout_retreating{", " 0$"], &["RolloutAnalysisErroring"]).await;

    let undecided =
        json!({"successCondition": "false", "failureCondition": "false", "provider": {"web": {"url": site.hook.url}}});
    let path = app.path(tidegate_api::kind::Kind::AnalysisTemplate, "check");
    app.api().merge(&path, &json!({"spec": template(undecided)["spec"]})).await.unwrap();
    app.set_image("v3").await;
    app.until_paused_at(1).await;
    app.promote().await;
    let earlier = &record(port, &["waiting_since", "Inconclusive"]).await;
    fired.extend(assert_fires("no verdict", [earlier, earlier], &["RolloutAnalysisErroring", "RolloutStuck"]));

    app.edit(json!({"metadata": {"annotations": {"notifications.argoproj.io/subscribe.on-rollout-aborted.hook": ""}}}))
        .await;
    app.abort().await;
    record(port, &["tidegate_notifications_dropped_total{", " 1$"]).await;
    let lost = &record(port, &["tidegate_rollout_retreating{", " 0$"]).await;
    fired.extend(assert_fires(
        "a lost message",
        [earlier, lost],
        &["RolloutAnalysisErroring", "RolloutNotificationsFailing"],
    ));
    fired
}

async fn without_a_leader(app: App<'_>) -> BTreeSet<String> {
    let (_standby, port) = app.start_standby().await;
    let page = &record(port, &["tidegate_leader 0"]).await;
    let mut fired = assert_fires("a standby alone", [page, page], &["RolloutControllerHasNoLeader"]);
    app.stage(waiting("TimedPause", "it pauses [until=2026-01-01T00:00:00Z]", Time::default())).await;
    let late = &record(port, &["tidegate_rollout_overdue_seconds{"]).await;
    fired.extend(assert_fires(
        "a pause without end",
        [page, late],
        &["RolloutControllerHasNoLeader", "RolloutOverdue"],
    ));
    fired
}

async fn without_rights(site: Site<'_>, verbs: &[&str], parts: &[&str], alerts: &[&str]) -> BTreeSet<String> {
    let (api_version, metadata) = ("rbac.authorization.k8s.io/v1", json!({"name": "limited"}));
    let rules = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": verbs}]);
    let (role, subjects) = (json!({"kind": "Role", "name": "limited"}), json!([{"kind": "User", "name": "limited"}]));
    let binding = json!({"apiVersion": api_version, "kind": "RoleBinding", "metadata": metadata, "roleRef": role, "subjects": subjects});
    let App { cluster, namespace, .. } = &site.app;
    site.app
        .create(&[json!({"apiVersion": api_version, "kind": "Role", "metadata": metadata, "rules": rules}), binding])
        .await;
    site.app.create(&site.adopt(vec![basic_canary(1, json!([]))], &[])).await;
    let port = site.metrics_port.to_string();
    let flags = [
        "--leader-elect=false",
        "--as=limited",
        "--instance-id",
        namespace,
        "--namespaces",
        namespace,
        "--metricsPort",
        &port,
    ];
    let _controller =
        cluster.start_another_controller(&cluster.plane.kubeconfig(tidegate_sandbox::User::Admin), &flags);
    let page = &record(site.metrics_port, parts).await;
    assert_fires("rights that are missing", [page, page], alerts)
}

#[test]
#[ignore = "needs promtool"]
fn each_alert_fires_and_stays_quiet_on_what_a_controller_serves() {
    let cluster = shared();
    run(async {
        let mut fired = through_updates(Site::new(cluster).await).await;
        fired.extend(without_a_leader(App::new(cluster).await).await);
        let (failing, blind) = (["tidegate_reconcile_failing_since_timestamp_seconds{"], ["tidegate_watch_failing{"]);
        let (reads, site) = (["get", "list", "watch"], Site::new(cluster).await);
        fired.extend(without_rights(site, &reads, &failing, &["RolloutControllerCannotWrite"]).await);
        let alerts = ["RolloutControllerCannotWatch", "RolloutControllerHasNoLeader"];
        fired.extend(without_rights(Site::new(cluster).await, &["get"], &blind, &alerts).await);

        let rules = read(&repository().join("deploy/monitoring/alerts.yaml")).remove(0)["groups"][0]["rules"].take();
        assert_eq!(
            fired,
            rules.as_array().unwrap().iter().map(|it| it["alert"].as_str().unwrap().to_owned()).collect()
        );
    });
}
