//! The controller's process: the production engine, with the model in place of a Kubernetes client.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use tidegate_api::kind::{Key, Kind};
use tidegate_api::object::Object;
use tidegate_api::time::Time;
use tidegate_core::action::{Failure, Request, Verb};
use tidegate_core::call::{Answer, Query};
use tidegate_engine::io::{CallId, Continuity, Feed, Input, Now, Output, RequestId};
use tidegate_engine::{Config, Engine, WatchScope};

use super::replicas::Replica;
use super::{FaultEffect, Hindrance, LeaseEvent, Permission, Recorded, World};
use crate::cluster::{ADMITTED, Author, LabelQuery, Response, Stored, stored_kind};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_secs(1);
const PAGE: &str = "<html>Down for maintenance</html>";
const NOTICEABLE_LAG: Duration = Duration::from_millis(100);

pub(super) struct Process {
    pub engine: Engine,
    watches: BTreeMap<Feed, Watch>,
    calls: BTreeSet<CallId>,
    pub changes_sent: usize,
    /// How long it stays away once it has ended by itself.
    downtime: Duration,
}

struct Watch {
    query: LabelQuery,
    /// The version of its list. `None` while it has none.
    from: Option<u64>,
    /// Events keep their order when the lag shrinks.
    last_arrival: Time,
}

pub(super) enum Delivery {
    Start,
    /// SIGTERM, with the downtime.
    Terminate(Duration),
    /// A hindrance ends.
    Recover,
    /// To the API server. There is no id once its sender has died.
    Request(Option<RequestId>, Request),
    List(Feed),
    /// A watch that broke tries to go on from this version.
    Resume(Feed, u64),
    Event {
        feed: Feed,
        object: Rc<Stored>,
        is_deletion: bool,
    },
    Response(RequestId, Result<String, Failure>),
    Reply(CallId, Result<Answer, String>),
}

impl Delivery {
    fn is_of_watch(&self, watched: &Feed) -> bool {
        matches!(self, Self::List(feed) | Self::Resume(feed, _) | Self::Event { feed, .. } if feed == watched)
    }

    fn is_held_up_by(&self, hindrance: Hindrance) -> bool {
        match self {
            Self::Start | Self::Recover | Self::Request(..) => false,
            Self::List(_) | Self::Resume(..) | Self::Event { .. } => true,
            Self::Terminate(_) | Self::Response(..) | Self::Reply(..) => hindrance == Hindrance::Pause,
        }
    }
}

impl World {
    /// Another starts after a while. Requests that it has sent still arrive.
    pub(super) fn end_process(&mut self, nth: usize, downtime: Duration) {
        let Replica { shard, is_retired, in_transit: mut remaining, .. } = std::mem::take(&mut self.replicas[nth]);
        self.replicas[nth] = Replica { shard, is_retired, ..Replica::default() };
        let mut restart = self.api().steady() + downtime;
        while let Some(at) = remaining.next_time() {
            if let Some(Delivery::Request(_, request)) = remaining.pop_due(at) {
                self.replicas[nth].in_transit.add(at, Delivery::Request(None, request));
                restart = restart.max(at);
            }
        }
        self.replicas[nth].in_transit.add(restart, Delivery::Start);
        if self.replicas.len() == 1 {
            self.disturb_for(downtime);
        }
    }

    /// Drops the events in transit of one kind's watch, or of all. The controller lists again after a while.
    pub fn expire_watch(&mut self, only: Option<Kind>, downtime: Duration) -> &mut Self {
        let is_expired = |feed: &Feed| only.is_none_or(|only| only == feed.kind);
        let at = self.api().steady() + downtime;
        self.disturb_for(downtime);
        for replica in &mut self.replicas {
            replica.in_transit.retain(|it| !matches!(it, Delivery::Event { feed, .. } if is_expired(feed)));
            for (feed, watch) in replica.process.iter_mut().flat_map(|process| &mut process.watches) {
                if is_expired(feed) && watch.from.take().is_some() {
                    replica.in_transit.add(at, Delivery::List(feed.clone()));
                }
            }
        }
        self
    }

