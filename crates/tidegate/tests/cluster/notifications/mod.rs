//! Notifications from a running controller.

mod comparison;
mod files;
mod mishaps;
mod pods;
mod self_service;
pub mod site;

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_api::names::NOTIFIED;
use tidegate_notify::CONFIG_MAP;
use tidegate_sandbox::Scratch;

use self::site::{Controller, Site, stop};
use crate::cli::terminal::Terminal;
use crate::cluster::{CONTROLLER_NAMESPACE, in_namespace, repository, run, shared, until_logged};
use crate::manifests::{ROLLOUT, analysis, basic_canary, job_provider, nginx_canary, object, read, template};
use crate::mock::{Server, ok};

const IMAGE: &str = "{{(index .rollout.spec.template.spec.containers 0).image}}";

fn our_defaults() -> Value {
    read(&repository().join("deploy/notifications.yaml")).remove(0)["data"].take()
}

/// The first controller takes an update to its pause, and the second finishes it. Returns what was sent.
async fn swap_mid_update(site: &Site<'_>, [first, second]: [Controller; 2]) -> Vec<String> {
    let says = |word| format!("message: '{word} {IMAGE}'");
    let entries = json!({
        "trigger.on-waiting": "[{when: \"rollout.status.phase == 'Paused'\", send: [waiting]}]",
        "trigger.on-version": "[{when: 'true', oncePer: 'rollout.spec.template.spec.containers[0].image', send: [version]}]",
        "trigger.on-rollout-completed": "[{send: [completed]}]",
        "template.waiting": says("waiting"), "template.version": says("version"), "template.completed": says("completed"),
    });
    site.configure(entries, json!({})).await;
    let (app, controller) = (&site.app, site.start(first, &[]).await);
    let rollout = basic_canary(2, json!([{"setWeight": 50}, {"pause": {}}]));
    app.deploy(&site.adopt(vec![rollout], &["on-waiting.hook", "on-version.hook", "on-rollout-completed.hook"])).await;
    site.until_heard("completed v1").await;
    app.set_image("v2").await;
    let recorded = |now: &crate::moment::Moment| {
        now.rollout()["metadata"]["annotations"][NOTIFIED].as_str().unwrap_or_default().to_owned()
    };
    app.until("the pause is recorded", |now| recorded(now).contains("on-waiting") && recorded(now).contains("v2:"))
        .await;
    stop(controller).await;

    let (before, _controller) = (site.heard().len(), site.start(second, &[]).await);
    app.edit(json!({"spec": {"revisionHistoryLimit": 7}})).await;
    let generation =
        app.api().get(&app.path(Kind::Rollout, ROLLOUT)).await.unwrap()["metadata"]["generation"].to_string();
    app.until("the second controller has looked", |now| now.status()["observedGeneration"] == generation).await;
    app.promote().await;
    site.until_heard("completed v2").await;
    app.until("the pause is forgotten", |now| !recorded(now).contains("on-waiting")).await;
    assert_eq!(site.heard()[before..], ["completed v2"], "{first:?}, then {second:?}");
    site.heard()
}

#[test]
fn a_restart_mid_update_sends_nothing_twice() {
    let cluster = shared();
    let heard = run(async { swap_mid_update(&Site::new(cluster).await, [Controller::Tidegate; 2]).await });
    assert_eq!(heard, ["version v1", "completed v1", "version v2", "waiting v2", "completed v2"]);
}

#[test]
fn an_abort_is_announced_with_its_cause_and_logged_with_its_reason() {
    let cluster = shared();
    run(async {
        let site = Site::new(cluster).await;
        site.configure(our_defaults(), json!({})).await;
        let (app, controller) = (&site.app, site.start(Controller::Tidegate, &["--logformat=json"]).await);
        let triggers = ["on-rollout-completed.hook", "on-analysis-run-failed.hook", "on-rollout-aborted.hook"];
        app.create(&[template(json!({"provider": job_provider("exit 1")}))]).await;
        app.deploy(
            &site.adopt(nginx_canary(2, json!({"steps": [{"setWeight": 50}, {"analysis": analysis()}]})), &triggers),
        )
        .await;
        site.until_heard("is healthy").await;
        app.set_image("v2").await;
        site.until_heard("has aborted revision 2").await;
        let [_, failed, aborted] = &site.heard()[..] else { panic!("{:#?}", site.heard()) };
        assert!(failed.contains("has failed an analysis") && failed.contains("Metric check is Failed"), "{failed}");
        let explained = Terminal::of(app).json("explain web").await;
        assert!(aborted.contains(explained["abort"]["cause"].as_str().unwrap()), "{aborted}");

        let log = controller.output();
        let lines: Vec<Value> = log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let scaling = |line: &&Value| line["action"].as_str().is_some_and(|action| action.starts_with("scale"));
        let scaled = lines.iter().filter(scaling).find(|line| line["reason"] == "update to revision 2, step 1 of 2");
        assert!(
            scaled.is_some_and(|line| line["name"] == ROLLOUT && line["event_reason"] == "ScalingReplicaSet"),
            "{log}"
        );
        assert!(lines.iter().any(|line| line["action"] == "wait" && line["reason"] == "Analysis"), "{log}");
        assert!(!log.contains(&site.hook.url), "{log}");
    });
}

