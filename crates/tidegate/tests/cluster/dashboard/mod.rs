//! `tidegate dashboard`, over HTTP and in a browser.

mod access;
mod browser;
mod comparison;
mod page;
mod routes;
pub mod server;
mod truth;

use serde_json::json;

use crate::app::App;
use crate::manifests::nginx_canary;

/// `v2` has a quarter of the traffic and waits at the first of two pauses.
async fn pause_an_update(app: &App<'_>) {
    deploy_canary(app).await;
    app.set_image("v2").await;
    app.until_paused_at(1).await;
}

async fn deploy_canary(app: &App<'_>) {
    let steps = json!([{"setWeight": 25}, {"pause": {}}, {"setWeight": 50}, {"pause": {}}]);
    app.deploy(&nginx_canary(2, json!({"steps": steps}))).await;
}

/// The token of a new service account, with these verbs on Rollouts and ReplicaSets of the app's namespace.
async fn token(app: &App<'_>, name: &str, verbs: &[&str]) -> String {
    let (rbac, metadata) = ("rbac.authorization.k8s.io/v1", json!({"name": name}));
    let account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata});
    let account = app.api().create(&app.namespace, &account).await.unwrap();
    if !verbs.is_empty() {
        let resources = ["rollouts", "rollouts/status", "replicasets"];
        let rule = json!({"apiGroups": ["argoproj.io", "apps"], "resources": resources, "verbs": verbs});
        let binding = json!({
            "apiVersion": rbac, "kind": "RoleBinding", "metadata": metadata,
            "roleRef": {"kind": "Role", "name": name},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": app.namespace}],
        });
        app.create(&[json!({"apiVersion": rbac, "kind": "Role", "metadata": metadata, "rules": [rule]}), binding])
            .await;
    }
    let answer = app.api().post(&account.join("token"), &json!({})).await.unwrap();
    answer["status"]["token"].as_str().unwrap().to_owned()
}
