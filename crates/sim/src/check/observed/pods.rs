//! Capacity, counted from the pods themselves and never from a ReplicaSet's status.

use std::rc::Rc;

use tidegate_api::meta::Labels;
use tidegate_api::time::Time;
use tidegate_model::cluster::{Author, Change, Stored};

use super::{LAG, Observed, ROUNDING, Reading, Set, floor_share};

pub struct Pod {
    stored: Rc<Stored>,
    /// By the wall clock, while it is ready.
    available_from: Option<Time>,
    /// When it last stopped being available through no doing of the controller, by the steady clock.
    lost_at: Time,
    is_gone: bool,
}

impl Observed {
    pub(super) fn learn_pod(&mut self, change: &Change) {
        let (stored, steady, latest) = (&change.object, self.steady, self.latest);
        if stored.json["status"]["phase"] == "Running" && stored.labels()["job-name"].is_string() {
            self.started_jobs.push(stored.owner_uid.clone());
        }
        self.pods.retain(|pod| !pod.is_gone || pod.lost_at + LAG >= steady);
        let owner = self.sets.iter().find(|set| set.uid() == stored.owner_uid);
        let min_ready = owner.map_or(0, |set| set.summary().min_ready_seconds);
        let Some(pod) = self.pods.iter_mut().find(|pod| pod.stored.uid == stored.uid) else {
            let pod = Pod { stored: stored.clone(), available_from: None, lost_at: Time::default(), is_gone: false };
            return self.pods.extend(owner.map(|_| pod));
        };
        let was_available = pod.available_from.is_some_and(|from| from <= latest);
        let ready_since = stored.ready_since().filter(|_| !change.is_deletion).and_then(|it| it.parse::<Time>().ok());
        pod.available_from = ready_since.map(|since| since.plus_seconds(min_ready.into()));
        (pod.stored, pod.is_gone) = (stored.clone(), change.is_deletion);
        if change.is_deletion && change.author != Author::User && owner.is_some() && was_available {
            pod.lost_at = Time::default();
        } else if was_available && pod.available_from.is_none() {
            pod.lost_at = steady;
        }
    }

    fn pods_of<'a>(&'a self, set: &'a Set) -> impl Iterator<Item = &'a Pod> {
        self.pods.iter().filter(|pod| pod.stored.owner_uid == set.uid())
    }

    fn count(&self, set: &Set, is_counted: impl Fn(&Pod) -> bool) -> i32 {
        i32::try_from(self.pods_of(set).filter(|pod| is_counted(pod)).count()).unwrap_or(i32::MAX).min(set.size())
    }

    fn may_seem_available(&self, pod: &Pod) -> bool {
        pod.available_from.is_some_and(|from| from <= self.latest) || self.is_recent(pod.lost_at)
    }

    /// The most available pods that the controller may count on: its own writes are known to it at once.
    pub fn capacity(&self, set: &Set) -> i32 {
        self.count(set, |pod| self.may_seem_available(pod))
    }

    pub fn capacity_of(&self, hash: &str) -> i32 {
        self.set(hash).map_or(0, |set| self.capacity(set))
    }

    pub fn stable_can_carry(&self, reading: &Reading, weight: i32) -> bool {
        self.capacity_of(reading.stable()) >= floor_share(reading.replicas(), weight, reading.max_weight()).max(1)
    }

    /// The pods that have been available for so long that the controller must know.
    pub fn known_capacity(&self, set: &Set) -> i32 {
        // What a jump of the clock has just made available, it cannot know yet.
        let jump = self.jumps.last().filter(|_| self.rules.jumped_at + LAG + ROUNDING > self.steady);
        let now = jump.map_or(self.now, |(from, _)| self.now.min(*from + self.steady.since(self.rules.jumped_at)));
        self.count(set, |pod| pod.available_from.is_some_and(|from| from + LAG + ROUNDING <= now))
    }

    /// The pods that are available now.
    pub fn available(&self, set: &Set) -> i32 {
        self.count(set, |pod| pod.available_from.is_some_and(|from| from <= self.now))
    }

    pub fn is_ready(&self, set: &Set) -> bool {
        self.available(set) == set.size()
    }

    /// Whether a selector matches the pods that a ReplicaSet has, or those that it makes.
    pub fn matches(&self, selector: &Labels, set: &Set) -> bool {
        let pod_matches = |pod: &Pod| selector.iter().all(|(key, value)| pod.stored.labels()[key] == *value);
        selector.iter().all(|(key, value)| set.summary().pod_labels.get(key) == Some(value))
            || self.pods_of(set).any(pod_matches)
    }

    pub fn has_pods_older_than(&self, set: &Set, time: Time) -> bool {
        let time = time.to_string();
        let is_older = |pod: &Pod| pod.stored.json["metadata"]["creationTimestamp"].as_str() < Some(&time);
        self.pods_of(set).any(|pod| !pod.is_gone && is_older(pod))
    }

    pub fn is_pod_available(&self, uid: &str) -> bool {
        let pod = self.pods.iter().find(|pod| pod.stored.uid == uid);
        pod.and_then(|pod| pod.available_from).is_some_and(|from| from + ROUNDING <= self.now)
    }
}
