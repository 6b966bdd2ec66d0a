//! One metric, where it is written. Its arguments may still get any value, so what depends on them is left to the
//! check of whatever supplies them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use tidegate_api::analysis::{AnalysisRunSpec, Argument, DryRun, Metric};
use tidegate_api::validation::FieldError;
use tidegate_core::analysis::{self, arguments_in};

use crate::inventory::Entry;
use crate::report::Report;

const COUNTS: [&str; 5] =
    ["count", "failureLimit", "inconclusiveLimit", "consecutiveErrorLimit", "consecutiveSuccessLimit"];
const DURATIONS: [&str; 2] = ["interval", "initialDelay"];
const CONDITIONS: [&str; 2] = ["successCondition", "failureCondition"];

const ONLY_METRIC: &str = "spec.metrics[0]";

/// The arguments that come from Secrets, which no caller can override.
pub type Secrets<'a> = BTreeMap<&'a str, &'a Argument>;

pub fn check(
    report: &mut Report,
    entry: &Entry<'_>,
    path: &str,
    metric: &Value,
    dry_run: &[DryRun],
    secrets: &Secrets<'_>,
) {
    let is_open = |field: &&str| metric[field].as_str().is_some_and(|text| arguments_in(text).next().is_some());
    let limits: Vec<&str> = if COUNTS.iter().chain(&DURATIONS).any(is_open) { Vec::new() } else { COUNTS.into() };
    let durations: Vec<&str> = DURATIONS.into_iter().filter(|field| !is_open(field)).collect();
    let known = [limits, durations.clone()].concat();

    // The controller stops at a metric's first fault, so it is shown one part at a time.
    let alone = durations.iter().chain(&CONDITIONS).map(|field| vec![*field]);
    for fields in alone.chain([Vec::new(), known.clone()]) {
        if let Some(Err(fault)) = run_of(metric, &fields, secrets).map(|run| analysis::validate_metrics(&run)) {
            report.add(entry, moved_to(path, without_field(fault)));
        }
    }
    check_job(report, entry, path, metric);

    let Some(run) = run_of(metric, &[known, CONDITIONS.into()].concat(), secrets) else { return };
    let only_reports =
        |rule: &DryRun| analysis::validate(&AnalysisRunSpec { dry_run: vec![rule.clone()], ..run.clone() }).is_ok();
    if !dry_run.iter().any(only_reports) {
        for warning in analysis::warnings(&run).into_iter().chain(analysis::unnamed_gaps(&run)) {
            report.add(entry, moved_to(path, warning));
        }
    }
}

/// From the run of `run_of` to where the metric is written.
fn moved_to(path: &str, error: FieldError) -> FieldError {
    let field = error.path.strip_prefix(ONLY_METRIC).unwrap_or_default();
    FieldError { path: format!("{path}{field}"), ..error }
}

/// A finding shows its field already, so the message need not open with it.
fn without_field(error: FieldError) -> FieldError {
    let field = error.path.strip_prefix(ONLY_METRIC).unwrap_or_default().trim_start_matches('.');
    let rest = error.message.strip_prefix(field).and_then(|rest| rest.trim_start_matches(':').strip_prefix(' '));
    // A value in brackets needs the name before it.
    let message = rest.filter(|rest| !rest.starts_with('(')).unwrap_or(&error.message).to_owned();
    FieldError { message, ..error }
}

/// A run of the metric with only these of its optional fields. Its arguments have no values yet.
fn run_of(metric: &Value, fields: &[&str], secrets: &Secrets<'_>) -> Option<AnalysisRunSpec> {
    let mut part = json!({});
    for field in ["name", "provider"].iter().chain(fields) {
        part[field] = metric[field].clone();
    }
    let text = part.to_string();
    let names: BTreeSet<&str> = arguments_in(&text).collect();
    let open = |name: &str| match secrets.get(name) {
        Some(secret) => Argument { value: None, ..(*secret).clone() },
        None => analysis::open_argument(name),
    };
    let metric: Metric = serde_json::from_value(part).ok()?;
    Some(AnalysisRunSpec {
        metrics: vec![metric].into(),
        args: names.into_iter().map(open).collect(),
        ..Default::default()
    })
}

/// The CRD admits these, and the API server then refuses the Job.
fn check_job(report: &mut Report, entry: &Entry<'_>, path: &str, metric: &Value) {
    let Some(pod) = metric.pointer("/provider/job/spec/template/spec") else { return };
    let policy = pod["restartPolicy"].as_str().unwrap_or_default();
    if !["Never", "OnFailure"].contains(&policy) && arguments_in(policy).next().is_none() {
        let path = format!("{path}.provider.job.spec.template.spec.restartPolicy");
        report.add(
            entry,
            FieldError::invalid(path, "a Job's pods need Never or OnFailure", "write restartPolicy: Never"),
        );
    }
}
