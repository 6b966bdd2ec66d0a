//! The parts of a Rollout's status that belong to one strategy or router.

use serde_json::Value;

use crate::analysis::AnalysisPhase;
use crate::time::Time;
use crate::wire::records;

records! {
    pub struct BlueGreenStatus {
        /// The pod template hash that the preview Service selects.
        pub preview_selector: String,
        /// The pod template hash that the active Service selects.
        pub active_selector: String,
        /// The preview was approved, and grows from previewReplicaCount to full size.
        pub scale_up_preview_check_point: bool,
        /// The run that decides whether the active Service may switch.
        pub pre_promotion_analysis_run_status: Option<RolloutAnalysisRunStatus>,
        /// The run that decides whether the switch stands.
        pub post_promotion_analysis_run_status: Option<RolloutAnalysisRunStatus>,
    }

    pub struct CanaryStatus {
        /// The run of the present analysis step.
        pub current_step_analysis_run_status: Option<RolloutAnalysisRunStatus>,
        /// The background run of the present update.
        pub current_background_analysis_run_status: Option<RolloutAnalysisRunStatus>,
        /// The Experiment of the present step.
        pub current_experiment: String,
        /// The split of traffic last given to the routers.
        pub weights: Option<TrafficWeights>,
        /// Which Service of the ping-pong pair is stable: ping or pong.
        pub stable_ping_pong: String,
        /// The state of each plugin step that has run.
        pub step_plugin_statuses: Vec<StepPluginStatus>,
    }

    pub struct RolloutAnalysisRunStatus {
        /// The AnalysisRun's name.
        pub name: String [required],
        /// Its phase.
        pub status: AnalysisPhase [required],
        /// Its message.
        pub message: String,
    }

    pub struct TrafficWeights {
        /// The new version's share.
        pub canary: WeightDestination [required],
        /// The stable version's share.
        pub stable: WeightDestination [required],
        /// The shares of an Experiment's templates.
        pub additional: Vec<WeightDestination>,
        /// Whether the routers have confirmed these weights. Absent if none of them can.
        pub verified: Option<bool>,
    }

    pub struct WeightDestination {
        /// The share of traffic.
        pub weight: i32 [required],
        /// The Service that receives it.
        pub service_name: String,
        /// The version that receives it.
        pub pod_template_hash: String,
    }

    pub struct StepPluginStatus {
        /// The step's index.
        pub index: i32 [required],
        /// The plugin's name.
        pub name: String [required],
        /// Run, Terminate or Abort.
        pub operation: String [required],
        /// Running, Successful, Failed or Error.
        pub phase: String,
        /// What the plugin last said.
        pub message: String,
        /// When the operation began.
        pub started_at: Option<Time>,
        /// When the plugin was last called.
        pub updated_at: Option<Time>,
        /// When the operation ended.
        pub finished_at: Option<Time>,
        /// How long to wait before the next call.
        pub backoff: String,
        /// How often the plugin was called.
        pub executions: i32,
        /// The plugin is turned off, so the step was skipped.
        pub disabled: bool,
        /// State that the plugin keeps between calls.
        pub status: Option<Value>,
    }

    pub struct AlbStatus {
        /// The load balancer.
        pub load_balancer: AwsResourceRef,
        /// The canary Service's target group.
        pub canary_target_group: AwsResourceRef,
        /// The stable Service's target group.
        pub stable_target_group: AwsResourceRef,
        /// The Ingress that these belong to.
        pub ingress: String,
    }

    pub struct AwsResourceRef {
        /// The resource's name.
        pub name: String [required],
        /// Its ARN.
        pub arn: String [required],
        /// Its name as a CloudWatch dimension.
        pub full_name: String [always],
    }
}

impl CanaryStatus {
    pub const PING: &str = "ping";
    pub const PONG: &str = "pong";
}
