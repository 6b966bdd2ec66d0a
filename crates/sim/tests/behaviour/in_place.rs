//! StatefulSets and DaemonSets.

use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::names::{FIRST_NODES, HELD_BY, REVISION, WITHHELD};
use tidegate_api::rollout::RolloutPhase;
use tidegate_api::time::Time;
use tidegate_api::waiting::Reason;
use tidegate_model::cluster::{PodFate, Stored};
use tidegate_model::world::{Hindrance, ReplicaRole, World};
use tidegate_sim::scenario::rules::RuleAction;
use tidegate_sim::scenario::{Action, Verdict};
use tidegate_sim::story::*;

use crate::groups::{add, on};
use crate::reading::waits_for;

const BOTH: [Kind; 2] = [Kind::StatefulSet, Kind::DaemonSet];

fn spec(kind: Kind, steps: Value) -> Value {
    let reference = json!({"apiVersion": "apps/v1", "kind": kind.name(), "name": "queue"});
    json!({"workloadRef": reference, "strategy": {"canary": {"steps": steps}}})
}

fn running(kind: Kind, pods: i32, steps: Value) -> World {
    let mut world = World::with_spec(spec(kind, steps));
    world.scale(pods).wait(20).run_until(healthy);
    world
}

fn half() -> Value {
    json!([{"setWeight": 50}, {"pause": {}}])
}

fn key(world: &World) -> Key {
    let mut all = BOTH.into_iter().flat_map(|kind| world.api().all(kind));
    all.next().unwrap().key.clone()
}

fn workload(world: &World) -> &Value {
    &world.api().get(&key(world)).unwrap().json
}

fn template(world: &World) -> &Value {
    &workload(world)["spec"]["template"]["spec"]["containers"][0]["image"]
}

/// Each pod's version, by ordinal or by node.
fn versions(world: &World) -> String {
    let mut pods: Vec<_> = world.api().all(Kind::Pod).filter(|pod| pod.key.name.starts_with("queue")).collect();
    pods.sort_by_key(|pod| pod.json["spec"]["nodeName"].as_str());
    pods.iter().map(|pod| &pod.json["spec"]["containers"][0]["image"].as_str().unwrap()[1..]).collect()
}

fn halfway(kind: Kind) -> &'static str {
    if kind == Kind::StatefulSet { "1122" } else { "2211" }
}

#[test]
fn a_takeover_replaces_no_pod_and_nothing_rolls_while_the_controller_is_down() {
    for kind in BOTH {
        let mut world = running(kind, 4, half());
        assert!(world.history().iter().all(|it| it.key().kind != Kind::Pod || !it.is_deletion));
        world.crash(std::time::Duration::from_secs(60)).deploy(2).wait(50);
        assert_eq!(versions(&world), "1111");
        world.run_until(paused);
        assert_eq!(versions(&world), halfway(kind));
        world.promote().run_until(|world| world.stable_version() == Some(2)).run_until(healthy);
        assert_eq!((versions(&world).as_str(), world.rollout().unwrap().desired_replicas()), ("2222", 4));
        world.assert_guarantees();
    }
}

#[test]
fn an_abort_at_the_last_gate_brings_every_pod_back_and_a_retry_goes_forward_again() {
    for (kind, pods) in BOTH.into_iter().flat_map(|kind| [(kind, 1), (kind, 3)]) {
        let mut world = running(kind, pods, json!([{"setWeight": 100}, {"analysis": job_gate()}]));
        world.set_verdict(Verdict::Fail).deploy(2).run_until(gate_running);
        assert_eq!(versions(&world), "2".repeat(pods as usize));
        world.wait(60);
        assert_eq!((versions(&world), world.status().phase), ("1".repeat(pods as usize), RolloutPhase::Degraded));
        assert_eq!(template(&world), if kind == Kind::StatefulSet { "v2" } else { "v1" });
        world.scale(pods + 1).wait(10);
        assert_eq!(versions(&world), "1".repeat(pods as usize + 1));
        world.set_verdict(Verdict::Pass).retry().run_until(healthy);
        assert_eq!((world.stable_version(), template(&world)), (Some(2), &json!("v2")));
        world.assert_guarantees();
    }
}

