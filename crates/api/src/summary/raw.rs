use serde::Deserialize;
use serde_json::Value;

use crate::kind::Kind;
use crate::meta::Meta;
use crate::names;

/// An object of another project's kind, kept whole as compact JSON so that a patch can leave the rest alone.
#[derive(Clone, Debug, PartialEq)]
pub struct RawObject {
    pub metadata: Meta,
    json: Box<str>,
}

impl RawObject {
    /// kubectl's copy of the manifest is emptied. `managedFields` stays only while we own a part of a user's spec,
    /// which we may have to give up.
    pub fn from_value(mut value: Value) -> Result<Self, serde_json::Error> {
        let annotations = value.pointer_mut("/metadata/annotations");
        if let Some(last_applied) = annotations.and_then(|it| it.get_mut(names::LAST_APPLIED)) {
            *last_applied = "".into();
        }
        let metadata = Meta::deserialize(&value["metadata"])?;
        let is_ours =
            |entry: &Value| entry["manager"] == names::FIELD_MANAGER && !entry["fieldsV1"]["f:spec"].is_null();
        let has_ours = value["metadata"]["managedFields"].as_array().is_some_and(|entries| entries.iter().any(is_ours));
        let is_needed = has_ours && metadata.controller().is_none_or(|owner| owner.kind != Kind::Rollout.name());
        if let Some(fields) = value.get_mut("metadata").and_then(Value::as_object_mut).filter(|_| !is_needed) {
            fields.remove("managedFields");
        }
        Ok(Self { metadata, json: value.to_string().as_str().into() })
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    /// Cheaper than `value` for a caller that reads a few fields.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, serde_json::Error> {
        serde_json::from_str(&self.json)
    }
}
