//! Weight follows the canary's pods all the time: it leaves when they fail, and comes back with them.
//!
//! Losing over half of the pods that a weight needs moves it at once. Any smaller loss, and any return, counts only
//! after the number of pods has stood still for a while, so pods that come and go do not make the weight flap.

use super::weights::leads_to;
use crate::plan::Plan;
use crate::rollout::capacity::{self, Scale};
use crate::rollout::model::{Hold, Memory, NextStatus, Observed, Progress, Shortage, Stage, Version, weight_after};
use crate::routers::Side;

const STEADY_SECONDS: i64 = 10;

/// Why a router cannot send requests to the canary end, whatever pods it has.
pub fn obstacle<'o>(observed: &'o Observed<'_>) -> Option<&'o String> {
    observed.traffic.routers.iter().find_map(|router| router.survey().canary_obstacle.as_ref())
}

fn serving_pods(observed: &Observed<'_>, version: Option<&Version<'_>>) -> i32 {
    version.filter(|_| obstacle(observed).is_none()).map_or(0, |version| observed.possibly_available(version))
}

/// The remembered shortage with the present pods, and whether those have stood still for long enough.
pub fn recall(plan: &mut Plan<'_>, observed: &Observed<'_>) -> (Option<Shortage>, bool) {
    let Some(earlier) = Memory::of(observed.status).shortage else { return (None, false) };
    let (pods, now) = (serving_pods(observed, observed.target), observed.view.now.stored());
    let since = if pods == earlier.pods { earlier.since.min(now) } else { now };
    (Some(Shortage { pods, since, ..earlier }), plan.is_due(since.plus_seconds(STEADY_SECONDS)))
}

/// The most weight that the target may be raised to now.
pub fn reach(observed: &Observed<'_>, progress: &Progress<'_>) -> i32 {
    let (total, pods) = (observed.strategy.max_weight(), observed.target.map_or(0, |it| observed.available(it)));
    let share = observed.target.map_or(0, |target| observed.traffic.share(target));
    let is_returning = progress.shortage.is_some_and(|shortage| share < shortage.weight);
    if pods == 0 || obstacle(observed).is_some() || is_returning && !progress.is_steady {
        return 0;
    }
    let is_staged = is_returning || observed.strategy.routed_surge(observed.replicas).is_some();
    let by_pods = match capacity::target_is_ready(observed, progress) {
        true => total,
        false if is_staged && !capacity::is_fixed(progress) => Scale::of(observed).weight_for(pods),
        false => 0,
    };
    // To return to a weight that it has had is no move forward.
    let only_waits =
        progress.holds.iter().all(|hold| !matches!(hold, Hold::Outdated | Hold::Invalid | Hold::NoReplicas));
    match progress.is_held() {
        false => by_pods,
        true if is_returning && only_waits => {
            let had = progress.shortage.map_or(0, |shortage| shortage.weight);
            let earned = weight_after(Some(progress.steps_done()), total).min(asked_for(observed)).min(had);
            // Fewer pods than the formula's may keep a weight, but get it back only if they are all that the spec asks for.
            let has_pods = pods >= Scale::of(observed).pods_to_carry(earned)
                || pods >= capacity::pods_to_keep(observed, progress, earned)
                    && capacity::target_is_ready(observed, progress);
            if has_pods { earned } else { Scale::of(observed).weight_for(pods).min(earned) }
        }
        true => 0,
    }
}

/// The weight of the step in the status. A user may have moved on to a lower one while a rule holds the update.
fn asked_for(observed: &Observed<'_>) -> i32 {
    let index = observed.status.current_step_index.and_then(|index| usize::try_from(index).ok()).unwrap_or(0);
    weight_after(observed.strategy.steps().get(..=index), observed.strategy.max_weight())
}

/// What the canary end of a router can keep of a weight, if stable has the pods for the rest.
fn bearable(observed: &Observed<'_>, progress: &Progress<'_>, router: usize, weight: i32) -> Option<(i32, bool)> {
    let stable = observed.stable.filter(|_| leads_to(observed, router, Side::Stable, observed.stable))?;
    let version = observed.version(observed.traffic.end(router, Side::Canary)?.hash()?);
    let (pods, spare) = (serving_pods(observed, version), observed.available(stable));
    if spare == 0 || weight == 0 {
        return None;
    }
    if pods == 0 {
        return Some((0, true));
    }
    let is_target = progress.stage == Stage::Updating && version.is_some_and(|it| observed.is_target(it));
    let (scale, needed) = (Scale::of(observed), capacity::pods_to_keep(observed, progress, weight));
    let kept = scale.weight_for(pods).max(scale.max_weight - scale.weight_for(spare));
    (is_target && pods < needed && kept < weight).then_some((kept, pods.saturating_mul(2) < needed))
}

/// The weight, less what the canary end must give up now.
pub fn limit(observed: &Observed<'_>, progress: &Progress<'_>, router: usize, weight: i32) -> i32 {
    let is_due = |(_, is_urgent): &(i32, bool)| *is_urgent || progress.is_steady;
    bearable(observed, progress, router, weight).filter(is_due).map_or(weight, |(kept, _)| kept)
}

/// Keeps a shortage in mind until the canary has its weight back, and the pods for it.
pub fn remember(plan: &mut Plan<'_>, observed: &Observed<'_>, progress: &Progress<'_>, next: &mut NextStatus) {
    let Some(target) = observed.target.filter(|_| progress.stage == Stage::Updating) else { return };
    let (share, pods) = (observed.traffic.share(target), serving_pods(observed, Some(target)));
    let recorded = observed.traffic.recorded.map(|it| &it.canary).filter(|it| it.pod_template_hash == target.hash);
    let has_lost = |before: i32| before > share && pods < capacity::pods_to_keep(observed, progress, before);
    let lost = recorded.map(|before| before.weight).filter(|before| has_lost(*before));
    let weight = lost.into_iter().chain(progress.shortage.map(|it| it.weight)).fold(share, i32::max);
    let is_withdrawn = share < weight.min(progress.weight()).min(asked_for(observed));
    let mut routers = 0..observed.traffic.routers.len();
    if !is_withdrawn && !routers.any(|router| bearable(observed, progress, router, share).is_some()) {
        return;
    }
    let since = progress.shortage.map_or(observed.view.now.stored(), |shortage| shortage.since);
    plan.is_due(since.plus_seconds(STEADY_SECONDS));
    next.shortage = Some(Shortage { pods, since, weight });
    let (goal, size) = (progress.weight(), capacity::step_size(observed, progress));
    next.withheld = is_withdrawn.then(|| match obstacle(observed) {
        Some(why) => why.clone(),
        None if pods < size => format!("the canary's weight is {share}, not {goal}: it has {pods} of {size} pods"),
        None => format!("the canary's weight returns to {goal} once its pods have lasted {STEADY_SECONDS}s"),
    });
}
