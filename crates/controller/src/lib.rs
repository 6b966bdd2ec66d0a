//! The running controller: the engine's driver, and all that runs beside it.
//!
//! ```text
//!                        ┌─► Services (providers and plugins), on a thread of their own
//! API server ◄─► Driver ─┼─► Notifications, on another
//!                        └─► Metrics ──► /metrics, /healthz and /readyz
//! ```
//!
//! It knows no flags. The binary turns those into a [`Config`], and calls [`run`].

mod endpoints;
mod metrics;
mod notifications;
mod retention;
mod services;
mod side_thread;

use tidegate_cluster::{Access, Driver};
use tidegate_operations::releases::Retention;
use tidegate_providers::Providers;

use self::metrics::Metrics;
pub use self::notifications::subject;
use self::notifications::{Notifications, Sources};
use self::services::Services;

pub struct Config {
    pub access: Access,
    pub engine: tidegate_engine::Config,
    pub providers: Providers,
    /// Whether notifications are also configured in each Rollout's namespace.
    pub is_self_service: bool,
    pub retention: Retention,
    /// 0 for none.
    pub metrics_port: u16,
    /// 0 for none.
    pub health_port: u16,
}

/// Runs until `stop` ends or the Lease is lost. It is made for [`tidegate_cluster::runtime`].
pub async fn run(config: Config, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
    let Config { mut access, engine, providers, is_self_service, retention, metrics_port, health_port } = config;
    let (namespace, watched) = (access.own_namespace.clone(), Vec::from_iter(engine.scope.namespaces.clone()));
    let (instance_id, leader_elect) = (engine.settings.instance_id.clone(), engine.election.is_some());
    let (metrics, scope) = (Metrics::default(), engine.scope.clone());
    access.client = access.client.with_tap(metrics.request_counter());
    let self_service = is_self_service.then_some(watched.as_slice());
    let sources = Sources::watch(&access.client.with_own_connections()?, &namespace, self_service);
    let services = Services::start(&access.client.with_own_connections()?, &namespace, providers)?;
    let client = access.client.clone();
    let mut driver = Driver::new(access, engine, services.answerer());
    tokio::spawn(retention::sweep_forever(client, driver.inspector(), scope.clone(), instance_id.clone(), retention));
    let (notifications, mut observer) = Notifications::start(sources, driver.inspector(), metrics.clone())?;
    let counters = metrics.clone();
    driver.observe(move |engine, observation| {
        counters.observe(engine, observation);
        observer.observe(engine, observation);
    });
    tokio::spawn(metrics.clone().sweep_forever(driver.inspector()));
    endpoints::serve_metrics(metrics_port, driver.inspector(), metrics)?;
    endpoints::serve_health(health_port, driver.inspector())?;
    let version = env!("CARGO_PKG_VERSION");
    tracing::info!(
        version,
        namespace,
        watches = if watched.is_empty() { "all namespaces".to_owned() } else { watched.join(",") },
        instance_id,
        shard = scope.shard.map(|shard| shard.to_string()),
        leader_elect,
        "started"
    );
    // What has been sent is recorded while the Lease is still ours.
    let stop = async {
        stop.await;
        notifications.drain().await;
    };
    let ended = driver.run(stop).await;
    let (unsent, ()) = tokio::join!(notifications.stop(), services.stop());
    if unsent > 0 {
        tracing::warn!("stopping with {unsent} notifications unsent");
    }
    ended?;
    tracing::info!("stopped");
    Ok(())
}
