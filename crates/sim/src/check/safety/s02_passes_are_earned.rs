//! S2. A gate ends early only for a reason, and its verdict is honest, final and acted on.
//!
//! That a cancelled gate satisfies nothing is part of `Observed::has_passed`, which S1 and S4 ask.

use tidegate_api::IntOrString;
use tidegate_api::analysis::{AnalysisPhase, AnalysisRun};
use tidegate_api::kind::Kind;
use tidegate_api::rollout::{PauseReason, RolloutStatus};
use tidegate_api::summary::Job;

use crate::check::liveness::Ledger;
use crate::check::observed::{Gate, Observed, Place, Reading, is_probe};
use crate::check::write::{StatusWrite, Write};
use crate::check::{Case, Guarantee, Report};

pub fn check(write: &Write<'_>, report: &mut Report) {
    let (observed, change) = (write.observed, write.change);
    let before = change.before.as_deref().and_then(Gate::state_of);
    let Some(((old_phase, was_terminated), (phase, is_terminated))) = before.zip(Gate::state_of(&change.object)) else {
        return;
    };
    if old_phase.is_finished() && phase != old_phase {
        report.violate(Guarantee::S2, format!("{} went from {old_phase} to {phase}", change.key()));
    }
    let gate = observed.gates.iter().find(|gate| gate.uid == change.object.uid);
    let is_ended = (is_terminated && !was_terminated) || (change.is_deletion && gate.is_some_and(Gate::is_live));
    if let Some(gate) = gate.filter(|_| is_ended) {
        let has_reason = gate.attempt != observed.attempt.number
            || observed.may_believe(|it| is_over(observed, it, gate) || observed.may_be_aborted(it))
            || is_probe(&change.object.json) && observed.may_believe(|it| may_lose_its_pods(observed, it));
        report
            .require(Case::Termination, has_reason, || format!("the {:?} gate was ended without a reason", gate.place));
    }
    if let Some(run) = write.after::<AnalysisRun>().filter(|_| phase == AnalysisPhase::Successful && old_phase != phase)
    {
        report.require(Case::Verdict, is_earned(observed, run), || format!("{} succeeded unearned", change.key()));
    }
}

/// Then the canary Service goes back to stable, and a run that calls it would test that.
fn may_lose_its_pods(observed: &Observed, reading: &Reading) -> bool {
    let has_none = observed.set(&reading.target).is_none_or(|set| observed.known_capacity(set) == 0);
    // A pod cannot be split, so a single one that may not be joined stays on stable below half the weight.
    let has_no_surge = reading.canary().is_some_and(|canary| canary.max_surge == Some(IntOrString::Int(0)));
    let is_rounded_away =
        reading.is_basic() && reading.replicas() == 1 && has_no_surge && reading.weight_at(reading.index()) < 50;
    has_none
        || is_rounded_away
        || reading.fixed_scale_at(reading.index()).unwrap_or(reading.weight_at(reading.index())) == 0
}

fn is_over(observed: &Observed, reading: &Reading, gate: &Gate) -> bool {
    let (blue_green, canary) = (reading.blue_green(), reading.canary());
    let is_left_behind = match gate.place {
        Place::Step(index) => index != reading.index() || gate.is_replaceable,
        Place::Background => canary.is_none_or(|it| it.analysis.is_none()) || reading.step().is_none(),
        Place::PrePromotion => {
            blue_green.is_none_or(|it| it.pre_promotion_analysis.is_none()) || observed.attempt.is_switched_by_hand
        }
        Place::PostPromotion => blue_green.is_none_or(|it| it.post_promotion_analysis.is_none()),
    };
    is_left_behind || reading.is_pending || reading.is_aborted() || observed.may_be_fast_tracked(reading)
}

/// No metric that counts is beyond its limits, and a Job that is said to have passed did.
fn is_earned(observed: &Observed, run: &AnalysisRun) -> bool {
    let is_dry = |name: &str| run.spec.dry_run.iter().any(|dry| dry.metric_name == name);
    run.spec.metrics.iter().filter(|metric| !is_dry(&metric.name)).all(|metric| {
        let Some(result) = run.status.metric_results.iter().find(|result| result.name == metric.name) else {
            return false;
        };
        // A comparison is undecided until its verdict.
        if metric.provider.comparison().is_some() {
            return result.successful > 0 && result.failed == 0;
        }
        let limit = |limit: &Option<IntOrString>| limit.as_ref().and_then(|it| it.as_int());
        let passes = result.measurements.iter().filter(|it| it.phase == AnalysisPhase::Successful);
        let mut jobs = passes.filter_map(|it| observed.typed::<Job>(Kind::Job, it.metadata.get("job-name")?));
        result.successful > 0 && result.failed <= limit(&metric.failure_limit).unwrap_or(0)
            // The measurement that a termination cuts short is inconclusive.
            && result.inconclusive <= limit(&metric.inconclusive_limit).unwrap_or(0) + i32::from(run.spec.terminate)
            && (run.spec.terminate
                || (result.count >= limit(&metric.count).unwrap_or(1) && jobs.all(|it| it.is_complete)))
    })
}

/// A verdict that the attempt has yet to act on.
fn standing_verdict<'a>(observed: &'a Observed, reading: &Reading) -> Option<&'a Gate> {
    let is_standing = |gate: &&Gate| {
        let is_bad = gate.has_failed() || gate.is_inconclusive();
        is_bad && !gate.is_deleted && !gate.is_replaceable && !is_over(observed, reading, gate)
    };
    observed.present_gates().find(is_standing)
}

pub fn check_status(write: &Write<'_>, status: &StatusWrite<'_>, report: &mut Report) {
    let StatusWrite { old, new, reading, .. } = status;
    let is_undecided = |status: &RolloutStatus| {
        status.pause_conditions.iter().any(|it| it.reason >= PauseReason::InconclusiveAnalysisRun)
    };
    let is_held = |gate: &Gate| gate.is_inconclusive() || gate.has_failed() && write.observed.hold_timeout().is_some();
    if is_undecided(new) && !is_undecided(old) && !write.observed.present_gates().any(is_held) {
        report.violate(Guarantee::S2, "the update paused for a gate that was cancelled or is not inconclusive");
    }
    let advances = new.current_step_index > old.current_step_index || new.stable_rs != old.stable_rs;
    let verdict = standing_verdict(write.observed, reading).filter(|gate| !write.observed.is_recent(gate.since));
    if let Some(gate) = verdict.filter(|_| advances) {
        report.violate(Guarantee::S2, format!("the update advanced past {}, which is {}", gate.name, gate.phase));
    }
}

pub fn owed(observed: &Observed, reading: &Reading, ledger: &mut Ledger<'_>) {
    if observed.present_gates().any(Gate::has_failed) {
        ledger.note(Case::FailedGate);
    }
    match standing_verdict(observed, reading) {
        Some(gate) if gate.has_failed() && observed.hold_timeout().is_none() => {
            ledger.owe(Guarantee::S2, format!("an abort, since {} failed", gate.name))
        }
        Some(gate) if !reading.is_inconclusive() => {
            ledger.owe(Guarantee::S2, format!("a pause, since {} is inconclusive", gate.name));
        }
        _ => {}
    }
}
