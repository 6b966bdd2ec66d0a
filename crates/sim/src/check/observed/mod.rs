//! What is so at one moment of a history, and what a controller with a lagging cache may still believe.

mod attempt;
mod config;
mod evidence;
mod gate;
mod past;
mod plugin_steps;
mod pods;
mod reading;
mod routes;
mod rules;
mod set;
mod traffic;
mod validity;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use tidegate_api::kind::{Key, Kind};
use tidegate_api::names::BLUEPRINT_PREFIX;
use tidegate_api::object::Typed;
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{Service, Workload};
use tidegate_api::template::PodTemplate;
use tidegate_api::time::Time;
use tidegate_model::cluster::{Author, Change, Stored};

pub use self::attempt::{Attempt, is_new_attempt, pause_start};
pub use self::evidence::is_probe;
pub use self::gate::{Gate, Place};
use self::past::Past;
pub use self::plugin_steps::{has_failed_plugin, next_plugin_run, plugin_phase};
use self::pods::Pod;
pub use self::reading::{Reading, Role, ceil_share, floor_share};
pub use self::rules::is_closed;
pub use self::set::Set;
pub use self::traffic::{Route, Traffic};
use self::validity::Validity;

/// For this long, the controller may not know of what others have written.
pub const LAG: Duration = Duration::from_secs(3);
/// Stored timestamps are in whole seconds.
pub const ROUNDING: Duration = Duration::from_secs(1);

pub struct Observed {
    pub now: Time,
    pub steady: Time,
    pub last_change: Time,
    pub traffic: Rc<Traffic>,
    pub attempt: Attempt,
    pub past: Past,
    pub rules: rules::Rules,
    /// Every run and Experiment that the Rollout has had.
    pub gates: Vec<Gate>,
    /// The ReplicaSets that exist, Experiments' too.
    pub sets: Vec<Set>,
    /// When a user last changed `replicas`, by the steady clock.
    pub scaled_at: Time,
    /// What `replicas` was before a user last removed it.
    pub removed_replicas: Option<i32>,
    /// When a disruption budget last refused an eviction, by the steady clock.
    pub eviction_refused_at: Time,
    deleted_sets: Vec<Set>,
    last_of_deleted: Option<Reading>,
    /// Those that a user deleted before the controller of a new Rollout could keep their template, or with the old one.
    sets_lost_unseen: Vec<String>,
    validity: Validity,
    contents: config::Contents,
    pods: Vec<Pod>,
    /// The uids of the Jobs whose pod has been running.
    started_jobs: Vec<String>,
    subject: Key,
    objects: BTreeMap<Key, Rc<Stored>>,
    /// As their users created them.
    originals: BTreeMap<Key, Rc<Stored>>,
    /// What the controller has created. It stays the controller's when a backup brings it back.
    made: BTreeSet<Key>,
    /// Each with the time that it was overtaken. The present ones come last.
    readings: Vec<(Reading, Option<Time>)>,
    /// When a user last changed a Service, a routing object or the strategy's wiring, or deleted a ReplicaSet.
    edited_at: Time,
    /// The furthest that the wall clock has been.
    latest: Time,
    /// Each jump of the wall clock: from when, to when.
    jumps: Vec<(Time, Time)>,
}

impl Observed {
    pub fn new(subject: Key) -> Self {
        let never = Time::default();
        Self {
            now: never,
            steady: never,
            last_change: never,
            traffic: Rc::default(),
            attempt: Attempt::default(),
            past: Past::default(),
            rules: rules::Rules::default(),
            gates: Vec::new(),
            sets: Vec::new(),
            scaled_at: never,
            removed_replicas: None,
            eviction_refused_at: never,
            deleted_sets: Vec::new(),
            last_of_deleted: None,
            sets_lost_unseen: Vec::new(),
            validity: Validity::default(),
            contents: Vec::new(),
            pods: Vec::new(),
            started_jobs: Vec::new(),
            subject,
            objects: BTreeMap::new(),
            originals: BTreeMap::new(),
            made: BTreeSet::new(),
            readings: Vec::new(),
            edited_at: never,
            latest: never,
            jumps: Vec::new(),
        }
    }

