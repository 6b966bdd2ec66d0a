//! The page says what is so, also when things go wrong around it.

use serde_json::json;
use tidegate_api::kind::Kind;
use tidegate_api::time::Time;
use tidegate_cluster::ApiPath;
use tidegate_sandbox::free_port;

use super::browser::{Browser, DOWN, ENTER};
use super::server::Server;
use super::{pause_an_update, token};
use crate::cli::relay::Relay;
use crate::cli::terminal::Terminal;
use crate::cluster::in_namespace;
use crate::manifests::{ROLLOUT, analysis, basic_canary, blue_green, deployment, job_template, object, template};
use crate::mock::ok;
use crate::standby::waiting;

const STATES: &str = "[...document.querySelectorAll('.stage')].map((it) => it.classList[1]).join(' ')";

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn only_a_step_that_was_taken_gets_a_tick() {
    in_namespace(async |app| {
        let gate = json!({"analysis": analysis()});
        let steps = json!([{"setWeight": 50}, gate, {"pause": {}}, gate, {"setWeight": 100}]);
        app.deploy(&[job_template(), basic_canary(2, steps)]).await;
        let (terminal, server) = (Terminal::of(&app), Server::start(&app, &[]).await);
        let browser = Browser::open(&server.address("rollout/{ns}/web")).await;
        browser.sees(".badge", "Healthy").await;
        assert_eq!(browser.evaluate(STATES).await, "ahead ahead ahead ahead ahead");

        app.set_image("v2").await;
        let skipped = app.job_pod().await;
        terminal.says("promote web").await;
        browser.sees(".stage.current", "Pause").await;
        assert_eq!(browser.evaluate(STATES).await, "done skipped current ahead ahead");
        app.promote().await;
        let next = crate::cluster::eventually("the next Job runs", async || {
            Some(app.job_pod().await).filter(|pod| pod["metadata"]["uid"] != skipped["metadata"]["uid"])
        });
        app.cluster.node.end(&next.await, 1);
        browser.sees("#situation", "The old version, revision 1, serves everything").await;
        browser.sees(".stage.failed", "Analysis").await;
        assert_eq!(browser.evaluate(STATES).await, "done skipped done failed ahead");
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_failing_value_is_not_rounded_onto_its_limit_and_labels_stay_in_their_card() {
    in_namespace(async |app| {
        let provider = crate::mock::Server::start(|_| ok("0.99986")).await;
        let check =
            template(json!({"successCondition": "result >= 0.9999", "provider": {"web": {"url": provider.url}}}));
        app.deploy(&[check, basic_canary(1, json!([{"analysis": analysis()}]))]).await;
        app.set_image("v2").await;
        let server = Server::start(&app, &[]).await;
        let browser = Browser::open(&server.address("rollout/{ns}/web")).await;
        browser.sees(".latest", "0.99986").await;
        browser.sees(".chart .grid text", "0.99986").await;
        browser.sees(".metric .source", &format!("Asks web at {}", provider.url)).await;
        let left =
            "Math.min(...[...document.querySelectorAll('.chart text')].map((it) => it.getBoundingClientRect().left))";
        let margin = format!("{left} - document.querySelector('.metric').getBoundingClientRect().left");
        assert!(browser.evaluate(&margin).await.as_f64().unwrap() > 8.0);
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_referenced_workload_is_searched_and_shown_to_a_viewer_until_the_token_is_revoked() {
    in_namespace(async |app| {
        let reference = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": ROLLOUT});
        let rollout = object(
            Kind::Rollout,
            ROLLOUT,
            json!({"replicas": 1, "workloadRef": reference, "strategy": {"canary": {}}}),
        );
        app.deploy(&[deployment(), rollout]).await;
        let (viewer, port) = (token(&app, "viewer", &["get", "list", "watch"]).await, free_port().unwrap());
        let server = Server::start_on(port, &app, &["-n", &app.namespace]).await;
        let browser = Browser::open(&server.url).await;
        browser.type_into("#search", "lent").await;
        browser.sees(".fleet", "Nothing matches").await;
        app.set_image_of(&app.path(Kind::Deployment, ROLLOUT), "lent").await;
        browser.click("#settled a").await;
        browser.sees(".actions", "Set image").await;

        drop(server);
        let _server = Server::start_on(port, &app, &["--require-token"]).await;
        browser.type_into("#token", &format!("{viewer}{ENTER}")).await;
        browser.sees("#situation", "Deployments are left out").await;
        browser.sees(".version.stable", "lent").await;
        assert_eq!(browser.count("#view button").await, 0);

        let account = ApiPath::resource("", "v1", "serviceaccounts", &app.namespace).join("viewer");
        app.api().delete(&account, &json!({})).await.unwrap();
        browser.sees(".sign-in", "did not accept the token").await;
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn an_abort_gets_through_while_six_pages_hold_every_connection() {
    in_namespace(async |app| {
        pause_an_update(&app).await;
        let server = Server::start(&app, &[]).await;
        let browser = Browser::open(&server.address("rollout/{ns}/web")).await;
        for _ in 1..6 {
            browser.sees("#link", "Live").await;
            browser.open_window(&server.address("rollout/{ns}/web")).await;
        }
        browser.click("button[name=abort]").await;
        browser.evaluate("void fetch(location.href).then(() => (window.hasRoom = true))").await;
        browser.click("#confirm").await;
        assert!(browser.evaluate("window.hasRoom").await.is_null(), "a connection was free");
        browser.sees("#situation", "aborted by a person").await;
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_page_says_when_the_cluster_hangs_and_when_no_controller_runs() {
    in_namespace(async |app| {
        app.stage(waiting("Approval", "the last wait", Time::default())).await;
        let relay = Relay::start(&Terminal::of(&app)).await;
        let server = Server::start(&app, &[&relay.flag]).await;
        let browser = Browser::open(&server.address("rollout/{ns}/web")).await;
        browser.sees("#situation", "a person to promote it").await;
        relay.set_answering(false);
        browser.sees("#outage", "cannot reach the cluster").await;
        relay.set_answering(true);
        app.lend_lease(7200).await;
        browser.sees("#situation .unattended", "No controller has held the Lease").await;
        browser.sees(".badge", "No controller").await;
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn blue_green_versions_are_named_and_a_phone_shows_all_of_the_header_and_the_tags() {
    in_namespace(async |app| {
        app.deploy(&blue_green(1, json!({"autoPromotionEnabled": false}))).await;
        app.set_image("a-service-with-a-long-name:2027-01-01-0123456789abcdef").await;
        let (viewer, server) = (
            token(&app, "viewer", &["get", "list", "watch"]).await,
            Server::start(&app, &["--require-token", "--read-only"]).await,
        );
        let browser = Browser::open(&server.address("rollout/{ns}/web")).await;
        browser.set_width(360).await;
        browser.type_into("#token", &format!("{viewer}{ENTER}")).await;
        browser.sees(".version.new .service", "preview").await;
        browser.sees(".version.stable .service", "active").await;
        let cut = "[...document.querySelectorAll('html, .top, .top > *, .who > *')].filter((it) => it.scrollWidth > it.clientWidth + 1)";
        assert_eq!(browser.evaluate(&format!("{cut}.map((it) => it.outerHTML.slice(0, 80))")).await, json!([]));
        browser.assert_no_errors().await;
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_fleet_names_a_pod_that_cannot_start_and_its_picker_waits_for_enter() {
    in_namespace(async |app| {
        app.deploy(&[basic_canary(1, json!([]))]).await;
        app.set_image("missing").await;
        let server = Server::start(&app, &[]).await;
        let browser = Browser::open(&server.url).await;
        browser.type_into("#search", &format!("{} waiting", app.namespace)).await;
        browser.sees("#failing", "ImagePullBackOff").await;
        browser.evaluate("window.isFirstPage = true").await;
        browser.type_into("select", DOWN).await;
        assert_eq!(
            browser.evaluate("[window.isFirstPage, document.querySelector('select').selectedIndex]").await,
            json!([true, 1])
        );
        browser.type_into("select", ENTER).await;
        crate::cluster::eventually("another page opens", async || {
            browser.evaluate("window.isFirstPage").await.as_null()
        })
        .await;
        browser.assert_no_errors().await;
    });
}
