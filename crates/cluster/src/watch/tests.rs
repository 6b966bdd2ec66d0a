use serde_json::{Value, json};
use tidegate_api::kind::Kind;

use super::*;
use crate::fake_server::{FakeServer, Reply};

fn pod(version: u64) -> Value {
    json!({"metadata": {"resourceVersion": version.to_string()}})
}

fn line(type_: &str, object: Value) -> String {
    format!("{}\n", json!({"type": type_, "object": object}))
}

/// Lists the pods 1 and 2 on a page each, at version 5. `watch` answers by the version that is asked for.
async fn server(watch: fn(&str) -> Reply) -> FakeServer {
    FakeServer::start(move |request| {
        let parameter = |name: &str| request.query.split('&').find_map(|pair| pair.strip_prefix(name));
        match (parameter("resourceVersion="), parameter("continue=")) {
            (Some(version), _) => watch(version),
            (None, None) => Reply::ok(json!({"metadata": {"continue": "more"}, "items": [pod(1)]})),
            (None, Some(_)) => Reply::ok(json!({"metadata": {"resourceVersion": "5"}, "items": [pod(2)]})),
        }
    })
    .await
}

async fn after_the_list(server: &FakeServer, count: usize) -> Vec<WatchEvent> {
    let mut events = server.client().watch_with(ApiPath::collection(Kind::Pod, ""), Duration::from_millis(200));
    let listed = |version| WatchEvent::Listed(pod(version).to_string());
    let list: Vec<_> = events.by_ref().take(4).collect().await;
    assert_eq!(list, [WatchEvent::ListStarted, listed(1), listed(2), WatchEvent::ListEnded(5)]);
    events.take(count).collect().await
}

#[tokio::test]
async fn a_dropped_watch_resumes_from_its_bookmark_and_forgets_half_a_line() {
    let server = server(|version| match version {
        "5" => {
            let text = line("ADDED", pod(6)) + &line("BOOKMARK", pod(9)) + r#"{"type": "ADD"#;
            Reply::chunks(text.chars().map(String::from))
        }
        "9" => Reply::chunks([line("DELETED", pod(10))]),
        _ => Reply::error(400),
    });
    let expected = [WatchEvent::Changed(pod(6).to_string()), WatchEvent::Deleted(pod(10).to_string())];
    assert_eq!(after_the_list(&server.await, 2).await, expected);
}

#[tokio::test]
async fn a_silent_connection_is_replaced() {
    let server = server(|version| match version {
        "5" => Reply::chunks([line("BOOKMARK", pod(9))]).then_silence(),
        _ => Reply::chunks([line("MODIFIED", pod(10))]),
    });
    assert_eq!(after_the_list(&server.await, 1).await, [WatchEvent::Changed(pod(10).to_string())]);
}

#[tokio::test]
async fn an_expired_watch_lists_again_without_reporting_a_failure() {
    let server = server(|_| Reply::chunks([line("ERROR", json!({"code": 410}))])).await;
    assert_eq!(after_the_list(&server, 1).await, [WatchEvent::ListStarted]);
}

#[tokio::test]
async fn a_watch_that_keeps_failing_is_reported_and_starts_over() {
    let failed = WatchEvent::Failed { verb: "watch", failure: Failure::new(500, "refused with 500") };
    assert_eq!(after_the_list(&server(|_| Reply::error(500)).await, 2).await, [failed, WatchEvent::ListStarted]);
}

#[tokio::test]
async fn a_list_that_hangs_is_reported() {
    let server = FakeServer::start(|_| Reply::chunks([]).then_silence()).await;
    let client = server.client().with_timeout(Duration::from_millis(10));
    let event = client.watch(ApiPath::collection(Kind::Pod, "")).next().await;
    assert!(matches!(event, Some(WatchEvent::Failed { verb: "list", failure: Failure { code: 0, .. } })));
}
