//! The JSON that Go writes for a value after reading it into its typed structs.

use std::collections::BTreeMap;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Shape, Struct, quantity};
use crate::time::Time;

/// Which Argo Rollouts is writing.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    /// Its Kubernetes types have no `omitzero`, so each `metadata` holds `"creationTimestamp":null`.
    V1_8,
    V1_9,
}

/// Where Go would fail or drop data, this keeps it, so that two different templates do not read as one: a value
/// of the wrong type is written as it is, and unknown fields come last, sorted.
#[derive(Clone, Copy)]
pub struct GoJson<'a> {
    pub value: &'a Value,
    pub shape: Shape,
    pub encoding: Encoding,
}

impl Serialize for GoJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.shape, self.value) {
            (Shape::Object(type_), Value::Object(_) | Value::Null) => self.write_struct(type_, serializer),
            (Shape::Bool, Value::Null) => serializer.serialize_bool(false),
            (Shape::Int32 | Shape::Int64 | Shape::IntOrString, Value::Null) => serializer.serialize_i32(0),
            (Shape::Text, Value::Null) => serializer.serialize_str(""),
            (Shape::Quantity, value) if let Some(text) = quantity::canonical(value) => serializer.serialize_str(&text),
            (Shape::Time, Value::String(text)) if let Ok(time) = text.parse::<Time>() => time.serialize(serializer),
            (_, Value::Array(items)) => {
                let shape = if let Shape::List(item) = self.shape { *item } else { Shape::Any };
                serializer.collect_seq(items.iter().map(|item| self.child(item, shape)))
            }
            (_, Value::Object(_)) => {
                let shape = if let Shape::Map(entry) = self.shape { *entry } else { Shape::Any };
                serializer.collect_map(self.sorted_entries().map(|(key, value)| (key, self.child(value, shape))))
            }
            (_, scalar) => scalar.serialize(serializer),
        }
    }
}

impl<'a> GoJson<'a> {
    fn child(&self, value: &'a Value, shape: Shape) -> Self {
        Self { value, shape, ..*self }
    }

    fn sorted_entries(&self) -> impl Iterator<Item = (&'a String, &'a Value)> {
        self.value.as_object().into_iter().flatten().collect::<BTreeMap<_, _>>().into_iter()
    }

    fn write_struct<S: Serializer>(&self, type_: &Struct, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for field in type_.fields {
            let value = &self.value[field.name];
            let is_omitted = (field.omits_empty && field.is_empty(value))
                || (field.omits_zero && value.is_null() && self.encoding == Encoding::V1_9);
            if !is_omitted {
                let shape = if field.is_pointer && value.is_null() { Shape::Any } else { field.shape };
                map.serialize_entry(field.name, &self.child(value, shape))?;
            }
        }
        for (key, value) in self.sorted_entries().filter(|(key, value)| type_.field(key).is_none() && !value.is_null())
        {
            map.serialize_entry(key, &self.child(value, Shape::Any))?;
        }
        map.end()
    }
}
