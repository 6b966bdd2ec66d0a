//! A version moves on only because something about it was measured and passed.

use std::time::Duration;

use serde_json::{Value, json};
use tidegate_api::analysis::AnalysisPhase;
use tidegate_api::experiment::Experiment;
use tidegate_api::kind::Kind;
use tidegate_api::rollout::RolloutPhase;
use tidegate_api::waiting::Reason;
use tidegate_model::cluster::PodFate;
use tidegate_model::world::World;
use tidegate_sim::scenario::{Action, Verdict};
use tidegate_sim::story::*;

use crate::reading::{waits_for, with};

fn gate(template: &str) -> Value {
    json!({"templates": [{"templateName": template}]})
}

#[test]
fn a_background_metric_without_a_pass_holds_the_last_step_and_runs_the_deadline() {
    let cases = [
        ("watch-patiently", Verdict::Silent, "it has only errors"),
        ("watch-patiently", Verdict::Fail, "it has only failures"),
        ("watch-job", Verdict::Silent, "has no running pod"),
    ];
    for last in [json!({"setWeight": 25}), json!({"pause": {"duration": 2}})] {
        for (template, verdict, lack) in cases {
            let spec = nginx_canary(json!({"analysis": gate(template), "steps": [{"setWeight": 25}, last]}));
            let mut world = World::healthy(with(spec, json!({"progressDeadlineSeconds": 20})));
            world.set_verdict(verdict).deploy(2).run_until(|world| world.status().phase == RolloutPhase::Degraded);
            assert!(
                waits_for(&world) == Some(Reason::Evidence) && world.status().message.contains(lack),
                "{:?}",
                world.status()
            );
            assert_eq!((world.stable_version(), world.nginx_weight()), (Some(1), 25));

            let jobs: Vec<_> = world.api().all(Kind::Job).map(|job| job.key.clone()).collect();
            jobs.iter().for_each(|job| world.cluster.finish_job(job, true));
            world.set_verdict(Verdict::Pass).run_until(healthy).assert_guarantees();
            assert_eq!(world.stable_version(), Some(2));
        }
    }
}

#[test]
fn an_approval_is_kept_while_evidence_is_awaited_and_skipping_the_step_does_not_promote() {
    let spec = nginx_canary(json!({"analysis": gate("watch-patiently"), "steps": [{"setWeight": 25}, {"pause": {}}]}));
    for promotions in [1, 2] {
        let mut world = World::healthy(spec.clone());
        world.set_verdict(Verdict::Silent).deploy(2).run_until(paused);
        (0..promotions).for_each(|_| _ = world.promote().wait(10));
        assert_eq!((world.stable_version(), waits_for(&world) == Some(Reason::Evidence)), (Some(1), true));
        world.set_verdict(Verdict::Pass).run_until(healthy).assert_guarantees();
    }
}

#[test]
fn a_background_job_whose_pod_runs_holds_nothing() {
    let mut world = World::healthy(canary(json!({"analysis": gate("watch-job"), "steps": [{"setWeight": 25}]})));
    world.set_verdict(Verdict::Hang).deploy(2).run_until(|world| world.stable_version() == Some(2)).assert_guarantees();
}

#[test]
fn a_background_analysis_whose_starting_step_does_not_exist_still_decides() {
    let analysis = with(gate("watch"), json!({"startingStep": 5}));
    let mut world = World::healthy(nginx_canary(json!({"analysis": analysis, "steps": [{"setWeight": 25}]})));
    world.set_verdict(Verdict::Fail).deploy(2).run_until(|world| world.status().abort).assert_guarantees();
}

#[test]
fn a_gate_whose_failures_stay_within_their_limit_still_needs_a_pass() {
    let mut world = World::healthy(blue_green(json!({"prePromotionAnalysis": gate("lenient")})));
    world.set_verdict(Verdict::Fail).deploy(2).run_until(|world| world.status().abort).assert_guarantees();
    assert!(world.status().message.contains("none of its measurements (2) passing"));
}

