//! Calls to services outside the cluster. They are detached: no pass waits for one.

use std::fmt;

use tidegate_api::analysis::{Measurement, Metric};
use tidegate_api::time::Time;

#[derive(Clone, PartialEq)]
pub enum Query {
    /// Take one measurement and judge it. Arguments are filled in; `secrets` are the values to keep out of the answer.
    Measure { metric: Box<Metric>, secrets: Vec<String> },
}

/// Shows no content, which may hold Secrets.
impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Measure { metric, .. } => write!(f, "Measure({})", metric.name),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// Phase, value, message and metadata. The times are the engine's.
    Measurement(Box<Measurement>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub started_at: Time,
    /// `None` while it is under way.
    pub reply: Option<Reply>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub at: Time,
    pub answer: Result<Answer, String>,
}
