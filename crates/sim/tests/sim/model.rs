//! The optional parts of the model do what their real counterparts do.

use std::time::Duration;

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_core::action::{Request, Verb};
use tidegate_model::cluster::{ADMITTED, Apply, Author, Autoscaler, Load, Webhook};
use tidegate_model::world::World;
use tidegate_sim::scenario::Action;
use tidegate_sim::story::*;

const FOREVER: Duration = Duration::from_secs(3600);

fn at_half_weight(routing: Value) -> World {
    let steps = json!([{"setWeight": 50}, {"pause": {}}]);
    let mut world = World::healthy(nginx_canary(json!({"steps": steps, "trafficRouting": routing})));
    world.deploy(2).run_until(paused).wait(5);
    world
}

fn istio() -> Value {
    json!({"nginx": null, "istio": {"virtualService": {"name": "mesh", "routes": ["primary"]}}})
}

fn json_of(world: &World, kind: Kind, name: &str) -> Value {
    world.api().get(&world.key(kind, name)).map(|object| object.json.clone()).unwrap_or_default()
}

fn istio_weight(world: &World) -> Value {
    json_of(world, Kind::VirtualService, "mesh")["spec"]["http"][0]["route"][1]["weight"].take()
}

#[test]
fn argo_rollouts_crds_drop_our_fields_from_the_spec_and_the_status() {
    for has_argo_crds in [false, true] {
        let mut world = World::with_spec(blue_green(json!({"additionalActiveServices": ["active-b"]})));
        if has_argo_crds {
            world.act(&Action::UseArgoCrds);
        }
        world.run_until(healthy).deploy(2).run_until(healthy).wait(60).assert_guarantees();
        let status = &json_of(&world, Kind::Rollout, "web")["status"];
        assert_eq!(status["conditions"][0]["observedGeneration"].is_null(), has_argo_crds);
        assert_eq!(world.version_behind("active-b").is_none(), has_argo_crds);
    }
}

#[test]
fn a_deleted_pod_stays_for_its_grace_period_and_its_replica_set_does_not_count_it() {
    let mut world = World::healthy(canary(json!({})));
    world.act(&Action::PodGrace(30)).scale(1).wait(29);
    let ready = |world: &World| world.api().all(Kind::Pod).filter(|pod| pod.ready_since().is_some()).count();
    assert_eq!((ready(&world), world.status().replicas), (4, 1));
    assert_eq!(ready(world.wait(2)), 1);
}

#[test]
fn a_quota_refuses_pods_until_it_is_raised() {
    let mut world = World::healthy(canary(json!({})));
    world.act(&Action::AddWebhook(Webhook::Refuses(Kind::Pod))).scale(6).wait(20);
    let set = json_of(&world, Kind::ReplicaSet, &format!("web-{}", world.status().stable_rs));
    assert_eq!(
        (&set["status"]["replicas"], &set["status"]["conditions"][0]["reason"]),
        (&json!(4), &json!("FailedCreate"))
    );
    world.act(&Action::RemoveWebhook(Webhook::Refuses(Kind::Pod))).run_until(healthy).assert_guarantees();
}

#[test]
fn a_stamping_webhook_makes_a_change_of_every_write_and_a_defaulting_one_only_of_the_first() {
    for (webhook, changes) in [(Webhook::Stamps, 3), (Webhook::Annotates, 1), (Webhook::AddsDefaults, 1)] {
        let mut world = World::with_spec(nginx_canary(json!({})));
        let (key, version) = (world.key(Kind::Ingress, "edge"), world.api().version());
        world.act(&Action::AddWebhook(webhook)).edit(&key, |_| ()).edit(&key, |_| ()).edit(&key, |_| ());
        assert_eq!(world.api().version() - version, changes);
        let ingress = json_of(&world, Kind::Ingress, "edge");
        let marks = (ingress["spec"]["tls"].is_array(), ingress["metadata"]["annotations"][ADMITTED].is_string());
        assert_eq!(marks, (webhook == Webhook::AddsDefaults, webhook != Webhook::AddsDefaults));
    }
}

#[test]
fn an_apply_resets_the_weights_and_a_forced_one_drops_the_hash_too() {
    for (how, stable) in [(Apply::ClientSide, Some(1)), (Apply::ServerSideForced, None)] {
        let mut world = at_half_weight(istio());
        world.act(&Action::Reapply(how));
        assert_eq!((istio_weight(&world), world.version_behind("stable")), (json!(0), stable));
        world.wait(20).assert_guarantees();
        assert_eq!((istio_weight(&world), world.version_behind("stable")), (json!(50), Some(1)));
    }
}

#[test]
fn the_policies_keep_hashes_and_weights_through_a_forced_apply() {
    let mut world = at_half_weight(istio());
    world.crash(FOREVER).act(&Action::InstallPolicies).act(&Action::Reapply(Apply::ServerSideForced));
    assert_eq!((istio_weight(&world), world.version_behind("stable")), (json!(50), Some(1)));
}

/// Four stable pods and two of the canary. The controller is away, so that the test says what the status selects.
#[test]
fn the_autoscaler_multiplies_by_the_pods_that_the_status_selects() {
    for (load, selects_all, replicas) in [
        (Load::Flat(80), true, 5),
        (Load::Flat(50), false, 2),
        (Load::Flat(105), true, 4),
        (Load::Shared(300), true, 3),
        (Load::Shared(300), false, 2),
        (Load::External(250), true, 3),
        (Load::External(5000), true, 20),
    ] {
        let mut world = at_half_weight(json!({}));
        let stable = format!("rollouts-pod-template-hash={}", world.status().stable_rs);
        world.crash(FOREVER).patch_status(json!({"selector": if selects_all { "app=web" } else { &stable }}));
        let autoscaler = Autoscaler { min: 1, max: 20, load, period: Duration::from_secs(15) };
        world.act(&Action::Autoscale(Some(autoscaler))).wait(120);
        assert_eq!(world.rollout().unwrap().spec.replicas(), replicas, "{load:?}");
    }
}

#[test]
fn what_is_created_for_an_owner_that_is_gone_is_collected() {
    let mut world = World::healthy(canary(json!({})));
    let uid = json_of(&world, Kind::Rollout, "web")["metadata"]["uid"].take();
    world.recreate(Duration::ZERO).wait(5);
    let key = world.key(Kind::ConfigMap, "late");
    let owner = json!({"kind": "Rollout", "name": "web", "uid": uid, "controller": true});
    let verb = Verb::Create(json!({"metadata": {"name": "late", "ownerReferences": [owner]}}));
    world.cluster.api.handle(Author::Controller, &Request { key: key.clone(), verb }).unwrap();
    assert!(world.wait(1).api().get(&key).is_none());
}
