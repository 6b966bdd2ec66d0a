//! The routers that create objects, and App Mesh's nodes.

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_api::names::HASH_LABEL;

use super::{Story, objects, testers, weights};
use crate::plan::{Decision, Plan};
use crate::routers::{self, End, Route, Side, Weights};
use crate::testing::key;

fn canary_ingress(story: &Story) -> &Value {
    story.cluster.json(&key(Kind::Ingress, "web-web-canary"))
}

#[test]
fn the_canary_ingress_has_the_rules_of_the_stable_service_and_the_annotations_of_the_spec() {
    let mut story = Story::new(objects::nginx());
    let nginx = json!({"annotationPrefix": "x", "additionalIngressAnnotations": {"canary-by-header": "H"},
        "canaryIngressAnnotations": {"as/written": "1"}});
    story.edit_strategy(json!({"trafficRouting": {"nginx": nginx, "maxTrafficWeight": 1000}}));
    let weights = Weights { total: 1000, stable: 995, ..weights(5, &[]) };
    assert_eq!(story.converge(|router| router.weigh(&weights)).events[0].reason, "CreatingCanaryIngress");
    let mut expected = json!({"kubernetes.io/ingress.class": "edge", "as/written": "1", "x/canary": "true",
        "x/canary-by-header": "H", "x/canary-weight": "5", "x/canary-weight-total": "1000"});
    expected["tidegate/made-from"] = canary_ingress(&story)["metadata"]["annotations"]["tidegate/made-from"].clone();
    assert_eq!(canary_ingress(&story)["metadata"]["annotations"], expected);
    let paths = [objects::path("/shop", "canary", json!({"number": 80}))];
    let spec = json!({"tls": [{"secretName": "tls"}], "rules": [{"host": "web.test", "http": {"paths": paths}}]});
    assert_eq!((&canary_ingress(&story)["spec"], story.survey().canary_weight), (&spec, Some(5..=5)));

    story.edit_strategy(json!({"trafficRouting": {"nginx": {"additionalIngressAnnotations": null}}}));
    story.converge(|router| router.weigh(&weights));
    story.route(&[]);
    expected.as_object_mut().unwrap().remove("x/canary-by-header");
    assert_eq!(canary_ingress(&story)["metadata"]["annotations"], expected);
}

#[test]
fn a_copy_can_lose_its_weight_after_its_original_has_gone() {
    for setup in [objects::nginx(), objects::ambassador()] {
        let kind = setup.1[0].0;
        let mut story = Story::new(setup);
        story.weigh(50);
        story.cluster.remove(&key(kind, "web"));
        story.weigh(0);
        assert_eq!((story.survey().canary_weight, story.faults().len()), (Some(0..=0), 1));
    }
}

#[test]
fn somebody_elses_object_of_the_same_name_is_reported_and_left_alone() {
    for (setup, kind, name) in [
        (objects::nginx(), Kind::Ingress, "web-web-canary"),
        (objects::smi(), Kind::TrafficSplit, "web"),
        (objects::ambassador(), Kind::Mapping, "web-canary"),
        (objects::apisix(), Kind::ApisixRoute, "testers"),
    ] {
        let mut story = Story::new(setup);
        let theirs = story.cluster.put(kind, json!({"metadata": {"name": name}}));
        let writes = [story.weigh(20), story.route(&[Route::Header(&testers())]), story.rest()].map(|pass| pass.writes);
        assert!(writes.iter().flatten().all(|action| action.request.key != theirs));
        assert!(story.faults()[0].ends_with("is not controlled by this Rollout"));
    }
}

#[test]
fn what_a_router_created_goes_when_the_router_does() {
    for setup in [objects::nginx(), objects::smi(), objects::ambassador(), objects::apisix()] {
        let mut story = Story::new(setup);
        story.weigh(20);
        story.route(&[Route::Header(&testers())]);
        let abandoned = |story: &Story| {
            let rollout = story.cluster.typed(&story.rollout);
            match Plan::decide(story.cluster.view(), |plan| routers::remove_abandoned(plan, rollout)) {
                Decision::Act(actions) => actions,
                Decision::Finish(_) => Vec::new(),
            }
        };
        assert_eq!(abandoned(&story), []);
        story.edit_strategy(json!({"trafficRouting": null}));
        assert_eq!(abandoned(&story).len(), 1);
    }
}

