//! Each checker rejects a bad history. An honest one is spoilt with a forged write, or by a controller that does nothing.

use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::names::{DRAINED_AT, HASH_LABEL};
use tidegate_core::action::{Request, Verb};
use tidegate_model::cluster::PodFate;
use tidegate_model::world::{ReplicaRole, World};
use tidegate_sim::check::Guarantee::{self, *};
use tidegate_sim::check::judge;
use tidegate_sim::scenario::config::ConfigAction;
use tidegate_sim::scenario::rules::RuleAction;
use tidegate_sim::scenario::{Action, Verdict};
use tidegate_sim::story::*;

fn half() -> Value {
    json!({"steps": [{"setWeight": 50}, {"pause": {}}, {"setWeight": 75}, {"pause": {}}]})
}

fn updating(spec: Value, until: fn(&World) -> bool) -> World {
    let mut world = World::healthy(spec);
    world.set_verdict(Verdict::Hang).wait(5).deploy(2).run_until(until).wait(5).assert_guarantees();
    world
}

fn at_a_pause() -> World {
    updating(nginx_canary(half()), paused)
}

fn at_a_gate() -> World {
    updating(canary(json!({"steps": [{"setWeight": 50}, {"analysis": job_gate()}]})), gate_running)
}

pub fn forge(world: &mut World, kind: Kind, name: &str, verb: Verb) {
    world.send_as(ReplicaRole::Leader, Request { key: world.key(kind, name), verb });
}

pub fn forge_status(world: &mut World, status: Value) {
    forge(world, Kind::Rollout, "web", Verb::PatchStatus(json!({"status": status})));
}

fn point_at_target(world: &mut World, service: &str) {
    let selector = json!({HASH_LABEL: world.status().current_pod_hash});
    forge(world, Kind::Service, service, Verb::MergePatch(json!({"spec": {"selector": selector}})));
}

fn resize_stable(world: &mut World, replicas: i32) {
    let name = format!("{}-{}", world.subject.name, world.status().stable_rs);
    forge(world, Kind::ReplicaSet, &name, Verb::MergePatch(json!({"spec": {"replicas": replicas}})));
}

fn run_of(world: &World) -> Value {
    world.api().all(Kind::AnalysisRun).next().map(|run| run.json.clone()).unwrap_or_default()
}

fn patch_run(world: &mut World, changes: Value) {
    let run = run_of(world);
    forge(world, Kind::AnalysisRun, run["metadata"]["name"].as_str().unwrap_or_default(), Verb::MergePatch(changes));
}

fn start_again(world: &mut World, mut run: Value) {
    json_patch::merge(&mut run, &json!({"metadata": {"resourceVersion": null}, "status": null}));
    forge(world, Kind::AnalysisRun, "again", Verb::Create(run));
}

/// Time passes for the cluster alone, and no fault is on record to excuse the controller.
pub fn idle(world: &mut World) -> &World {
    world.cluster.advance_to(world.api().steady().plus_seconds(60));
    world
}

fn claim_invalid_spec(world: &mut World) {
    let mut conditions = json!(world.status().conditions);
    let claim = json!({"type": "InvalidSpec", "status": "True", "reason": "InvalidSpec", "message": "untrue"});
    conditions.as_array_mut().into_iter().for_each(|conditions| conditions.push(claim.clone()));
    forge_status(world, json!({"conditions": conditions}));
}

#[track_caller]
pub fn assert_rejected(world: &World, guarantee: Guarantee, words: &str) {
    let violations = judge(world).violations;
    assert!(violations.iter().any(|it| it.guarantee == guarantee && it.what.contains(words)), "{violations:#?}");
}

#[test]
fn s1_rejects_a_switch_before_the_approval() {
    let mut world = updating(blue_green(json!({"autoPromotionEnabled": false})), paused);
    point_at_target(&mut world, "active");
    assert_rejected(&world, S1, "before its gates");
}

