//! Records Kubernetes Events in the background. Those of one object keep their order.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;
use serde_json::json;
use tidegate_api::kind::Key;
use tidegate_api::names::FIELD_MANAGER;
use tidegate_api::rollout::Rollout;
use tidegate_api::time::Time;
use tidegate_api::waiting::{Reason, Waiting};
use tidegate_core::action::{Event, Failure};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::backoff::Backoff;
use crate::client::Client;
use crate::path::ApiPath;

/// Each object belongs to one lane, which sends one event at a time.
const LANES: u64 = 8;
const QUEUE_PER_LANE: usize = 1024;
/// More than one pass records.
const BACKLOG: usize = 8;
/// With more than this in a lane, updates slow down so that none is dropped.
const CONGESTED: usize = 128;
/// How many distinct events a lane remembers, to count a repeat instead of creating another.
const REMEMBERED: usize = 128;
const ATTEMPTS: u32 = 6;
const LONGEST_MESSAGE: usize = 1024;
/// Leaves room for the suffix within the 253 characters of a name.
const LONGEST_NAME: usize = 230;

/// With more objects than this waiting for the API server, it is spared the Events that follow from another.
const CROWD: usize = 32;
/// The Events of an update's start, steps and end imply these.
const DETAILS: [&str; 10] = [
    "RolloutNotCompleted",
    "RolloutResumed",
    "NewReplicaSetCreated",
    "ScalingReplicaSet",
    "SwitchService",
    "TrafficWeightUpdated",
    "PatchingCanaryIngress",
    "PatchingALBIngress",
    "Updated VirtualService",
    "CanaryMappingWeightUpdate",
];

/// What an abort does follows from no step. `rollout` is the Event's object, if that is one.
pub fn is_worth_a_request(event: &Event, rollout: Option<&Rollout>, objects_waiting: usize) -> bool {
    let Some(status) = rollout.map(|it| &it.status).filter(|it| objects_waiting > CROWD && !it.abort) else {
        return true;
    };
    match event.reason.as_str() {
        "RolloutPaused" => Waiting::of(status).is_none_or(|(wait, _)| wait.reason != Reason::TimedPause),
        reason => !DETAILS.contains(&reason),
    }
}

pub struct Recorder {
    lanes: Vec<mpsc::Sender<Occurrence>>,
    tasks: JoinSet<()>,
    hasher: RandomState,
    last_stamp: u64,
    is_overflowing: bool,
    /// The last Event was refused or not answered, which slower updates would not cure.
    is_failing: Arc<AtomicBool>,
}

struct Occurrence {
    object: Key,
    uid: String,
    event: Event,
    /// Equal for repeats.
    identity: u64,
    /// Nanoseconds since the epoch, and never the same twice, so that names sort in order.
    stamp: u64,
}

#[derive(Clone, Copy)]
struct Series {
    identity: u64,
    first_stamp: u64,
    count: u32,
}

impl Recorder {
    pub fn new(client: &Client) -> Self {
        let (mut tasks, is_failing) = (JoinSet::new(), Arc::<AtomicBool>::default());
        let lanes = (0..LANES).map(|_| {
            let (sender, receiver) = mpsc::channel(QUEUE_PER_LANE);
            tasks.spawn(run_lane(client.clone(), receiver, is_failing.clone()));
            sender
        });
        let lanes = lanes.collect();
        Self { lanes, tasks, hasher: RandomState::new(), last_stamp: 0, is_overflowing: false, is_failing }
    }

    pub fn has_backlog(&self) -> bool {
        self.longest_queue() > BACKLOG
    }

    pub fn is_congested(&self) -> bool {
        self.longest_queue() > CONGESTED && !self.is_failing.load(Ordering::Relaxed)
    }

    fn longest_queue(&self) -> usize {
        self.lanes.iter().map(|lane| QUEUE_PER_LANE - lane.capacity()).max().unwrap_or(0)
    }

    /// Never waits: an event is dropped if its queue is full.
    pub fn record(&mut self, object: Key, uid: String, mut event: Event) {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        self.last_stamp = self.last_stamp.saturating_add(1).max(now.as_nanos().try_into().unwrap_or(0));
        event.message.truncate(event.message.floor_char_boundary(LONGEST_MESSAGE));
        let Some(lane) = self.lanes.get((self.hasher.hash_one(&uid) % LANES) as usize) else { return };
        let identity = self.hasher.hash_one((&uid, event.is_warning, &event.reason, &event.message));
        if lane.try_send(Occurrence { object, uid, event, identity, stamp: self.last_stamp }).is_ok() {
            self.is_overflowing &= self.lanes.iter().any(|lane| lane.capacity() < QUEUE_PER_LANE / 2);
        } else if !std::mem::replace(&mut self.is_overflowing, true) {
            tracing::warn!("dropping Events, which the API server takes too slowly; this log still has them");
        }
    }

