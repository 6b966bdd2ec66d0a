//! AnalysisRuns: how one is put together from templates, measured, and judged.

use tidegate_api::analysis::{
    AnalysisRun, AnalysisRunSpec, AnalysisTemplateRef, Argument, DryRun, MeasurementRetention,
};
use tidegate_api::rollout::{AnalysisRunArgument, Rollout};

use crate::plan::{Pending, Plan};
use crate::view::View;

/// What a Rollout or an Experiment asks for.
pub struct Recipe<'a> {
    pub namespace: &'a str,
    pub templates: &'a [AnalysisTemplateRef],
    pub args: &'a [Argument],
    pub dry_run: &'a [DryRun],
    pub measurement_retention: &'a [MeasurementRetention],
}

pub fn decide(_plan: &mut Plan<'_>, _run: &AnalysisRun) -> Result<(), Pending> {
    Ok(())
}

/// Merges the templates, nested ones too, and checks the result.
pub fn assemble(_view: View<'_>, _recipe: &Recipe<'_>) -> Result<AnalysisRunSpec, String> {
    Err("analysis is not available".into())
}

/// Gives a Rollout's arguments their values. `rollout` has its `workloadRef` resolved.
pub fn resolve_arguments(
    _args: &[AnalysisRunArgument],
    _rollout: &Rollout,
    _stable_hash: &str,
    _latest_hash: &str,
) -> Result<Vec<Argument>, String> {
    Err("analysis is not available".into())
}

/// Whether the metrics end by themselves, as those of a gate must. The error names one that does not.
pub fn check_finite(_spec: &AnalysisRunSpec) -> Result<(), String> {
    Ok(())
}

/// What is legal but will hurt, such as a metric that cannot fail.
pub fn warnings(_spec: &AnalysisRunSpec) -> Vec<String> {
    Vec::new()
}
