#![allow(clippy::unwrap_used)]

mod binaries;
mod control_plane;
mod processes;

use std::time::Duration;

/// Waits until `look` finds something.
async fn eventually<T>(what: &str, look: impl AsyncFn() -> Option<T>) -> T {
    let looking = async {
        loop {
            match look().await {
                Some(found) => return found,
                None => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    };
    tokio::time::timeout(Duration::from_secs(120), looking).await.unwrap_or_else(|_| panic!("never happened: {what}"))
}
