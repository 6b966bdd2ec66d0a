//! Webhooks and quotas stall nothing in silence.

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_api::rollout::RolloutPhase;
use tidegate_api::waiting::Waiting;
use tidegate_model::cluster::{PodFate, Webhook};
use tidegate_model::world::World;
use tidegate_sim::scenario::{Action, Verdict, Which};
use tidegate_sim::story::*;

use crate::reading::{half_then_pause, with};

fn gated() -> Value {
    let steps = json!([{"setWeight": 50}, {"analysis": job_gate()}]);
    with(nginx_canary(json!({"steps": steps})), json!({"progressDeadlineSeconds": 60}))
}

#[test]
fn whatever_cannot_start_runs_the_deadline_and_is_named() {
    let refusal = |kind| Action::AddWebhook(Webhook::Refuses(kind));
    for (obstacle, words) in [
        (refusal(Kind::ReplicaSet), "exceeded quota"),
        (refusal(Kind::AnalysisRun), "exceeded quota"),
        (refusal(Kind::Pod), "refused a pod"),
        (Action::Verdict(Verdict::Silent), "Job/"),
    ] {
        let mut world = World::healthy(gated());
        world.act(&obstacle).deploy(2).wait(50);
        assert_eq!(world.status().phase, RolloutPhase::Progressing, "{obstacle}");
        let status = world.wait(60).status();
        assert!(status.message.contains("ProgressDeadlineExceeded"), "{obstacle}: {status:?}");
        assert!(status.message.contains(words), "{obstacle}: {}", status.message);
    }
}

#[test]
fn a_webhook_that_amends_stalls_nothing_and_causes_no_write_loop() {
    let route = json!({"setHeaderRoute": {"name": "a", "match": [{"headerName": "A", "headerValue": {"exact": "1"}}]}});
    for mut routing in [
        json!({}),
        json!({"nginx": null, "istio": {"virtualService": {"name": "mesh", "routes": ["primary"]}}}),
        json!({"nginx": null, "plugins": {"argoproj-labs/gatewayAPI": {"httpRoute": "edge"}}}),
    ] {
        routing["managedRoutes"] = json!([{"name": "a"}]);
        let steps = json!([{"setWeight": 50}, route, {"pause": {}}]);
        let mut world = World::healthy(nginx_canary(json!({"trafficRouting": routing, "steps": steps})));
        world.act(&Action::AddWebhook(Webhook::AddsDefaults)).act(&Action::AddWebhook(Webhook::Stamps));
        let version = world.deploy(2).run_until(paused).wait(10).api().version();
        assert_eq!(world.wait(120).api().version(), version);
        world.promote().run_until(healthy).assert_guarantees();
    }
}

#[test]
fn a_rollout_with_the_longest_name_gets_legal_objects() {
    let mut world = World::default();
    world.subject.name = "a".repeat(253);
    let labels = json!({"app": "web"});
    world.create_rollout(canary(json!({"steps": [{"analysis": job_gate()}]})));
    world.patch_spec(json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}}));
    world.run_until(healthy).set_image("v2").run_until(gate_running).run_until(healthy);
    assert_eq!(world.api().all(Kind::ReplicaSet).count(), 2);
}

#[test]
fn a_pod_that_cannot_start_is_named_within_seconds_and_no_longer_once_it_can() {
    let steps = json!([{"setWeight": 50}, {"pause": {}}]);
    for spec in [canary(json!({"steps": steps})), nginx_canary(json!({"steps": steps})), blue_green(json!({}))] {
        let mut world = World::healthy(spec);
        world.set_pods(Some(2), PodFate::Broken).deploy(2).wait(7);
        let (status, (waiting, _)) = (world.status(), Waiting::of(&world.status()).unwrap());
        assert!(waiting.is_failing && status.message == waiting.text, "{}", status.message);
        assert!(status.message.contains(": Pod web-"), "{}", status.message);
        let writes = world.writes_sent();
        assert_eq!(world.wait(300).writes_sent(), writes);
        world.set_pods(Some(2), PodFate::ReadyAfter(Default::default())).cluster.retry_broken_pods();
        assert!(Waiting::of(&world.wait(2).status()).is_none_or(|(waiting, _)| !waiting.is_failing));
        world.assert_guarantees();
    }
}

#[test]
fn a_stable_replica_set_that_cannot_be_made_again_runs_no_deadline_during_a_pause() {
    let mut world = World::healthy(with(canary(half_then_pause()), json!({"progressDeadlineSeconds": 10})));
    world.deploy(2).run_until(paused).act(&Action::AddWebhook(Webhook::Refuses(Kind::ReplicaSet)));
    world.act(&Action::Delete(Kind::ReplicaSet, Which::Stable)).wait(60);
    assert!(paused(&world) && world.status().message.contains("cannot create ReplicaSet"));
    world.assert_guarantees();
}