#[test]
fn an_experiment_outlasts_its_duration_for_a_first_pass_and_is_inconclusive_without_one() {
    let experiment = json!({
        "duration": "1s",
        "templates": [{"name": "trial", "specRef": "canary"}],
        "analyses": [{"name": "watch", "templateName": "watch-patiently"}],
    });
    let spec = with(canary(json!({"steps": [{"experiment": experiment}]})), json!({"progressDeadlineSeconds": 20}));
    let phase = |world: &World| Some(world.api().all(Kind::Experiment).next()?.typed::<Experiment>()?.status.phase);
    for (verdict, expected) in
        [(Verdict::Pass, AnalysisPhase::Successful), (Verdict::Fail, AnalysisPhase::Inconclusive)]
    {
        let mut world = World::healthy(spec.clone());
        world.set_verdict(verdict).deploy(2).run_until(|world| phase(world).is_some_and(AnalysisPhase::is_finished));
        assert_eq!(phase(&world), Some(expected));
        world.assert_guarantees();
    }
}

#[test]
fn a_gate_that_would_call_the_old_version_is_held_and_names_the_step_that_helps() {
    let steps = json!([{"analysis": gate("probe")}, {"pause": {}}, {"setWeight": 25}]);
    let mut world = World::healthy(nginx_canary(json!({"steps": steps})));
    world.deploy(2).run_until(|world| waits_for(world) == Some(Reason::Evidence)).wait(30).assert_guarantees();
    let message = world.status().message;
    assert!(message.contains("Service/canary") && message.contains("after step 3 (setWeight: 25)"), "{message}");
    assert_eq!(world.api().all(Kind::AnalysisRun).count(), 0);

    let steps = json!([{"setWeight": 25}, {"analysis": gate("probe")}]);
    world.patch_spec(json!({"strategy": {"canary": {"steps": steps}}})).run_until(healthy).assert_guarantees();
    assert_eq!((world.stable_version(), world.api().all(Kind::AnalysisRun).count()), (Some(2), 1));
}

#[test]
fn a_background_probe_starts_with_the_first_pod_and_holds_no_step_before() {
    let steps = json!([{"pause": {"duration": 5}}, {"setWeight": 25}]);
    let mut world = World::healthy(nginx_canary(json!({"analysis": gate("probe"), "steps": steps})));
    world.deploy(2).run_until(gate_running);
    assert_eq!(world.version_behind("canary"), Some(2));
    world.run_until(healthy).assert_guarantees();
}

fn gated() -> [Value; 3] {
    let steps = json!({"steps": [{"setWeight": 25}, {"analysis": job_gate()}]});
    [canary(steps.clone()), nginx_canary(steps), blue_green(json!({"prePromotionAnalysis": job_gate()}))]
}

fn promote_version(world: &mut World, version: u8) {
    world.set_verdict(Verdict::Pass).deploy(version).run_until(|world| world.stable_version() == Some(version));
    world.run_until(healthy).wait(40);
}

#[test]
fn the_rollback_window_lets_back_only_what_was_promoted() {
    for spec in gated() {
        let mut world = World::healthy(with(spec, json!({"rollbackWindow": {"revisions": 3}})));
        world.set_verdict(Verdict::Fail).deploy(2).run_until(|world| world.status().abort);
        promote_version(&mut world, 3);
        world.set_verdict(Verdict::Hang).deploy(2).wait(60);
        assert_eq!((world.stable_version(), gate_running(&world)), (Some(3), true));
        world.deploy(1).run_until(|world| world.stable_version() == Some(1)).assert_guarantees();
    }
}

#[test]
fn a_version_that_another_controller_retired_goes_through_its_gates() {
    for spec in gated() {
        let mut world = World::healthy(with(spec, json!({"rollbackWindow": {"revisions": 3}})));
        promote_version(&mut world, 2);
        forget_notes(&mut world);
        world.set_verdict(Verdict::Hang).deploy(1).wait(60);
        assert_eq!((world.stable_version(), gate_running(&world)), (Some(2), true));
    }
}

