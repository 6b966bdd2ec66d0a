//! Traffic follows capacity all the time, and no backend is left empty.

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_api::names::HASH_LABEL;
use tidegate_model::cluster::{Author, PodFate};
use tidegate_model::world::World;
use tidegate_sim::scenario::{Action, Verdict};
use tidegate_sim::story::*;

use crate::reading::{half_then_pause, with};

fn at_the_pause(spec: Value) -> World {
    let mut world = World::healthy(spec);
    world.deploy(2).run_until(paused).wait(2);
    world
}

/// The weights that the canary Ingress has had, in order.
fn weights(world: &World) -> Vec<String> {
    let writes = world.history().iter().filter(|it| it.key().kind == Kind::Ingress && it.author == Author::Controller);
    let annotations = writes.map(|it| &it.object.json["metadata"]["annotations"]);
    let mut weights: Vec<_> =
        annotations.filter_map(|it| Some(it["nginx.ingress.kubernetes.io/canary-weight"].as_str()?.into())).collect();
    weights.dedup();
    weights
}

#[test]
fn weight_leaves_a_canary_that_has_crashed_and_returns_once_its_pods_have_lasted() {
    let mut world = at_the_pause(nginx_canary(half_then_pause()));
    world.act(&Action::UpsetTarget(2, 20)).wait(1);
    assert_eq!((world.nginx_weight(), world.version_behind("canary")), (0, Some(1)));
    assert_eq!(world.wait(25).nginx_weight(), 0);
    assert_eq!((world.wait(10).nginx_weight(), world.version_behind("canary")), (50, Some(2)));
    assert!(paused(&world));
    world.assert_guarantees();
}

#[test]
fn pods_that_come_and_go_do_not_make_the_weight_flap() {
    for (lost, expected) in [(1, vec!["0", "50"]), (4, vec!["0", "50", "0", "50"])] {
        let mut world = at_the_pause(with(nginx_canary(half_then_pause()), json!({"replicas": 8})));
        (0..5).for_each(|_| _ = world.act(&Action::UpsetTarget(lost, 3)).wait(7));
        assert_eq!(weights(world.wait(20)), expected);
    }
}

#[test]
fn scaling_up_neither_takes_weight_away_nor_delays_the_next_step() {
    let steps = json!([{"setWeight": 50}, {"pause": {}}, {"setWeight": 80}, {"pause": {}}]);
    let mut world = at_the_pause(nginx_canary(json!({"steps": steps})));
    assert_eq!(weights(world.scale(8).run_until(|world| world.size_of(2) == 4).promote().wait(3)), ["0", "50", "80"]);
}

#[test]
fn a_lasting_loss_of_some_pods_lowers_the_weight_to_what_the_rest_can_carry() {
    let mut world = at_the_pause(with(nginx_canary(half_then_pause()), json!({"replicas": 8})));
    assert_eq!(world.act(&Action::UpsetTarget(1, 60)).wait(15).nginx_weight(), 38);
    world.run_until(|world| world.nginx_weight() == 50).assert_guarantees();
}

#[test]
fn the_active_service_leaves_a_version_that_dies_before_it_is_stable() {
    let mut world = World::healthy(blue_green(json!({"postPromotionAnalysis": job_gate()})));
    world.set_verdict(Verdict::Hang).deploy(2).run_until(gate_running).wait(2);
    world.act(&Action::UpsetTarget(4, 60)).wait(1).assert_guarantees();
    assert_eq!((world.version_behind("active"), world.status().abort), (Some(1), true));
}

#[test]
fn one_sick_stable_pod_keeps_no_traffic_on_a_canary_that_is_replaced() {
    let mut world = World::healthy(nginx_canary(half_then_pause()));
    world.act(&Action::UpsetTarget(1, 500)).deploy(2).run_until(paused);
    world.set_pods(Some(3), PodFate::Broken).deploy(3).wait(2).assert_guarantees();
    assert_eq!(world.nginx_weight(), 0);
}

#[test]
fn the_stable_service_never_selects_a_version_without_pods() {
    let steps = json!([{"setWeight": 100}, {"pause": {}}]);
    let dynamic = nginx_canary(json!({"dynamicStableScale": true, "steps": steps}));
    for spec in [dynamic, canary(json!({"stableService": "stable", "steps": steps}))] {
        let mut world = at_the_pause(spec);
        assert_eq!(world.wait(60).size_of(1), 1);
        world.promote().run_until(|world| world.version_behind("stable") == Some(2));
        assert_eq!(world.wait(3).size_of(1), 1);
        world.run_until(|world| world.size_of(1) == 0).assert_guarantees();
    }
}

#[test]
fn stable_keeps_a_pod_when_the_steps_are_removed_from_an_invalid_spec() {
    let steps = json!([{"setWeight": 80}, {"pause": {}}]);
    let strategy = json!({"maxSurge": 1, "maxUnavailable": 1, "stableService": "stable", "steps": steps});
    let mut world = at_the_pause(with(canary(strategy), json!({"replicas": 1})));
    world.edit(&world.subject.clone(), |it| it["spec"]["analysis"] = json!({"successfulRunHistoryLimit": -1})).wait(1);
    world.edit(&world.subject.clone(), |it| it["spec"]["strategy"]["canary"]["steps"] = Value::Null).wait(20);
    assert_eq!((world.version_behind("stable"), world.size_of(1)), (Some(1), 1));
    world.assert_guarantees();
}

