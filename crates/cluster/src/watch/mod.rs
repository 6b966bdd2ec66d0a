//! Follows a collection for good: a consistent list in pages, then a watch from the list's version.
//!
//! After a restore of etcd the API server accepts a watch from a version that it has yet to reach, and says nothing on
//! it. So a watch that broke is resumed only if the server is back at once and its version has not gone back.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::Duration;

use futures::StreamExt;
use futures::future::ready;
use futures::stream::BoxStream;
use kube::client::Body;
use serde::Deserialize;
use serde_json::value::RawValue;
use tidegate_core::action::Failure;
use tidegate_engine::io::Continuity;
use tokio::time::Instant;

use crate::backoff::Backoff;
use crate::client::{Client, text_of, unreadable};
use crate::path::ApiPath;

/// A list whose continue token expires starts over with the next size. The last is no limit, as in client-go.
const PAGE_SIZES: [&str; 3] = ["100", "1000", ""];
/// The server is asked to end each watch after so many seconds, so a longer silence means that the connection is dead.
const WATCH_SECONDS: RangeInclusive<u64> = 50..=65;
const SILENCE: Duration = Duration::from_secs(70);
/// A watch that ends sooner, with nothing said, counts as a failed attempt.
const SHORTEST_WATCH: Duration = Duration::from_secs(1);
/// How often in a row resuming may fail before that is reported.
const RESUME_ATTEMPTS: u32 = 4;
/// A server that is away for this long may come back with other data. One that opens a watch so slowly may have been.
const OUTAGE: Duration = Duration::from_secs(1);
const GONE: u16 = 410;

/// Objects are JSON text. Those of a list may lack `kind` and `apiVersion`.
#[derive(Debug, PartialEq)]
pub enum WatchEvent {
    /// Comes again whenever the watch could not be resumed. What that list lacks has been deleted.
    ListStarted,
    Listed(String),
    /// With the list's resource version.
    ListEnded(u64),
    /// Added or modified.
    Changed(String),
    Deleted(String),
    /// The verb is `list` or `watch`. After a pause it starts over with a list.
    Failed {
        verb: &'static str,
        failure: Failure,
    },
}

/// What the engine needs to know of a watch.
#[derive(Debug, PartialEq)]
pub(crate) enum Report {
    Event(WatchEvent),
    Continuity(Continuity),
}

impl Client {
    /// Never ends, and reads no further ahead than one page. Selectors are part of the path.
    pub fn watch(&self, collection: ApiPath) -> BoxStream<'static, WatchEvent> {
        let event = |report| ready(if let Report::Event(event) = report { Some(event) } else { None });
        self.follow(collection).filter_map(event).boxed()
    }

    pub(crate) fn follow(&self, collection: ApiPath) -> BoxStream<'static, Report> {
        self.follow_with(collection, SILENCE)
    }

    fn follow_with(&self, collection: ApiPath, silence: Duration) -> BoxStream<'static, Report> {
        let follower = Follower {
            client: self.clone(),
            collection,
            silence,
            state: State::Unlisted,
            expired_lists: 0,
            version: String::new(),
            latest: String::new(),
            has_watched: false,
            interrupted_at: None,
            ready: VecDeque::new(),
            backoff: Backoff::default(),
        };
        futures::stream::unfold(follower, |mut follower| async { Some((follower.next().await, follower)) }).boxed()
    }
}

struct Follower {
    client: Client,
    collection: ApiPath,
    silence: Duration,
    state: State,
    /// In a row.
    expired_lists: usize,
    version: String,
    /// The last object that the watch showed. Its version is read only to resume.
    latest: String,
    /// Since the last list.
    has_watched: bool,
    interrupted_at: Option<Instant>,
    ready: VecDeque<Report>,
    backoff: Backoff,
}

enum State {
    Unlisted,
    Listing { token: String },
    Disconnected,
    Watching(Stream),
}

