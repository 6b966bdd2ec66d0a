use super::{AntiAffinity, PodTemplateMetadata, RolloutAnalysis};
use crate::int_or_string::{IntOrString, Rounding, pod_budget};
use crate::wire::records;

records! {
    pub struct BlueGreenStrategy {
        /// The Service that carries production traffic. It moves to the new version on promotion.
        pub active_service: String [required],
        /// More Services that always select the same version as activeService.
        pub additional_active_services: Vec<String>,
        /// A Service that selects the newest version, for testing it before promotion.
        pub preview_service: String,
        /// More Services that always select the same version as previewService, which they require.
        pub additional_preview_services: Vec<String>,
        /// How many pods the new version runs until it is approved. Default: all of replicas.
        pub preview_replica_count: Option<i32>,
        /// Set to false to wait for a promote command before the switch. Default: true.
        pub auto_promotion_enabled: Option<bool>,
        /// How long to pause before an automatic promotion. Default: 0.
        pub auto_promotion_seconds: i32,
        /// How many pods a restart may take down at once, as a count or a percentage. Default: 25%.
        pub max_unavailable: Option<IntOrString>,
        /// How long the previous version keeps its pods after the switch. Default: 30.
        pub scale_down_delay_seconds: Option<i32>,
        /// How many old versions may wait out their delay at once. Default: no limit.
        pub scale_down_delay_revision_limit: Option<i32>,
        /// An analysis that must pass before the switch.
        pub pre_promotion_analysis: Option<Box<RolloutAnalysis>>,
        /// Keeps the new version's pods off the nodes that run the stable version.
        pub anti_affinity: Option<AntiAffinity>,
        /// An analysis that runs after the switch. If it fails, traffic goes back.
        pub post_promotion_analysis: Option<Box<RolloutAnalysis>>,
        /// Labels and annotations that pods carry only while they are the preview.
        pub preview_metadata: Option<PodTemplateMetadata>,
        /// Labels and annotations that pods carry only while they are active.
        pub active_metadata: Option<PodTemplateMetadata>,
        /// How long an aborted version keeps its pods. 0 keeps them for good. Default: 30.
        pub abort_scale_down_delay_seconds: Option<i32>,
    }
}

impl BlueGreenStrategy {
    pub fn max_unavailable(&self, replicas: i32) -> i32 {
        pod_budget(self.max_unavailable.as_ref(), replicas, Rounding::Down).min(replicas.max(0))
    }

    pub fn auto_promotion_enabled(&self) -> bool {
        self.auto_promotion_enabled.unwrap_or(true)
    }
}
