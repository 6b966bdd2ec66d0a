use serde::Deserialize;
use serde_json::Value;

use super::ReplicaSet;
use super::replica_set::Status;
use crate::meta::Meta;
use crate::names;
use crate::template::PodTemplate;

/// One pod template that a StatefulSet or a DaemonSet has had.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct ControllerRevision {
    pub metadata: Meta,
    /// Kubernetes' own count, which rises whenever the template is written again.
    pub number: i64,
    pub template: PodTemplate,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Meta,
    revision: i64,
    data: Value,
}

impl From<Wire> for ControllerRevision {
    fn from(Wire { mut metadata, revision, mut data }: Wire) -> Self {
        // Kubernetes copies the workload's annotations.
        metadata.forget_last_applied();
        let mut template = data.pointer_mut("/spec/template").map(Value::take).unwrap_or_default();
        if let Some(fields) = template.as_object_mut() {
            fields.remove("$patch");
        }
        Self { metadata, number: revision, template: PodTemplate::from_value(&template) }
    }
}

impl ControllerRevision {
    pub fn hash(&self) -> &str {
        self.metadata.name.rsplit('-').next().unwrap_or_default()
    }

    /// The Rollout's, or 0 for a template from before it.
    pub fn revision(&self) -> i64 {
        self.metadata.annotation(names::REVISION).and_then(|revision| revision.parse().ok()).unwrap_or(0)
    }

    /// A version has the same record in both kinds, so the rest of the program needs to know only one.
    pub fn as_replica_set(&self, selector: &str, [pods, ready, available]: [i32; 3]) -> ReplicaSet {
        let mut metadata = self.metadata.clone();
        metadata.labels.insert(names::HASH_LABEL.into(), self.hash().into());
        let status = Status {
            replicas: pods,
            ready_replicas: ready,
            available_replicas: available,
            observed_generation: metadata.generation,
            conditions: Vec::new(),
        };
        ReplicaSet::settled(metadata, selector, &self.template, status)
    }
}