#[test]
fn s1_lets_only_the_rollback_window_skip_the_steps() {
    for (revisions, is_allowed) in [(1, false), (2, true)] {
        let mut world = World::healthy(canary(half()));
        for version in [2, 3] {
            world.deploy(version).run_until(paused).promote_full().run_until(healthy).wait(5);
        }
        world.deploy(1).run_until(paused).patch_spec(json!({"rollbackWindow": {"revisions": revisions}}));
        let target = world.status().current_pod_hash;
        forge_status(&mut world, json!({"stableRS": target}));
        assert_eq!(judge(&world).violations.iter().all(|it| it.guarantee != S1), is_allowed);
    }
}

#[test]
fn s2_rejects_a_run_that_is_ended_without_a_reason() {
    let mut world = at_a_gate();
    patch_run(&mut world, json!({"spec": {"terminate": true}}));
    assert_rejected(&world, S2, "without a reason");
}

#[test]
fn s3_rejects_a_second_run_of_a_gate() {
    let mut world = at_a_gate();
    let run = run_of(&world);
    start_again(&mut world, run);
    assert_rejected(&world, S3, "a second run");
}

#[test]
fn s4_rejects_the_end_of_a_pause_that_nobody_approved() {
    let mut world = at_a_pause();
    forge_status(&mut world, json!({"currentStepIndex": 2, "pauseConditions": null}));
    assert_rejected(&world, S4, "before it was done");
}

#[test]
fn s4_rejects_the_end_of_a_step_above_its_weight_though_stable_lacks_pods() {
    let steps = json!([{"setWeight": 50}, {"pause": {}}, {"setWeight": 25}, {"pause": {}}]);
    let mut world = updating(nginx_canary(json!({"steps": steps})), paused);
    world.promote().run_until(|world| world.status().current_step_index == Some(2));
    resize_stable(&mut world, 1);
    forge_status(&mut world, json!({"currentStepIndex": 3}));
    assert_rejected(&world, S4, "before it was done");
}

#[test]
fn s4_rejects_an_advance_under_a_fault_that_the_status_does_not_name() {
    let mut world = at_a_pause();
    idle(world.promote().delete(&Key::new(Kind::Service, "default", "canary")));
    forge_status(&mut world, json!({"currentStepIndex": 2}));
    assert_rejected(&world, S4, "while paused or invalid");
}

#[test]
fn s5_rejects_a_weight_beyond_the_step() {
    let mut world = at_a_pause();
    let annotations = json!({"nginx.ingress.kubernetes.io/canary-weight": "51"});
    forge(
        &mut world,
        Kind::Ingress,
        "web-edge-canary",
        Verb::MergePatch(json!({"metadata": {"annotations": annotations}})),
    );
    assert_rejected(&world, S5, "beyond its step");
}

#[test]
fn s6_rejects_a_service_that_moves_to_no_pods() {
    let mut world = World::healthy(nginx_canary(half()));
    world.set_pods(Some(2), PodFate::Broken).deploy(2).wait(5).assert_guarantees();
    point_at_target(&mut world, "canary");
    assert_rejected(&world, S6, "0 of 1 pods");
}

#[test]
fn s6_rejects_an_adoption_with_some_of_the_pods() {
    for service in ["stable", "canary"] {
        let mut world = World::with_spec(nginx_canary(half()));
        let mut fates = [PodFate::ReadyAfter(Default::default()); 3].into_iter();
        world.cluster.behaviour.pod = Box::new(move |_| fates.next().unwrap_or(PodFate::Broken));
        world.wait(5).assert_guarantees();
        point_at_target(&mut world, service);
        assert_rejected(&world, S6, "3 of 4 pods");
    }
}

#[test]
fn s7_rejects_a_shrink_under_traffic() {
    let mut world = at_a_pause();
    resize_stable(&mut world, 3);
    assert_rejected(&world, S7, "its traffic needs 4");
}

#[test]
fn s8_rejects_a_breach_of_either_budget() {
    for (replicas, budget) in [(4, "maxSurge"), (0, "maxUnavailable")] {
        let mut world = updating(canary(half()), paused);
        resize_stable(&mut world, replicas);
        assert_rejected(&world, S8, budget);
    }
}

#[test]
fn s9_rejects_a_lost_abort() {
    let mut world = at_a_pause();
    forge_status(world.abort(), json!({"abort": false}));
    assert_rejected(&world, S9, "an abort was cleared");
}

