//! One write of the controller, as the safety checkers see it.

use tidegate_api::kind::Kind;
use tidegate_api::object::Typed;
use tidegate_api::rollout::{Rollout, RolloutStatus};
use tidegate_api::summary::{ReplicaSet, Service};
use tidegate_model::cluster::Change;
use tidegate_model::world::Disturbance;

use super::observed::{Observed, Reading, Set, Traffic, is_new_attempt};

pub struct Write<'a> {
    /// Its objects and traffic include the write. What it has learnt of sets, gates and the attempt does not.
    pub observed: &'a Observed,
    pub change: &'a Change,
    pub traffic_before: &'a Traffic,
    pub disturbances: &'a [Disturbance],
}

/// A write of the subject's status. It must carry a precondition, so it is judged by the exact state before it.
pub struct StatusWrite<'a> {
    pub rollout: &'a Rollout,
    pub old: &'a RolloutStatus,
    pub new: &'a RolloutStatus,
    pub starts_attempt: bool,
    /// The Rollout before the write, with the target after it.
    pub reading: Reading,
}

pub struct ServiceMove<'a> {
    pub service: &'a Service,
    pub name: &'a str,
    pub from: Option<&'a str>,
    pub to: &'a str,
}

pub struct Resize<'a> {
    pub set: &'a Set,
    pub from: i32,
    pub to: i32,
}

/// A route gives a version more of its traffic than before.
pub struct Rise<'a> {
    pub route: &'a str,
    pub hash: &'a str,
    pub share: i32,
    pub total: i32,
}

impl<'a> Write<'a> {
    pub fn kind(&self) -> Kind {
        self.change.key().kind
    }

    pub fn before<T: Typed>(&self) -> Option<&'a T> {
        self.change.before.as_ref()?.typed()
    }

    pub fn after<T: Typed>(&self) -> Option<&'a T> {
        self.change.after()?.typed()
    }

    /// Whether the controller was hindered just before it.
    pub fn follows_a_fault(&self) -> bool {
        self.disturbances.iter().any(|it| it.from <= self.change.steady && self.observed.is_recent(it.until))
    }

    pub fn is_creation(&self) -> bool {
        self.change.before.is_none()
    }

    pub fn status(&self) -> Option<StatusWrite<'a>> {
        let (before, rollout) = self.before::<Rollout>().zip(self.after::<Rollout>())?;
        let (old, new) = (&before.status, &rollout.status);
        if old == new {
            return None;
        }
        let starts_attempt = is_new_attempt(old, new);
        let mut reading = self.observed.recorded()?.clone();
        reading.target.clone_from(&new.current_pod_hash);
        reading.is_pending = starts_attempt;
        Some(StatusWrite { rollout, old, new, starts_attempt, reading })
    }

    pub fn service_move(&self) -> Option<ServiceMove<'a>> {
        let (before, service) = self.before::<Service>().zip(self.after::<Service>())?;
        let to = service.hash().filter(|to| before.hash() != Some(to))?;
        Some(ServiceMove { service, name: &service.metadata.name, from: before.hash(), to })
    }

    /// A deletion is a resize to nothing.
    pub fn resize(&self) -> Option<Resize<'a>> {
        let from = self.before::<ReplicaSet>()?.size;
        let to = self.after::<ReplicaSet>().map_or(0, |set| set.size);
        let set = self.observed.sets.iter().find(|set| set.uid() == self.change.object.uid)?;
        (from != to).then_some(Resize { set, from, to })
    }

    pub fn rises(&self) -> Vec<Rise<'a>> {
        let mut rises: Vec<Rise<'a>> = Vec::new();
        if std::ptr::eq(self.traffic_before, &*self.observed.traffic) || self.kind() == Kind::Rollout {
            return rises;
        }
        for route in &self.observed.traffic.routes {
            let Some(before) = self.traffic_before.routes.iter().find(|it| it.name == route.name) else { continue };
            for hash in route.legs.iter().filter_map(|leg| leg.hash()) {
                // An end without a hash reached every version, so pinning it brings no new traffic.
                let had = before.share_of(hash) + before.unpinned_share();
                let (share, total) = (route.share_of(hash), route.whole());
                let is_known = rises.iter().any(|rise| rise.route == route.name && rise.hash == hash);
                if !is_known && i64::from(share) * i64::from(before.whole()) > i64::from(had) * i64::from(total) {
                    rises.push(Rise { route: &route.name, hash, share, total });
                }
            }
        }
        rises
    }
}
