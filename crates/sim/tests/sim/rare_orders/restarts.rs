//! `restartAt` among lagging counts, small steps and clock jumps.

use std::rc::Rc;

use serde_json::json;
use tidegate_api::kind::Kind;
use tidegate_api::names::OUTCOME;
use tidegate_model::cluster::{PodFate, Stored};
use tidegate_model::world::World;
use tidegate_sim::scenario::Action;
use tidegate_sim::story::*;

#[test]
fn a_restart_goes_on_when_the_clock_is_set_back_under_a_pod_that_has_just_become_available() {
    let mut world = World::healthy(canary(json!({"maxUnavailable": 1})));
    world.patch_spec(json!({"minReadySeconds": 2})).wait(5).restart_pods(0);
    world.run_until(|world| world.status().available_replicas == 3).wait(1).jump_clock(-2000);
    world.run_until(healthy).assert_guarantees();
}

#[test]
fn a_restart_goes_on_at_a_step_that_asks_for_fewer_pods_than_replicas() {
    let steps = json!([{"setWeight": 75}, {"setCanaryScale": {"replicas": 1}}, {"pause": {}}]);
    let mut world = World::healthy(nginx_canary(json!({"steps": steps, "dynamicStableScale": true})));
    world.deploy(2).run_until(paused).wait(5).restart_pods(0).wait(10);
    assert!(world.status().restarted_at.is_some());
    world.assert_guarantees();
}

#[test]
fn a_restart_does_not_end_on_a_count_from_before_its_last_eviction() {
    for lag in (900..2000).step_by(100) {
        let mut world = World::healthy(canary(json!({"maxUnavailable": 1})));
        world.wait(5).act(&Action::Lag(Some(Kind::ReplicaSet), lag)).restart_pods(0);
        world.run_until(healthy).assert_guarantees();
    }
}

#[test]
fn a_pod_that_was_evicted_does_not_count_though_the_restart_is_put_off() {
    let steps = json!([{"setWeight": 50}, {"pause": {}}, {"setWeight": 0}, {"pause": {}}]);
    let mut world = World::healthy(nginx_canary(json!({"steps": steps})));
    world.scale(1).deploy(2).run_until(paused).wait(5).act(&Action::Reaction(300));
    let pods = |world: &World| world.api().all(Kind::Pod).count();
    world.restart_pods(0).run_until(|world| pods(world) < 2).restart_pods(60).promote().wait(5);
    world.assert_guarantees();
}

#[test]
fn a_version_whose_only_pod_is_restarted_as_it_is_promoted_is_marked_once_it_has_one_again() {
    let mut spec = blue_green(json!({"autoPromotionEnabled": false}));
    spec["replicas"] = 1.into();
    let mut world = World::healthy(spec);
    let stable_pod = world.api().all(Kind::Pod).next().unwrap().key.clone();
    world.deploy(2).run_until(paused).wait(5).crash(std::time::Duration::from_secs(10)).restart_pods(0);
    world.wait(1).delete(&stable_pod).wait(3).act(&Action::Reaction(300)).promote();
    world.run_until(|world| world.stable_version() == Some(2)).set_pods(Some(2), PodFate::Broken).wait(5);
    let is_marked = |world: &World| {
        let outcome = |set: &Rc<Stored>| set.json["metadata"]["annotations"][OUTCOME] == "promoted:2";
        world.api().all(Kind::ReplicaSet).any(outcome)
    };
    assert!(!is_marked(&world));
    world.set_pods(Some(2), PodFate::ReadyAfter(std::time::Duration::from_secs(1))).cluster.retry_broken_pods();
    world.run_until(is_marked).assert_guarantees();
}
