//! A StatefulSet or a DaemonSet. Kubernetes makes its pods and records its templates. The controller holds it, and
//! decides which pod is replaced when.

mod arrange;
mod daemon_set;
mod evictions;
mod observe;
mod stateful_set;
mod way_back;

use tidegate_api::in_place::{HELD_PARTITION, UpdateStrategy};
use tidegate_api::kind::Kind;
use tidegate_api::names::{self, HELD_BY, ORIGINAL_STRATEGY};
use tidegate_api::time::Time;
use tidegate_api::waiting::{Reason, Waiting};

pub use self::daemon_set::first_nodes;
pub use self::observe::{as_replica_sets, find, versions};
use super::{Workload, replica_sets};
use crate::action::Event;
use crate::patch::Patch;
use crate::plan::{Pending, Plan};
use crate::rollout::model::{InPlace, NextStatus, Observed, Placed, Replacement, Version, Wanted};

/// Pods are not watched, so a change that the workload's status does not show is found by looking again.
const RECHECK_SECONDS: i64 = 15;
/// While a pod leaves or comes. The status does not count one whose node has gone, so its end shows nowhere.
const REPLACING_SECONDS: i64 = 5;

pub struct Held;

impl Workload for Held {
    /// Only once the status names its stable version, so that no crash leaves it held without one.
    fn adopt(&self, plan: &mut Plan<'_>, observed: &Observed<'_>) -> Result<(), Pending> {
        let Some(it) = observed.in_place.filter(|it| !it.is_new && !is_held(observed, it)) else { return Ok(()) };
        let mut patch = Patch::of(it.kind, &it.workload.metadata);
        patch.annotate(HELD_BY, Some(&observed.rollout.metadata.name));
        let is_ours = it.rolling.strategy == UpdateStrategy::Partition(HELD_PARTITION);
        if !is_ours && it.workload.metadata.annotation(ORIGINAL_STRATEGY).is_none() {
            patch.annotate(ORIGINAL_STRATEGY, Some(&it.rolling.strategy_as_written.to_string()));
        }
        arrange::set_strategy(&mut patch, it, UpdateStrategy::held(it.kind));
        let event = Event::normal("WorkloadHeld", format!("{} now replaces pods only as the steps say", it.key()));
        plan.act_all(patch.into_action(format!("hold {}", it.key())).map(|action| action.with_event(event)));
        plan.barrier()
    }

    fn knows_every_version(&self, _: &mut Plan<'_>, _: &Observed<'_>) -> Result<bool, Pending> {
        Ok(true)
    }

    /// Only Kubernetes makes a ControllerRevision, from the workload's template. An abort puts the stable one there.
    fn rebuild_stable(&self, _: &mut Plan<'_>, _: &Observed<'_>) -> Result<(), Pending> {
        Ok(())
    }

    fn provide(
        &self,
        plan: &mut Plan<'_>,
        observed: &Observed<'_>,
        wanted: Option<&Wanted<'_>>,
        _: &mut NextStatus,
    ) -> Result<(), Pending> {
        let Some(it) = observed.in_place else { return Ok(()) };
        // A move that was open for one template must not pass on another, unless the stable one stands in for it.
        let is_withheld = it.withheld.and(it.written).is_some_and(|it| it.hash() == observed.status.stable_rs);
        let is_other = it.wanted().is_none_or(|it| it.hash() != observed.status.current_pod_hash);
        if is_held(observed, it) && is_other && !is_withheld {
            arrange::close(plan, it)?;
        }
        if is_held(observed, it) && !it.is_new {
            way_back::restore(plan, observed, it)?;
            way_back::keep_copy(plan, observed, it)?;
        }
        let Some((wanted, version)) = wanted.and_then(|wanted| Some((wanted, wanted.version?))) else { return Ok(()) };
        let mut patch = Patch::of(version.kind, version.metadata);
        let stable = if it.is_new { version.hash } else { &observed.status.stable_rs };
        replica_sets::target::number(&mut patch, version, wanted.revision);
        if it.is_new || version.revision != wanted.revision {
            patch.annotate(names::FALLBACK, Some(&format!("{stable}:{}", wanted.revision)));
        }
        plan.act_all(patch.into_action(format!("update {} for revision {}", version.key(), wanted.revision)));
        plan.barrier()
    }

    fn problem(
        &self,
        _: &mut Plan<'_>,
        observed: &Observed<'_>,
        version: &Version<'_>,
    ) -> Result<Option<String>, Pending> {
        let pods = observed.in_place.iter().flat_map(|it| it.pods.iter().flatten());
        Ok(pods.filter(|placed| placed.hash == version.hash).find_map(|placed| placed.pod.problem()))
    }
}

fn is_held(observed: &Observed<'_>, in_place: &InPlace<'_>) -> bool {
    in_place.workload.metadata.annotation(HELD_BY) == Some(&observed.rollout.metadata.name)
}

/// Makes the next move. Without a goal it only holds.
pub fn replace(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    goal: Option<&Replacement<'_>>,
    next: &mut NextStatus,
) -> Result<(), Pending> {
    let Some(it) = observed.in_place.filter(|it| is_held(observed, it)) else { return Ok(()) };
    let Some(goal) = goal else { return arrange::close(plan, it) };
    match it.kind {
        Kind::StatefulSet => stateful_set::replace(plan, observed, it, goal)?,
        _ => daemon_set::replace(plan, observed, it, goal)?,
    }
    way_back::protect(plan, observed, it)?;
    next.waits.extend(evictions::refusal(observed.view).map(|text| Waiting::new(Reason::Pods, text).on(it.key())));
    // What an eviction sets off may all be over by the end of a slow pass, and then nothing else wakes us.
    let has_evicted = evictions::has_succeeded(observed.view);
    // A pod that comes back as unready as it went leaves the status as it was, and the workload must be held again.
    let is_open = it.rolling.strategy != UpdateStrategy::held(it.kind);
    if has_evicted || goal.has_work || is_open {
        let is_replacing = is_open || it.pods.iter().flatten().any(|it| it.is_leaving);
        let pause = if is_replacing { REPLACING_SECONDS } else { RECHECK_SECONDS };
        plan.is_due(observed.view.now.plus_seconds(if has_evicted { 1 } else { pause }));
    }
    Ok(())
}

/// `restartAt`, once it is due.
pub fn restart_time(plan: &mut Plan<'_>, observed: &Observed<'_>) -> Option<Time> {
    super::restart::requested_at(observed.rollout).filter(|time| plan.is_due(*time))
}

pub fn is_older(placed: &Placed<'_>, time: Option<Time>) -> bool {
    time.is_some() && placed.pod.metadata.creation_timestamp < time
}

pub fn report_restart(plan: &mut Plan<'_>, observed: &Observed<'_>, next: &mut NextStatus) {
    let Some(time) = super::restart::requested_at(observed.rollout) else { return };
    let Some(pods) = observed.in_place.and_then(|it| it.pods.as_ref()).filter(|_| plan.is_due(time)) else {
        return next.wait(Waiting::new(Reason::Restart, format!("a restart is due at {time}")).until(time));
    };
    next.has_progressed |= evictions::has_succeeded(observed.view);
    let older = pods.iter().filter(|placed| is_older(placed, Some(time)));
    if older.clone().any(|placed| placed.is_leaving) {
        plan.is_due(observed.view.now.plus_seconds(REPLACING_SECONDS));
    }
    match older.count() {
        0 => next.status.restarted_at = Some(time),
        left => next.wait(Waiting::new(Reason::Restart, format!("{left} pods are still to be restarted"))),
    }
}
