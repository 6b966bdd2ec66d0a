//! The Leases that a controller needs before it may act.
//!
//! Without shards that is the controller's Lease. A shard needs one of its own, and also holds the controller's Lease
//! together with the other shards of its count. That keeps out a controller with any other split, or with none.

use tidegate_api::kind::Key;
use tidegate_api::lease::{self, Shard};
use tidegate_api::time::Time;
use tidegate_core::action::{Failure, Request};

use super::{Candidate, Election, News};
use crate::answer::Answer;
use crate::io::Now;
use crate::store::Progress;

pub struct Candidacy {
    own: Candidate,
    /// It is never released, since the others may still rely on it.
    joint: Option<Candidate>,
}

impl Candidacy {
    pub fn new(election: Election, instance_id: &str, shard: Option<Shard>) -> Self {
        let name = lease::name(instance_id);
        let joint = shard.map(|shard| {
            let election = Election { identity: shard.joint_holder(), ..election.clone() };
            Candidate { is_joint: true, ..Candidate::for_lease(election, &name) }
        });
        Self { own: Candidate::for_lease(election, &shard.map_or(name, |it| it.lease_name(instance_id))), joint }
    }

    fn all(&self) -> impl Iterator<Item = &Candidate> {
        self.joint.iter().chain([&self.own])
    }

    fn may_stand(&self) -> bool {
        self.joint.as_ref().is_none_or(Candidate::is_leader)
    }

    pub fn is_leader(&self) -> bool {
        self.all().all(Candidate::is_leader)
    }

    pub fn is_in_doubt(&self) -> bool {
        self.all().any(Candidate::is_in_doubt)
    }

    pub fn doubt(&mut self, now: Time) {
        self.joint.iter_mut().chain([&mut self.own]).for_each(|candidate| candidate.doubt(now));
    }

    pub fn problem(&self) -> Option<&str> {
        self.all().find_map(Candidate::problem)
    }

    pub fn deadline(&self) -> Option<Time> {
        self.all().filter_map(Candidate::deadline).min().filter(|_| self.is_leader())
    }

    pub fn has_lost(&self, now: Now) -> bool {
        self.own.is_leader() && (!self.may_stand() || self.all().any(|candidate| candidate.has_lost(now)))
    }

    pub fn next_tick(&self) -> Option<Time> {
        let own = self.own.next_tick().filter(|_| self.may_stand());
        own.into_iter().chain(self.joint.as_ref().and_then(Candidate::next_tick)).min()
    }

    /// Another split may act before a shard's next leader does, so a shard's progress would prove nothing.
    pub fn resign(&mut self, progress: impl FnOnce() -> Progress) -> bool {
        if self.joint.is_some() { self.own.resign(Progress::new) } else { self.own.resign(progress) }
    }

    pub fn next_request(&mut self, now: Now) -> Option<Request> {
        // A standby has done nothing that rested on it, and can simply wait for it again.
        if let Some(joint) = self.joint.as_mut().filter(|joint| joint.has_lost(now)) {
            (joint.renewed_at, joint.is_deposed, joint.should_write) = (None, false, false);
        }
        let joint = self.joint.as_mut().and_then(|joint| joint.next_request(now));
        joint.or_else(|| if self.may_stand() { self.own.next_request(now) } else { None })
    }

    pub fn answered(&mut self, lease: &Key, result: Result<Answer, Failure>, now: Time) -> Option<News> {
        match self.joint.as_mut().filter(|joint| joint.key() == lease) {
            Some(joint) => joint.answered(result, now).filter(|news| !matches!(news, News::Elected(_))),
            None => self.own.answered(result, now),
        }
    }
}