    pub fn move_to(&mut self, steady: Time) {
        self.now = self.now + steady.since(self.steady);
        self.latest = self.latest.max(self.now);
        self.steady = steady;
        self.readings.retain(|(_, overtaken)| overtaken.is_none_or(|at| at + LAG >= steady));
    }

    pub fn set_clock(&mut self, wall: Time) {
        if wall != self.now {
            self.jumps.push((self.now, wall));
            self.rules.jumped_at = self.steady;
        }
        (self.now, self.latest) = (wall, self.latest.max(wall));
    }

    /// The first half of taking in a change. Returns the traffic as it was.
    pub fn store(&mut self, change: &Change) -> Rc<Traffic> {
        self.move_to(change.steady);
        self.set_clock(change.at);
        self.last_change = change.steady;
        let (key, before) = (change.key(), self.traffic.clone());
        if key.kind == Kind::Pod {
            return before;
        }
        match change.after() {
            Some(object) => self.objects.insert(key.clone(), object.clone()),
            None => self.objects.remove(key),
        };
        if change.author == Author::Controller && change.before.is_none() {
            self.made.insert(key.clone());
        }
        if change.author == Author::User && change.before.is_none() && !self.made.contains(key) {
            self.originals.insert(key.clone(), change.object.clone());
        }
        let is_rewired = change.author == Author::User && reading::is_rewired(change);
        if is_rewired || (change.author != Author::Kubernetes && traffic::carries_traffic(key.kind)) {
            self.traffic = Rc::new(Traffic::read(self));
        }
        let created = self.rollout().and_then(|it| it.metadata.creation_timestamp);
        if key.kind == Kind::ReplicaSet && change.is_deletion && created.is_some_and(|at| at + LAG >= self.now) {
            self.sets_lost_unseen.push(key.name.clone());
        }
        let deleted = change.object.typed::<Rollout>().filter(|_| change.is_deletion && *key == self.subject);
        if let Some(stable) = deleted.map(|it| &it.status.stable_rs).filter(|hash| self.set(hash).is_none()) {
            // The ReplicaSets that are left may name an earlier stable version, which has been pruned.
            let pruned = self.deleted_sets.iter().map(|set| set.hash().to_owned());
            self.sets_lost_unseen.extend(pruned.chain([stable.clone()]));
        }
        let is_edit = traffic::carries_traffic(key.kind) || (key.kind == Kind::ReplicaSet && change.is_deletion);
        if is_rewired || (change.author == Author::User && is_edit) {
            self.edited_at = change.steady;
        }
        before
    }

    /// The second half, after the checkers have seen the change.
    pub fn learn(&mut self, change: &Change) {
        match change.key().kind {
            Kind::Pod => return self.learn_pod(change),
            Kind::ReplicaSet => self.learn_set(change),
            Kind::ConfigMap | Kind::Secret => self.learn_config(change),
            Kind::AnalysisRun | Kind::Experiment => self.learn_gate(change),
            Kind::Rollout | Kind::Deployment | Kind::PodTemplate => self.learn_reading(change),
            _ => {}
        }
        if change.author == Author::User {
            self.learn_validity(change.key().kind);
        }
        self.learn_past(change);
        self.learn_attempt(change);
        self.learn_rules(change);
        self.note_references();
    }

    fn learn_reading(&mut self, change: &Change) {
        let Some(stored) = self.objects.get(&self.subject).cloned() else {
            self.last_of_deleted = self.recorded().cloned().or(self.last_of_deleted.take());
            return self.readings.clear();
        };
        let Some(rollout) = stored.typed::<Rollout>() else { return };
        let before = change.before.as_ref().and_then(|before| before.typed::<Rollout>());
        if before.is_some_and(|before| before.spec.replicas != rollout.spec.replicas) {
            self.scaled_at = self.steady;
            if rollout.spec.replicas.is_none() {
                self.removed_replicas = before.and_then(|before| before.spec.replicas);
            }
        }
        // The controller's own status write shows that it had seen everything before it. A workload lags on its own.
        if change.author == Author::Controller && before.is_some_and(|before| before.status != rollout.status) {
            self.readings.clear();
        }
        for (_, overtaken) in &mut self.readings {
            overtaken.get_or_insert(self.steady);
        }
        // Whether the copies on record are the right ones is for S16 to judge.
        let template =
            self.template_of(rollout).map(|it| tidegate_api::config::as_recorded(&rollout.metadata, &it).unwrap_or(it));
        let readings = Reading::of(self, &stored, template);
        self.readings.extend(readings.map(|reading| (reading, None)));
    }

