//! Follows a subject for good. Each stream resumes by itself, or lists again.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::stream::{AbortHandle, BoxStream, SelectAll, abortable};
use futures::{FutureExt, StreamExt};
use tidegate_api::kind::Key;
use tidegate_cluster::{Client, Failure, WatchEvent};
use tokio::time::{Instant, timeout_at};

use crate::objects::{Member, Objects};
use crate::subject::{Answer, Query, Subject};
use crate::{Error, Steering, read};

/// How many events that have already arrived go into one snapshot.
const LARGEST_BATCH: usize = 1000;
const LOOK_AGAIN: Duration = Duration::from_secs(5);

/// A complete snapshot at first and after each change. An error does not end the stream: it says that the subject is
/// missing or cannot be read for now, and a snapshot follows once it can.
pub fn watch(client: &Client, subject: Subject) -> BoxStream<'static, Result<Objects, Error>> {
    let mut mirror = Mirror {
        client: client.clone(),
        subject,
        events: SelectAll::new(),
        open: BTreeMap::new(),
        listing: BTreeMap::new(),
        answers: BTreeMap::new(),
    };
    mirror.follow_queries(&Objects::default());
    futures::stream::unfold(mirror, |mut mirror| async { Some((mirror.next().await?, mirror)) }).boxed()
}

/// As `watch`, and looks at the Leases every few seconds. That also notices an API server that has stopped answering,
/// on which a watch would only stay silent.
pub fn watch_with_steering(client: &Client, subject: Subject) -> BoxStream<'static, Result<Objects, Error>> {
    let (snapshots, client) = (watch(client, subject.clone()), client.clone());
    let looks =
        Looks { client, subject, snapshots, latest: None, steering: Steering::default(), due: None, is_new: false };
    futures::stream::unfold(looks, |mut looks| async { Some((looks.next().await?, looks)) }).boxed()
}

struct Looks {
    client: Client,
    subject: Subject,
    snapshots: BoxStream<'static, Result<Objects, Error>>,
    latest: Option<Objects>,
    steering: Steering,
    /// `None` before the first.
    due: Option<Instant>,
    /// `latest` or `steering` has yet to be told.
    is_new: bool,
}

impl Looks {
    async fn next(&mut self) -> Option<Result<Objects, Error>> {
        loop {
            let snapshot = match self.due.filter(|_| self.latest.is_some()) {
                Some(due) => timeout_at(due, self.snapshots.next()).await,
                None => Ok(self.snapshots.next().await),
            };
            if let Ok(snapshot) = snapshot {
                (self.latest, self.is_new) = (None, true);
                match snapshot? {
                    Ok(objects) => self.latest = Some(objects),
                    Err(error) => return Some(Err(error)),
                }
            }
            let Some(objects) = &self.latest else { continue };
            if self.due.is_none_or(|due| due <= Instant::now()) {
                let found = self.subject.steering(&self.client, objects).await;
                let is_first = self.due.replace(Instant::now() + LOOK_AGAIN).is_none();
                self.is_new |= !found.as_ref().is_ok_and(|found| *found == self.steering);
                match found {
                    Ok(found) => self.steering = found,
                    Err(_) if is_first => {}
                    Err(failure) => return Some(Err(Error::request("reach the cluster", &failure))),
                }
            }
            if std::mem::take(&mut self.is_new) {
                return Some(Ok(Objects { steering: self.steering.clone(), ..objects.clone() }));
            }
        }
    }
}

struct Mirror {
    client: Client,
    subject: Subject,
    events: SelectAll<BoxStream<'static, (Query, WatchEvent)>>,
    open: BTreeMap<Query, AbortHandle>,
    /// Lists that are still arriving.
    listing: BTreeMap<Query, BTreeMap<Key, Member>>,
    answers: BTreeMap<Query, Answer>,
}

impl Mirror {
    async fn next(&mut self) -> Option<Result<Objects, Error>> {
        loop {
            let (query, event) = self.events.next().await?;
            let mut has_changed = self.apply(query, event);
            // One object's every state matters to whoever waits on it. Of many objects, the latest state will do.
            let batch = if matches!(
                self.subject,
                Subject::Tree(_) | Subject::Page(_) | Subject::Overview(_) | Subject::Fleet(_)
            ) {
                LARGEST_BATCH
            } else {
                0
            };
            for _ in 0..batch {
                let Some((query, event)) = self.events.next().now_or_never().flatten() else { break };
                has_changed |= self.apply(query, event);
            }
            if has_changed && let Some(snapshot) = self.snapshot().await {
                return Some(snapshot);
            }
        }
    }

    /// None while a first list is outstanding.
    async fn snapshot(&mut self) -> Option<Result<Objects, Error>> {
        let objects = match self.subject.assemble(&self.answers) {
            Ok(objects) => objects,
            Err(error) => return Some(Err(error)),
        };
        let is_missing = self.answers.get(&self.subject.root())?.as_ref().is_ok_and(BTreeMap::is_empty);
        if let Some(key) = self.subject.required().filter(|_| is_missing) {
            return Some(Err(read::diagnose(&self.client, "read", key, &Failure::new(404, "not found")).await));
        }
        self.follow_queries(&objects).then_some(Ok(objects))
    }

    /// Whether every query has its answer. Until then the outdated ones stay, so that nothing seems to vanish.
    fn follow_queries(&mut self, objects: &Objects) -> bool {
        let wanted = self.subject.queries(objects);
        for query in &wanted {
            if !self.open.contains_key(query) {
                let (events, handle) = abortable(self.client.watch(query.path()));
                self.open.insert(query.clone(), handle);
                let query = query.clone();
                self.events.push(events.map(move |event| (query.clone(), event)).boxed());
            }
        }
        if !wanted.iter().all(|query| self.answers.contains_key(query)) {
            return false;
        }
        self.open.extract_if(.., |query, _| !wanted.contains(query)).for_each(|(_, handle)| handle.abort());
        self.answers.retain(|query, _| wanted.contains(query));
        self.listing.retain(|query, _| wanted.contains(query));
        true
    }

    /// Whether an answer changed.
    fn apply(&mut self, query: Query, event: WatchEvent) -> bool {
        let kind = query.key.kind;
        match (event, self.answers.get_mut(&query)) {
            (WatchEvent::ListStarted, _) => {
                self.listing.remove(&query);
                return false;
            }
            (WatchEvent::Listed(json), _) => {
                self.listing.entry(query).or_default().extend([Member::decode(kind, &json)]);
                return false;
            }
            (WatchEvent::ListEnded(_), _) => {
                let members = self.listing.remove(&query).unwrap_or_default();
                self.answers.insert(query, Ok(members));
            }
            (WatchEvent::Changed(json), Some(Ok(members))) => members.extend([Member::decode(kind, &json)]),
            (WatchEvent::Deleted(json), Some(Ok(members))) => drop(members.remove(&Member::decode(kind, &json).0)),
            // Whoever may list but not watch still gets each new list.
            (WatchEvent::Failed { verb: "watch", failure }, _) if failure.code == 403 => return false,
            (WatchEvent::Failed { failure, .. }, _) => drop(self.answers.insert(query, Err(failure))),
            (WatchEvent::Changed(_) | WatchEvent::Deleted(_), _) => return false,
        }
        true
    }
}
