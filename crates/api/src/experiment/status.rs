use crate::analysis::AnalysisPhase;
use crate::time::Time;
use crate::wire::{records, words};

words! {
    /// Ordered from best to worst, after `Unset`.
    pub enum TemplateStatusCode {
        Successful,
        Running,
        Progressing,
        Error,
        Failed,
    }
}

impl TemplateStatusCode {
    pub const fn is_finished(self) -> bool {
        matches!(self, Self::Successful | Self::Error | Self::Failed)
    }
}

records! {
    pub struct ExperimentStatus {
        /// Pending or Running, then one of Successful, Failed, Error and Inconclusive.
        pub phase: AnalysisPhase,
        /// Why the Experiment is in this phase.
        pub message: String,
        /// The state of each set of pods.
        pub template_statuses: Vec<TemplateStatus>,
        /// When all pods were first available. The duration counts from here.
        pub available_at: Option<Time>,
        /// The state in detail.
        pub conditions: Vec<ExperimentCondition>,
        /// The state of each analysis.
        pub analysis_runs: Vec<ExperimentAnalysisRunStatus>,
    }

    pub struct TemplateStatus {
        /// The template's name.
        pub name: String [required],
        /// Its pods.
        pub replicas: i32 [required],
        /// Its pods that have the present pod template.
        pub updated_replicas: i32 [required],
        /// Its ready pods.
        pub ready_replicas: i32 [required],
        /// Its pods that have been ready for minReadySeconds.
        pub available_replicas: i32 [required],
        /// How often its ReplicaSet's name was taken.
        pub collision_count: Option<i32>,
        /// Progressing, Running, Successful, Failed or Error.
        pub status: TemplateStatusCode,
        /// Why it has this status.
        pub message: String,
        /// When its status or its counts last changed.
        pub last_transition_time: Option<Time>,
        /// The Service created for it.
        pub service_name: String,
        /// The hash label of its pods.
        pub pod_template_hash: String,
    }

    pub struct ExperimentCondition {
        /// The aspect described, such as Progressing or InvalidSpec.
        pub type_: String [required],
        /// Whether it holds: True, False or Unknown.
        pub status: String [required],
        /// The time of the last write.
        pub last_update_time: Time [required],
        /// The time of the last change of status.
        pub last_transition_time: Time [required],
        /// One word for the cause.
        pub reason: String [required],
        /// The cause in full.
        pub message: String [required],
    }

    pub struct ExperimentAnalysisRunStatus {
        /// The analysis's name in the spec.
        pub name: String [required],
        /// The AnalysisRun created for it.
        pub analysis_run: String [required],
        /// The run's phase.
        pub phase: AnalysisPhase [required],
        /// The run's message.
        pub message: String,
    }
}
