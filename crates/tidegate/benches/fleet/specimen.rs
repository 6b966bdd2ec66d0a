//! One application as a year of releases leaves it. The controller itself makes its history, and a fleet is copies of it.

use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::template::PodTemplate;

use crate::model::Model;
use crate::objects::{manifest, routed_canary, template, two_weights_and_pauses};

/// With ten old ones, which is the default limit of the history.
pub const VERSION: u8 = 11;
const NAME: &str = "specimen";
/// The versions that were gated by an analysis. Five is the default limit of successful runs.
const CHECKED: std::ops::Range<u8> = 6..VERSION;
/// How the model's uids start.
const UID: &str = "00000000-0000-4000";

pub struct Specimen {
    objects: Vec<Copied>,
}

pub struct Copied {
    pub key: Key,
    pub text: String,
    /// An old ReplicaSet or a finished run.
    pub is_history: bool,
}

fn success_rate(prometheus: &str) -> Value {
    let requests = |more| format!(r#"sum(rate(http_requests_total{{version="{{{{args.version}}}}"{more}}}[2m]))"#);
    let query = format!("{} / {}", requests(r#",code!~"5..""#), requests(""));
    let metric = json!({
        "name": "success-rate", "interval": "1s", "count": 3, "successCondition": "result[0] >= 0.99",
        "provider": {"prometheus": {"address": prometheus, "query": query}},
    });
    manifest(Kind::AnalysisTemplate, "check", json!({"args": [{"name": "version"}], "metrics": [metric]}))
}

fn steps_of(version: u8) -> Value {
    let arguments = json!([{"name": "version", "valueFrom": {"podTemplateHashValue": "Latest"}}]);
    match version {
        VERSION => two_weights_and_pauses(),
        _ if CHECKED.contains(&version) => {
            json!([{"setWeight": 20}, {"analysis": {"templates": [{"templateName": "check"}], "args": arguments}}])
        }
        _ => json!([{"setWeight": 20}]),
    }
}

fn hash(app: &str, version: u8) -> String {
    PodTemplate::from_value(&template(app, version)).hash(None)
}

impl Specimen {
    pub async fn raise() -> Self {
        let mut model = Model::start().await;
        model.create(success_rate(&model.url));
        let _controller = model.start_controller().await;
        let [.., rollout] = routed_canary(NAME, steps_of(1)).map(|object| model.create(object));
        for version in 1..=VERSION {
            let [.., mut manifest] = routed_canary(NAME, steps_of(version));
            manifest["spec"]["template"] = template(NAME, version);
            model.apply(&rollout, &manifest["spec"]);
            model.serve_until(|model| model.healthy.len() == 1).await;
        }
        model.serve_until_silence().await;

        let kinds = [Kind::Service, Kind::Ingress, Kind::ReplicaSet, Kind::AnalysisRun, Kind::Rollout];
        let objects = kinds.into_iter().flat_map(|kind| model.api.all(kind)).map(|it| Copied {
            key: it.key.clone(),
            text: it.text().to_owned(),
            is_history: it.key.kind == Kind::AnalysisRun || it.json["spec"]["replicas"] == 0,
        });
        let objects: Vec<Copied> = objects.collect();
        assert_eq!(objects.iter().filter(|it| it.is_history).count(), 15);
        Self { objects }
    }

    /// Its objects with another name, and with the hashes and uids that go with that.
    pub fn copy(&self, app: &str, number: usize) -> impl Iterator<Item = Copied> {
        let mut changes: Vec<_> = (1..=VERSION).map(|version| (hash(NAME, version), hash(app, version))).collect();
        changes.push((NAME.to_owned(), app.to_owned()));
        changes.push((UID.to_owned(), format!("{:08x}-0000-4000", number + 1)));
        let change = move |text: &str| changes.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        self.objects.iter().map(move |it| Copied {
            key: Key { name: change(&it.key.name), ..it.key.clone() },
            text: change(&it.text),
            is_history: it.is_history,
        })
    }
}
