//! Reads and writes a struct as Go does: missing fields and nulls are zero values, unknown fields are skipped.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserializer, Serializer};
use serde_json::{Map, Value, json};

use super::{Field, Wire};

pub(crate) trait Record: Default {
    const NAME: &'static str;

    /// The JSON name of the field called `key`, if there is one.
    fn find(key: &str) -> Option<&'static str>;

    fn fields() -> Vec<Field>;

    /// Reads the value of a field that `find` knows.
    fn read<'de, A: MapAccess<'de>>(&mut self, name: &str, map: &mut A) -> Result<(), A::Error>;

    fn write<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error>;
}

pub(crate) fn read_value<'de, T, A>(map: &mut A) -> Result<T, A::Error>
where
    T: Wire + Default + DeserializeOwned,
    A: MapAccess<'de>,
{
    let mut value = map.next_value::<Option<T>>()?.filter(|value| !value.is_placeholder()).unwrap_or_default();
    value.compact();
    Ok(value)
}

pub(crate) fn serialize_record<T: Record, S: Serializer>(record: &T, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    record.write(&mut map)?;
    map.end()
}

pub(crate) fn deserialize_record<'de, T: Record, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    deserializer.deserialize_map(RecordVisitor(PhantomData))
}

pub(crate) fn record_schema(fields: &[Field]) -> Value {
    let mut schema = json!({"type": "object"});
    if !fields.is_empty() {
        let properties: Map<_, _> = fields.iter().map(|field| (field.name.to_owned(), field.to_schema())).collect();
        schema["properties"] = properties.into();
    }
    let required: Vec<_> = fields.iter().filter(|field| field.is_required).map(|field| field.name).collect();
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

struct RecordVisitor<T>(PhantomData<T>);

impl<'de, T: Record> Visitor<'de> for RecordVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an object of type {}", T::NAME)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        let mut record = T::default();
        while let Some(name) = map.next_key_seed(FieldName(T::find))? {
            match name {
                Some(name) => record.read(name, &mut map)?,
                None => map.next_value().map(|IgnoredAny| ())?,
            }
        }
        Ok(record)
    }
}

/// Looks a key up without copying it.
struct FieldName(fn(&str) -> Option<&'static str>);

impl<'de> DeserializeSeed<'de> for FieldName {
    type Value = Option<&'static str>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for FieldName {
    type Value = Option<&'static str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field name")
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok(self.0(key))
    }
}
