//! Leader election on the Lease that Argo Rollouts uses, so that the two controllers exclude each other too.

mod candidacy;

use std::time::Duration;

use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::meta::Meta;
use tidegate_api::time::Time;
use tidegate_core::action::{Failure, Request, Verb};
use tidegate_core::patch;

pub use self::candidacy::Candidacy;
use crate::answer::{Answer, without_effect};
use crate::io::{Log, Now};
use crate::store::Progress;

/// On a released Lease: how far its last holder's cache had got, so that the next knows whether its own will do.
const HANDOVER: &str = "tidegate/handover";
/// A standby looks at least this often, so that a released Lease does not lie idle.
const LONGEST_LOOK: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub struct Election {
    pub namespace: String,
    pub identity: String,
    pub lease_duration: Duration,
    /// A leader that has not renewed for this long stops. It must be shorter than the lease.
    pub renew_deadline: Duration,
    pub retry_period: Duration,
}

#[derive(Clone, Copy)]
enum Sent {
    Read,
    Claim { at: Now },
    Release,
}

pub enum News {
    /// With the predecessor's progress, which is empty unless it released the Lease and said.
    Elected(Progress),
    Problem(Log),
    /// The Lease is older than when it was last seen, so etcd has been restored.
    Rewound,
}

/// One replica's side of the election. Send what `next_request` gives, and hand each result to `answered`.
pub struct Candidate {
    election: Election,
    key: Key,
    /// The Lease as last read or written, and since when by our steady clock; others' clocks are never trusted.
    lease: Option<(Value, Time)>,
    is_lease_absent: bool,
    /// Several processes have this identity, and renew the Lease side by side.
    is_joint: bool,
    should_write: bool,
    sent: Option<Sent>,
    next_try: Time,
    /// When the last claim that succeeded was sent.
    renewed_at: Option<Now>,
    /// A restore of etcd may have given the Lease to another at this time. Only a later renewal shows that it has not.
    in_doubt_since: Option<Time>,
    is_deposed: bool,
    /// Set once we want out.
    handover: Option<Progress>,
    is_released: bool,
    read_problem: Option<String>,
    write_problem: Option<String>,
}

impl Candidate {
    pub fn for_lease(election: Election, name: &str) -> Self {
        Self {
            key: Key::new(Kind::Lease, &election.namespace, name),
            election,
            lease: None,
            is_lease_absent: false,
            is_joint: false,
            should_write: false,
            sent: None,
            next_try: Time::default(),
            renewed_at: None,
            in_doubt_since: None,
            is_deposed: false,
            handover: None,
            is_released: false,
            read_problem: None,
            write_problem: None,
        }
    }

    pub fn key(&self) -> &Key {
        &self.key
    }

    pub fn is_leader(&self) -> bool {
        self.renewed_at.is_some()
    }

    pub fn is_in_doubt(&self) -> bool {
        self.in_doubt_since.is_some()
    }

    pub fn doubt(&mut self, now: Time) {
        (self.in_doubt_since, self.next_try) = (Some(now), now);
    }

    /// Why a standby could not take over.
    pub fn problem(&self) -> Option<&str> {
        self.read_problem.as_deref().or(self.write_problem.as_deref()).filter(|_| !self.is_leader())
    }

    /// Until when a leader may write, by the steady clock.
    pub fn deadline(&self) -> Option<Time> {
        self.renewed_at.map(|renewed_at| renewed_at.steady + self.election.renew_deadline)
    }

    /// Either clock can say so: the wall clock may be set back, and the steady one stands still in a suspended machine.
    pub fn has_lost(&self, now: Now) -> bool {
        let silence = |at: Now| now.steady.since(at.steady).max(now.wall.since(at.wall));
        self.is_deposed || self.renewed_at.is_some_and(|at| silence(at) >= self.election.renew_deadline)
    }

    /// By the steady clock.
    pub fn next_tick(&self) -> Option<Time> {
        self.sent.is_none().then_some(self.next_try).into_iter().chain(self.deadline()).min()
    }