    /// The API server has stopped at this version. Each watch finds out in its own time what came back.
    pub(super) fn break_connections(&mut self, nth: usize, version: u64) {
        let (now, changes, back_at) = (self.api().steady(), self.history().len(), self.etcd.back_at);
        let replica = &mut self.replicas[nth];
        let mut deliveries: Vec<_> = std::mem::take(&mut replica.held).into_iter().map(|held| (now, held)).collect();
        while let Some(at) = replica.in_transit.next_time() {
            deliveries.extend(replica.in_transit.pop_due(at).map(|delivery| (at, delivery)));
        }
        for (at, delivery) in deliveries {
            match delivery {
                Delivery::Event { .. } => {}
                Delivery::Response(id, _) => replica.in_transit.add(at, Delivery::Response(id, Err(timed_out()))),
                // A list that follows an expiry meets the outage, and has no version to compare.
                Delivery::List(feed) if replica.process.as_ref().is_some_and(|it| it.engine.is_synced()) => {
                    replica.in_transit.add(at, Delivery::Resume(feed, 0))
                }
                other => replica.in_transit.add(at, other),
            }
        }
        let Some(process) = &mut replica.process else { return };
        process.changes_sent = changes;
        let open = process.watches.iter_mut().filter_map(|(feed, watch)| watch.from.take().map(|_| feed.clone()));
        for feed in open.collect::<Vec<_>>() {
            self.replicas[nth]
                .in_transit
                .add(back_at + self.faults.watch_delay(feed.kind), Delivery::Resume(feed.clone(), version));
            self.input(nth, Input::Continuity(feed, Continuity::Interrupted));
        }
    }

    /// Puts the changes since the last call on their way to the watches.
    pub(super) fn send_changes(&mut self, nth: usize) {
        let replica = &mut self.replicas[nth];
        let Some(process) = &mut replica.process else { return };
        let history = self.cluster.api.history();
        let mut lag = Duration::ZERO;
        for change in history.get(process.changes_sent..).unwrap_or_default() {
            let watches = process
                .watches
                .iter_mut()
                .filter(|(feed, _)| stored_kind(feed.kind) == change.key().kind && feed.covers(change.key()));
            for (feed, watch) in watches.filter(|(_, watch)| watch.from.is_some_and(|from| from < change.version)) {
                let is_seen = |object: Option<&Rc<Stored>>| object.is_some_and(|it| watch.query.matches(it.labels()));
                let is_deletion = !is_seen(change.after());
                if !is_deletion || is_seen(change.before.as_ref()) {
                    watch.last_arrival = watch.last_arrival.max(change.steady + self.faults.watch_delay(feed.kind));
                    lag = lag.max(watch.last_arrival.since(change.steady));
                    let event = Delivery::Event { feed: feed.clone(), object: change.object.clone(), is_deletion };
                    replica.in_transit.add(watch.last_arrival, event);
                }
            }
        }
        process.changes_sent = history.len();
        if lag > NOTICEABLE_LAG {
            self.disturb_for(lag);
        }
    }

    /// Calls to providers and plugins that have been neither answered nor cancelled.
    pub fn calls_under_way(&self) -> usize {
        self.replicas.iter().filter_map(|replica| replica.process.as_ref()).map(|process| process.calls.len()).sum()
    }

    /// The objects that a controller watches one by one.
    pub fn watched_by_name(&self) -> Vec<Key> {
        let processes = self.replicas.iter().filter_map(|replica| replica.process.as_ref());
        processes.flat_map(|it| it.watches.keys()).filter(|feed| !feed.name.is_empty()).map(Feed::key).collect()
    }

    /// That of the first replica, while it runs.
    pub fn engine(&self) -> Option<&Engine> {
        Some(&self.replicas.first()?.process.as_ref()?.engine)
    }

    pub(super) fn clocks(&self) -> Now {
        Now { wall: self.now(), steady: self.api().steady() }
    }

    fn process(&mut self, nth: usize) -> Option<&mut Process> {
        self.replicas[nth].process.as_mut()
    }

