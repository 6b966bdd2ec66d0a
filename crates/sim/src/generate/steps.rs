//! Canary steps that the drawn routers support.

use serde_json::{Value, json};

use super::{Dice, spec};

pub fn draw(dice: &mut Dice, canary: &Value) -> Value {
    let routing = &canary["trafficRouting"];
    let has_any = |names: &[&str]| names.iter().any(|name| routing.get(name).is_some());
    // An Experiment's share must mean the same on every router.
    let may_weigh_experiments =
        routing.is_object() && !has_any(&["nginx", "ambassador", "appMesh", "traefik", "apisix"]);
    let unit = routing["maxTrafficWeight"].as_u64().unwrap_or(100) / 100;
    let (mut steps, mut percent) = (Vec::new(), 0);
    for _ in 0..dice.pick([0, 1, 2, 3, 3, 4, 4, 5, 6]) {
        let is_after_weight = steps.last().is_some_and(|step: &Value| step.get("setWeight").is_some());
        steps.push(match dice.between(if is_after_weight { 7 } else { 0 }, 21) {
            7..=9 => json!({"pause": {"duration": dice.pick([json!(2), json!("5s"), json!(9)])}}),
            10..=12 => json!({"pause": {}}),
            13..=15 => json!({"analysis": spec::gate(dice)}),
            16 => {
                json!({"experiment": experiment(dice, (may_weigh_experiments && percent <= 80).then_some(10 * unit))})
            }
            17..=18 if routing.is_object() => {
                let scales =
                    [json!({"replicas": 1}), json!({"weight": 50 * unit}), json!({"matchTrafficWeight": true})];
                json!({"setCanaryScale": dice.pick(scales)})
            }
            19..=21 if routing.get("managedRoutes").is_some() => route(dice, has_any(&["istio", "plugins"])),
            _ => {
                percent = dice.pick([0, 10, 20, 25, 34, 50, 50, 75, 80, 100]);
                json!({"setWeight": percent * unit})
            }
        });
    }
    Value::Array(steps)
}

fn route(dice: &mut Dice, may_mirror: bool) -> Value {
    if may_mirror && dice.percent(40) {
        return json!({"setMirrorRoute": {"name": "mirrored", "percentage": 50, "match": [{"method": {"exact": "GET"}}]}});
    }
    let mut route = json!({"name": "by-header"});
    dice.maybe(80, &mut route, "match", [json!([{"headerName": "x-canary", "headerValue": {"exact": "yes"}}])]);
    json!({"setHeaderRoute": route})
}

fn experiment(dice: &mut Dice, weight: Option<u64>) -> Value {
    let mut templates = vec![json!({"name": "trial", "specRef": "canary"})];
    if dice.percent(40) {
        templates.push(json!({"name": "baseline", "specRef": "stable"}));
    }
    if let Some(weight) = weight.filter(|_| dice.percent(70)) {
        templates.iter_mut().for_each(|template| template["weight"] = weight.into());
    }
    let mut experiment = json!({"templates": templates, "duration": dice.pick(["3s", "8s"])});
    dice.maybe(60, &mut experiment, "scaleDownDelaySeconds", [0, 3]);
    let analysis = |name| json!([{"name": "compare", "templateName": name, "requiredForCompletion": true}]);
    dice.maybe(50, &mut experiment, "analyses", [analysis("job"), analysis("web")]);
    experiment
}
