//! Turns the controller's HTTP requests into the model's.

use std::collections::BTreeMap;
use std::convert::Infallible;

use axum::body::Body;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::names::CONFIG_COPY;
use tidegate_core::action::{Failure, Request, Verb};
use tidegate_core::settings::Settings;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

pub enum Ask {
    Request(Request),
    /// `start` is the index of the first item.
    Page {
        kind: Kind,
        selector: String,
        name: Option<String>,
        start: usize,
        limit: usize,
    },
    Watch(Kind),
    Event,
}

pub type Asked = (Ask, oneshot::Sender<Response>);

/// Returns its URL. Below it, `/metric` is a web metric that passes, and a Prometheus answers 0.999.
pub async fn serve(asks: mpsc::UnboundedSender<Asked>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let sample = json!({"metric": {}, "value": [0, "0.9991273996509599"]});
    let vector = json!({"status": "success", "data": {"resultType": "vector", "result": [sample]}}).to_string();
    let router = axum::Router::new().route("/api/v1/query", axum::routing::any(vector));
    let router = router.route("/metric", axum::routing::get(async || "{}")).fallback(
        async move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
            let query = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
            let Some(ask) = parse(&method, uri.path(), &query, &headers, &body) else { return nothing(&query) };
            let (reply, response) = oneshot::channel();
            let _ = asks.send((ask, reply));
            response.await.unwrap_or_else(|_| StatusCode::SERVICE_UNAVAILABLE.into_response())
        },
    );
    tokio::spawn(axum::serve(listener.tap_io(|socket| socket.set_nodelay(true).unwrap()), router).into_future());
    url
}

type Query = BTreeMap<String, String>;

/// `None` for the controller's own configuration, of which there is none.
fn parse(method: &Method, path: &str, query: &Query, headers: &HeaderMap, body: &str) -> Option<Ask> {
    let segments: Vec<&str> = path.split('/').skip(if path.starts_with("/apis/") { 4 } else { 3 }).collect();
    let (namespace, plural, rest) = match &segments[..] {
        ["namespaces", namespace, plural, rest @ ..] => (*namespace, *plural, rest),
        [plural, rest @ ..] => ("", *plural, rest),
        [] => return None,
    };
    if plural == "events" {
        return Some(Ask::Event);
    }
    let selector = query.get("labelSelector").cloned().unwrap_or_default();
    let kind = match *Kind::ALL.iter().find(|kind| kind.resource().plural == plural)? {
        Kind::ConfigMap if selector == CONFIG_COPY => Kind::ConfigMapCopy,
        Kind::Secret if selector == CONFIG_COPY => Kind::SecretCopy,
        Kind::ConfigMap | Kind::Secret if namespace == Settings::default().own_namespace => return None,
        kind => kind,
    };
    let name = query.get("fieldSelector").and_then(|it| it.strip_prefix("metadata.name=")).map(str::to_owned);
    let number = |name| query.get(name).map(|text| text.parse().unwrap());
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    let key = Key::new(kind, namespace, rest.first().copied().or(body["metadata"]["name"].as_str()).unwrap_or(""));
    let verb = match (method.as_str(), rest) {
        ("GET", []) if query.contains_key("watch") => return Some(Ask::Watch(kind)),
        ("GET", []) => match number("limit") {
            Some(limit) => {
                return Some(Ask::Page { kind, selector, name, start: number("continue").unwrap_or(0), limit });
            }
            None => Verb::List { label_selector: selector },
        },
        ("GET", _) => Verb::Get,
        ("POST", _) => Verb::Create(body),
        ("DELETE", _) => Verb::Delete { uid: body["preconditions"]["uid"].as_str()?.to_owned() },
        (_, [_, "status"]) => Verb::PatchStatus(body),
        _ if headers["content-type"] == tidegate_cluster::JSON_PATCH => Verb::JsonPatch(body),
        _ => Verb::MergePatch(body),
    };
    Some(Ask::Request(Request { key, verb }))
}

fn nothing(query: &Query) -> Response {
    match query.contains_key("watch") {
        true => Body::from_stream(futures::stream::pending::<Result<String, Infallible>>()).into_response(),
        false if query.contains_key("limit") => json!({"metadata": {}}).to_string().into_response(),
        false => refusal(&Failure::new(404, "not found")),
    }
}

pub fn refusal(failure: &Failure) -> Response {
    (StatusCode::from_u16(failure.code).unwrap(), json!({"message": failure.message}).to_string()).into_response()
}

pub fn stream(mut lines: mpsc::UnboundedReceiver<String>) -> Response {
    let lines = futures::stream::poll_fn(move |context| lines.poll_recv(context));
    Body::from_stream(futures::StreamExt::map(lines, Ok::<_, Infallible>)).into_response()
}
