use serde_json::{Value, json};
use tidegate_api::analysis::AnalysisPhase::{Error, Failed, Inconclusive, Successful};
use tidegate_providers::Providers;

use crate::mock::{Reply, Server, ok};
use crate::{measure, measure_with};

fn metric(server: &Server, success: &str, mut web: Value) -> Value {
    web["url"] = format!("{}{}", server.url, web["url"].as_str().unwrap_or("/")).into();
    json!({"successCondition": success, "provider": {"web": web}})
}

#[tokio::test]
async fn the_conditions_judge_the_selected_value() {
    let server = Server::start(|_| ok(r#"{"data": {"score": 50}}"#)).await;
    let cases = [
        ("", "", Successful),
        ("result > 10", "", Successful),
        ("result > 90", "", Failed),
        ("", "result < 10", Successful),
        ("", "result < 90", Failed),
        ("result > 90", "result < 10", Inconclusive),
        ("result > 10", "result < 90", Failed),
        ("result != 'down'", "", Error),
        ("result", "", Error),
    ];
    let providers = Providers::new().unwrap();
    for (success, failure, phase) in cases {
        let mut metric = metric(&server, success, json!({"jsonPath": "{$.data.score}"}));
        metric["failureCondition"] = failure.into();
        let measurement = measure_with(&providers, metric, &[]).await;
        assert_eq!((measurement.phase, &*measurement.value), (phase, "50"), "{success} / {failure}");
    }
    assert!(server.requests().last().unwrap().connection < cases.len() - 1, "no connection was used again");
}

#[tokio::test]
async fn plain_text_is_judged_too() {
    for (body, phase) in [("up", Successful), ("down", Failed), ("", Failed)] {
        let server = Server::start(move |_| ok(body)).await;
        let measurement = measure(metric(&server, "result == 'up'", json!({}))).await;
        assert_eq!((measurement.phase, &*measurement.value), (phase, body));
    }
}

#[tokio::test]
async fn the_request_is_sent_as_written() {
    let server = Server::start(|_| ok("true")).await;
    let headers = json!([{"key": "X-Token", "value": "abc\n"}]);
    let authentication = json!({"basicAuth": {"username": "me", "password": "pw"}, "sigv4": {}});
    let web = json!({"method": "POST", "headers": headers, "jsonBody": {"a": [1]}, "authentication": authentication});
    measure(metric(&server, "", web)).await;
    measure(metric(&server, "", json!({"method": "PUT", "url": "/x?y=1", "body": "text"}))).await;
    let [post, put] = &server.requests()[..] else { panic!() };
    assert_eq!(post.header("x-token"), Some("abc"));
    assert_eq!(post.header("authorization"), Some("Basic bWU6cHc="));
    assert_eq!((post.header("content-type"), &*post.body), (Some("application/json"), r#"{"a":[1]}"#));
    assert!(put.head.starts_with("PUT /x?y=1 ") && put.body == "text");
}

#[tokio::test]
async fn a_server_that_misbehaves_gives_an_error_that_names_the_cause() {
    type Behaviour = fn() -> Reply;
    let cases: [(Behaviour, &str); 8] = [
        (|| Reply::Body(503, "true".into()), "non 2xx response code: 503"),
        (|| Reply::Stall(""), "timeout of 1s"),
        (|| Reply::Stall("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{"), "timeout of 1s"),
        (|| Reply::Endless, "larger than 4 MiB"),
        (|| Reply::Redirect(302, "/again".into()), "stopped after 10 redirects"),
        (|| Reply::Redirect(302, "mailto:x".into()), "no HTTP URL"),
        (|| ok("[".repeat(9999)), "levels deep"),
        (|| ok("{}"), "ok is not found"),
    ];
    for (reply, cause) in cases {
        let server = Server::start(move |_| reply()).await;
        let timeout = if cause.starts_with("timeout") { 1 } else { 600 };
        let measurement = measure(metric(&server, "", json!({"timeoutSeconds": timeout, "jsonPath": "{.ok}"}))).await;
        assert!(measurement.phase == Error && measurement.message.contains(cause), "{measurement:?}");
    }
}

#[tokio::test]
async fn a_header_value_cannot_add_another_header() {
    let server = Server::start(|_| ok("true")).await;
    let measurement = measure(metric(&server, "", json!({"headers": [{"key": "A", "value": "1\r\nB: 2"}]}))).await;
    assert_eq!((&*measurement.message, server.requests().len()), ("header a has a control character", 0));
}

#[tokio::test]
async fn credentials_follow_a_redirect_only_on_the_same_server() {
    let other = Server::start(|_| ok("true")).await;
    let elsewhere = other.url.clone();
    let server = Server::start(move |request| {
        Reply::Redirect(307, if request.head.contains(" /moved ") { elsewhere.clone() } else { "/moved".into() })
    })
    .await;
    let authentication = json!({"basicAuth": {"username": "me", "password": "pw"}});
    let web = json!({"headers": [{"key": "X-Api-Key", "value": "k"}], "authentication": authentication});
    assert_eq!(measure(metric(&server, "result", web)).await.phase, Successful);
    let credentials = |server: &Server| {
        let last = server.requests().pop().unwrap();
        ["x-api-key", "authorization"].map(|name| last.header(name).is_some())
    };
    assert_eq!((credentials(&server), credentials(&other)), ([true; 2], [false; 2]));

    let posted = measure(metric(&server, "result", json!({"method": "POST", "body": "password"}))).await;
    assert_eq!((posted.phase, other.requests().len()), (Error, 1));
}

#[tokio::test]
async fn secrets_stay_out_of_values_and_messages() {
    const SECRET: &str = "open \"sesame\"";
    let echo = Server::start(|request| ok(json!({"echo": request.head}))).await;
    let authentication = json!({"basicAuth": {"username": "me", "password": SECRET}});
    let headers = json!([{"key": "X-Key", "value": SECRET}]);
    let web = json!({"url": format!("/?key={SECRET}"), "headers": headers, "authentication": authentication});
    let metrics = [
        metric(&echo, "asFloat(result.echo) > 0", web),
        metric(&echo, &format!("result == {SECRET}"), json!({})),
        json!({"provider": {"web": {"url": SECRET}}}),
    ];
    for metric in metrics {
        let measurement = measure_with(&Providers::new().unwrap(), metric, &[SECRET]).await;
        let shown = format!("{} {}", measurement.message, measurement.value);
        assert!(shown.contains("*****") && !shown.contains("sesame") && !shown.contains("bWU6"), "{shown}");
    }
}

#[tokio::test]
async fn an_oauth2_token_is_fetched_in_whichever_way_the_server_takes() {
    for proof in ["Basic aWQ6cyUyQnQ=", "client_id=id&client_secret=s%2Bt"] {
        let issuer = Server::start(move |request| {
            let is_proven = request.head.contains(proof) || request.body.ends_with(proof);
            if is_proven && request.body.starts_with("grant_type=client_credentials&scope=a+b") {
                ok(json!({"access_token": "t0ken"}))
            } else {
                Reply::Body(401, json!({"error": "invalid_client"}).to_string())
            }
        })
        .await;
        let server = Server::start(|request| ok(request.header("authorization").unwrap())).await;
        let signed_in = |secret: &str| {
            let oauth2 =
                json!({"tokenUrl": issuer.url, "clientId": "id", "clientSecret": secret, "scopes": ["a", "b"]});
            measure(metric(&server, "result == 'Bearer t0ken'", json!({"authentication": {"oauth2": oauth2}})))
        };
        let measurement = signed_in("s+t").await;
        assert_eq!((measurement.phase, &*measurement.value), (Successful, "Bearer *****"));
        assert_eq!(signed_in("wrong").await.message, "cannot get an OAuth 2 token: 401 Unauthorized: invalid_client");
    }
}
