//! Moves the stored state of an update on: steps, pauses, promotion and abort.

use tidegate_api::waiting::{Reason, Waiting};

use super::promotion::{may_advance, promote, rest};
use super::{blue_green, gates, steps};
use crate::plan::{Pending, Plan};
use crate::rollout::capacity;
use crate::rollout::model::{
    AbortCause, FastTrack, Hold, NextStatus, Observed, Progress, Stage, Strategy, TrafficState, Version,
};

pub fn decide<'a>(
    plan: &mut Plan<'_>,
    observed: &Observed<'a>,
    progress: &Progress<'a>,
    state: &TrafficState,
    next: &mut NextStatus,
) -> Result<(), Pending> {
    if !progress.is_resumed {
        next.status.controller_pause &= !next.status.pause_conditions.is_empty();
    }
    gates::record(observed, progress, next);
    (next.rules, next.fast_track) = (progress.rules.clone(), progress.fast_track);
    next.waits.append(&mut next.rules.waits);
    next.runs.extend(progress.gates.iter().filter_map(|gate| gate.run).map(|run| run.metadata.key(run.kind)));
    gates::plugin::wind_down(plan, observed, progress, next);
    match (progress.stage, progress.fast_track) {
        (Stage::Aborted, _) => record_abort(observed, progress, next),
        (Stage::Promoted, _) => {
            rest(observed, next);
            // A webhook can undo the write that ends one.
            for key in gates::unwanted(observed, progress).map(|run| run.metadata.key(run.kind)) {
                next.wait(Waiting::new(Reason::Analysis, format!("{key} has yet to be ended")).on(key));
            }
        }
        (_, Some(first @ FastTrack::FirstDeploy)) if may_advance(observed, progress) => {
            promote(observed, first.reason(), next)
        }
        (Stage::FirstDeploy, _) => {}
        (Stage::Updating, fast_track) => {
            if fast_track.is_some() {
                next.clear_pauses();
                next.clear_abort();
            }
            match observed.strategy {
                Strategy::BasicCanary(_) | Strategy::RoutedCanary(_) | Strategy::InPlace(_) => {
                    steps::decide(plan, observed, progress, state, next)?
                }
                Strategy::BlueGreen(spec) => blue_green::decide(plan, observed, spec, progress, state, next)?,
            }
        }
    }
    if next.status.current_step_index > observed.status.current_step_index {
        // They would reach their plugins once the step has ended, with that step's weight.
        plan.start_no_calls();
    }
    if progress.holds.contains(&Hold::NoReplicas) {
        let revision = observed.rollout.revision();
        let text =
            format!("replicas is 0, so revision {revision} cannot be verified; it goes on once there are replicas");
        next.wait(Waiting::new(Reason::Replicas, text));
    }
    wait_for_capacity(observed, progress, next);
    Ok(())
}

fn record_abort(observed: &Observed<'_>, progress: &Progress<'_>, next: &mut NextStatus) {
    next.clear_pauses();
    next.status.blue_green.scale_up_preview_check_point = false;
    if progress.knows_steps {
        next.status.current_step_index = observed.strategy.last_index().map(|_| 0);
    }
    if observed.status.aborted_at.is_none() {
        next.abort(progress.failure.clone().map_or(AbortCause::User, AbortCause::Gate), observed.view.now);
    }
}

/// A step has lowered the weight, or a version has been replaced, and stable has yet to take the difference.
fn is_traffic_due_to_stable(observed: &Observed<'_>, progress: &Progress<'_>) -> bool {
    let has_too_much = |version: &Version<'_>| {
        let is_target = observed.is_target(version);
        match observed.strategy {
            Strategy::BasicCanary(_) | Strategy::InPlace(_) => {
                version.desired > if is_target { capacity::step_size(observed, progress) } else { 0 }
            }
            Strategy::RoutedCanary(_) => {
                observed.traffic.share(version) > if is_target { progress.weight() } else { 0 }
            }
            Strategy::BlueGreen(_) => false,
        }
    };
    progress.stage == Stage::Updating && observed.versions.iter().filter(|it| !observed.is_stable(it)).any(has_too_much)
}

fn wait_for_capacity<'a>(observed: &Observed<'a>, progress: &Progress<'a>, next: &mut NextStatus) {
    // The target may lack only the room that stable's coming pods would free.
    let has_its_pods = capacity::target_is_ready(observed, progress)
        || observed.target.is_some_and(|it| observed.available(it) >= it.desired);
    let awaited = observed.stable.filter(|it| {
        has_its_pods && observed.available(it) < it.desired && is_traffic_due_to_stable(observed, progress)
    });
    let (version, size) = match progress.stage {
        _ if next.is_promoted() => (observed.target, observed.replicas),
        Stage::Aborted => (observed.stable, observed.replicas),
        _ if awaited.is_some() => (awaited, awaited.map_or(0, |stable| stable.desired)),
        _ if capacity::target_is_ready(observed, progress) => (observed.target, 0),
        _ => (observed.target, capacity::step_size(observed, progress)),
    };
    match version {
        Some(version) if observed.available(version) < size => {
            next.wait(capacity::wait_for_pods(observed, version, size))
        }
        Some(_) => {}
        None if observed.strategy.is_in_place() => {
            next.wait(Waiting::new(Reason::Pods, "the ControllerRevision of the version that it needs is gone"))
        }
        None if progress.stage == Stage::Aborted => {
            next.wait(Waiting::new(Reason::Pods, "the stable ReplicaSet is gone"))
        }
        None => next.wait(Waiting::new(Reason::Pods, "the ReplicaSet of the present version is gone")),
    }
    let has_old_pods = || {
        observed.versions.iter().any(|other| !observed.is_target(other) && other.desired.max(other.reported.pods) > 0)
    };
    if observed.strategy.weighs_by_pods()
        && (!capacity::is_settled(observed, progress) || next.is_promoted() && has_old_pods())
    {
        next.wait(Waiting::new(Reason::OldPods, "pods that are no longer wanted have yet to go"));
    }
}
