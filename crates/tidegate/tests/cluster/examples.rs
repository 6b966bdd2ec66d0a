//! Every file under examples/ is applied, and each of its Rollouts is taken through an update.

use std::panic::AssertUnwindSafe;
use std::path::Path;

use futures::{FutureExt, StreamExt};
use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_cluster::ApiPath;

use crate::app::App;
use crate::cluster::{Cluster, eventually, patiently, repository, run, shared};
use crate::manifests::{self, files_under, job_provider};
use crate::moment::{claims_health, is_paused};

const AT_ONCE: usize = 12;

#[test]
fn every_example_applies_and_updates() {
    let (cluster, files) = (shared(), files_under(&repository().join("examples")));
    assert!(!files.is_empty());
    let failures = futures::stream::iter(&files).map(|file| async move {
        let outcome = AssertUnwindSafe(exercise(cluster, file)).catch_unwind().await;
        outcome.err().map(|_| file.strip_prefix(repository()).unwrap())
    });
    let failures: Vec<_> = run(failures.buffer_unordered(AT_ONCE).filter_map(std::future::ready).collect());
    assert!(failures.is_empty(), "these failed, as told above: {failures:?}");
}

async fn exercise(cluster: &Cluster, file: &Path) {
    let (app, objects) = (App::new(cluster).await, manifests::read(file));
    for object in &objects {
        let harmless = without_outside_calls(object);
        if harmless != *object {
            check_schema(&app, object).await;
        }
        app.create(&[harmless]).await;
    }
    for object in &objects {
        let name = object["metadata"]["name"].as_str().unwrap();
        match object["kind"].as_str().unwrap() {
            "Rollout" => update(&app, name, &object["spec"]["workloadRef"]).await,
            "Experiment" => succeeds(&app, &app.path(Kind::Experiment, name)).await,
            "AnalysisRun" => succeeds(&app, &app.path(Kind::AnalysisRun, name)).await,
            _ => {}
        }
    }
}

/// An example's metrics name servers that are not ours to call, so a Job that passes stands in for each.
fn without_outside_calls(object: &Value) -> Value {
    let mut object = object.clone();
    for metric in object.pointer_mut("/spec/metrics").and_then(Value::as_array_mut).into_iter().flatten() {
        if metric["provider"]["job"].is_null() {
            metric["provider"] = job_provider("true");
        }
    }
    object
}

async fn check_schema(app: &App<'_>, object: &Value) {
    let kind = Kind::ALL.iter().find(|kind| object["kind"] == kind.name()).unwrap();
    let path = ApiPath::collection(*kind, &app.namespace).query("dryRun", "All").query("fieldValidation", "Strict");
    app.api().post(&path, object).await.unwrap();
}

async fn update(app: &App<'_>, name: &str, workload: &Value) {
    app.until(&format!("{name} is healthy"), |now| claims_health(now.get(Kind::Rollout, name))).await;
    let (rollout, image) = (app.path(Kind::Rollout, name), format!("{name}:next"));
    let owner_of_the_template = match workload["name"].as_str() {
        Some(name) => app.path(*Kind::ALL.iter().find(|kind| workload["kind"] == kind.name()).unwrap(), name),
        None => rollout.clone(),
    };
    app.set_image_of(&owner_of_the_template, &image).await;
    let promoted = patiently(async || {
        let now = app.history.now();
        let current = now.get(Kind::Rollout, name);
        if is_paused(current) && !is_inconclusive(current) {
            // The version makes sure that this releases the pause that was seen. A conflict only means another look.
            let metadata = json!({"resourceVersion": current["metadata"]["resourceVersion"]});
            let patch = json!({"metadata": metadata, "status": {"pauseConditions": null}});
            let _ = app.api().merge(&rollout.clone().join("status"), &patch).await;
        }
        now.has_made_healthy(current, &image).then_some(())
    });
    promoted.await.unwrap_or_else(|| app.give_up(&format!("{name} is updated")));
}

fn is_inconclusive(rollout: &Value) -> bool {
    rollout["status"]["pauseConditions"].to_string().contains("Inconclusive")
}

async fn succeeds(app: &App<'_>, path: &ApiPath) {
    let look = async || (app.api().get(path).await.unwrap()["status"]["phase"] == "Successful").then_some(());
    eventually(&format!("{path} succeeds"), look).await;
}
