//! What a cause says of pods, and what that costs.

use serde_json::json;

use super::our_defaults;
use super::site::{Controller, Site};
use crate::cli::terminal::Terminal;
use crate::cluster::{eventually, run, shared};
use crate::manifests::basic_canary;

async fn pod_lists(site: &Site<'_>) -> u64 {
    let page = site.metrics().await;
    let is_of_pods = |line: &&str| {
        ["controller_clientset_k8s_request_total", r#"kind="pods""#, r#"verb="List""#]
            .iter()
            .all(|it| line.contains(it))
    };
    page.lines().filter(is_of_pods).map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
}

#[test]
fn an_abort_at_the_deadline_names_the_pods_that_it_removes() {
    let cluster = shared();
    run(async {
        let site = Site::new(cluster).await;
        site.configure(our_defaults(), json!({})).await;
        let (app, _controller) = (&site.app, site.start(Controller::Tidegate, &[]).await);
        let rollout = basic_canary(2, json!([{"setWeight": 50}, {"pause": {}}]));
        app.deploy(&site.adopt(vec![rollout], &["on-rollout-aborted.hook"])).await;
        app.edit(json!({"spec": {"progressDeadlineSeconds": 6, "progressDeadlineAbort": true}})).await;
        app.set_image("missing").await;
        site.until_heard("has aborted revision 2").await;
        let heard = site.heard().concat();
        assert!(
            heard.contains("its progress deadline") && heard.contains("container main: ImagePullBackOff"),
            "{heard}"
        );
    });
}

#[test]
fn pods_are_read_only_for_a_message_that_tells_the_cause() {
    let cluster = shared();
    run(async {
        let site = Site::new(cluster).await;
        let entries = json!({
            "trigger.on-rollout-updated": "[{send: [plain]}]",
            "trigger.on-asked": "[{when: \"rollout.metadata.labels.ask != nil\", send: [why]}, \
                {when: \"rollout.metadata.labels.ask != nil\", send: [plain]}]",
            "template.plain": "message: because",
            "template.why": "message: '{{.cause}}'",
        });
        site.configure(entries, json!({})).await;
        let (app, _controller) = (&site.app, site.start(Controller::Tidegate, &[]).await);
        app.deploy(&site.adopt(vec![basic_canary(1, json!([]))], &["on-rollout-updated.hook", "on-asked.hook"])).await;
        let before = pod_lists(&site).await;
        app.set_image("missing").await;
        let terminal = Terminal::of(app);
        let problem = eventually("explain names a pod", async || {
            terminal.json("explain web").await["problems"][0].as_str().map(str::to_owned)
        })
        .await;
        site.until_requests(2).await;
        assert_eq!(pod_lists(&site).await, before);

        app.edit(json!({"metadata": {"labels": {"ask": "why"}}})).await;
        site.until_requests(4).await;
        let heard = site.heard();
        assert!(problem.contains("ImagePullBackOff") && heard[2].contains(&problem), "{heard:?}");
        assert_eq!(pod_lists(&site).await, before + 1);
    });
}