    pub(super) fn deliver(&mut self, nth: usize, delivery: Delivery) {
        let replica = &mut self.replicas[nth];
        if replica.hindrance.is_some_and(|hindrance| delivery.is_held_up_by(hindrance)) {
            return replica.held.push(delivery);
        }
        match delivery {
            Delivery::Start if replica.is_retired => {}
            Delivery::Start => {
                let scope = WatchScope { shard: replica.shard, ..WatchScope::default() };
                let config = Config { settings: self.settings.clone(), election: self.election(), scope };
                self.replicas[nth].process = Some(Process {
                    engine: Engine::new(config),
                    watches: BTreeMap::new(),
                    calls: BTreeSet::new(),
                    changes_sent: self.history().len(),
                    downtime: Duration::from_secs(1),
                });
            }
            Delivery::Terminate(downtime) => {
                self.process(nth).into_iter().for_each(|process| process.downtime = downtime);
                self.input(nth, Input::Resign);
            }
            Delivery::Recover => {
                replica.hindrance = None;
                std::mem::take(&mut replica.held).into_iter().for_each(|held| self.deliver(nth, held));
            }
            Delivery::List(_) | Delivery::Resume(..) if self.api().steady() < self.etcd.back_at => {
                self.replicas[nth].in_transit.add(self.etcd.back_at, delivery);
            }
            Delivery::Resume(feed, version) => {
                let continuity = if self.api().version() < version { Continuity::Rewound } else { Continuity::Lost };
                self.input(nth, Input::Continuity(feed.clone(), continuity));
                self.send(nth, self.faults.watch_delay(feed.kind), Delivery::List(feed));
            }
            Delivery::Request(id, request) => {
                self.note_permission(&request);
                let (delay, result) = match request.key.kind {
                    _ if self.api().steady() < self.etcd.back_at => (REQUEST_TIMEOUT, Err(timed_out())),
                    Kind::Lease => (self.faults.latency, self.serve_lease(nth, &request)),
                    _ => self.serve(nth, &request),
                };
                if let Some(id) = id {
                    self.send(nth, delay, Delivery::Response(id, result));
                }
            }
            Delivery::List(feed) => self.list(nth, feed),
            Delivery::Event { feed, object, is_deletion } => {
                if let Some(object) = decoded_as(feed.kind, &object) {
                    self.input(nth, if is_deletion { Input::Deleted(object) } else { Input::Changed(object) });
                }
            }
            Delivery::Response(id, result) => self.input(nth, Input::Response(id, result)),
            Delivery::Reply(id, answer) => {
                if self.process(nth).is_some_and(|process| process.calls.remove(&id)) {
                    self.input(nth, Input::Reply(id, answer));
                }
            }
        }
    }

    fn input(&mut self, nth: usize, input: Input) {
        let now = self.clocks();
        if let Some(process) = self.process(nth) {
            process.engine.handle(input, now);
        }
    }

    /// Returns the answer, and how long it takes.
    fn serve(&mut self, nth: usize, request: &Request) -> (Duration, Result<String, Failure>) {
        if !request.is_read() {
            self.check_lease(nth, &request.key.namespace);
        }
        let timeout = || (REQUEST_TIMEOUT, Err(timed_out()));
        let effect = self.faults.next_effect(request);
        if effect.is_some() {
            self.disturb_for(REQUEST_TIMEOUT);
        }
        match effect {
            Some(FaultEffect::Rejected(code)) => {
                let retry_after = (code == 429).then_some(RETRY_AFTER);
                (self.faults.latency, Err(Failure { retry_after, ..Failure::new(code, "the request was refused") }))
            }
            Some(FaultEffect::TimesOutUnapplied) => timeout(),
            Some(FaultEffect::Intercepted) => {
                self.writes_without_effect += 1;
                (self.faults.latency, Ok(PAGE.to_owned()))
            }
            Some(FaultEffect::Reverted { is_stamped }) if is_patch(request) => {
                (self.faults.latency, self.revert(request, is_stamped).map(|answer| answer.text()))
            }
            effect => {
                let result = self.cluster.api.handle(Author::Controller, request);
                match result.as_ref().map_err(|failure| failure.code) {
                    Err(429) => self.note_refused_eviction(),
                    Err(403) => self.disturb_for(REQUEST_TIMEOUT),
                    _ => {}
                }
                let answer = (self.faults.latency, result.map(|answer| answer.text()));
                if effect == Some(FaultEffect::TimesOutApplied) { timeout() } else { answer }
            }
        }
    }

    fn revert(&mut self, request: &Request, is_stamped: bool) -> Result<Response, Failure> {
        let unchanged = self.api().revert(request)?;
        self.writes_without_effect += 1;
        // A write of the status subresource cannot change annotations.
        if !is_stamped || matches!(request.verb, Verb::PatchStatus(_)) {
            return Ok(unchanged);
        }
        let (key, stamp) = (Key { kind: stored_kind(request.key.kind), ..request.key.clone() }, self.api().version());
        self.cluster.api.update(Author::Kubernetes, &key, false, |object| {
            object["metadata"]["annotations"][ADMITTED] = stamp.to_string().into();
            Ok(())
        })
    }

