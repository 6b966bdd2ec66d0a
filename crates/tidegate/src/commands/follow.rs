//! A watch that outlasts interruptions, and says when it is interrupted.

use anyhow::bail;
use futures::StreamExt;
use futures::stream::BoxStream;
use tidegate_cluster::Client;
use tidegate_operations::{Error, Objects, Subject, watch, watch_with_steering};

use super::output::warn;

/// An API server that is starting refuses everybody for a moment.
const MOST_REFUSALS: u32 = 8;

pub struct Follower {
    snapshots: BoxStream<'static, Result<Objects, Error>>,
    has_started: bool,
    failures: u32,
    refusals: u32,
}

impl Follower {
    pub fn new(client: &Client, subject: Subject) -> Self {
        let snapshots = match subject {
            Subject::List(_) | Subject::Matching(..) => watch(client, subject),
            _ => watch_with_steering(client, subject),
        };
        Self { snapshots, has_started: false, failures: 0, refusals: 0 }
    }

    pub fn is_interrupted(&self) -> bool {
        self.failures > 0
    }

    /// Fails if the subject cannot be read at first, or later is deleted or stays forbidden.
    pub async fn next(&mut self) -> anyhow::Result<Objects> {
        while let Some(snapshot) = self.snapshots.next().await {
            let error = match snapshot {
                Ok(objects) => {
                    (self.has_started, self.failures, self.refusals) = (true, 0, 0);
                    return Ok(objects);
                }
                Err(error) => error,
            };
            let is_refusal = matches!(error.code, 401 | 403);
            self.refusals += u32::from(is_refusal);
            if !self.has_started || !(error.is_transient() || is_refusal) || self.refusals > MOST_REFUSALS {
                return Err(error.into());
            }
            if self.failures == 0 {
                warn(&format!("{error}; trying again"));
            }
            self.failures = self.failures.saturating_add(1);
        }
        bail!("the watch ended")
    }
}
