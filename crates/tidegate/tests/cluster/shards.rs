//! The namespaces are split anew while their Rollouts update.

use futures::future::join_all;
use serde_json::json;
use tidegate_api::lease::Shard;
use tidegate_api::names::INSTANCE_ID;
use tidegate_sandbox::{Process, free_port};

use crate::app::App;
use crate::cli::terminal::Terminal;
use crate::cluster::{Cluster, eventually, run, shared};
use crate::history::course;
use crate::manifests::nginx_canary;
use crate::notifications::site::stop;
use crate::replicas::{probe, until_ready};

const INSTANCE: &str = "split";

/// Each with the port of its metrics. A count of 1 stands for no shards.
async fn start(cluster: &Cluster, count: u32) -> Vec<(Shard, Process, u16)> {
    let one = async |shard: Shard| {
        let (metrics, health) = (free_port().unwrap(), free_port().unwrap());
        let line = format!(
            "--instance-id={INSTANCE} --metricsPort={metrics} --healthzPort={health} --leader-election-lease-duration=9s \
             --leader-election-renew-deadline=8s --leader-election-retry-period=1s --shard={shard}"
        );
        let flags: Vec<_> = line.split(' ').filter(|flag| count > 1 || !flag.starts_with("--shard")).collect();
        let process = cluster.start_another_controller(&cluster.controller_kubeconfig, &flags);
        until_ready(health).await;
        (shard, process, metrics)
    };
    join_all(Shard::all(count).map(one)).await
}

fn has_acted_on(process: &Process, app: &App<'_>) -> bool {
    process.output().contains(&format!(r#"kind="Rollout" namespace="{}""#, app.namespace))
}

#[test]
fn a_new_split_waits_for_the_whole_of_the_old_one_and_each_shard_keeps_to_its_share() {
    let cluster = shared();
    run(async {
        let mut apps: Vec<App<'_>> = Vec::new();
        while !Shard::all(2).chain(Shard::all(3)).all(|shard| apps.iter().any(|app| shard.owns(&app.namespace))) {
            apps.push(App::new(cluster).await);
        }
        let mut objects = nginx_canary(2, json!({"steps": [{"setWeight": 50}, {"pause": {}}]}));
        objects.last_mut().unwrap()["metadata"]["labels"][INSTANCE_ID] = INSTANCE.into();
        let mut old = start(cluster, 1).await;
        join_all(apps.iter().map(|app| app.deploy(&objects))).await;

        for (count, image) in [(2, "v2"), (3, "v3")] {
            let new = start(cluster, count).await;
            let updates = join_all(apps.iter().map(|app| app.set_image(image))).await;
            join_all(apps.iter().map(|app| app.until_paused_at(1))).await;
            for (_, process, _) in old {
                assert!(new.iter().all(|(_, process, _)| apps.iter().all(|app| !has_acted_on(process, app))));
                stop(process).await;
            }
            join_all(apps.iter().map(App::promote)).await;
            for (app, update) in apps.iter().zip(updates) {
                app.until_healthy_on(image).await;
                assert_eq!(course(&app.history.since(update).await, |then| then.weight()), [0, 50, 100, 0]);
                for (shard, process, port) in &new {
                    let is_cached = probe(*port, "/metrics").await.unwrap().1.contains(&app.namespace);
                    assert_eq!([has_acted_on(process, app), is_cached], [shard.owns(&app.namespace); 2], "{shard}");
                }
            }
            old = new;
        }

        let (gone, process, _) = old.remove(0);
        stop(process).await;
        let is_unattended = async |app| Terminal::of(app).json("explain web").await["unattended"].is_string();
        let [its, other] = [true, false].map(|owns| apps.iter().find(|app| gone.owns(&app.namespace) == owns).unwrap());
        eventually("explain says that its shard is gone", async || is_unattended(its).await.then_some(())).await;
        assert!(!is_unattended(other).await);
    });
}
