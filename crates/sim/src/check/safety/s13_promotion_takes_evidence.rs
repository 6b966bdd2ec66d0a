//! S13. A version moves on because something about it was measured and passed.

use tidegate_api::analysis::{AnalysisPhase, AnalysisRun};
use tidegate_api::experiment::Experiment;
use tidegate_api::kind::Kind;
use tidegate_api::names::OUTCOME;
use tidegate_api::summary::ReplicaSet;

use crate::check::observed::{Place, Reading, is_probe};
use crate::check::write::{StatusWrite, Write};
use crate::check::{Case, Guarantee, Report};

pub fn check(write: &Write<'_>, report: &mut Report) {
    let (observed, key) = (write.observed, write.change.key());
    if let Some(run) = write.after::<AnalysisRun>() {
        let mut results = run.status.metric_results.iter();
        if let Some(result) = results.find(|it| it.phase == AnalysisPhase::Successful && it.successful == 0) {
            report.violate(Guarantee::S13, format!("metric {} of {key} is Successful without a pass", result.name));
        }
        if write.is_creation() && is_probe(&write.change.object.json) && !observed.has_recent_edit() {
            let is_new = |it: &Reading| {
                observed.selected_by("canary") == Some(&it.target) && observed.capacity_of(&it.target) > 0
            };
            report
                .require(Case::Probe, observed.may_believe(is_new), || format!("{key} calls a pod of another version"));
        }
    }
    if let Some((before, after)) = write.before::<Experiment>().zip(write.after::<Experiment>()) {
        let succeeds = after.status.phase == AnalysisPhase::Successful && before.status.phase != after.status.phase;
        for entry in after.status.analysis_runs.iter().filter(|entry| succeeds && !entry.phase.is_finished()) {
            let is_shown =
                observed.get(Kind::AnalysisRun, &entry.analysis_run).is_none_or(|run| observed.has_evidence(run));
            report.require(Case::ExperimentEvidence, is_shown, || format!("{key} succeeded before its analysis"));
        }
    }
    if let Some((before, set)) = write.before::<ReplicaSet>().zip(write.after::<ReplicaSet>()) {
        let note = set.metadata.annotation(OUTCOME);
        if note != before.metadata.annotation(OUTCOME) && note.is_some_and(|note| note.starts_with("promoted")) {
            let has_served = observed.past.served.contains(set.hash()) || set.status.available_replicas > 0;
            let is_true = has_served && observed.past.stable.iter().any(|hash| hash == set.hash());
            report.require(Case::PromotionRecord, is_true, || format!("{key} is marked as promoted, and was not"));
        }
    }
}

pub fn check_status(write: &Write<'_>, status: &StatusWrite<'_>, report: &mut Report) {
    let (observed, StatusWrite { old, new, reading, starts_attempt, .. }) = (write.observed, status);
    let is_promotion = old.stable_rs != new.stable_rs;
    if reading.is_promoted() || observed.may_be_first_deploy(reading) {
        return;
    }
    let finishes_step = !starts_attempt && new.current_step_index > old.current_step_index;
    if (is_promotion || finishes_step) && reading.replicas() == 0 {
        report.violate(Guarantee::S13, "the update advanced at zero replicas");
    }
    if is_promotion
        && reading.canary().is_some()
        && observed.capacity_of(&new.stable_rs) == 0
        && !observed.has_recent_edit()
    {
        report.violate(Guarantee::S13, "a version without a pod was promoted");
    }
    let has_background = reading.canary().is_some_and(|canary| canary.analysis.is_some());
    if is_promotion && has_background && !observed.may_be_fast_tracked(reading) {
        let gate = observed.gate(Place::Background);
        // A user may have deleted or ended it a moment ago.
        let is_shown = gate.is_some_and(|gate| match observed.get(Kind::AnalysisRun, &gate.name) {
            Some(run) => observed.has_evidence(run),
            None => observed.is_recent(gate.changed_at),
        });
        report.require(Case::BackgroundEvidence, is_shown, || "the update ended before a background pass".into());
    }
}
