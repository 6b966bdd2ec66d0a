//! The commands, on a cluster without the admission policies.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tidegate_api::crd;
use tidegate_api::kind::Kind;
use tidegate_api::time::Time;
use tidegate_cluster::{ApiPath, Client};
use tidegate_operations::releases::{Retention, sweep};

use super::{until_waiting, waits_for};
use crate::app::App;
use crate::cli::terminal::Terminal;
use crate::cluster::{Cluster, eventually, in_namespace, run};
use crate::manifests::{ROLLOUT, basic_canary, object, with};
use crate::preflight::preflight;

async fn until_recorded(app: &App<'_>, count: usize) {
    let finished = ApiPath::collection(Kind::Release, &app.namespace).labelled("!tidegate/open");
    eventually("the Releases are complete", async || {
        (app.api().list(&finished).await.unwrap().len() == count).then_some(())
    })
    .await;
}

#[test]
fn the_record_names_field_managers_feeds_the_report_and_is_swept() {
    in_namespace(async |app| {
        app.deploy(&[basic_canary(1, json!([{"pause": {}}]))]).await;
        let terminal = Terminal::of(&app);
        for (image, command) in [("v2", "abort web"), ("v3", "promote web --revision 3")] {
            terminal.says(&format!("set image web *={image}")).await;
            app.until("it pauses", |now| now.is_paused() && now.desired(image) == 0 && now.status()["abort"] != true)
                .await;
            terminal.refuses("promote web --revision 9", "only revision 9 was to be promoted").await;
            terminal.says(command).await;
            app.until("it goes on", |now| !now.is_paused()).await;
        }
        app.until_healthy_on("v3").await;
        terminal.says("undo web --full").await;
        app.until_healthy_on("v1").await;
        until_recorded(&app, 4).await;

        let listed = terminal.json("history --since 1h -o json").await;
        let outcomes: Vec<_> = listed
            .as_array()
            .unwrap()
            .iter()
            .map(|it| json!([it["spec"]["trigger"], it["status"]["outcome"]]))
            .collect();
        let expected = json!([
            ["Rollback", "Promoted"],
            ["Update", "Promoted"],
            ["Update", "Aborted"],
            ["FirstDeploy", "Promoted"]
        ]);
        assert_eq!(json!(outcomes), expected);
        assert_eq!(listed[1]["spec"]["author"], json!({"fieldManager": "tidegate"}));
        assert!(terminal.says("history web --revision 2").await.contains("revision 2, by tidegate (field manager)"));
        assert_eq!(terminal.json("history web -o json").await[0]["releases"].as_array().unwrap().len(), 2);
        assert!(terminal.says("history -A").await.contains(&app.namespace));
        let total = terminal.json("report -o json").await["total"].take();
        assert_eq!(json!([total["deployments"], total["stopped"], total["rolledBack"]]), json!([2, 1, 1]));

        let controller = Client::connect(Some(&app.cluster.controller_kubeconfig), None).await.unwrap();
        let (now, day) = (Time::from(SystemTime::now()), Duration::from_secs(86_400));
        let swept = async |count, at| {
            sweep(&controller, &app.namespace, "", None, Retention { age: day, count }, at).await.unwrap()
        };
        assert_eq!([swept(4, now).await, swept(3, now).await, swept(3, now + 2 * day).await], [0, 1, 3]);
    });
}

#[test]
fn a_freeze_is_set_explained_reported_by_preflight_and_lifted() {
    in_namespace(async |app| {
        app.deploy(&[basic_canary(1, json!([]))]).await;
        let terminal = Terminal::of(&app);
        terminal.says("freeze --reason incident --until 2h").await;
        app.until("the policy is known", |now| now.rollout().to_string().contains("record-names")).await;
        app.set_image("v2").await;
        until_waiting(&app, "Frozen").await;
        let explained = terminal.says("explain web").await;
        for part in ["has a freeze (incident)", "until ", "tidegate approve web --revision 2 --emergency"] {
            assert!(explained.contains(part), "{part}: {explained}");
        }
        let (code, report) = preflight(&app, &["-n", &app.namespace]).await;
        let way_back = report["rollouts"][0]["wayBack"][0].as_str().unwrap();
        assert!(code == 3 && way_back.contains("would not enforce ReleasePolicy/tidegate-freeze"), "{report}");
        assert!(terminal.says("unfreeze").await.contains("is lifted"));
        app.until_healthy_on("v2").await;
    });
}

