//! Runs the notifier on a thread of its own, so that neither a template nor a receiver can delay a decision.

mod lookout;
mod pods;
mod sources;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use anyhow::Context;
use tidegate_api::kind::Key;
use tidegate_api::names::NOTIFIED;
use tidegate_cluster::Inspector;
use tidegate_engine::io::{Input, Note};
use tidegate_notify::{CONFIG_MAP, Limits, Network, Notifier, Report, Source};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until};

use self::lookout::{Board, Lookout, Snapshot};
use self::pods::Pods;
pub use self::sources::Sources;
use super::metrics::Metrics;
use super::side_thread;

const MOST_SNAPSHOTS: usize = 2048;
/// How often a record that did not arrive is repeated, and deleted Rollouts are forgotten.
const UPKEEP: Duration = Duration::from_secs(10);
/// A template may be nested 100 deep.
const STACK_BYTES: usize = 8 << 20;

/// By when to answer, and where: with how many deliveries still wait.
type Drain = (Instant, oneshot::Sender<usize>);

pub struct Notifications(mpsc::Sender<Drain>);

struct Post {
    notifier: Notifier,
    sources: Sources,
    pods: Pods,
    snapshots: mpsc::Receiver<Box<Snapshot>>,
    board: Board,
    inspector: Inspector,
    metrics: Metrics,
    /// A state that is sent now could not be recorded, so it is left to the next leader.
    is_stopping: bool,
}

impl Notifications {
    pub fn start(sources: Sources, inspector: Inspector, metrics: Metrics) -> anyhow::Result<(Self, Lookout)> {
        let network = Network::of_process().map_err(anyhow::Error::msg).context("cannot set up HTTP clients")?;
        let notifier = Notifier::new(&sources.own_namespace, network, Limits::default());
        let ((sender, snapshots), (drainer, drains)) = (mpsc::channel(MOST_SNAPSHOTS), mpsc::channel(1));
        let board = Board::default();
        let lookout = Lookout { board: board.clone(), snapshots: sender, metrics: metrics.clone() };
        let pods = Pods::new(sources.client.clone());
        let post = Post { notifier, sources, pods, snapshots, board, inspector, metrics, is_stopping: false };
        let thread = std::thread::Builder::new().name("notifier".into()).stack_size(STACK_BYTES);
        side_thread::start(thread, move || post.run(drains))?;
        Ok((Self(drainer), lookout))
    }

    /// Waits until all is sent and handed to the engine to be recorded. Returns how many deliveries are left.
    pub async fn drain(&self, patience: Duration) -> usize {
        let (sender, receiver) = oneshot::channel();
        drop(self.0.send((Instant::now() + patience, sender)).await);
        tokio::time::timeout(2 * patience, receiver).await.ok().and_then(Result::ok).unwrap_or(0)
    }
}

