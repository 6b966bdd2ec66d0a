//! Where the status says that the traffic is.

use super::Rollout;

impl Rollout {
    /// From 0 to 1: the canary's weight, or without a router its share of the pods. `None` for blue-green.
    pub fn canary_share(&self) -> Option<f64> {
        let (canary, status) = (self.spec.strategy.canary.as_ref()?, &self.status);
        let (part, whole) = match &status.canary.weights {
            _ if canary.traffic_routing.is_none() && status.stable_rs == status.current_pod_hash => (0, 1),
            _ if canary.traffic_routing.is_none() => (status.updated_replicas, status.replicas),
            weights => (weights.as_ref().map_or(0, |weights| weights.canary.weight), canary.max_weight()),
        };
        Some(f64::from(part) / f64::from(whole.max(1)))
    }

    /// Whether an aborted version gets no traffic any more.
    pub fn has_retreated(&self) -> bool {
        let status = &self.status;
        let is_confirmed = status.canary.weights.as_ref().is_none_or(|weights| weights.verified != Some(false));
        let is_back = self.canary_share().map_or(status.blue_green.active_selector == status.stable_rs, |it| it == 0.0);
        status.aborted_at.is_some() && is_back && is_confirmed
    }
}
