//! 1,000 Rollouts and their 10,000 AnalysisRuns come and go, a hundred Rollouts at a time.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};

use crate::controller::Controller;
use crate::model::Model;
use crate::objects::{manifest, routed_canary};
use crate::update::deploy;

const GENERATIONS: usize = 10;
const AT_ONCE: usize = 100;
/// Series outlive their objects by up to three sweeps, and what they free goes back a moment later.
const REST: Duration = Duration::from_secs(110);

async fn come_and_go(model: &mut Model, generation: usize) {
    let steps = vec![json!({"analysis": {"templates": [{"templateName": "check"}]}}); 10];
    let objects = (0..AT_ONCE).flat_map(|n| routed_canary(&format!("app-{generation}-{n}"), steps.clone().into()));
    let keys: Vec<Key> = objects.map(|object| model.create(object)).collect();
    model.serve_until(|model| model.healthy.len() == AT_ONCE).await;
    keys.iter().filter(|key| key.kind == Kind::Rollout).for_each(|rollout| deploy(model, rollout, 2));
    model.serve_until(|model| model.healthy.len() == AT_ONCE).await;
    keys.iter().rev().for_each(|key| model.remove(key));
}

async fn at_rest(model: &mut Model, controller: &Controller) -> Value {
    let since = Instant::now();
    while since.elapsed() < REST {
        model.serve_until_silence().await;
    }
    let rss = controller.mib("RssAnon");
    json!({"rss_anonymous_mib": rss, "series": controller.metric_series().await, "runs": model.runs_created})
}

pub async fn run() -> Value {
    let mut model = Model::start().await;
    let metric = json!({"name": "web", "provider": {"web": {"url": format!("{}/metric", model.url)}}});
    model.create(manifest(Kind::AnalysisTemplate, "check", json!({"metrics": [metric]})));
    let controller = model.start_controller().await;
    let fresh = json!({"rss_anonymous_mib": controller.mib("RssAnon"), "series": controller.metric_series().await});
    // The first also opens connections, and starts the histograms of updates.
    come_and_go(&mut model, 0).await;
    let before = at_rest(&mut model, &controller).await;
    for generation in 1..=GENERATIONS {
        come_and_go(&mut model, generation).await;
    }
    json!({"fresh": fresh, "before": before, "after": at_rest(&mut model, &controller).await})
}