#[test]
fn a_changed_entry_takes_effect_and_a_state_sees_the_referenced_workload() {
    let cluster = shared();
    run(async {
        let site = Site::new(cluster).await;
        let trigger = "[{when: \"rollout.status.phase == 'Healthy'\", send: [image]}]";
        site.configure(json!({"trigger.on-up": trigger, "template.image": "message: '{{'"}), json!({})).await;
        let controller = site.start(Controller::Tidegate, &[]).await;
        let mut rollout = basic_canary(1, json!([]));
        let pods = json!({"replicas": 0, "selector": rollout["spec"]["selector"].take(), "template": rollout["spec"]["template"].take()});
        rollout["spec"]["workloadRef"] = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "source"});
        site.app.create(&site.adopt(vec![object(Kind::Deployment, "source", pods), rollout], &["on-up.hook"])).await;
        until_logged(&controller, "template.image is missing or broken").await;
        site.reconfigure(json!({"template.image": format!("message: 'runs {IMAGE}'")})).await;
        site.until_heard("runs v1").await;

        let terminal = Terminal::of(&site.app);
        assert_eq!(terminal.says("notifications template notify image web").await, "message: runs v1");
        assert!(terminal.says("notifications trigger run on-up web").await.ends_with("'Healthy'  true"));
        terminal.says("notifications template notify image web --recipient hook").await;
        assert_eq!(site.heard(), ["runs v1"; 2]);
        terminal
            .refuses("notifications template notify image web --recipient fax:1", "service \"fax\" is missing")
            .await;
    });
}

#[test]
fn the_installed_rights_suffice_and_the_commands_read_files() {
    in_namespace(async |app| {
        let hook = Server::start(|_| ok("")).await;
        let mut entries = our_defaults();
        entries["service.webhook.shared"] = format!("url: {}", hook.url).into();
        // A state, since an event may pass before the running controller has read the ConfigMap.
        entries["trigger.on-healthy"] = "- {when: rollout.status.phase == 'Healthy', send: [rollout-completed]}".into();
        let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": CONFIG_MAP}, "data": entries});
        let home = if app.cluster.installs_in_each_namespace { &app.namespace } else { CONTROLLER_NAMESPACE };
        app.api().create(home, &map).await.unwrap();
        let mut rollout = basic_canary(1, json!([]));
        rollout["metadata"]["annotations"]["notifications.argoproj.io/subscribe.on-healthy.shared"] = "".into();
        app.deploy(std::slice::from_ref(&rollout)).await;
        crate::cluster::eventually("it is sent", async || hook.requests().pop()).await;

        let folder = Scratch::new().unwrap();
        let [map, rollout] =
            [("map", map), ("rollout", rollout)].map(|(name, it)| folder.write(name, it.to_string()).unwrap());
        let offline = Terminal { kubeconfig: folder.join("none"), ..Terminal::of(&app) };
        let files = format!("--config-map {} --secret :empty", map.display());
        let line = offline.says(&format!("notifications trigger get on-rollout-paused {files}")).await;
        assert_eq!(
            line.split_whitespace().collect::<Vec<_>>(),
            ["NAME", "TEMPLATE", "CONDITION", "on-rollout-paused", "rollout-paused"]
        );
        assert_eq!(offline.says(&format!("notifications template get -o name {files}")).await.lines().count(), 10);
        let made =
            offline.says(&format!("notifications template notify rollout-paused {} {files}", rollout.display())).await;
        assert!(made.contains("web is paused"), "{made}");
    });
}
