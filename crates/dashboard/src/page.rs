//! The routes that only the page reads. They change together with it.

use std::sync::Arc;
use std::time::SystemTime;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::get;
use serde_json::json;
use tidegate_api::kind::{Key, Kind};
use tidegate_operations::{Objects, Subject, read, rights, watch_with_steering};

use crate::Site;
use crate::caller::{Caller, is_owner};
use crate::live::{self, Framing};
use crate::reply::{self, Problem};
use crate::view::{Detail, Fleet};

pub fn routes() -> Router<Arc<Site>> {
    Router::new()
        .route("/session", get(session))
        .route("/rollouts", get(fleet))
        .route("/rollouts/{namespace}", get(fleet))
        .route("/rollouts/{namespace}/{name}", get(detail))
}

async fn session(State(site): State<Arc<Site>>, request: Parts) -> Response {
    let needs_token = !is_owner(&request, &site).await;
    reply::json(&json!({
        "readOnly": site.settings.read_only,
        "needsToken": needs_token,
        "hasKey": site.key.is_some(),
        "namespace": site.namespace(),
        "isScoped": site.settings.namespace.is_some(),
    }))
}

/// Watches no pods: the controller puts what is wrong with them into the status.
async fn fleet(Caller(client): Caller, namespace: Option<Path<String>>) -> Result<Response, Problem> {
    let all = Subject::Overview(namespace.map(|Path(namespace)| namespace).unwrap_or_default());
    let mut fleet = Fleet::default();
    let changes = move |objects: &Objects| Vec::from_iter(fleet.change(objects));
    live::respond(watch_with_steering(&client, all), Framing::Page, changes).await
}

async fn detail(Caller(client): Caller, Path((namespace, name)): Path<(String, String)>) -> Result<Response, Problem> {
    let key = Key::new(Kind::Rollout, &namespace, &name);
    let rights = rights::granted(&client, &read::get(&client, &key).await?).await;
    let details = live::when_changed(move |rollout, objects| {
        json!(Detail::of(rollout, objects, &rights, SystemTime::now().into()))
    });
    live::respond(watch_with_steering(&client, Subject::Page(key)), Framing::Page, details).await
}
