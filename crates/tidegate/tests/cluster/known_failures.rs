//! The failures of Argo Rollouts that the guarantees come from.

use std::time::Duration;

use serde_json::json;
use tidegate_api::kind::Kind;

use crate::cluster::in_namespace;
use crate::history::{assert_always, course};
use crate::manifests::{analysis, blue_green, job_template, nginx_canary, service};
use crate::moment::{Moment, claims_health};

#[test]
fn a_canary_finishes_under_a_busy_autoscaler_and_is_healthy_only_once_it_has_cleaned_up() {
    in_namespace(async |app| {
        let pause = json!({"pause": {"duration": 1}});
        let steps = json!([{"setWeight": 25}, pause, {"setWeight": 50}, pause]);
        app.create(&[job_template()]).await;
        app.deploy(&nginx_canary(4, json!({"steps": steps, "analysis": analysis()}))).await;
        let update = app.set_image("v2").await;
        let autoscaler = async {
            for replicas in [5, 4, 6, 4].into_iter().cycle() {
                app.scale(replicas).await;
                tokio::time::sleep(Duration::from_millis(400)).await;
            }
        };
        let is_finished = |now: &Moment| now.stable() == "v2" && now.weight() == 0 && !now.runs().contains(&"Running");
        tokio::select! {
            _ = app.until("it finishes while the scaling goes on", is_finished) => {}
            () = autoscaler => {}
        }
        app.scale(3).await;
        app.until("it settles", |now| now.is_healthy_on("v2") && (now.desired("v1"), now.desired("v2")) == (0, 3))
            .await;

        let history = app.history.since(update).await;
        assert!(course(&history, |then| then.rollout()["spec"]["replicas"].clone()).len() > 3);
        assert_eq!(course(&history, Moment::weight), [0, 25, 50, 100, 0]);
        assert_eq!(history.last().unwrap().runs().len(), 1);
        assert_always(&history, "Healthy means finished", |then| {
            let is_routed = then.weight() == 0 && [then.selected_by("stable"), then.selected_by("canary")] == ["v2"; 2];
            !claims_health(then.rollout()) || (then.stable() == "v2" && is_routed && then.has_terminated_a_run())
        });
    });
}

#[test]
fn scaling_neither_ends_a_pre_promotion_job_nor_promotes_the_version_that_it_tests() {
    in_namespace(async |app| {
        app.create(&[job_template()]).await;
        app.deploy(&blue_green(2, json!({"prePromotionAnalysis": analysis()}))).await;
        let update = app.set_image("v2").await;
        let job_pod = app.job_pod().await;
        app.cluster.node.hold(&app.namespace, "v2");
        app.scale(4).await;
        app.until("the preview lacks pods", |now| now.desired("v2") == 4 && now.available("v1") == 4).await;
        app.cluster.node.release(&app.namespace, "v2");
        app.until("the preview has them", |now| now.available("v2") == 4).await;
        app.scale(1).await;
        app.until("both versions shrink", |now| (now.available("v1"), now.available("v2")) == (1, 1)).await;
        app.cluster.node.end(&job_pod, 1);
        app.until("the failed Job aborts it", |now| now.status()["abort"] == true && now.desired("v2") == 0).await;

        let history = app.history.since(update).await;
        assert_always(&history, "v1 is active", |then| then.selected_by("active") == "v1" && then.stable() == "v1");
        assert_eq!(course(&history, |then| then.runs().join(",")), ["", "Running", "Failed"]);
        assert_always(&history, "the run goes on", |then| !then.has_terminated_a_run() || then.runs() == ["Failed"]);
    });
}