#[test]
fn s10_rejects_healthy_in_the_middle_of_an_update() {
    let mut world = at_a_pause();
    forge_status(&mut world, json!({"phase": "Healthy"}));
    assert_rejected(&world, S10, "Healthy, but stableRS");
}

#[test]
fn s10_rejects_healthy_beside_a_live_run() {
    let mut world = at_a_gate();
    let run = run_of(&world);
    world.promote_full().run_until(healthy).wait(5).assert_guarantees();
    start_again(&mut world, run);
    forge_status(&mut world, json!({"message": "all is well"}));
    assert_rejected(&world, S10, "again is live");
}

#[test]
fn s11_rejects_a_follower_ahead_of_its_primary() {
    let strategy = json!({"autoPromotionEnabled": false, "additionalActiveServices": ["active-b"]});
    let mut world = updating(blue_green(strategy), paused);
    point_at_target(&mut world, "active-b");
    assert_rejected(&world, S11, "its primary does not select");
}

#[test]
fn s12_rejects_a_write_to_what_a_user_wrote() {
    let mut world = at_a_pause();
    forge(&mut world, Kind::Service, "stable", Verb::MergePatch(json!({"spec": {"ports": [{"port": 81}]}})));
    assert_rejected(&world, S12, "beyond what is managed");
}

#[test]
fn s13_rejects_a_success_without_a_pass() {
    let mut world = at_a_gate();
    patch_run(&mut world, json!({"status": {"metricResults": [{"name": "job", "phase": "Successful"}]}}));
    assert_rejected(&world, S13, "without a pass");
}

#[test]
fn s14_rejects_a_rebuilt_status_that_makes_the_canary_stable() {
    let mut world = at_a_pause();
    let target = world.status().current_pod_hash;
    forge_status(world.recreate(Default::default()), json!({"currentPodHash": target, "stableRS": target}));
    assert_rejected(&world, S14, "stable was");
}

#[test]
fn s15_rejects_emptying_a_version_that_a_service_selects() {
    let steps = json!([{"setWeight": 100}, {"pause": {}}]);
    let mut world = updating(nginx_canary(json!({"dynamicStableScale": true, "steps": steps})), paused);
    resize_stable(&mut world, 0);
    assert_rejected(&world, S15, "while a Service selected it");
}

#[test]
fn l5_rejects_weight_that_stays_on_dead_pods() {
    assert_rejected(idle(at_a_pause().act(&Action::UpsetTarget(2, 500))), L5, "which has no pod");
}

#[test]
fn l1_rejects_a_pause_that_outlasts_its_duration() {
    let mut world = updating(canary(json!({"steps": [{"pause": {"duration": 20}}]})), paused);
    assert_rejected(idle(&mut world), L1, "the end of the pause");
}

#[test]
fn an_untrue_invalid_spec_is_rejected_and_excuses_nothing() {
    let mut world = updating(canary(json!({"steps": [{"pause": {"duration": 20}}]})), paused);
    claim_invalid_spec(&mut world);
    assert_rejected(&world, S10, "the spec is valid");
    assert_rejected(idle(&mut world), L1, "the end of the pause");
}

#[test]
fn l2_rejects_an_abort_that_leaves_the_weight() {
    assert_rejected(idle(at_a_pause().abort()), L2, "taking the weight 50");
}

#[test]
fn l2_rejects_a_paused_basic_canary_that_keeps_its_pods() {
    assert_rejected(idle(updating(canary(half()), paused).pause().wait(1).abort()), L2, "removing 2 pods");
}

#[test]
fn l3_rejects_a_scale_that_is_ignored() {
    assert_rejected(idle(at_a_pause().scale(6)), L3, "other than 4");
}

#[test]
fn l4_rejects_a_drain_that_is_put_off_again_and_again() {
    let mut world = at_a_pause();
    let name = format!("web-{}", world.abort().wait(5).status().current_pod_hash);
    for _ in 0..20 {
        let annotations = json!({DRAINED_AT: world.now().plus_seconds(5).to_string()});
        forge(&mut world, Kind::ReplicaSet, &name, Verb::MergePatch(json!({"metadata": {"annotations": annotations}})));
        world.cluster.advance_to(world.api().steady().plus_seconds(4));
    }
    assert_rejected(&world, L4, "emptying the aborted");
}

