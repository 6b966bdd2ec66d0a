//! Services, nodes and weights, when a version lacks its pods or a selector its hash.

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_api::names::{HASH_LABEL, OUTCOME};
use tidegate_model::cluster::{Change, PodFate};
use tidegate_model::world::{FaultEffect, World};
use tidegate_sim::scenario::rules::RuleAction;
use tidegate_sim::scenario::{Action, Which};
use tidegate_sim::story::*;

use super::{hinder, restrategize};

fn app_mesh_canary(more: Value) -> Value {
    let nodes = json!({"stableVirtualNodeRef": {"name": "stable"}, "canaryVirtualNodeRef": {"name": "canary"}});
    let mesh = json!({"virtualNodeGroup": nodes, "virtualService": {"name": "mesh"}});
    let mut spec = nginx_canary(more);
    spec["strategy"]["canary"]["trafficRouting"] = json!({"appMesh": mesh});
    spec
}

/// Whether a VirtualNode selected a version before its ReplicaSet asked for a pod.
fn node_came_first(world: &World, node: &str, version: u8) -> bool {
    let is_version = |hash: &Value| hash.as_str().and_then(|hash| world.version_of(hash)) == Some(version);
    let selects = |change: &Change| {
        *change.key() == world.key(Kind::VirtualNode, node)
            && is_version(&change.object.json["spec"]["podSelector"]["matchLabels"][HASH_LABEL])
    };
    let grows = |change: &Change| {
        let set = &change.object;
        set.key.kind == Kind::ReplicaSet && is_version(&set.labels()[HASH_LABEL]) && set.json["spec"]["replicas"] != 0
    };
    world.history().iter().find(|change| selects(change) || grows(change)).is_some_and(selects)
}

#[test]
fn a_follower_joins_a_canary_service_that_selects_no_pods() {
    let steps = json!([{"setWeight": 50}, {"setWeight": 0}, {"pause": {}}, {"analysis": job_gate()}]);
    let mut world = World::healthy(nginx_canary(json!({"steps": steps})));
    world.deploy(2).run_until(paused).settle();
    restrategize(&mut world, nginx_canary(json!({"steps": steps, "additionalCanaryServices": ["udp"]})));
    world.settle().promote().run_until(healthy).assert_guarantees();
}

#[test]
fn a_follower_of_a_stable_version_that_was_deleted_holds_nothing_up() {
    let steps = json!([{"pause": {}}, {"setWeight": 50}]);
    let mut world = World::healthy(nginx_canary(json!({"steps": steps})));
    world.deploy(2).run_until(paused).act(&Action::Delete(Kind::ReplicaSet, Which::Stable)).settle();
    restrategize(&mut world, nginx_canary(json!({"steps": steps, "additionalStableServices": ["udp"]})));
    world.settle().promote().run_until(healthy);
    assert_eq!(world.version_behind("udp"), Some(2));
    world.assert_guarantees();
}

#[test]
fn a_weighted_node_moves_to_the_next_version_only_after_the_canary_services_agree() {
    let steps = json!([{"setWeight": 100}, {"pause": {}}]);
    let strategy = json!({"steps": steps, "dynamicStableScale": true, "additionalCanaryServices": ["udp"]});
    let mut world = World::healthy(app_mesh_canary(strategy));
    world.scale(1).deploy(2).run_until(paused).settle();
    world.set_pods(Some(1), PodFate::Broken).deploy(3).settle();
    assert_eq!(world.version_behind("udp"), Some(3));
    world.assert_guarantees();
}

#[test]
fn an_app_mesh_node_selects_a_version_before_its_pods_are_created() {
    let mut world = World::with_spec(app_mesh_canary(json!({"steps": [{"setWeight": 50}, {"pause": {}}]})));
    for node in ["stable", "canary"] {
        let key = world.key(Kind::VirtualNode, node);
        world.edit(&key, |it| it["spec"]["podSelector"]["matchLabels"][HASH_LABEL] = format!("{node}-tbd").into());
    }
    world.run_until(healthy).deploy(2).run_until(paused).deploy(3).settle();
    let firsts = [("stable", 1), ("canary", 2), ("canary", 3)].map(|(node, it)| node_came_first(&world, node, it));
    assert_eq!(firsts, [true; 3]);
}

