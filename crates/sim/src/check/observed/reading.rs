//! One version of the Rollout, and what the guarantees derive from it.

use std::rc::Rc;
use std::sync::LazyLock;

use serde_json::Value;
use tidegate_api::kind::Kind;
use tidegate_api::rollout::{
    BlueGreenStrategy, CanaryStep, CanaryStrategy, PauseReason, ReplicaProgressThreshold, Rollout, RolloutSpec,
    RolloutStatus,
};
use tidegate_api::template::PodTemplate;
use tidegate_model::cluster::{Change, Stored};

use super::{Observed, Route};

#[derive(Clone)]
pub struct Reading {
    stored: Rc<Stored>,
    pub template: Option<PodTemplate>,
    /// The hash of the version that is being rolled out.
    pub target: String,
    /// The spec asks for an attempt that the status does not record yet.
    pub is_pending: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Active,
    Preview,
    Stable,
    Canary,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Active, Self::Preview, Self::Stable, Self::Canary];
}

pub fn floor_share(replicas: i32, weight: i32, total: i32) -> i32 {
    i32::try_from(i64::from(replicas) * i64::from(weight) / i64::from(total.max(1))).unwrap_or(i32::MAX)
}

pub fn ceil_share(replicas: i32, weight: i32, total: i32) -> i32 {
    replicas - floor_share(replicas, total - weight, total)
}

/// Whether a change of the Rollout alters which objects carry its traffic.
pub fn is_rewired(change: &Change) -> bool {
    let Some(after) = change.after().filter(|_| change.key().kind == Kind::Rollout) else { return false };
    let wiring = |object: &Stored| {
        let strategy = &object.typed::<Rollout>()?.spec.strategy;
        let canary =
            strategy.canary.as_ref().map(|canary| CanaryStrategy { steps: Default::default(), ..canary.clone() });
        Some((canary, strategy.blue_green.clone()))
    };
    change.before.as_ref().is_none_or(|before| wiring(before) != wiring(after))
}

impl Reading {
    /// The recorded attempt, then the pending one if there is one.
    pub(super) fn of(
        observed: &Observed,
        stored: &Rc<Stored>,
        template: Option<PodTemplate>,
    ) -> impl Iterator<Item = Self> + use<> {
        let mut recorded = Self { stored: stored.clone(), template, target: String::new(), is_pending: false };
        recorded.target = recorded.status().current_pod_hash.clone();
        let status = recorded.status();
        let wanted = recorded.template.as_ref().map_or(recorded.target.clone(), |template| {
            // A ReplicaSet keeps the hash that it got under an earlier collision count.
            let highest = observed.past.collisions.max(status.collision_count.unwrap_or(0));
            let counts = [None].into_iter().chain((1..=highest).map(Some));
            let known = counts.map(|count| template.hash(count)).find(|hash| observed.set(hash).is_some());
            known.unwrap_or_else(|| template.hash(status.collision_count))
        });
        let has_new_steps = status.current_step_hash != recorded.canary().map(|it| it.step_hash()).unwrap_or_default();
        let is_retried = !status.abort && status.aborted_at.is_some();
        let is_pending = wanted != recorded.target || has_new_steps || is_retried;
        let pending = is_pending.then(|| Self { target: wanted, is_pending, ..recorded.clone() });
        [recorded].into_iter().chain(pending)
    }

    pub fn rollout(&self) -> &Rollout {
        static UNREADABLE: LazyLock<Rollout> = LazyLock::new(Rollout::default);
        self.stored.typed().unwrap_or(&UNREADABLE)
    }

    pub fn json(&self) -> &Value {
        &self.stored.json
    }

    pub fn spec(&self) -> &RolloutSpec {
        &self.rollout().spec
    }

    pub fn status(&self) -> &RolloutStatus {
        &self.rollout().status
    }

    pub fn replicas(&self) -> i32 {
        self.spec().replicas()
    }

    pub fn stable(&self) -> &str {
        &self.status().stable_rs
    }

    pub fn canary(&self) -> Option<&CanaryStrategy> {
        self.spec().strategy.canary.as_ref()
    }

    pub fn blue_green(&self) -> Option<&BlueGreenStrategy> {
        self.spec().strategy.blue_green.as_deref()
    }

    pub fn is_routed(&self) -> bool {
        self.canary().is_some_and(|canary| canary.traffic_routing.is_some())
    }

    pub fn is_basic(&self) -> bool {
        self.canary().is_some() && !self.is_routed()
    }

    pub fn is_dynamic(&self) -> bool {
        self.canary().is_some_and(|canary| canary.dynamic_stable_scale)
    }

    /// The target is the stable version, or there is none yet.
    pub fn is_promoted(&self) -> bool {
        self.stable().is_empty() || self.stable() == self.target
    }

    /// Beyond doubt: a full promotion that follows a recorded abort overrules it.
    pub fn is_aborted(&self) -> bool {
        let status = self.status();
        let is_overruled = status.promote_full && status.aborted_at.is_some();
        status.abort && !(self.is_pending || self.is_promoted() || is_overruled)
    }

    pub fn is_promoted_fully(&self) -> bool {
        !self.is_pending && self.status().promote_full
    }

    pub fn is_inconclusive(&self) -> bool {
        let reasons = [PauseReason::InconclusiveAnalysisRun, PauseReason::InconclusiveExperiment];
        !self.is_pending && self.status().pause_conditions.iter().any(|pause| reasons.contains(&pause.reason))
    }

