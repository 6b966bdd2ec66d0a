//! Pauses, delays and deadlines, among slow writes and edits.

use serde_json::json;
use tidegate_api::kind::Kind;
use tidegate_model::world::{FaultEffect, World};
use tidegate_sim::scenario::{Action, Verdict};
use tidegate_sim::story::*;

use super::{hinder, restrategize};

#[test]
fn a_write_that_falls_due_twice_in_one_slow_pass_is_made_twice() {
    let mut world = World::healthy(canary(json!({"steps": [{"setWeight": 25}, {"setWeight": 0}]})));
    hinder(world.scale(1).settle(), Kind::Rollout, FaultEffect::TimesOutApplied, 12).deploy(2).wait(30);
    assert_eq!(world.stable_version(), Some(2));
    world.assert_guarantees();
}

#[test]
fn a_pause_does_not_count_towards_the_deadline_when_its_step_is_removed() {
    let mut world = World::healthy(canary(json!({"steps": [{"pause": {}}]})));
    world.patch_spec(json!({"progressDeadlineSeconds": 6, "progressDeadlineAbort": true}));
    world.deploy(2).run_until(paused).wait(20);
    restrategize(hinder(&mut world, Kind::ReplicaSet, FaultEffect::Rejected(403), 3), canary(json!({}))).deploy(3);
    world.run_until(healthy).assert_guarantees();
}

#[test]
fn a_scale_down_deadline_stands_when_the_delay_is_raised() {
    let mut world = World::healthy(blue_green(json!({"scaleDownDelaySeconds": 8})));
    world.deploy(2).run_until(healthy).wait(1);
    assert_eq!(restrategize(&mut world, blue_green(json!({"scaleDownDelaySeconds": 60}))).wait(10).size_of(1), 0);
    world.assert_guarantees();
}

#[test]
fn a_version_that_served_again_gets_a_whole_delay_though_its_old_deadline_cannot_be_cleared() {
    let mut world = World::healthy(blue_green(json!({})));
    world.deploy(2).run_until(healthy).wait(25);
    world.deploy(1).run_until(|world| world.version_behind("active") == Some(1));
    hinder(&mut world, Kind::ReplicaSet, FaultEffect::Reverted { is_stamped: false }, 5).deploy(2);
    world.run_until(|world| world.version_behind("active") == Some(2));
    assert_eq!((world.wait(28).size_of(1), world.wait(20).size_of(1)), (4, 0));
    world.assert_guarantees();
}

#[test]
fn a_rollout_names_its_wait_while_its_template_changes_back_and_forth() {
    for first in 1..=4 {
        let mut world = World::healthy(nginx_canary(json!({})));
        world.deploy(2).run_until(healthy).settle();
        for (version, writes) in [(1, first), (2, 1), (1, 0)] {
            let until = world.writes_sent() + writes;
            world.deploy(version).run_until(|world| world.writes_sent() >= until);
        }
        world.run_until(healthy).assert_guarantees();
    }
}

#[test]
fn a_rollout_names_its_wait_when_its_first_replica_set_is_deleted_as_it_is_made() {
    let mut world = World::with_spec(canary(json!({})));
    world.run_until(|world| world.api().all(Kind::ReplicaSet).next().is_some());
    let first = world.api().all(Kind::ReplicaSet).next().unwrap().key.clone();
    world.delete(&first).run_until(healthy).assert_guarantees();
}

#[test]
fn the_abort_delay_runs_from_the_failure_though_slow_writes_record_it_late() {
    let mut world = World::healthy(nginx_canary(json!({"steps": [{"setWeight": 50}, {"analysis": job_gate()}]})));
    world.set_verdict(Verdict::Fail).deploy(2).run_until(gate_running).wait(1);
    hinder(&mut world, Kind::Rollout, FaultEffect::TimesOutUnapplied, 3).run_until(|world| world.nginx_weight() == 0);
    assert_eq!((world.wait(28).size_of(2), world.wait(4).size_of(2)), (2, 0));
    world.assert_guarantees();
}

#[test]
fn a_pause_begins_again_when_a_user_takes_a_promotion_back_in_time() {
    let mut world = World::healthy(canary(json!({"steps": [{"pause": {}}]})));
    world.deploy(2).run_until(paused).settle().crash(std::time::Duration::from_secs(1));
    world.act(&Action::Resume).act(&Action::SetStep(0)).settle();
    assert!(paused(&world));
    world.assert_guarantees();
}

