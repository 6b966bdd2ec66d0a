//! Experiments: short-lived ReplicaSets, their Services, and the analyses that compare them.

use serde_json::Value;
use tidegate_api::experiment::{Experiment, ExperimentSpec};
use tidegate_api::rollout::{Rollout, RolloutExperimentStep};

use crate::plan::{Pending, Plan};

pub fn decide(_plan: &mut Plan<'_>, _experiment: &Experiment) -> Result<(), Pending> {
    Ok(())
}

/// The Experiment that a step asks for. `stable` and `canary` are the two ReplicaSets as the API server has them.
pub fn spec_for_step(
    _rollout: &Rollout,
    _step: &RolloutExperimentStep,
    _stable: &Value,
    _canary: &Value,
) -> Result<ExperimentSpec, String> {
    Err("experiments are not available".into())
}
