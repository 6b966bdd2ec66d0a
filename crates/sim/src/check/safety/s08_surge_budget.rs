//! S8. A basic canary stays within `maxSurge` and `maxUnavailable`, and a routed one within an explicit `maxSurge`.

use tidegate_api::IntOrString;
use tidegate_api::kind::Kind;

use crate::check::observed::{Observed, Reading, Set, ceil_share, floor_share};
use crate::check::write::{Resize, Write};
use crate::check::{Case, Report};

pub fn check(write: &Write<'_>, report: &mut Report) {
    let observed = write.observed;
    // Until its default can be written, R is that of the Deployment, which a reading does not have.
    if observed.may_believe(|it| it.spec().replicas.is_none() && it.spec().workload_ref.is_some()) {
        return;
    }
    if let Some(growth) = write.resize().filter(|it| it.set.is_own && it.to > it.from && !observed.has_recent_edit()) {
        check_routed_surge(observed, &growth, report);
    }
    if observed.has_recent_edit() || observed.may_believe(|reading| !reading.is_basic()) {
        return;
    }
    match write.resize().filter(|resize| resize.set.is_own) {
        Some(resize) if resize.to > resize.from => check_surge(observed, &resize, report),
        Some(resize) => check_removal(observed, &resize, report),
        None if write.kind() == Kind::Pod && write.change.is_deletion => check_eviction(write, report),
        None => {}
    }
}

/// The most pods in all, and the fewest available.
fn budget(reading: &Reading) -> (i32, i32) {
    let replicas = reading.replicas();
    let resolve = |budget: Option<&IntOrString>, round: fn(i32, i32, i32) -> i32| match budget {
        Some(IntOrString::Int(pods)) => *pods,
        Some(IntOrString::String(text)) => round(replicas, text.trim_end_matches('%').parse().unwrap_or(25), 100),
        None => round(replicas, 25, 100),
    };
    let surge = resolve(reading.canary().and_then(|canary| canary.max_surge.as_ref()), ceil_share);
    let unavailable = resolve(reading.canary().and_then(|canary| canary.max_unavailable.as_ref()), floor_share);
    (replicas + surge, replicas - if surge == 0 { unavailable.max(1) } else { unavailable })
}

fn check_surge(observed: &Observed, resize: &Resize<'_>, report: &mut Report) {
    let total = observed.own_sets().map(Set::size).sum::<i32>() - resize.from + resize.to;
    report.require(Case::Surge, observed.may_believe(|reading| total <= budget(reading).0), || {
        format!("growing {} made {total} pods, beyond maxSurge", resize.set.name())
    });
}

/// The pods that a version's present share needs are never held back.
fn check_routed_surge(observed: &Observed, growth: &Resize<'_>, report: &mut Report) {
    let hash = growth.set.hash();
    let is_bounded = |reading: &Reading| {
        let has_surge = reading.canary().is_some_and(|canary| canary.max_surge.is_some());
        reading.is_routed()
            && has_surge
            && reading.target == hash
            && !reading.is_promoted()
            // Without a stable version it serves everything, and is scaled like one.
            && observed.set(reading.stable()).is_some()
            && !observed.traffic.is_incomplete
    };
    if !observed.readings().all(is_bounded) {
        return;
    }
    let recorded = |it: &Reading| it.status().canary.weights.as_ref().map_or(0, |weights| weights.canary.weight);
    let routes = observed.traffic.routes.iter();
    let total = observed.own_sets().map(Set::size).sum::<i32>() - growth.from + growth.to;
    let is_allowed = |reading: &Reading| {
        let shares = routes.clone().map(|route| ceil_share(reading.max_weight(), route.share_of(hash), route.total));
        let share = shares.fold(recorded(reading), i32::max);
        let surge = (budget(reading).0 - reading.replicas()).max(1);
        let counts_all =
            reading.is_dynamic() && !observed.traffic.routes.is_empty() && observed.fixed_scale(reading).is_none();
        let has_room = !counts_all || total <= reading.replicas() + surge || growth.to <= reading.size_for(share + 1);
        growth.to <= reading.size_for(share) || growth.to <= observed.capacity(growth.set) + surge && has_room
    };
    report.require(Case::RoutedSurge, observed.may_believe(is_allowed), || {
        format!("{} grew to {}, beyond maxSurge", growth.set.name(), growth.to)
    });
}

fn check_removal(observed: &Observed, resize: &Resize<'_>, report: &mut Report) {
    if resize.to >= observed.known_capacity(resize.set) {
        return;
    }
    let others = observed.own_sets().filter(|set| set.uid() != resize.set.uid());
    let left = others.map(|set| observed.capacity(set)).sum::<i32>() + resize.to;
    report.require(Case::Removal, observed.may_believe(|reading| left >= budget(reading).1), || {
        format!("shrinking {} left {left} pods available, beyond maxUnavailable", resize.set.name())
    });
}

fn check_eviction(write: &Write<'_>, report: &mut Report) {
    let observed = write.observed;
    if !observed.is_pod_available(&write.change.object.uid) {
        return;
    }
    let left = observed.own_sets().map(|set| observed.capacity(set)).sum::<i32>() - 1;
    let is_allowed = observed.may_believe(|reading| left >= budget(reading).1.min(reading.replicas() - 1));
    report.require(Case::Eviction, is_allowed, || {
        format!("an eviction left {left} pods available, beyond maxUnavailable")
    });
}
