use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_api::names::HASH_LABEL;
use tidegate_api::waiting::Reason;
use tidegate_model::cluster::PodFate;
use tidegate_model::world::World;
use tidegate_sim::scenario::{Action, Verdict, Which};
use tidegate_sim::story::*;

use crate::reading::*;

#[test]
fn a_replica_set_follows_the_rollouts_annotations_and_its_revisions() {
    let mut world = World::healthy(canary(json!({})));
    world.set_image("v2").settle().set_image("v1").settle().set_image("v2").settle().set_image("v1").settle();
    let subject = world.subject.clone();
    world.patch_spec(json!({"minReadySeconds": 3})).scale(5).edit(&subject, |rollout| {
        rollout["metadata"]["annotations"]["team"] = json!("a");
        rollout["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] = json!("{}");
    });
    let before = replica_set(world.settle(), 2)["metadata"]["labels"][HASH_LABEL].clone();
    let replica_set = replica_set(&world, 1);
    let expected = json!({
        "bystander": "kept",
        "team": "a",
        "rollout.argoproj.io/revision": "5",
        "rollout.argoproj.io/revision-history": "1,3",
        "rollout.argoproj.io/desired-replicas": "5",
        "tidegate/outcome": "promoted:5",
        "tidegate/inherited": replica_set["metadata"]["annotations"]["tidegate/inherited"],
        "tidegate/fallback": format!("{}:5", before.as_str().unwrap()),
    });
    assert_eq!(
        (&replica_set["metadata"]["annotations"], &replica_set["spec"]["minReadySeconds"]),
        (&expected, &json!(3))
    );
    assert_eq!(world.rollout().unwrap().revision(), 5);
}

#[test]
fn only_the_newest_old_replica_sets_are_kept() {
    let mut world = World::healthy(with(canary(json!({})), json!({"revisionHistoryLimit": 1})));
    world.set_image("v2").settle().set_image("v3").settle();
    assert_eq!([1, 2, 3].map(|version| replica_set(&world, version).is_object()), [false, true, true]);
}

#[test]
fn a_replica_set_is_recognised_by_its_template_whatever_its_hash() {
    let mut original = World::healthy(canary(json!({})));
    let hash = original.settle().status().stable_rs;
    let mut orphan: Value =
        serde_json::from_str(&replica_set(&original, 1).to_string().replace(&hash, "legacy")).unwrap();
    orphan["metadata"] = json!({"name": "web-legacy", "labels": orphan["metadata"]["labels"]});

    let mut world = World::with_spec(canary(json!({})));
    world.apply(orphan).unwrap();
    assert_eq!(world.run_until(healthy).status().stable_rs, "legacy");
    assert_eq!(names(&world, Kind::ReplicaSet), ["web-legacy"]);
}

#[test]
fn a_name_that_is_taken_raises_the_collision_count() {
    let taken = names(&World::healthy(canary(json!({}))), Kind::ReplicaSet).remove(0);
    for labels in [json!({}), json!({HASH_LABEL: "theirs"})] {
        let mut world = World::with_spec(canary(json!({})));
        let template =
            json!({"metadata": {"labels": {"app": "other"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
        let spec = json!({"replicas": 0, "selector": {"matchLabels": {"app": "other"}}, "template": template});
        let metadata = json!({"name": taken, "labels": labels});
        world
            .apply(json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": metadata, "spec": spec}))
            .unwrap();
        assert_eq!(world.run_until(healthy).status().collision_count, Some(1));
    }
}

#[test]
fn absent_replicas_become_one() {
    let world = World::healthy(with(canary(json!({})), json!({"replicas": null})));
    assert_eq!((world.rollout().unwrap().spec.replicas, world.size_of(1)), (Some(1), 1));
}

#[test]
fn an_amount_that_does_not_parse_is_removed_with_a_warning() {
    let mut world = World::healthy(canary(json!({})));
    let limits = json!({"cpu": "1", "memory": "lots"});
    world.edit_template(|template| template["spec"]["containers"][0]["resources"] = json!({"limits": limits})).settle();
    let template = &world.api().get(&world.subject).unwrap().json["spec"]["template"];
    assert_eq!(template["spec"]["containers"][0]["resources"]["limits"], json!({"cpu": "1"}));
    assert!(healthy(&world) && messages(&world, "SpecWarning")[0].contains("\"lots\""));
}

#[test]
fn a_version_avoids_whichever_is_stable_when_it_starts() {
    let rule = json!({"antiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": {"weight": 7}}});
    let terms = |world: &World, version| {
        let rules = &replica_set(world, version)["spec"]["template"]["spec"]["affinity"]["podAntiAffinity"];
        rules["preferredDuringSchedulingIgnoredDuringExecution"].clone()
    };
    let avoiding = |hash: String| {
        let selector = json!({"matchExpressions": [{"key": HASH_LABEL, "operator": "In", "values": [hash]}]});
        let term =
            json!({"labelSelector": selector, "namespaces": ["default"], "topologyKey": "kubernetes.io/hostname"});
        json!([{"weight": 7, "podAffinityTerm": term}])
    };
    let mut world = World::healthy(canary(rule));
    let first = world.status().stable_rs;
    let second = world.set_image("v2").settle().status().stable_rs;
    assert_eq!((terms(&world, 1), terms(&world, 2)), (Value::Null, avoiding(first)));
    assert_eq!(terms(world.set_image("v1").settle(), 1), avoiding(second));
}

fn roles(world: &World) -> Vec<String> {
    let role = |pod: &std::rc::Rc<tidegate_model::cluster::Stored>| {
        let note = pod.json["metadata"]["annotations"]["note"].as_str().unwrap_or_default();
        format!("{}{note}", pod.labels()["role"].as_str().unwrap_or_default())
    };
    let mut roles: Vec<String> = world.api().all(Kind::Pod).map(role).collect();
    roles.sort();
    roles
}

#[test]
fn running_pods_change_their_metadata_with_their_role() {
    let canary_metadata = json!({"labels": {"role": "canary"}, "annotations": {"note": "!"}});
    let metadata = json!({"canaryMetadata": canary_metadata, "stableMetadata": {"labels": {"role": "stable"}}});
    let mut world = World::healthy(with(nginx_canary(with(half_then_pause(), metadata)), json!({"replicas": 2})));
    assert_eq!(roles(world.set_image("v2").settle()), ["canary!", "stable", "stable"]);
    assert_eq!(roles(world.promote().run_until(healthy)), ["", "", "stable", "stable"]);
    assert_eq!(names(&world, Kind::ReplicaSet).len(), 2);
}

#[test]
fn a_restart_waits_for_its_time_and_replaces_every_pod_without_a_revision() {
    let mut world = World::healthy(canary(json!({"maxUnavailable": 2})));
    let before = names(world.wait(2), Kind::Pod);
    world.restart_pods(30).wait(20);
    assert_eq!((names(&world, Kind::Pod), waits_for(&world)), (before.clone(), Some(Reason::Restart)));
    assert_eq!(world.status().message, "rollout is restarting");

    let mut fewest = 4;
    world.run_until(|world| {
        fewest = fewest.min(world.status().available_replicas);
        healthy(world)
    });
    assert!(names(world.settle(), Kind::Pod).iter().all(|pod| !before.contains(pod)));
    assert_eq!((fewest, world.rollout().unwrap().revision()), (2, 1));
    world.assert_guarantees();
}

#[test]
fn a_stable_version_is_rebuilt_behind_an_invalid_spec_that_was_created_anew() {
    let mut world = World::healthy(blue_green(json!({})));
    world.recreate(Default::default());
    world.edit(&world.subject.clone(), |it| it["spec"]["analysis"] = json!({"successfulRunHistoryLimit": -1}));
    world.deploy(2).wait(10).act(&Action::Delete(Kind::ReplicaSet, Which::Stable)).wait(10);
    assert_eq!((world.size_of(1), world.version_behind("active")), (4, Some(1)));
    world.assert_guarantees();
}

#[test]
fn a_deleted_stable_version_is_rebuilt_and_an_abort_waits_for_its_pods() {
    let routed = nginx_canary(json!({"steps": [{"setWeight": 50}, {"pause": {}}]}));
    for (spec, service) in [(routed, "canary"), (blue_green(json!({"postPromotionAnalysis": job_gate()})), "active")] {
        let mut world = World::healthy(spec);
        world.set_verdict(Verdict::Hang).deploy(2).run_until(|world| paused(world) || gate_running(world)).settle();
        world.set_pods(Some(1), PodFate::Broken).act(&Action::Delete(Kind::ReplicaSet, Which::Stable)).wait(5);
        world.abort().wait(60);
        assert_eq!((world.size_of(1), world.version_behind(service)), (4, Some(2)));
        world.set_pods(Some(1), PodFate::ReadyAfter(std::time::Duration::from_secs(1))).cluster.retry_broken_pods();
        world.settle();
        assert_eq!((world.stable_version(), world.version_behind(service)), (Some(1), Some(1)));
        world.assert_guarantees();
    }
}

#[test]
fn a_rebuilt_stable_version_keeps_its_revisions_and_its_place_in_the_rollback_window() {
    for is_updating in [true, false] {
        let spec = canary(json!({"steps": [{"setWeight": 25}, {"pause": {}}]}));
        let mut world = World::healthy(with(spec, json!({"rollbackWindow": {"revisions": 1}})));
        world.deploy(2).run_until(paused).promote().settle().deploy(1).settle();
        if is_updating {
            world.deploy(3).run_until(paused);
        }
        world.act(&Action::Delete(Kind::ReplicaSet, Which::Stable)).settle();
        assert_eq!(replica_set(&world, 1)["metadata"]["annotations"]["rollout.argoproj.io/revision-history"], "1");
        assert_eq!((paused(world.deploy(2).settle()), world.stable_version()), (true, Some(1)));
        world.assert_guarantees();
    }
}

#[test]
fn the_template_of_a_stable_version_that_another_controller_deployed_is_kept_too() {
    let mut world = World::healthy(canary(json!({"steps": [{"setWeight": 25}, {"pause": {}}]})));
    let key = world.key(Kind::Rollout, "web");
    world.edit(&key, |it| it["metadata"]["annotations"] = json!({"rollout.argoproj.io/revision": "1"}));
    world.deploy(2).run_until(paused).act(&Action::Delete(Kind::ReplicaSet, Which::Stable)).settle();
    assert_eq!((world.size_of(1), world.size_of(2)), (3, 1));
    world.deploy(1).run_until(healthy);
    assert_eq!(world.api().all(Kind::ReplicaSet).count(), 2);
    world.assert_guarantees();
}
