//! The runs and Experiments that decide the update, or that ended it.

use serde::Serialize;
use tidegate_api::analysis::{AnalysisPhase, AnalysisRun, MetricResult};
use tidegate_api::experiment::Experiment;
use tidegate_api::kind::Kind;
use tidegate_api::meta::Meta;
use tidegate_core::cancel::was_cancelled;

use super::facts::Facts;
use super::source::Source;

#[derive(Serialize)]
pub struct Analysis {
    /// As `Kind/name`.
    pub object: String,
    pub phase: AnalysisPhase,
    /// The controller ended it early, so its phase is no verdict.
    pub cancelled: bool,
    pub message: String,
    pub metrics: Vec<Metric>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metric {
    pub name: String,
    pub phase: AnalysisPhase,
    pub dry_run: bool,
    #[serde(flatten)]
    pub source: Source,
    pub success_condition: String,
    pub failure_condition: String,
    /// Oldest first.
    pub values: Vec<String>,
    /// Of the latest measurement that did not succeed, such as a Job's exit code. A comparison also explains a pass.
    pub message: String,
}

/// `culprit` is the gate that aborted or holds the update, which the status may no longer name.
pub fn of(facts: &Facts, culprit: Option<&str>) -> Vec<Analysis> {
    let (canary, blue_green) = (&facts.rollout.status.canary, &facts.rollout.status.blue_green);
    let latches = [
        &canary.current_step_analysis_run_status,
        &canary.current_background_analysis_run_status,
        &blue_green.pre_promotion_analysis_run_status,
        &blue_green.post_promotion_analysis_run_status,
    ];
    let mut names: Vec<&str> = latches.into_iter().flatten().map(|latch| latch.name.as_str()).collect();
    names.extend(culprit.into_iter().chain([canary.current_experiment.as_str()]));
    let is_named = |metadata: &Meta| names.contains(&metadata.name.as_str());
    let experiments: Vec<_> = facts.experiments.iter().filter(|experiment| is_named(&experiment.metadata)).collect();
    let is_within = |run: &Meta| experiments.iter().any(|experiment| run.is_controlled_by(&experiment.metadata));
    let runs = facts.runs.iter().filter(|run| is_named(&run.metadata) || is_within(&run.metadata));
    experiments.iter().copied().map(of_experiment).chain(runs.map(of_run)).collect()
}

fn of_experiment(Experiment { metadata, status, .. }: &Experiment) -> Analysis {
    let templates = status.template_statuses.iter().map(|template| {
        format!("{} has {} of {} pods available", template.name, template.available_replicas, template.replicas)
    });
    let is_self_explaining = !status.message.is_empty() || status.phase.is_finished();
    Analysis {
        object: metadata.key(Kind::Experiment).to_string(),
        phase: status.phase,
        cancelled: was_cancelled(metadata),
        message: if is_self_explaining { status.message.clone() } else { templates.collect::<Vec<_>>().join(", ") },
        metrics: Vec::new(),
    }
}

fn of_run(run: &AnalysisRun) -> Analysis {
    Analysis {
        object: run.metadata.key(Kind::AnalysisRun).to_string(),
        phase: run.status.phase,
        cancelled: was_cancelled(&run.metadata),
        message: run.status.message.clone(),
        metrics: run.status.metric_results.iter().map(|result| of_metric(run, result)).collect(),
    }
}

fn of_metric(run: &AnalysisRun, result: &MetricResult) -> Metric {
    let spec = run.spec.metrics.iter().find(|metric| metric.name == result.name);
    let is_comparison = spec.is_some_and(|metric| metric.provider.comparison().is_some());
    let mut telling =
        result.measurements.iter().filter(|each| is_comparison || each.phase != AnalysisPhase::Successful);
    let latest = telling.rfind(|measurement| !measurement.message.is_empty());
    Metric {
        name: result.name.clone(),
        phase: result.phase,
        dry_run: result.dry_run,
        source: spec.map(|metric| Source::in_run(metric, &run.spec)).unwrap_or_default(),
        success_condition: spec.map(|metric| metric.success_condition.clone()).unwrap_or_default(),
        failure_condition: spec.map(|metric| metric.failure_condition.clone()).unwrap_or_default(),
        values: result.measurements.iter().map(|each| each.value.clone()).filter(|value| !value.is_empty()).collect(),
        message: latest.map_or(&result.message, |measurement| &measurement.message).clone(),
    }
}