impl Post {
    async fn run(mut self, mut drains: mpsc::Receiver<Drain>) {
        let mut upkeep = interval(UPKEEP);
        upkeep.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let is_loaded = self.board.lock().is_loaded;
            if self.snapshots.is_empty() {
                let missed = std::iter::from_fn(|| self.board.lock().missed.pop_first());
                for key in missed.take(MOST_SNAPSHOTS / 8).collect::<Vec<_>>() {
                    self.inspector.tell(Input::Review(Some(key))).await;
                }
            }
            let has_missed = !self.board.lock().missed.is_empty();
            tokio::select! {
                biased;
                Some((deadline, answer)) = drains.recv() => {
                    // Nobody may be waiting any more.
                    let _ = answer.send(self.drain(deadline).await);
                }
                changes = self.sources.next() => self.configure(changes).await,
                Some(report) = self.notifier.next() => self.act_on(report).await,
                _ = upkeep.tick() => self.upkeep().await,
                Some(held) = self.pods.next() => held.into_iter().for_each(|snapshot| self.observe(snapshot)),
                Some(snapshot) = self.snapshots.recv(), if is_loaded && self.pods.has_room() => self.observe(*snapshot),
                () = tokio::time::sleep(Duration::from_millis(100)), if has_missed => {}
            }
            self.metrics.set_queued_notifications(self.notifier.queued());
        }
    }

    async fn drain(&mut self, deadline: Instant) -> usize {
        self.is_stopping = true;
        while Instant::now() < deadline {
            if let Ok(snapshot) = self.snapshots.try_recv() {
                self.observe(*snapshot);
                continue;
            }
            let has_work_or_is_done = self.notifier.queued() > 0 || self.pods.held() == 0;
            tokio::select! {
                Some(held) = self.pods.next() => held.into_iter().for_each(|snapshot| self.observe(snapshot)),
                report = self.notifier.next(), if has_work_or_is_done => match report {
                    Some(report) => self.act_on(report).await,
                    None => break,
                },
                () = sleep_until(deadline) => {}
            }
        }
        self.notifier.queued() + self.pods.held()
    }

    fn observe(&mut self, snapshot: Snapshot) {
        let observe = || {
            let Some(snapshot) = self.pods.complete(snapshot, &self.notifier) else { return };
            let sighting = snapshot.sighting();
            if self.is_stopping { self.notifier.observe_events(&sighting) } else { self.notifier.observe(&sighting) }
        };
        if catch_unwind(AssertUnwindSafe(observe)).is_err() {
            tracing::error!("a notification failed with an internal error");
        }
    }

    async fn configure(&mut self, changes: Vec<(String, Source)>) {
        let mut has_changed = false;
        for (namespace, source) in changes {
            if self.notifier.configure(&namespace, source) {
                tracing::info!(namespace, "read {CONFIG_MAP}");
                has_changed = true;
            }
        }
        let namespaces = |must_subscribe: bool| {
            let configs = self.notifier.configs().iter().filter(|(_, it)| !must_subscribe || it.has_subscriptions());
            configs.map(|(it, _)| if *it == self.sources.own_namespace { String::new() } else { it.clone() }).collect()
        };
        {
            let mut notices = self.board.lock();
            (notices.is_loaded, notices.configured, notices.subscribing) = (true, namespaces(false), namespaces(true));
        }
        if has_changed {
            self.inspector.tell(Input::Review(None)).await;
        }
    }

    async fn upkeep(&mut self) {
        let followed: Vec<Key> = self.notifier.followed().cloned().collect();
        if followed.is_empty() {
            return;
        }
        let gone =
            self.inspector.read(|engine| followed.into_iter().filter(|key| !engine.is_decided_on(key)).collect());
        let gone: BTreeSet<Key> = gone.await.unwrap_or_default();
        self.notifier.forget(|key| gone.contains(key));
        self.notifier.repeat_records();
    }

    async fn act_on(&mut self, report: Report) {
        let line = |text: &str| text.replace(char::is_control, " ");
        match report {
            Report::Record { rollout: object, uid, annotation: value } => {
                self.inspector.tell(Input::Annotate(Note { object, uid, annotation: NOTIFIED, value })).await;
            }
            Report::Problem { namespace, rollout, message } => {
                let (kind, name) = rollout.as_deref().map_or(("ConfigMap", CONFIG_MAP), |name| ("Rollout", name));
                tracing::warn!(kind, namespace, name, "{}", line(&message));
            }
            Report::Attempted { occasion, title, took, failure } => {
                self.metrics.count_attempt(&occasion, Some(took), failure.is_none());
                let (kind, Key { namespace, name, .. }, title) = ("Rollout", &occasion.rollout, line(&title));
                match failure {
                    None => tracing::info!(
                        kind,
                        namespace,
                        name,
                        action = "notify",
                        reason = occasion.reason,
                        "sent {title}"
                    ),
                    Some((cause, true)) => tracing::warn!(kind, namespace, name, "cannot send {title} yet: {cause}"),
                    Some((cause, false)) => tracing::debug!(kind, namespace, name, "cannot send {title}: {cause}"),
                }
            }
            Report::Dropped { occasion, title, loss, cause } => {
                self.metrics.count_loss(loss);
                let (kind, Key { namespace, name, .. }) = ("Rollout", &occasion.rollout);
                match cause {
                    Some(cause) => tracing::warn!(kind, namespace, name, "gave up {}: {cause}", line(&title)),
                    None => self.metrics.count_attempt(&occasion, None, false),
                }
            }
        }
    }
}
