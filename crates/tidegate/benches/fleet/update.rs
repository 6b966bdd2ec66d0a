//! Every Rollout gets a new version at once, and one is aborted in the thick of it.

use std::time::Instant;

use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};

use crate::controller::rounded;
use crate::model::{Model, NAMESPACE};
use crate::objects::{routed_canary, template, two_weights_and_pauses};

/// Creates an application, and returns its Rollout.
type Create = fn(&mut Model, &str, Value) -> Key;

pub fn routed(model: &mut Model, app: &str, steps: Value) -> Key {
    let [.., rollout] = routed_canary(app, steps).map(|object| model.create(object));
    rollout
}

pub fn unrouted(model: &mut Model, app: &str, steps: Value) -> Key {
    let [stable, canary, _ingress, mut rollout] = routed_canary(app, steps);
    let strategy = rollout["spec"]["strategy"]["canary"].as_object_mut().unwrap();
    strategy.retain(|field, _| !matches!(field.as_str(), "trafficRouting" | "scaleDownDelaySeconds"));
    let [.., rollout] = [stable, canary, rollout].map(|object| model.create(object));
    rollout
}

pub fn deploy(model: &mut Model, rollout: &Key, version: u8) {
    model.merge(rollout, "spec", json!({"template": template(&rollout.name, version)}));
}

fn probe_has_weight(model: &Model, weight: &str) -> bool {
    let ingress = model.api.get(&Key::new(Kind::Ingress, NAMESPACE, "probe-probe-canary"));
    ingress.is_some_and(|it| it.json["metadata"]["annotations"]["nginx.ingress.kubernetes.io/canary-weight"] == weight)
}

pub async fn run(size: usize, create: Create) -> Value {
    let mut model = Model::start().await;
    let controller = model.start_controller().await;
    let empty = controller.kib("RssAnon");
    let probe = routed(&mut model, "probe", json!([{"setWeight": 20}, {"pause": {}}]));
    let fleet: Vec<Key> =
        (0..size).map(|n| create(&mut model, &format!("app-{n}"), two_weights_and_pauses())).collect();
    model.serve_until(|model| model.healthy.len() > size).await;
    deploy(&mut model, &probe, 2);
    model.serve_until(|model| probe_has_weight(model, "20")).await;
    model.serve_until_silence().await;

    let (started, cpu, requests) = (Instant::now(), controller.cpu_ms(), model.requests);
    fleet.iter().for_each(|rollout| deploy(&mut model, rollout, 2));
    model.serve_until(|model| model.requests > requests + 5 * size as u64).await;
    let aborted = Instant::now();
    model.merge(&probe, "status", json!({"abort": true}));
    model.serve_until(|model| probe_has_weight(model, "0")).await;
    let abort = aborted.elapsed();
    model.serve_until(|model| model.healthy.len() == size).await;
    let wave = started.elapsed();
    model.serve_until_silence().await;

    let each = |total: f64| rounded(total / size as f64);
    let mut report = json!({
        "wave_seconds": rounded(wave.as_secs_f64()),
        "abort_ms": abort.as_millis(),
        "cpu_ms_per_update": each(controller.cpu_ms() - cpu),
        "requests_per_update": each((model.requests - requests) as f64),
        "rss_peak_mib": controller.mib("VmHWM"),
        "kib_per_rollout": each(controller.kib("RssAnon") - empty),
    });
    drop(controller);
    let controller = model.start_controller().await;
    report["restart_cpu_ms_per_rollout"] = each(controller.cpu_ms()).into();
    report["restart_rss_peak_mib"] = controller.mib("VmHWM").into();
    report["restart_kib_per_rollout"] = each(controller.kib("RssAnon") - empty).into();
    report
}
