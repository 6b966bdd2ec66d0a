//! Stands between the command line and the API server: it counts what passes, and can cut watches, delay writes and
//! shorten pages.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, Method, Uri};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::terminal::{Ran, Terminal};
use crate::cluster::{eventually, http_client};

/// The simulated node keeps no logs, so the relay answers for it.
const LOG: &str = "connecting\n\x1b[2Jexpected 200, got 503\n";

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub requests: usize,
    pub watches: usize,
    pub bytes: usize,
}

pub struct Relay {
    /// Leads a command through the relay.
    pub flag: String,
    shared: Arc<Shared>,
    _server: JoinSet<()>,
}

struct Shared {
    client: reqwest::Client,
    kubeconfig: Value,
    cost: Mutex<Cost>,
    cut: watch::Sender<()>,
    writes_pass: watch::Sender<bool>,
    has_short_pages: AtomicBool,
    answers: watch::Sender<bool>,
}

impl Relay {
    pub async fn start(terminal: &Terminal) -> Self {
        let kubeconfig: Value = serde_json::from_slice(&std::fs::read(&terminal.kubeconfig).unwrap()).unwrap();
        let authority = std::fs::read(kubeconfig["clusters"][0]["cluster"]["certificate-authority"].as_str().unwrap());
        // This installs the crypto provider.
        http_client();
        let authority = reqwest::Certificate::from_pem(&authority.unwrap()).unwrap();
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([authority]).build().unwrap();
        let shared = Arc::new(Shared {
            client,
            kubeconfig,
            cost: Mutex::default(),
            cut: watch::Sender::new(()),
            writes_pass: watch::Sender::new(true),
            has_short_pages: AtomicBool::new(false),
            answers: watch::Sender::new(true),
        });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let flag = format!("--server=http://{}", listener.local_addr().unwrap());
        let router = axum::Router::new().fallback(forward).with_state(shared.clone());
        let mut server = JoinSet::new();
        server.spawn(async { axum::serve(listener, router).await.unwrap() });
        Self { flag, shared, _server: server }
    }

    pub fn cost(&self) -> Cost {
        *self.shared.cost.lock().unwrap()
    }

    pub fn cut_watches(&self) {
        self.shared.cut.send_replace(());
    }

    /// While it does not, requests hang, and watches stay open.
    pub fn set_answering(&self, answers: bool) {
        self.shared.answers.send_replace(answers);
    }

    /// From now on a page holds one object.
    pub fn shorten_pages(&self) {
        self.shared.has_short_pages.store(true, Ordering::Relaxed);
    }

    /// Runs a command, and lets something happen between its reads and its first write.
    pub async fn overtake(&self, terminal: &Terminal, line: &str, meanwhile: impl Future) -> Ran {
        self.shared.writes_pass.send_replace(false);
        let running = terminal.start(&format!("{line} {}", self.flag));
        eventually("it writes", async || (self.shared.writes_pass.receiver_count() > 0).then_some(())).await;
        meanwhile.await;
        self.shared.writes_pass.send_replace(true);
        running.end().await
    }
}

async fn forward(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    head: HeaderMap,
    body: Bytes,
) -> Response {
    if uri.path().ends_with("/log") && uri.query().is_some_and(|query| query.starts_with("container=check&tailLines="))
    {
        return LOG.into_response();
    }
    shared.answers.subscribe().wait_for(|answers| *answers).await.unwrap();
    if method != Method::GET {
        shared.writes_pass.subscribe().wait_for(|passes| *passes).await.unwrap();
    }
    let mut url = format!("{}{uri}", shared.kubeconfig["clusters"][0]["cluster"]["server"].as_str().unwrap());
    if shared.has_short_pages.load(Ordering::Relaxed) {
        url = url.replace("limit=500", "limit=1");
    }
    let token = shared.kubeconfig["users"][0]["user"]["token"].as_str().unwrap();
    let content_type = head.get(CONTENT_TYPE).map_or("application/json", |value| value.to_str().unwrap());
    let request = shared.client.request(method, url).bearer_auth(token).header(CONTENT_TYPE, content_type);
    let answer = request.body(body).send().await.unwrap();
    let (status, cut) = (answer.status(), shared.cut.subscribe());
    {
        let mut cost = shared.cost.lock().unwrap();
        cost.requests += 1;
        cost.watches += usize::from(uri.to_string().contains("watch=true"));
    }
    let chunks = futures::stream::unfold((answer, cut), |(mut answer, mut cut)| async move {
        let chunk = tokio::select! {
            chunk = answer.chunk() => Ok(chunk.ok()??),
            _ = cut.changed() => Err(std::io::Error::other("cut")),
        };
        Some((chunk, (answer, cut)))
    });
    let counted =
        chunks.inspect(move |chunk| shared.cost.lock().unwrap().bytes += chunk.as_ref().map_or(0, |it| it.len()));
    (status, Body::from_stream(counted)).into_response()
}
