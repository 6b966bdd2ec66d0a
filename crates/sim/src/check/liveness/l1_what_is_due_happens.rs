//! L1. Whatever is due happens, whatever the scaling and the restarts.

use tidegate_api::analysis::AnalysisRun;
use tidegate_api::kind::Kind;
use tidegate_api::rollout::RolloutPhase;
use tidegate_api::summary::Job;
use tidegate_api::time::Time;
use tidegate_api::waiting::Waiting;

use super::{Ledger, is_free};
use crate::check::observed::{Gate, Observed, Place, Reading, next_plugin_run, pause_start};
use crate::check::{Case, Guarantee::L1};

pub fn owed(observed: &Observed, reading: &Reading, wanted: &Reading, ledger: &mut Ledger<'_>) {
    let (rollout, status) = (reading.rollout(), reading.status());
    if status.observed_generation.number() != Some(rollout.metadata.generation) {
        ledger.owe(L1, format!("observing a generation after {:?}", status.observed_generation));
    }
    owe_measurements(observed, ledger);
    if wanted.is_pending {
        if !observed.is_held(reading) && !observed.waits_for_config(wanted) {
            ledger.owe(L1, format!("an attempt at {}", wanted.target));
        }
        return;
    }
    owe_restart(observed, reading, ledger);
    let until = Waiting::of(status).and_then(|(waiting, _)| waiting.until);
    if until.is_some_and(|until| until < observed.now)
        && status.phase != RolloutPhase::Degraded
        && !observed.is_held(reading)
    {
        ledger.owe(L1, format!("the end of a wait until {until:?}"));
    }
    if reading.is_at_zero_replicas() {
        ledger.note(Case::ZeroReplicas);
    }
    if reading.is_promoted() || reading.is_aborted() || observed.is_held(reading) {
        return;
    }
    let place = format!("attempt {}, step {}", observed.attempt.number, reading.index());
    match wait(observed, reading) {
        Wait::Until(time) if time > observed.now => ledger.note(Case::TimerRuns),
        Wait::Other => {}
        // Whatever cannot be had runs the progress deadline.
        Wait::Until(_) | Wait::Nothing if lacks_evidence(observed, reading) && pause_start(status).is_none() => {
            ledger.note(Case::AwaitedEvidence);
            if is_overdue(observed, reading) {
                ledger.owe(L1, "ProgressDeadlineExceeded, for want of evidence");
            }
        }
        // A canary's pause ends whatever its pods are doing. A blue-green switch needs them.
        Wait::Until(_) if reading.canary().is_some() && observed.set(&reading.target).is_some() => {
            ledger.owe(L1, format!("the end of the pause in {place}"));
        }
        Wait::Until(_) | Wait::Nothing if is_free(observed, reading) => {
            let sizes: Vec<_> = observed.own_sets().map(|set| set.size()).collect();
            let pause = pause_start(status).is_some();
            ledger.owe(L1, format!("a move in {place}, with sizes {sizes:?}, paused: {pause}"));
        }
        Wait::Until(_) => {}
        Wait::Nothing => owe_deadline(observed, reading, ledger),
    }
}

enum Wait {
    Nothing,
    Until(Time),
    /// For a person or a verdict.
    Other,
}

fn wait(observed: &Observed, reading: &Reading) -> Wait {
    let is_holding = |gate: &Gate| {
        let is_its_turn = match gate.place {
            Place::Step(index) => index == reading.index(),
            place => place != Place::Background,
        };
        is_its_turn && !gate.is_deleted && !gate.phase.is_finished()
    };
    if reading.is_promoted_fully() {
        return Wait::Nothing;
    }
    let is_plugin_resting = next_plugin_run(reading.status(), reading.index()).is_some_and(|at| at > observed.now);
    if is_plugin_resting || observed.present_gates().any(is_holding) {
        return Wait::Other;
    }
    let Some(start) = pause_start(reading.status()) else { return Wait::Nothing };
    let seconds = match reading.blue_green() {
        Some(strategy) => strategy.auto_promotion_enabled().then_some(strategy.auto_promotion_seconds.into()),
        None => match reading.step().and_then(|step| step.pause.as_ref()) {
            Some(pause) => pause.duration().ok().flatten().and_then(|it| it.as_secs().try_into().ok()),
            None => return Wait::Nothing,
        },
    };
    seconds.map_or(Wait::Other, |seconds| Wait::Until(start.plus_seconds(seconds)))
}

