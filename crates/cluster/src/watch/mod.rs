//! Follows a collection for good: a consistent list in pages, then a watch from the list's version.

use std::collections::VecDeque;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use kube::client::Body;
use serde::Deserialize;
use serde_json::value::RawValue;
use tidegate_core::step::Failure;
use tokio::time::Instant;

use crate::backoff::Backoff;
use crate::client::{Client, text_of, unreadable};
use crate::path::ApiPath;

const PAGE_SIZE: &str = "50";
/// The server is asked to end each watch after this long, so a longer silence means that the connection is dead.
const WATCH_DURATION: Duration = Duration::from_secs(60);
const SILENCE: Duration = Duration::from_secs(70);
/// A watch that ends sooner, with nothing said, counts as a failed attempt.
const SHORTEST_WATCH: Duration = Duration::from_secs(1);
/// How often in a row resuming may fail before that is reported.
const RESUME_ATTEMPTS: u32 = 4;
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

impl Client {
    /// Never ends, and reads no further ahead than one page. Selectors are part of the path.
    pub fn watch(&self, collection: ApiPath) -> BoxStream<'static, WatchEvent> {
        self.watch_with(collection, SILENCE)
    }

    fn watch_with(&self, collection: ApiPath, silence: Duration) -> BoxStream<'static, WatchEvent> {
        let follower = Follower {
            client: self.clone(),
            collection,
            silence,
            state: State::Unlisted,
            version: String::new(),
            latest: String::new(),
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
    version: String,
    /// The last object that the watch showed. Its version is read only to resume.
    latest: String,
    ready: VecDeque<WatchEvent>,
    backoff: Backoff,
}

enum State {
    Unlisted,
    Listing { token: String },
    Disconnected,
    Watching { body: Body, partial_line: Vec<u8>, since: Instant },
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

impl Follower {
    async fn next(&mut self) -> WatchEvent {
        loop {
            if let Some(event) = self.ready.pop_front() {
                return event;
            }
            let state = std::mem::replace(&mut self.state, State::Unlisted);
            self.state = match state {
                State::Unlisted => {
                    self.backoff.wait().await;
                    self.list_page("").await.unwrap_or_else(|failure| self.list_failed(failure))
                }
                State::Listing { token } => {
                    self.list_page(&token).await.unwrap_or_else(|failure| self.list_failed(failure))
                }
                State::Disconnected => self.connect().await.unwrap_or_else(|failure| self.watch_failed(failure)),
                State::Watching { body, partial_line, since } => {
                    self.read(body, partial_line, since).await.unwrap_or_else(|failure| self.watch_failed(failure))
                }
            };
        }
    }

    async fn list_page(&mut self, token: &str) -> Result<State, Failure> {
        let text = self.client.get(&self.collection.clone().query("limit", PAGE_SIZE).query("continue", token)).await?;
        let page: Page = serde_json::from_str(&text).map_err(unreadable)?;
        if token.is_empty() {
            self.ready.push_back(WatchEvent::ListStarted);
        }
        self.ready.extend(page.items.into_iter().flatten().map(|item| WatchEvent::Listed(item.get().to_owned())));
        if !page.metadata.r#continue.is_empty() {
            return Ok(State::Listing { token: page.metadata.r#continue });
        }
        (self.version, self.latest) = (page.metadata.resource_version, String::new());
        self.ready.push_back(WatchEvent::ListEnded(self.version.parse().unwrap_or(0)));
        Ok(State::Disconnected)
    }

    fn list_failed(&mut self, failure: Failure) -> State {
        self.backoff.fail(failure.retry_after);
        self.ready.push_back(WatchEvent::Failed { verb: "list", failure });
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
        let path = self.collection.clone().query("watch", "true").query("allowWatchBookmarks", "true");
        let path = path.query("resourceVersion", &self.version);
        let body = self.client.open(&path.query("timeoutSeconds", &WATCH_DURATION.as_secs().to_string())).await?;
        Ok(State::Watching { body, partial_line: Vec::new(), since: Instant::now() })
    }

    async fn read(&mut self, mut body: Body, mut bytes: Vec<u8>, since: Instant) -> Result<State, Failure> {
        let searched = bytes.len();
        let more = tokio::time::timeout(self.silence, self.client.read_more(&mut body, &mut bytes)).await;
        if since.elapsed() >= SHORTEST_WATCH {
            self.backoff.reset();
        }
        match more {
            Ok(Ok(true)) => {}
            Err(_) => return Ok(State::Disconnected),
            _ if since.elapsed() >= SHORTEST_WATCH => return Ok(State::Disconnected),
            Ok(Err(failure)) => return Err(failure),
            _ => return Err(Failure::new(0, "the API server ends each watch at once")),
        }
        if let Some(last_break) = bytes.iter().skip(searched).rposition(|&byte| byte == b'\n') {
            // Splitting also gives back the memory that a large object took.
            let rest = bytes.split_off(searched + last_break + 1);
            text_of(bytes).lines().try_for_each(|line| self.accept(line))?;
            bytes = rest;
        }
        Ok(State::Watching { body, partial_line: bytes, since })
    }

    fn accept(&mut self, line: &str) -> Result<(), Failure> {
        if line.trim().is_empty() {
            return Ok(());
        }
        let (type_, object) = split(line).map_err(unreadable)?;
        match type_ {
            "ADDED" | "MODIFIED" => self.ready.push_back(WatchEvent::Changed(object.to_owned())),
            "DELETED" => self.ready.push_back(WatchEvent::Deleted(object.to_owned())),
            "ERROR" => return Err(failure_of_status(object)),
            _ => {}
        }
        object.clone_into(&mut self.latest);
        self.backoff.reset();
        Ok(())
    }

    fn watch_failed(&mut self, failure: Failure) -> State {
        self.backoff.fail(failure.retry_after);
        if failure.code == GONE {
            return State::Unlisted;
        }
        let may_pass = failure.may_have_applied() || failure.code == 429;
        if may_pass && self.backoff.failures() < RESUME_ATTEMPTS {
            return State::Disconnected;
        }
        self.ready.push_back(WatchEvent::Failed { verb: "watch", failure });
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