    /// Ends when all that is queued has been sent.
    pub async fn flush(mut self) {
        self.lanes.clear();
        while self.tasks.join_next().await.is_some() {}
    }
}

async fn run_lane(client: Client, mut occurrences: mpsc::Receiver<Occurrence>, is_failing: Arc<AtomicBool>) {
    let mut remembered: VecDeque<Series> = VecDeque::new();
    let mut last_refusal = None;
    while let Some(occurrence) = occurrences.recv().await {
        let earlier = remembered.iter().position(|series| series.identity == occurrence.identity);
        let new = Series { identity: occurrence.identity, first_stamp: occurrence.stamp, count: 0 };
        let mut series = earlier.and_then(|index| remembered.remove(index)).unwrap_or(new);
        series.count = series.count.saturating_add(1);
        remembered.truncate(REMEMBERED - 1);
        remembered.push_front(series);
        match deliver(&client, &occurrence, series, &is_failing).await {
            Ok(()) => last_refusal = None,
            // The namespace is gone, or going.
            Err(failure) if failure.is_not_found() || failure.message.contains("being terminated") => {}
            Err(failure) if last_refusal.replace(failure.code) == Some(failure.code) => {}
            Err(failure) => tracing::warn!("cannot record Events (it takes \"create\" and \"patch\"): {failure}"),
        }
    }
}

/// Unlike other writes, these can be repeated: they have a fixed name and an absolute count.
async fn deliver(
    client: &Client,
    occurrence: &Occurrence,
    series: Series,
    is_failing: &AtomicBool,
) -> Result<(), Failure> {
    let mut backoff = Backoff::default();
    loop {
        backoff.wait().await;
        let result = write(client, occurrence, series).await;
        let is_overload = |failure: &Failure| failure.code == 429 && failure.retry_after.is_some();
        is_failing.store(result.as_ref().is_err_and(|failure| !is_overload(failure)), Ordering::Relaxed);
        let Err(failure) = result else { return Ok(()) };
        backoff.fail(failure.retry_after);
        match failure.code {
            409 => return Ok(()),
            _ if is_overload(&failure) => {}
            code if (code == 429 || failure.may_have_applied()) && backoff.failures() < ATTEMPTS => {}
            _ => return Err(failure),
        }
    }
}

async fn write(client: &Client, occurrence: &Occurrence, series: Series) -> Result<(), Failure> {
    // That is where Kubernetes keeps the events of cluster-scoped objects.
    let namespace = Some(&*occurrence.object.namespace).filter(|it| !it.is_empty()).unwrap_or("default");
    let events = ApiPath::resource("", "v1", "events", namespace);
    let events = events.query("fieldManager", FIELD_MANAGER);
    let name = &occurrence.object.name;
    let (name, _) = name.split_at(name.floor_char_boundary(LONGEST_NAME));
    let name = format!("{}.{:016x}", name.trim_end_matches(['.', '-']), series.first_stamp);
    if series.count > 1 {
        let patch = json!({"count": series.count, "lastTimestamp": time_of(occurrence.stamp)});
        match client.merge_patch(&events.clone().join(&name), &patch).await {
            // Events expire.
            Err(failure) if failure.is_not_found() => {}
            result => return result.map(drop),
        }
    }
    client.create(&events, &body(&name, occurrence, series)).await.map(drop)
}

