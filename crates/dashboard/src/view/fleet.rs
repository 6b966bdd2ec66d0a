//! What has changed among the Rollouts since one page was last told.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use tidegate_operations::Objects;
use tidegate_operations::explain::Facts;

use super::row::Row;

/// What a row was made from: the Rollout's version, its workload's generation, and whether nobody steers it.
type Basis = (String, Option<i64>, bool);

#[derive(Default)]
pub struct Fleet {
    /// By `namespace/name`. None before the first message.
    sent: Option<BTreeMap<String, Basis>>,
    gaps: Vec<String>,
}

impl Fleet {
    pub fn change(&mut self, objects: &Objects) -> Option<Value> {
        let is_first = self.sent.is_none();
        let mut before = self.sent.take().unwrap_or_default();
        let (sent, mut rows) = (self.sent.insert(BTreeMap::new()), Vec::new());
        let mut vacancies = BTreeSet::new();
        for rollout in &objects.rollouts {
            let key = format!("{}/{}", rollout.metadata.namespace, rollout.metadata.name);
            let (workload, vacancy) = (objects.workload_of(rollout), objects.steering.vacancy(rollout));
            let generation = workload.map(|workload| workload.metadata.generation);
            let basis = (rollout.metadata.resource_version.clone(), generation, vacancy.is_some());
            if before.remove(&key).as_ref() != Some(&basis) {
                rows.push(Row::of(&Facts::of(rollout, objects), objects));
            }
            sent.insert(key, basis);
            vacancies.extend(vacancy.map(|vacancy| format!("{vacancy}, so nothing moves.")));
        }
        let gaps: Vec<_> = vacancies.into_iter().chain(objects.gaps.iter().cloned()).collect();
        let has_news = is_first || !rows.is_empty() || !before.is_empty() || self.gaps != gaps;
        self.gaps = gaps;
        let gone: Vec<_> = before.keys().collect();
        has_news.then(|| json!({"isComplete": is_first, "rows": rows, "gone": gone, "gaps": self.gaps}))
    }
}
