//! Applies a metric's conditions to what was measured.

use std::collections::BTreeMap;

use tidegate_api::analysis::{AnalysisPhase, Measurement, Metric};
use tidegate_expr::{Expression, Measured};

use crate::secrets::Secrets;

pub struct Reading {
    pub result: Measured,
    /// The result as the measurement shows it.
    pub value: String,
    pub metadata: BTreeMap<String, String>,
}

pub fn judge(metric: &Metric, Reading { result, value, metadata }: Reading, secrets: &Secrets) -> Measurement {
    let (phase, message) = match verdict(metric, &result, secrets) {
        Ok(phase) => (phase, String::new()),
        Err(message) => (AnalysisPhase::Error, message),
    };
    Measurement { phase, message, value, metadata, ..Measurement::default() }
}

fn verdict(metric: &Metric, result: &Measured, secrets: &Secrets) -> Result<AnalysisPhase, String> {
    let holds = |field: &str, condition: &str| {
        let evaluate = || Expression::parse(condition)?.holds(result);
        (!condition.is_empty()).then(evaluate).transpose().map_err(|error| {
            let hint = if result.is_empty() { "; the provider returned no data" } else { "" };
            format!(
                "could not evaluate {field} \"{}\": {}{hint}",
                condition.trim(),
                secrets.unless_in(condition, error)
            )
        })
    };
    let is_success = holds("successCondition", &metric.success_condition)?;
    Ok(match (is_success, holds("failureCondition", &metric.failure_condition)?) {
        (_, Some(true)) | (Some(false), None) => AnalysisPhase::Failed,
        (Some(false), Some(false)) => AnalysisPhase::Inconclusive,
        (Some(true) | None, _) => AnalysisPhase::Successful,
    })
}
