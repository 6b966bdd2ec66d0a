use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Condition, Outline};
use crate::meta::{Labels, Meta};
use crate::names;
use crate::outcome::{Ending, Outcome};
use crate::selector::LabelSelector;
use crate::template::fingerprint_of_replica_set;
use crate::time::Time;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Outline<Spec<Value>, Status>")]
pub struct ReplicaSet {
    pub metadata: Meta,
    /// `spec.replicas`.
    pub size: i32,
    pub min_ready_seconds: i32,
    /// As a label query.
    pub selector: Box<str>,
    pub pod_labels: Labels,
    pub fingerprint: u64,
    /// The version that an injected anti-affinity term keeps its pods away from.
    pub avoids: Option<Box<str>>,
    /// The annotation that names the copies of configuration that its pods read.
    pub copies: Option<Box<str>>,
    pub status: Status,
    /// The smallest size asked of it since its status last caught up. No more of its pods are sure to stay.
    smallest_size: i32,
    /// Of the text that `pod_labels`, `fingerprint`, `avoids` and `copies` were worked out from.
    template_digest: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Status {
    pub replicas: i32,
    pub ready_replicas: i32,
    pub available_replicas: i32,
    pub observed_generation: i64,
    pub conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Spec<Template: Default> {
    replicas: Option<i32>,
    min_ready_seconds: i32,
    selector: LabelSelector,
    template: Template,
}

impl From<Outline<Spec<Value>, Status>> for ReplicaSet {
    fn from(mut wire: Outline<Spec<Value>, Status>) -> Self {
        let template = wire.spec.template.take();
        Self::without_template(wire).with_template(&template)
    }
}

fn avoided_hash(template: &Value) -> Option<&str> {
    let rules = &template["spec"]["affinity"]["podAntiAffinity"];
    let list = |name: &str| rules[name].as_array().into_iter().flatten();
    let preferred = list("preferredDuringSchedulingIgnoredDuringExecution").map(|term| &term["podAffinityTerm"]);
    list("requiredDuringSchedulingIgnoredDuringExecution")
        .chain(preferred)
        .flat_map(|term| term["labelSelector"]["matchExpressions"].as_array().into_iter().flatten())
        .find(|requirement| requirement["key"] == names::HASH_LABEL)
        .and_then(|requirement| requirement["values"][0].as_str())
}

impl ReplicaSet {
    /// Most versions of a ReplicaSet have the template of the one before, whose fingerprint is costly.
    pub(crate) fn decode(json: &str, previous: Option<&Self>) -> Result<Self, serde_json::Error> {
        let mut wire: Outline<Spec<Option<&RawValue>>, Status> = serde_json::from_str(json)?;
        let template = wire.spec.template.take().map_or("null", RawValue::get);
        let mut hasher = DefaultHasher::new();
        (template, wire.metadata.annotation(names::EPHEMERAL_METADATA)).hash(&mut hasher);
        let set = Self { template_digest: Some(hasher.finish()), ..Self::without_template(wire) };
        Ok(match previous.filter(|previous| previous.template_digest == set.template_digest) {
            Some(Self { pod_labels, fingerprint, avoids, copies, .. }) => Self {
                pod_labels: pod_labels.clone(),
                fingerprint: *fingerprint,
                avoids: avoids.clone(),
                copies: copies.clone(),
                ..set
            },
            None => set.with_template(&serde_json::from_str(template)?),
        })
    }

    fn without_template<T: Default>(Outline { metadata, spec, status }: Outline<Spec<T>, Status>) -> Self {
        let size = spec.replicas.unwrap_or(1);
        // A status may count pods that its own generation removed, and earlier sizes are unknown until `follow`.
        let has_gap = metadata.generation > status.observed_generation;
        Self {
            size,
            min_ready_seconds: spec.min_ready_seconds,
            selector: spec.selector.to_string().as_str().into(),
            smallest_size: if has_gap { 0 } else { size },
            metadata,
            status,
            ..Self::default()
        }
    }

    fn with_template(self, template: &Value) -> Self {
        Self {
            pod_labels: Labels::deserialize(&template["metadata"]["labels"]).unwrap_or_default(),
            fingerprint: fingerprint_of_replica_set(template, &self.metadata.annotations),
            avoids: avoided_hash(template).map(Box::from),
            copies: template["metadata"]["annotations"][names::CONFIG_COPIES].as_str().map(Box::from),
            ..self
        }
    }

    /// One that has all the pods that it is asked for.
    pub(super) fn settled(
        metadata: Meta,
        selector: &str,
        template: &crate::template::PodTemplate,
        status: Status,
    ) -> Self {
        Self {
            metadata,
            size: status.replicas,
            smallest_size: status.replicas,
            selector: selector.into(),
            pod_labels: template.labels().clone(),
            fingerprint: template.fingerprint(),
            status,
            ..Self::default()
        }
    }

    /// Carries over what its previous version knew of pods that are on their way out.
    pub fn follow(&mut self, previous: &Self) {
        let is_next = self.metadata.generation.saturating_sub(previous.metadata.generation) <= 1;
        if !self.is_observed() && is_next && self.metadata.uid == previous.metadata.uid {
            self.smallest_size = previous.smallest_size.min(self.size);
        }
    }

    pub fn is_observed(&self) -> bool {
        self.status.observed_generation >= self.metadata.generation
    }

    /// Whether its controller has yet to create or delete pods, which takes moments.
    pub fn is_resizing(&self) -> bool {
        !self.is_observed() || self.status.replicas != self.size
    }

    /// Pods that are available and sure to stay so. Traffic and budgets may rely on no more than these.
    pub fn available(&self) -> i32 {
        self.status.available_replicas.min(self.smallest_size)
    }

    /// Pods that may be available. Those beyond it can be removed without loss.
    pub fn possibly_available(&self) -> i32 {
        self.status.available_replicas.min(self.size)
    }

    pub fn hash(&self) -> &str {
        self.metadata.label(names::HASH_LABEL).unwrap_or_default()
    }

    pub fn revision(&self) -> i64 {
        self.metadata.annotation(names::REVISION).and_then(|revision| revision.parse().ok()).unwrap_or(0)
    }

    /// The revisions that it had before, oldest first.
    pub fn earlier_revisions(&self) -> impl DoubleEndedIterator<Item = i64> {
        let history = self.metadata.annotation(names::REVISION_HISTORY).unwrap_or_default();
        history.split(',').filter_map(|revision| revision.parse().ok())
    }

    /// The revision at which its update ended in this way, if that is the outcome on record.
    pub fn ended(&self, ending: Ending) -> Option<i64> {
        Outcome::of(&self.metadata).filter(|outcome| outcome.ending == ending).map(|outcome| outcome.revision)
    }

    /// The hash of the version that was stable when it got its present revision.
    pub fn fallback(&self) -> Option<&str> {
        let (hash, revision) = self.metadata.annotation(names::FALLBACK)?.split_once(':')?;
        (revision.parse() == Ok(self.revision())).then_some(hash)
    }

    pub fn never_had_pods(&self) -> bool {
        self.size == 0 && self.metadata.annotation(names::NEVER_HAD_PODS).is_some()
    }

    pub fn scale_down_deadline(&self) -> Option<Time> {
        self.metadata.annotation(names::SCALE_DOWN_DEADLINE)?.parse().ok()
    }

    /// Why it cannot create or delete pods, such as a quota.
    pub fn failure(&self) -> Option<&Condition> {
        Condition::find_true(&self.status.conditions, "ReplicaFailure")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn version(generation: i64, size: i32, observed: i64) -> ReplicaSet {
        let status = json!({"observedGeneration": observed, "replicas": 4, "availableReplicas": 4});
        let object = json!({"metadata": {"generation": generation}, "spec": {"replicas": size}, "status": status});
        ReplicaSet::deserialize(object).unwrap()
    }

    #[test]
    fn pods_that_a_brief_scale_down_may_have_removed_are_not_counted() {
        let (settled, mut shrunk, mut regrown) = (version(1, 4, 1), version(2, 1, 1), version(3, 4, 1));
        shrunk.follow(&settled);
        regrown.follow(&shrunk);
        assert_eq!((shrunk.available(), regrown.available(), regrown.possibly_available()), (1, 1, 4));

        let mut observed = version(3, 4, 3);
        observed.follow(&regrown);
        assert_eq!(observed.available(), 4);
    }

    #[test]
    fn an_unknown_history_counts_no_pods() {
        assert_eq!([1, 2, 3].map(|observed| version(3, 4, observed).available()), [0, 0, 4]);
    }
}