    /// Call it only once nothing more will be written. Returns whether the Lease is no longer our concern.
    pub fn resign(&mut self, progress: impl FnOnce() -> Progress) -> bool {
        if self.handover.is_none() {
            (self.handover, self.next_try) = (Some(progress()), Time::default());
        }
        self.is_released || !self.is_leader() && !matches!(self.sent, Some(Sent::Claim { .. }))
    }

    pub fn next_request(&mut self, now: Now) -> Option<Request> {
        if self.sent.is_some() || now.steady < self.next_try {
            return None;
        }
        let (sent, request) = match &self.handover {
            _ if !self.should_write => (Sent::Read, Request::get(self.key.clone())),
            None => (Sent::Claim { at: now }, self.claim(now.wall)),
            Some(progress) => (Sent::Release, self.release(progress)),
        };
        self.sent = Some(sent);
        Some(request)
    }

    fn lease(&self) -> &Value {
        self.lease.as_ref().map_or(&Value::Null, |(lease, _)| lease)
    }

    fn claim(&self, now: Time) -> Request {
        if self.is_joint && !self.is_lease_absent && holder(self.lease()) == self.election.identity {
            return self.renew_jointly(now);
        }
        let mut spec = json!({
            "holderIdentity": self.election.identity,
            "leaseDurationSeconds": self.election.lease_duration.as_secs(),
            "renewTime": now.with_microseconds(),
        });
        if !self.is_leader() {
            let transitions = self.lease()["spec"]["leaseTransitions"].as_i64();
            spec["leaseTransitions"] = transitions.map_or(0, |count| count.saturating_add(1)).into();
            spec["acquireTime"] = now.with_microseconds().into();
        }
        self.write(spec, None)
    }

    /// The others keep changing its version, so this tests only what it relies on. The longest duration is safe for all.
    fn renew_jointly(&self, now: Time) -> Request {
        let seconds = &self.lease()["spec"]["leaseDurationSeconds"];
        let longest = seconds.as_u64().unwrap_or(0).max(self.election.lease_duration.as_secs());
        let operations = json!([
            {"op": "test", "path": "/spec/holderIdentity", "value": self.election.identity},
            {"op": "test", "path": "/spec/leaseDurationSeconds", "value": seconds},
            {"op": "add", "path": "/spec/leaseDurationSeconds", "value": longest},
            {"op": "add", "path": "/spec/renewTime", "value": now.with_microseconds()},
        ]);
        Request { key: self.key.clone(), verb: Verb::JsonPatch(operations) }
    }

    /// An empty holder is what client-go takes for a released Lease, too.
    fn release(&self, progress: &Progress) -> Request {
        let handover = json!({"term": self.lease()["spec"]["leaseTransitions"], "progress": progress});
        self.write(json!({"holderIdentity": "", "leaseDurationSeconds": 1}), Some(handover.to_string()))
    }

    fn write(&self, spec: Value, handover: Option<String>) -> Request {
        if self.is_lease_absent {
            let metadata =
                Meta { name: self.key.name.clone(), namespace: self.key.namespace.clone(), ..Meta::default() };
            return patch::create(Kind::Lease, &metadata, json!({"spec": spec})).request;
        }
        let version = &self.lease()["metadata"]["resourceVersion"];
        let metadata = json!({"resourceVersion": version, "annotations": {HANDOVER: handover}});
        Request { key: self.key.clone(), verb: Verb::MergePatch(json!({"metadata": metadata, "spec": spec})) }
    }

    /// A controller that held the Lease in between has left the note where it was, but has counted another term.
    fn inherited_progress(&self) -> Option<Progress> {
        let lease = self.lease();
        let mut note: Value = serde_json::from_str(lease["metadata"]["annotations"][HANDOVER].as_str()?).ok()?;
        let is_current = holder(lease).is_empty() && note["term"] == lease["spec"]["leaseTransitions"];
        serde_json::from_value(note.get_mut("progress").filter(|_| is_current)?.take()).ok()
    }