/// A gate cannot reach the new version or has no stable one, or the update is at its end and the background analysis has shown nothing.
fn lacks_evidence(observed: &Observed, reading: &Reading) -> bool {
    let has_pods = observed.size_of(&reading.target) > 0;
    let of_step = reading.step().and_then(|step| step.analysis.as_ref());
    let is_blind = !has_pods && of_step.is_some_and(|gate| observed.probes(reading, &gate.templates));
    let background = observed.gate(Place::Background).filter(|gate| gate.is_live());
    let run = background.and_then(|gate| observed.get(Kind::AnalysisRun, &gate.name));
    let is_last = reading.index() + 1 >= reading.steps().len() && has_pods;
    let mut templates =
        reading.step().and_then(|step| step.experiment.as_ref()).into_iter().flat_map(|it| &it.templates);
    let lacks_baseline = templates.any(|it| it.spec_ref == "stable") && observed.is_stable_gone_for_good(reading);
    is_blind || lacks_baseline || is_last && run.is_some_and(|run| !observed.has_evidence(run))
}

fn is_overdue(observed: &Observed, reading: &Reading) -> bool {
    let deadline = observed.attempt.active_at.plus_seconds(reading.spec().progress_deadline_seconds().into());
    deadline < observed.now && reading.status().phase == RolloutPhase::Progressing
}

fn owe_deadline(observed: &Observed, reading: &Reading, ledger: &mut Ledger<'_>) {
    let lacks_pods = observed.set(&reading.target).is_some_and(|set| set.size() > 0 && observed.available(set) == 0);
    let is_gate = reading.step().is_some_and(|step| step.analysis.is_some() || step.experiment.is_some());
    if lacks_pods && !is_gate && is_overdue(observed, reading) {
        ledger.owe(L1, "ProgressDeadlineExceeded");
    }
}

fn owe_restart(observed: &Observed, reading: &Reading, ledger: &mut Ledger<'_>) {
    let Some(at) = reading.spec().restart_at.filter(|at| *at <= observed.now) else { return };
    if reading.status().restarted_at == Some(at)
        // Under a clock that has been set back, new pods look old.
        && (observed.has_clock_gone_back() || !observed.own_sets().any(|set| observed.has_pods_older_than(set, at)))
    {
        return;
    }
    ledger.note(Case::Restart);
    if is_free(observed, reading) && observed.own_sets().all(|set| observed.is_ready(set)) {
        // Each refused try starts the clock again.
        ledger.owe(L1, format!("the restart of {at}, last refused at {:?}", observed.eviction_refused_at));
    }
}

/// A run whose Jobs have all ended must do something before long. Intervals in a scenario are shorter than the bound.
fn owe_measurements(observed: &Observed, ledger: &mut Ledger<'_>) {
    for stored in observed.all(Kind::AnalysisRun) {
        let Some(run) = stored.typed::<AnalysisRun>().filter(|run| !run.status.phase.is_finished()) else { continue };
        let jobs = observed.all(Kind::Job).filter(|job| job.owner_uid == stored.uid);
        let is_working = jobs.filter_map(|job| job.typed::<Job>()).any(|job| !job.is_complete && job.failure.is_none());
        let last_ends = run.status.metric_results.iter().filter_map(|it| it.measurements.last()?.finished_at);
        // The longest wait between two measurements is the one after an error.
        let is_resting = last_ends.max().is_some_and(|end| end.plus_seconds(10) > observed.now);
        if run.spec.terminate || !(is_working || is_resting) {
            ledger.owe(L1, format!("a step of {} after version {}", stored.key, run.metadata.resource_version));
        }
    }
}
