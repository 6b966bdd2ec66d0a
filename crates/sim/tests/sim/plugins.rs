use std::time::Duration;

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_api::rollout::RolloutPhase;
use tidegate_model::cluster::PodFate;
use tidegate_model::world::{PLUGIN_ROUTE, PluginFault, World};
use tidegate_sim::scenario::Action;
use tidegate_sim::story::*;

fn routed(steps: Value) -> Value {
    let routing = json!({"nginx": null, "plugins": {"a/router": {}}});
    nginx_canary(json!({"trafficRouting": routing, "steps": steps, "abortScaleDownDelaySeconds": 1}))
}

fn step(simulated: Value) -> Value {
    json!({"plugin": {"name": "a/step", "config": {"simulated": simulated}}})
}

#[cfg(test)]
fn weight(world: &World) -> i64 {
    let route = world.api().get(&world.key(Kind::TrafficSplit, PLUGIN_ROUTE)).unwrap();
    route.json["spec"]["backends"][1]["weight"].as_i64().unwrap()
}

fn entries(world: &World) -> Vec<String> {
    let entries = world.status().canary.step_plugin_statuses.into_iter();
    entries.map(|entry| format!("{} {} {}", entry.index, entry.operation, entry.phase)).collect()
}

#[test]
fn a_canary_keeps_its_pods_for_as_long_as_a_router_may_not_have_obeyed() {
    let mut world = World::healthy(routed(json!([{"setWeight": 50}, {"pause": {}}])));
    world.deploy(2).run_until(paused).settle();
    world.faults.plugins.failures = u32::MAX;
    world.abort().wait(20).crash(Duration::from_secs(1)).wait(20);
    assert_eq!((weight(&world), world.version_behind("canary")), (50, Some(1)));
    assert!(format!("{:?}", world.status().condition("Waiting")).contains("plugin a/router: the plugin has ended"));
    world.faults.plugins.failures = 0;
    assert_eq!((weight(world.wait(10)), world.size_of(2)), (0, 0));
    world.assert_guarantees();
}

#[test]
fn a_step_that_fails_aborts_the_update_and_the_earlier_ones_are_undone_last_first() {
    let steps = json!([step(json!({})), step(json!({"waits": 1})), {"setWeight": 50}, step(json!({"fails": true}))]);
    let mut world = World::healthy(routed(steps));
    world.deploy(2).run_until(|world| world.status().phase == RolloutPhase::Degraded).settle();
    let expected = ["0 Run Successful", "1 Run Successful", "3 Run Failed", "1 Abort Successful", "0 Abort Successful"];
    assert_eq!((entries(&world), weight(&world)), (expected.map(String::from).into(), 0));
    world.assert_guarantees();
}

#[test]
fn a_step_that_hangs_delays_no_part_of_an_abort() {
    let steps = json!([step(json!({})), {"setWeight": 50}, step(json!({"waits": 9}))]);
    let mut world = World::healthy(nginx_canary(json!({"steps": steps, "abortScaleDownDelaySeconds": 1})));
    world.deploy(2).run_until(|world| entries(world).len() == 2);
    world.faults.plugins = PluginFault { delay: Duration::from_secs(3600), ..PluginFault::default() };
    assert_eq!(world.wait(20).abort().wait(1).nginx_weight(), 0);
    assert_eq!((world.wait(6).size_of(2), world.status().phase), (0, RolloutPhase::Degraded));
    world.assert_guarantees();
}

#[test]
fn a_step_that_a_full_promotion_leaves_is_terminated() {
    let mut world = World::healthy(canary(json!({"steps": [step(json!({"waits": 9}))]})));
    world.deploy(2).run_until(|world| !entries(world).is_empty()).promote_full().run_until(healthy);
    assert_eq!(entries(&world), ["0 Run Running", "0 Terminate Successful"]);
    world.assert_guarantees();
}

#[test]
fn after_a_lost_status_the_weight_goes_back_only_when_stable_has_its_pods() {
    let mut spec = routed(json!([{"pause": {}}, {"setWeight": 100}, {"pause": {}}]));
    spec["strategy"]["canary"]["dynamicStableScale"] = true.into();
    let mut world = World::healthy(spec);
    world.deploy(2).run_until(paused).promote().run_until(|world| world.size_of(1) == 1).wait(5);
    world.set_pods(None, PodFate::ReadyAfter(Duration::from_secs(10))).recreate(Duration::ZERO);
    assert_eq!((weight(world.wait(9)), world.size_of(2)), (100, 4));
    assert_eq!((weight(world.wait(20)), world.size_of(1)), (0, 4));
    world.assert_guarantees();
}

#[test]
fn weight_that_returns_as_its_step_ends_does_not_reach_a_router_plugin() {
    for seconds in 10..14 {
        let steps = json!([{"setWeight": 75}, {"pause": {"duration": seconds}}, {"setWeight": 0}, {"pause": {}}]);
        let routing = json!({"steps": steps, "trafficRouting": {"plugins": {"model/router": {}}}});
        let mut world = World::healthy(canary(routing));
        world.deploy(2).run_until(paused).act(&Action::UpsetTarget(3, 2)).wait(30).assert_guarantees();
    }
}

#[test]
fn a_router_that_moved_but_reported_a_failure_is_not_sent_back_to_a_version_without_pods() {
    let mut spec = canary(json!({"trafficRouting": {"plugins": {"a/router": {}}}}));
    spec["replicas"] = 0.into();
    for last in [2, 1] {
        let mut world = World::with_spec(spec.clone());
        world.wait(4).faults.plugins = PluginFault { failures: 5, is_applied: true, ..PluginFault::default() };
        world.deploy(2).wait(6).scale(3).run_until(|world| world.status().available_replicas > 0);
        assert_eq!(world.deploy(last).wait(60).stable_version(), Some(last));
        world.assert_guarantees();
    }
}

#[test]
fn a_restarted_controller_finishes_a_move_of_the_stable_end_that_a_router_has_not_acknowledged() {
    let mut spec = canary(json!({"trafficRouting": {"plugins": {"a/router": {}}}}));
    spec["replicas"] = 0.into();
    for (last, millis) in [2, 1].into_iter().flat_map(|last| (0..1100).step_by(50).map(move |millis| (last, millis))) {
        let mut world = World::with_spec(spec.clone());
        world.wait(4).faults.plugins = PluginFault { failures: 50, is_applied: true, ..PluginFault::default() };
        world.deploy(2).wait(6).scale(3).run_for(std::time::Duration::from_millis(millis));
        world.act(&Action::Crash(0)).run_until(|world| world.status().available_replicas > 0);
        world.deploy(last).wait(20).faults.plugins = PluginFault::default();
        assert_eq!(world.wait(60).stable_version(), Some(last));
        world.assert_guarantees();
    }
}