#[test]
fn a_rollback_that_is_aborted_at_once_gets_a_whole_abort_delay() {
    let delays = json!({"scaleDownDelaySeconds": 10, "abortScaleDownDelaySeconds": 60});
    for spec in [blue_green(delays.clone()), nginx_canary(delays)] {
        let mut world = World::healthy(spec);
        world.deploy(2).run_until(healthy).wait(2).deploy(1);
        world.run_until(|world| world.version_of(&world.status().current_pod_hash) == Some(1)).abort();
        assert_eq!((world.wait(55).size_of(1), world.wait(10).size_of(1)), (4, 0));
        world.assert_guarantees();
    }
}

#[test]
fn a_controller_that_has_just_started_does_not_count_pods_that_a_brief_scale_down_removed() {
    let mut world = World::healthy(canary(json!({})));
    world.act(&Action::Reaction(300)).scale(0).run_until(|world| world.api().all(Kind::Pod).count() == 0);
    world.scale(4).run_until(|world| world.size_of(1) == 4).crash(std::time::Duration::from_millis(10));
    assert!(!healthy(world.run_for(std::time::Duration::from_millis(200))));
    world.run_until(healthy).assert_guarantees();
}

#[test]
fn a_new_version_is_counted_from_a_stable_one_that_is_deleted_just_then() {
    let mut world = World::healthy(canary(json!({"steps": [{"pause": {}}]})));
    let stable = world.api().all(Kind::ReplicaSet).next().unwrap().key.clone();
    world.deploy(2).delete(&stable).run_until(paused).assert_guarantees();
    let newer = world.history().iter().filter(|it| it.key().kind == Kind::ReplicaSet && *it.key() != stable);
    let revisions = newer.map(|it| &it.object.json["metadata"]["annotations"][tidegate_api::names::REVISION]);
    assert_eq!(revisions.filter(|revision| *revision != "2").count(), 0);
}

#[test]
fn stable_stands_in_for_a_deleted_canary_whose_template_is_gone() {
    let mut world = World::healthy(canary(json!({"steps": [{"setWeight": 80}, {"pause": {}}]})));
    world.deploy(2).run_until(paused).patch_spec(json!({"analysis": {"successfulRunHistoryLimit": -1}})).deploy(3);
    let target = world.key(Kind::ReplicaSet, &format!("web-{}", world.status().current_pod_hash));
    world.delete(&target).wait(30).assert_guarantees();
    assert_eq!(world.size_of(1), 4);
}

#[test]
fn a_pod_that_came_while_no_controller_ran_is_progress_though_it_is_scaled_away() {
    let mut spec = canary(json!({}));
    spec["progressDeadlineSeconds"] = 6.into();
    let mut world = World::healthy(spec);
    world.scale(5).run_until(|it| !healthy(it)).crash(std::time::Duration::from_secs(10)).wait(8).scale(4);
    world.run_until(healthy).wait(10);
    assert!(world.history().iter().all(|change| change.object.json["status"]["phase"] != "Degraded"));
}

#[test]
fn a_version_that_took_the_number_of_one_that_never_started_can_be_rebuilt() {
    let mut world = World::healthy(blue_green(json!({})));
    let is_numbered = |world: &World| {
        let rollout = world.api().all(Kind::Rollout).next().unwrap();
        rollout.json["metadata"]["annotations"][tidegate_api::names::REVISION] == "2"
    };
    world.deploy(3).run_until(is_numbered).crash(std::time::Duration::from_secs(1)).deploy(2);
    world.run_until(|world| world.stable_version() == Some(2)).settle();
    assert_eq!(world.api().all(Kind::ReplicaSet).count(), 2);

    let stable = world.key(Kind::ReplicaSet, &format!("web-{}", world.status().stable_rs));
    world.patch_spec(json!({"strategy": {"blueGreen": {"autoPromotionEnabled": false}}})).settle();
    world.deploy(4).delete(&stable).wait(10);
    assert_eq!((world.size_of(2), world.version_behind("active")), (4, Some(2)));
    world.assert_guarantees();
}
