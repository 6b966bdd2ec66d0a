//! The engine's side of the world: one task feeds it inputs and carries out what it asks for.

mod calls;
mod events;
mod locator;
mod requests;
mod watches;

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures::FutureExt;
use tidegate_api::kind::Key;
use tidegate_api::time::Time;
use tidegate_core::call::{Answer, Query};
use tidegate_core::step::Failure;
use tidegate_engine::io::{Input, Output};
use tidegate_engine::{Config, Engine};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use self::calls::Calls;
use self::events::Recorder;
use self::locator::Locator;
use self::requests::Requests;
use self::watches::Watches;
use crate::client::Client;

/// The engine's times are the wall clock's, which can jump while we sleep.
const LONGEST_SLEEP: Duration = Duration::from_secs(5);
/// How long queued Events may delay the exit.
const FLUSH: Duration = Duration::from_secs(2);

type Inspection = Box<dyn FnOnce(&Engine) + Send>;

#[derive(Debug, thiserror::Error)]
#[error("lost the leader election's Lease: another controller took it, or it could not be renewed in time")]
pub struct LeadershipLost;

pub struct Driver {
    engine: Engine,
    watches: Watches,
    requests: Requests,
    responses: JoinSet<Input>,
    calls: Calls,
    recorder: Recorder,
    inspector: Inspector,
    inspections: mpsc::Receiver<Inspection>,
}

/// Reads the engine's state from another task, between two of its steps.
#[derive(Clone)]
pub struct Inspector(mpsc::Sender<Inspection>);

impl Inspector {
    /// `None` once the driver has stopped.
    pub async fn read<T: Send + 'static>(&self, read: impl FnOnce(&Engine) -> T + Send + 'static) -> Option<T> {
        let (sender, receiver) = oneshot::channel();
        self.0.send(Box::new(|engine| drop(sender.send(read(engine))))).await.ok()?;
        receiver.await.ok()
    }
}

impl Driver {
    /// `own_namespace` is where a Secret may name the Istio primary cluster. `answer` makes the engine's calls.
    pub fn new<F>(
        client: Client,
        own_namespace: &str,
        config: Config,
        answer: impl Fn(Query) -> F + Send + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Answer, String>> + Send + 'static,
    {
        let recorder = Recorder::new(&client);
        let locator = Arc::new(Locator::new(client, own_namespace));
        let (inspector, inspections) = mpsc::channel(4);
        Self {
            watches: Watches::new(locator.clone()),
            requests: Requests::new(locator, config.election.as_ref().map(|election| election.renew_deadline)),
            engine: Engine::new(config),
            responses: JoinSet::new(),
            calls: Calls::new(answer),
            recorder,
            inspector: Inspector(inspector),
            inspections,
        }
    }

    pub fn inspector(&self) -> Inspector {
        self.inspector.clone()
    }

    /// Requests that are under way at the end are abandoned, which is safe at any point of a plan.
    pub async fn run(mut self, stop: impl Future<Output = ()>) -> Result<(), LeadershipLost> {
        let mut stop = pin!(stop);
        let mut was_synced = false;
        loop {
            self.carry_out()?;
            if !was_synced && self.engine.is_synced() {
                was_synced = true;
                tracing::info!("caches are in sync");
            }
            tokio::select! {
                () = &mut stop => break,
                () = self.take_inputs() => {}
            }
        }
        self.responses.abort_all();
        if tokio::time::timeout(FLUSH, self.recorder.flush()).await.is_err() {
            tracing::warn!("stopping before all Events are recorded");
        }
        Ok(())
    }

    /// Waits for one input, then takes all that are ready, so that a burst costs one decision and none is starved.
    async fn take_inputs(&mut self) {
        let sleep = self.engine.next_tick().map_or(LONGEST_SLEEP, |tick| tick.since(now()).min(LONGEST_SLEEP));
        let first = tokio::select! {
            Some(response) = self.responses.join_next() => response.ok(),
            Some(reply) = self.calls.next() => Some(reply),
            input = self.watches.next() => input,
            Some(inspect) = self.inspections.recv() => {
                inspect(&self.engine);
                None
            }
            () = tokio::time::sleep(sleep) => None,
        };
        let responses = std::iter::from_fn(|| self.responses.try_join_next()).flatten();
        for input in first.into_iter().chain(responses).chain(self.watches.ready()) {
            self.engine.handle(input, now());
        }
        if self.engine.next_tick().is_some_and(|tick| tick <= now()) {
            self.engine.handle(Input::Tick, now());
        }
    }

    fn carry_out(&mut self) -> Result<(), LeadershipLost> {
        while let Some(output) = self.engine.poll(now()) {
            match output {
                Output::Watch { kind, label_selector } => self.watches.start(kind, label_selector.unwrap_or_default()),
                Output::Request(id, request) => {
                    let response = AssertUnwindSafe(self.requests.send(request)).catch_unwind();
                    let panicked = |_| Err(Failure::new(0, "the request failed with an internal error"));
                    self.responses.spawn(async move { Input::Response(id, response.await.unwrap_or_else(panicked)) });
                }
                Output::StartCall(id, query) => self.calls.start(id, query),
                Output::CancelCall(id) => self.calls.cancel(id),
                Output::Event { object, uid, event } => {
                    log(event.is_warning, &object, Some(&event.reason), &event.message);
                    self.recorder.record(object, uid, event);
                }
                Output::Log(entry) => log(entry.is_warning, &entry.object, None, &entry.message),
                Output::LeadershipLost => return Err(LeadershipLost),
            }
        }
        Ok(())
    }
}

fn now() -> Time {
    SystemTime::now().into()
}

fn log(is_warning: bool, object: &Key, event_reason: Option<&str>, message: &str) {
    // Messages quote users' text, which must not forge a line of the log.
    let message = message.replace(char::is_control, " ");
    let (kind, namespace, name) = (object.kind.name(), object.namespace.as_str(), object.name.as_str());
    if is_warning {
        tracing::warn!(kind, namespace, name, event_reason, "{message}");
    } else {
        tracing::info!(kind, namespace, name, event_reason, "{message}");
    }
}
