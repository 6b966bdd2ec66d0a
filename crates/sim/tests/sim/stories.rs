//! The failures that the guarantees come from.

use serde_json::json;
use tidegate_sim::model::PodFate;
use tidegate_sim::scenario::{Action, Verdict};
use tidegate_sim::story::*;
use tidegate_sim::world::World;

#[test]
fn scaling_does_not_decide_a_running_gate() {
    let mut world = World::healthy(blue_green(json!({"prePromotionAnalysis": job_gate()})));
    world.set_verdict(Verdict::Hang).deploy(2).run_until(gate_running);
    world.scale(6).settle();
    assert_eq!((world.version_behind("active"), world.size_of(2)), (Some(1), 6));
    assert!(gate_running(&world));
    world.assert_guarantees();
}

#[test]
fn an_autoscaler_does_not_prolong_a_pause() {
    let mut world = World::healthy(nginx_canary(json!({"steps": [{"setWeight": 50}, {"pause": {"duration": 10}}]})));
    world.deploy(2).run_until(paused);
    for replicas in [5, 3].repeat(4) {
        world.scale(replicas).wait(2);
    }
    assert_eq!(world.stable_version(), Some(2));
    world.assert_guarantees();
}

#[test]
fn an_undo_works_while_a_service_does_not_match_the_new_version() {
    let mut world = World::healthy(nginx_canary(json!({"steps": [{"setWeight": 50}, {"pause": {}}]})));
    world.deploy(4).run_until(paused);
    world.act(&Action::NarrowService(1, "a")).settle();
    assert!(world.status().condition("InvalidSpec").is_some());
    world.undo().settle();
    assert_eq!((world.nginx_weight(), world.version_behind("canary")), (0, Some(1)));
    world.assert_guarantees();
}

#[test]
fn a_full_promotion_waits_for_pods() {
    let mut world = World::healthy(blue_green(json!({"autoPromotionEnabled": false})));
    world.set_pods(Some(2), PodFate::Broken).deploy(2).settle().promote_full().settle();
    assert_eq!(world.version_behind("active"), Some(1));
    world.assert_guarantees();
}

#[test]
fn a_follower_switches_with_its_primary() {
    let mut world = World::healthy(blue_green(json!({"additionalActiveServices": ["udp"]})));
    world.deploy(2).run_until(healthy);
    assert_eq!((world.version_behind("active"), world.version_behind("udp")), (Some(2), Some(2)));
    world.assert_guarantees();
}

#[test]
fn two_replicas_without_surge_give_the_canary_a_pod_at_three_quarters() {
    let mut world = World::healthy(canary(json!({"maxSurge": 0, "steps": [{"setWeight": 75}, {"pause": {}}]})));
    world.scale(2).deploy(2).run_until(paused);
    assert_eq!((world.size_of(1), world.size_of(2)), (1, 1));
}
