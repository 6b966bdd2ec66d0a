//! The simulator's API server on a socket, in real time. A ReplicaSet has its pods at once, and none is made.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::{Duration, Instant};

use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::names::LAST_APPLIED;
use tidegate_model::cluster::{ApiServer, Author, Change, LabelQuery, Stored};
use tidegate_model::world::kind_of;
use tidegate_sandbox::Scratch;
use tokio::sync::mpsc;

use crate::controller::Controller;
use crate::http::{self, Ask, Asked};
use crate::objects::manifest;
use crate::specimen::Copied;

/// All objects share one, which is the hardest case.
pub const NAMESPACE: &str = "shop";
/// Only a failing run waits this long for the next request.
const PATIENCE: Duration = Duration::from_secs(120);
const SILENCE: Duration = Duration::from_secs(4);
/// The CPU that a controller with work to do takes at least, during one silence.
const BUSY_MS: f64 = 500.0;

struct Feed {
    query: LabelQuery,
    listed: Vec<Rc<str>>,
    version: u64,
    lines: mpsc::UnboundedSender<String>,
    /// Holds the changes between the list and its watch.
    unwatched: Option<mpsc::UnboundedReceiver<String>>,
}

pub struct Model {
    pub api: ApiServer,
    pub url: String,
    /// Without watches and Events.
    pub requests: u64,
    pub runs_created: u64,
    /// The Rollouts that are Healthy on their present spec.
    pub healthy: BTreeSet<String>,
    asks: mpsc::UnboundedReceiver<Asked>,
    feeds: BTreeMap<Kind, Feed>,
    owned: BTreeMap<String, Vec<Key>>,
    /// Objects that stay text until a request names them, since the model's own form takes twenty times the memory.
    history: BTreeMap<Key, Rc<str>>,
    pinged: Instant,
    folder: Scratch,
}

impl Model {
    pub async fn start() -> Self {
        let (sender, asks) = mpsc::unbounded_channel();
        let (url, folder) = (http::serve(sender).await, Scratch::new().unwrap());
        let ((api, healthy, feeds, owned, history), pinged) = (Default::default(), Instant::now());
        Self { api, url, requests: 0, runs_created: 0, healthy, asks, feeds, owned, history, pinged, folder }
    }

    /// Returns once it has nothing left to do.
    pub async fn start_controller(&mut self) -> Controller {
        let clusters = json!([{"name": "model", "cluster": {"server": self.url}}]);
        let contexts = json!([{"name": "model", "context": {"cluster": "model"}}]);
        let kubeconfig = json!({"clusters": clusters, "contexts": contexts, "current-context": "model"});
        self.feeds.clear();
        let controller = Controller::start(&self.folder.write("kubeconfig", kubeconfig.to_string()).unwrap());
        self.serve_until(|model| !model.feeds.is_empty()).await;
        self.serve_until_silence().await;
        // A large fleet is still being decided on, which takes no requests.
        let mut cpu = 0.0;
        while std::mem::replace(&mut cpu, controller.cpu_ms()) + BUSY_MS < cpu {
            self.serve_until_silence().await;
        }
        controller
    }

    /// As `kubectl apply` does.
    pub fn create(&mut self, mut object: Value) -> Key {
        object["metadata"]["annotations"][LAST_APPLIED] = object.to_string().into();
        let key = Key::new(kind_of(&object).unwrap(), NAMESPACE, object["metadata"]["name"].as_str().unwrap());
        self.api.create(Author::User, key.clone(), object).unwrap();
        self.react();
        key
    }

    /// Changes fields of the spec, as `kubectl apply` does.
    pub fn apply(&mut self, key: &Key, changes: &Value) {
        let edit = |object: &mut Value| {
            changes.as_object().unwrap().iter().for_each(|(name, value)| object["spec"][name] = value.clone());
            let applied = manifest(key.kind, &key.name, object["spec"].clone());
            object["metadata"]["annotations"][LAST_APPLIED] = applied.to_string().into();
            Ok(())
        };
        self.api.update(Author::User, key, false, edit).unwrap();
        self.react();
    }

    /// While no controller runs.
    pub fn load(&mut self, Copied { key, text, is_history }: Copied) {
        match is_history {
            true => _ = self.history.insert(key, text.into()),
            false => self.api.load(key, serde_json::from_str(&text).unwrap()),
        }
        self.react();
    }

    pub fn merge(&mut self, key: &Key, field: &str, changes: Value) {
        let edit = |object: &mut Value| {
            changes.as_object().unwrap().iter().for_each(|(name, value)| object[field][name] = value.clone());
            Ok(())
        };
        self.api.update(Author::User, key, field == "status", edit).unwrap();
        self.react();
    }

