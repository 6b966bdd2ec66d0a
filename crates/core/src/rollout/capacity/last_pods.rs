//! A canary's version keeps its last pods while a Service selects it, and until proxies have had time to follow.
//! Some proxies fail a whole route when one backend is empty, whatever its weight.

use tidegate_api::outcome::Ending;
use tidegate_api::time::Time;
use tidegate_api::waiting::{Reason, Waiting};

use super::{Scale, basic};
use crate::plan::Plan;
use crate::rollout::model::{Change, Goal, Group, NextStatus, Observed, Progress, Role, Strategy, Version};

/// Traefik takes up to 2 s to apply a change, and a stored time is rounded down.
const DRAIN_SECONDS: i64 = 5;
/// The least that is left of a delay that `scaleDownDelayRevisionLimit` cuts short.
const LEAST_SECONDS: i64 = 3;

/// Raises the sizes that would empty a version too early. Returns the times that are to be recorded or cleared.
pub fn keep<'a>(
    plan: &mut Plan<'_>,
    observed: &Observed<'a>,
    progress: &Progress<'_>,
    sizes: &mut [(&'a Version<'a>, i32)],
    next: &mut NextStatus,
) -> Vec<Goal<'a>> {
    let mut goals = Vec::new();
    for version in observed.versions.iter().filter(|version| version.desired > 0) {
        let is_emptied = |(it, size): &(&Version<'_>, i32)| std::ptr::eq(*it, version) && *size == 0;
        let is_in_the_way = observed.is_stable(version) && has_no_room(observed, progress);
        let is_leaving = observed.replicas > 0 && !is_in_the_way && sizes.iter().any(is_emptied);
        let is_selected = is_leaving && is_reachable(observed, version);
        let from_now = observed.view.now.plus_seconds(DRAIN_SECONDS).stored();
        let drains = is_leaving && !is_selected && needs_draining(observed, version);
        let has_no_delay = version.record.scale_down_at.is_none();
        let drained_at = (drains && has_no_delay).then(|| version.record.drained_at.unwrap_or(from_now).min(from_now));
        if drained_at != version.record.drained_at {
            goals.push(Goal { version, change: Change::DrainedAt(drained_at) });
        }
        let until =
            drained_at.or_else(|| least_delay(observed, version).filter(|_| drains)).filter(|time| !plan.is_due(*time));
        if let Some(until) = until {
            let text = format!("revision {} keeps its last pods until proxies have left them", version.revision);
            next.wait(Waiting::new(Reason::ScaleDownDelay, text).on(version.key()).until(until));
        }
        if is_selected || until.is_some() {
            let last = Scale::of(observed).size_for(1).min(version.desired);
            sizes.iter_mut().filter(|entry| is_emptied(entry)).for_each(|(_, size)| *size = last);
        }
    }
    goals
}

/// A version that is reached again must drain anew.
pub fn lapsed<'a>(observed: &Observed<'a>) -> impl Iterator<Item = Goal<'a>> {
    let draining = observed.versions.iter().filter(|version| version.record.drained_at.is_some());
    let reached = draining.filter(|version| is_reachable(observed, version));
    reached.map(|version| Goal { version, change: Change::DrainedAt(None) })
}

/// Stable's last pod has to go before a new one can start.
fn has_no_room(observed: &Observed<'_>, progress: &Progress<'_>) -> bool {
    let Strategy::BasicCanary(spec) = observed.strategy else { return false };
    let is_down = observed.stable.is_some_and(|stable| stable.possibly_available() == 0);
    observed.replicas == 1 && spec.surge_budget(1).0 == 0 || is_down && basic::stand_ins(observed, progress).is_some()
}

fn is_reachable(observed: &Observed<'_>, version: &Version<'_>) -> bool {
    let is_selected_by = |role| {
        let selects = |group: &Group<'_>| group.role == role && group.pin.is_none() && group.selects(version);
        observed.traffic.groups.iter().any(selects)
    };
    match observed.strategy {
        // Any pod gets live requests here, so a canary Service that cannot move must not keep a bad version running.
        Strategy::BasicCanary(_) | Strategy::InPlace(_) => is_selected_by(Role::Stable),
        Strategy::RoutedCanary(_) => {
            observed.traffic.share(version) > 0 || is_selected_by(Role::Stable) || is_selected_by(Role::Canary)
        }
        Strategy::BlueGreen(_) => false,
    }
}

/// A scale-down delay does the same, and one of 0 is the user's word that none is needed.
fn needs_draining(observed: &Observed<'_>, version: &Version<'_>) -> bool {
    let has_served = match observed.strategy {
        Strategy::BasicCanary(_) | Strategy::InPlace(_) => {
            observed.traffic.group(Role::Stable).is_some()
                && version.record.ended(Ending::Promoted) == Some(version.revision)
        }
        Strategy::RoutedCanary(canary) => canary.scale_down_delay_seconds != Some(0),
        Strategy::BlueGreen(_) => false,
    };
    has_served && version.possibly_available() > 0
}

fn least_delay(observed: &Observed<'_>, version: &Version<'_>) -> Option<Time> {
    // An abort may have begun it, with a shorter delay of its own.
    let of_abort = observed.strategy.canary().and_then(|canary| canary.abort_scale_down_delay_seconds);
    let of_abort = of_abort.filter(|_| version.record.ended(Ending::Aborted).is_some());
    let delay = of_abort.into_iter().fold(observed.strategy.scale_down_delay(), i32::min);
    let spare = (i64::from(delay) - LEAST_SECONDS).max(0);
    Some(version.record.scale_down_at?.plus_seconds(-spare))
}