#[test]
fn weight_returns_to_a_deleted_stable_version_before_the_next_target_gets_any() {
    let mut world = World::healthy(nginx_canary(json!({"steps": [{"pause": {}}, {"setWeight": 50}, {"pause": {}}]})));
    world.deploy(2).run_until(paused).promote().settle();
    world.act(&Action::Delete(Kind::ReplicaSet, Which::Stable)).wait(5).deploy(3).settle();
    assert_eq!((world.nginx_weight(), world.size_of(1), world.stable_version()), (0, 4, Some(1)));
    world.assert_guarantees();
}

#[test]
fn a_node_gets_no_weight_while_the_canary_service_lacks_the_hash_that_its_follower_has() {
    let mut world =
        World::healthy(app_mesh_canary(json!({"steps": [{"pause": {}}], "additionalCanaryServices": ["udp"]})));
    world.deploy(2).run_until(paused).act(&Action::UnpinService(1)).wait(5);
    world.promote().run_until(healthy).assert_guarantees();
}

#[test]
fn a_follower_of_a_broken_stable_version_does_not_hold_up_the_fix() {
    let mut world = World::healthy(nginx_canary(json!({})));
    world.set_pods(Some(1), PodFate::Broken).scale(0).settle().scale(2).settle();
    restrategize(&mut world, nginx_canary(json!({"additionalStableServices": ["udp"]})));
    world.wait(5).deploy(2).run_until(healthy);
    assert_eq!(world.version_behind("udp"), Some(2));
    world.assert_guarantees();
}

#[test]
fn a_ping_pong_canary_retreats_to_a_first_version_whose_service_was_never_pinned() {
    for retreat in [Action::Undo, Action::Abort] {
        let mut world = World::with_spec(canary(json!({
            "pingPong": {"pingService": "ping", "pongService": "pong"},
            "trafficRouting": {"istio": {"virtualService": {"name": "mesh", "routes": ["primary"]}}},
            "steps": [{"setWeight": 50}, {"pause": {}}],
        })));
        world.set_pods(Some(1), PodFate::Broken).wait(5).deploy(2).run_until(paused).act(&retreat).wait(20);
        assert_eq!((world.version_behind("ping"), world.version_behind("pong")), (None, Some(1)));
        world.assert_guarantees();
    }
}

#[test]
fn a_service_that_is_first_named_during_an_update_waits_for_its_pods() {
    for (field, is_aborted, sick) in [("stableService", false, 3), ("canaryService", true, 1)] {
        let steps = json!([{"pause": {}}]);
        let mut world = World::healthy(canary(json!({"steps": steps})));
        world.deploy(2).run_until(paused);
        (0..sick).fold(&mut world, |world, nth| world.act(&Action::UpsetPod(nth, 20))).wait(5);
        if is_aborted {
            world.abort();
        }
        restrategize(&mut world, canary(json!({"steps": steps, field: "new"}))).wait(10);
        assert_eq!(world.version_behind("new"), None);
        assert_eq!(world.wait(10).version_behind("new"), Some(1));
        world.assert_guarantees();
    }
}

#[test]
fn a_version_that_gets_weight_for_a_moment_while_it_drains_starts_draining_again() {
    for writes in 1..12 {
        let mut world = World::healthy(nginx_canary(json!({"steps": [{"setWeight": 20}, {"pause": {}}]})));
        world.deploy(2).run_until(paused).deploy(1).wait(3);
        let sent = world.deploy(2).writes_sent();
        world.run_within(std::time::Duration::from_millis(200), |world| world.writes_sent() >= sent + writes);
        world.deploy(1).wait(10).assert_guarantees();
    }
}

#[test]
fn a_router_plugin_is_given_no_weight_in_the_round_in_which_the_deadline_aborts() {
    let routing = json!({"plugins": {"model/router": {}}});
    let mut world = World::healthy(canary(json!({"steps": [{"setWeight": 50}], "trafficRouting": routing})));
    world.patch_spec(json!({"progressDeadlineAbort": true, "progressDeadlineSeconds": 10}));
    world.act(&Action::Pods(None, tidegate_model::cluster::PodFate::ReadyAfter(std::time::Duration::from_secs(5))));
    world.deploy(2).run_until(|world| world.size_of(2) == 4).wait(1).act(&Action::JumpClock(40_000)).scale(2);
    assert!(world.wait(10).status().abort);
    world.assert_guarantees();
}

#[test]
fn a_dynamic_stable_version_keeps_its_pods_while_its_router_cannot_be_read() {
    let mut world = World::healthy(nginx_canary(json!({"dynamicStableScale": true})));
    let ingress = world.key(Kind::Ingress, "edge");
    world.set_pods(Some(2), PodFate::Broken).deploy(2).wait(2).delete(&ingress);
    assert_eq!(world.wait(30).size_of(1), 4);
    world.assert_guarantees();
}

