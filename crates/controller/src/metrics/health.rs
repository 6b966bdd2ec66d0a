//! Whether the controller can act. These series do not rest on any status, which it may be unable to write.

use tidegate_engine::Engine;

use super::page::Page;

pub fn render(page: &mut Page, engine: &Engine) {
    page.gauge("tidegate_leader", "1 if this process leads and has read the cluster, and so acts.");
    match engine.scope().shard {
        Some(shard) => {
            page.sample(&[("shard", &shard.to_string())], u8::from(engine.may_act()));
            page.gauge("tidegate_shards", "Among how many shards the namespaces are split.");
            page.sample(&[], shard.count());
        }
        None => page.sample(&[], u8::from(engine.may_act())),
    }
    page.gauge("tidegate_ready", "1 if /readyz says ok.");
    page.sample(&[], u8::from(engine.problem().is_none()));
    page.gauge("tidegate_watch_failing", "1 for a kind that is in use, and cannot be listed or watched.");
    for feed in engine.failing_feeds() {
        page.sample(&[("kind", &format!("{:?}", feed.kind)), ("namespace", &feed.namespace)], 1);
    }
    page.gauge("tidegate_reconcile_failing_since_timestamp_seconds", "Since when each pass over an object has failed.");
    for (key, since) in engine.failing_objects() {
        let labels = [("kind", &*format!("{:?}", key.kind)), ("name", &key.name), ("namespace", &key.namespace)];
        page.sample(&labels, since.millis() / 1000);
    }
    page.family("counter", "tidegate_cache_resets_total", "Outages and restores after which all was listed again.");
    page.sample(&[], engine.cache_resets());
}
