//! A Rollout's strategy, and the settings that its variants share.

use std::sync::LazyLock;

use tidegate_api::rollout::{
    AntiAffinity, BlueGreenStrategy, CanaryStep, CanaryStrategy, PodTemplateMetadata, Rollout,
};

const DEFAULT_DELAY_SECONDS: i32 = 30;

#[derive(Clone, Copy)]
pub enum Strategy<'a> {
    Canary(&'a CanaryStrategy),
    BlueGreen(&'a BlueGreenStrategy),
}

impl<'a> Strategy<'a> {
    /// With both or neither the spec is invalid, but scaling and retreat still need one to go by.
    pub fn of(rollout: &'a Rollout) -> Self {
        static NONE: LazyLock<CanaryStrategy> = LazyLock::new(CanaryStrategy::default);
        let was_canary = !rollout.status.current_step_hash.is_empty();
        match (&rollout.spec.strategy.canary, &rollout.spec.strategy.blue_green) {
            (Some(canary), blue_green) if was_canary || blue_green.is_none() => Self::Canary(canary),
            (_, Some(blue_green)) => Self::BlueGreen(blue_green),
            _ => Self::Canary(&NONE),
        }
    }

    pub fn canary(self) -> Option<&'a CanaryStrategy> {
        if let Self::Canary(canary) = self { Some(canary) } else { None }
    }

    pub fn blue_green(self) -> Option<&'a BlueGreenStrategy> {
        if let Self::BlueGreen(blue_green) = self { Some(blue_green) } else { None }
    }

    /// A canary whose share of the traffic is its share of the pods.
    pub fn basic_canary(self) -> Option<&'a CanaryStrategy> {
        self.canary().filter(|canary| canary.traffic_routing.is_none())
    }

    pub fn scales_stable_dynamically(self) -> bool {
        self.canary().is_some_and(|canary| canary.dynamic_stable_scale && canary.traffic_routing.is_some())
    }

    pub fn steps(self) -> &'a [CanaryStep] {
        self.canary().map_or(&[], |canary| &canary.steps)
    }

    pub fn max_weight(self) -> i32 {
        self.canary().map_or(100, CanaryStrategy::max_weight)
    }

    pub fn step_hash(self) -> String {
        self.canary().map(CanaryStrategy::step_hash).unwrap_or_default()
    }

    pub fn has_step_hash(self, stored: &str) -> bool {
        self.canary().map_or(stored.is_empty(), |canary| canary.has_step_hash(stored))
    }

    pub fn scale_down_delay(self) -> i32 {
        let seconds = match self {
            Self::Canary(_) if self.scales_stable_dynamically() => Some(0),
            Self::Canary(canary) => canary.scale_down_delay_seconds,
            Self::BlueGreen(blue_green) => blue_green.scale_down_delay_seconds,
        };
        seconds.unwrap_or(DEFAULT_DELAY_SECONDS)
    }

    /// `None` means for ever.
    pub fn abort_delay(self) -> Option<i32> {
        let seconds = match self {
            Self::Canary(canary) => canary.abort_scale_down_delay_seconds,
            Self::BlueGreen(blue_green) => blue_green.abort_scale_down_delay_seconds,
        };
        match seconds {
            Some(0) => None,
            None if self.scales_stable_dynamically() => Some(0),
            seconds => Some(seconds.unwrap_or(DEFAULT_DELAY_SECONDS)),
        }
    }

    /// How many earlier versions may wait out a delay at once.
    pub fn delayed_versions_limit(self) -> usize {
        let limit = match self {
            Self::Canary(canary) => canary.scale_down_delay_revision_limit,
            Self::BlueGreen(blue_green) => blue_green.scale_down_delay_revision_limit,
        };
        limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
    }

    pub fn max_unavailable(self, replicas: i32) -> i32 {
        match self {
            Self::Canary(canary) => canary.surge_budget(replicas).1,
            Self::BlueGreen(blue_green) => blue_green.max_unavailable(replicas),
        }
    }

    pub fn anti_affinity(self) -> Option<&'a AntiAffinity> {
        match self {
            Self::Canary(canary) => canary.anti_affinity.as_ref(),
            Self::BlueGreen(blue_green) => blue_green.anti_affinity.as_ref(),
        }
    }

    pub fn ephemeral_metadata(self, is_stable: bool) -> Option<&'a PodTemplateMetadata> {
        let metadata = match (self, is_stable) {
            (Self::Canary(canary), true) => &canary.stable_metadata,
            (Self::Canary(canary), false) => &canary.canary_metadata,
            (Self::BlueGreen(blue_green), true) => &blue_green.active_metadata,
            (Self::BlueGreen(blue_green), false) => &blue_green.preview_metadata,
        };
        metadata.as_ref().filter(|metadata| **metadata != PodTemplateMetadata::default())
    }
}
