//! The engine's side of the world: one task feeds it inputs and carries out what it asks for.

mod batching;
mod calls;
mod clock;
mod dry_run;
mod events;
mod inspector;
mod journal;
mod leadership;
mod locator;
mod pace;
mod requests;
mod shadow;
mod watches;

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::object::Object;
use tidegate_core::action::{Event, Failure};
use tidegate_core::call::{Answer, Query};
use tidegate_engine::io::{Activity, Input, Output};
use tidegate_engine::{Config, Engine};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use self::batching::Batching;
pub use self::batching::runtime;
use self::calls::Calls;
use self::clock::Clock;
pub use self::dry_run::{DryRun, Write};
use self::events::Recorder;
use self::inspector::Inspection;
pub use self::inspector::Inspector;
use self::journal::Journal;
pub use self::leadership::Leadership;
pub use self::locator::ApiVersion;
use self::locator::Locator;
pub use self::pace::RateLimit;
use self::requests::Requests;
use self::watches::Watches;
use crate::client::Client;

/// The engine's times are the wall clock's, which can jump while we sleep.
const LONGEST_SLEEP: Duration = Duration::from_secs(5);
/// How long queued Events may delay the exit.
const FLUSH: Duration = Duration::from_secs(2);
/// How long requests under way and the Lease's release may delay it.
const RESIGNATION: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
#[error("lost the leader election's Lease: another replica took it, or it could not be renewed in time")]
pub struct LeadershipLost;

/// How the cluster is reached.
pub struct Access {
    pub client: Client,
    /// For the Jobs of analyses, if they run on another cluster.
    pub job_client: Option<Client>,
    /// Where a Secret may name the Istio primary cluster.
    pub own_namespace: String,
    /// Tried before any other.
    pub api_versions: BTreeMap<Kind, ApiVersion>,
    pub rate_limit: Option<RateLimit>,
}

impl Access {
    pub fn new(client: Client, own_namespace: &str) -> Self {
        let (job_client, api_versions, rate_limit) = Default::default();
        Self { client, job_client, own_namespace: own_namespace.to_owned(), api_versions, rate_limit }
    }

    fn locator(self) -> Arc<Locator> {
        let locator = Locator::new(self.client, &self.own_namespace);
        Arc::new(locator.preferring(self.api_versions).with_jobs_at(self.job_client))
    }
}