#[test]
fn a_dynamic_stable_version_keeps_its_pods_before_its_router_has_ever_selected_it() {
    let routing = json!({"dynamicStableScale": true, "trafficRouting": {"plugins": {"model/router": {}}}});
    let mut world = World::with_spec(canary(routing));
    world.run_until(|it| it.stable_version() == Some(1)).deploy(2);
    world.run_until(|it| healthy(it) && it.stable_version() == Some(2)).assert_guarantees();
}

#[test]
fn an_aborted_version_drains_though_the_revision_limit_cuts_its_short_delay() {
    let steps = json!([{"setWeight": 50}, {"pause": {}}]);
    let delays = json!({"steps": steps, "abortScaleDownDelaySeconds": 8, "scaleDownDelayRevisionLimit": 0});
    let mut world = World::healthy(nginx_canary(delays));
    world.deploy(2).run_until(paused).abort().run_until(|it| it.status().aborted_at.is_some()).deploy(1);
    assert!(world.wait(1).size_of(2) > 0);
    assert_eq!(world.wait(5).size_of(2), 0);
    world.assert_guarantees();
}

#[test]
fn the_weights_of_two_routers_do_not_add_up_to_more_pods_than_the_surge_allows() {
    let mut spec = app_mesh_canary(json!({"steps": [{"setWeight": 20}, {"pause": {}}]}));
    let canary = json!({
        "stableService": "stable", "canaryService": "canary", "dynamicStableScale": true, "maxSurge": 1,
        "trafficRouting": {"smi": {}},
    });
    json_patch::merge(&mut spec, &json!({"replicas": 3, "strategy": {"canary": canary}}));
    let mut world = World::healthy(spec);
    world.deploy(2).run_until(paused).wait(5);
    hinder(&mut world, Kind::TrafficSplit, FaultEffect::TimesOutUnapplied, 5).deploy(3).run_until(paused).wait(60);
    assert_eq!((world.size_of(3), world.version_behind("canary")), (1, Some(3)));
    world.assert_guarantees();
}

#[test]
fn a_version_that_the_stable_service_never_left_gets_the_canarys_weight_only_with_the_pods_for_both() {
    let routing = json!({"trafficRouting": {"nginx": null, "smi": {}}, "steps": [{"setWeight": 25}, {"pause": {}}]});
    let mut spec = nginx_canary(routing);
    spec["replicas"] = 0.into();
    let mut world = World::with_spec(spec);
    world.set_pods(Some(2), PodFate::Broken).wait(1).deploy(2).run_until(|it| it.stable_version() == Some(2));
    world.scale(8).wait(5).deploy(3).run_until(paused);
    world.deploy(1).run_until(|it| it.version_behind("canary") == Some(1));
    assert_eq!((world.version_behind("stable"), world.size_of(1)), (Some(1), 8));
    world.assert_guarantees();
}

#[test]
fn a_held_canary_of_a_fixed_size_regains_only_the_weight_that_its_pods_can_carry() {
    let steps = json!([{"setCanaryScale": {"replicas": 4}}, {"setWeight": 75}, {"pause": {}}]);
    let mut world = World::healthy(nginx_canary(json!({"steps": steps})));
    world.deploy(2).run_until(paused).act(&Action::Rule(RuleAction::Freeze(0, None))).wait(2);
    world.act(&Action::UpsetTarget(3, 60)).act(&Action::UpsetTarget(1, 2)).wait(30);
    assert_eq!(world.nginx_weight(), 25);
    assert_eq!(world.wait(60).nginx_weight(), 75);
    world.assert_guarantees();
}

#[test]
fn the_former_stable_version_is_not_deleted_before_the_promotion_is_on_the_replica_set() {
    let mut spec = blue_green(json!({"autoPromotionEnabled": false, "scaleDownDelaySeconds": 0}));
    spec["revisionHistoryLimit"] = 0.into();
    let mut world = World::healthy(spec);
    world.deploy(2).run_until(paused);
    hinder(&mut world, Kind::ReplicaSet, FaultEffect::TimesOutApplied, 1).promote().wait(30);
    let mut writes = world.history().iter().filter(|change| change.key().kind == Kind::ReplicaSet);
    assert!(writes.any(|it| it.object.json["metadata"]["annotations"][OUTCOME] == "promoted:2"));
    assert!(writes.any(|it| it.is_deletion));
    world.assert_guarantees();
}
