//! An update may be the fix for a stable version without pods. Seeds cannot show that it gets through, since their
//! recovery mends every version.

use std::time::Duration;

use serde_json::{Value, json};
use tidegate_api::waiting::Waiting;
use tidegate_model::cluster::PodFate;
use tidegate_model::world::{PLUGIN_ROUTE, World};
use tidegate_sim::generate;
use tidegate_sim::scenario::{Action, Outcomes, Verdict};
use tidegate_sim::story::*;

/// Resumes each pause, and skips a gate that the spec leaves without a pod to call.
fn finish(world: &mut World) -> &mut World {
    for _ in 0..60 {
        if healthy(world.wait(4)) {
            break;
        } else if paused(world) {
            world.act(&Action::Resume);
        } else if world.status().message.contains("; step ") {
            world.promote();
        }
    }
    world
}

fn started(spec: &Value, first: PodFate) -> World {
    let mut world = World::with_spec(spec.clone());
    world.set_pods(Some(1), first).set_verdict(Verdict::Pass);
    world.unpause().scale(3).wait(5);
    world
}

fn broken_later(spec: &Value) -> World {
    let mut world = started(spec, PodFate::ReadyAfter(Duration::from_secs(1)));
    finish(&mut world).set_pods(Some(1), PodFate::Broken).act(&Action::UpsetTarget(100, 100_000)).wait(2);
    world
}

fn assert_fixed(spec: &Value) {
    let mut restored = broken_later(spec);
    restored.recreate(Duration::ZERO).wait(2);
    // A StatefulSet or a DaemonSet is taken over as it runs.
    let is_in_place = ["StatefulSet", "DaemonSet"].iter().any(|kind| spec["workloadRef"]["kind"] == *kind);
    let first_deploy = (!is_in_place).then(|| started(spec, PodFate::Broken));
    for mut world in [broken_later(spec), restored].into_iter().chain(first_deploy) {
        finish(world.deploy(2)).assert_guarantees();
        assert!(healthy(&world) && world.stable_version() == Some(2), "{spec}: {}", world.status().message);
    }
}

/// No step needs the stable version's pods, or is made to fail.
fn can_end(spec: &Value) -> bool {
    let steps = spec["strategy"]["canary"]["steps"].as_array().into_iter().flatten();
    let text = spec.to_string();
    steps.filter_map(|step| step["setWeight"].as_i64()).is_sorted()
        && !text.contains(r#""specRef":"stable""#)
        && !text.contains(r#""fails":true"#)
}

#[test]
fn the_fix_gets_through_with_each_generated_spec() {
    (0..150).map(|seed| generate::scenario(seed).spec).filter(can_end).for_each(|spec| assert_fixed(&spec));
}

fn plugin_without_services() -> Value {
    let steps = json!([{"setWeight": 50}, {"pause": {}}]);
    canary(json!({"trafficRouting": {"plugins": {"a/router": {}}}, "steps": steps}))
}

#[test]
fn the_fix_gets_through_a_router_plugin_without_services() {
    assert_fixed(&plugin_without_services());
}

#[test]
fn a_router_plugin_never_hears_of_a_first_version_that_has_no_pods() {
    let mut world = started(&plugin_without_services(), PodFate::Broken);
    world.restart().wait(5).deploy(2).run_until(paused).restart().wait(5);
    let first = world.status().stable_rs;
    let routes = world.history().iter().filter(|change| change.key().name == PLUGIN_ROUTE);
    let hashes: Vec<_> = routes.map(|change| change.object.json["spec"]["backends"][0]["hash"].clone()).collect();
    assert!(!hashes.is_empty() && !hashes.contains(&json!(first)), "{hashes:?}");
}

#[test]
fn a_step_that_lowers_the_weight_names_the_stable_pods_that_it_waits_for() {
    let steps = json!({"steps": [{"setWeight": 100}, {"setWeight": 30}]});
    for spec in [canary(steps.clone()), nginx_canary(steps)] {
        let mut world = broken_later(&spec);
        world.deploy(2).wait(60).assert_guarantees();
        let (wait, _) = Waiting::of(&world.status()).unwrap();
        assert!(wait.text.starts_with("0 of ") && wait.text.contains("pods of revision 1"), "{}", wait.text);
    }
}

#[test]
fn the_fix_gets_past_a_former_stable_version_that_serves_in_place_of_the_present_one() {
    for (surge, steps) in [1, 0].into_iter().flat_map(|it| [(it, json!([])), (it, json!([{"setWeight": 34}]))]) {
        let spec = canary(json!({"stableService": "stable", "maxSurge": surge, "steps": steps}));
        let mut world = started(&spec, PodFate::ReadyAfter(Duration::from_secs(1)));
        finish(&mut world)
            .deploy(3)
            .run_until(|world| world.status().available_replicas >= 3 && world.version_behind("stable") == Some(3));
        world.set_pods(Some(3), PodFate::Broken).act(&Action::UpsetTarget(100, 100_000)).wait(10);
        assert_eq!(world.size_of(1), 1);
        finish(world.deploy(2)).assert_guarantees();
        assert!(healthy(&world) && world.stable_version() == Some(2), "{spec}: {}", world.status().message);
    }
}

#[test]
fn a_second_fix_names_the_stable_pods_that_it_waits_for_and_a_full_promotion_gets_past_them() {
    let steps = json!({"steps": [{"setWeight": 30}, {"setWeight": 70}, {"pause": {}}]});
    for spec in [canary(steps.clone()), nginx_canary(steps)] {
        let mut world = broken_later(&spec);
        world.deploy(3).run_until(paused).deploy(2).wait(60);
        let (wait, _) = Waiting::of(&world.status()).unwrap();
        assert!(wait.text.starts_with("0 of ") && wait.text.contains("pods of revision 1"), "{}", wait.text);
        assert_eq!(finish(world.promote_full()).stable_version(), Some(2));
        world.assert_guarantees();
    }
}