/// Told between two steps of the engine, which waits meanwhile.
#[derive(Clone, Copy)]
pub enum Observation<'a> {
    Event(&'a Key, &'a Event),
    /// With when the engine's step began.
    Activity(&'a Key, Activity, Instant),
    /// The engine still has the object.
    Deleted(&'a Object),
    /// A kind has been listed anew. What the list lacked has gone without a `Deleted`.
    Listed,
}

type Observer = Box<dyn FnMut(&Engine, Observation<'_>) + Send>;

pub struct Driver {
    engine: Engine,
    clock: Clock,
    is_synced: bool,
    watches: Watches,
    requests: Requests,
    /// Each with how long it took.
    responses: JoinSet<(Input, Duration)>,
    batching: Batching,
    calls: Calls,
    recorder: Recorder,
    journal: Journal,
    observer: Observer,
    inspector: Inspector,
    inspections: mpsc::Receiver<Inspection>,
}

impl Driver {
    /// `answer` makes the engine's calls.
    pub fn new<F>(access: Access, config: Config, answer: impl Fn(Query) -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<Answer, String>> + Send + 'static,
    {
        let (recorder, rate_limit) = (Recorder::new(&access.client), access.rate_limit);
        let renew_deadline = config.election.as_ref().map(|election| election.renew_deadline);
        let locator = access.locator();
        let (inspector, inspections) = mpsc::channel(4);
        let mut engine = Engine::new(config);
        engine.report_activity();
        Self {
            watches: Watches::new(locator.clone()),
            requests: Requests::new(locator, renew_deadline, rate_limit),
            engine,
            clock: Clock::start(),
            is_synced: false,
            responses: JoinSet::new(),
            batching: Batching::default(),
            calls: Calls::new(answer),
            recorder,
            journal: Journal::default(),
            observer: Box::new(|_, _| {}),
            inspector: Inspector(inspector),
            inspections,
        }
    }

    pub fn observe(&mut self, observer: impl FnMut(&Engine, Observation<'_>) + Send + 'static) {
        self.observer = Box::new(observer);
    }

    pub fn inspector(&self) -> Inspector {
        self.inspector.clone()
    }

    /// After `stop` it awaits the requests under way, and releases the Lease. To abandon them is safe too.
    pub async fn run(mut self, stop: impl Future<Output = ()>) -> Result<(), LeadershipLost> {
        self.run_until(stop).await?;
        self.engine.handle(Input::Resign, self.clock.now());
        if !self.run_until(tokio::time::sleep(RESIGNATION)).await? {
            tracing::warn!("stopping with requests unanswered; a Lease that was held will have to expire");
        }
        self.responses.abort_all();
        if tokio::time::timeout(FLUSH, self.recorder.flush()).await.is_err() {
            tracing::warn!("stopping before all Events are recorded");
        }
        Ok(())
    }

    /// Returns whether the engine has resigned.
    async fn run_until(&mut self, stop: impl Future<Output = ()>) -> Result<bool, LeadershipLost> {
        let mut stop = pin!(stop);
        loop {
            let has_resigned = self.carry_out();
            self.journal.flush(&self.engine);
            if has_resigned? {
                return Ok(true);
            }
            self.batching.apply(self.engine.has_backlog() || self.recorder.has_backlog());
            if !std::mem::replace(&mut self.is_synced, self.engine.is_synced()) && self.is_synced {
                tracing::info!("caches are in sync");
            }
            tokio::select! {
                () = &mut stop => return Ok(false),
                () = self.take_inputs() => {}
            }
        }
    }

    /// Waits for one input, then takes all that are ready, so that a burst costs one decision and none is starved.
    async fn take_inputs(&mut self) {
        let sleep = self.engine.next_tick(self.clock.now()).map_or(LONGEST_SLEEP, |tick| tick.min(LONGEST_SLEEP));
        let first = tokio::select! {
            Some(response) = self.responses.join_next() => self.timed(response.ok()),
            Some(reply) = self.calls.next() => Some(reply),
            input = self.watches.next(&self.engine) => input,
            Some(inspect) = self.inspections.recv() => {
                inspect(self);
                None
            }
            () = tokio::time::sleep(sleep) => None,
        };
        self.take(first);
        while let Some(response) = self.responses.try_join_next() {
            let input = self.timed(response.ok());
            self.take(input);
        }
        for _ in 0..self.watches.ready() {
            let input = self.watches.next_ready(&self.engine);
            self.take(input);
        }
        self.take(Some(Input::Congested(self.recorder.is_congested())));
    }

    fn timed(&mut self, response: Option<(Input, Duration)>) -> Option<Input> {
        let (input, latency) = response?;
        self.batching.answered_after(latency);
        Some(input)
    }

    fn take(&mut self, input: Option<Input>) {
        let Some(input) = input else { return };
        match &input {
            Input::Deleted(object) => (self.observer)(&self.engine, Observation::Deleted(object)),
            Input::ListEnded(feed, _) if feed.name.is_empty() => (self.observer)(&self.engine, Observation::Listed),
            _ => {}
        }
        self.engine.handle(input, self.clock.now());
    }

    /// Returns whether the engine has resigned.
    fn carry_out(&mut self) -> Result<bool, LeadershipLost> {
        while let (began, Some(output)) = (Instant::now(), self.engine.poll(self.clock.now())) {
            match output {
                Output::Watch { feed, label_selector } => self.watches.start(feed, label_selector.unwrap_or_default()),
                Output::Unwatch(feed) => self.watches.forget(&feed),
                Output::Request(id, request) => {
                    let deadline = self.engine.send_deadline().and_then(|steady| self.clock.instant(steady));
                    let response = AssertUnwindSafe(self.requests.send(request, deadline)).catch_unwind();
                    let panicked = |_| Err(Failure::new(0, "the request failed with an internal error"));
                    self.responses.spawn(async move {
                        (Input::Response(id, response.await.unwrap_or_else(panicked)), began.elapsed())
                    });
                }
                Output::StartCall(id, query) => self.calls.start(id, query),
                Output::CancelCall(id) => self.calls.cancel(id),
                Output::Event { object, uid, event } => {
                    self.journal.event(&self.engine, &object, &event);
                    (self.observer)(&self.engine, Observation::Event(&object, &event));
                    let rollout = self.engine.object(&object).and_then(Object::typed);
                    if events::is_worth_a_request(&event, rollout, self.engine.queue_length()) {
                        self.recorder.record(object, uid, event);
                    }
                }
                Output::Log(entry) => self.journal.log(&self.engine, entry),
                Output::StartedOver(cause) => {
                    tracing::warn!("{cause}; nothing is decided until every kind has been listed again");
                }
                Output::Activity(key, activity) => {
                    if matches!(activity, Activity::Ended { .. }) {
                        self.journal.pass_ended(&self.engine, &key);
                    }
                    (self.observer)(&self.engine, Observation::Activity(&key, activity, began));
                }
                Output::LeadershipLost => return Err(LeadershipLost),
                Output::Resigned => return Ok(true),
            }
        }
        Ok(false)
    }
}
