//! S7. A ReplicaSet keeps the pods that its traffic needs, and keeps them for the delay after that has left.

use crate::check::observed::{LAG, Observed, Reading, Role};
use crate::check::write::{Resize, Write};
use crate::check::{Case, Guarantee, Report};

pub fn check(write: &Write<'_>, report: &mut Report) {
    let (observed, Some(shrink)) = (write.observed, write.resize().filter(|resize| resize.to < resize.from)) else {
        return;
    };
    if observed.has_recent_edit() || observed.may_believe(|it| it.is_basic() || shrink.to >= it.replicas()) {
        return;
    }
    let (name, hash) = (shrink.set.name(), shrink.set.hash());
    if !shrink.set.is_own {
        if shrink.to == 0 && observed.traffic.reaches(hash) {
            report.violate(Guarantee::S7, format!("the Experiment's {name} was emptied while it had traffic"));
        }
        return;
    }
    let is_old = |reading: &Reading| hash != reading.stable() && hash != reading.target;
    if observed.may_believe(is_old) && shrink.to >= observed.known_capacity(shrink.set) {
        return;
    }
    let need = observed.readings().map(|reading| need(observed, reading, hash)).min().unwrap_or(0);
    if need > 0 {
        report.require(Case::ShrinkInUse, shrink.to >= need, || {
            format!("{name} shrank to {}, but its traffic needs {need}", shrink.to)
        });
    }
    check_delay(observed, &shrink, report);
    check_abort_delay(observed, &shrink, report);
}

fn need(observed: &Observed, reading: &Reading, hash: &str) -> i32 {
    let is_selected = |role| reading.group(role).any(|name| observed.selected_by(name) == Some(hash));
    let is_target = hash == reading.target;
    if is_selected(Role::Active) || (hash == reading.stable() && !reading.is_dynamic()) {
        return reading.replicas();
    }
    let by_share = observed.traffic.routes.iter().map(|route| reading.need_on(route, hash)).max();
    let fixed = [reading.index(), reading.index().saturating_sub(1)].map(|index| reading.fixed_scale_at(index));
    let by_share = fixed.into_iter().flatten().filter(|_| is_target).fold(by_share.unwrap_or(0), i32::min);
    let is_previewed = is_selected(Role::Preview) && !observed.may_be_aborted(reading);
    let is_pinned = !is_target && (is_previewed || is_selected(Role::Canary) || is_selected(Role::Stable));
    by_share.max(i32::from(is_pinned && hash != reading.stable()))
}

fn check_delay(observed: &Observed, shrink: &Resize<'_>, report: &mut Report) {
    let (hash, Some(served_until)) = (shrink.set.hash(), shrink.set.served_until) else { return };
    if observed.may_believe(|reading| hash == reading.stable() || hash == reading.target) {
        return;
    }
    let revision = shrink.set.summary().revision();
    let is_due = |reading: &Reading| {
        let old = observed.own_sets().filter(|set| set.hash() != reading.stable() && set.hash() != reading.target);
        let newer = old.filter(|set| set.size() > 0 && set.summary().revision() > revision).count();
        observed.has_lasted(served_until, reading.scale_down_delay().min(shrink.set.shortest_delay))
            || reading.delay_revision_limit().is_some_and(|limit| usize::try_from(limit).is_ok_and(|it| newer >= it))
    };
    report.require(Case::ShrinkAfterDelay, observed.may_believe(is_due), || {
        format!("{} shrank to {} within its scale-down delay", shrink.set.name(), shrink.to)
    });
}

fn check_abort_delay(observed: &Observed, shrink: &Resize<'_>, report: &mut Report) {
    let (hash, Some(aborted_at)) = (shrink.set.hash(), observed.attempt.aborted_at) else { return };
    let was_scaled = observed.scaled_at + LAG >= observed.attempt.aborted_steady;
    if was_scaled || observed.may_believe(|reading| !reading.is_aborted() || hash != reading.target) {
        return;
    }
    let delays = observed.readings().filter_map(Reading::abort_delay).chain(observed.attempt.shortest_abort_delay);
    let since = observed.attempt.delay_began_at.map_or(aborted_at, |began| began.min(aborted_at));
    let is_due = delays.min().is_some_and(|delay| observed.has_lasted(since, delay));
    report.require(Case::ShrinkAfterAbort, is_due, || {
        format!("{} shrank to {} within its abort delay", shrink.set.name(), shrink.to)
    });
}
