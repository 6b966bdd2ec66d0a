//! What has become of each version so far. It is kept by hash, so it outlasts the objects and the status.

use std::collections::{BTreeMap, BTreeSet};

use tidegate_api::rollout::Rollout;
use tidegate_api::summary::Service;
use tidegate_model::cluster::{Author, Change};

use super::Observed;

#[derive(Default)]
pub struct Past {
    /// In the order in which they became stable.
    pub stable: Vec<String>,
    /// Those that had a ready pod while they were stable.
    pub served: BTreeSet<String>,
    /// Those that have been asked for a pod.
    pub scaled: BTreeSet<String>,
    /// In the order in which the controller made their ReplicaSets.
    pub created: Vec<String>,
    /// Some version has been marked as promoted.
    pub has_promotion: bool,
    /// By a Service's name: every version that it has selected.
    pub selected: BTreeMap<String, BTreeSet<String>>,
    /// The uids of the ReplicaSets that were there when the Rollout was last created.
    pub inherited: Vec<String>,
    /// The highest collision count that a status has had.
    pub collisions: i32,
    /// It has been deleted, and has had no status since.
    pub is_lost: bool,
}

impl Observed {
    pub(super) fn learn_past(&mut self, change: &Change) {
        if let Some(rollout) = change.object.typed::<Rollout>() {
            if change.before.is_none() {
                self.past.inherited = self.own_sets().map(|set| set.uid().to_owned()).collect();
            }
            let (past, status) = (&mut self.past, &rollout.status);
            past.collisions = past.collisions.max(status.collision_count.unwrap_or(0));
            past.is_lost = change.is_deletion || past.is_lost && status.current_pod_hash.is_empty();
            if !status.stable_rs.is_empty() && past.stable.last() != Some(&status.stable_rs) {
                past.stable.push(status.stable_rs.clone());
            }
        }
        if let Some(hash) = change.object.typed::<Service>().and_then(Service::hash) {
            self.past.selected.entry(change.key().name.clone()).or_default().insert(hash.to_owned());
        }
        let set = self.sets.iter().find(|set| set.is_own && set.uid() == change.object.uid);
        self.past.has_promotion |= set.is_some_and(|set| set.noted("promoted").is_some());
        if let Some(set) = set.filter(|_| change.before.is_none() && change.author == Author::Controller) {
            let Past { created, stable, .. } = &mut self.past;
            // The stable version keeps its place if its ReplicaSet is made again.
            if stable.last().is_none_or(|hash| hash != set.hash()) || !created.iter().any(|hash| hash == set.hash()) {
                created.retain(|hash| hash != set.hash());
                created.push(set.hash().to_owned());
            }
        }
        let stable = self.past.stable.last().filter(|hash| self.capacity_of(hash) > 0).cloned();
        self.past.served.extend(stable);
        let scaled = self.own_sets().filter(|set| set.size() > 0 && !self.past.scaled.contains(set.hash()));
        self.past.scaled.extend(scaled.map(|set| set.hash().to_owned()).collect::<Vec<_>>());
    }
}
