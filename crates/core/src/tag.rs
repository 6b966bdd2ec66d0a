//! What objects are found by, other than a name or an owner. The store keeps an index of each tag, so that the cost of a
//! decision does not grow with its namespace.

use serde::Deserialize;
use tidegate_api::analysis::AnalysisRun;
use tidegate_api::delivery::{Approval, Journal, ReleaseGroup};
use tidegate_api::experiment::Experiment;
use tidegate_api::kind::Kind;
use tidegate_api::names::HASH_LABEL;
use tidegate_api::object::Object;
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{Autoscaler, Config, RawObject};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tag<'a> {
    /// A ReplicaSet, AnalysisRun or Experiment of some version, which nothing controls.
    Orphan,
    /// Such a run or Experiment that has not finished.
    LiveOrphan,
    /// A ReplicaSet's hash label, or any label of a Gateway API route.
    Label(&'a str, &'a str),
    /// A hostname of an HTTPRoute or a GRPCRoute, or the empty one if it has none.
    Host(&'a str),
    /// The Service of a TargetGroupBinding.
    Binds(&'a str),
    /// The Rollout of an autoscaler.
    Scales(&'a str),
    /// The Rollout that a copy of a ConfigMap or Secret was made for.
    CopiedFor(&'a str),
    /// A member of a ReleaseGroup, or the Rollout of an Approval.
    Concerns(&'a str),
    /// A ReleaseGroup that does not decode, and so may have any member.
    Malformed,
    /// A Release whose journal a Rollout has.
    Records(&'a str),
    /// The StatefulSet or DaemonSet that a Rollout names.
    Steers(Kind, &'a str),
}

impl<'a> Tag<'a> {
    pub fn all_of(object: &'a Object) -> Vec<Self> {
        let metadata = object.metadata();
        match object.kind {
            Kind::ReplicaSet => {
                let hash = metadata.label(HASH_LABEL).map(|hash| Self::Label(HASH_LABEL, hash));
                hash.into_iter().chain(metadata.controller().is_none().then_some(Self::Orphan)).collect()
            }
            Kind::AnalysisRun | Kind::Experiment => {
                let is_orphan = metadata.controller().is_none() && metadata.label(HASH_LABEL).is_some();
                let run = object.typed::<AnalysisRun>().map(|run| run.status.phase);
                let phase = run.or(object.typed::<Experiment>().map(|experiment| experiment.status.phase));
                let live = phase.filter(|phase| !phase.is_finished()).map(|_| Self::LiveOrphan);
                [Self::Orphan].into_iter().chain(live).filter(|_| is_orphan).collect()
            }
            Kind::HttpRoute | Kind::GrpcRoute | Kind::TcpRoute | Kind::TlsRoute => {
                let labels = metadata.labels.iter().map(|(key, value)| Self::Label(key, value));
                labels.chain(object.typed().map(hostnames).unwrap_or_default().into_iter().map(Self::Host)).collect()
            }
            Kind::TargetGroupBinding => object.typed().and_then(bound_service).map(Self::Binds).into_iter().collect(),
            Kind::ConfigMapCopy | Kind::SecretCopy => object
                .typed()
                .and_then(Config::origin)
                .map(|(rollout, _)| Self::CopiedFor(rollout))
                .into_iter()
                .collect(),
            Kind::Rollout => {
                let marks = object.typed::<Rollout>().into_iter().flat_map(|it| Journal::marks(&it.status));
                let workload = object.typed().and_then(tidegate_api::in_place::named_by);
                marks
                    .map(|(name, _)| Self::Records(name))
                    .chain(workload.map(|(kind, name)| Self::Steers(kind, name)))
                    .collect()
            }
            Kind::ReleaseGroup => match object.typed::<ReleaseGroup>() {
                Some(group) => group.members().map(Self::Concerns).collect(),
                None => vec![Self::Malformed],
            },
            Kind::Approval => {
                object.typed::<Approval>().map(|it| Self::Concerns(&it.spec.rollout)).into_iter().collect()
            }
            Kind::Autoscaler => {
                let rollout = object.typed::<Autoscaler>().map(|it| it.rollout.as_str()).filter(|it| !it.is_empty());
                rollout.map(Self::Scales).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }
}

fn bound_service(binding: &RawObject) -> Option<&str> {
    #[derive(Deserialize)]
    struct Binding<'a> {
        #[serde(borrow)]
        spec: Spec<'a>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Spec<'a> {
        #[serde(borrow)]
        service_ref: Reference<'a>,
    }
    #[derive(Deserialize)]
    struct Reference<'a> {
        name: &'a str,
    }
    binding.parse::<Binding<'_>>().ok().map(|binding| binding.spec.service_ref.name)
}

fn hostnames(route: &RawObject) -> Vec<&str> {
    #[derive(Deserialize)]
    struct Route<'a> {
        #[serde(borrow)]
        spec: Spec<'a>,
    }
    #[derive(Deserialize)]
    struct Spec<'a> {
        #[serde(borrow, default)]
        hostnames: Vec<&'a str>,
    }
    let hostnames = route.parse::<Route<'_>>().map(|route| route.spec.hostnames).unwrap_or_default();
    if hostnames.is_empty() { vec![""] } else { hostnames }
}
