//! How many pods each version should have. It writes nothing: the workload meets these goals.
//!
//! `replicas` is just an input: a change of it has no code path of its own.

mod basic;
pub mod in_place;
mod last_pods;
mod retire;
mod routed;
mod scale;

use tidegate_api::rollout::{CanaryStep, ReplicaProgressThreshold};
use tidegate_api::waiting::{Reason, Waiting};

pub use self::retire::{HasTrafficLeft, lapsed_deadlines, spent};
pub use self::scale::Scale;
use crate::plan::{Pending, Plan};
use crate::rollout::model::{
    Change, Goal, Hold, NextStatus, Observed, Progress, Stage, Strategy, TrafficState, Version, weight_after,
};

/// The size that the present step asks of the target.
pub fn step_size(observed: &Observed<'_>, progress: &Progress<'_>) -> i32 {
    let present = observed.target.map_or(0, |target| target.desired - in_place::strays(observed, progress));
    match (progress.stage, observed.strategy) {
        (Stage::FirstDeploy, _) if observed.rollout.spec.paused => present.min(observed.replicas),
        (Stage::FirstDeploy | Stage::Promoted, _) => observed.replicas,
        // With no version to go back to, the target's pods are all there is.
        _ if !observed.has_way_back && !observed.strategy.is_in_place() => observed.replicas,
        (Stage::Aborted, _) => 0,
        _ if !progress.knows_steps => present.min(observed.replicas),
        // Its pods are its traffic.
        (_, Strategy::BasicCanary(_) | Strategy::InPlace(_)) if progress.is_withdrawn() => 0,
        // A preview runs the new version too, so it does not start either.
        (_, Strategy::BlueGreen(_))
            if present == 0 && !progress.is_switched && progress.holds.contains(&Hold::Rule) =>
        {
            0
        }
        (_, Strategy::BlueGreen(spec)) => {
            let is_past_preview = progress.is_switched
                || progress.fast_track.is_some()
                || observed.status.blue_green.scale_up_preview_check_point;
            spec.preview_replica_count.filter(|_| !is_past_preview).map_or(observed.replicas, |count| count.max(0))
        }
        (_, Strategy::BasicCanary(_) | Strategy::RoutedCanary(_) | Strategy::InPlace(_)) => {
            size_under_hold(progress, present, |steps| size_after(observed, steps))
        }
    }
}

/// The size of a canary once these steps are done.
pub fn size_after(observed: &Observed<'_>, steps: Option<&[CanaryStep]>) -> i32 {
    match observed.strategy {
        Strategy::BasicCanary(spec) => basic::split(observed.replicas, spec, steps).0,
        Strategy::InPlace(_) => tidegate_api::in_place::pods_for(weight_after(steps, 100), observed.replicas),
        Strategy::RoutedCanary(_) | Strategy::BlueGreen(_) => routed::canary_size(Scale::of(observed), steps),
    }
}

/// A hold stops a move where it is, while scaling goes on.
fn size_under_hold(progress: &Progress<'_>, present: i32, size_after: impl Fn(Option<&[CanaryStep]>) -> i32) -> i32 {
    let size = size_after(progress.steps_so_far());
    let settled = match progress.is_held() {
        // The steps that it has skipped have earned it nothing.
        true if progress.fast_track.is_some() && progress.holds.contains(&Hold::Rule) => 0,
        true => size_after(Some(progress.steps_done())),
        false => size,
    };
    present.clamp(size.min(settled), size.max(settled))
}

/// The available pods that let the present step count as having its capacity.
fn needed_pods(observed: &Observed<'_>, progress: &Progress<'_>) -> i32 {
    let size = step_size(observed, progress);
    let threshold = observed.strategy.canary().and_then(|canary| canary.replica_progress_threshold.as_ref());
    let needed = match threshold.filter(|threshold| threshold.value >= 0 && progress.stage == Stage::Updating) {
        Some(threshold) if threshold.type_ == ReplicaProgressThreshold::PERCENT => {
            let share = (i64::from(size) * i64::from(threshold.value.min(100)) + 99) / 100;
            i32::try_from(share).unwrap_or(size)
        }
        Some(threshold) => threshold.value.min(size),
        None => size,
    };
    // No threshold makes a version without a pod ready.
    needed.max(size.min(1))
}

