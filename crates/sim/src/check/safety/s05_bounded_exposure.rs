//! S5. An unverified version gets no more than its step allows.
//!
//! Shares are counted by version, so pointing a weighted Service at another version is a rise too.

use tidegate_api::kind::Kind;

use crate::check::observed::{Observed, Reading, Route, ceil_share};
use crate::check::write::{Resize, Write};
use crate::check::{Case, Guarantee, Report};

pub fn check(write: &Write<'_>, report: &mut Report) {
    let observed = write.observed;
    if let Some(resize) = write.resize().filter(|resize| resize.to > resize.from && resize.set.is_own) {
        check_basic(observed, &resize, report);
    }
    if observed.has_recent_edit() || matches!(write.kind(), Kind::Rollout | Kind::ReplicaSet) {
        return;
    }
    for rise in write.rises().iter().filter(|rise| observed.set(rise.hash).is_some()) {
        if observed.may_believe(|reading| rise.hash == reading.stable()) {
            continue;
        }
        // A router's stable end cannot leave an earlier first version for a stable one that has never had a pod.
        let stranded = |it: &Reading| {
            let is_empty = observed.capacity_of(it.stable()) == 0;
            let before = write.traffic_before.routes.iter().find(|route| route.name == rise.route && is_empty);
            let after = observed.traffic.routes.iter().find(|route| route.name == rise.route);
            let weights = |route: &Route| route.legs.iter().map(|leg| leg.weight).collect::<Vec<_>>();
            before.filter(|it| Some(weights(it)) == after.map(weights)).map_or(0, |it| it.share_of(rise.hash))
        };
        let is_allowed =
            |it: &Reading| rise.hash == it.target && rise.share - stranded(it) <= most_weight(observed, it);
        report.require(Case::RoutedExposure, observed.may_believe(is_allowed), || {
            format!("{} gave {} a share of {}, beyond its step", rise.route, rise.hash, rise.share)
        });
    }
    for route in &observed.traffic.routes {
        let is_sound = |route: &Route| {
            route.legs.iter().all(|leg| leg.weight >= 0)
                && route.legs.iter().map(|leg| leg.weight).sum::<i32>() == route.total
        };
        let before = write.traffic_before.routes.iter().find(|before| before.name == route.name);
        if !is_sound(route) && before.is_none_or(is_sound) {
            report.violate(Guarantee::S5, format!("the weights of {} do not sum to {}", route.name, route.total));
        }
    }
}

fn most_weight(observed: &Observed, reading: &Reading) -> i32 {
    if reading.is_aborted() {
        0
    } else if observed.may_be_fast_tracked(reading) {
        reading.max_weight()
    } else {
        // A basic canary follows `replicas` at the step where a rule holds it, though a user has tried to leave that.
        let held = observed.attempt.left_step.filter(|_| reading.is_basic() && observed.is_held_by_rule(reading));
        let held = held.and_then(|step| usize::try_from(step).ok()).filter(|step| *step < reading.index());
        reading.weight_at(reading.index()).max(held.map_or(0, |step| reading.weight_at(step)))
    }
}

fn check_basic(observed: &Observed, resize: &Resize<'_>, report: &mut Report) {
    let hash = resize.set.hash();
    // Without a stable version, the target serves everything at any size.
    if observed.may_believe(|it| {
        !it.is_basic() || hash == it.stable() || !it.stable().is_empty() && observed.is_stable_gone_for_good(it)
    }) {
        return;
    }
    // Rounding may add one pod to the total.
    let most = |reading: &Reading| ceil_share(reading.replicas() + 1, most_weight(observed, reading), 100);
    let is_allowed = observed.may_believe(|it| hash == it.target && resize.to <= most(it).min(it.replicas()));
    report.require(Case::BasicExposure, is_allowed || observed.has_recent_edit(), || {
        format!("the basic canary {hash} grew to {}, beyond its step", resize.to)
    });
}