fn member(name: &str, steps: Value) -> Value {
    let labels = json!({"app": name});
    let mut rollout = with(basic_canary(1, steps), json!({"metadata": {"name": name, "labels": {"part": "shop"}}}));
    (rollout["spec"]["selector"]["matchLabels"], rollout["spec"]["template"]["metadata"]["labels"]) =
        (labels.clone(), labels);
    rollout
}

#[test]
fn a_group_is_waited_for_explained_aborted_and_undone_as_one() {
    in_namespace(async |app| {
        let group = object(Kind::ReleaseGroup, "shop", json!({"rollouts": ["back", ROLLOUT]}));
        app.create(&[group, member("back", json!([{"pause": {}}])), member(ROLLOUT, json!([]))]).await;
        let terminal = Terminal::of(&app);
        assert!(terminal.says("status group/shop").await.ends_with("web: Healthy"));
        let release = async |image: &str| {
            for name in [ROLLOUT, "back"] {
                terminal.says(&format!("set image {name} *={image}")).await;
            }
            let is_waiting = |status: &Value| waits_for(status, "Group") && status.to_string().contains("yet to pass");
            app.until("web waits for back", |now| {
                is_waiting(now.status()) && waits_for(&now.get(Kind::Rollout, "back")["status"], "Approval")
            })
            .await;
        };
        release("v2").await;
        assert!(terminal.says("explain group/shop").await.contains("Waiting for the other members of its group"));
        terminal.says("promote back").await;
        terminal.says("status group/shop").await;
        assert!(terminal.says("undo group/shop --full").await.contains("'back' undo: going back to revision 1"));
        terminal.says("status group/shop").await;
        app.until_healthy_on("v1").await;

        release("v3").await;
        terminal.says("abort back").await;
        app.until("web is aborted too", |now| now.status()["abort"] == true).await;
        assert!(terminal.says("explain web").await.contains("aborted by the abort of another member"));
        terminal.refuses("promote -l part=shop --full", "back is aborted, so none was fully promoted").await;
        assert_eq!(terminal.run("status group/shop").await.code, 1);
    });
}

#[test]
fn a_policy_of_the_cluster_selects_namespaces_and_holds_all_while_it_cannot_be_read() {
    run(async {
        let cluster = Cluster::start(&[crd::all(), crd::delivery()].concat(), None).await;
        let (controller, app) = (cluster.start_controller(), App::new(&cluster).await);
        let spec = json!({"namespaceSelector": {"matchLabels": {"tier": "production"}}, "freezes": [{}]});
        cluster
            .api()
            .post(
                &ApiPath::collection(Kind::ClusterReleasePolicy, ""),
                &object(Kind::ClusterReleasePolicy, "all", spec),
            )
            .await
            .unwrap();
        let namespace = ApiPath::collection(Kind::Namespace, "").join(&app.namespace);
        let label = async |tier| {
            cluster.api().merge(&namespace, &json!({"metadata": {"labels": {"tier": tier}}})).await.unwrap()
        };
        label("production").await;
        app.deploy(&[basic_canary(1, json!([]))]).await;
        app.set_image("v2").await;
        until_waiting(&app, "Frozen").await;
        label("test").await;
        app.until_healthy_on("v2").await;

        drop(controller);
        let role = ApiPath::resource("rbac.authorization.k8s.io", "v1", "clusterroles", "").join("tidegate");
        let mut rules = cluster.api().get(&role).await.unwrap()["rules"].take();
        rules.as_array_mut().unwrap().retain(|rule| rule["apiGroups"][0] != "delivery.tidegate");
        cluster.api().merge(&role, &json!({"rules": rules})).await.unwrap();
        let _controller = cluster.start_controller();
        app.set_image("v3").await;
        let held = until_waiting(&app, "Policy").await;
        assert!(
            held.status()["message"].as_str().unwrap().contains(r#"grant the controller "list" on "release"#),
            "{held}"
        );
        app.abort().await;
        app.set_image("v1").await;
        app.until_healthy_on("v1").await;
    });
}
