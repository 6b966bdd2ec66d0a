use super::{AlbStatus, BlueGreenStatus, CanaryStatus, Generation};
use crate::time::Time;
use crate::wire::{records, words};

records! {
    pub struct RolloutStatus {
        /// The update is aborted. A client sets it to abort, and clears it to retry.
        pub abort: bool,
        /// Why the controller has paused. A client clears the list to promote.
        pub pause_conditions: Vec<PauseCondition>,
        /// The controller has paused. If there are no pause conditions, a client has just promoted.
        pub controller_pause: bool,
        /// When the update was aborted.
        pub aborted_at: Option<Time>,
        /// The pod template hash of the version that the spec asks for.
        pub current_pod_hash: String,
        /// The hash of the canary steps. When the steps change, the update starts again.
        pub current_step_hash: String,
        /// The pods of all versions.
        pub replicas: i32,
        /// The pods of the version that the spec asks for.
        pub updated_replicas: i32,
        /// The ready pods.
        pub ready_replicas: i32,
        /// The pods that have been ready for minReadySeconds.
        pub available_replicas: i32,
        /// The canary step under way, from 0. It equals the number of steps when all are done.
        pub current_step_index: Option<i32>,
        /// How often a new ReplicaSet's name was taken. It is part of the pod template hash.
        pub collision_count: Option<i32>,
        /// The metadata.generation that this status describes: a string, or a number under Helm and Flux.
        pub observed_generation: Generation,
        /// Always true. It tells the controller that this CRD takes a number in observedGeneration.
        pub numeric_generation_allowed: bool,
        /// The state in detail. The Waiting condition says what an unfinished update is waiting for.
        pub conditions: Vec<RolloutCondition>,
        /// The state of a canary update.
        pub canary: CanaryStatus,
        /// The state of a blue-green update.
        pub blue_green: BlueGreenStatus,
        /// The pod count that the scale subresource reports to autoscalers.
        pub hpa_replicas: i32 [named("HPAReplicas")],
        /// The label selector that the scale subresource reports to autoscalers.
        pub selector: String,
        /// The pod template hash of the last version that was fully promoted.
        pub stable_rs: String [named("stableRS")],
        /// The spec.restartAt of the last finished restart.
        pub restarted_at: Option<Time>,
        /// A client sets it to skip the remaining steps, pauses and analysis.
        pub promote_full: bool,
        /// Healthy, Progressing, Paused or Degraded. Trust it only when observedGeneration is current.
        pub phase: RolloutPhase,
        /// Why the Rollout is in this phase.
        pub message: String,
        /// The generation of the workloadRef's object that this status describes.
        pub workload_observed_generation: String,
        /// The AWS resources behind trafficRouting.alb.ingress.
        pub alb: Option<Box<AlbStatus>>,
        /// The AWS resources behind each of trafficRouting.alb.ingresses.
        pub albs: Vec<AlbStatus>,
        /// The timing of the present or the last update.
        pub duration: Option<RolloutDurationStatus>,
        /// Who last changed each command. The admission policy tidegate-names writes it.
        pub commanded_by: Option<Box<CommandedBy>>,
    }

    pub struct CommandedBy {
        /// The user who last set or cleared abort.
        pub abort: String,
        /// The user who last set promoteFull.
        pub promote_full: String,
        /// The user who last changed pauseConditions or currentStepIndex.
        pub promote: String,
    }

    pub struct PauseCondition {
        /// CanaryPauseStep, BlueGreenPause, InconclusiveAnalysisRun or InconclusiveExperiment.
        pub reason: PauseReason [required],
        /// When the pause began.
        pub start_time: Time [required],
    }

    pub struct RolloutCondition {
        /// Available, Completed, GroupMember, Healthy, InvalidSpec, Paused, Progressing, Ready, Reconciling, Release, ReplicaFailure, Stalled or Waiting.
        pub type_: String [required],
        /// True, False or Unknown.
        pub status: String [required],
        /// When the condition was last written.
        pub last_update_time: Time [required],
        /// When its status last changed.
        pub last_transition_time: Time [required],
        /// The cause, as one word for programs.
        pub reason: String [required],
        /// The cause, for people.
        pub message: String [required],
        /// The metadata.generation that the condition describes.
        pub observed_generation: Option<i64>,
    }

    pub struct RolloutDurationStatus {
        /// When the update began.
        pub rollout_started_at: Option<Time>,
        /// When the present wait for a person began.
        pub manual_pause_started_at: Option<Time>,
        /// The length of all finished waits for a person.
        pub total_manual_pause_duration_seconds: Option<i64>,
        /// When the update ended.
        pub finished_at: Option<Time>,
        /// How it ended: Promoted, FastPromoted, Aborted, Superseded, RolledBack or FastRolledBack.
        pub completion_status: Option<CompletionStatus>,
    }
}

words! {
    pub enum RolloutPhase {
        Healthy,
        Progressing,
        Paused,
        Degraded,
    }
}

words! {
    pub enum PauseReason {
        CanaryPauseStep,
        BlueGreenPause,
        InconclusiveAnalysisRun,
        InconclusiveExperiment,
    }
}

words! {
    pub enum CompletionStatus {
        Promoted,
        FastPromoted,
        Aborted,
        Superseded,
        RolledBack,
        FastRolledBack,
    }
}

impl RolloutStatus {
    pub fn condition(&self, type_: &str) -> Option<&RolloutCondition> {
        self.conditions.iter().find(|condition| condition.type_ == type_)
    }
}

impl PauseReason {
    pub fn is_inconclusive(self) -> bool {
        matches!(self, Self::InconclusiveAnalysisRun | Self::InconclusiveExperiment)
    }
}
