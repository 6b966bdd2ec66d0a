//! Calls to metric and cloud services.

use tidegate_core::call::{Answer, Query};

#[derive(Debug, thiserror::Error)]
#[error("cannot set up HTTP clients: {0}")]
pub struct SetupError(String);

/// Cheap to clone; clones share their connections.
#[derive(Clone)]
pub struct Providers {}

impl Providers {
    pub fn new() -> Result<Self, SetupError> {
        Ok(Self {})
    }

    /// Ends within the query's timeout. Dropping the future cancels the call.
    pub async fn answer(&self, query: Query) -> Result<Answer, String> {
        Err(format!("{query:?} has no provider"))
    }
}