/// The fewest pods with which the target may keep a weight.
pub fn pods_to_keep(observed: &Observed<'_>, progress: &Progress<'_>, weight: i32) -> i32 {
    let has_threshold = observed.strategy.canary().is_some_and(|canary| canary.replica_progress_threshold.is_some());
    let pods = Scale::of(observed).pods_to_carry(weight);
    if weight == 0 {
        0
    } else if has_threshold || is_fixed(progress) || routed::fixed_scale(Some(progress.steps_done())).is_some() {
        // The spec says that fewer pods than the weight's share are enough.
        pods.min(1)
    } else {
        pods
    }
}

/// Whether `setCanaryScale` gives the present step its size.
pub fn is_fixed(progress: &Progress<'_>) -> bool {
    progress.stage == Stage::Updating && progress.knows_steps && routed::fixed_scale(progress.steps_so_far()).is_some()
}

pub fn target_is_ready(observed: &Observed<'_>, progress: &Progress<'_>) -> bool {
    observed.target.is_some_and(|target| observed.available(target) >= needed_pods(observed, progress))
}

/// Whether no version has more pods than the present step gives it, where pods are the traffic.
pub fn is_settled<'a>(observed: &Observed<'a>, progress: &Progress<'a>) -> bool {
    match observed.strategy {
        Strategy::BasicCanary(spec) => basic::is_settled(observed, spec, progress),
        Strategy::InPlace(_) => in_place::is_settled(observed, progress),
        Strategy::RoutedCanary(_) | Strategy::BlueGreen(_) => true,
    }
}

pub fn wait_for_pods(observed: &Observed<'_>, version: &Version<'_>, size: i32) -> Waiting {
    let text = format!("{} of {size} pods of revision {} are available", observed.available(version), version.revision);
    let mut waiting = Waiting::new(Reason::Pods, text).on(version.key());
    let pods = observed.in_place.iter().flat_map(|it| it.staying()).filter(|it| it.hash == version.hash);
    let refusal = version.failure.map(|failure| format!("{}: {}", failure.reason, failure.message));
    pods.filter_map(|it| it.pod.problem()).chain(refusal).take(1).for_each(|problem| waiting.fail_with(&problem));
    waiting
}

/// Each is safe by itself, but may use up a budget that the next was measured against.
pub fn growth<'a>(observed: &Observed<'a>, progress: &Progress<'a>) -> Vec<Goal<'a>> {
    let sizes = match observed.strategy {
        Strategy::BasicCanary(spec) => basic::grown(observed, spec, progress),
        Strategy::InPlace(_) => Vec::new(),
        Strategy::RoutedCanary(_) | Strategy::BlueGreen(_) => routed::sizes(observed, progress),
    };
    sizes.into_iter().filter(|(version, size)| *size > version.desired).map(resized).collect()
}

/// As `growth`. The delays that are to begin come first.
pub fn shrinkage<'a>(
    plan: &mut Plan<'_>,
    observed: &Observed<'a>,
    progress: &Progress<'a>,
    state: &TrafficState,
    has_traffic_left: HasTrafficLeft,
    next: &mut NextStatus,
) -> Result<Vec<Goal<'a>>, Pending> {
    let (mut sizes, mut goals) = match observed.strategy {
        Strategy::BasicCanary(spec) => (basic::shrunk(observed, spec, progress), Vec::new()),
        Strategy::InPlace(_) => return Ok(Vec::new()),
        Strategy::RoutedCanary(_) | Strategy::BlueGreen(_) => {
            let leaving = retire::sizes(plan, observed, progress, state, has_traffic_left, next)?;
            let mut sizes = [routed::sizes(observed, progress), leaving.sizes].concat();
            if state.is_unverified {
                sizes.iter_mut().for_each(|(version, size)| *size = version.desired.min(observed.replicas).max(*size));
            }
            (sizes, leaving.deadlines)
        }
    };
    goals.extend(last_pods::keep(plan, observed, progress, &mut sizes, next));
    goals.extend(sizes.into_iter().filter(|(version, size)| *size < version.desired).map(resized));
    Ok(goals)
}

fn resized<'a>((version, size): (&'a Version<'a>, i32)) -> Goal<'a> {
    Goal { version, change: Change::Size(size) }
}