    pub fn answered(&mut self, result: Result<Answer, Failure>, now: Time) -> Option<News> {
        let sent = self.sent.take()?;
        let known = self.lease()["metadata"]["resourceVersion"].as_str().and_then(|text| text.parse::<u64>().ok());
        let is_rewound = result.as_ref().is_ok_and(|answer| answer.version.is_some() && answer.version < known);
        let result = result.and_then(|answer| {
            let lease: Value = serde_json::from_str(&answer.body).unwrap_or_default();
            // The others go by what is stored, so a claim that left the Lease as it was has renewed nothing.
            let has_no_effect = matches!(sent, Sent::Claim { .. })
                && (holder(&lease) != self.election.identity || answer.version.is_some() && answer.version == known);
            if has_no_effect { Err(without_effect()) } else { Ok(lease) }
        });
        let leads = self.is_leader() || matches!((sent, &result), (Sent::Claim { .. }, Ok(_)));
        let pause = self.election.retry_period;
        self.next_try = now + if leads { pause } else { pause.min(LONGEST_LOOK) };
        self.should_write = false;
        match (sent, result) {
            (Sent::Claim { at }, Ok(lease)) => {
                let is_new = self.renewed_at.replace(at).is_none();
                let news = is_new.then(|| News::Elected(self.inherited_progress().unwrap_or_default()));
                (self.lease, self.is_lease_absent) = (Some((lease, now)), false);
                (self.should_write, self.write_problem) = (true, None);
                self.in_doubt_since.take_if(|since| *since <= at.steady);
                if self.handover.is_some() || self.is_in_doubt() {
                    self.next_try = now;
                }
                return news;
            }
            (Sent::Release, Ok(_)) => self.is_released = true,
            (Sent::Read, Ok(lease)) => self.saw(Some(lease), now),
            (Sent::Read, Err(failure)) if failure.is_not_found() => self.saw(None, now),
            (_, Err(failure)) if failure.code == 409 || self.is_joint && failure.code == 422 => {}
            (_, Err(failure)) => return self.failed(sent, failure),
        }
        is_rewound.then_some(News::Rewound)
    }

    fn failed(&mut self, sent: Sent, failure: Failure) -> Option<News> {
        // Then it has to expire.
        self.is_released |= self.handover.is_some() && !matches!(sent, Sent::Claim { .. });
        let message = format!("cannot take part in the leader election: {failure}");
        let known = if matches!(sent, Sent::Read) { &mut self.read_problem } else { &mut self.write_problem };
        let is_news = known.replace(message.clone()).as_ref() != Some(&message);
        is_news.then(|| News::Problem(Log { is_warning: true, object: self.key.clone(), message }))
    }

    /// The holder of a Lease that somebody has deleted does not know yet, so it gets its time too.
    fn saw(&mut self, found: Option<Value>, now: Time) {
        let was_absent = std::mem::replace(&mut self.is_lease_absent, found.is_none());
        let (lease, since) = match (found, self.lease.take()) {
            (Some(lease), Some((known, since))) if known["spec"] == lease["spec"] => (lease, since),
            (Some(lease), _) => (lease, now),
            (None, Some((known, since))) => (known, if was_absent { since } else { now }),
            (None, None) => (Value::Null, now),
        };
        let seconds = lease["spec"]["leaseDurationSeconds"].as_u64();
        let expiry = since + seconds.map_or(self.election.lease_duration, Duration::from_secs);
        let is_ours = holder(&lease) == self.election.identity;
        self.is_deposed = self.is_leader() && !is_ours;
        let free_from = if is_ours || holder(&lease).is_empty() { now } else { expiry.max(now) };
        (self.should_write, self.next_try) = (free_from == now, self.next_try.min(free_from));
        // Another has managed to write it, so whatever kept us from that may be over.
        self.write_problem.take_if(|_| free_from > now);
        (self.lease, self.read_problem) = (Some((lease, since)), None);
    }
}

fn holder(lease: &Value) -> &str {
    lease["spec"]["holderIdentity"].as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests;
