//! Versions on their way out. Their traffic leaves first, then a delay runs, then their pods go.

use tidegate_api::outcome::Ending;
use tidegate_api::time::Time;
use tidegate_api::waiting::{Reason, Waiting};

use super::Scale;
use crate::plan::{Pending, Plan};
use crate::rollout::model::{Change, FastTrack, Goal, NextStatus, Observed, Progress, Stage, TrafficState, Version};

/// Asks whatever sends traffic straight to pods, and learns of a Service's new ones later.
pub type HasTrafficLeft = fn(&mut Plan<'_>, &Observed<'_>, &mut NextStatus) -> Result<bool, Pending>;

#[derive(Default)]
pub struct Leaving<'a> {
    pub sizes: Vec<(&'a Version<'a>, i32)>,
    pub deadlines: Vec<Goal<'a>>,
}

fn is_in_use(observed: &Observed<'_>, progress: &Progress<'_>, version: &Version<'_>) -> bool {
    observed.traffic.share(version) > 0 || observed.traffic.keeps(version, progress.stage == Stage::Aborted)
}

/// A version that is in use again loses its deadline, so that its next delay is a whole one.
pub fn lapsed_deadlines<'a>(observed: &Observed<'a>, progress: &Progress<'_>) -> Vec<Goal<'a>> {
    let is_wanted = |version: &&Version<'_>| match observed.is_target(version) {
        // The deadline is the evidence for this fast track.
        true if progress.fast_track == Some(FastTrack::StillRunning) => false,
        true if progress.stage != Stage::Aborted => true,
        _ => observed.is_stable(version) || is_in_use(observed, progress, version),
    };
    let delayed = observed.versions.iter().filter(|version| version.record.scale_down_at.is_some());
    let lapsed = delayed.filter(is_wanted).map(|version| Goal { version, change: Change::ScaleDownAt(None) });
    lapsed.chain(super::last_pods::lapsed(observed)).collect()
}

/// The empty versions beyond `revisionHistoryLimit`. A limit that makes no sense deletes nothing.
pub fn spent<'a>(observed: &Observed<'a>) -> Vec<Goal<'a>> {
    let limit = observed.rollout.spec.revision_history_limit().try_into().unwrap_or(usize::MAX);
    let is_empty = |old: &&Version<'_>| old.desired == 0 && old.reported.pods == 0 && old.is_observed;
    let unused =
        observed.old().into_iter().skip(limit).filter(is_empty).filter(|old| !observed.traffic.keeps(old, false));
    // Until the promotion is on the ReplicaSet, a Rollout that loses its status goes back to the version before.
    let unrecorded = observed
        .stable
        .filter(|it| it.reported.available > 0 && it.record.ended(Ending::Promoted) != Some(it.revision));
    let unused = unused.filter(|old| unrecorded.is_none_or(|stable| stable.record.fallback != Some(old.hash)));
    unused.map(|version| Goal { version, change: Change::Deleted }).collect()
}

/// The sizes of an aborted target and of old versions.
pub fn sizes<'a>(
    plan: &mut Plan<'_>,
    observed: &Observed<'a>,
    progress: &Progress<'a>,
    state: &TrafficState,
    has_traffic_left: HasTrafficLeft,
    next: &mut NextStatus,
) -> Result<Leaving<'a>, Pending> {
    let mut leaving = Vec::new();
    if let Some(target) = observed.target.filter(|_| progress.stage == Stage::Aborted && observed.has_way_back) {
        leaving.push((target, observed.strategy.abort_delay()));
    }
    let mut delays_left = observed.strategy.delayed_versions_limit();
    for old in observed.old().into_iter().filter(|old| old.desired > 0) {
        let never_was_stable = observed.stable.is_some_and(|stable| old.revision > stable.revision);
        let is_superseded_canary =
            !observed.strategy.has_active_version() && never_was_stable && old.record.scale_down_at.is_none();
        let is_delayed = !is_superseded_canary && delays_left > 0;
        delays_left -= usize::from(is_delayed && !is_in_use(observed, progress, old));
        leaving.push((old, Some(if is_delayed { observed.strategy.scale_down_delay() } else { 0 })));
    }

    let mut result = Leaving::default();
    for (version, delay) in leaving.into_iter().filter(|(version, _)| version.desired > 0) {
        let held = version.desired.min(observed.replicas);
        let share = observed.traffic.share(version);
        let shrinks_with_share = share > 0 && delay == Some(0) && observed.is_target(version) && !state.is_unverified;
        let size = match delay {
            _ if shrinks_with_share => Scale::of(observed).size_for(share),
            Some(delay) if !is_in_use(observed, progress, version) && !state.is_unverified => {
                let may_begin = own_deadline(observed, version).is_some()
                    || observed.is_target(version)
                    || has_traffic_left(plan, observed, next)?;
                let is_over = may_begin && is_delay_over(plan, observed, version, delay, &mut result.deadlines, next);
                if is_over { 0 } else { held }
            }
            _ => held,
        };
        result.sizes.push((version, size));
    }
    Ok(result)
}

/// An old version that came back and left again is owed a new delay, also if its deadline could not be cleared.
fn own_deadline(observed: &Observed<'_>, version: &Version<'_>) -> Option<Time> {
    version.record.scale_down_at.filter(|_| observed.is_target(version) || !version.record.has_earlier_deadline)
}

fn is_delay_over<'a>(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    version: &'a Version<'a>,
    delay: i32,
    deadlines: &mut Vec<Goal<'a>>,
    next: &mut NextStatus,
) -> bool {
    if delay <= 0 {
        return true;
    }
    let from_now = observed.view.now.plus_seconds(delay.into());
    // The status can be lost, so the abort counts once the version has it too.
    let is_noted = version.record.ended(Ending::Aborted) == Some(version.revision);
    let aborted_at = observed.status.aborted_at.filter(|_| is_noted);
    let is_evidence = observed.is_target(version) && observed.strategy.delay_is_fast_track();
    let mut set = |at: Option<Time>| deadlines.extend(at.map(|_| Goal { version, change: Change::ScaleDownAt(at) }));
    let deadline = match own_deadline(observed, version) {
        // It may date from the version's time as stable, and an abort is owed a whole delay of its own.
        Some(deadline) if is_evidence => {
            let whole = aborted_at.map(|aborted_at| aborted_at.plus_seconds(delay.into()));
            set(whole.filter(|whole| *whole > deadline));
            deadline.max(whole.unwrap_or(from_now))
        }
        Some(deadline) => deadline,
        None => {
            // Until the abort is recorded, a retry would not know to remove this deadline, and would be fast-tracked by it.
            set((!is_evidence || aborted_at.is_some()).then_some(from_now));
            next.wait(delay_wait(version));
            return false;
        }
    };
    let is_over = plan.is_due(deadline);
    if !is_over {
        next.wait(delay_wait(version).until(deadline));
    }
    is_over
}

fn delay_wait(version: &Version<'_>) -> Waiting {
    let text = format!("revision {} keeps its pods for the scale-down delay", version.revision);
    Waiting::new(Reason::ScaleDownDelay, text).on(version.key())
}
