//! Every rule about a Rollout or an Experiment that needs no other object.

use std::fmt;

use crate::experiment::Experiment;
use crate::rollout::Rollout;
use crate::selector::LabelSelector;
use crate::template::PodTemplate;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldError {
    pub path: String,
    pub message: String,
}

impl FieldError {
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into() }
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)
    }
}

/// `template` and `selector` are the Rollout's own, or those that its `workloadRef` resolves to.
pub fn validate(
    _rollout: &Rollout,
    _template: Option<&PodTemplate>,
    _selector: Option<&LabelSelector>,
) -> Vec<FieldError> {
    Vec::new()
}

pub fn validate_experiment(_experiment: &Experiment) -> Vec<FieldError> {
    Vec::new()
}

/// What is legal, but will hurt or has no effect.
pub fn warnings(_rollout: &Rollout) -> Vec<FieldError> {
    Vec::new()
}
