//! `tidegate controller`.

mod endpoints;
mod logging;
mod metrics;
mod options;

use anyhow::Context;
use tidegate_cluster::Driver;
use tidegate_providers::Providers;
use tokio::signal::unix::{SignalKind, signal};

pub use self::options::Options;

pub async fn run(options: Options) -> anyhow::Result<()> {
    logging::start(options.loglevel, options.logformat);
    let stop = stop_signal().context("cannot listen for signals")?;
    let namespace = options::own_namespace();
    let config = options.engine_config(&namespace)?;
    let client = options.cluster.connect().await?;
    let providers = Providers::new()?;
    let driver = Driver::new(client, &namespace, config, move |query| {
        let providers = providers.clone();
        async move { providers.answer(query).await }
    });
    endpoints::serve_metrics(options.metrics_port, driver.inspector())?;
    endpoints::serve_health(options.healthz_port, driver.inspector())?;
    let version = env!("CARGO_PKG_VERSION");
    tracing::info!(
        version,
        namespace,
        instance_id = options.instance_id,
        leader_elect = options.leader_elect,
        "started"
    );
    driver.run(stop).await?;
    tracing::info!("stopped");
    Ok(())
}

fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
