//! `status.currentStepHash`: a hash of the steps as Go writes them in JSON.

use super::{CanaryStep, CanaryStrategy};
use crate::fnv::GoJsonHasher;

impl CanaryStrategy {
    /// As Argo Rollouts v1.9 and later compute it.
    pub fn step_hash(&self) -> String {
        hash(&self.steps)
    }

    /// Whether Argo Rollouts, before or since v1.9, gives these steps that hash.
    pub fn has_step_hash(&self, stored: &str) -> bool {
        stored == self.step_hash() || stored == hash(&self.steps.iter().map(as_v1_8_reads).collect::<Vec<_>>())
    }
}

fn hash(steps: &[CanaryStep]) -> String {
    let mut hasher = GoJsonHasher::default();
    // Go writes no steps as `null`.
    hasher.json(&Some(steps).filter(|steps| !steps.is_empty()));
    hasher.finish(None)
}

/// In v1.8 neither `analysisRunMetadata` nor `clusterScope` was a pointer.
fn as_v1_8_reads(step: &CanaryStep) -> CanaryStep {
    let mut step = step.clone();
    if let Some(analysis) = &mut step.analysis {
        analysis.analysis_run_metadata.get_or_insert_default();
        for template in &mut analysis.templates {
            template.cluster_scope.take_if(|is_set| !*is_set);
        }
    }
    for analysis in step.experiment.iter_mut().flat_map(|experiment| &mut experiment.analyses) {
        analysis.cluster_scope.take_if(|is_set| !*is_set);
    }
    step
}