#[test]
fn l4_rejects_an_old_version_that_keeps_its_pods() {
    assert_rejected(idle(at_a_pause().promote_full().run_until(healthy)), L4, "emptying");
}

#[test]
fn a_write_of_the_standby_is_rejected() {
    let mut world = at_a_pause();
    world.add_standby().wait(5).assert_guarantees();
    let verb = Verb::MergePatch(json!({"metadata": {"labels": {"by": "standby"}}}));
    world.send_as(ReplicaRole::Standby, Request { key: world.subject.clone(), verb });
    assert_rejected(&world, OneLeader, "without holding the Lease");
}

#[test]
fn a_request_beyond_either_role_is_rejected() {
    let mut world = at_a_pause();
    // The operator's manifest allows this to people.
    forge(&mut world, Kind::AnalysisTemplate, "job", Verb::Delete { uid: String::new() });
    assert_rejected(&world, Rights, "the chart does not let the controller delete analysistemplates");
    assert_rejected(&world, Rights, "the operator does not let the controller delete analysistemplates");
    // The chart allows this in the controller's own namespace.
    forge(&mut world, Kind::Secret, "", Verb::List { label_selector: String::new() });
    assert_rejected(&world, Rights, "the chart does not let the controller list secrets");
}

#[test]
fn a_second_rollout_is_judged_too() {
    for (namespace, name) in [("other", "web"), ("default", "web-2")] {
        let (mut world, neighbour) = (at_a_pause(), Key::new(Kind::Rollout, namespace, name));
        world.with_subject(&neighbour, |world| {
            world.act(&Action::Create(canary(half()))).run_until(healthy).deploy(2).run_until(paused).wait(5);
        });
        world.assert_guarantees();
        world.with_subject(&neighbour, |world| resize_stable(world, 0));
        assert_rejected(&world, S8, &format!("{namespace}/{name}: shrinking"));
    }
}

#[test]
fn s16_rejects_the_loss_of_a_copy_and_its_return_with_other_content() {
    let mut world = World::with_spec(canary(half()));
    world.act(&Action::Config(ConfigAction::TurnOn)).run_until(healthy).wait(5).assert_guarantees();
    let copy = world.api().all(Kind::ConfigMap).find(|it| it.json["immutable"] == true).unwrap().clone();
    let other = json!({"metadata": {"name": copy.key.name}, "data": {"level": "other"}, "immutable": true});
    forge(&mut world, Kind::ConfigMap, &copy.key.name, Verb::Delete { uid: copy.uid.clone() });
    assert_rejected(&world, S16, "while a version reads it");
    forge(&mut world, Kind::ConfigMap, &copy.key.name, Verb::Create(other));
    assert_rejected(&world, S16, "came back with other content");
}

#[test]
fn s20_rejects_a_release_that_tells_of_a_promotion_that_did_not_happen() {
    let mut world = at_a_pause();
    let open = world.api().all(Kind::Release).find(|it| it.json["status"]["outcome"].is_null()).unwrap().key.clone();
    forge(&mut world, Kind::Release, &open.name, Verb::MergePatch(json!({"status": {"outcome": "Promoted"}})));
    assert_rejected(&world, S20, "tells what did not happen");
}

#[test]
fn l6_rejects_a_held_failure_that_outlasts_its_timeout() {
    let mut world = World::healthy(canary(json!({"steps": [{"setWeight": 50}, {"analysis": job_gate()}]})));
    world.act(&Action::Rule(RuleAction::Policy("hold", json!({"onFailure": "Hold", "holdTimeout": "20s"}))));
    world.set_verdict(Verdict::Fail).wait(5).deploy(2).run_until(paused).wait(5).assert_guarantees();
    assert_rejected(idle(&mut world), L6, "nobody has decided");
}

#[test]
fn a_loop_of_writes_is_rejected() {
    let mut world = at_a_pause();
    (0..40).for_each(|count| forge_status(&mut world, json!({"message": count.to_string()})));
    assert_rejected(&world, L4, "is written again and again");
}
