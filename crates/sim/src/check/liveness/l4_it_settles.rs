//! L4. After a promotion everything comes to rest. That the controller then writes nothing is checked as a scenario
//! ends, since only the scenario knows that no more input is coming.

use tidegate_api::kind::Kind;
use tidegate_api::names::MANAGED_BY;
use tidegate_api::rollout::RolloutPhase;
use tidegate_api::summary::Service;

use super::{Ledger, is_free};
use crate::check::observed::{Observed, Reading};
use crate::check::{Case, Guarantee::L4};

/// The time that proxies get after the last request could have reached a version.
const DRAIN_SECONDS: i64 = 5;

pub fn owed(observed: &Observed, reading: &Reading, ledger: &mut Ledger<'_>) {
    let is_pending = observed.wanted().is_some_and(|wanted| wanted.is_pending);
    if is_pending || !is_free(observed, reading) {
        return;
    }
    if reading.is_aborted() {
        return owe_end_of_abort(observed, reading, ledger);
    }
    if !reading.is_promoted() {
        return;
    }
    ledger.note(Case::Settled);
    let stable = reading.stable();
    let is_restarting =
        reading.spec().restart_at != reading.status().restarted_at && reading.spec().restart_at.is_some();
    let is_draining = observed.own_sets().any(|set| {
        set.hash() != stable
            && set.size() > 0
            && set.used_until < observed.now
            && set.used_until.plus_seconds(DRAIN_SECONDS) > observed.now
    });
    if reading.status().phase != RolloutPhase::Healthy && !is_restarting && !is_draining {
        let sizes: Vec<_> = observed.own_sets().map(|set| set.size()).collect();
        ledger.owe(L4, format!("Healthy, with sizes {sizes:?}"));
    }
    let serving = observed.set(stable).filter(|set| observed.available(set) > 0);
    if serving.is_some_and(|set| set.noted("promoted") != Some(set.summary().revision())) {
        ledger.owe(L4, format!("marking {stable} as promoted"));
    }
    for service in
        observed.all(Kind::Service).filter(|it| it.owner_uid.is_empty()).filter_map(|it| it.typed::<Service>())
    {
        let name = service.metadata.name.as_str();
        let wanted = reading.services().any(|named| named == name).then_some(stable);
        let was_pinned_by_us = service.metadata.annotation(MANAGED_BY) == Some(observed.name());
        let is_ping_pong = reading.ping_pong().any(|side| side == name);
        if service.hash() != wanted && !is_ping_pong && (wanted.is_some() || was_pinned_by_us) {
            ledger.owe(L4, format!("the hash {wanted:?} for Service {name}"));
        }
    }
    for set in observed.sets.iter().filter(|set| set.size() > 0 && set.hash() != stable) {
        let deadline = set.summary().scale_down_deadline();
        let delay = if set.is_own { reading.scale_down_delay().max(30) } else { 30 };
        if set.used_until.plus_seconds(delay) < observed.now && deadline.is_none_or(|deadline| deadline < observed.now)
        {
            ledger.owe(L4, format!("emptying {}", set.name()));
        }
    }
}

fn owe_end_of_abort(observed: &Observed, reading: &Reading, ledger: &mut Ledger<'_>) {
    let (Some(target), Some(delay)) = (observed.set(&reading.target), reading.abort_delay()) else { return };
    if target.noted("aborted") != Some(target.summary().revision()) && !reading.is_promoted_fully() {
        ledger.owe(L4, format!("marking {} as aborted", target.name()));
    }
    let aborted_at = observed.attempt.aborted_at.unwrap_or(observed.now);
    let deadline = target.summary().scale_down_deadline().unwrap_or(aborted_at.plus_seconds(delay));
    // S15 keeps the last pods for a few seconds from the write that says so, which may have failed at first.
    let drained_at = target.drained_at.filter(|at| *at <= observed.now.plus_seconds(DRAIN_SECONDS + 1));
    let deadline = drained_at.map_or(deadline, |at| deadline.max(at));
    if target.size() > 0 && deadline < observed.now && observed.set(reading.stable()).is_some() {
        ledger.owe(L4, format!("emptying the aborted {}, which has {} pods", target.name(), target.size()));
    }
}
