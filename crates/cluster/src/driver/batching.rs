//! Lets answers and watch events gather while the API server is the limit.
//!
//! A thread that wakes for each one finds the processor's caches cold every time, which costs more than the work.

use std::cell::Cell;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

const LONGEST_NAP: Duration = Duration::from_millis(30);

thread_local! {
    static NAP: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Has one thread, since handing a request to another costs more than sending it. A driver on another does not batch.
pub fn runtime() -> std::io::Result<Runtime> {
    Builder::new_current_thread().enable_all().on_thread_park(|| std::thread::sleep(NAP.get())).build()
}

#[derive(Default)]
pub struct Batching {
    /// A moving average.
    latency: Duration,
}

impl Batching {
    pub fn answered_after(&mut self, latency: Duration) {
        // So that one request that hangs does not slow the others.
        self.latency = (self.latency * 7 + latency.min(LONGEST_NAP * 10)) / 8;
    }

    pub fn apply(&self, has_backlog: bool) {
        NAP.set(self.nap(has_backlog));
    }

    /// Shorter than a request, so that a fast server is kept busy.
    fn nap(&self, has_backlog: bool) -> Duration {
        if has_backlog { (self.latency / 2).min(LONGEST_NAP) } else { Duration::ZERO }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(latencies_ms: impl IntoIterator<Item = u64>) -> Batching {
        let mut batching = Batching::default();
        for latency in latencies_ms {
            batching.answered_after(Duration::from_millis(latency));
        }
        batching
    }

    #[test]
    fn a_controller_with_nothing_queued_reacts_at_once() {
        assert_eq!(after([500; 100]).nap(false), Duration::ZERO);
    }

    #[test]
    fn a_nap_is_half_a_request_up_to_a_limit() {
        assert_eq!(after([9; 100]).nap(true).as_millis(), 4);
        assert_eq!(after([5_000; 100]).nap(true), LONGEST_NAP);
    }

    #[test]
    fn a_request_that_hung_is_soon_forgotten() {
        let latencies = [60_000].into_iter().chain([1; 24]);
        assert!(after(latencies).nap(true) < Duration::from_millis(2));
    }
}
