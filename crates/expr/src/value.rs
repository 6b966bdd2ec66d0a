//! The values of the language. They are cheap to clone, and know their size without being walked.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::budget::BYTES_PER_ITEM;

#[derive(Clone, Debug)]
pub enum Value {
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Arc<str>),
    List(Arc<Collection<Value>>),
    /// Sorted by key.
    Map(Arc<Collection<(Arc<str>, Value)>>),
}

#[derive(Debug)]
pub struct Collection<T> {
    pub items: Box<[T]>,
    weight: usize,
    depth: usize,
}

impl<T> Collection<T> {
    fn new(items: Vec<T>, measure: impl Fn(&T) -> (usize, usize)) -> Arc<Self> {
        let add = |(weight, depth): (usize, usize), (more, below)| (weight.saturating_add(more), depth.max(below));
        let (weight, depth) = items.iter().map(measure).fold((1, 0), add);
        Arc::new(Self { items: items.into(), weight, depth: depth + 1 })
    }
}

impl Value {
    /// Every number becomes a float, as in Go. `Ok(None)` means that the text is not JSON.
    pub fn from_json(text: &str) -> Result<Option<Self>, String> {
        match serde_json::from_str(text) {
            Err(error) if error.to_string().starts_with("recursion limit") => {
                Err("the JSON is nested 128 or more levels deep".into())
            }
            decoded => Ok(decoded.ok()),
        }
    }

    /// Of entries with the same key, the last counts.
    pub(crate) fn map(mut entries: Vec<(Arc<str>, Self)>) -> Self {
        entries.reverse();
        entries.sort_by(|(one, _), (other, _)| one.cmp(other));
        entries.dedup_by(|(one, _), (other, _)| one == other);
        let measure = |(key, value): &(Arc<str>, Self)| {
            (value.weight().saturating_add(key.len() / BYTES_PER_ITEM), value.depth())
        };
        Self::Map(Collection::new(entries, measure))
    }

    pub(crate) fn count(count: usize) -> Self {
        Self::Int(count.try_into().unwrap_or(i64::MAX))
    }

    /// The steps that it takes to look at all of it.
    pub(crate) fn weight(&self) -> usize {
        match self {
            Self::String(text) => 1 + text.len() / BYTES_PER_ITEM,
            Self::List(list) => list.weight,
            Self::Map(map) => map.weight,
            _ => 1,
        }
    }

    pub(crate) fn depth(&self) -> usize {
        match self {
            Self::List(list) => list.depth,
            Self::Map(map) => map.depth,
            _ => 0,
        }
    }

    pub(crate) fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// A float loses its fraction. One that does not fit gives the least integer, as Go does on x86.
    pub(crate) fn as_int(&self) -> Option<i64> {
        match *self {
            Self::Int(number) => Some(number),
            Self::Float(number) => Some(if number.abs() < i64::MAX as f64 { number as i64 } else { i64::MIN }),
            _ => None,
        }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub(crate) fn as_list(&self) -> Option<&[Self]> {
        if let Self::List(list) = self { Some(&list.items) } else { None }
    }

    pub(crate) fn entries(&self) -> &[(Arc<str>, Self)] {
        if let Self::Map(map) = self { &map.items } else { &[] }
    }

    pub(crate) fn field(&self, key: &str) -> Option<&Self> {
        let entries = self.entries();
        Some(&entries[entries.binary_search_by(|(name, _)| (**name).cmp(key)).ok()?].1)
    }

    /// The outer `None` is for types that have no order between them, and the inner one for NaN.
    pub(crate) fn compare(&self, other: &Self) -> Option<Option<Ordering>> {
        match (self, other) {
            (Self::Int(one), Self::Int(other)) => Some(one.partial_cmp(other)),
            (Self::String(one), Self::String(other)) => Some(one.partial_cmp(other)),
            _ => Some(self.as_float()?.partial_cmp(&other.as_float()?)),
        }
    }

    /// Go compares what a map holds by type as well as by value.
    fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(_), Self::Float(_)) | (Self::Float(_), Self::Int(_)) => false,
            (Self::List(one), Self::List(other)) => one.matches(other, Self::is_identical),
            _ => self == other,
        }
    }
}

impl<T> Collection<T> {
    fn matches(&self, other: &Self, is_same: impl Fn(&T, &T) -> bool) -> bool {
        self.items.len() == other.items.len() && self.items.iter().zip(&other.items).all(|(a, b)| is_same(a, b))
    }
}

/// The `==` of the language.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nil, Self::Nil) => true,
            (Self::Bool(one), Self::Bool(other)) => one == other,
            (Self::List(one), Self::List(other)) => one.items == other.items,
            (Self::Map(one), Self::Map(other)) => one.matches(other, |a, b| a.0 == b.0 && a.1.is_identical(&b.1)),
            _ => self.compare(other) == Some(Some(Ordering::Equal)),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text.into())
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::List(Collection::new(items.into_iter().collect(), |item| (item.weight(), item.depth())))
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor)
    }
}

struct JsonVisitor;

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Nil)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(Value::Bool(value))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Float(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Float(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element::<Value>().transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Value::map)
    }
}
