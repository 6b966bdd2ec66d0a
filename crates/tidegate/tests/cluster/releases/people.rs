//! An author, an approver and a viewer, each with their own rights, under the admission policies.

use serde_json::{Value, json};
use tidegate_api::crd;
use tidegate_api::kind::Kind;
use tidegate_api::names::{CHANGED_BY, RECORD_NAMES};
use tidegate_cluster::{ApiPath, Client, Overrides};
use tidegate_sandbox::User;

use super::until_waiting;
use crate::app::App;
use crate::cli::terminal::Terminal;
use crate::cluster::{Cluster, eventually, run};
use crate::manifests::{ROLLOUT, analysis, job_provider, nginx_canary, object, template};
use crate::tools::install_policies;

async fn grant(app: &App<'_>, user: &str, rules: &[(&str, &str, &str)]) -> Client {
    let words = |text: &str| json!(text.split(' ').collect::<Vec<_>>());
    let rules: Vec<_> = rules
        .iter()
        .map(|it| json!({"apiGroups": words(it.0), "resources": words(it.1), "verbs": words(it.2)}))
        .collect();
    let (api_version, metadata) = ("rbac.authorization.k8s.io/v1", json!({"name": user}));
    let (role, subjects) = (json!({"kind": "Role", "name": user}), json!([{"kind": "User", "name": user}]));
    let binding = json!({"apiVersion": api_version, "kind": "RoleBinding", "metadata": metadata, "roleRef": role, "subjects": subjects});
    app.create(&[json!({"apiVersion": api_version, "kind": "Role", "metadata": metadata, "rules": rules}), binding])
        .await;
    let overrides = Overrides { as_user: Some(user.to_owned()), ..Overrides::default() };
    Client::connect_with(Some(&app.cluster.plane.kubeconfig(User::Admin)), None, overrides).await.unwrap()
}

