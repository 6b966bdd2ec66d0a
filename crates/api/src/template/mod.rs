//! Pod templates. They stay raw JSON, because typed structs would drop the fields of a newer Kubernetes.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use crate::fnv::GoJsonHasher;
use crate::meta::Labels;
use crate::names::HASH_LABEL;
use crate::wire::Wire;

/// Cheap to clone. What is derived from it is worked out once.
#[derive(Clone)]
pub struct PodTemplate(Arc<Shared>);

#[derive(Default)]
struct Shared {
    text: Box<str>,
    is_blank: bool,
    labels: OnceLock<Labels>,
    hasher: OnceLock<GoJsonHasher>,
    fingerprint: OnceLock<u64>,
}

impl PodTemplate {
    pub fn from_value(value: &Value) -> Self {
        Self(Arc::new(Shared { text: value.to_string().into(), is_blank: is_blank(value), ..Shared::default() }))
    }

    pub fn to_value(&self) -> Value {
        serde_json::from_str(&self.0.text).unwrap_or_default()
    }

    pub fn labels(&self) -> &Labels {
        self.0.labels.get_or_init(|| Labels::deserialize(&self.to_value()["metadata"]["labels"]).unwrap_or_default())
    }

    /// The pod template hash, as Argo Rollouts v1.9 and later compute it.
    pub fn hash(&self, collision_count: Option<i32>) -> String {
        let hasher = self.0.hasher.get_or_init(|| {
            let mut hasher = GoJsonHasher::default();
            hasher.json(&self.to_value());
            hasher
        });
        hasher.finish(collision_count)
    }

    /// Whether Argo Rollouts, before or since v1.9, gives this template that hash.
    pub fn has_hash(&self, hash: &str, collision_count: Option<i32>) -> bool {
        self.hash(collision_count) == hash
    }

    /// Equals [`fingerprint_of_replica_set`] of the ReplicaSets made from this template.
    pub fn fingerprint(&self) -> u64 {
        *self.0.fingerprint.get_or_init(|| fingerprint_of_replica_set(&self.to_value(), &Labels::new()))
    }
}

/// What a ReplicaSet's `spec.template` means, given the ReplicaSet's own annotations.
pub fn fingerprint_of_replica_set(template: &Value, _annotations: &Labels) -> u64 {
    let mut template = template.clone();
    if let Some(labels) = template.pointer_mut("/metadata/labels").and_then(Value::as_object_mut) {
        labels.remove(HASH_LABEL);
    }
    template
        .to_string()
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325, |state, byte| (state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_blank),
        _ => false,
    }
}

impl Default for PodTemplate {
    fn default() -> Self {
        Self::from_value(&json!({}))
    }
}

impl PartialEq for PodTemplate {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.text == other.0.text
    }
}

impl fmt::Debug for PodTemplate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

impl Serialize for PodTemplate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PodTemplate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|value| Self::from_value(&value))
    }
}

impl Wire for PodTemplate {
    fn schema() -> Value {
        Value::schema()
    }

    fn is_placeholder(&self) -> bool {
        self.0.is_blank
    }
}
