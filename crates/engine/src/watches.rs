//! Which objects are watched, and from when.

use std::collections::BTreeSet;

use tidegate_api::kind::{Key, Kind};
use tidegate_api::lease::Shard;
use tidegate_api::names;
use tidegate_api::object::Object;

use crate::io::Feed;
use crate::store::{Store, WatchState};

/// Nothing is decided before these have been listed.
const REQUIRED: [Kind; 7] = [
    Kind::Rollout,
    Kind::ReplicaSet,
    Kind::Service,
    Kind::AnalysisRun,
    Kind::AnalysisTemplate,
    Kind::Experiment,
    Kind::Job,
];

/// Watched from the start as well, but the controller works without them. Other kinds are watched from first use.
const EXPECTED: [Kind; 6] =
    [Kind::Pod, Kind::Ingress, Kind::ReleasePolicy, Kind::ClusterReleasePolicy, Kind::ReleaseGroup, Kind::Release];

pub fn is_watchable(kind: Kind) -> bool {
    Selector::of(kind, "").is_some()
}

/// A cluster has many of these that are none of our business, so each is watched only while a decision reads it.
pub fn is_watched_by_name(kind: Kind) -> bool {
    matches!(kind, Kind::ConfigMap | Kind::Secret)
}

pub fn is_required(kind: Kind) -> bool {
    REQUIRED.contains(&kind)
}

/// What this controller decides on.
#[derive(Clone, Debug, Default)]
pub struct WatchScope {
    /// None means all. Each has watches of its own, so that Roles are enough.
    pub namespaces: BTreeSet<String>,
    pub is_analysis_only: bool,
    /// Only its share of those namespaces.
    pub shard: Option<Shard>,
}

impl WatchScope {
    /// Objects of other namespaces are cached too, if a Rollout names them.
    pub(crate) fn covers(&self, object: &Object) -> bool {
        (self.namespaces.is_empty() || self.namespaces.contains(&object.metadata().namespace))
            && self.is_in_shard(&object.metadata().namespace)
            && (!self.is_analysis_only || object.kind == Kind::AnalysisRun)
            && tidegate_core::needs_decisions(object)
    }

    pub fn is_in_shard(&self, namespace: &str) -> bool {
        self.shard.is_none_or(|shard| shard.owns(namespace))
    }

    /// A shard's watches show every namespace. Of the others it keeps only what a Rollout can name across namespaces.
    pub(crate) fn keeps(&self, kind: Kind, namespace: &str, job_namespace: Option<&str>) -> bool {
        match kind {
            Kind::VirtualService | Kind::VirtualRouter => true,
            Kind::HttpRoute | Kind::GrpcRoute | Kind::TcpRoute | Kind::TlsRoute => true,
            Kind::Job | Kind::Pod if job_namespace.is_some() => true,
            _ => !kind.is_namespaced() || is_watched_by_name(kind) || self.is_in_shard(namespace),
        }
    }

    /// The namespaces of the feeds.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &str> {
        self.namespaces.iter().map(String::as_str).chain(self.namespaces.is_empty().then_some(""))
    }

    fn first_kinds(&self) -> impl Iterator<Item = Kind> {
        let is_of_analysis = |kind: &Kind| matches!(kind, Kind::AnalysisRun | Kind::Job | Kind::Pod);
        REQUIRED.into_iter().chain(EXPECTED).filter(move |kind| !self.is_analysis_only || is_of_analysis(kind))
    }

    pub(crate) fn first_feeds(&self, store: &Store) -> Vec<Feed> {
        self.parts()
            .flat_map(|part| self.first_kinds().map(move |kind| store.feed(&Key::new(kind, part, ""))))
            .collect()
    }

    pub(crate) fn is_synced(&self, store: &Store, namespace: &str) -> bool {
        self.first_kinds().all(|kind| match store.watch_state(kind, namespace, "") {
            Some(WatchState::Synced) => true,
            Some(WatchState::Failed(_)) => EXPECTED.contains(&kind),
            Some(WatchState::Listing | WatchState::Relisting) | None => false,
        })
    }

    /// Whether the kinds that nothing is decided without have been listed, in some namespace.
    pub(crate) fn has_required_kinds(&self, store: &Store) -> bool {
        let is_listed = |kind, part| store.watch_state(kind, part, "") == Some(&WatchState::Synced);
        self.parts().any(|part| self.first_kinds().filter(|kind| is_required(*kind)).all(|kind| is_listed(kind, part)))
    }
}

