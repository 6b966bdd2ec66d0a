//! Every Rollout gets a new version at once, and one is aborted in the thick of it.

use std::time::Instant;

use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};

use crate::controller::rounded;
use crate::model::{Model, NAMESPACE};
use crate::objects::{routed_canary, template};
use crate::specimen::{Specimen, VERSION};

pub fn deploy(model: &mut Model, rollout: &Key, version: u8) {
    model.apply(rollout, &json!({"template": template(&rollout.name, version)}));
}

fn probe_has_weight(model: &Model, weight: &str) -> bool {
    let ingress = model.api.get(&Key::new(Kind::Ingress, NAMESPACE, "probe-probe-canary"));
    ingress.is_some_and(|it| it.json["metadata"]["annotations"]["nginx.ingress.kubernetes.io/canary-weight"] == weight)
}

pub async fn run(size: usize) -> Value {
    let specimen = Specimen::raise().await;
    let mut model = Model::start().await;
    let empty = model.start_controller().await.kib("RssAnon");
    let fleet: Vec<Key> = (0..size).map(|n| Key::new(Kind::Rollout, NAMESPACE, &format!("app-{n}"))).collect();
    fleet.iter().enumerate().flat_map(|(n, it)| specimen.copy(&it.name, n)).for_each(|object| model.load(object));
    let [.., probe] = routed_canary("probe", json!([{"setWeight": 20}, {"pause": {}}])).map(|it| model.create(it));
    let controller = model.start_controller().await;
    model.serve_until(|model| model.healthy.len() > size).await;
    deploy(&mut model, &probe, 2);
    model.serve_until(|model| probe_has_weight(model, "20")).await;
    model.serve_until_silence().await;

    let (started, cpu, requests) = (Instant::now(), controller.cpu_ms(), model.requests);
    fleet.iter().for_each(|rollout| deploy(&mut model, rollout, VERSION + 1));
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
