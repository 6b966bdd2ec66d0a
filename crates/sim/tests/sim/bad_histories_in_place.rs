//! As `bad_histories`, for the checkers of StatefulSets and DaemonSets.

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_core::action::Verb;
use tidegate_model::world::World;
use tidegate_sim::check::Guarantee::*;
use tidegate_sim::scenario::Action;
use tidegate_sim::scenario::rules::RuleAction;
use tidegate_sim::story::*;

use crate::bad_histories::{assert_rejected, forge, forge_status, idle};

fn running(kind: Kind) -> World {
    let reference = json!({"apiVersion": "apps/v1", "kind": kind.name(), "name": "queue"});
    let steps = json!([{"setWeight": 50}, {"pause": {}}]);
    let mut world = World::with_spec(json!({"workloadRef": reference, "strategy": {"canary": {"steps": steps}}}));
    world.scale(4).wait(20).run_until(healthy);
    world
}

fn halfway(kind: Kind) -> World {
    let mut world = running(kind);
    world.deploy(2).run_until(paused).wait(5).assert_guarantees();
    world
}

fn patch(world: &mut World, kind: Kind, spec: Value) {
    forge(world, kind, "queue", Verb::MergePatch(json!({"spec": spec})));
}

fn delete_a_stable_pod(world: &mut World) {
    let pod = world
        .api()
        .all(Kind::Pod)
        .find(|pod| pod.json["spec"]["containers"][0]["image"] == "v1" && !pod.is_terminating());
    let (name, uid) = pod.map(|pod| (pod.key.name.clone(), pod.uid.clone())).unwrap_or_default();
    forge(world, Kind::Pod, &name, Verb::Delete { uid });
}

#[test]
fn a_promotion_and_healthy_are_rejected_halfway() {
    let mut world = halfway(Kind::StatefulSet);
    let target = world.status().current_pod_hash;
    forge_status(&mut world, json!({"stableRS": target, "phase": "Healthy"}));
    assert_rejected(&world, S1, "became stable too early");
    assert_rejected(&world, S10, "Healthy without all its pods");
}

#[test]
fn a_pod_beyond_the_share_is_rejected_and_a_second_one_beyond_the_budget() {
    let mut world = halfway(Kind::DaemonSet);
    delete_a_stable_pod(&mut world);
    assert_rejected(&world, S5, "gets more than its share");
    delete_a_stable_pod(&mut world);
    assert_rejected(&world, S8, "went with only 3 ready");
}

#[test]
fn pods_that_go_at_once_count_towards_the_share_before_their_replacements_come() {
    let mut world = running(Kind::DaemonSet);
    let steps = json!([{"setWeight": 0}, {"pause": {}}, {"setWeight": 50}, {"pause": {}}]);
    world.patch_spec(json!({"strategy": {"canary": {"maxUnavailable": 3, "steps": steps}}})).wait(5);
    world.deploy(2).run_until(paused).wait(5);
    forge_status(&mut world, json!({"currentStepIndex": 2}));
    (0..2).for_each(|_| delete_a_stable_pod(&mut world));
    world.assert_guarantees();
    delete_a_stable_pod(&mut world);
    assert_rejected(&world, S5, "gets more than its share");
}

#[test]
fn a_partition_that_lets_two_pods_roll_is_rejected() {
    let mut world = halfway(Kind::StatefulSet);
    patch(&mut world, Kind::StatefulSet, json!({"updateStrategy": {"rollingUpdate": {"partition": 0}}}));
    assert_rejected(&world, S21, "lets several pods roll");
}

#[test]
fn a_write_beyond_the_hold_is_rejected() {
    let noted =
        json!({"metadata": {"annotations": {"tidegate/history-limit": "10 12"}}, "spec": {"revisionHistoryLimit": 12}});
    for changes in [json!({"spec": {"minReadySeconds": 7}}), noted] {
        let mut world = halfway(Kind::DaemonSet);
        forge(&mut world, Kind::DaemonSet, "queue", Verb::MergePatch(changes));
        assert_rejected(&world, S12, "changed beyond its hold");
    }
}

#[test]
fn an_abort_that_leaves_the_pods_is_rejected() {
    let mut world = halfway(Kind::StatefulSet);
    let now = world.now();
    forge_status(&mut world, json!({"abort": true, "abortedAt": now}));
    assert_rejected(idle(&mut world), L2, "another version than stable stays");
}

#[test]
fn a_controller_that_is_blind_to_a_rule_is_rejected() {
    let approvals = RuleAction::Policy("one", json!({"approvals": {"aboveWeight": 25}}));
    for kind in [Kind::StatefulSet, Kind::DaemonSet] {
        for (rule, unseen, guarantee, words) in [
            (RuleAction::Freeze(0, None), Kind::ClusterReleasePolicy, S17, "during a freeze"),
            (approvals.clone(), Kind::ReleasePolicy, S18, "unapproved"),
        ] {
            let mut world = running(kind);
            world.act(&Action::Lag(Some(unseen), 3_600_000)).act(&Action::Rule(rule)).wait(10);
            assert_rejected(world.deploy(2).run_until(paused), guarantee, words);
        }
    }
}
