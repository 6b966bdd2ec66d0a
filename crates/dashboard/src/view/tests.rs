use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tidegate_api::names::{CANCEL_REASON, HASH_LABEL, REVISION};
use tidegate_api::time::Time;
use tidegate_operations::Objects;

use super::{Detail, Fleet};

fn decoded<T: DeserializeOwned>(value: Value) -> Arc<T> {
    serde_json::from_str(&value.to_string()).unwrap()
}

fn owned(hash: &str, revision: i64) -> Value {
    json!({
        "name": hash, "labels": {HASH_LABEL: hash}, "annotations": {REVISION: revision.to_string()},
        "ownerReferences": [{"uid": "web", "controller": true}],
    })
}

/// From three pods of `old` to one of `new`.
fn updating(strategy: Value, mut status: Value) -> Objects {
    (status["stableRS"], status["currentPodHash"], status["observedGeneration"]) =
        ("old".into(), "new".into(), "0".into());
    let metadata = json!({"name": "web", "namespace": "shop", "uid": "web"});
    let version = |hash, revision, pods| {
        let metadata = owned(hash, revision);
        decoded(json!({"metadata": metadata, "spec": {"replicas": pods}, "status": {"availableReplicas": pods}}))
    };
    Objects {
        rollouts: vec![decoded(json!({"metadata": metadata, "spec": {"strategy": strategy}, "status": status}))],
        versions: vec![version("old", 1, 3), version("new", 2, 1)],
        ..Objects::default()
    }
}

fn detail(objects: &Objects) -> Value {
    json!(Detail::of(&objects.rollouts[0], objects, &tidegate_operations::rights::ALL, Time::default()))
}

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}

fn waiting_at(step: i32, reason: &str) -> Value {
    let is_pause = matches!(reason, "Approval" | "TimedPause");
    let pauses = if is_pause { json!([{"reason": "CanaryPauseStep"}]) } else { json!([]) };
    let status = json!({
        "currentStepIndex": step, "phase": if is_pause { "Paused" } else { "Progressing" }, "pauseConditions": pauses,
        "conditions": [{"type": "Waiting", "status": "True", "reason": reason}],
    });
    detail(&updating(json!({"canary": {"steps": [{"setWeight": 20}, {"pause": {}}, {"analysis": {}}]}}), status))
}

#[test]
fn attention_follows_the_wait_and_not_only_the_phase() {
    for (reason, attention) in [("Approval", "person"), ("TimedPause", "moving"), ("SelectorMismatch", "failing")] {
        assert_eq!(waiting_at(1, reason)["row"]["attention"], attention, "{reason}");
    }
}

#[test]
fn promote_is_offered_at_a_pause_and_never_during_a_check() {
    let offers = |detail: Value| detail["offers"].as_array().unwrap().clone();
    assert!(offers(waiting_at(1, "Approval")).contains(&json!("promote")));
    assert!(!offers(waiting_at(2, "Analysis")).contains(&json!("promote")));
    assert!(offers(waiting_at(2, "Analysis")).contains(&json!("abort")));
}

#[test]
fn traffic_follows_the_router_the_active_service_or_else_the_pods() {
    let shares = |strategy, status| column(&detail(&updating(strategy, status))["versions"], "traffic");
    assert_eq!(shares(json!({"canary": {}}), json!({})), json!([25.0, 75.0]));
    assert_eq!(shares(json!({"blueGreen": {}}), json!({"blueGreen": {"activeSelector": "new"}})), json!([100.0, 0.0]));
    let routed = json!({"canary": {"trafficRouting": {"maxTrafficWeight": 1000}}});
    let side = |weight, hash| json!({"weight": weight, "podTemplateHash": hash});
    let weights = json!({"canary": {"weights": {"canary": side(5, "new"), "stable": side(995, "old")}}});
    assert_eq!(shares(routed, weights), json!([0.5, 99.5]));
}

#[test]
fn a_blue_green_update_is_at_its_first_unfinished_stage() {
    let strategy = json!({"blueGreen": {"autoPromotionEnabled": false, "prePromotionAnalysis": {}}});
    let states = |run: &str| {
        let run = json!({"prePromotionAnalysisRunStatus": {"status": run}});
        let status = json!({"blueGreen": run, "pauseConditions": [{"reason": "BlueGreenPause"}]});
        column(&detail(&updating(strategy.clone(), status))["stages"], "state")
    };
    assert_eq!(states("Running"), json!(["done", "current", "ahead", "ahead"]));
    assert_eq!(states("Successful"), json!(["done", "done", "current", "ahead"]));
}

#[test]
fn a_run_that_the_controller_ended_is_marked_and_a_strangers_is_left_out() {
    let mut objects = updating(json!({"canary": {}}), json!({}));
    let mut metadata = owned("new", 2);
    metadata["annotations"][CANCEL_REASON] = "Aborted".into();
    let run = |metadata| decoded(json!({"metadata": metadata, "spec": {}, "status": {"phase": "Successful"}}));
    objects.runs = vec![run(metadata), run(json!({"name": "stranger"}))];
    assert_eq!(column(&detail(&objects)["checks"], "cancelled"), json!([true]));
}

#[test]
fn the_fleet_is_sent_whole_once_and_then_only_its_changes() {
    let fleet_of = |versions: &[(&str, &str)]| {
        let rollout = |(name, version): &(&str, &str)| {
            decoded(json!({"metadata": {"namespace": "shop", "name": name, "resourceVersion": version}, "spec": {}}))
        };
        Objects { rollouts: versions.iter().map(rollout).collect(), ..Objects::default() }
    };
    let mut fleet = Fleet::default();
    let first = fleet_of(&[("a", "1"), ("b", "2"), ("c", "3")]);
    assert_eq!(fleet.change(&first).unwrap()["isComplete"], true);
    assert_eq!(fleet.change(&first), None);
    let change = fleet.change(&fleet_of(&[("a", "1"), ("b", "4")])).unwrap();
    assert_eq!((column(&change["rows"], "name"), &change["gone"]), (json!(["b"]), &json!(["shop/c"])));
}
