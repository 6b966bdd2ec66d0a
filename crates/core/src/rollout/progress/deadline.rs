//! The progress deadline. It runs from the `lastUpdateTime` of the `Progressing` condition, as Argo Rollouts' does.

use tidegate_api::rollout::{RolloutPhase, RolloutStatus};
use tidegate_api::time::Time;
use tidegate_api::waiting::{self, Class, Reason, Waiting};

use crate::plan::Plan;
use crate::rollout::model::{
    ABORTED, AbortCause, CREATE_ERROR, INVALID_SPEC, Memory, NextStatus, Observed, PAUSED, PROGRESSING, TIMED_OUT,
    UPDATED, Version,
};

#[derive(Clone, Copy, Default)]
pub struct Deadline {
    /// Something happened that starts it over.
    pub has_progressed: bool,
    /// While it runs.
    pub clock: Option<Clock>,
}

#[derive(Clone, Copy)]
pub struct Clock {
    pub ends_at: Time,
    pub most_available: i32,
    pub is_exceeded: bool,
}

/// Once every wait is known. It aborts the update if the spec asks for that.
pub fn judge(plan: &mut Plan<'_>, observed: &Observed<'_>, next: &mut NextStatus) -> Deadline {
    if next.status.aborted_at.is_some() {
        return Deadline::default();
    }
    let (spec, before) = (&observed.rollout.spec, observed.status.condition(PROGRESSING));
    let available = observed.target.map_or(0, Version::possibly_available);
    let most_before = most_available_before(observed.status, observed.target);
    let is_running = is_running(next) || is_refusal_timed(observed, next);
    // A pod that has come counts once, even if this very pass has scaled it away.
    let has_come = next.status.available_replicas > observed.status.available_replicas;
    let high = observed.target.filter(|_| has_come).map_or(available, |target| target.reported.available);
    let has_progressed = has_moved(observed, next) || is_running && most_before.is_none_or(|most| high > most);
    if !is_running {
        return Deadline { has_progressed, clock: None };
    }

    let goes_on = |reason: &str| match next.refusal {
        Some(_) => reason == CREATE_ERROR || reason == TIMED_OUT,
        None => !has_progressed && ![PAUSED, ABORTED, CREATE_ERROR].contains(&reason),
    };
    let earlier = before.filter(|before| goes_on(&before.reason));
    let was_exceeded = earlier.is_some_and(|earlier| earlier.reason == TIMED_OUT);
    // A stored time is rounded down, so one more second makes sure that the whole deadline has passed.
    let seconds = if was_exceeded { 0 } else { i64::from(spec.progress_deadline_seconds()) + 1 };
    let ends_at = earlier.map_or(observed.view.now.stored(), |it| it.last_update_time).plus_seconds(seconds);
    let is_exceeded = was_exceeded || plan.is_due(ends_at);
    if is_exceeded && spec.progress_deadline_abort && !next.is_promoted() && !observed.status.stable_rs.is_empty() {
        next.abort(AbortCause::Deadline, observed.view.now);
        // They would reach their plugins after the abort, and move the update on.
        plan.start_no_calls();
        next.status.current_step_index = next.status.current_step_index.map(|_| 0);
        next.wait(Waiting::new(Reason::Aborted, "the update has missed its progress deadline"));
        return Deadline::default();
    }
    let most_available = most_before.filter(|_| !has_progressed).unwrap_or(available);
    Deadline { has_progressed, clock: Some(Clock { ends_at, most_available, is_exceeded }) }
}

/// It runs while something is awaited that should happen by itself, and nothing is awaited on purpose.
fn is_running(next: &NextStatus) -> bool {
    let mut is_awaiting = false;
    for waiting in &next.waits {
        match waiting.reason.class() {
            Class::Stopped | Class::Person | Class::Gate => return false,
            Class::Blocked | Class::Unverified | Class::Work => is_awaiting = true,
            Class::Background => {}
        }
    }
    is_awaiting && next.status.pause_conditions.is_empty()
}

/// A pause of the present attempt does not excuse the next one from starting.
fn is_refusal_timed(observed: &Observed<'_>, next: &NextStatus) -> bool {
    let Some((name, _)) = next.refusal.as_ref().filter(|_| !observed.rollout.spec.paused) else { return false };
    let is_of = |hash: &String| name.rsplit('-').next() == Some(hash);
    next.status.pause_conditions.is_empty() || !is_of(&next.status.stable_rs) && !is_of(&next.status.current_pod_hash)
}

/// `None` if the deadline was not running.
fn most_available_before(status: &RolloutStatus, target: Option<&Version<'_>>) -> Option<i32> {
    // Argo Rollouts records no high, but its deadline must not start again when we take over.
    let was_argos = status.condition(waiting::CONDITION).is_none()
        && status.condition(INVALID_SPEC).is_none()
        && status.phase != RolloutPhase::Healthy
        && status.condition(PROGRESSING).is_some_and(|before| [UPDATED, TIMED_OUT].contains(&before.reason.as_str()));
    Memory::of(status).most_available.or(target.filter(|_| was_argos).map(Version::possibly_available))
}

fn has_moved(observed: &Observed<'_>, next: &NextStatus) -> bool {
    let (old, new, memory) = (observed.status, &next.status, Memory::of(observed.status));
    next.has_progressed
        || next.start.is_some()
        || memory.is_asleep && observed.replicas > 0
        || memory.step.or(old.current_step_index) != new.current_step_index
        || old.stable_rs != new.stable_rs
        || old.blue_green.active_selector != new.blue_green.active_selector
        || old.blue_green.scale_up_preview_check_point != new.blue_green.scale_up_preview_check_point
}
