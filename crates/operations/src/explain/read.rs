//! Fetches a Rollout and what belongs to it. Only the Rollout is needed: anything else may be unreadable.

use serde::de::DeserializeOwned;
use tidegate_api::analysis::AnalysisRun;
use tidegate_api::config::{MOST_SOURCES, SourceKind, references};
use tidegate_api::experiment::Experiment;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::meta::Meta;
use tidegate_api::names::{HASH_LABEL, REVISION};
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{Pod, ReplicaSet, Workload};
use tidegate_api::template::PodTemplate;
use tidegate_cluster::{ApiPath, Client, Failure};

use super::facts::Facts;
use crate::objects::{Version, without_stale_wait, workload_key};
use crate::read::{Origin, get, list_from};
use crate::subject::with_any_hash;
use crate::{Error, Steering};

pub async fn facts(client: &Client, namespace: &str, name: &str) -> Result<Facts, Error> {
    let rollout = without_stale_wait(get(client, &Key::new(Kind::Rollout, namespace, name)).await?);
    let mut reader = Reader { client, namespace, template: rollout.spec.template.clone(), gaps: Vec::new() };
    let (owner, status) = (&rollout.metadata, &rollout.status);

    let is_in_place = tidegate_api::in_place::named_by(&rollout).is_some();
    let (replica_sets, pods) =
        if is_in_place { reader.revisions(name).await? } else { reader.replica_sets(&rollout).await };

    let target = format!("{HASH_LABEL}={}", status.current_pod_hash);
    let is_present = |of: &Meta| of.is_controlled_by(owner) && of.annotation(REVISION) == owner.annotation(REVISION);
    let mut experiments: Vec<Experiment> = reader.list(Kind::Experiment, &target).await;
    experiments.retain(|experiment| is_present(&experiment.metadata));

    let mut runs: Vec<AnalysisRun> = reader.list(Kind::AnalysisRun, &target).await;
    runs.retain(|run| run.metadata.is_controlled_by(owner));
    for entry in experiments.iter().flat_map(|experiment| &experiment.status.analysis_runs) {
        runs.extend(reader.get(Kind::AnalysisRun, &entry.analysis_run).await);
    }
    let stable = replica_sets.iter().find(|replica_set| replica_set.hash() == status.stable_rs && !is_in_place);
    let missing_config = missing_config(&mut reader, stable).await;
    let vacancy = Steering::read(client, namespace, &[owner]).await.unwrap_or_default().vacancy(&rollout);
    let Reader { template, gaps, .. } = reader;
    Ok(Facts { rollout, template, vacancy, replica_sets, pods, runs, experiments, missing_config, gaps })
}

/// Running pods do not notice, so nothing else shows it until one of them is replaced.
async fn missing_config(reader: &mut Reader<'_>, stable: Option<&ReplicaSet>) -> Vec<String> {
    let name = stable.map_or("", |stable| &stable.metadata.name);
    let template = reader.get::<Version>(Kind::ReplicaSet, name).await.map(|it| it.template).unwrap_or_default();
    let needed =
        references(&template).into_iter().filter(|(it, is_optional)| it.kind == SourceKind::ConfigMap && !is_optional);
    let mut missing = Vec::new();
    for key in needed.take(MOST_SOURCES).map(|(source, _)| source.key(reader.namespace)) {
        let is_missing = reader.client.get(&ApiPath::object(&key)).await.is_err_and(|failure| failure.is_not_found());
        missing.extend(is_missing.then(|| key.to_string()));
    }
    missing
}

/// Of the versions with these hashes, whoever owns them.
pub async fn pods(client: &Client, namespace: &str, hashes: &[String]) -> Result<Vec<Pod>, Failure> {
    let versions = format!("{HASH_LABEL} in ({})", hashes.join(","));
    list_from(client, &ApiPath::collection(Kind::Pod, namespace).labelled(&versions), Origin::Cache).await
}

struct Reader<'a> {
    client: &'a Client,
    namespace: &'a str,
    template: Option<PodTemplate>,
    gaps: Vec<String>,
}

impl Reader<'_> {
    async fn replica_sets(&mut self, rollout: &Rollout) -> (Vec<ReplicaSet>, Vec<Pod>) {
        let mut selector = rollout.spec.selector.clone();
        if let Some(key) = workload_key(rollout)
            && let Some(workload) = self.get::<Workload>(key.kind, &key.name).await
        {
            (selector, self.template) = (selector.or(workload.selector), workload.template);
        }
        let own_labels = selector.as_ref().and_then(with_any_hash).unwrap_or_else(|| HASH_LABEL.to_owned());
        let mut replica_sets: Vec<ReplicaSet> = self.list(Kind::ReplicaSet, &own_labels).await;
        replica_sets.retain(|replica_set| replica_set.metadata.is_controlled_by(&rollout.metadata));

        let versions = [rollout.status.current_pod_hash.clone(), rollout.status.stable_rs.clone()];
        let listed = pods(self.client, self.namespace, &versions).await;
        let mut pods = listed.map_err(|failure| self.note(Kind::Pod, &failure)).unwrap_or_default();
        pods.retain(|pod| replica_sets.iter().any(|replica_set| pod.metadata.is_controlled_by(&replica_set.metadata)));
        (replica_sets, pods)
    }

    /// The same, of a StatefulSet or a DaemonSet.
    async fn revisions(&mut self, name: &str) -> Result<(Vec<ReplicaSet>, Vec<Pod>), Error> {
        let objects =
            crate::load(self.client, &crate::Subject::Versions(Key::new(Kind::Rollout, self.namespace, name))).await?;
        let sets: Vec<_> = objects.versions.iter().map(|version| version.replica_set.clone()).collect();
        let pods = crate::in_place::pods_in_full(self.client, &objects).await.unwrap_or_default();
        self.template = objects.rollouts.first().and_then(|rollout| objects.template_of(rollout)).cloned();
        self.gaps.extend(objects.gaps);
        Ok((sets, pods))
    }

    async fn list<T: DeserializeOwned>(&mut self, kind: Kind, selector: &str) -> Vec<T> {
        let path = ApiPath::collection(kind, self.namespace).labelled(selector);
        let items = list_from(self.client, &path, Origin::Cache).await;
        items.map_err(|failure| self.note(kind, &failure)).unwrap_or_default()
    }

    async fn get<T: DeserializeOwned>(&mut self, kind: Kind, name: &str) -> Option<T> {
        if name.is_empty() {
            return None;
        }
        let text = self.client.get(&ApiPath::object(&Key::new(kind, self.namespace, name))).await;
        serde_json::from_str(&text.map_err(|failure| self.note(kind, &failure)).ok()?).ok()
    }

    fn note(&mut self, kind: Kind, failure: &Failure) {
        self.gaps.push(format!("{}s are left out: {failure}", kind.name()));
    }
}
