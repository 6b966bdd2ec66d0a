//! A field that takes a number or a string, such as `3`, `"25%"` or `"{{args.count}}"`.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::wire::Wire;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a 32-bit integer or a string")]
pub enum IntOrString {
    Int(i32),
    String(String),
}

impl IntOrString {
    /// The number, quoted or not.
    pub fn as_int(&self) -> Option<i32> {
        match self {
            Self::Int(number) => Some(*number),
            Self::String(text) => text.parse().ok(),
        }
    }

    /// In a pod budget every string is a percentage, with or without its sign.
    pub(crate) fn as_percent(&self) -> Option<i32> {
        match self {
            Self::Int(_) => None,
            Self::String(text) => text.strip_suffix('%').unwrap_or(text).parse().ok(),
        }
    }
}

pub(crate) enum Rounding {
    Up,
    Down,
}

/// `maxSurge` or `maxUnavailable` in pods. An invalid value counts as the default, so that retreat still works.
pub(crate) fn pod_budget(budget: Option<&IntOrString>, replicas: i32, rounding: Rounding) -> i32 {
    if let Some(IntOrString::Int(pods @ 0..)) = budget {
        return *pods;
    }
    let percent = budget.and_then(IntOrString::as_percent).filter(|percent| *percent >= 0).unwrap_or(25);
    let hundredths = i64::from(percent) * i64::from(replicas.max(0));
    let pods = match rounding {
        Rounding::Up => (hundredths + 99) / 100,
        Rounding::Down => hundredths / 100,
    };
    pods.try_into().unwrap_or(i32::MAX)
}

impl Default for IntOrString {
    fn default() -> Self {
        Self::Int(0)
    }
}

impl From<i32> for IntOrString {
    fn from(number: i32) -> Self {
        Self::Int(number)
    }
}

impl From<&str> for IntOrString {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl fmt::Display for IntOrString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(number) => number.fmt(f),
            Self::String(text) => text.fmt(f),
        }
    }
}

impl Wire for IntOrString {
    fn schema() -> Value {
        json!({"anyOf": [{"type": "integer"}, {"type": "string"}], "x-kubernetes-int-or-string": true})
    }
}
