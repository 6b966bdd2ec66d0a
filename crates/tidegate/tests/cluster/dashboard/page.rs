//! The page, as a person uses it.

use serde_json::json;
use tidegate_api::kind::Kind;
use tidegate_sandbox::free_port;

use super::access::assert_untouched;
use super::browser::{Browser, END, ENTER};
use super::server::Server;
use super::{deploy_canary, pause_an_update, token};
use crate::cluster::in_namespace;
use crate::manifests::{analysis, basic_canary, job_provider, object, template};

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_page_follows_an_update_and_promotes_and_aborts_it() {
    in_namespace(async |app| {
        deploy_canary(&app).await;
        let server = Server::start(&app, &[]).await;
        let browser = Browser::open(&server.url).await;
        browser.type_into("#search", &format!("{}/web", app.namespace)).await;
        browser.sees("#settled", "web").await;
        app.set_image("v2").await;
        browser.sees("#person", "Waiting for a person to promote it").await;
        browser.sees("#activity", "web started an update to v2").await;
        assert_eq!(browser.count("a[data-rollout]").await, 1);

        browser.type_into("#search", ENTER).await;
        browser.sees(".version.new .share", "25%").await;
        browser.click("button[name=promote]").await;
        browser.sees("dialog", "Next: 50% of traffic").await;
        assert_untouched(&app).await;
        browser.click("#confirm").await;
        browser.sees("#situation", "step 4 of 4").await;
        browser.sees(".version.new .share", "50%").await;

        browser.click("button[name=abort]").await;
        browser.click("#confirm").await;
        browser.sees("#situation", "aborted by a person").await;
        browser.sees(".version.stable .share", "100%").await;
        app.until("it has retreated", |now| now.weight() == 0 && now.status()["abort"] == true).await;
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_page_sets_an_image_and_rolls_straight_back_to_a_promoted_revision() {
    in_namespace(async |app| {
        deploy_canary(&app).await;
        let server = Server::start(&app, &["-n", &app.namespace]).await;
        let browser = Browser::open(&server.url).await;
        browser.sees("#settled", "web").await;
        assert_eq!(browser.title().await, format!("{} · Tidegate", app.namespace));
        browser.type_into("body", "j").await;
        browser.type_into("a:focus", ENTER).await;
        browser.type_into("button[name=setImage]", ENTER).await;
        browser.type_into("input[name=image]", &format!("{END}.1{ENTER}")).await;
        browser.sees("#situation", "step 2 of 4").await;
        browser.click("button[name=promoteFull]").await;
        browser.click("#confirm").await;
        app.until_healthy_on("v1.1").await;

        browser.sees(".badge", "Healthy").await;
        browser.sees(".history", "Promoted").await;
        browser.click("button[name=undo]").await;
        browser.click("input[name=full]").await;
        browser.click("#confirm").await;
        app.until_healthy_on("v1").await;
        app.set_image("missing").await;
        browser.sees("#situation", "1 pod is in ImagePullBackOff").await;
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_page_says_when_it_has_lost_the_stream_and_catches_up_by_itself() {
    in_namespace(async |app| {
        pause_an_update(&app).await;
        let port = free_port().unwrap();
        let server = Server::start_on(port, &app, &[]).await;
        let browser = Browser::open(&server.address("rollout/{ns}/web")).await;
        browser.click("button[name=promote]").await;
        drop(server);
        browser.sees("#outage", "This is how things stood").await;
        assert_eq!(browser.title().await, "Not live · web: Paused · Tidegate");
        browser.click("#confirm").await;
        browser.sees("dialog", "Nothing was sent").await;

        app.promote().await;
        app.until_paused_at(3).await;
        let _server = Server::start_on(port, &app, &[]).await;
        browser.sees("#situation", "step 4 of 4").await;
        browser.sees("#link", "Live").await;
        browser.sees("dialog", "has moved on").await;
        assert_eq!((browser.count("#outage").await, browser.count("#confirm:enabled").await), (0, 0));
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_viewer_is_offered_no_action() {
    in_namespace(async |app| {
        let viewer = token(&app, "viewer", &["get", "list", "watch"]).await;
        pause_an_update(&app).await;
        let server = Server::start(&app, &["--require-token"]).await;
        let browser = Browser::open(&server.url).await;
        browser.type_into("#token", &format!("made-up{ENTER}")).await;
        browser.sees(".sign-in", "did not accept the token").await;
        browser.type_into("#token", &format!("{viewer}{ENTER}")).await;
        browser.sees("#view", "cannot be listed").await;
        browser.type_into("input[name=namespace]", &format!("{}{ENTER}", app.namespace)).await;
        browser.click("a[data-rollout]").await;
        browser.sees("#situation", "Pods are left out").await;

        assert_eq!(browser.count("#view button").await, 0);
        assert_untouched(&app).await;
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_failed_measurement_is_marked_and_markup_from_the_cluster_stays_text() {
    in_namespace(async |app| {
        let markup = "<em>v2</em>";
        let check =
            template(json!({"successCondition": format!("'{markup}' != ''"), "provider": job_provider("exit 3")}));
        app.deploy(&[check, basic_canary(1, json!([{"analysis": analysis()}]))]).await;
        let server = Server::start(&app, &["--read-only"]).await;
        let browser = Browser::open(&server.address("rollout/{ns}/web")).await;
        app.set_image("<em>v2").await;
        browser.sees(".chart .mark.failing", "Failed").await;
        browser.sees(".metric", markup).await;
        browser.sees(".history", "<em>v2").await;
        assert_eq!((browser.count("em").await, browser.count("#view button").await), (0, 0));
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_page_approves_a_revision_and_tells_its_record_and_its_group() {
    in_namespace(async |app| {
        let policy = object(Kind::ReleasePolicy, "production", json!({"approvals": {}}));
        app.create(&[policy, object(Kind::ReleaseGroup, "shop", json!({"rollouts": ["web"]}))]).await;
        app.deploy(&[basic_canary(2, json!([]))]).await;
        app.set_image("v2").await;
        let server = Server::start(&app, &[]).await;
        let browser = Browser::open(&server.address(&format!("rollout/{}/web", app.namespace))).await;
        browser.sees("#situation", "Waiting for approvals").await;
        browser.sees(".members", "Updating").await;
        browser.click("button[name=approve]").await;
        browser.type_into("dialog input[name=reason]", "<b>fine</b>").await;
        browser.click("#confirm").await;
        browser.sees(".history .outcome", "Promoted").await;
        browser.click(".history summary").await;
        browser.sees(".story", "<b>fine</b>").await;
        browser.sees("#situation", "no update is under way").await;
        browser.click("button[name=undo]").await;
        browser.click("#confirm").await;
        browser.sees(".history .outcome", "Promoted, rollback").await;
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_confirmation_outlasts_a_step_and_not_its_update() {
    in_namespace(async |app| {
        pause_an_update(&app).await;
        let server = Server::start(&app, &[]).await;
        let browser = Browser::open(&server.address("rollout/{ns}/web/")).await;
        browser.click("button[name=setImage]").await;
        browser.type_into("input[name=image]", &format!("{END}.1 ")).await;
        app.promote().await;
        browser.sees("#situation", "step 4 of 4").await;
        browser.click("#confirm").await;
        browser.sees(".heading", "v2.1").await;
        browser.sees("#situation:focus", "step 2 of 4").await;

        browser.click("button[name=abort]").await;
        app.set_image("v3").await;
        browser.sees("dialog", "has moved on").await;
        assert_eq!(browser.count("#confirm:enabled").await, 0);
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_search_finds_a_group_and_a_phase() {
    in_namespace(async |app| {
        pause_an_update(&app).await;
        app.abort().await;
        let server = Server::start(&app, &["-n", &app.namespace]).await;
        let browser = Browser::open(&server.url).await;
        browser.type_into("#search", "failing degraded").await;
        browser.sees("#failing", "web").await;
        browser.assert_no_errors().await;
    });
}