#[test]
fn a_pod_that_never_starts_is_named_and_goes_back_at_the_deadline() {
    for kind in BOTH {
        let mut world = running(kind, 4, half());
        world.patch_spec(json!({"progressDeadlineSeconds": 30, "progressDeadlineAbort": true}));
        world.set_pods(Some(2), PodFate::Broken).deploy(2).wait(10);
        assert!(world.status().condition("Waiting").unwrap().message.contains("ImagePullBackOff"));
        assert_eq!(versions(&world).matches('2').count(), 1);
        world.wait(40);
        assert_eq!((versions(&world).as_str(), world.status().available_replicas), ("1111", 4));
        assert!(world.status().message.contains("ImagePullBackOff"), "{}", world.status().message);
        world.assert_guarantees();
    }
}

#[test]
fn a_fix_replaces_a_version_whose_pods_never_started() {
    for kind in BOTH {
        let mut world = World::with_spec(spec(kind, half()));
        world.set_pods(Some(1), PodFate::Broken).scale(4).wait(10).deploy(2).run_until(paused);
        assert_eq!(versions(&world).matches('2').count(), 2);
        world.promote().run_until(healthy).assert_guarantees();
    }
}

#[test]
fn a_disruption_budget_holds_the_next_pod() {
    for kind in BOTH {
        let mut world = running(kind, 4, half());
        world.act(&Action::DisruptionBudget(Some(4))).deploy(2).wait(30);
        assert_eq!(versions(&world), "1111");
        assert!(world.status().condition("Waiting").unwrap().message.contains("disruption budget"));
        world.act(&Action::DisruptionBudget(Some(3))).run_until(paused).assert_guarantees();
    }
}

#[test]
fn the_share_follows_the_scale_and_zero_replicas_verify_nothing() {
    let mut world = running(Kind::StatefulSet, 4, half());
    world.deploy(2).run_until(paused).scale(8).wait(40);
    assert_eq!(versions(&world).matches('2').count(), 4);
    let writes = world.scale(0).wait(10).writes_sent();
    assert_eq!(world.wait(30).writes_sent(), writes);
    world.scale(4).wait(3);
    assert!(versions(&world).starts_with("11"), "{}", versions(&world));
    world.wait(30);
    assert_eq!(versions(&world), "1122");
    world.assert_guarantees();
}

#[test]
fn chosen_nodes_go_first_and_one_that_joins_counts() {
    let steps = json!([{"setWeight": 25}, {"pause": {}}, {"setWeight": 40}, {"pause": {}}]);
    let mut world = running(Kind::DaemonSet, 4, steps);
    world.edit(&Key::new(Kind::Node, "", "node-2"), |node| node["metadata"]["labels"] = json!({"pool": "canary"}));
    world.edit(&world.subject.clone(), |it| it["metadata"]["annotations"][FIRST_NODES] = "pool=canary".into());
    world.deploy(2).run_until(paused);
    assert_eq!(versions(&world), "1121");
    world.scale(5).wait(10).promote().wait(10);
    assert_eq!((versions(&world).as_str(), world.status().current_step_index), ("11212", Some(3)));
    world.assert_guarantees();
}

#[test]
fn a_node_that_leaves_while_the_controller_stands_still_does_not_cost_stable_its_last_pod() {
    for millis in 0..80 {
        let mut world = running(Kind::DaemonSet, 4, half());
        world.patch_spec(json!({"strategy": {"canary": {"maxUnavailable": 3}}})).wait(5);
        world.deploy(2).run_for(std::time::Duration::from_millis(millis));
        world.act(&Action::Hinder(ReplicaRole::Leader, Hindrance::Pause, 9000)).wait(5).scale(3).wait(30);
        assert_eq!(versions(&world).matches('1').count(), 1, "paused after {millis} ms");
        world.assert_guarantees();
    }
}