#[test]
fn nobody_gets_round_an_approval_and_the_record_says_who_did_what_on_which_evidence() {
    run(async {
        let cluster = Cluster::start(&[crd::all(), crd::delivery()].concat(), None).await;
        install_policies(&cluster).await;
        let (_controller, app) = (cluster.start_controller(), App::new(&cluster).await);
        let approves = [("delivery.tidegate", "approvals", "create"), ("delivery.tidegate", "releases", "get list")];
        let edits = ("argoproj.io", "rollouts rollouts/status", "get list watch update patch");
        let author = grant(&app, "author", &[edits, approves[0], approves[1]]).await;
        let approver = grant(&app, "approver", &approves).await;
        grant(&app, "viewer", &[("argoproj.io apps delivery.tidegate", "*", "get list")]).await;
        grant(&app, "chief", &[("delivery.tidegate", "approvals", "create override"), approves[1]]).await;

        let steps = json!([{"setWeight": 25}, {"analysis": analysis()}, {"setWeight": 50}, {"pause": {}}]);
        let policy = object(Kind::ReleasePolicy, "production", json!({"approvals": {"aboveWeight": 25}}));
        app.create(&[policy, template(json!({"provider": job_provider("true")}))]).await;
        app.deploy(&nginx_canary(4, json!({"steps": steps}))).await;
        app.until("names are asked for", |now| now.rollout()["metadata"]["annotations"][RECORD_NAMES] == "true").await;
        // The API server needs a few seconds before it can run a policy on a new kind.
        let (path, terminal) = (app.path(Kind::Rollout, ROLLOUT), Terminal::of(&app));
        let forgery = json!({"metadata": {"annotations": {CHANGED_BY: "2 approver"}}});
        let is_undone =
            async || author.merge_patch(&path, &forgery).await.ok().filter(|text| !text.contains("2 approver"));
        eventually("a forged author is taken back", is_undone).await;

        terminal.says("set image web *=v2 --as author").await;
        assert_eq!(until_waiting(&app, "Unapproved").await.weight(), 25);
        let releases = ApiPath::collection(Kind::Release, &app.namespace).labelled("tidegate/open=unapproved");
        eventually("the Release has the evidence", async || app.api().list(&releases).await.unwrap().pop()).await;

        // The author.
        terminal.says("approve web --revision 2 --as author").await;
        terminal.says("promote web --revision 2 --as author").await;
        let status = path.clone().join("status");
        let hash = app.history.now().status()["currentPodHash"].clone();
        let forged = json!({"status": {"stableRS": hash, "conditions": [], "commandedBy": {"promote": "approver"}}});
        let stored: Value = serde_json::from_str(&author.merge_patch(&status, &forged).await.unwrap()).unwrap();
        let mut kept: Vec<_> =
            stored["status"]["conditions"].as_array().unwrap().iter().map(|it| &it["type"]).collect();
        kept.sort_by_key(|type_| type_.as_str());
        assert!(stored["status"]["stableRS"] != hash && kept == ["ControllerState", "Release"], "{stored}");
        assert_eq!(stored["status"]["commandedBy"]["promote"], "author");
        terminal.says("promote web --full --as author").await;
        let has_seen_it_all = |message: &str| message.contains("its author author does not count");
        let is_on_record = |status: &Value| status.to_string().contains("promote --full");
        let held = app
            .until("it still waits", |now| {
                is_on_record(now.status()) && has_seen_it_all(now.status()["message"].as_str().unwrap_or_default())
            })
            .await;
        assert_eq!((held.weight(), held.stable()), (25, "v1"));

        // The others.
        let forged =
            object(Kind::Approval, "forged", json!({"rollout": ROLLOUT, "revision": 2, "approver": "approver"}));
        let refusal = author.create(&ApiPath::collection(Kind::Approval, &app.namespace), &forged).await.unwrap_err();
        assert!(refusal.message.contains("must be your own name, which is author"), "{refusal}");
        assert_eq!(approver.merge_patch(&path, &json!({"spec": {"replicas": 1}})).await.unwrap_err().code, 403);
        assert_eq!(approver.get(&path).await.unwrap_err().code, 403);
        terminal.refuses("approve web --revision 2 --as viewer", "cannot create the Approval").await;
        terminal.refuses("approve web --revision 3 --as approver", "is at revision 2, not 3").await;
        terminal
            .refuses("approve web --revision 2 --emergency --reason hurry --as approver", r#"the verb "override""#)
            .await;

        terminal.says("freeze --reason holidays").await;
        until_waiting(&app, "Frozen").await;
        let shown = terminal.says("approve web --revision 2 --reason fine --as approver").await;
        for part in ["v2, in place of v1", "check is Successful", "the change is by author", "approved by approver"] {
            assert!(shown.contains(part), "{part}: {shown}");
        }
        app.until("the approval is on record", |now| now.status().to_string().contains("fine")).await;
        terminal.says("approve web --revision 2 --emergency --reason outage --as chief").await;
        app.until_healthy_on("v2").await;

        let is_complete = async || app.api().list(&releases).await.unwrap().is_empty().then_some(());
        eventually("the Release is complete", is_complete).await;
        app.api().delete(&path, &json!({})).await.unwrap();
        let story = terminal.says("history web --revision 2 --as viewer").await;
        let mut rest = story.as_str();
        for part in [
            ": Promoted",
            "began (Update); the change is by author",
            "is Successful",
            "approvals that ReleasePolicy/production asks for",
            "go from step 3 to step 4, by author",
            "promote --full, by author",
            "skipped: Full promotion requested: step 4 (pause)",
            "has a freeze (holidays)",
            "approved by approver: fine",
            "emergency override by chief: outage",
        ] {
            rest = rest.split_once(part).unwrap_or_else(|| panic!("{part}: {story}")).1;
        }
        assert!(!story.contains("not verified"), "{story}");
        assert!(terminal.says("history web --as viewer").await.contains("Promoted (forced)"));
    });
}