    fn list(&mut self, nth: usize, feed: Feed) {
        let kind = feed.kind;
        let process = self.replicas[nth].process.as_mut();
        let Some(watch) = process.and_then(|process| process.watches.get_mut(&feed)) else { return };
        let api = &self.cluster.api;
        let version = api.version();
        (watch.from, watch.last_arrival) = (Some(version), api.steady());
        let listed = api.all(kind).filter(|object| feed.covers(&object.key) && watch.query.matches(object.labels()));
        let objects: Vec<_> = listed.filter_map(|object| decoded_as(kind, object)).collect();
        self.input(nth, Input::ListStarted(feed.clone()));
        objects.into_iter().for_each(|object| self.input(nth, Input::Listed(object)));
        self.input(nth, Input::ListEnded(feed, version));
    }

    pub(super) fn send(&mut self, nth: usize, delay: Duration, delivery: Delivery) {
        let at = self.api().steady() + delay;
        self.replicas[nth].in_transit.add(at, delivery);
    }

    /// Lets the engine decide, and carries out what it asks for.
    pub(super) fn poll(&mut self, nth: usize) {
        let (now, at, version) = (self.clocks(), self.now(), self.api().version());
        while let Replica { process: Some(process), in_transit, hindrance, held, .. } = &mut self.replicas[nth]
            && *hindrance != Some(Hindrance::Pause)
        {
            match process.engine.poll(now) {
                None => break,
                Some(Output::Unwatch(feed)) => {
                    process.watches.remove(&feed);
                    in_transit.retain(|delivery| !delivery.is_of_watch(&feed));
                    held.retain(|delivery| !delivery.is_of_watch(&feed));
                }
                Some(Output::Watch { feed, label_selector }) => {
                    let kind = feed.kind;
                    let query = label_selector.as_deref().and_then(LabelQuery::parse).unwrap_or_default();
                    process.watches.insert(feed.clone(), Watch { query, from: None, last_arrival: Time::default() });
                    in_transit.retain(|delivery| !delivery.is_of_watch(&feed));
                    held.retain(|delivery| !delivery.is_of_watch(&feed));
                    self.permissions.extend(["list", "watch"].map(|verb| Permission::to(verb, kind)));
                    self.send(nth, self.faults.watch_delay(kind), Delivery::List(feed));
                }
                Some(Output::Request(id, _)) if hindrance.is_some() => {
                    self.send(nth, REQUEST_TIMEOUT, Delivery::Response(id, Err(timed_out())));
                }
                Some(Output::Request(id, request)) => {
                    self.writes_sent += u64::from(!request.is_read() && request.key.kind != Kind::Lease);
                    self.send(nth, self.faults.request_delay(&request), Delivery::Request(Some(id), request));
                }
                Some(Output::StartCall(id, Query::Measure { metric, .. })) => {
                    process.calls.insert(id);
                    let (delay, measurement) = (self.measure)(&metric);
                    self.send(nth, delay, Delivery::Reply(id, Ok(Answer::Measurement(Box::new(measurement)))));
                }
                Some(Output::StartCall(id, Query::Plugin(query))) => {
                    process.calls.insert(id);
                    let (delay, answer) = self.call_plugin(&query.order);
                    self.send(nth, delay, Delivery::Reply(id, answer.map(Answer::Plugin)));
                }
                // The model has no AWS, so such a call is never answered.
                Some(Output::StartCall(_, Query::Aws(_))) => {}
                Some(Output::CancelCall(id)) => {
                    process.calls.remove(&id);
                    in_transit.retain(|delivery| !matches!(delivery, Delivery::Reply(call, _) if *call == id));
                }
                Some(Output::Event { object, event, .. }) => {
                    self.permissions.insert(Permission::CREATE_EVENTS);
                    self.events.push(Recorded { at, version, object, what: event })
                }
                Some(Output::Log(log)) => {
                    self.logs.push(Recorded { at, version, object: log.object.clone(), what: log })
                }
                Some(Output::Activity(..) | Output::StartedOver(_)) => {}
                Some(end @ (Output::LeadershipLost | Output::Resigned)) => {
                    let downtime = process.downtime;
                    self.end_process(nth, downtime);
                    if matches!(end, Output::LeadershipLost) {
                        self.note_lease_event(LeaseEvent::SteppedDown);
                    }
                }
            }
        }
    }
}

fn is_patch(request: &Request) -> bool {
    matches!(request.verb, Verb::JsonPatch(_) | Verb::MergePatch(_) | Verb::PatchStatus(_))
}

fn timed_out() -> Failure {
    Failure::new(0, "the request timed out")
}

fn decoded_as(kind: Kind, object: &Stored) -> Option<Object> {
    if kind == object.key.kind { object.object().cloned() } else { Object::decode(kind, object.text()).ok() }
}
