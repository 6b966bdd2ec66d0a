//! The API server with everything that reacts to it, on a virtual clock.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use tidegate_api::kind::{Key, Kind};
use tidegate_api::time::Time;

use super::{Agenda, ApiServer, Author, Autoscaler, Behaviour, Change, Data, SelfHeal, Stored};

#[derive(Default)]
pub struct Cluster {
    pub api: ApiServer,
    pub behaviour: Behaviour,
    pub self_heal: Option<SelfHeal>,
    /// By the Rollout that each scales.
    pub(super) autoscalers: BTreeMap<Key, Autoscaler>,
    agenda: Agenda<Task>,
    /// Objects whose controller is about to look at them.
    queued: BTreeSet<Key>,
    changes_seen: usize,
}

/// All that a restore of etcd brings back.
pub struct Snapshot {
    data: Data,
    agenda: Agenda<Task>,
    queued: BTreeSet<Key>,
}

#[derive(Clone)]
pub(super) enum Task {
    Sync(Key),
    /// A pod has been ready for `minReadySeconds`, or one that was refused is tried again.
    Recount(Key),
    EndGrace(Rc<Stored>),
    Heal(Key),
    SetReady {
        pod: Rc<Stored>,
        is_ready: bool,
    },
    FinishJob {
        job: Rc<Stored>,
        is_success: bool,
    },
    CollectGarbage {
        owner_uid: String,
    },
}

impl Cluster {
    /// When something next happens without outside help, by the steady clock.
    pub fn next_event(&mut self) -> Option<Time> {
        self.notice_changes();
        self.agenda.next_time()
    }

    /// Lets time pass, up to a time of the steady clock.
    pub fn advance_to(&mut self, steady: Time) {
        while let Some(next) = self.next_event().filter(|next| *next <= steady) {
            self.api.steady = self.api.steady.max(next);
            if let Some(task) = self.agenda.pop_due(next) {
                self.perform(task);
            }
        }
        self.api.steady = self.api.steady.max(steady);
    }

    /// Reacts to the changes before it forgets them.
    pub fn take_history(&mut self) -> Vec<Change> {
        self.notice_changes();
        self.changes_seen = 0;
        self.api.take_history()
    }

    /// Sets every wall clock forward or back.
    pub fn jump_clock(&mut self, millis: i64) {
        self.api.clock_offset_millis += millis;
    }

    /// Gives a Rollout an autoscaler, changes it, or takes it away.
    pub fn set_autoscaler(&mut self, rollout: &Key, autoscaler: Option<Autoscaler>) {
        self.declare_autoscaler(rollout, autoscaler);
        self.autoscalers.remove(rollout);
        self.autoscalers.extend(autoscaler.map(|autoscaler| (rollout.clone(), autoscaler)));
        self.wake_autoscalers();
    }

    fn wake_autoscalers(&mut self) {
        for (rollout, autoscaler) in self.autoscalers.clone() {
            self.enqueue(rollout, autoscaler.period);
        }
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.notice_changes();
        Snapshot { data: self.api.data(), agenda: self.agenda.clone(), queued: self.queued.clone() }
    }

    /// Kubernetes' controllers go on from where they were. A model pod is only an object, so it goes back too.
    pub fn restore(&mut self, Snapshot { data, agenda, queued }: Snapshot) {
        self.api.restore(data);
        (self.agenda, self.queued, self.changes_seen) = (agenda, queued, self.api.history().len());
    }

    pub(super) fn schedule(&mut self, delay: Duration, task: Task) {
        self.agenda.add(self.api.steady + delay, task);
    }

    fn notice_changes(&mut self) {
        while let Some(change) = self.api.history().get(self.changes_seen).cloned() {
            self.changes_seen += 1;
            self.notice(&change);
        }
    }

