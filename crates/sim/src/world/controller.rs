//! The controller's process: the production engine, with the model in place of a Kubernetes client.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use tidegate_api::kind::Kind;
use tidegate_api::object::Object;
use tidegate_api::time::Time;
use tidegate_core::call::{Answer, Query};
use tidegate_core::step::{Failure, Request};
use tidegate_engine::io::{CallId, Input, Output, RequestId};
use tidegate_engine::{Config, Engine};

use super::{Mishap, Said, World};
use crate::model::{Author, LabelQuery, Stored, stored_kind};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(1);
const NOTICEABLE_LAG: Duration = Duration::from_millis(100);

pub(super) struct Process {
    pub engine: Engine,
    watches: BTreeMap<Kind, Watch>,
    calls: BTreeSet<CallId>,
    changes_sent: usize,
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
    /// To the API server. There is no id once its sender has died.
    Request(Option<RequestId>, Request),
    List(Kind),
    Event {
        kind: Kind,
        object: Rc<Stored>,
        is_deletion: bool,
    },
    Response(RequestId, Result<String, Failure>),
    Reply(CallId, Answer),
}

impl World {
    /// Ends the controller, and starts another after a while. Requests that it has sent still arrive.
    pub fn crash(&mut self, downtime: Duration) -> &mut Self {
        self.process = None;
        let mut remaining = std::mem::take(&mut self.in_transit);
        let mut restart = self.api().steady() + downtime;
        while let Some(at) = remaining.next_time() {
            if let Some(Delivery::Request(_, request)) = remaining.pop_due(at) {
                self.in_transit.add(at, Delivery::Request(None, request));
                restart = restart.max(at);
            }
        }
        self.in_transit.add(restart, Delivery::Start);
        self.disturb_for(downtime);
        self
    }

    /// Drops the events in transit of one kind's watch, or of all. The controller lists again after a while.
    pub fn expire_watch(&mut self, only: Option<Kind>, downtime: Duration) -> &mut Self {
        let is_expired = |kind: &Kind| only.is_none_or(|only| only == *kind);
        self.in_transit.retain(|delivery| !matches!(delivery, Delivery::Event { kind, .. } if is_expired(kind)));
        let at = self.api().steady() + downtime;
        self.disturb_for(downtime);
        for (kind, watch) in self.process.iter_mut().flat_map(|process| &mut process.watches) {
            if is_expired(kind) && watch.from.take().is_some() {
                self.in_transit.add(at, Delivery::List(*kind));
            }
        }
        self
    }

    /// Puts the changes since the last call on their way to the watches.
    pub(super) fn send_changes(&mut self) {
        let Some(process) = &mut self.process else { return };
        let history = self.cluster.api.history();
        let mut lag = Duration::ZERO;
        for change in history.get(process.changes_sent..).unwrap_or_default() {
            let watches = process.watches.iter_mut().filter(|(kind, _)| stored_kind(**kind) == change.key().kind);
            for (kind, watch) in watches.filter(|(_, watch)| watch.from.is_some_and(|from| from < change.version)) {
                let is_seen = |object: Option<&Rc<Stored>>| object.is_some_and(|it| watch.query.matches(it.labels()));
                let is_deletion = !is_seen(change.after());
                if !is_deletion || is_seen(change.before.as_ref()) {
                    watch.last_arrival = watch.last_arrival.max(change.steady + self.faults.watch_delay(*kind));
                    lag = lag.max(watch.last_arrival.since(change.steady));
                    let event = Delivery::Event { kind: *kind, object: change.object.clone(), is_deletion };
                    self.in_transit.add(watch.last_arrival, event);
                }
            }
        }
        process.changes_sent = history.len();
        if lag > NOTICEABLE_LAG {
            self.disturb_for(lag);
        }
    }