    pub fn remove(&mut self, key: &Key) {
        self.api.remove(Author::User, key);
        self.react();
    }

    pub async fn serve_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            assert!(self.serve_one(PATIENCE).await, "the controller has stopped asking");
        }
    }

    pub async fn serve_until_silence(&mut self) {
        while self.serve_one(SILENCE).await {}
    }

    /// False if nothing is asked in time.
    async fn serve_one(&mut self, limit: Duration) -> bool {
        if self.pinged.elapsed() > SILENCE {
            // A watch that says nothing is replaced, and the model could not resume it.
            self.feeds.values().for_each(|feed| _ = feed.lines.send("\n".to_owned()));
            self.pinged = Instant::now();
        }
        let Ok(Some((ask, reply))) = tokio::time::timeout(limit, self.asks.recv()).await else { return false };
        let _ = reply.send(self.answer(ask));
        self.react();
        true
    }

    fn answer(&mut self, ask: Ask) -> Response {
        self.requests += u64::from(matches!(ask, Ask::Request(_) | Ask::Page { .. }));
        if let Ask::Request(request) = &ask
            && let Some((key, text)) = self.history.remove_entry(&request.key)
        {
            self.api.load(key, serde_json::from_str(&text).unwrap());
            self.api.take_history();
        }
        match ask {
            Ask::Request(request) => match self.api.handle(Author::Controller, &request) {
                Ok(response) => response.text().into_response(),
                Err(failure) => http::refusal(&failure),
            },
            Ask::Page { kind, selector, name, start, limit } => {
                self.page(kind, &selector, name, start, limit).into_response()
            }
            Ask::Watch(kind) => http::stream(self.feeds.get_mut(&kind).unwrap().unwatched.take().unwrap()),
            Ask::Event => "{}".into_response(),
        }
    }

    fn page(&mut self, kind: Kind, selector: &str, name: Option<String>, start: usize, limit: usize) -> String {
        if start == 0 {
            let (query, (lines, unwatched)) = (LabelQuery::parse(selector).unwrap(), mpsc::unbounded_channel());
            let named = self.api.all(kind).filter(|object| name.as_ref().is_none_or(|name| object.key.name == *name));
            let live = named.filter(|object| query.matches(object.labels())).map(|it| (&it.key, it.text().into()));
            let old = self.history.iter().filter(|(key, _)| key.kind == kind).map(|(key, text)| (key, text.clone()));
            let listed = live.chain(old).collect::<BTreeMap<_, _>>().into_values().collect();
            self.feeds
                .insert(kind, Feed { query, listed, version: self.api.version(), lines, unwatched: Some(unwatched) });
        }
        let Feed { listed, version, .. } = &self.feeds[&kind];
        let items: Vec<&str> = listed.iter().skip(start).take(limit).map(Rc::as_ref).collect();
        let next = if start + limit < listed.len() { (start + limit).to_string() } else { String::new() };
        let metadata = json!({"resourceVersion": version.to_string(), "continue": next});
        format!(r#"{{"metadata":{metadata},"items":[{}]}}"#, items.join(","))
    }

    fn react(&mut self) {
        while let changes = self.api.take_history()
            && !changes.is_empty()
        {
            changes.iter().for_each(|change| self.react_to(change));
        }
    }

    fn react_to(&mut self, change: &Change) {
        let Stored { key, json, uid, owner_uid, .. } = &*change.object;
        if let Some(feed) = self.feeds.get(&key.kind).filter(|feed| feed.query.matches(change.object.labels())) {
            let type_ = if change.is_deletion { "DELETED" } else { "MODIFIED" };
            let _ = feed.lines.send(format!("{{\"type\":\"{type_}\",\"object\":{}}}\n", change.object.text()));
        }
        if change.before.is_none() && !owner_uid.is_empty() {
            self.owned.entry(owner_uid.clone()).or_default().push(key.clone());
            self.runs_created += u64::from(key.kind == Kind::AnalysisRun);
        }
        let (status, generation) = (&json["status"], &json["metadata"]["generation"]);
        if key.kind == Kind::Rollout {
            let is_healthy = status["phase"] == "Healthy" && status["observedGeneration"] == *generation.to_string();
            self.healthy.remove(&key.name);
            self.healthy.extend((is_healthy && !change.is_deletion).then(|| key.name.clone()));
        }
        if change.is_deletion {
            self.owned.remove(uid).iter().flatten().for_each(|owned| _ = self.api.remove(Author::Kubernetes, owned));
        } else if key.kind == Kind::ReplicaSet && status["observedGeneration"] != *generation {
            let size = &json["spec"]["replicas"];
            let status = json!({
                "replicas": size, "readyReplicas": size, "availableReplicas": size, "observedGeneration": generation,
            });
            self.api.report(key, status);
        }
    }
}
