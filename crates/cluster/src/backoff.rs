//! Growing pauses between attempts.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(100);
/// Short, because what is awaited may be a CRD or a right that somebody is adding just now.
const LONGEST: Duration = Duration::from_secs(4);

#[derive(Default)]
pub struct Backoff {
    failures: u32,
    is_wait_due: bool,
}

impl Backoff {
    pub fn failures(&self) -> u32 {
        self.failures
    }

    pub fn fail(&mut self) {
        self.failures = self.failures.saturating_add(1);
        self.is_wait_due = true;
    }

    pub fn reset(&mut self) {
        *self = Self::default();
    }

    /// Pauses once after each failure.
    pub async fn wait(&mut self) {
        if std::mem::take(&mut self.is_wait_due) {
            let doublings = self.failures.saturating_sub(1);
            tokio::time::sleep(FIRST.saturating_mul(2u32.saturating_pow(doublings)).min(LONGEST)).await;
        }
    }
}
