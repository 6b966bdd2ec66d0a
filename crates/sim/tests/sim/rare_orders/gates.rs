//! Runs that are deleted, ended or inconclusive at an awkward moment.

use std::time::Duration;

use serde_json::json;
use tidegate_api::kind::Kind;
use tidegate_api::waiting::Reason;
use tidegate_model::world::World;
use tidegate_sim::scenario::{Action, Verdict, Which};
use tidegate_sim::story::*;

use super::{reason, restrategize};

#[test]
fn a_run_that_is_deleted_as_it_is_created_is_created_again() {
    let mut world = World::healthy(blue_green(json!({"prePromotionAnalysis": job_gate()})));
    world.deploy(2).run_until(gate_running).act(&Action::Delete(Kind::AnalysisRun, Which::Nth(0))).wait(10);
    assert_eq!(world.stable_version(), Some(2));
    world.assert_guarantees();
}

#[test]
fn a_pause_whose_time_is_up_does_not_hide_the_analysis_that_holds_the_update() {
    let mut world = World::healthy(blue_green(json!({"autoPromotionSeconds": 5})));
    world.set_verdict(Verdict::Hang).deploy(2).run_until(paused);
    restrategize(&mut world, blue_green(json!({"autoPromotionSeconds": 5, "prePromotionAnalysis": job_gate()})));
    assert_eq!(reason(world.wait(20)), Some(Reason::Analysis));
    world.assert_guarantees();
}

#[test]
fn resuming_from_an_inconclusive_run_that_has_left_the_spec_approves_nothing_else() {
    let mut world = World::healthy(blue_green(json!({"prePromotionAnalysis": job_gate()})));
    world.set_verdict(Verdict::Inconclusive).deploy(2).run_until(paused);
    restrategize(&mut world, blue_green(json!({"autoPromotionEnabled": false}))).settle().act(&Action::Resume).settle();
    assert_eq!((world.version_behind("active"), reason(&world)), (Some(1), Some(Reason::Approval)));
    assert_eq!(world.promote().settle().version_behind("active"), Some(2));
    world.assert_guarantees();
}

#[test]
fn resuming_from_an_inconclusive_run_that_was_deleted_approves_nothing_else() {
    let strategy = json!({"prePromotionAnalysis": job_gate(), "autoPromotionEnabled": false});
    let mut world = World::healthy(blue_green(strategy));
    world.set_verdict(Verdict::Inconclusive).deploy(2).run_until(paused).settle();
    world.act(&Action::Delete(Kind::AnalysisRun, Which::Nth(0))).settle();
    world.set_verdict(Verdict::Pass).act(&Action::Resume).settle();
    assert_eq!((world.version_behind("active"), reason(&world)), (Some(1), Some(Reason::Approval)));
    world.assert_guarantees();
}

#[test]
fn a_run_that_a_user_and_a_withdrawn_abort_end_at_once_is_followed_by_a_fresh_one() {
    let mut world = World::healthy(canary(json!({"steps": [{"analysis": job_gate()}]})));
    let writes = world.set_verdict(Verdict::Hang).deploy(2).run_until(gate_running).settle().writes_sent();
    world.abort().run_until(|world| world.writes_sent() > writes);
    world.retry().act(&Action::Terminate(Kind::AnalysisRun)).settle();
    assert!(gate_running(&world));
    world.assert_guarantees();
}

#[test]
fn a_promotion_that_crosses_an_inconclusive_verdict_does_not_end_the_step() {
    let analysis = json!({"templates": [{"templateName": "watch"}]});
    let mut world = World::healthy(canary(json!({"analysis": analysis, "steps": [{"pause": {}}]})));
    world.deploy(2).run_until(paused).set_verdict(Verdict::Inconclusive).run_until(|world| !gate_running(world));
    assert_eq!(reason(world.act(&Action::Resume).settle()), Some(Reason::Inconclusive));
    assert_eq!(reason(world.set_verdict(Verdict::Pass).act(&Action::Resume).settle()), Some(Reason::Approval));
    world.assert_guarantees();
}

#[test]
fn an_inconclusive_pause_whose_canary_loses_its_pod_is_written_once() {
    let trial = json!({
        "duration": "3s", "templates": [{"name": "trial", "specRef": "canary"}],
        "analyses": [{"name": "watch", "templateName": "watch-job"}],
    });
    let mut world = World::healthy(nginx_canary(json!({"steps": [{"setWeight": 20}, {"experiment": trial}]})));
    world.set_verdict(Verdict::Inconclusive).deploy(2).run_until(paused).settle();
    world.act(&Action::Restart(0)).wait(30).assert_guarantees();
}

#[test]
fn the_delay_after_an_abort_is_no_fast_track_for_a_rollout_that_loses_its_status() {
    for writes in 1..8 {
        let strategy = json!({"prePromotionAnalysis": job_gate(), "scaleDownDelayRevisionLimit": 0});
        let mut world = World::healthy(blue_green(strategy));
        world.deploy(2).run_until(healthy).wait(20).set_verdict(Verdict::Hang).deploy(1).run_until(gate_running);
        let sent = world.abort().writes_sent();
        world.run_within(std::time::Duration::from_secs(1), |world| world.writes_sent() >= sent + writes);
        world.recreate(Default::default()).wait(10);
        assert_eq!(world.version_behind("active"), Some(2), "after {writes} writes");
    }
}

#[test]
fn a_run_that_has_lost_both_its_owner_and_its_replica_set_is_ended() {
    let mut world = World::healthy(canary(json!({"analysis": {"templates": [{"templateName": "watch"}]}})));
    world.deploy(2).run_until(gate_running).crash(Duration::from_secs(2));
    world.act(&Action::Delete(Kind::ReplicaSet, Which::Nth(0))).act(&Action::Undo).recreate(Duration::ZERO).wait(30);
    assert!(world.api().all(Kind::AnalysisRun).all(|run| run.json["spec"]["terminate"] == true));
    world.assert_guarantees();
}
