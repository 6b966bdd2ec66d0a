//! Two replicas of the controller, their Lease, and what can happen to one of them.

use std::collections::BTreeMap;
use std::time::Duration;

use tidegate_api::kind::Kind;
use tidegate_api::lease::{self, Shard};
use tidegate_api::time::Time;
use tidegate_core::action::{Failure, Request};
use tidegate_engine::Election;

use super::controller::{Delivery, Process};
use super::{Recorded, World};
use crate::cluster::{Agenda, ApiServer, Author};

const LEASE_DURATION: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(super) struct Replica {
    pub process: Option<Process>,
    pub in_transit: Agenda<Delivery>,
    pub hindrance: Option<Hindrance>,
    /// What has arrived for it while it was hindered.
    pub held: Vec<Delivery>,
    pub shard: Option<Shard>,
    /// It is not started again.
    pub is_retired: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hindrance {
    /// The process stands still, and its clocks go on.
    Pause,
    /// Its requests time out, and its watches fall silent.
    Partition,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReplicaRole {
    /// The Lease's last holder, or the only replica.
    Leader,
    Standby,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LeaseEvent {
    AfterRelease,
    AfterExpiry,
    /// A leader found that its time was up.
    SteppedDown,
    /// A write arrived from a replica that did not hold an unexpired Lease.
    WriteWithoutLease,
}

/// It has a server of its own, so that renewals leave the history's lulls intact.
#[derive(Default)]
pub(super) struct Lease {
    pub server: ApiServer,
    /// By a Lease's name: the replica that last claimed it, and until when that holds.
    terms: BTreeMap<String, (usize, Time)>,
    processes: u32,
}

impl Lease {
    fn holder(&self, name: &str) -> Option<String> {
        Some(
            self.server.all(Kind::Lease).find(|it| it.key.name == name)?.json["spec"]["holderIdentity"]
                .as_str()?
                .to_owned(),
        )
    }
}

impl World {
    /// Restarts the controller as two replicas that elect a leader.
    pub fn add_standby(&mut self) -> &mut Self {
        if self.replicas.len() == 1 {
            self.replicas.push(Replica::default());
            self.end_process(0, Duration::ZERO);
            self.end_process(1, Duration::from_millis(300));
        }
        self
    }

    /// Kills the leader, which starts again after a while. Requests that it has sent still arrive.
    pub fn crash(&mut self, downtime: Duration) -> &mut Self {
        self.end_process(self.replica_in(ReplicaRole::Leader), downtime);
        self
    }

    /// As `crash`, with SIGTERM.
    pub fn terminate(&mut self, downtime: Duration) -> &mut Self {
        self.send(self.replica_in(ReplicaRole::Leader), Duration::ZERO, Delivery::Terminate(downtime));
        self
    }

    /// In the quickest way: a crash would leave a standby waiting for the Lease.
    pub fn restart(&mut self) -> &mut Self {
        if self.replicas.len() == 1 { self.crash(Duration::ZERO) } else { self.terminate(Duration::ZERO) }
    }

    pub fn hinder(&mut self, role: ReplicaRole, hindrance: Hindrance, duration: Duration) -> &mut Self {
        let nth = self.replica_in(role);
        if let Some(replica) = self.replicas.get_mut(nth).filter(|it| it.process.is_some() && it.hindrance.is_none()) {
            replica.hindrance = Some(hindrance);
            self.send(nth, duration, Delivery::Recover);
        }
        self
    }

    /// Delivers a request at once, as if a replica had sent it. This is how a test makes the controller misbehave.
    pub fn send_as(&mut self, role: ReplicaRole, request: Request) -> &mut Self {
        self.deliver(self.replica_in(role), Delivery::Request(None, request));
        self
    }

    pub fn lease_events(&self) -> &[Recorded<LeaseEvent>] {
        &self.lease_events
    }

    fn lease_name(&self) -> String {
        lease::name(&self.settings.instance_id)
    }

    fn replica_in(&self, role: ReplicaRole) -> usize {
        let leader = self.lease.terms.get(&self.lease_name()).map_or(0, |(nth, _)| *nth);
        if role == ReplicaRole::Leader { leader } else { usize::from(leader == 0) }
    }

    /// Whether an election or a hindrance keeps every replica from acting.
    pub(super) fn lacks_leader(&self) -> bool {
        let leads = |replica: &Replica| {
            let is_elected = replica.process.as_ref().is_some_and(|process| process.engine.is_leader());
            replica.hindrance.is_none() && (is_elected || self.replicas.len() == 1)
        };
        if self.replicas.iter().all(|replica| replica.shard.is_none()) {
            return !self.replicas.iter().any(leads);
        }
        let is_led = |namespace: &str| {
            self.replicas.iter().any(|it| leads(it) && it.shard.is_none_or(|shard| shard.owns(namespace)))
        };
        !self.api().all(Kind::Rollout).all(|rollout| is_led(&rollout.key.namespace))
    }

    /// For a process that is starting.
    pub(super) fn election(&mut self) -> Option<Election> {
        self.lease.processes += 1;
        (self.replicas.len() > 1).then(|| Election {
            namespace: self.settings.own_namespace.clone(),
            identity: format!("process-{}", self.lease.processes),
            lease_duration: LEASE_DURATION,
            renew_deadline: Duration::from_secs(10),
            retry_period: Duration::from_secs(2),
        })
    }

    pub(super) fn serve_lease(&mut self, nth: usize, request: &Request) -> Result<String, Failure> {
        if request.is_read() {
            return Ok(self.lease.server.handle(Author::Controller, request)?.text());
        }
        let before = self.lease.holder(&request.key.name);
        let answer = self.lease.server.handle(Author::Controller, request)?.text();
        let holder = self.lease.holder(&request.key.name).filter(|holder| !holder.is_empty());
        if let Some(before) = before.filter(|before| holder.as_ref().is_some_and(|holder| holder != before)) {
            self.note_lease_event(if before.is_empty() { LeaseEvent::AfterRelease } else { LeaseEvent::AfterExpiry });
        }
        let duration = if holder.is_some() { LEASE_DURATION } else { Duration::ZERO };
        let until = self.api().steady() + duration;
        self.lease.terms.insert(request.key.name.clone(), (nth, until));
        Ok(answer)
    }

    pub(super) fn check_lease(&mut self, nth: usize, namespace: &str) {
        let (name, now) = (self.lease_name(), self.api().steady());
        let holder = |name: &str| self.lease.terms.get(name).filter(|(_, until)| *until > now).map(|(nth, _)| *nth);
        let may_write = match self.replicas[nth].shard {
            None => self.lease.terms.is_empty() || holder(&name) == Some(nth),
            Some(shard) => {
                shard.owns(namespace)
                    && holder(&shard.lease_name(&self.settings.instance_id)) == Some(nth)
                    && holder(&name).is_some()
                    && self.lease.holder(&name) == Some(shard.joint_holder())
            }
        };
        if !may_write {
            self.note_lease_event(LeaseEvent::WriteWithoutLease);
        }
    }

    pub(super) fn note_lease_event(&mut self, what: LeaseEvent) {
        let (at, version, object) = (self.now(), self.api().version(), self.subject.clone());
        self.lease_events.push(Recorded { at, version, object, what });
    }
}
