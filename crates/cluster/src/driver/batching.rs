//! Lets answers and watch events gather while the API server is the limit.
//!
//! A thread that wakes for each one finds the processor's caches cold every time, which costs more than the work.

use std::cell::Cell;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

const LONGEST_NAP: Duration = Duration::from_millis(10);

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
        static CAP: std::sync::LazyLock<u64> =
            std::sync::LazyLock::new(|| std::env::var("NAP").map_or(10, |it| it.parse().unwrap()));
        if has_backlog { (self.latency / 2).min(Duration::from_millis(*CAP)) } else { Duration::ZERO }
    }
}
