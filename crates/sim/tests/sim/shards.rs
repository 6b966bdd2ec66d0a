//! Shards, and changes of their count in the middle of updates.

use std::time::Duration;

use serde_json::json;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::lease::Shard;
use tidegate_core::action::{Request, Verb};
use tidegate_model::world::{Hindrance, LeaseEvent, ReplicaRole, Retirement, World};
use tidegate_sim::story::*;

const TEAMS: usize = 8;

/// One Rollout in each namespace, under two replicas without shards.
fn fleet() -> (World, Vec<Key>) {
    let mut world = World::default();
    world.add_standby();
    let steps = json!([{"setWeight": 25}, {"pause": {"duration": 10}}, {"setWeight": 75}, {"pause": {"duration": 10}}]);
    let create = |nth| {
        let labels = json!({"app": "web"});
        let template =
            json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "main", "image": "v1"}]}});
        let spec = json!({
            "replicas": 4, "selector": {"matchLabels": labels}, "template": template, "strategy": {"canary": {"steps": steps}},
        });
        let metadata = json!({"name": "web", "namespace": format!("team-{nth}")});
        world
            .apply(json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": metadata, "spec": spec}))
    };
    let keys = (0..TEAMS).flat_map(create).collect();
    world.wait(10);
    (world, keys)
}

#[test]
fn a_change_of_the_count_never_gives_a_rollout_two_writers_and_every_update_ends() {
    let long = Duration::from_secs(40);
    let hindered = [Hindrance::Pause, Hindrance::Partition].map(|hindrance| Retirement::Hindered(hindrance, long));
    for how in [Retirement::Terminated, Retirement::Killed].into_iter().chain(hindered) {
        for overlap in [0, 3, 20] {
            let (mut world, keys) = fleet();
            for (round, (from, to)) in [(1, 2), (2, 3), (3, 2), (2, 1)].into_iter().enumerate() {
                let image = format!("v{}", round + 2);
                keys.iter().for_each(|key| world.with_subject(key, |world| _ = world.set_image(&image)));
                world.wait(2).start_shards(to);
                while world.wait(overlap).retire_one_of(from, how) {}
                world.wait(120);
                assert!(
                    keys.iter().all(|key| world.with_subject(key, |world| healthy(world))),
                    "{how:?}, {from} to {to}"
                );
                let shares = world.cached_by_leaders(Kind::Rollout);
                assert_eq!((shares.len(), shares.iter().sum()), (to as usize, TEAMS), "{how:?}, {from} to {to}");
            }
            world.assert_guarantees();
        }
    }
}

#[test]
fn a_write_beside_the_shards_is_noticed() {
    let (mut world, keys) = fleet();
    while world.retire_one_of(1, Retirement::Terminated) {}
    world.start_shards(2).wait(20);
    let foreign = keys.iter().find(|key| Shard::all(2).take(1).all(|shard| !shard.owns(&key.namespace))).unwrap();
    let request = Request { key: foreign.clone(), verb: Verb::MergePatch(json!({"spec": {"paused": true}})) };
    assert!(world.lease_events().iter().all(|event| event.what != LeaseEvent::WriteWithoutLease));
    world.send_as(ReplicaRole::Standby, request);
    assert_eq!(world.lease_events().last().unwrap().what, LeaseEvent::WriteWithoutLease);
}
