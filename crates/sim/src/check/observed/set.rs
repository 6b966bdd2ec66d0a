//! ReplicaSets, and when each last served.

use std::rc::Rc;
use std::sync::LazyLock;

use tidegate_api::names::DRAINED_AT;
use tidegate_api::summary::ReplicaSet;
use tidegate_api::time::Time;
use tidegate_model::cluster::{Author, Change, Stored};

use super::{Observed, Reading, Role};

pub struct Set {
    pub stored: Rc<Stored>,
    /// The Rollout's, not an Experiment's.
    pub is_own: bool,
    /// The last time by the wall clock that it served as the stable or active version. Forgotten once it is empty, has
    /// been aborted, or is a canary again.
    pub served_until: Option<Time>,
    /// The shortest scale-down delay that the spec has had since. A deadline stands once it is recorded.
    pub shortest_delay: i64,
    /// The last time by the wall clock that anything led to it.
    pub used_until: Time,
    /// The last time by the wall clock that a route gave it weight.
    pub weighted_until: Time,
    is_weighted: bool,
    /// The end of its drain as it was first recorded. Recording a later one gains no time.
    pub drained_at: Option<Time>,
    /// The controller made it for a version that was stable already.
    pub is_rebuilt: bool,
    is_serving: bool,
    is_used: bool,
}

impl Set {
    pub fn summary(&self) -> &ReplicaSet {
        static UNREADABLE: LazyLock<ReplicaSet> = LazyLock::new(ReplicaSet::default);
        self.stored.typed().unwrap_or(&UNREADABLE)
    }

    pub fn uid(&self) -> &str {
        &self.stored.uid
    }

    pub fn name(&self) -> &str {
        &self.stored.key.name
    }

    pub fn hash(&self) -> &str {
        self.summary().hash()
    }

    pub fn size(&self) -> i32 {
        self.summary().size
    }

    /// Whether its annotation says that its update ended so, and at which revision.
    pub fn noted(&self, ending: &str) -> Option<i64> {
        let note = self.stored.json["metadata"]["annotations"]["tidegate/outcome"].as_str()?;
        note.strip_prefix(ending)?.strip_prefix(':')?.parse().ok()
    }
}

impl Observed {
    pub(super) fn learn_set(&mut self, change: &Change) {
        let stored = change.object.clone();
        // One that a backup brought back has no owner yet.
        let is_own =
            stored.owner_uid.is_empty() || self.rollout().is_some_and(|it| it.metadata.uid == stored.owner_uid);
        let drained_at = stored.json["metadata"]["annotations"][DRAINED_AT].as_str().and_then(|at| at.parse().ok());
        if change.is_deletion {
            self.deleted_sets.extend(self.sets.extract_if(.., |set| set.uid() == stored.uid));
        } else if let Some(set) = self.sets.iter_mut().find(|set| set.uid() == stored.uid) {
            set.is_own |= is_own;
            set.stored = stored;
            set.drained_at = drained_at.map(|at| set.drained_at.map_or(at, |first| first.min(at)));
        } else {
            // One that a backup brings back is still in the delay that it had begun.
            let earlier = self.deleted_sets.iter().rfind(|set| set.stored.key == stored.key);
            let delayed =
                earlier.filter(|it| change.author == Author::User && it.summary().scale_down_deadline().is_some());
            let (served_until, shortest_delay) = delayed.map_or((None, 0), |it| (it.served_until, it.shortest_delay));
            let used_until = self.now;
            let hash = stored.typed::<ReplicaSet>().map_or("", ReplicaSet::hash);
            let is_rebuilt = match change.author {
                Author::Controller => is_own && self.may_believe(|reading| reading.stable() == hash),
                _ => earlier.is_some_and(|it| it.is_rebuilt),
            };
            self.sets.push(Set {
                weighted_until: Time::default(),
                is_weighted: false,
                drained_at,
                is_rebuilt,
                stored,
                is_own,
                served_until,
                shortest_delay,
                used_until,
                is_serving: false,
                is_used: false,
            });
        }
    }

    pub(super) fn note_references(&mut self) {
        // The controller may still move a Service for a Rollout that has just been deleted.
        let Some(reading) = self.recorded().or(self.last_of_deleted.as_ref()).cloned() else { return };
        let selected = |role| reading.group(role).filter_map(|name| self.selected_by(name)).collect::<Vec<_>>();
        let (active, stable) = (selected(Role::Active), selected(Role::Stable));
        let others = [selected(Role::Preview), selected(Role::Canary)].concat();
        let states = self.sets.iter().map(|set| {
            let hash = set.hash();
            let is_reached = active.contains(&hash) || stable.contains(&hash) || self.traffic.reaches(hash);
            let is_serving = hash == reading.stable() || active.contains(&hash) || (set.is_serving && is_reached);
            (is_serving, is_serving || is_reached || others.contains(&hash) || hash == reading.target)
        });
        let states: Vec<_> = states.collect();
        let stable_revision = self.set(reading.stable()).map_or(i64::MAX, |set| set.summary().revision());
        let delay = self.readings().map(Reading::scale_down_delay).min().unwrap_or(reading.scale_down_delay());
        for (set, (is_serving, is_used)) in self.sets.iter_mut().zip(states) {
            if set.is_serving || is_serving {
                (set.served_until, set.shortest_delay) = (Some(self.now), delay);
            }
            set.shortest_delay = set.shortest_delay.min(delay);
            if set.is_used || is_used {
                set.used_until = self.now;
            }
            let is_weighted = self.traffic.reaches(set.hash());
            if set.is_weighted || is_weighted {
                set.weighted_until = self.now;
            }
            (set.is_serving, set.is_used, set.is_weighted) = (is_serving, is_used, is_weighted);
            // Its new revision shows that it was the canary, if too briefly for the status to say so.
            let was_canary =
                set.summary().revision() > stable_revision && set.summary().scale_down_deadline().is_none();
            let is_target = set.hash() == reading.target;
            let is_on_trial =
                is_target && reading.is_aborted() || (is_target || was_canary) && reading.canary().is_some();
            if !is_serving && (set.size() == 0 || is_on_trial) {
                set.served_until = None;
            }
        }
    }

    pub fn own_sets(&self) -> impl Iterator<Item = &Set> {
        self.sets.iter().filter(|set| set.is_own)
    }

    /// The Rollout's ReplicaSet of a version.
    pub fn set(&self, hash: &str) -> Option<&Set> {
        self.own_sets().find(|set| set.hash() == hash)
    }

    pub fn deleted_set(&self, hash: &str) -> Option<&Set> {
        self.deleted_sets.iter().rfind(|set| set.is_own && set.hash() == hash)
    }

    pub fn size_of(&self, hash: &str) -> i32 {
        self.set(hash).map_or(0, Set::size)
    }
}
