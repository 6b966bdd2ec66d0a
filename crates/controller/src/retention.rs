//! The leader deletes old Releases and Approvals.

use std::time::{Duration, SystemTime};

use tidegate_cluster::{Client, Inspector};
use tidegate_engine::WatchScope;
use tidegate_operations::releases::{Retention, sweep};
use tokio::time::{Instant, interval_at};

/// A start has more urgent requests.
const FIRST: Duration = Duration::from_secs(10 * 60);
const PERIOD: Duration = Duration::from_secs(6 * 3600);

pub async fn sweep_forever(
    client: Client,
    inspector: Inspector,
    scope: WatchScope,
    instance_id: String,
    retention: Retention,
) {
    let mut namespaces = Vec::from_iter(scope.namespaces.clone());
    namespaces.extend(namespaces.is_empty().then(String::new));
    let mut ticks = interval_at(Instant::now() + FIRST, PERIOD);
    loop {
        ticks.tick().await;
        if inspector.read(|engine| engine.is_leader() && engine.is_installed(tidegate_api::kind::Kind::Release)).await
            != Some(true)
        {
            continue;
        }
        for namespace in &namespaces {
            match sweep(&client, namespace, &instance_id, scope.shard, retention, SystemTime::now().into()).await {
                Ok(0) => {}
                Ok(count) => tracing::info!("deleted {count} Releases and Approvals that were past their retention"),
                Err(failure) => tracing::warn!("cannot delete old Releases: {failure}"),
            }
        }
    }
}
