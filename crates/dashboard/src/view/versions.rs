//! Each ReplicaSet with its pods and its share of traffic.

use serde::Serialize;
use tidegate_api::names::EXPERIMENT_TEMPLATE_NAME;
use tidegate_api::rollout::Rollout;
use tidegate_api::time::Time;
use tidegate_operations::history::{self, Fate};
use tidegate_operations::info::{PodInfo, containers, icon};
use tidegate_operations::{self as operations, Objects};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    revision: i64,
    hash: String,
    role: &'static str,
    /// `active` or `preview`, for blue-green.
    service: Option<&'static str>,
    template: String,
    images: Vec<String>,
    config_changes: Vec<String>,
    created_at: Option<Time>,
    outcome: Option<Fate>,
    desired: i32,
    available: i32,
    /// In percent.
    traffic: f64,
    pods: Vec<Pod>,
}

#[derive(Serialize)]
struct Pod {
    name: String,
    status: String,
    tone: &'static str,
    ready: String,
    restarts: i32,
}

/// The Rollout's own, newest first, then those of its Experiments that still run pods.
pub fn of(rollout: &Rollout, objects: &Objects) -> Vec<Version> {
    let (status, own) = (&rollout.status, objects.versions_of(&rollout.metadata));
    let available: f64 = own.iter().map(|each| f64::from(each.replica_set.status.available_replicas)).sum();
    let mut versions = Vec::new();
    for (source, revision) in own.iter().zip(history::of(rollout, objects)) {
        let role = match source.replica_set.hash() {
            hash if hash == status.stable_rs => "stable",
            hash if hash == status.current_pod_hash => "new",
            _ => "old",
        };
        let mut version = Version { role, outcome: Some(revision.outcome), ..version(source, rollout, objects) };
        if is_traffic_estimated(rollout) {
            version.traffic = 100.0 * f64::from(version.available) / available.max(1.0);
        }
        versions.push(version);
    }
    let experiments = objects.experiments.iter().filter(|each| each.metadata.is_controlled_by(&rollout.metadata));
    let theirs = experiments.flat_map(|experiment| objects.versions_of(&experiment.metadata));
    versions.extend(theirs.filter(|each| each.replica_set.size > 0).map(|each| version(each, rollout, objects)));
    versions
}

/// Whether neither a router nor a Service's selector decides the split.
pub fn is_traffic_estimated(rollout: &Rollout) -> bool {
    rollout.spec.strategy.canary.as_ref().is_some_and(|canary| canary.traffic_routing.is_none())
}

pub fn routed_share(rollout: &Rollout, hash: &str) -> f64 {
    let status = &rollout.status;
    let all_if = |chosen: &str| if chosen == hash { 100.0 } else { 0.0 };
    let Some(canary) = &rollout.spec.strategy.canary else { return all_if(&status.blue_green.active_selector) };
    let Some(weights) = &status.canary.weights else { return all_if(&status.stable_rs) };
    let sides = [&weights.canary, &weights.stable].into_iter().chain(&weights.additional);
    let weight =
        sides.filter(|side| side.pod_template_hash == hash).fold(0.0, |sum, side| sum + f64::from(side.weight));
    100.0 * weight / f64::from(canary.max_weight())
}

fn version(source: &operations::Version, rollout: &Rollout, objects: &Objects) -> Version {
    let (replica_set, metadata) = (&source.replica_set, &source.replica_set.metadata);
    let pods = objects.pods.iter().filter(|pod| pod.metadata.is_controlled_by(metadata));
    Version {
        revision: replica_set.revision(),
        hash: replica_set.hash().to_owned(),
        role: "experiment",
        service: match &rollout.status.blue_green {
            _ if rollout.spec.strategy.blue_green.is_none() => None,
            selectors if selectors.active_selector == replica_set.hash() => Some("active"),
            selectors => (selectors.preview_selector == replica_set.hash()).then_some("preview"),
        },
        template: metadata.annotation(EXPERIMENT_TEMPLATE_NAME).unwrap_or_default().to_owned(),
        images: containers(&source.template, "containers").into_iter().map(|container| container.image).collect(),
        config_changes: history::config_changes(replica_set),
        created_at: metadata.creation_timestamp,
        outcome: None,
        desired: replica_set.size,
        available: replica_set.status.available_replicas,
        traffic: routed_share(rollout, replica_set.hash()),
        pods: pods.map(|each| pod(PodInfo::of(each))).collect(),
    }
}

fn pod(info: PodInfo) -> Pod {
    let cause = info.status.trim_start_matches("Init:");
    let is_ready = info.ready.split_once('/').is_some_and(|(ready, all)| ready == all);
    let tone = match cause {
        "Terminating" | "Completed" => "idle",
        "Running" if is_ready => "settled",
        "OOMKilled" | "Evicted" | "CrashLoopBackOff" | "ImagePullBackOff" => "failing",
        _ if matches!(info.icon, icon::BAD | icon::WARNING) || cause.contains("Err") => "failing",
        _ => "moving",
    };
    Pod { name: info.object_meta.name, status: info.status, tone, ready: info.ready, restarts: info.restarts }
}
