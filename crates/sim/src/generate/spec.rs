//! A valid spec. Counts and delays are small, so that a run is short.

use serde_json::{Value, json};

use super::{Dice, routing, steps};

pub fn draw(dice: &mut Dice) -> Value {
    let mut spec = json!({"strategy": strategy(dice)});
    dice.maybe(97, &mut spec, "replicas", [1, 2, 2, 3, 3, 4, 4, 5, 6]);
    dice.maybe(10, &mut spec, "minReadySeconds", [2]);
    dice.maybe(30, &mut spec, "revisionHistoryLimit", [1, 1, 2]);
    dice.maybe(15, &mut spec, "rollbackWindow", [json!({"revisions": 1}), json!({"revisions": 2})]);
    dice.maybe(30, &mut spec, "progressDeadlineSeconds", [6, 10]);
    dice.maybe(15, &mut spec, "progressDeadlineAbort", [true]);
    dice.maybe(1, &mut spec, "paused", [true]);
    let limits = json!({"successfulRunHistoryLimit": 0, "unsuccessfulRunHistoryLimit": 0});
    dice.maybe(10, &mut spec, "analysis", [limits]);
    let deployment = |mode| json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "origin", "scaleDown": mode});
    let pod_template = json!({"apiVersion": "v1", "kind": "PodTemplate", "name": "origin"});
    let references = [deployment("never"), deployment("onsuccess"), deployment("progressively"), pod_template];
    dice.maybe(10, &mut spec, "workloadRef", references);
    spec
}

pub fn strategy(dice: &mut Dice) -> Value {
    match dice.between(0, 9) {
        0..=2 => json!({"blueGreen": blue_green(dice)}),
        3..=4 => json!({"canary": canary(dice, false)}),
        _ => json!({"canary": canary(dice, true)}),
    }
}

pub fn gate(dice: &mut Dice) -> Value {
    json!({"templates": [{"templateName": dice.pick(["job", "job", "job", "web", "web", "nested"])}]})
}

fn blue_green(dice: &mut Dice) -> Value {
    let mut strategy = json!({"activeService": "active"});
    dice.maybe(25, &mut strategy, "additionalActiveServices", [json!(["active-b"]), json!(["active-b", "active-c"])]);
    if dice.percent(70) {
        strategy["previewService"] = "preview".into();
        dice.maybe(25, &mut strategy, "additionalPreviewServices", [json!(["preview-b"])]);
    }
    dice.maybe(25, &mut strategy, "previewReplicaCount", [1, 2]);
    dice.maybe(35, &mut strategy, "autoPromotionEnabled", [false]);
    dice.maybe(30, &mut strategy, "autoPromotionSeconds", [3, 7]);
    for (chance, field) in [(50, "prePromotionAnalysis"), (35, "postPromotionAnalysis")] {
        let gate = gate(dice);
        dice.maybe(chance, &mut strategy, field, [gate]);
    }
    delays(dice, &mut strategy);
    placement(dice, &mut strategy, ["activeMetadata", "previewMetadata"]);
    strategy
}

fn canary(dice: &mut Dice, is_routed: bool) -> Value {
    let mut canary = json!({});
    if is_routed {
        routing::draw(dice, &mut canary);
        delays(dice, &mut canary);
        if dice.percent(25) {
            json_patch::merge(&mut canary, &json!({"dynamicStableScale": true, "scaleDownDelaySeconds": null}));
        }
        dice.maybe(12, &mut canary, "minPodsPerReplicaSet", [2]);
    } else {
        dice.maybe(40, &mut canary, "stableService", ["stable"]);
        dice.maybe(40, &mut canary, "canaryService", ["canary"]);
        let budgets =
            [json!({"maxSurge": 0}), json!({"maxUnavailable": 0}), json!({"maxSurge": "50%", "maxUnavailable": 1})];
        if dice.percent(60) {
            json_patch::merge(&mut canary, &dice.pick(budgets));
        }
    }
    for (primary, followers, name) in [
        ("stableService", "additionalStableServices", "stable-b"),
        ("canaryService", "additionalCanaryServices", "canary-b"),
    ] {
        if canary.get(primary).is_some() {
            dice.maybe(20, &mut canary, followers, [json!([name])]);
        }
    }
    let thresholds = [json!({"type": "Percent", "value": 50}), json!({"type": "Pods", "value": 1})];
    dice.maybe(8, &mut canary, "replicaProgressThreshold", thresholds);
    if dice.percent(22) {
        canary["analysis"] =
            json!({"templates": [{"templateName": dice.pick(["watch", "watch", "watch-job", "web"])}]});
        dice.maybe(50, &mut canary["analysis"], "startingStep", [1, 2]);
    }
    placement(dice, &mut canary, ["stableMetadata", "canaryMetadata"]);
    canary["steps"] = steps::draw(dice, &canary);
    canary
}

fn delays(dice: &mut Dice, strategy: &mut Value) {
    dice.maybe(65, strategy, "scaleDownDelaySeconds", [0, 3, 8]);
    dice.maybe(50, strategy, "abortScaleDownDelaySeconds", [0, 3, 8]);
    dice.maybe(12, strategy, "scaleDownDelayRevisionLimit", [0, 1]);
}

fn placement(dice: &mut Dice, strategy: &mut Value, roles: [&str; 2]) {
    if dice.percent(10) {
        for role in roles {
            dice.maybe(80, strategy, role, [json!({"labels": {"role": role}})]);
        }
    }
    let required = json!({"requiredDuringSchedulingIgnoredDuringExecution": {}});
    let preferred = json!({"preferredDuringSchedulingIgnoredDuringExecution": {"weight": 1}});
    dice.maybe(8, strategy, "antiAffinity", [required, preferred]);
}
