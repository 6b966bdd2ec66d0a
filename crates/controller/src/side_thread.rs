//! A thread beside the engine's, with a runtime of its own.

use std::thread;

use tokio::runtime::{Builder, Handle};

/// The thread, and every task that is spawned on the handle, lasts as long as `work`.
pub fn start(thread: thread::Builder, work: impl AsyncFnOnce() + Send + 'static) -> std::io::Result<Handle> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    thread.spawn(move || runtime.block_on(work()))?;
    Ok(handle)
}
