use std::collections::BTreeMap;

use crate::meta::Labels;
use crate::time::Time;
use crate::wire::{records, words};

words! {
    /// Ordered from best to worst. `Unset` is the least, so `max` skips it: it is no verdict, and no pass either.
    pub enum AnalysisPhase {
        Successful,
        Running,
        Pending,
        Inconclusive,
        Error,
        Failed,
    }
}

impl AnalysisPhase {
    pub const fn is_finished(self) -> bool {
        matches!(self, Self::Successful | Self::Inconclusive | Self::Error | Self::Failed)
    }
}

records! {
    pub struct AnalysisRunStatus {
        /// Pending or Running, then for good one of Successful, Failed, Error and Inconclusive.
        pub phase: AnalysisPhase [required],
        /// Why the run is in this phase.
        pub message: String,
        /// The state of each metric.
        pub metric_results: Vec<MetricResult>,
        /// When the run began.
        pub started_at: Option<Time>,
        /// The metrics that decide the run, counted by outcome.
        pub run_summary: RunSummary,
        /// The dry-run metrics, counted by outcome.
        pub dry_run_summary: Option<RunSummary>,
        /// When the run ended.
        pub completed_at: Option<Time>,
    }

    pub struct RunSummary {
        /// All metrics.
        pub count: i32,
        /// Those that succeeded.
        pub successful: i32,
        /// Those that failed.
        pub failed: i32,
        /// Those that were inconclusive.
        pub inconclusive: i32,
        /// Those that ended in an error.
        pub error: i32,
    }

    pub struct MetricResult {
        /// The metric's name.
        pub name: String [required],
        /// Its verdict so far.
        pub phase: AnalysisPhase [required],
        /// The latest measurements, oldest first.
        pub measurements: Vec<Measurement>,
        /// Why the metric is in this phase.
        pub message: String,
        /// The finished measurements, without errors.
        pub count: i32,
        /// The measurements that succeeded.
        pub successful: i32,
        /// The measurements that failed.
        pub failed: i32,
        /// The measurements that were inconclusive.
        pub inconclusive: i32,
        /// The measurements that could not be taken.
        pub error: i32,
        /// The errors since the last measurement that could be taken.
        pub consecutive_error: i32,
        /// This metric does not decide the run.
        pub dry_run: bool,
        /// Details from the provider, such as the query with its arguments filled in.
        pub metadata: Labels,
        /// The length of the present streak of successes.
        pub consecutive_success: i32,
    }

    pub struct Measurement {
        /// This measurement's outcome.
        pub phase: AnalysisPhase [required],
        /// The cause of an error or other detail.
        pub message: String,
        /// When it began.
        pub started_at: Option<Time>,
        /// When it ended.
        pub finished_at: Option<Time>,
        /// What was measured.
        pub value: String,
        /// Details from the provider, such as the name of a Job.
        pub metadata: BTreeMap<String, String>,
        /// When to look at an unfinished measurement again.
        pub resume_at: Option<Time>,
    }
}