/// Leaves the ReplicaSets as Argo Rollouts would have.
fn forget_notes(world: &mut World) {
    for key in world.api().all(Kind::ReplicaSet).map(|set| set.key.clone()).collect::<Vec<_>>() {
        world.edit(&key, |set| {
            if let Some(notes) = set["metadata"]["annotations"].as_object_mut() {
                notes.retain(|key, _| !key.starts_with("tidegate/"));
            }
        });
    }
}

#[test]
fn at_zero_replicas_an_update_waits_and_the_version_that_served_wakes_up() {
    for spec in [canary(json!({})), nginx_canary(json!({})), blue_green(json!({}))].into_iter().chain(gated()) {
        let mut world = World::healthy(spec);
        world.scale(0).wait(5).set_pods(Some(2), PodFate::Broken).deploy(2).wait(5).promote_full().wait(60);
        assert_eq!((world.stable_version(), waits_for(&world) == Some(Reason::Replicas)), (Some(1), true));
        world.scale(4).wait(60).assert_guarantees();
        assert!(world.size_of(1) >= 3 && world.stable_version() == Some(1) && world.nginx_weight() == 0);
    }
}

#[test]
fn a_rollout_that_never_had_a_pod_starts_with_its_newest_version() {
    for (spec, pause) in gated().into_iter().flat_map(|spec| [(spec.clone(), 0), (spec, 5)]) {
        let mut world = World::healthy(with(spec, json!({"replicas": 0})));
        world.set_verdict(Verdict::Hang).deploy(3).wait(5).deploy(2).wait(pause).scale(4);
        world.run_until(|world| {
            assert_eq!(world.size_of(1) + world.size_of(3), 0);
            healthy(world)
        });
        assert_eq!((world.stable_version(), world.size_of(2)), (Some(2), 4));
        world.assert_guarantees();
    }
}

#[test]
fn no_progress_threshold_makes_a_version_without_pods_ready() {
    let mut world = World::healthy(canary(json!({"replicaProgressThreshold": {"type": "Pods", "value": 0}})));
    world.set_pods(Some(2), PodFate::Broken).deploy(2).wait(60).assert_guarantees();
    assert_eq!(world.stable_version(), Some(1));
}

#[test]
fn an_abort_returns_the_active_service_of_a_paused_rollout() {
    let mut world = World::healthy(blue_green(json!({"postPromotionAnalysis": job_gate()})));
    world.set_verdict(Verdict::Hang).deploy(2).run_until(gate_running).pause().wait(2).abort().wait(2);
    assert_eq!(world.version_behind("active"), Some(1));
    world.assert_guarantees();
}

type Loss = fn(&mut World) -> &mut World;
const LOSSES: [Loss; 2] = [World::restore_from_backup, |world| world.recreate(Duration::from_secs(10))];

fn each_loss(story: impl Fn(World, Loss)) {
    let at_full_weight = canary(json!({"steps": [{"setWeight": 100}, {"analysis": job_gate()}]}));
    let after_switch = blue_green(json!({"postPromotionAnalysis": job_gate()}));
    for spec in gated().into_iter().chain([at_full_weight, after_switch]) {
        for loss in LOSSES {
            let mut world = World::healthy(spec.clone());
            promote_version(&mut world, 2);
            story(world, loss);
        }
    }
}

#[test]
fn a_rollout_that_loses_its_status_at_rest_stays_at_rest() {
    each_loss(|mut world, loss| {
        loss(world.set_verdict(Verdict::Hang)).run_until(healthy).assert_guarantees();
        assert_eq!((world.stable_version(), world.size_of(1), gate_running(&world)), (Some(2), 0, false));
    });
}

