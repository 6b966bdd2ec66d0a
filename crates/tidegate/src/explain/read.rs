//! Fetches a Rollout and what belongs to it. Only the Rollout is needed: anything else may be unreadable.

use anyhow::{Context, anyhow};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tidegate_api::analysis::AnalysisRun;
use tidegate_api::experiment::Experiment;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::meta::Meta;
use tidegate_api::names::{HASH_LABEL, REVISION};
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{Pod, ReplicaSet};
use tidegate_cluster::{ApiPath, Client, Failure};

use super::facts::Facts;

const MOST_SUGGESTIONS: usize = 5;

pub async fn facts(client: &Client, namespace: &str, name: &str) -> anyhow::Result<Facts> {
    let text = match client.get(&ApiPath::object(&Key::new(Kind::Rollout, namespace, name))).await {
        Ok(text) => text,
        Err(failure) if matches!(failure.code, 400 | 404) => return Err(not_found(client, namespace, name).await),
        Err(failure) => return Err(anyhow!("cannot read the Rollout {name:?}: {failure}")),
    };
    let rollout: Rollout = serde_json::from_str(&text)
        .with_context(|| format!("the Rollout {name:?} does not decode, so the controller cannot act on it"))?;
    let mut reader = Reader { client, namespace, gaps: Vec::new() };
    let (owner, status) = (&rollout.metadata, &rollout.status);

    let own_labels = rollout.spec.selector.iter().flat_map(|selector| &selector.match_labels);
    let own_labels: String = own_labels.map(|(key, value)| format!(",{key}={value}")).collect();
    let mut replica_sets: Vec<ReplicaSet> = reader.list(Kind::ReplicaSet, &format!("{HASH_LABEL}{own_labels}")).await;
    replica_sets.retain(|replica_set| replica_set.metadata.is_controlled_by(owner));

    let versions = format!("{HASH_LABEL} in ({},{})", status.current_pod_hash, status.stable_rs);
    let mut pods: Vec<Pod> = reader.list(Kind::Pod, &versions).await;
    pods.retain(|pod| replica_sets.iter().any(|replica_set| pod.metadata.is_controlled_by(&replica_set.metadata)));

    let is_present = |of: &Meta| of.is_controlled_by(owner) && of.annotation(REVISION) == owner.annotation(REVISION);
    let mut experiments: Vec<Experiment> = reader.list(Kind::Experiment, HASH_LABEL).await;
    experiments.retain(|experiment| is_present(&experiment.metadata));

    let target = format!("{HASH_LABEL}={}", status.current_pod_hash);
    let mut runs: Vec<AnalysisRun> = reader.list(Kind::AnalysisRun, &target).await;
    runs.retain(|run| run.metadata.is_controlled_by(owner));
    for entry in experiments.iter().flat_map(|experiment| &experiment.status.analysis_runs) {
        runs.extend(reader.get(Kind::AnalysisRun, &entry.analysis_run).await);
    }
    Ok(Facts { rollout, replica_sets, pods, runs, experiments, gaps: reader.gaps })
}

struct Reader<'a> {
    client: &'a Client,
    namespace: &'a str,
    gaps: Vec<String>,
}

impl Reader<'_> {
    async fn list<T: DeserializeOwned>(&mut self, kind: Kind, selector: &str) -> Vec<T> {
        let items = list(self.client, &ApiPath::collection(kind, self.namespace).labelled(selector)).await;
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

/// Skips the items that do not decode.
async fn list<T: DeserializeOwned>(client: &Client, path: &ApiPath) -> Result<Vec<T>, Failure> {
    #[derive(Deserialize)]
    struct List {
        items: Vec<Box<RawValue>>,
    }
    let text = client.get(path).await?;
    let List { items } = serde_json::from_str(&text).map_err(|error| Failure::new(0, error.to_string()))?;
    Ok(items.iter().filter_map(|item| serde_json::from_str(item.get()).ok()).collect())
}

async fn not_found(client: &Client, namespace: &str, name: &str) -> anyhow::Error {
    #[derive(Deserialize)]
    struct Named {
        metadata: Meta,
    }
    let neighbours = match list::<Named>(client, &ApiPath::collection(Kind::Rollout, namespace)).await {
        Err(failure) if failure.is_not_found() => {
            return anyhow!("this cluster has no Rollout CRD; install it: kubectl apply --server-side -f deploy/crds");
        }
        neighbours => neighbours.unwrap_or_default(),
    };
    let everywhere = ApiPath::collection(Kind::Rollout, "").query("fieldSelector", &format!("metadata.name={name}"));
    let namesakes = list::<Named>(client, &everywhere).await.unwrap_or_default();
    let names: Vec<_> = neighbours.iter().map(|rollout| rollout.metadata.name.as_str()).collect();
    let namespaces: Vec<_> = namesakes.iter().map(|rollout| rollout.metadata.namespace.as_str()).collect();
    anyhow!("there is no Rollout {name:?} in the namespace {namespace:?}{}", suggestion(name, &names, &namespaces))
}

/// `names` are the Rollouts of the namespace, and `namespaces` those that have one of this very name.
fn suggestion(name: &str, names: &[&str], namespaces: &[&str]) -> String {
    let distance = |other: &str| strsim::osa_distance(name, other);
    let is_near =
        |other: &&str| distance(other) <= name.len().div_ceil(3) || other.contains(name) || name.contains(other);
    let mut near: Vec<_> = names.iter().copied().filter(is_near).collect();
    near.sort_by_key(|other| distance(other));
    let elsewhere = namespaces.iter().map(|namespace| format!("{name} -n {namespace}"));
    let guesses: Vec<_> = elsewhere.chain(near.into_iter().map(str::to_owned)).take(MOST_SUGGESTIONS).collect();
    match names.len() {
        _ if !guesses.is_empty() => format!("; did you mean {}?", guesses.join(" or ")),
        1..=MOST_SUGGESTIONS => format!("; it has {}", names.join(", ")),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_name_gets_the_nearest_first() {
        let names = ["cart", "chekcout-worker", "checkout"];
        assert_eq!(suggestion("chekcout", &names, &[]), "; did you mean checkout or chekcout-worker?");
        assert_eq!(suggestion("web", &names, &["shop"]), "; did you mean web -n shop?");
        assert_eq!(suggestion("web", &names, &[]), "; it has cart, chekcout-worker, checkout");
        assert_eq!(suggestion("web", &[], &[]), "");
    }
}
