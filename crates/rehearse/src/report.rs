//! What a rehearsal found. Its JSON form is what `-o json` prints.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rehearsal {
    pub rollout: String,
    pub namespace: String,
    /// `canary` or `blueGreen`.
    pub strategy: &'static str,
    /// Whether the traffic is steered, or merely follows the pods.
    pub is_steered: bool,
    pub replicas: i32,
    pub steps: usize,
    /// Objects that the files lack, as `Kind/name`.
    pub stand_ins: Vec<String>,
    /// Where the rehearsal departs from the files.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    pub timeline: Vec<Row>,
    pub outcome: Outcome,
    /// Why, unless it was promoted.
    pub message: String,
    /// Until the outcome. Clean-up may follow in the timeline.
    pub duration_seconds: u64,
    pub manual_pauses: usize,
    /// The most pods that were asked for at once, of all versions and Experiments.
    pub peak_pods: i32,
    /// The new version's largest share before the last of its analyses had passed.
    pub largest_unverified_percent: f64,
    pub analyses_passed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Promoted,
    Aborted,
    /// The progress deadline passed, and nothing aborts it.
    Stalled,
    NeverFinishes,
}

/// The state after a moment's changes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub seconds: u64,
    /// `status.currentStepIndex`.
    pub step: Option<i32>,
    /// The share of production traffic that reaches the new version, an Experiment's pods of it included.
    pub new_percent: f64,
    pub old: Pods,
    pub new: Pods,
    pub experiment: Pods,
    pub events: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Pods {
    pub available: i32,
    pub desired: i32,
}