#[test]
fn a_canary_service_goes_to_stable_before_a_step_takes_its_last_pod() {
    let steps = json!([{"setWeight": 50}, {"setWeight": 0}, {"pause": {}}]);
    let mut world = at_the_pause(nginx_canary(json!({"steps": steps})));
    world.run_until(|world| world.size_of(2) == 0).assert_guarantees();
    assert_eq!(world.version_behind("canary"), Some(1));
}

#[test]
fn a_run_that_calls_the_canary_service_does_not_go_on_against_stable() {
    let steps = json!([{"setWeight": 50}, {"analysis": {"templates": [{"templateName": "probe"}]}}]);
    let mut world = World::healthy(nginx_canary(json!({"steps": steps})));
    world.set_verdict(Verdict::Silent).deploy(2).run_until(gate_running).act(&Action::UpsetTarget(2, 30));
    world.run_until(|world| world.version_behind("canary") == Some(1));
    assert!(!gate_running(&world));
    world.set_verdict(Verdict::Pass).run_until(healthy).assert_guarantees();
    assert_eq!(world.api().all(Kind::AnalysisRun).count(), 2);
}

#[test]
fn what_is_read_at_a_pods_creation_selects_the_version_before_its_first_pod() {
    let alb = json!({"alb": {"ingress": "edge", "servicePort": 80, "rootService": "root"}});
    let pair = json!({"pingPong": {"pingService": "ping", "pongService": "pong"}, "trafficRouting": alb});
    for spec in [
        canary(with(pair, half_then_pause())),
        blue_green(json!({"previewService": "next", "autoPromotionEnabled": false})),
    ] {
        let world = at_the_pause(spec);
        let hash = world.status().current_pod_hash;
        let first = |kind, path: &str| {
            let has_hash = |object: &Value| object.pointer(path).is_some_and(|it| it[HASH_LABEL] == hash);
            world.history().iter().position(|it| it.key().kind == kind && has_hash(&it.object.json)).unwrap()
        };
        assert!(first(Kind::Service, "/spec/selector") < first(Kind::Pod, "/metadata/labels"));
    }
}

#[test]
fn services_may_select_the_labels_of_ephemeral_metadata() {
    let role = |role| json!({"labels": {"role": role}});
    let roles = json!({"stableMetadata": role("stable"), "canaryMetadata": role("canary")});
    let mut world = World::with_spec(nginx_canary(with(roles, half_then_pause())));
    for name in ["stable", "canary"] {
        world.edit(&world.key(Kind::Service, name), |service| service["spec"]["selector"]["role"] = name.into());
    }
    world.run_until(healthy).deploy(2).run_until(paused).promote();
    world.run_until(|world| {
        let service = &world.api().get(&world.key(Kind::Service, "stable")).unwrap().json["spec"]["selector"];
        let selects = |labels: &Value| service.as_object().unwrap().iter().all(|(key, value)| labels[key] == *value);
        assert!(world.api().all(Kind::Pod).any(|pod| selects(pod.labels()) && pod.ready_since().is_some()));
        healthy(world)
    });
    assert_eq!(world.stable_version(), Some(2));
}

#[test]
fn an_explicit_max_surge_bounds_the_pods_that_start_and_the_weight_rises_with_them() {
    for is_dynamic in [false, true] {
        let spec = nginx_canary(with(json!({"maxSurge": 2, "dynamicStableScale": is_dynamic}), half_then_pause()));
        let mut world = World::healthy(with(spec, json!({"replicas": 12})));
        world.deploy(2).run_until(|world| {
            assert!(world.api().all(Kind::Pod).filter(|pod| pod.ready_since().is_none()).count() <= 2);
            assert!(!is_dynamic || world.size_of(1) + world.size_of(2) <= 14);
            paused(world)
        });
        assert!(weights(&world).len() >= 4, "{:?}", weights(&world));
        assert_eq!((world.nginx_weight(), world.size_of(2)), (50, 6));
        world.assert_guarantees();
    }
}

#[test]
fn a_sticky_cookie_lapses_with_its_update() {
    let routing = json!({"nginx": null, "istio": {"virtualService": {"name": "mesh", "routes": ["primary"]}}});
    let mut world = World::healthy(nginx_canary(with(json!({"trafficRouting": routing}), half_then_pause())));
    let cookies = |world: &World| {
        let text = world.api().get(&world.key(Kind::VirtualService, "mesh")).unwrap().text().to_owned();
        [2, 3].map(|revision| text.contains(&format!("tidegate-sticky-web=canary-{revision}-0;")))
    };
    assert_eq!(cookies(world.act(&Action::MakeSticky).deploy(2).run_until(paused)), [true, false]);
    assert_eq!(cookies(world.abort().wait(1)), [false, false]);
    assert_eq!(cookies(world.deploy(3).run_until(paused)), [false, true]);
    assert_eq!(cookies(world.promote().run_until(healthy)), [false, false]);
    world.assert_guarantees();
}

#[test]
fn a_canary_ingress_goes_with_a_router_that_was_removed_while_no_controller_ran() {
    let mut world = World::healthy(nginx_canary(half_then_pause()));
    world.deploy(2).run_until(paused).crash(std::time::Duration::from_secs(20));
    world.patch_spec(json!({"strategy": {"canary": {"trafficRouting": null}}})).wait(60);
    assert_eq!(crate::reading::names(&world, Kind::Ingress), ["edge"]);
    assert_eq!(world.writes_without_effect(), 0);
    world.assert_guarantees();
}
