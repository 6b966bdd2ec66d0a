//! AnalysisRuns and Experiments, with every measurement that they keep.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tidegate_api::analysis::{self, AnalysisPhase, AnalysisRun};
use tidegate_api::meta::Meta;
use tidegate_api::names::{self, REVISION, ROLLOUT_TYPE, STEP_INDEX};
use tidegate_api::rollout::Rollout;
use tidegate_api::time::Time;
use tidegate_core::cancel::was_cancelled;
use tidegate_operations::Objects;
use tidegate_operations::explain::Source;

/// In characters. A web metric's value can be a whole document.
const LONGEST_VALUE: usize = 500;
const COMPARED: [&str; 6] = ["canary", "stable", "low", "high", "tolerance", "margin"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    name: String,
    title: String,
    revision: i64,
    phase: AnalysisPhase,
    /// The controller ended it early, so its phase is no verdict.
    cancelled: bool,
    message: String,
    created_at: Option<Time>,
    metrics: Vec<Metric>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Metric {
    name: String,
    phase: AnalysisPhase,
    dry_run: bool,
    is_comparison: bool,
    source: Source,
    success_condition: String,
    failure_condition: String,
    taken: i32,
    failed: i32,
    measurements: Vec<Measurement>,
}

#[derive(Serialize)]
struct Measurement {
    at: Option<Time>,
    phase: AnalysisPhase,
    value: String,
    message: String,
    /// A comparison's: both versions' levels, and the bounds and limits of their ratio.
    numbers: BTreeMap<&'static str, f64>,
}

/// Newest first.
pub fn of(rollout: &Rollout, objects: &Objects) -> Vec<Check> {
    let mut checks = runs_of(&rollout.metadata, objects);
    for experiment in objects.experiments.iter().filter(|each| each.metadata.is_controlled_by(&rollout.metadata)) {
        let own = check(&experiment.metadata, "Experiment".into(), experiment.status.phase, &experiment.status.message);
        let runs = runs_of(&experiment.metadata, objects).into_iter();
        checks.extend(runs.map(|run| Check {
            title: "Analysis of an experiment".into(),
            revision: own.revision,
            ..run
        }));
        checks.push(own);
    }
    checks.sort_by_key(|check| Reverse((check.revision, check.created_at)));
    checks
}

fn runs_of(owner: &Meta, objects: &Objects) -> Vec<Check> {
    let of_run = |run: &AnalysisRun| Check {
        metrics: run.spec.metrics.iter().map(|each| metric(each, run)).collect(),
        ..check(&run.metadata, title(&run.metadata), run.status.phase, &run.status.message)
    };
    objects.runs.iter().filter(|run| run.metadata.is_controlled_by(owner)).map(|run| of_run(run)).collect()
}

fn check(metadata: &Meta, title: String, phase: AnalysisPhase, message: &str) -> Check {
    Check {
        name: metadata.name.clone(),
        title,
        revision: metadata.annotation(REVISION).and_then(|revision| revision.parse().ok()).unwrap_or(0),
        phase,
        cancelled: was_cancelled(metadata),
        message: message.to_owned(),
        created_at: metadata.creation_timestamp,
        metrics: Vec::new(),
    }
}

fn title(run: &Meta) -> String {
    match (run.label(ROLLOUT_TYPE), run.label(STEP_INDEX).and_then(|index| index.parse::<u32>().ok())) {
        (Some(names::ROLLOUT_TYPE_BACKGROUND), _) => "In the background".to_owned(),
        (Some(names::ROLLOUT_TYPE_PRE_PROMOTION), _) => "Before the switch".to_owned(),
        (Some(names::ROLLOUT_TYPE_POST_PROMOTION), _) => "After the switch".to_owned(),
        (_, Some(index)) => format!("Step {}", index.saturating_add(1)),
        _ => "Analysis".to_owned(),
    }
}

fn metric(spec: &analysis::Metric, run: &AnalysisRun) -> Metric {
    let result = run.status.metric_results.iter().find(|result| result.name == spec.name).cloned().unwrap_or_default();
    let measurement = |each: analysis::Measurement| Measurement {
        at: each.finished_at.or(each.started_at),
        phase: each.phase,
        value: each.value.chars().take(LONGEST_VALUE).collect(),
        numbers: BTreeMap::from_iter(
            COMPARED.into_iter().filter_map(|key| Some((key, each.metadata.get(key)?.parse().ok()?))),
        ),
        message: each.message,
    };
    Metric {
        name: spec.name.clone(),
        phase: result.phase,
        dry_run: result.dry_run,
        is_comparison: spec.provider.comparison().is_some(),
        source: Source::in_run(spec, &run.spec),
        success_condition: spec.success_condition.clone(),
        failure_condition: spec.failure_condition.clone(),
        taken: result.count.saturating_add(result.error),
        failed: result.failed.saturating_add(result.error),
        measurements: result.measurements.into_iter().map(measurement).collect(),
    }
}
