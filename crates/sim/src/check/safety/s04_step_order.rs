//! S4. Steps end one at a time, each when it is done, and nothing advances while the Rollout is held.

use tidegate_api::rollout::CanaryStep;

use crate::check::observed::{Observed, Place, Reading, floor_share, pause_start, plugin_phase};
use crate::check::write::{StatusWrite, Write};
use crate::check::{Case, Guarantee, Report};

pub fn check_status(write: &Write<'_>, status: &StatusWrite<'_>, report: &mut Report) {
    let (observed, StatusWrite { old, new, reading, starts_attempt, .. }) = (write.observed, status);
    let (from, to) = (reading.index(), usize::try_from(new.current_step_index.unwrap_or(0)).unwrap_or(0));
    let is_fast = observed.may_be_fast_tracked(reading);
    let is_invalid = observed.is_surely_invalid() || new.condition("InvalidSpec").is_some();
    let is_held = reading.spec().paused || reading.is_inconclusive() || is_invalid;
    if is_held && !is_fast && (to > from || new.stable_rs != old.stable_rs) {
        report.violate(Guarantee::S4, "the update advanced while paused or invalid");
    }
    let starts = pause_start(old).zip(pause_start(new));
    if to == from && !starts_attempt && starts.is_some_and(|(old, new)| old != new) {
        report.violate(Guarantee::S4, "the start of a pause moved");
    }
    let is_reset = (new.abort || new.aborted_at.is_some()) && to == 0;
    if to == from || is_reset || (is_fast && to == reading.steps().len()) || from > reading.steps().len() {
        return;
    }
    match reading.step().filter(|_| to == from + 1 && !reading.is_aborted()) {
        Some(step) if step.plugin.is_some() && plugin_phase(new, from, "Run") != Some("Successful") => {
            report.violate(Guarantee::S4, format!("the step `{step}` ended before its plugin had succeeded"));
        }
        Some(step) => check_done(observed, reading, step, report),
        None => report.violate(Guarantee::S4, format!("the step index went from {from} to {to}")),
    }
}

fn check_done(observed: &Observed, reading: &Reading, step: &CanaryStep, report: &mut Report) {
    let (attempt, index, is_current) = (&observed.attempt, reading.index(), !reading.is_pending);
    let (case, is_done) = if let Some(pause) = &step.pause {
        let seconds = pause.duration().ok().flatten().and_then(|duration| i64::try_from(duration.as_secs()).ok());
        let has_lasted = |seconds| seconds == 0 || attempt.paused_at.is_some_and(|at| observed.has_lasted(at, seconds));
        if attempt.is_approved {
            (Case::Approval, is_current)
        } else {
            (Case::TimedPause, seconds.is_some_and(has_lasted))
        }
    } else if step.analysis.is_some() || step.experiment.is_some() {
        (Case::GateStep, is_current && observed.has_passed(Place::Step(index)))
    } else if let Some(weight) = step.set_weight {
        (Case::WeightStep, observed.has_recent_edit() || has_weight(observed, reading, weight))
    } else {
        return;
    };
    report.require(case, is_done, || format!("the step `{step}` ended before it was done"));
}

fn has_weight(observed: &Observed, reading: &Reading, weight: i32) -> bool {
    let by_weight = floor_share(reading.replicas(), weight, reading.max_weight());
    let by_weight = by_weight.min(reading.replicas() - reading.kept_for_stable_service());
    let pods = reading.fixed_scale_at(reading.index()).unwrap_or(by_weight);
    // With no pods to wait for, an end may stay on another version.
    let is_idle = reading.fixed_scale_at(reading.index()) == Some(0);
    // The stable end cannot move to a version that lacks the pods, so it may be left on the target from an earlier time.
    let is_stranded = !observed.stable_can_carry(reading, reading.max_weight() - weight);
    let is_routed = observed.traffic.routes.iter().all(|route| {
        let ends_on_target = route.legs.iter().filter(|leg| leg.hash() == Some(&reading.target)).count();
        let share = route.share_of(&reading.target);
        share == weight || share > weight && is_stranded && ends_on_target > 1
    });
    observed.capacity_of(&reading.target) >= reading.enough_of(pods) && (is_routed || is_idle)
}
