//! `Ready`, `Reconciling` and `Stalled`, by which Helm and Flux wait for an object. They restate the phase.
//!
//! Other Rollouts go without, since some of Argo Rollouts' clients count the conditions.

use tidegate_api::rollout::{RolloutPhase, RolloutStatus};

use crate::plan::Plan;
use crate::rollout::model::{Conditions, INVALID_SPEC, Observed, PROGRESSING};

const READY: &str = "Ready";
const RECONCILING: &str = "Reconciling";
const STALLED: &str = "Stalled";
/// A tool applies its objects one by one, so what a new spec names may be about to arrive.
const PATIENCE_SECONDS: i64 = 10;

pub fn report(plan: &mut Plan<'_>, observed: &Observed<'_>, status: &mut RolloutStatus) {
    if !observed.rollout.wants_numeric_generation() {
        let mut conditions = Conditions::of(status, observed.view.now);
        return [READY, RECONCILING, STALLED].into_iter().for_each(|type_| conditions.remove(type_));
    }
    let (now, phase, message) = (observed.view.now, status.phase, status.message.clone());
    let failure =
        status.condition(INVALID_SPEC).or(status.condition(PROGRESSING)).filter(|_| phase == RolloutPhase::Degraded);
    let reason = failure.map_or(phase.as_str(), |failure| &failure.reason).to_owned();
    let earlier = observed.status.condition(READY).filter(|it| it.reason == reason && observed.rollout.is_observed());
    let since = earlier.map_or(now.stored(), |earlier| earlier.last_update_time);
    let is_stalled = failure.is_some() && (reason != INVALID_SPEC || plan.is_due(since.plus_seconds(PATIENCE_SECONDS)));

    let (is_ready, mut conditions) = (phase == RolloutPhase::Healthy, Conditions::of(status, now));
    if earlier.is_none() {
        conditions.renew(READY, Some(is_ready), &reason, &format!("Rollout is {phase}"));
    }
    for (type_, holds) in [(RECONCILING, !is_ready && !is_stalled), (STALLED, is_stalled)] {
        if holds {
            conditions.set(type_, Some(true), &reason, &message);
            conditions.reword(type_, &message);
        } else {
            conditions.remove(type_);
        }
    }
}