    fn template_of(&self, rollout: &Rollout) -> Option<PodTemplate> {
        let Some(workload) = &rollout.spec.workload_ref else { return rollout.spec.template.clone() };
        let kind = if workload.kind == "PodTemplate" { Kind::PodTemplate } else { Kind::Deployment };
        self.typed::<Workload>(kind, &workload.name)?.template.clone()
    }

    pub fn name(&self) -> &str {
        &self.subject.name
    }

    pub fn get(&self, kind: Kind, name: &str) -> Option<&Stored> {
        self.objects.get(&Key::new(kind, &self.subject.namespace, name)).map(|object| &**object)
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Stored> {
        let from = self.objects.range(Key::new(kind, "", "")..);
        from.take_while(move |(key, _)| key.kind == kind).map(|(_, object)| &**object)
    }

    pub fn original(&self, key: &Key) -> Option<&Stored> {
        self.originals.get(key).map(|object| &**object)
    }

    pub fn typed<T: Typed>(&self, kind: Kind, name: &str) -> Option<&T> {
        self.get(kind, name)?.typed()
    }

    pub fn rollout(&self) -> Option<&Rollout> {
        self.objects.get(&self.subject)?.typed()
    }

    pub fn service(&self, name: &str) -> Option<&Service> {
        self.typed(Kind::Service, name)
    }

    pub fn is_stable_gone_for_good(&self, reading: &Reading) -> bool {
        let (hash, annotations) = (reading.stable(), &reading.rollout().metadata.annotations);
        self.set(hash).is_none()
            && self.sets_lost_unseen.iter().any(|name| name.ends_with(hash))
            && !annotations.contains_key(&format!("{}{hash}", BLUEPRINT_PREFIX))
    }

    /// The version that a Service selects.
    pub fn selected_by(&self, name: &str) -> Option<&str> {
        self.service(name)?.hash()
    }

    /// Every way in which the controller may be reading the Rollout now.
    pub fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.readings.iter().map(|(reading, _)| reading)
    }

    pub fn may_believe(&self, holds: impl FnMut(&Reading) -> bool) -> bool {
        self.readings().any(holds)
    }

    /// The present Rollout, with the attempt that its status records.
    pub fn recorded(&self) -> Option<&Reading> {
        self.readings().filter(|reading| !reading.is_pending).last()
    }

    /// The present Rollout, with the attempt that its spec asks for.
    pub fn wanted(&self) -> Option<&Reading> {
        self.readings().last()
    }

    /// Whether the controller may not yet know where traffic goes, because of a user's edit.
    pub fn has_recent_edit(&self) -> bool {
        self.is_recent(self.edited_at)
    }

    pub fn has_clock_gone_back(&self) -> bool {
        self.jumps.iter().any(|(from, to)| to < from)
    }

    pub fn is_recent(&self, steady: Time) -> bool {
        steady + LAG >= self.steady
    }

    /// Whether a span that began at a time of the wall clock may have run out.
    pub fn has_lasted(&self, since: Time, seconds: i64) -> bool {
        // A write that arrived just after a jump may have been decided before it.
        // And a span that began before the clock was set back may have been noticed only after.
        let undo_jump = |since: Time, &(from, to): &(Time, Time)| match from < to {
            true if to <= since && since <= to + ROUNDING => from,
            false if to < since && since <= from => to,
            _ => since,
        };
        self.jumps.iter().rev().fold(since, undo_jump).plus_seconds(seconds) <= self.latest + ROUNDING
    }

    /// Whether the members of a role that exist all select the same version.
    pub fn agrees(&self, reading: &Reading, role: Role) -> bool {
        let mut members = reading.group(role).filter_map(|name| self.service(name));
        let first = members.next().map(Service::hash);
        members.all(|member| Some(member.hash()) == first)
    }
}