    pub(super) fn deliver(&mut self, delivery: Delivery) {
        match delivery {
            Delivery::Start => {
                let engine = Engine::new(Config { settings: self.settings.clone(), election: None });
                let changes_sent = self.history().len();
                self.process = Some(Process { engine, watches: BTreeMap::new(), calls: BTreeSet::new(), changes_sent });
            }
            Delivery::Request(id, request) => self.serve(id, &request),
            Delivery::List(kind) => self.list(kind),
            Delivery::Event { kind, object, is_deletion } => {
                if let Some(object) = decoded_as(kind, &object) {
                    self.input(if is_deletion { Input::Deleted(object) } else { Input::Changed(object) });
                }
            }
            Delivery::Response(id, result) => self.input(Input::Response(id, result)),
            Delivery::Reply(id, answer) => {
                if self.process.as_mut().is_some_and(|process| process.calls.remove(&id)) {
                    self.input(Input::Reply(id, Ok(answer)));
                }
            }
        }
    }

    pub(super) fn input(&mut self, input: Input) {
        let now = self.now();
        if let Some(process) = &mut self.process {
            process.engine.handle(input, now);
        }
    }

    fn serve(&mut self, id: Option<RequestId>, request: &Request) {
        let timeout = || (REQUEST_TIMEOUT, Err(Failure::new(0, "the request timed out")));
        let mishap = self.faults.befalling(request);
        if mishap.is_some() {
            self.disturb_for(REQUEST_TIMEOUT);
        }
        let (delay, result) = match mishap {
            Some(Mishap::Rejected(code)) => (self.faults.latency, Err(Failure::new(code, "the request was refused"))),
            Some(Mishap::TimesOutUnapplied) => timeout(),
            mishap => {
                let result = self.cluster.api.handle(Author::Controller, request);
                if result.as_ref().is_err_and(|failure| failure.code == 429) {
                    self.note_refused_eviction();
                }
                if mishap.is_some() { timeout() } else { (self.faults.latency, result.map(|answer| answer.text())) }
            }
        };
        if let Some(id) = id {
            self.send(delay, Delivery::Response(id, result));
        }
    }

    fn list(&mut self, kind: Kind) {
        let Some(watch) = self.process.as_mut().and_then(|process| process.watches.get_mut(&kind)) else { return };
        let api = &self.cluster.api;
        let version = api.version();
        (watch.from, watch.last_arrival) = (Some(version), api.steady());
        let listed = api.all(kind).filter(|object| watch.query.matches(object.labels()));
        let objects: Vec<_> = listed.filter_map(|object| decoded_as(kind, object)).collect();
        self.input(Input::ListStarted(kind));
        objects.into_iter().for_each(|object| self.input(Input::Listed(object)));
        self.input(Input::ListEnded(kind, version));
    }

    fn send(&mut self, delay: Duration, delivery: Delivery) {
        self.in_transit.add(self.api().steady() + delay, delivery);
    }

    /// Lets the engine decide, and carries out what it asks for.
    pub(super) fn poll(&mut self) {
        let (at, version) = (self.now(), self.api().version());
        while let Some(process) = &mut self.process {
            match process.engine.poll(at) {
                None => break,
                Some(Output::Watch { kind, label_selector }) => {
                    let query = label_selector.as_deref().and_then(LabelQuery::parse).unwrap_or_default();
                    process.watches.insert(kind, Watch { query, from: None, last_arrival: Time::default() });
                    self.send(self.faults.watch_delay(kind), Delivery::List(kind));
                }
                Some(Output::Request(id, request)) => {
                    self.writes_sent += u64::from(!request.is_read());
                    self.send(self.faults.latency, Delivery::Request(Some(id), request));
                }
                Some(Output::StartCall(id, Query::Measure { metric, .. })) => {
                    process.calls.insert(id);
                    let (delay, measurement) = (self.measure)(&metric);
                    self.send(delay, Delivery::Reply(id, Answer::Measurement(Box::new(measurement))));
                }
                Some(Output::CancelCall(id)) => {
                    process.calls.remove(&id);
                    self.in_transit.retain(|delivery| !matches!(delivery, Delivery::Reply(call, _) if *call == id));
                }
                Some(Output::Event { object, event, .. }) => {
                    self.events.push(Said { at, version, object, what: event })
                }
                Some(Output::Log(log)) => self.logs.push(Said { at, version, object: log.object.clone(), what: log }),
                Some(Output::LeadershipLost) => {
                    self.crash(Duration::from_secs(1));
                }
            }
        }
    }
}

fn decoded_as(kind: Kind, object: &Stored) -> Option<Object> {
    if kind == object.key.kind { object.object().cloned() } else { Object::decode(kind, object.text()).ok() }
}