#[test]
fn a_rollout_that_loses_its_status_mid_update_runs_its_gates_again_and_owns_what_it_made() {
    each_loss(|mut world, loss| {
        loss(world.set_verdict(Verdict::Hang).deploy(3).run_until(gate_running)).wait(60).assert_guarantees();
        assert_eq!((world.stable_version(), gate_running(&world)), (Some(2), true));
        let made = [Kind::ReplicaSet, Kind::AnalysisRun, Kind::Ingress].into_iter().flat_map(|it| world.api().all(it));
        let uid = &world.rollout().unwrap().metadata.uid;
        assert!(made.filter(|object| object.key.name != "edge").all(|object| object.owner_uid == *uid));
    });
}

#[test]
fn a_rollout_that_loses_its_status_after_an_abort_stays_aborted() {
    each_loss(|mut world, loss| {
        world.set_verdict(Verdict::Fail).deploy(3).run_until(|world| world.status().abort).wait(60);
        loss(world.set_verdict(Verdict::Pass)).wait(60).assert_guarantees();
        assert_eq!((world.stable_version(), world.status().abort, world.size_of(3)), (Some(2), true, 0));
        world.retry().run_until(|world| world.stable_version() == Some(3));
    });
}

#[test]
fn the_stable_version_is_found_among_replica_sets_that_argo_rollouts_left() {
    for spec in gated() {
        for is_updating in [false, true] {
            let mut world = World::healthy(spec.clone());
            promote_version(&mut world, 2);
            if is_updating {
                world.set_verdict(Verdict::Hang).deploy(3).run_until(gate_running);
            }
            forget_notes(world.crash(Duration::from_secs(5)));
            world.restore_from_backup().wait(60);
            assert_eq!((world.stable_version(), gate_running(&world)), (Some(2), is_updating));
        }
    }
}

#[test]
fn services_keep_their_versions_while_an_update_has_no_rollout() {
    let mut world = World::healthy(nginx_canary(json!({"steps": [{"setWeight": 25}, {"pause": {}}]})));
    let before = world.deploy(2).run_until(paused).history().len();
    world.recreate(Duration::from_secs(60));
    assert!(world.history().iter().skip(before).all(|change| change.key().kind != Kind::Service));
}

#[test]
fn a_first_deploy_that_is_restored_adopts_its_active_service_only_with_all_its_pods() {
    let mut world = World::with_spec(blue_green(json!({})));
    world.set_pods(None, PodFate::ReadyAfter(Duration::from_secs(5))).wait(2);
    world.restore_from_backup().run_until(|it| it.version_behind("active").is_some());
    assert_eq!(crate::reading::replica_set(&world, 1)["status"]["availableReplicas"], 4);
    world.assert_guarantees();
}

#[test]
fn a_run_that_is_seen_to_be_an_orphan_only_after_its_update_is_still_ended() {
    let mut world = World::healthy(canary(json!({"steps": [{"setWeight": 50}, {"analysis": job_gate()}]})));
    world.set_verdict(Verdict::Hang).deploy(2).run_until(gate_running).wait(2);
    world.act(&Action::Lag(Some(Kind::AnalysisRun), 10_000)).recreate(Duration::ZERO).deploy(1);
    assert!(healthy(world.wait(60)) && !gate_running(&world));
}

#[test]
fn a_restored_rollout_with_a_history_adopts_a_new_active_service_only_with_all_its_pods() {
    for since_promotion in [1, 60] {
        let mut world = World::healthy(blue_green(json!({})));
        world.deploy(2).run_until(|it| it.stable_version() == Some(2)).wait(since_promotion);
        world.crash(Duration::from_secs(10)).restore_from_backup();
        world.edit(&world.key(Kind::Service, "active"), |service| {
            service["metadata"]["annotations"] = json!({});
            service["spec"]["selector"] = json!({"app": "web"});
        });
        world.scale(8).run_until(|it| it.version_behind("active").is_some());
        assert_eq!(crate::reading::replica_set(&world, 2)["status"]["availableReplicas"], 8);
        world.assert_guarantees();
    }
}
