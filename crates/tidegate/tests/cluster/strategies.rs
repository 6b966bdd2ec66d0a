//! Each strategy from one version to the next.

use serde_json::json;

use crate::cluster::in_namespace;
use crate::history::{assert_always, course};
use crate::manifests::{analysis, blue_green, job_template, nginx_canary, rollout};

#[test]
fn a_basic_canary_moves_pods_step_by_step_within_its_budget() {
    in_namespace(async |app| {
        let steps = json!([{"setWeight": 25}, {"pause": {}}, {"setWeight": 75}, {"pause": {}}]);
        app.deploy(&[rollout(4, json!({"canary": {"steps": steps, "maxSurge": 1, "maxUnavailable": 0}}))]).await;
        let update = app.set_image("v2").await;
        for (step, canaries) in [(1, 1), (3, 3)] {
            app.until_paused_at(step).await;
            app.until("the pods are split", |now| (now.desired("v1"), now.desired("v2")) == (4 - canaries, canaries))
                .await;
            app.promote().await;
        }
        app.until_healthy_on("v2").await;

        let history = app.history.since(update).await;
        assert_always(&history, "at most one pod is extra", |then| then.desired("v1") + then.desired("v2") <= 5);
        assert_always(&history, "none is lacking", |then| then.available("v1") + then.available("v2") >= 4);
        assert_eq!(course(&history, |then| then.desired("v2")), [0, 1, 2, 3, 4]);
        assert_eq!(history.last().unwrap().desired("v1"), 0);
    });
}

#[test]
fn an_nginx_canary_gets_traffic_only_when_it_has_the_pods() {
    in_namespace(async |app| {
        let steps = json!([{"setWeight": 20}, {"pause": {"duration": 1}}, {"setWeight": 60}, {"pause": {}}]);
        app.deploy(&nginx_canary(5, json!({"steps": steps}))).await;
        app.cluster.node.hold(&app.namespace, "v2");
        let update = app.set_image("v2").await;
        app.until("a canary is asked for", |now| now.desired("v2") == 1).await;
        app.cluster.node.release(&app.namespace, "v2");
        app.until_paused_at(3).await;
        app.promote().await;
        app.until("the old version is gone", |now| now.is_healthy_on("v2") && now.desired("v1") == 0).await;

        let history = app.history.since(update).await;
        assert_eq!(course(&history, |then| then.weight()), [0, 20, 60, 100, 0]);
        assert_always(&history, "the weight has its pods", |then| then.available("v2") * 20 >= then.weight());
        assert_always(&history, "the weight goes to v2", |then| {
            then.weight() == 0 || then.selected_by("canary") == "v2"
        });
        assert_always(&history, "stable is at full size", |then| then.available(then.selected_by("stable")) == 5);
    });
}

#[test]
fn blue_green_switches_after_approval_and_goes_back_when_the_check_after_it_fails() {
    in_namespace(async |app| {
        app.create(&[job_template()]).await;
        app.deploy(&blue_green(2, json!({"autoPromotionEnabled": false, "postPromotionAnalysis": analysis()}))).await;
        let update = app.set_image("v2").await;
        app.until("the preview awaits approval", |now| now.is_paused() && now.selected_by("preview") == "v2").await;
        assert_always(&app.history.since(update).await, "v1 is active", |then| then.selected_by("active") == "v1");
        app.promote().await;
        app.cluster.node.end(&app.job_pod().await, 1);
        app.until("it has retreated", |now| now.status()["abort"] == true && now.desired("v2") == 0).await;

        let history = app.history.since(update).await;
        assert_eq!(course(&history, |then| then.selected_by("active").to_owned()), ["v1", "v2", "v1"]);
        assert_always(&history, "the active version is at full size", |then| {
            then.available(then.selected_by("active")) == 2
        });
        assert_always(&history, "v1 stays stable", |then| then.stable() == "v1");
    });
}