/// Whether it is a run or an Experiment that another controller decides on.
pub fn is_anothers(object: &Object, instance_id: &str) -> bool {
    matches!(object.kind, Kind::AnalysisRun | Kind::Experiment) && !Selector::instance(instance_id).includes(object)
}

/// The part of a kind that concerns this controller.
pub enum Selector<'a> {
    All,
    With(&'static str),
    Without(&'static str),
    Instance(&'a str),
}

impl<'a> Selector<'a> {
    /// `None` for a kind that is never watched. Every kind is named, so that a new one is not watched whole by default.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn of(kind: Kind, instance_id: &'a str) -> Option<Self> {
        Some(match kind {
            Kind::Rollout => Self::instance(instance_id),
            Kind::ReplicaSet => Self::With(names::HASH_LABEL),
            Kind::Job | Kind::Pod => Self::With(names::ANALYSIS_RUN_UID),
            Kind::ConfigMapCopy | Kind::SecretCopy => Self::With(names::CONFIG_COPY),
            Kind::Release => Self::With(names::OPEN_RELEASE),
            // Other instances' too, since a Rollout may bring some along when its label changes.
            Kind::AnalysisRun | Kind::Experiment => Self::All,
            // Users make these and refer to them by name, so they have no label of ours.
            Kind::AnalysisTemplate
            | Kind::ClusterAnalysisTemplate
            | Kind::Service
            | Kind::ConfigMap
            | Kind::Secret
            | Kind::Deployment
            | Kind::StatefulSet
            | Kind::DaemonSet
            | Kind::ControllerRevision
            | Kind::Autoscaler
            | Kind::PodTemplate
            | Kind::ReferencedReplicaSet
            | Kind::Namespace
            | Kind::ReleasePolicy
            | Kind::ClusterReleasePolicy
            | Kind::ReleaseGroup
            | Kind::Approval
            | Kind::Ingress
            | Kind::VirtualService
            | Kind::DestinationRule
            | Kind::TrafficSplit
            | Kind::Mapping
            | Kind::MeshVirtualService
            | Kind::VirtualRouter
            | Kind::VirtualNode
            | Kind::TraefikService
            | Kind::ApisixRoute
            | Kind::HttpRoute
            | Kind::GrpcRoute
            | Kind::TcpRoute
            | Kind::TlsRoute
            | Kind::OpenShiftRoute
            | Kind::TargetGroupBinding => Self::All,
            // These are read by name when they are needed. A watch would hold every one in the cluster.
            Kind::Endpoints | Kind::Lease | Kind::Node | Kind::Gateway | Kind::GatewayClass => return None,
        })
    }

    fn instance(id: &'a str) -> Self {
        if id.is_empty() { Self::Without(names::INSTANCE_ID) } else { Self::Instance(id) }
    }

    pub fn label_selector(&self) -> Option<String> {
        match self {
            Self::All => None,
            Self::With(label) => Some((*label).to_owned()),
            Self::Without(label) => Some(format!("!{label}")),
            Self::Instance(id) => Some(format!("{}={id}", names::INSTANCE_ID)),
        }
    }

    pub fn includes(&self, object: &Object) -> bool {
        let metadata = object.metadata();
        match self {
            Self::All => true,
            Self::With(label) => metadata.label(label).is_some(),
            Self::Without(label) => metadata.label(label).is_none(),
            Self::Instance(id) => metadata.label(names::INSTANCE_ID) == Some(id),
        }
    }
}
