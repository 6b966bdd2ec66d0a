//! Tells a template's comparisons the versions of a live Rollout, as the controller would.

use anyhow::{Context, ensure};
use tidegate_api::analysis::AnalysisRunSpec;
use tidegate_api::in_place;
use tidegate_api::kind::Kind;
use tidegate_api::names::HASH_LABEL;
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{Pod, ReplicaSet};
use tidegate_cluster::{ApiPath, Client};
use tidegate_core::analysis::comparison::{self, Binding};
use tidegate_core::call::Compared;
use tidegate_operations::{Error, read};

pub async fn bind(
    client: &Client,
    rollout: &Rollout,
    spec: &mut AnalysisRunSpec,
    is_stable_alone: bool,
) -> anyhow::Result<Compared> {
    let key = rollout.metadata.key(Kind::Rollout);
    let (stable, canary) = (&rollout.status.stable_rs, &rollout.status.current_pod_hash);
    ensure!(
        is_stable_alone || stable != canary,
        "{key} has no update under way; `tidegate judge --backtest` needs none"
    );
    let stable = version(client, rollout, stable).await?;
    let canary = if is_stable_alone { Default::default() } else { version(client, rollout, canary).await? };
    let binding = Binding { canary: &canary.0, stable: &stable.0, is_stable_idle: false, is_watched: false };
    comparison::bind(spec, &binding, |_| None);
    let in_place = in_place::named_by(rollout).map(|(_, name)| (name.to_owned(), std::time::SystemTime::now().into()));
    Ok(Compared { canary: canary.1, stable: stable.1, in_place, ..Compared::default() })
}

/// The name of its ReplicaSet, and its pods.
async fn version(client: &Client, rollout: &Rollout, hash: &str) -> anyhow::Result<(String, Vec<Pod>)> {
    if in_place::named_by(rollout).is_some() {
        let (_, objects) = tidegate_operations::history::load(client, &rollout.metadata.key(Kind::Rollout)).await?;
        let set = objects.versions.iter().map(|it| &it.replica_set).find(|set| set.hash() == hash);
        let metadata = &set.with_context(|| format!("the workload has no revision {hash:?}"))?.metadata;
        let pods = tidegate_operations::in_place::pods_in_full(client, &objects).await;
        let mut pods = pods.map_err(|failure| Error::request("list pods", &failure))?;
        pods.retain(|pod| pod.metadata.is_controlled_by(metadata));
        return Ok((metadata.key(Kind::ControllerRevision).to_string(), pods));
    }
    let path = |kind| ApiPath::collection(kind, &rollout.metadata.namespace).labelled(&format!("{HASH_LABEL}={hash}"));
    let sets = read::list::<ReplicaSet>(client, &path(Kind::ReplicaSet)).await;
    let sets = sets.map_err(|failure| Error::request("list ReplicaSets", &failure))?;
    let set = sets.into_iter().find(|set| set.metadata.is_controlled_by(&rollout.metadata));
    let set = set.with_context(|| format!("the Rollout has no ReplicaSet of the version {hash:?}"))?;
    let pods = read::list::<Pod>(client, &path(Kind::Pod)).await;
    let mut pods = pods.map_err(|failure| Error::request("list pods", &failure))?;
    pods.retain(|pod| pod.metadata.is_controlled_by(&set.metadata));
    Ok((set.metadata.name, pods))
}
