use super::{AntiAffinity, CanaryStep, PodTemplateMetadata, RolloutAnalysisBackground, RolloutTrafficRouting};
use crate::int_or_string::{IntOrString, Rounding, pod_budget};
use crate::shared::SharedList;
use crate::wire::records;

records! {
    pub struct CanaryStrategy {
        /// A Service that selects only the new version's pods.
        pub canary_service: String,
        /// More Services that always select the same version as canaryService, which they require. Routers give
        /// them no weight.
        pub additional_canary_services: Vec<String>,
        /// A Service that selects only the stable version's pods.
        pub stable_service: String,
        /// More Services that always select the same version as stableService, which they require. Routers give
        /// them no weight.
        pub additional_stable_services: Vec<String>,
        /// What an update does, in order. Each step has one action. Without steps it is a rolling update.
        pub steps: SharedList<CanaryStep>,
        /// The routers that split traffic. Without one, a weight is approximated by pod counts.
        pub traffic_routing: Option<Box<RolloutTrafficRouting>>,
        /// How many of replicas may be unavailable in an update without a router, or in a restart. A count, or a
        /// percentage rounded down. Default: 25%.
        pub max_unavailable: Option<IntOrString>,
        /// How many pods beyond replicas an update without a router may run. A count, or a percentage rounded up.
        /// Default: 25%.
        pub max_surge: Option<IntOrString>,
        /// An analysis that runs in the background of the steps. If it fails, the update is aborted.
        pub analysis: Option<Box<RolloutAnalysisBackground>>,
        /// Keeps the new version's pods off the nodes that run the stable version.
        pub anti_affinity: Option<AntiAffinity>,
        /// Labels and annotations that pods carry only while they are the canary.
        pub canary_metadata: Option<PodTemplateMetadata>,
        /// Labels and annotations that pods carry only while they are stable.
        pub stable_metadata: Option<PodTemplateMetadata>,
        /// How long the previous version keeps its pods after promotion. Needs a router. Default: 30.
        pub scale_down_delay_seconds: Option<i32>,
        /// How many old versions may wait out their delay at once. Default: no limit.
        pub scale_down_delay_revision_limit: Option<i32>,
        /// How long an aborted canary keeps its pods, with a router. 0 keeps them for good. Default: 30.
        pub abort_scale_down_delay_seconds: Option<i32>,
        /// Shrinks the stable version as it loses traffic. Needs a router, and excludes scaleDownDelaySeconds.
        pub dynamic_stable_scale: bool,
        /// Two Services that take turns as stable and canary, so that no selector changes under live traffic.
        pub ping_pong: Option<PingPongSpec>,
        /// The fewest pods that a version with any pods runs, with a router. Capped at replicas.
        pub min_pods_per_replica_set: Option<i32>,
        /// How many of the canary's pods must be available for the update to go on. Default: all.
        pub replica_progress_threshold: Option<ReplicaProgressThreshold>,
    }

    pub struct PingPongSpec {
        /// The first Service of the pair.
        pub ping_service: String [required],
        /// The second Service of the pair.
        pub pong_service: String [required],
    }

    pub struct ReplicaProgressThreshold {
        /// The unit of value: Percent or Pods.
        pub type_: String [required],
        /// The share or number of pods that is enough.
        pub value: i32 [required],
    }
}

impl CanaryStrategy {
    /// The weight that stands for all traffic. At least 1, so that it can be divided by even when invalid.
    pub fn max_weight(&self) -> i32 {
        self.traffic_routing.as_ref().and_then(|routing| routing.max_traffic_weight).unwrap_or(100).max(1)
    }

    /// `(max_surge, max_unavailable)` in pods. With any replicas, one of them is positive.
    pub fn surge_budget(&self, replicas: i32) -> (i32, i32) {
        let surge = pod_budget(self.max_surge.as_ref(), replicas, Rounding::Up);
        let unavailable = pod_budget(self.max_unavailable.as_ref(), replicas, Rounding::Down);
        let unavailable = if surge == 0 { unavailable.max(1) } else { unavailable };
        (surge, unavailable.min(replicas.max(0)))
    }
}

impl ReplicaProgressThreshold {
    pub const PERCENT: &str = "Percent";
    pub const PODS: &str = "Pods";
}