    fn notice(&mut self, change: &Change) {
        let (key, reaction) = (change.key(), self.behaviour.reaction);
        if matches!(key.kind, Kind::Pod | Kind::Rollout) {
            self.wake_autoscalers();
        }
        let tool = self.self_heal.as_ref().filter(|tool| tool.manifests.contains_key(key));
        if let Some(delay) = tool.map(|tool| tool.delay).filter(|_| change.author == Author::Controller) {
            self.schedule(delay, Task::Heal(key.clone()));
        }
        // A controller whose cache lags can still create something for an owner that is gone.
        let owner_uid = &change.object.owner_uid;
        let is_created = change.author == Author::Controller && change.before.is_none();
        if is_created && !owner_uid.is_empty() && !self.api.has_uid(owner_uid) {
            self.schedule(reaction, Task::CollectGarbage { owner_uid: owner_uid.clone() });
        }
        if key.kind == Kind::Pod {
            if change.object.is_terminating() && change.before.as_ref().is_some_and(|pod| !pod.is_terminating()) {
                self.schedule(self.api.pod_grace, Task::EndGrace(change.object.clone()));
            }
            let owner = &change.object.json["metadata"]["ownerReferences"][0];
            let kind = [Kind::ReplicaSet, Kind::StatefulSet, Kind::DaemonSet]
                .into_iter()
                .find(|it| owner["kind"] == it.name());
            if let Some((kind, name)) = kind.zip(owner["name"].as_str()) {
                self.enqueue(Key::new(kind, &key.namespace, name), reaction);
            }
        } else if key.kind == Kind::Node {
            let sets: Vec<_> = self.api.all(Kind::DaemonSet).map(|set| set.key.clone()).collect();
            sets.into_iter().for_each(|set| self.enqueue(set, reaction));
        } else if change.is_deletion {
            self.schedule(reaction, Task::CollectGarbage { owner_uid: change.object.uid.clone() });
        } else if change.author != Author::Kubernetes {
            let delay = match key.kind {
                Kind::ReplicaSet | Kind::StatefulSet | Kind::DaemonSet => Some(reaction),
                Kind::Job => change.before.is_none().then_some(reaction),
                Kind::HttpRoute | Kind::GrpcRoute | Kind::TcpRoute | Kind::TlsRoute => self.behaviour.gateway,
                _ => None,
            };
            if let Some(delay) = delay {
                self.enqueue(key.clone(), delay);
            }
        }
    }

    fn enqueue(&mut self, key: Key, delay: Duration) {
        if self.queued.insert(key.clone()) {
            self.schedule(delay, Task::Sync(key));
        }
    }

    fn perform(&mut self, task: Task) {
        match task {
            Task::Sync(key) => {
                self.queued.remove(&key);
                let Some(object) = self.api.get(&key).cloned() else { return };
                match key.kind {
                    Kind::ReplicaSet => self.sync_replica_set(&object),
                    Kind::StatefulSet => self.sync_stateful_set(&object),
                    Kind::DaemonSet => self.sync_daemon_set(&object),
                    Kind::Job => self.start_job(&object),
                    Kind::Rollout => self.autoscale(&key),
                    _ => self.report_on_route(&object),
                }
            }
            Task::Recount(key) => self.enqueue(key, Duration::ZERO),
            Task::SetReady { pod, is_ready } if self.still_exists(&pod) => self.set_ready(&pod.key, is_ready),
            Task::FinishJob { job, is_success } if self.still_exists(&job) => self.finish_job(&job.key, is_success),
            Task::EndGrace(pod) if self.still_exists(&pod) => self.api.end_grace(&pod.key),
            Task::SetReady { .. } | Task::FinishJob { .. } | Task::EndGrace(_) => {}
            Task::Heal(key) => self.heal(&key),
            Task::CollectGarbage { owner_uid } => {
                let orphans: Vec<_> = self.api.owned_by(&owner_uid).cloned().collect();
                for orphan in orphans {
                    self.api.remove(Author::Kubernetes, &orphan.key);
                }
            }
        }
    }

    fn still_exists(&self, object: &Stored) -> bool {
        self.api.get(&object.key).is_some_and(|present| present.uid == object.uid)
    }
}