struct Stream {
    body: Body,
    partial_line: Vec<u8>,
    since: Instant,
    /// When the server should end it.
    until: Instant,
    /// It takes the place of a watch that broke, and has shown nothing yet.
    is_on_trial: bool,
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: Position,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Position {
    resource_version: String,
    r#continue: String,
}

/// The type and the object of a watch's line.
fn split(line: &str) -> Result<(&str, &str), serde_json::Error> {
    #[derive(Deserialize)]
    struct Line<'a> {
        r#type: &'a str,
        #[serde(borrow)]
        object: &'a RawValue,
    }
    // Nearly every line is spelt like this, and its object is read later anyway.
    if let Some(object) = line.strip_prefix(r#"{"type":"MODIFIED","object":"#).and_then(|rest| rest.strip_suffix('}')) {
        return Ok(("MODIFIED", object));
    }
    serde_json::from_str(line).map(|line: Line| (line.r#type, line.object.get()))
}

fn is_outage(failure: &Failure) -> bool {
    matches!(failure.code, 0 | 502..=504)
}

impl Follower {
    async fn next(&mut self) -> Report {
        loop {
            if let Some(report) = self.ready.pop_front() {
                return report;
            }
            let state = std::mem::replace(&mut self.state, State::Unlisted);
            self.state = match state {
                State::Unlisted => {
                    self.backoff.wait().await;
                    self.list_page("").await.unwrap_or_else(|failure| self.list_failed(failure))
                }
                State::Listing { token } => match self.list_page(&token).await {
                    Err(failure) if failure.code == GONE && self.expired_lists + 1 < PAGE_SIZES.len() => {
                        self.expired_lists += 1;
                        State::Unlisted
                    }
                    listed => listed.unwrap_or_else(|failure| self.list_failed(failure)),
                },
                State::Disconnected => self.connect().await.unwrap_or_else(|failure| self.connect_failed(failure)),
                State::Watching(stream) => self.read(stream).await.unwrap_or_else(|failure| self.watch_failed(failure)),
            };
        }
    }

    fn tell(&mut self, event: WatchEvent) {
        self.ready.push_back(Report::Event(event));
    }

    async fn list_page(&mut self, token: &str) -> Result<State, Failure> {
        let limit = PAGE_SIZES.get(self.expired_lists).copied().unwrap_or_default();
        let text = self.client.list(&self.collection.clone().query("limit", limit).query("continue", token)).await?;
        let page: Page = serde_json::from_str(&text).map_err(unreadable)?;
        if token.is_empty() {
            self.tell(WatchEvent::ListStarted);
        }
        page.items.into_iter().flatten().for_each(|item| self.tell(WatchEvent::Listed(item.get().to_owned())));
        if !page.metadata.r#continue.is_empty() {
            return Ok(State::Listing { token: page.metadata.r#continue });
        }
        (self.version, self.latest) = (page.metadata.resource_version, String::new());
        (self.expired_lists, self.has_watched, self.interrupted_at) = (0, false, None);
        self.tell(WatchEvent::ListEnded(self.version.parse().unwrap_or(0)));
        Ok(State::Disconnected)
    }

    fn list_failed(&mut self, failure: Failure) -> State {
        // An outage may also begin between a watch's expiry and the list that follows it.
        if self.has_watched && is_outage(&failure) {
            self.has_watched = false;
            self.ready.push_back(Report::Continuity(Continuity::Lost));
        }
        self.backoff.fail(failure.retry_after);
        self.tell(WatchEvent::Failed { verb: "list", failure });
        State::Unlisted
    }

    async fn connect(&mut self) -> Result<State, Failure> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Versioned {
            metadata: Position,
        }
        let Versioned { metadata } = serde_json::from_str(&std::mem::take(&mut self.latest)).unwrap_or_default();
        if !metadata.resource_version.is_empty() {
            self.version = metadata.resource_version;
        }
        self.backoff.wait().await;
        let (asked_at, seconds) = (Instant::now(), fastrand::u64(WATCH_SECONDS));
        let path = self.collection.clone().query("watch", "true").query("allowWatchBookmarks", "true");
        let path = path.query("resourceVersion", &self.version).query("timeoutSeconds", &seconds.to_string());
        let body = self.client.open(&path).await?;
        // After the watch is open, so that no restore fits in between.
        if (self.interrupted_at.is_some() || asked_at.elapsed() >= OUTAGE) && self.is_ahead_of_the_server().await? {
            return Ok(self.start_over(Continuity::Rewound));
        }
        let is_on_trial = self.interrupted_at.take().is_some();
        self.ready.extend(is_on_trial.then_some(Report::Continuity(Continuity::Resumed)));
        self.has_watched = true;
        let (since, until) = (Instant::now(), asked_at + Duration::from_secs(seconds));
        Ok(State::Watching(Stream { body, partial_line: Vec::new(), since, until, is_on_trial }))
    }

    /// With a label selector, the server might have to read every object to find one.
    async fn is_ahead_of_the_server(&mut self) -> Result<bool, Failure> {
        let text = self.client.get(&self.collection.unlabelled().query("limit", "1")).await?;
        let page: Page = serde_json::from_str(&text).map_err(unreadable)?;
        let versions = self.version.parse::<u64>().ok().zip(page.metadata.resource_version.parse::<u64>().ok());
        Ok(versions.is_some_and(|(ours, servers)| ours > servers))
    }

    async fn read(&mut self, mut stream: Stream) -> Result<State, Failure> {
        let Stream { body, partial_line: bytes, since, until, .. } = &mut stream;
        let searched = bytes.len();
        let more = tokio::time::timeout(self.silence, self.client.read_more(body, bytes)).await;
        if since.elapsed() >= SHORTEST_WATCH {
            self.backoff.reset();
        }
        match more {
            Ok(Ok(true)) => {}
            // The server's clock may run a little faster than ours.
            Ok(Ok(false)) if Instant::now() + SHORTEST_WATCH >= *until => return Ok(State::Disconnected),
            Err(_) => return Ok(self.interrupt()),
            _ if since.elapsed() >= SHORTEST_WATCH => return Ok(self.interrupt()),
            Ok(Err(failure)) => return Err(failure),
            _ => return Err(Failure::new(0, "the API server ends each watch at once")),
        }
        if let Some(last_break) = bytes.iter().skip(searched).rposition(|&byte| byte == b'\n') {
            // Splitting also gives back the memory that a large object took.
            let rest = bytes.split_off(searched + last_break + 1);
            for line in text_of(std::mem::replace(bytes, rest)).lines() {
                match self.accept(line) {
                    // So answers a server that has restarted, also after a restore that raised the versions.
                    Err(failure) if failure.code == GONE && stream.is_on_trial => {
                        return Ok(self.start_over(Continuity::Lost));
                    }
                    accepted => accepted?,
                }
                stream.is_on_trial = false;
            }
        }
        Ok(State::Watching(stream))
    }

    fn accept(&mut self, line: &str) -> Result<(), Failure> {
        if line.trim().is_empty() {
            return Ok(());
        }
        let (type_, object) = split(line).map_err(unreadable)?;
        match type_ {
            "ADDED" | "MODIFIED" => self.tell(WatchEvent::Changed(object.to_owned())),
            "DELETED" => self.tell(WatchEvent::Deleted(object.to_owned())),
            "ERROR" => return Err(failure_of_status(object)),
            _ => {}
        }
        object.clone_into(&mut self.latest);
        self.backoff.reset();
        Ok(())
    }

    fn interrupt(&mut self) -> State {
        if self.interrupted_at.is_none() {
            self.interrupted_at = Some(Instant::now());
            self.ready.push_back(Report::Continuity(Continuity::Interrupted));
        }
        State::Disconnected
    }

    fn start_over(&mut self, cause: Continuity) -> State {
        self.ready.push_back(Report::Continuity(cause));
        self.backoff.fail(None);
        State::Unlisted
    }

    /// A watch that could never be opened is no sign of an outage: a proxy may let lists pass, and no watch.
    fn connect_failed(&mut self, failure: Failure) -> State {
        let is_outage = self.has_watched && is_outage(&failure);
        match self.interrupted_at {
            Some(_) if failure.code == GONE => self.start_over(Continuity::Lost),
            Some(at) if is_outage && at.elapsed() >= OUTAGE => self.start_over(Continuity::Lost),
            _ if is_outage => {
                self.backoff.fail(failure.retry_after);
                self.interrupt()
            }
            _ => self.watch_failed(failure),
        }
    }

    fn watch_failed(&mut self, failure: Failure) -> State {
        self.backoff.fail(failure.retry_after);
        if failure.code == GONE {
            return State::Unlisted;
        }
        if self.backoff.failures() < RESUME_ATTEMPTS {
            if failure.may_have_applied() {
                return self.interrupt();
            }
            if failure.code == 429 {
                return State::Disconnected;
            }
        }
        self.tell(WatchEvent::Failed { verb: "watch", failure });
        State::Unlisted
    }
}

fn failure_of_status(status: &str) -> Failure {
    #[derive(Deserialize)]
    struct Status {
        code: u16,
    }
    let code = serde_json::from_str(status).map_or(0, |Status { code }| code);
    tidegate_engine::io::failure_from_body(code, status)
}

#[cfg(test)]
mod tests;
