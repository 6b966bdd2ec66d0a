//! The objects that views are made from.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use tidegate_api::analysis::AnalysisRun;
use tidegate_api::delivery::{Release, ReleaseGroup};
use tidegate_api::experiment::Experiment;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::meta::Meta;
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{ControllerRevision, ReplicaSet, Workload};
use tidegate_api::template::PodTemplate;
use tidegate_api::waiting;

use crate::Steering;
use crate::info::Pod;

/// May hold more than belongs to any one Rollout: views go by owner references.
#[derive(Clone, Default)]
pub struct Objects {
    pub rollouts: Vec<Arc<Rollout>>,
    /// In order of their keys.
    pub workloads: Vec<(Kind, Arc<Workload>)>,
    pub versions: Vec<Arc<Version>>,
    /// Those of a StatefulSet or a DaemonSet. They are among `versions` too.
    pub revisions: Vec<Arc<ControllerRevision>>,
    pub pods: Vec<Arc<Pod>>,
    pub experiments: Vec<Arc<Experiment>>,
    pub runs: Vec<Arc<AnalysisRun>>,
    pub releases: Vec<Arc<Release>>,
    pub groups: Vec<Arc<ReleaseGroup>>,
    /// The Rollout names a workload that is missing, or cannot be read.
    pub lacks_workload: bool,
    pub steering: Steering,
    /// What could not be read, and why.
    pub gaps: Vec<String>,
}

/// A ReplicaSet with its pod template, which the controller's summary leaves out.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Version {
    pub replica_set: ReplicaSet,
    pub template: Value,
}

impl TryFrom<Value> for Version {
    type Error = serde_json::Error;

    fn try_from(mut object: Value) -> Result<Self, Self::Error> {
        let replica_set = ReplicaSet::deserialize(&object)?;
        Ok(Self { replica_set, template: object.pointer_mut("/spec/template").map(Value::take).unwrap_or_default() })
    }
}

impl Version {
    /// Whether the controller would take this ReplicaSet for that template.
    pub fn is_made_from(&self, template: &PodTemplate, rollout: &Rollout) -> bool {
        is_made_from(&self.replica_set, template, rollout)
    }
}

pub(crate) fn is_made_from(set: &ReplicaSet, template: &PodTemplate, rollout: &Rollout) -> bool {
    let with_copies = tidegate_api::config::as_recorded(&rollout.metadata, template);
    let template = with_copies.as_ref().unwrap_or(template);
    set.fingerprint == template.fingerprint() || template.has_hash(set.hash(), rollout.status.collision_count)
}

/// One decoded object.
#[derive(Clone)]
pub(crate) enum Member {
    Rollout(Arc<Rollout>),
    Workload(Kind, Arc<Workload>),
    Version(Arc<Version>),
    Revision(Arc<ControllerRevision>),
    Pod(Arc<Pod>),
    Experiment(Arc<Experiment>),
    Run(Arc<AnalysisRun>),
    Release(Arc<Release>),
    Group(Arc<ReleaseGroup>),
    /// Why it does not decode.
    Malformed(String),
}

impl Member {
    /// With its namespace and name.
    pub fn decode(kind: Kind, json: &str) -> (Key, Self) {
        use serde_json::from_str;
        #[derive(Default, Deserialize)]
        struct Named {
            metadata: Meta,
        }
        let key = from_str::<Named>(json).unwrap_or_default().metadata.key(kind);
        let member = match kind {
            Kind::Rollout => from_str(json).map(|it| Self::Rollout(without_stale_wait(it).into())),
            Kind::ReplicaSet => from_str(json).map(Self::Version),
            Kind::ControllerRevision => from_str(json).map(Self::Revision),
            Kind::StatefulSet | Kind::DaemonSet => {
                Workload::decode_in_place(json).map(|it| Self::Workload(kind, it.into()))
            }
            Kind::Pod => from_str(json).map(Self::Pod),
            Kind::Experiment => from_str(json).map(Self::Experiment),
            Kind::AnalysisRun => from_str(json).map(Self::Run),
            Kind::Release => from_str(json).map(Self::Release),
            Kind::ReleaseGroup => from_str(json).map(Self::Group),
            _ => from_str(json).map(|workload| Self::Workload(kind, workload)),
        };
        let member = member.unwrap_or_else(|error| Self::Malformed(format!("{key} does not decode: {error}")));
        (key, member)
    }
}

impl Objects {
    pub(crate) fn add(&mut self, member: Member) {
        match member {
            Member::Rollout(rollout) => self.rollouts.push(rollout),
            Member::Workload(kind, workload) => self.workloads.push((kind, workload)),
            Member::Version(version) => self.versions.push(version),
            Member::Revision(revision) => self.revisions.push(revision),
            Member::Pod(pod) => self.pods.push(pod),
            Member::Experiment(experiment) => self.experiments.push(experiment),
            Member::Run(run) => self.runs.push(run),
            Member::Release(release) => self.releases.push(release),
            Member::Group(group) => self.groups.push(group),
            Member::Malformed(problem) => self.gaps.push(problem),
        }
    }

    /// The object that lends a Rollout its template.
    pub fn workload_of(&self, rollout: &Rollout) -> Option<&Workload> {
        let key = workload_key(rollout)?;
        let index = self.workloads.binary_search_by_key(&key, |(kind, each)| each.metadata.key(*kind)).ok()?;
        Some(&self.workloads.get(index)?.1)
    }

    pub fn template_of<'a>(&'a self, rollout: &'a Rollout) -> Option<&'a PodTemplate> {
        self.workload_of(rollout).and_then(|workload| workload.template.as_ref()).or(rollout.spec.template.as_ref())
    }

    /// The ReplicaSets of a Rollout or an Experiment, highest revision first.
    pub fn versions_of(&self, owner: &Meta) -> Vec<&Version> {
        let all = self.versions.iter().map(|version| &**version);
        let mut own: Vec<_> = all.filter(|version| version.replica_set.metadata.is_controlled_by(owner)).collect();
        own.sort_by_key(|each| (std::cmp::Reverse(each.replica_set.revision()), &each.replica_set.metadata.name));
        own
    }
}

/// Another controller keeps the `Waiting` condition that we left, whatever the Rollout waits for by now.
pub(crate) fn without_stale_wait(mut rollout: Rollout) -> Rollout {
    if waiting::is_left_behind(&rollout.status) {
        rollout.status.conditions.retain(|condition| condition.type_ != waiting::CONDITION);
    }
    rollout
}

/// None also for a kind that a `workloadRef` cannot name.
pub fn workload_key(rollout: &Rollout) -> Option<Key> {
    let reference = rollout.spec.workload_ref.as_ref()?;
    let mut kinds =
        [Kind::Deployment, Kind::ReferencedReplicaSet, Kind::PodTemplate, Kind::StatefulSet, Kind::DaemonSet]
            .into_iter();
    let kind = kinds.find(|kind| kind.name() == reference.kind)?;
    Some(Key::new(kind, &rollout.metadata.namespace, &reference.name))
}