#[test]
fn a_stateful_set_is_held_again_when_a_restarted_pod_comes_back_as_broken_as_it_went() {
    let mut world = running(Kind::StatefulSet, 1, json!([{"setWeight": 100}, {"pause": {}}]));
    world.deploy(2).run_until(paused).set_pods(None, PodFate::Broken).deploy(1).wait(15);
    world.restart_pods(0).wait(60);
    assert_eq!(workload(&world)["spec"]["updateStrategy"]["type"], "RollingUpdate");
    world.assert_guarantees();
}

#[test]
fn a_freeze_and_missing_approvals_keep_a_new_node_on_stable() {
    let approvals = RuleAction::Policy("approvals", json!({"approvals": {}}));
    for rule in [RuleAction::Freeze(0, None), approvals] {
        let mut world = running(Kind::DaemonSet, 2, half());
        world.act(&Action::Rule(rule)).wait(2).deploy(2).wait(10).scale(3).wait(20);
        assert_eq!((versions(&world).as_str(), world.status().phase), ("111", RolloutPhase::Paused));
        world.act(&Action::Rule(RuleAction::Unfreeze)).act(&Action::Rule(RuleAction::Approve("ann"))).run_until(paused);
        assert_eq!(versions(&world).matches('2').count(), 2);
    }
}

#[test]
fn the_only_pod_is_more_than_a_quarter() {
    let mut world = running(Kind::StatefulSet, 1, json!([{"setWeight": 10}, {"pause": {}}]));
    world.act(&Action::Rule(RuleAction::Policy("approvals", json!({"approvals": {"aboveWeight": 25}}))));
    assert_eq!(versions(world.wait(2).deploy(2).wait(30)), "1");
}

#[test]
fn a_manifest_that_goes_back_ends_the_abort_of_a_daemon_set() {
    let mut world = running(Kind::DaemonSet, 2, half());
    world.deploy(2).run_until(paused).abort().wait(20);
    assert!(workload(&world)["metadata"]["annotations"][WITHHELD].is_string());
    world.deploy(1).run_until(healthy);
    assert!(workload(&world)["metadata"]["annotations"][WITHHELD].is_null());
}

#[test]
fn a_deleted_rollout_releases_its_workload_without_the_aborted_version() {
    for kind in BOTH {
        let mut world = running(kind, 4, half());
        world.deploy(2).run_until(paused).abort().wait(30);
        world.delete(&world.subject.clone()).wait(30);
        assert_eq!((versions(&world).as_str(), template(&world)), ("1111", &json!("v1")));
        assert_eq!(workload(&world)["spec"]["updateStrategy"], json!({"type": "RollingUpdate"}));
        assert!(workload(&world)["metadata"]["annotations"][HELD_BY].is_null());
    }
}

