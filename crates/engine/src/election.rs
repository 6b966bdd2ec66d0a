//! Leader election on the Lease that Argo Rollouts uses, so that the two controllers exclude each other too.

use std::time::Duration;

use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::meta::Meta;
use tidegate_api::time::Time;
use tidegate_core::patch;
use tidegate_core::step::{Failure, Request, Verb};

use crate::io::Log;

const LEASE_NAME: &str = "argo-rollouts-controller-lock";

#[derive(Clone, Debug)]
pub struct Election {
    pub namespace: String,
    pub identity: String,
    pub lease_duration: Duration,
    /// A leader that has not renewed for this long stops. It must be shorter than the lease.
    pub renew_deadline: Duration,
    pub retry_period: Duration,
}

enum Sent {
    Read,
    Claim { at: Time },
}

pub struct Candidate {
    election: Election,
    key: Key,
    /// The Lease as last read or written, and since when by our own clock; others' clocks are never trusted.
    lease: Option<(Value, Time)>,
    should_claim: bool,
    sent: Option<Sent>,
    next_try: Time,
    /// When the last claim that succeeded was sent.
    renewed_at: Option<Time>,
    is_deposed: bool,
    last_problem: Option<String>,
}

impl Candidate {
    pub fn new(election: Election, instance_id: &str) -> Self {
        let name = if instance_id.is_empty() { LEASE_NAME.to_owned() } else { format!("{LEASE_NAME}-{instance_id}") };
        Self {
            key: Key::new(Kind::Lease, &election.namespace, &name),
            election,
            lease: None,
            should_claim: false,
            sent: None,
            next_try: Time::default(),
            renewed_at: None,
            is_deposed: false,
            last_problem: None,
        }
    }

    pub fn is_leader(&self) -> bool {
        self.renewed_at.is_some()
    }

    fn deadline(&self) -> Option<Time> {
        self.renewed_at.map(|renewed_at| renewed_at + self.election.renew_deadline)
    }

    pub fn has_lost(&self, now: Time) -> bool {
        self.is_deposed || self.deadline().is_some_and(|deadline| deadline <= now)
    }

    pub fn next_tick(&self) -> Option<Time> {
        self.sent.is_none().then_some(self.next_try).into_iter().chain(self.deadline()).min()
    }

    pub fn next_request(&mut self, now: Time) -> Option<Request> {
        let is_early = now < self.next_try && self.next_try <= now + self.election.retry_period;
        if self.sent.is_some() || is_early {
            return None;
        }
        self.sent = Some(if self.should_claim { Sent::Claim { at: now } } else { Sent::Read });
        Some(if self.should_claim { self.claim(now) } else { Request::get(self.key.clone()) })
    }

    fn claim(&self, now: Time) -> Request {
        let mut spec = json!({
            "holderIdentity": self.election.identity,
            "leaseDurationSeconds": self.election.lease_duration.as_secs(),
            "renewTime": now.with_microseconds(),
        });
        if !self.is_leader() {
            let transitions = self.lease.as_ref().and_then(|(lease, _)| lease["spec"]["leaseTransitions"].as_i64());
            spec["leaseTransitions"] = transitions.map_or(0, |count| count + 1).into();
            spec["acquireTime"] = now.with_microseconds().into();
        }
        let Some((lease, _)) = &self.lease else {
            let metadata =
                Meta { name: self.key.name.clone(), namespace: self.key.namespace.clone(), ..Meta::default() };
            return patch::create(Kind::Lease, &metadata, json!({"spec": spec})).request;
        };
        let body = json!({"metadata": {"resourceVersion": lease["metadata"]["resourceVersion"]}, "spec": spec});
        Request { key: self.key.clone(), verb: Verb::MergePatch(body) }
    }

    pub fn answered(&mut self, result: Result<String, Failure>, now: Time) -> Option<Log> {
        let sent = self.sent.take()?;
        self.next_try = now + self.election.retry_period;
        self.should_claim = false;
        let log = |is_warning, message| Log { is_warning, object: self.key.clone(), message };
        match (sent, result.map(|body| serde_json::from_str::<Value>(&body).unwrap_or_default())) {
            (Sent::Claim { at }, Ok(lease)) => {
                (self.lease, self.should_claim, self.last_problem) = (Some((lease, now)), true, None);
                return self.renewed_at.replace(at).is_none().then(|| log(false, "became the leader".to_owned()));
            }
            (Sent::Read, Ok(lease)) => self.saw(lease, now),
            (Sent::Read, Err(failure)) if failure.is_not_found() => {
                (self.lease, self.should_claim, self.next_try) = (None, true, now);
            }
            (_, Err(failure)) if failure.code != 409 && self.last_problem.as_ref() != Some(&failure.message) => {
                let log = log(true, format!("cannot take part in the leader election: {failure}"));
                self.last_problem = Some(failure.message);
                return Some(log);
            }
            (_, Err(_)) => {}
        }
        None
    }

    fn saw(&mut self, lease: Value, now: Time) {
        let unchanged = self.lease.take().filter(|(known, _)| known["spec"] == lease["spec"]);
        let since = unchanged.map_or(now, |(_, since)| since);
        let holder = lease["spec"]["holderIdentity"].as_str().unwrap_or_default();
        let seconds = lease["spec"]["leaseDurationSeconds"].as_u64();
        let has_expired = since + seconds.map_or(self.election.lease_duration, Duration::from_secs) <= now;
        let is_anothers = !holder.is_empty() && holder != self.election.identity;
        self.is_deposed = is_anothers && self.is_leader();
        if !is_anothers || has_expired {
            (self.should_claim, self.next_try) = (true, now);
        }
        self.lease = Some((lease, since));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn candidate() -> Candidate {
        let seconds = Duration::from_secs;
        let election = Election {
            namespace: "system".into(),
            identity: "us".into(),
            lease_duration: seconds(15),
            renew_deadline: seconds(10),
            retry_period: seconds(2),
        };
        Candidate::new(election, "")
    }

    fn at(seconds: i64) -> Time {
        Time::default().plus_seconds(seconds)
    }

    /// Answers the request that is due with a Lease of this holder. Returns whether the request was a claim.
    fn exchange(candidate: &mut Candidate, second: i64, holder: &str, renewed: i64) -> bool {
        let request = candidate.next_request(at(second)).unwrap();
        let spec = json!({"holderIdentity": holder, "leaseDurationSeconds": 15, "renewTime": at(renewed)});
        candidate.answered(Ok(json!({"spec": spec}).to_string()), at(second));
        !request.is_read()
    }

    #[test]
    fn a_lease_is_taken_only_after_a_whole_duration_without_renewal() {
        let mut standby = candidate();
        for (second, renewed) in [(0, -100), (14, -90), (28, -90), (30, -90)] {
            assert!(!exchange(&mut standby, second, "them", renewed));
        }
        assert!(exchange(&mut standby, 30, "us", 30));
        assert!(standby.is_leader());
    }

    #[test]
    fn a_leader_that_cannot_renew_stops_before_its_lease_ends() {
        let mut leader = candidate();
        exchange(&mut leader, 0, "", 0);
        exchange(&mut leader, 0, "us", 0);
        assert!(leader.next_request(at(2)).is_some());
        assert_eq!(leader.next_tick(), Some(at(10)));
        assert!(!leader.has_lost(at(9)) && leader.has_lost(at(10)));
    }
}