#[test]
fn undo_takes_the_traffic_back_after_a_selector_stopped_matching_mid_update() {
    in_namespace(async |app| {
        let mut objects = nginx_canary(2, json!({"steps": [{"setWeight": 50}, {"pause": {}}]}));
        objects.last_mut().unwrap()["spec"]["template"]["metadata"]["labels"]["release"] = "old".into();
        app.deploy(&objects).await;
        let template = |image: &str, release: &str| {
            let spec = json!({"containers": [{"name": "main", "image": image}]});
            json!({"spec": {"template": {"metadata": {"labels": {"release": release}}, "spec": spec}}})
        };
        app.edit(template("v2", "new")).await;
        app.until("v2 has half of the traffic", |now| now.is_paused() && now.weight() == 50).await;
        // As a chart does it that puts the release in its Services' selectors. An undo reverts only the pod template.
        let select = async |release: &str| {
            let patch = json!({"spec": {"selector": {"release": release}}});
            app.api().merge(&app.path(Kind::Service, "canary"), &patch).await.unwrap();
        };
        select("new").await;
        let undo = app.edit(template("v1", "old")).await;
        app.until("v2 has no traffic", |now| now.weight() == 0).await;
        app.until("the status names the Service and the label", |now| {
            now.status()["message"].as_str().is_some_and(|text| text.contains("canary") && text.contains("release"))
        })
        .await;
        app.scale(3).await;
        app.until("it can still be scaled", |now| now.available("v1") == 3).await;
        select("old").await;
        app.until("the rest follows the fix", |now| now.is_healthy_on("v1") && now.desired("v2") == 0).await;

        let history = app.history.since(undo).await;
        assert_eq!(course(&history, Moment::weight), [50, 0]);
        assert_always(&history, "v1 serves", |then| then.selected_by("stable") == "v1" && then.available("v1") >= 2);
        assert_always(&history, "traffic leaves before pods do", |then| then.weight() == 0 || then.desired("v2") >= 1);
    });
}

#[test]
fn a_full_promotion_before_the_pods_are_ready_waits_for_them_and_starts_no_analysis() {
    in_namespace(async |app| {
        app.create(&[job_template()]).await;
        app.deploy(&blue_green(2, json!({"prePromotionAnalysis": analysis(), "postPromotionAnalysis": analysis()})))
            .await;
        app.cluster.node.hold(&app.namespace, "v2");
        let update = app.set_image("v2").await;
        app.until("the update has begun", |now| now.desired("v2") == 2 && now.status()["updatedReplicas"] == 2).await;
        app.promote_fully().await;
        // Once this has been acted on, so has the promotion.
        app.scale(3).await;
        app.until("the new version is scaled", |now| now.desired("v2") == 3).await;
        app.cluster.node.release(&app.namespace, "v2");
        app.until_healthy_on("v2").await;

        let history = app.history.since(update).await;
        assert_always(&history, "no run starts", |then| then.runs().is_empty());
        assert_always(&history, "v2 is active only with its pods", |then| {
            then.selected_by("active") == "v1" || then.available("v2") == 3
        });
    });
}

#[test]
fn a_full_promotion_during_the_pre_promotion_analysis_ends_that_run_and_starts_no_other() {
    in_namespace(async |app| {
        app.create(&[job_template()]).await;
        app.deploy(&blue_green(2, json!({"prePromotionAnalysis": analysis(), "postPromotionAnalysis": analysis()})))
            .await;
        let update = app.set_image("v2").await;
        app.job_pod().await;
        app.promote_fully().await;
        app.until("it is promoted", |now| now.is_healthy_on("v2") && now.runs() != ["Running"]).await;

        let history = app.history.since(update).await;
        assert_always(&history, "there is one run at most", |then| then.runs().len() <= 1);
        assert!(history.last().unwrap().has_terminated_a_run());
        assert_eq!(course(&history, |then| then.status()["promoteFull"] == true), [false, true, false]);
    });
}

#[test]
fn a_tcp_and_a_udp_service_switch_together() {
    in_namespace(async |app| {
        let mut udp = service("active-udp");
        udp["spec"]["ports"][0]["protocol"] = "UDP".into();
        app.create(&[udp]).await;
        app.deploy(&blue_green(2, json!({"additionalActiveServices": ["active-udp"]}))).await;
        let update = app.set_image("v2").await;
        app.until("the old version is gone", |now| now.is_healthy_on("v2") && now.desired("v1") == 0).await;

        let history = app.history.since(update).await;
        let selected = |then: &Moment| ["active", "active-udp"].map(|name| then.selected_by(name).to_owned());
        assert_eq!(course(&history, selected), [["v1", "v1"], ["v2", "v1"], ["v2", "v2"]]);
        assert_always(&history, "both have pods", |then| selected(then).iter().all(|image| then.available(image) == 2));
        assert_always(&history, "it is promoted last", |then| then.stable() == "v1" || selected(then) == ["v2", "v2"]);
    });
}