#[test]
fn a_workload_that_is_missing_busy_or_named_twice_is_left_alone() {
    let message = |world: &mut World| world.wait(5).status().message;
    let mut world = World::with_spec(spec(Kind::StatefulSet, half()));
    let rollout = world.api().get(&world.subject).unwrap().json["spec"].clone();
    let named = |name: &str| json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": name}, "spec": rollout});
    world.delete(&world.subject.clone()).wait(10).set_pods(Some(2), PodFate::Broken);
    let set_image = |world: &mut World, image: &str| {
        world.edit(&key(world), |set| set["spec"]["template"]["spec"]["containers"][0]["image"] = image.into());
    };
    set_image(&mut world, "v2");
    world.wait(5).apply(named("web")).unwrap();
    assert!(message(&mut world).contains("is in an update of its own: 1 of its 3 pods"));
    assert!(workload(&world)["metadata"]["annotations"][HELD_BY].is_null());

    world.set_pods(None, PodFate::ReadyAfter(Default::default())).cluster.retry_broken_pods();
    world.run_until(healthy).apply(named("other")).unwrap();
    set_image(&mut world, "v3");
    assert!(message(&mut world).contains(r#"also named by the Rollout "other""#));
    assert!(
        world.with_subject(&world.key(Kind::Rollout, "other"), message).contains(r#"also named by the Rollout "web""#)
    );
    assert_eq!(versions(&world), "222");

    assert!(message(world.delete(&key(&world))).contains(r#"StatefulSet "queue" not found"#));
}

#[test]
fn what_cannot_apply_is_refused_by_name() {
    for (field, strategy) in [
        ("blueGreen", json!({"canary": null, "blueGreen": {"activeService": "active"}})),
        ("trafficRouting", json!({"canary": {"trafficRouting": {"smi": {}}}})),
    ] {
        let mut world = running(Kind::StatefulSet, 2, half());
        world.patch_spec(json!({"strategy": strategy})).deploy(2).wait(20);
        assert!(
            world.status().message.contains(&format!("{field} cannot apply to a StatefulSet")),
            "{}",
            world.status().message
        );
        assert_eq!(versions(&world), "11");
    }
}

#[test]
fn a_cluster_without_either_kind_watches_neither() {
    let mut world = World::healthy(canary(json!({})));
    world.deploy(2).wait(30);
    let kinds = ["statefulsets", "daemonsets", "controllerrevisions", "nodes"];
    assert!(world.permissions_used().iter().all(|it| !kinds.contains(&it.plural)));
}

#[test]
fn an_abort_goes_back_to_a_stable_revision_that_kubernetes_has_deleted() {
    for kind in BOTH {
        let mut world = running(kind, 3, json!([{"setWeight": 100}, {"pause": {}}]));
        let stable = world.key(Kind::ControllerRevision, &format!("queue-{}", world.status().stable_rs));
        world.deploy(2).run_until(paused).wait(5).delete(&stable).wait(5).abort().wait(60);
        assert_eq!(versions(&world), "111");
        assert_eq!(world.api().get(&stable).unwrap().json["metadata"]["annotations"][REVISION], "1");
        world.retry().run_until(paused);
        assert_eq!(versions(&world), "222");
        world.assert_guarantees();
    }
}

#[test]
fn pods_that_are_ready_and_not_yet_available_go_one_at_a_time_too() {
    let mut world = running(Kind::DaemonSet, 1, json!([{"setWeight": 100}, {"pause": {}}]));
    world.deploy(2).run_until(paused).patch_spec(json!({"minReadySeconds": 20})).scale(4).wait(5);
    world.abort().run_until(|world| versions(world) == "1111").assert_guarantees();
}

#[test]
fn pods_go_back_to_stable_while_a_fault_holds_a_newer_template() {
    let mut world = running(Kind::StatefulSet, 1, json!([{"setWeight": 10}, {"pause": {}}]));
    world.deploy(2).run_until(paused).patch_spec(json!({"analysis": {"successfulRunHistoryLimit": -1}}));
    world.deploy(3).scale(5).wait(60).assert_guarantees();
    assert_eq!(versions(&world).matches('1').count(), 4, "{}", versions(&world));
}

#[test]
fn a_withheld_template_outlasts_a_history_that_running_versions_fill() {
    let mut world = running(Kind::DaemonSet, 4, half());
    world.act(&Action::Workload(json!({"revisionHistoryLimit": 2})));
    world.deploy(2).run_until(paused).patch_spec(json!({"paused": true})).deploy(3).wait(1).scale(5).wait(5);
    world.deploy(4).wait(1).abort().wait(60);
    assert_eq!(versions(&world), "11111");
    world.patch_spec(json!({"paused": false})).retry().run_until(paused);
    assert_eq!((template(&world), &workload(&world)["spec"]["revisionHistoryLimit"]), (&json!("v4"), &json!(2)));
    world.assert_guarantees();
}

#[test]
fn a_stable_revision_that_is_trimmed_while_no_controller_runs_is_still_the_way_back() {
    let mut world = running(Kind::DaemonSet, 1, half());
    world.act(&Action::Workload(json!({"revisionHistoryLimit": 2}))).settle().crash(std::time::Duration::from_secs(20));
    let pod = world.api().all(Kind::Pod).next().unwrap().key.clone();
    world.deploy(2).wait(1).deploy(3).wait(1).delete(&pod).wait(3).deploy(4).wait(1);
    assert_eq!(versions(&world), "3");
    world.run_until(paused).abort().wait(60);
    assert_eq!(versions(&world), "1");
    world.assert_guarantees();
}

#[test]
fn a_restart_ends_when_its_last_pods_have_gone_with_their_nodes() {
    let mut world = running(Kind::DaemonSet, 2, json!([{"pause": {}}]));
    world.act(&Action::PodGrace(3)).deploy(2).run_until(paused).abort().wait(5).act(&Action::Restart(0));
    world.scale(0).wait(15);
    assert!(world.status().restarted_at.is_some());
}

#[test]
fn the_first_nodes_of_an_empty_pool_get_the_stable_version_and_then_the_steps() {
    let mut world = running(Kind::DaemonSet, 4, half());
    world.scale(0).wait(10).deploy(2).wait(10).scale(4).run_until(|it| versions(it).len() == 4);
    assert_eq!(versions(&world), "1111");
    assert_eq!(versions(world.run_until(paused)), halfway(Kind::DaemonSet));
    world.assert_guarantees();
}

#[test]
fn a_template_that_chooses_other_nodes_is_not_withheld_for_having_none() {
    let mut world = running(Kind::DaemonSet, 2, half());
    world.scale(0).wait(10).edit_template(|it| it["spec"]["nodeSelector"] = json!({"pool": "none"})).wait(30);
    assert_eq!(workload(&world)["spec"]["template"]["spec"]["nodeSelector"]["pool"], "none");
}

#[test]
fn a_restart_replaces_every_pod_within_the_budget_and_waits_for_an_update() {
    for kind in BOTH {
        let mut world = running(kind, 4, half());
        let asked = world.deploy(2).run_until(paused).wait(5).now();
        assert_eq!(world.restart_pods(0).wait(30).status().restarted_at, None);
        world.abort().run_until(|it| it.status().restarted_at.is_some()).wait(10);
        let is_new = |pod: &Stored| {
            pod.json["metadata"]["creationTimestamp"].as_str().unwrap().parse::<Time>().unwrap() >= asked.stored()
        };
        assert!(versions(&world) == "1111" && world.api().all(Kind::Pod).all(|pod| is_new(pod)));
        world.assert_guarantees();
    }
}

#[test]
fn a_member_of_a_group_waits_for_the_others_and_goes_back_with_them() {
    for kind in BOTH {
        let mut world = running(kind, 4, json!([{"setWeight": 50}]));
        add(&mut world, "back", canary(json!({"steps": half()})));
        world.wait(30).act(&Action::Rule(RuleAction::Group("Together", vec!["back".into(), "web".into()]))).wait(5);
        on(world.deploy(2), "back", |back| _ = back.deploy(2).wait(120));
        assert_eq!((versions(&world).as_str(), waits_for(&world)), (halfway(kind), Some(Reason::Group)));
        on(&mut world, "back", |back| _ = back.abort().wait(60));
        assert_eq!((versions(&world).as_str(), world.status().abort), ("1111", true));
    }
}

#[test]
fn the_partition_stays_up_if_a_pod_is_lost_between_the_look_at_the_pods_and_the_move() {
    for millis in 0..16 {
        let mut world = running(Kind::StatefulSet, 3, json!([]));
        world.act(&Action::Reaction(5)).deploy(2);
        world.run_until(|it| versions(it) == "122" && workload(it)["status"]["readyReplicas"] == 3);
        let highest = world.key(Kind::Pod, "queue-2");
        world.run_for(std::time::Duration::from_millis(millis)).delete(&highest).wait(1);
        world.run_until(healthy).assert_guarantees();
    }
}