/// Structs, since building a tree of JSON takes as long as sending it.
fn body<'a>(name: &'a str, occurrence: &'a Occurrence, series: Series) -> impl Serialize {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Reference<'a> {
        api_version: String,
        kind: &'a str,
        namespace: &'a str,
        name: &'a str,
        uid: &'a str,
    }
    #[derive(Serialize)]
    struct Metadata<'a> {
        name: &'a str,
    }
    #[derive(Serialize)]
    struct Source {
        component: &'static str,
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Wire<'a> {
        api_version: &'a str,
        kind: &'a str,
        metadata: Metadata<'a>,
        involved_object: Reference<'a>,
        r#type: &'a str,
        reason: &'a str,
        message: &'a str,
        source: Source,
        reporting_component: &'a str,
        first_timestamp: Time,
        last_timestamp: Time,
        count: u32,
    }
    let Occurrence { object: Key { kind, namespace, name: subject }, uid, event, stamp, .. } = occurrence;
    let api_version = kind.resource().api_version();
    Wire {
        api_version: "v1",
        kind: "Event",
        metadata: Metadata { name },
        involved_object: Reference { api_version, kind: kind.name(), namespace, name: subject, uid },
        r#type: if event.is_warning { "Warning" } else { "Normal" },
        reason: &event.reason,
        message: &event.message,
        source: Source { component: FIELD_MANAGER },
        reporting_component: FIELD_MANAGER,
        first_timestamp: time_of(series.first_stamp),
        last_timestamp: time_of(*stamp),
        count: series.count,
    }
}

fn time_of(stamp: u64) -> Time {
    Time::default() + std::time::Duration::from_nanos(stamp)
}

#[cfg(test)]
mod tests {
    use tidegate_api::kind::Kind;

    use super::*;
    use crate::fake_server::{FakeServer, Received, Reply};

    async fn record(server: &FakeServer, reasons: &[&str]) -> Vec<Received> {
        let mut recorder = Recorder::new(&server.client());
        for reason in reasons {
            recorder.record(Key::new(Kind::Rollout, "shop", "web"), "u".into(), Event::normal(*reason, "text"));
        }
        recorder.flush().await;
        server.received()
    }

    #[test]
    fn only_a_detail_is_spared_and_only_in_a_crowd_and_never_that_of_an_abort() {
        let reasons = ["TrafficWeightUpdated", "RolloutStepCompleted", "RolloutPaused"];
        let [detail, step, pause] = reasons.map(|it| Event::normal(it, "text"));
        let mut rollout = Rollout::default();
        let is_written = |event, rollout: &Rollout, waiting| is_worth_a_request(event, Some(rollout), waiting);
        assert!(is_written(&detail, &rollout, CROWD) && is_written(&step, &rollout, usize::MAX));
        assert!(!is_written(&detail, &rollout, CROWD + 1) && is_written(&pause, &rollout, CROWD + 1));
        let wait =
            json!({"type": "Waiting", "status": "True", "reason": "TimedPause", "message": "step 2 pauses for 1"});
        rollout.status.conditions = serde_json::from_value(json!([wait])).unwrap();
        assert!(!is_written(&pause, &rollout, CROWD + 1));
        rollout.status.abort = true;
        assert!(is_written(&detail, &rollout, usize::MAX));
    }

    #[tokio::test]
    async fn events_arrive_in_order_and_a_repeat_is_counted() {
        let server = FakeServer::start(|_| Reply::ok(json!({}))).await;
        let [first, second, repeat] = &record(&server, &["Paused", "Resumed", "Paused"]).await[..] else { panic!() };
        assert_eq!([&first.body["reason"], &second.body["reason"]], ["Paused", "Resumed"]);
        let name = |event: &Received| event.body["metadata"]["name"].as_str().unwrap().to_owned();
        assert!(name(first) < name(second));
        assert_eq!(repeat.path, format!("/api/v1/namespaces/shop/events/{}", name(first)));
        assert_eq!(repeat.body["count"], 2);
    }

    #[tokio::test]
    async fn a_backlog_is_congestion_only_while_the_server_would_take_it() {
        for (reply, is_congested) in [(Reply::overloaded as fn() -> Reply, true), (|| Reply::error(503), false)] {
            let server = FakeServer::start(move |_| reply()).await;
            let mut recorder = Recorder::new(&server.client());
            for _ in 0..CONGESTED + 10 {
                recorder.record(Key::new(Kind::Rollout, "shop", "web"), "u".into(), Event::normal("Paused", "text"));
            }
            // A lane sends again only when it has taken in the first answer.
            while server.received().len() < 2 {
                tokio::task::yield_now().await;
            }
            assert_eq!(recorder.is_congested(), is_congested);
        }
    }

    #[tokio::test]
    async fn the_repeat_of_an_expired_event_creates_it_again() {
        let is_creation = |request: &Received| request.path.ends_with("/events");
        let reply =
            move |request: &Received| if is_creation(request) { Reply::ok(json!({})) } else { Reply::error(404) };
        let last = record(&FakeServer::start(reply).await, &["Paused", "Paused"]).await.pop().unwrap();
        assert!(is_creation(&last) && last.body["count"] == 2);
    }
}
