//! A namespace with a ConfigMap and a Secret of its own.

use serde_json::json;

use super::site::{Controller, Site};
use crate::cluster::{eventually, run, shared, until_logged};
use crate::manifests::basic_canary;

#[test]
fn a_namespace_uses_its_own_entries_and_secret_and_not_the_controllers() {
    let cluster = shared();
    run(async {
        let (mut home, team) = (Site::new(cluster).await, Site::new(cluster).await);
        let entries = |says: &str| json!({"trigger.on-rollout-completed": "[{send: [done]}]", "template.done": format!("message: '{says}'")});
        home.configure(entries("home {{toString .secrets.central}}"), json!({"central": "of-the-controller"})).await;
        let mut own = entries("team {{toString .secrets.own}} {{.secrets.central}} {{keys .secrets}}");
        own["service.webhook.borrower"] = "{url: $hook, headers: [{name: X-Token, value: $central}]}".into();
        own["service.gcppubsub"] = "project: shop".into();
        team.configure(own, json!({"own": "of-the-team"})).await;
        home.tenants.push(team.app.namespace.clone());
        let controller = home.start(Controller::Tidegate, &["--self-service-notification-enabled"]).await;
        until_logged(&controller, "$central is not in the Secret").await;
        until_logged(&controller, "cannot use the controller's identity").await;

        let subscriptions = ["on-rollout-completed.hook", "on-rollout-completed.borrower"];
        team.app.deploy(&home.adopt(vec![basic_canary(1, json!([]))], &subscriptions)).await;
        home.until_heard("home of-the-controller").await;
        let requests = team.until_requests(2).await;
        assert_eq!(team.heard(), ["team of-the-team <no value> [hook own]"; 2]);
        assert_eq!(Vec::from_iter(requests.iter().filter_map(|it| it.header("x-token"))), ["$central"]);

        team.reconfigure(json!({"template.done": "message: changed"})).await;
        let reads = || {
            controller
                .output()
                .lines()
                .filter(|it| it.contains("read argo") && it.contains(&team.app.namespace))
                .count()
        };
        eventually("the change is read", async || (reads() == 2).then_some(())).await;
        team.app.set_image("v2").await;
        team.until_requests(4).await;
        home.until_requests(2).await;
        assert_eq!(team.heard()[2..], ["changed"; 2]);
        assert_eq!(home.heard(), ["home of-the-controller"; 2]);
        let log = controller.output();
        assert!(!log.contains("of-the-team") && !log.contains("of-the-controller"), "{log}");
    });
}
