use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Condition, Outline};
use crate::meta::Meta;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Outline<IgnoredAny, Status>")]
pub struct Job {
    pub metadata: Meta,
    pub is_complete: bool,
    pub failure: Option<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Vec<Condition>,
}

impl From<Outline<IgnoredAny, Status>> for Job {
    fn from(wire: Outline<IgnoredAny, Status>) -> Self {
        let conditions = &wire.status.conditions;
        Self {
            is_complete: Condition::find_true(conditions, "Complete").is_some(),
            failure: Condition::find_true(conditions, "Failed").cloned(),
            metadata: wire.metadata,
        }
    }
}
