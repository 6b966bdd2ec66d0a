//! What objects cost that no Rollout names.

use serde_json::{Map, Value, json};
use tidegate_api::kind::Kind;

use crate::controller::rounded;
use crate::model::Model;
use crate::objects::{manifest, service, template};

const COUNT: u32 = 10_000;

fn bystander(kind: Kind, name: &str) -> Value {
    let pods = template(name, 1);
    match kind {
        Kind::Service => service(name, name),
        Kind::Pod => manifest(kind, name, pods["spec"].clone()),
        Kind::ReplicaSet => manifest(kind, name, json!({"selector": {"matchLabels": {"app": name}}, "template": pods})),
        _ => manifest(kind, name, json!({})),
    }
}

pub async fn run() -> Value {
    let (mut model, mut bytes_each) = (Model::start().await, Map::new());
    let mut before = model.start_controller().await.kib("RssAnon");
    for kind in [Kind::ReplicaSet, Kind::Pod, Kind::Secret, Kind::Service] {
        (0..COUNT).for_each(|n| _ = model.create(bystander(kind, &format!("other-{n}"))));
        let after = model.start_controller().await.kib("RssAnon");
        bytes_each.insert(kind.name().to_owned(), rounded((after - before) * 1024.0 / f64::from(COUNT)).into());
        before = after;
    }
    json!({"bytes_each": bytes_each})
}
