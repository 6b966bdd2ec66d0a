//! L3. The stable and target ReplicaSets ask for their size, also while paused, aborted or invalid.

use std::ops::RangeInclusive;

use super::{Ledger, is_free};
use crate::check::observed::{Observed, Reading, Set, ceil_share, floor_share};
use crate::check::{Case, Guarantee::L3};

pub fn owed(observed: &Observed, reading: &Reading, ledger: &mut Ledger<'_>) {
    let Some(stable) = observed.set(reading.stable()) else {
        if !reading.stable().is_empty() && !observed.is_stable_gone_for_good(reading) {
            ledger.owe(L3, format!("rebuilding the stable version {}", reading.stable()));
        }
        return;
    };
    if stable.is_rebuilt {
        ledger.note(Case::StableRebuilt);
    }
    if observed.is_recent(observed.scaled_at) && !reading.is_promoted() {
        let is_held = observed.is_held(reading) || reading.is_aborted();
        ledger.note(if is_held { Case::ScaledWhileHeld } else { Case::ScaledMidUpdate });
    }
    if reading.is_basic() {
        return owe_basic(observed, reading, ledger);
    }
    let mut owe = |set: &Set, sizes: RangeInclusive<i32>| {
        if !sizes.contains(&set.size()) {
            let (attempt, drain) =
                (observed.attempt.number, if set.drained_at.is_some() { " and draining" } else { "" });
            ledger.owe(L3, format!("a size for {} other than {}, in attempt {attempt}{drain}", set.name(), set.size()));
        }
    };
    let replicas = reading.replicas();
    let least = if reading.is_dynamic() && !reading.is_promoted() { need(observed, reading, stable) } else { replicas };
    owe(stable, least..=replicas);
    if let Some(target) = observed.set(&reading.target).filter(|_| !reading.is_promoted() && !reading.is_aborted()) {
        owe(target, target_sizes(observed, reading, target));
    }
}

fn need(observed: &Observed, reading: &Reading, set: &Set) -> i32 {
    observed.traffic.routes.iter().map(|route| reading.need_on(route, set.hash())).max().unwrap_or(0)
}

fn target_sizes(observed: &Observed, reading: &Reading, target: &Set) -> RangeInclusive<i32> {
    let replicas = reading.replicas();
    if let Some(strategy) = reading.blue_green() {
        let preview = strategy.preview_replica_count.unwrap_or(replicas);
        let is_active = observed.selected_by(&strategy.active_service) == Some(target.hash());
        let least = if is_active {
            replicas
        } else if observed.is_held(reading) || observed.wanted().is_some_and(|wanted| wanted.is_pending) {
            0
        } else {
            preview.min(replicas)
        };
        return least..=preview.max(replicas);
    }
    let size_at = |index| reading.fixed_scale_at(index).unwrap_or(reading.size_for(reading.weight_at(index)));
    let (index, size) = (reading.index(), size_at(reading.index()));
    let before = index.checked_sub(1).map_or(0, size_at);
    let has_changed_steps = observed.wanted().is_some_and(|wanted| wanted.is_pending);
    // A rule can hold it at an earlier step than its index.
    let is_kept_back = observed.is_held_by_rule(reading) && observed.attempt.was_moved;
    if has_changed_steps || is_kept_back || observed.may_be_fast_tracked(reading) {
        0..=i32::MAX
    } else if is_free(observed, reading) {
        size..=size
    } else {
        // A move stands still, and traffic that cannot leave keeps its pods.
        let is_staged = reading.canary().is_some_and(|canary| canary.max_surge.is_some());
        let least = if observed.is_held(reading) { before } else { size };
        size.min(if is_staged { least.min(1) } else { least })..=size.max(replicas).max(before)
    }
}

fn owe_basic(observed: &Observed, reading: &Reading, ledger: &mut Ledger<'_>) {
    let (replicas, total) = (reading.replicas(), observed.own_sets().map(Set::size).sum::<i32>());
    let sizes = || observed.own_sets().map(Set::size).collect::<Vec<_>>();
    if total < replicas || (replicas == 0 && total > 0) {
        ledger.owe(L3, format!("sizes other than {:?}", sizes()));
    }
    let is_at_rest = reading.step().is_some_and(|step| step.pause.is_some()) && !reading.is_promoted();
    let is_plain = !reading.is_aborted() && !observed.may_be_fast_tracked(reading) && !observed.is_held(reading);
    let is_replaced = observed.wanted().is_some_and(|wanted| wanted.is_pending);
    if is_at_rest && is_plain && !is_replaced && observed.own_sets().all(|set| observed.is_ready(set)) {
        let weight = reading.weight_at(reading.index());
        let least = floor_share(replicas, weight, 100).min(replicas - reading.kept_for_stable_service());
        let rounded = least..=ceil_share(replicas + 1, weight, 100);
        if !rounded.contains(&observed.size_of(&reading.target)) || total > replicas + 1 {
            ledger.owe(L3, format!("sizes for the step, other than {:?}", sizes()));
        }
    }
}
