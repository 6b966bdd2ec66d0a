//! What to read, as queries by name or label: the cost never follows the neighbours in the namespace.
//!
//! The queries derive from what has been found so far. A load repeats that until there is no new one, and a watch
//! keeps one stream open for each.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join_all;
use tidegate_api::experiment::Experiment;
use tidegate_api::in_place;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::names::{HASH_LABEL, REVISION_HASH_LABEL, WITHHELD};
use tidegate_api::rollout::Rollout;
use tidegate_api::selector::LabelSelector;
use tidegate_api::summary::Workload;
use tidegate_cluster::{ApiPath, Client, Failure};

use crate::objects::{Member, Objects, workload_key};
use crate::read::{self, Origin};
use crate::{Error, Steering};

#[derive(Clone, Debug)]
pub enum Subject {
    /// A Rollout or an Experiment with all that belongs to it, or an AnalysisRun.
    Tree(Key),
    /// A Rollout's tree, with its Releases and the groups of its namespace.
    Page(Key),
    /// A Rollout, its referenced workload and its ReplicaSets.
    Versions(Key),
    /// A Rollout and its referenced workload.
    Alone(Key),
    /// Rollouts or Experiments and nothing else. An empty namespace means all of them, and an empty name any.
    List(Key),
    /// As `List` without a name, for those that match a label query.
    Matching(Key, String),
    /// The Rollouts of a namespace, or of all if it is empty, with the workloads that they name.
    Overview(String),
    /// The Rollouts of a namespace, or of all if it is empty, with their ReplicaSets and pods.
    Fleet(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Query {
    pub key: Key,
    /// None for the one object that the key names.
    labels: Option<String>,
}

impl Query {
    fn named(key: Key) -> Self {
        Self { key, labels: None }
    }

    fn labelled(kind: Kind, namespace: &str, labels: &str) -> Self {
        Self { key: Key::new(kind, namespace, ""), labels: Some(labels.to_owned()) }
    }

    pub fn path(&self) -> ApiPath {
        let collection = ApiPath::collection(self.key.kind, &self.key.namespace);
        match &self.labels {
            Some(labels) => collection.labelled(labels),
            None => collection.named(&self.key.name),
        }
    }
}

pub(crate) type Answer = Result<BTreeMap<Key, Member>, Failure>;

impl Subject {
    /// The query without which there is nothing to show.
    pub(crate) fn root(&self) -> Query {
        match self {
            Self::List(key) if key.name.is_empty() => Query::labelled(key.kind, &key.namespace, ""),
            Self::Tree(key) | Self::Page(key) | Self::Versions(key) | Self::Alone(key) | Self::List(key) => {
                Query::named(key.clone())
            }
            Self::Matching(key, labels) => Query::labelled(key.kind, &key.namespace, labels),
            Self::Overview(namespace) | Self::Fleet(namespace) => Query::labelled(Kind::Rollout, namespace, ""),
        }
    }

    /// The object that must exist.
    pub(crate) fn required(&self) -> Option<&Key> {
        match self {
            Self::Tree(key) | Self::Page(key) | Self::Versions(key) | Self::Alone(key) => Some(key),
            Self::List(_) | Self::Matching(..) | Self::Overview(_) | Self::Fleet(_) => None,
        }
    }

    pub(crate) fn queries(&self, found: &Objects) -> BTreeSet<Query> {
        let mut queries = BTreeSet::from([self.root()]);
        if let Self::Fleet(namespace) = self {
            queries.extend([Kind::ReplicaSet, Kind::Pod].map(|kind| Query::labelled(kind, namespace, HASH_LABEL)));
            for (kind, _) in found.rollouts.iter().filter_map(|it| in_place::named_by(it)) {
                queries.extend([kind, Kind::ControllerRevision].map(|kind| Query::labelled(kind, namespace, "")));
                queries.insert(Query::labelled(Kind::Pod, namespace, REVISION_HASH_LABEL));
            }
        }
        if let Self::Overview(namespace) = self {
            let named = found.rollouts.iter().filter_map(|rollout| workload_key(rollout));
            queries.extend(named.map(|key| Query::labelled(key.kind, namespace, "")));
        }
        let Some(key) = self.required() else { return queries };
        if let Self::Page(_) = self {
            queries.insert(Query::labelled(Kind::Release, &key.namespace, &crate::releases::selector(&key.name)));
            queries.insert(Query::labelled(Kind::ReleaseGroup, &key.namespace, ""));
        }
        let rollout = found.rollouts.first();
        if let Some(rollout) = rollout {
            queries.extend(workload_key(rollout).map(Query::named));
            self.add_for_rollout(rollout, found, &mut queries);
        }
        for experiment in &found.experiments {
            if rollout.is_none_or(|rollout| experiment.metadata.is_controlled_by(&rollout.metadata)) {
                add_for_experiment(experiment, &key.namespace, &mut queries);
            }
        }
        queries
    }

    fn add_for_rollout(&self, rollout: &Rollout, found: &Objects, queries: &mut BTreeSet<Query>) {
        let namespace = &rollout.metadata.namespace;
        let (workload, is_alone) = (found.workload_of(rollout), matches!(self, Self::Alone(_)));
        let is_tree = matches!(self, Self::Tree(_) | Self::Page(_));
        if in_place::named_by(rollout).is_some() {
            let is_needed = |it: &&Workload| !is_alone || it.metadata.annotation(WITHHELD).is_some();
            let Some(labels) = workload.filter(is_needed).and_then(|it| it.selector.as_ref()).map(ToString::to_string)
            else {
                return;
            };
            queries.insert(Query::labelled(Kind::ControllerRevision, namespace, &labels));
            queries.extend((!is_alone).then(|| Query::labelled(Kind::Pod, namespace, &labels)));
        } else {
            let selector = rollout.spec.selector.as_ref().or_else(|| workload?.selector.as_ref());
            // Without the workload's selector, the owner references tell its ReplicaSets from the others.
            let labels = selector.and_then(with_any_hash).or(found.lacks_workload.then(|| HASH_LABEL.to_owned()));
            let Some(labels) = labels.filter(|_| !is_alone) else { return };
            queries.insert(Query::labelled(Kind::ReplicaSet, namespace, &labels));
            queries.extend(is_tree.then(|| Query::labelled(Kind::Pod, namespace, &labels)));
        }
        if is_tree {
            let hashes: BTreeSet<_> =
                found.versions_of(&rollout.metadata).iter().map(|version| version.replica_set.hash()).collect();
            if !hashes.is_empty() {
                let labels = format!("{HASH_LABEL} in ({})", Vec::from_iter(hashes).join(","));
                let kinds = [Kind::AnalysisRun, Kind::Experiment];
                queries.extend(kinds.map(|kind| Query::labelled(kind, namespace, &labels)));
            }
        }
    }

    pub(crate) async fn steering(&self, client: &Client, objects: &Objects) -> Result<Steering, Failure> {
        let rollouts: Vec<_> = objects.rollouts.iter().map(|rollout| &rollout.metadata).collect();
        Steering::read(client, &self.root().key.namespace, &rollouts).await
    }

    /// Fails if the root could not be read. Any other failure is a gap.
    pub(crate) fn assemble(&self, answers: &BTreeMap<Query, Answer>) -> Result<Objects, Error> {
        let (root, mut objects, mut members) = (self.root(), Objects::default(), BTreeMap::new());
        for (query, answer) in answers {
            match answer {
                Ok(found) => members.extend(found),
                Err(failure) if *query == root => return Err(read::list_error(root.key.kind, failure)),
                Err(_) if query.key.kind.is_optional() || matches!(self, Self::Overview(_)) => {}
                Err(failure) => objects.gaps.push(format!("{}s are left out: {failure}", query.key.kind.name())),
            }
        }
        if let Some(Member::Malformed(problem)) = self.required().and_then(|key| members.get(key)) {
            return Err(Error::refusal(problem));
        }
        members.into_values().for_each(|member| objects.add(member.clone()));
        objects.lacks_workload = objects.rollouts.first().is_some_and(|rollout| {
            workload_key(rollout).is_some_and(|key| answers.contains_key(&Query::named(key)))
                && objects.workload_of(rollout).is_none()
        });
        if !matches!(self, Self::Overview(_)) {
            crate::in_place::translate(&mut objects);
        }
        objects.gaps.dedup();
        Ok(objects)
    }
}

fn add_for_experiment(experiment: &Experiment, namespace: &str, queries: &mut BTreeSet<Query>) {
    for labels in experiment.spec.templates.iter().filter_map(|template| with_any_hash(template.selector.as_ref()?)) {
        queries.extend([Kind::ReplicaSet, Kind::Pod].map(|kind| Query::labelled(kind, namespace, &labels)));
    }
    // Its runs have no label to find them by.
    let runs = experiment.status.analysis_runs.iter().filter(|entry| !entry.analysis_run.is_empty());
    queries.extend(runs.map(|entry| Query::named(Key::new(Kind::AnalysisRun, namespace, &entry.analysis_run))));
}

/// None for a malformed selector, which matches nothing.
pub(crate) fn with_any_hash(selector: &LabelSelector) -> Option<String> {
    let mut selector = selector.clone();
    selector.match_labels.remove(HASH_LABEL);
    let is_well_formed = selector.match_expressions.iter().all(|requirement| requirement.is_well_formed());
    is_well_formed.then(|| if selector.is_empty() { HASH_LABEL.into() } else { format!("{selector},{HASH_LABEL}") })
}

pub async fn load(client: &Client, subject: &Subject) -> Result<Objects, Error> {
    let mut answers = BTreeMap::new();
    if let Some(key) = subject.required() {
        let text = match client.get(&ApiPath::object(key)).await {
            Ok(text) => text,
            Err(failure) => return Err(read::diagnose(client, "read", key, &failure).await),
        };
        answers.insert(subject.root(), Ok(BTreeMap::from([Member::decode(key.kind, &text)])));
    }
    loop {
        let objects = subject.assemble(&answers)?;
        let mut open = subject.queries(&objects);
        open.retain(|query| !answers.contains_key(query));
        if open.is_empty() {
            return Ok(objects);
        }
        let found = join_all(open.iter().map(|query| ask(client, query, subject))).await;
        answers.extend(open.into_iter().zip(found));
    }
}

pub async fn load_with_steering(client: &Client, subject: &Subject) -> Result<Objects, Error> {
    let objects = load(client, subject).await?;
    Ok(Objects { steering: subject.steering(client, &objects).await.unwrap_or_default(), ..objects })
}

async fn ask(client: &Client, query: &Query, subject: &Subject) -> Answer {
    let decode = |json: &str| Member::decode(query.key.kind, json);
    if query.labels.is_some() || subject.required().is_none() {
        let origin =
            if matches!(subject, Subject::Tree(_) | Subject::Page(_)) { Origin::Cache } else { Origin::Storage };
        return Ok(read::items(client, &query.path(), origin).await?.iter().map(|item| decode(item.get())).collect());
    }
    match client.get(&ApiPath::object(&query.key)).await {
        Err(failure) if failure.is_not_found() => Ok(BTreeMap::new()),
        text => Ok(BTreeMap::from([decode(&text?)])),
    }
}