    /// An update at zero replicas.
    pub fn is_at_zero_replicas(&self) -> bool {
        self.replicas() == 0 && !self.is_promoted() && !self.is_aborted()
    }

    pub fn steps(&self) -> &[CanaryStep] {
        self.canary().map_or(&[], |canary| &canary.steps)
    }

    pub fn index(&self) -> usize {
        let index = self.status().current_step_index.filter(|_| !self.is_pending);
        index.and_then(|index| usize::try_from(index).ok()).unwrap_or(0)
    }

    pub fn step(&self) -> Option<&CanaryStep> {
        self.steps().get(self.index())
    }

    pub fn max_weight(&self) -> i32 {
        self.canary().map_or(100, CanaryStrategy::max_weight)
    }

    /// The latest `setWeight` at or before a step: nothing if there is none, and everything after the last step.
    pub fn weight_at(&self, index: usize) -> i32 {
        let Some(so_far) = self.steps().get(..=index) else { return self.max_weight() };
        so_far.iter().rev().find_map(|step| step.set_weight).unwrap_or(0)
    }

    /// The pod count that a `setCanaryScale` at or before a step fixes.
    pub fn fixed_scale_at(&self, index: usize) -> Option<i32> {
        let scale = self.steps().get(..=index)?.iter().rev().find_map(|step| step.set_canary_scale.as_ref())?;
        let by_weight = scale.weight.map(|weight| self.size_for(weight));
        scale.replicas.or(by_weight).filter(|_| !scale.match_traffic_weight)
    }

    /// The size of a routed canary at a weight.
    pub fn size_for(&self, weight: i32) -> i32 {
        let size = ceil_share(self.replicas(), weight, self.max_weight());
        let floor = self.canary().and_then(|canary| canary.min_pods_per_replica_set).filter(|_| size > 0);
        size.max(floor.unwrap_or(0).min(self.replicas()))
    }

    /// The pod that a basic canary leaves to stable at full weight, for the stable Service.
    pub fn kept_for_stable_service(&self) -> i32 {
        i32::from(self.is_basic() && self.primary(Role::Stable).is_some())
    }

    /// How many of this many pods are enough.
    pub fn enough_of(&self, pods: i32) -> i32 {
        match self.canary().and_then(|canary| canary.replica_progress_threshold.as_ref()) {
            None => pods,
            Some(it) if it.type_ == ReplicaProgressThreshold::PERCENT => floor_share(pods, it.value, 100),
            Some(it) => pods.min(it.value),
        }
    }

    /// How many pods a share of the traffic needs.
    pub fn need(&self, share: i32, total: i32) -> i32 {
        if share == 0 || self.replicas() == 0 { 0 } else { floor_share(self.replicas(), share, total).max(1) }
    }

    /// How many pods a version needs for what a route sends it.
    pub fn need_on(&self, route: &Route, hash: &str) -> i32 {
        self.need(route.share_of(hash), route.whole())
    }

    /// The primary first.
    pub fn group(&self, role: Role) -> impl Iterator<Item = &str> {
        let group = match role {
            Role::Active => self.blue_green().map(|it| (&it.active_service, &it.additional_active_services)),
            Role::Preview => self.blue_green().map(|it| (&it.preview_service, &it.additional_preview_services)),
            Role::Stable => self.canary().map(|it| (&it.stable_service, &it.additional_stable_services)),
            Role::Canary => self.canary().map(|it| (&it.canary_service, &it.additional_canary_services)),
        };
        let names = group.into_iter().flat_map(|(primary, followers)| [primary].into_iter().chain(followers));
        names.map(String::as_str).filter(|name| !name.is_empty())
    }

    pub fn primary(&self, role: Role) -> Option<&str> {
        self.group(role).next()
    }

    pub fn ping_pong(&self) -> impl Iterator<Item = &str> {
        let pair = self.canary().and_then(|canary| canary.ping_pong.as_ref());
        pair.into_iter().flat_map(|pair| [pair.ping_service.as_str(), pair.pong_service.as_str()])
    }

    pub fn services(&self) -> impl Iterator<Item = &str> {
        Role::ALL.into_iter().flat_map(|role| self.group(role)).chain(self.ping_pong())
    }

    pub fn scale_down_delay(&self) -> i64 {
        let canary = self.canary().and_then(|canary| canary.scale_down_delay_seconds);
        let set = canary.or(self.blue_green().and_then(|strategy| strategy.scale_down_delay_seconds));
        if self.is_dynamic() || self.is_basic() { 0 } else { set.unwrap_or(30).into() }
    }

    /// `None` for ever.
    pub fn abort_delay(&self) -> Option<i64> {
        let canary = self.canary().and_then(|canary| canary.abort_scale_down_delay_seconds);
        match canary.or(self.blue_green().and_then(|strategy| strategy.abort_scale_down_delay_seconds)) {
            _ if self.is_basic() => Some(0),
            None => Some(if self.is_dynamic() { 0 } else { 30 }),
            Some(seconds) => (seconds > 0).then_some(seconds.into()),
        }
    }

    pub fn delay_revision_limit(&self) -> Option<i32> {
        let canary = self.canary().and_then(|canary| canary.scale_down_delay_revision_limit);
        canary.or(self.blue_green().and_then(|strategy| strategy.scale_down_delay_revision_limit))
    }
}