#[test]
fn a_traffic_split_lists_the_canary_first_and_keeps_quantities_as_text() {
    let mut story = Story::new(objects::smi());
    story.converge(|router| router.weigh(&weights(5, &[("trial", 10)])));
    let backends =
        [("canary", 5), ("trial", 10), ("stable", 85)].map(|(to, weight)| json!({"service": to, "weight": weight}));
    assert_eq!(story.object(Kind::TrafficSplit)["spec"], json!({"service": "stable", "backends": backends}));
    story.edit(Kind::TrafficSplit, |split| split["spec"]["backends"][0]["weight"] = "5".into());
    story.weigh(50);
    assert_eq!(story.object(Kind::TrafficSplit)["spec"]["backends"][1], json!({"service": "stable", "weight": "50"}));
}

#[test]
fn a_canary_mapping_exists_only_during_an_update_even_if_it_has_no_owner() {
    let mut story = Story::new(objects::ambassador());
    let copy = key(Kind::Mapping, "web-canary");
    assert_eq!(story.weigh(0).writes, []);
    story.weigh(20);
    assert_eq!(
        story.cluster.json(&copy)["spec"],
        json!({"prefix": "/", "service": "https://canary.test:8443", "weight": 20})
    );
    story.cluster.merge(&copy, json!({"metadata": {"ownerReferences": null}}));
    story.weigh(0);
    story.rest();
    assert_eq!(*story.cluster.json(&copy), Value::Null);
}

#[test]
fn an_apisix_header_route_outranks_the_rule_that_it_copies() {
    let mut story = Story::new(objects::apisix());
    story.route(&[Route::Header(&testers())]);
    let expression = json!({"subject": {"scope": "Header", "name": "X-Tester"}, "op": "Equal", "value": "yes"});
    let rule = json!({"name": "main", "priority": 6, "match": {"paths": ["/*"], "exprs": [expression]},
        "backends": [{"serviceName": "canary", "port": 80, "weight": 100}]});
    assert_eq!(story.cluster.json(&key(Kind::ApisixRoute, "testers"))["spec"], json!({"http": [rule]}));
}

#[test]
fn an_idle_canary_node_selects_no_pod_of_the_stable_node() {
    let mut story = Story::new(objects::app_mesh());
    for (side, hash, stored) in
        [(Side::Stable, "v1", None), (Side::Canary, "v1", Some("canary-hash")), (Side::Canary, "v2", Some("v2"))]
    {
        story.converge(|router| router.pin(side, hash).into_iter().collect());
        let node = story.cluster.json(&key(Kind::VirtualNode, "new"));
        assert_eq!(node["spec"]["podSelector"]["matchLabels"][HASH_LABEL].as_str(), stored);
        let end = if side == Side::Stable { story.survey().stable } else { story.survey().canary };
        assert!(matches!(end, End::Pin(pin) if json!(pin.selector)[HASH_LABEL] == hash));
    }
}

#[test]
fn what_a_router_created_is_known_again_without_its_owner() {
    let made = [
        (objects::nginx(), Kind::Ingress),
        (objects::smi(), Kind::TrafficSplit),
        (objects::apisix(), Kind::ApisixRoute),
    ];
    for (setup, kind) in made {
        let mut story = Story::new(setup);
        let theirs = story.cluster.keys(kind);
        story.weigh(20);
        story.route(&[Route::Header(&testers())]);
        let ours: Vec<_> = story.cluster.keys(kind).into_iter().filter(|key| !theirs.contains(key)).collect();
        ours.iter().for_each(|key| story.cluster.merge(key, json!({"metadata": {"ownerReferences": null}})));
        assert_eq!((story.survey().orphans, story.faults().len(), ours.len()), (ours.clone(), 0, 1));
    }
}

#[test]
fn an_idle_canary_node_selects_pods_again_when_it_gets_a_weight() {
    let mut story = Story::new(objects::app_mesh());
    for side in [Side::Stable, Side::Canary] {
        story.converge(|router| router.pin(side, "v1").into_iter().collect());
    }
    story.weigh(20);
    assert_eq!(
        story.cluster.json(&key(Kind::VirtualNode, "new"))["spec"]["podSelector"]["matchLabels"][HASH_LABEL],
        "v1"
    );
}
