use std::time::Duration;

use tidegate_api::analysis::AnalysisPhase::{Error, Running, Successful};
use tidegate_api::analysis::Metric;

use super::*;
use crate::action::Failure;
use crate::call::Query;
use crate::testing::key;

fn call(number: u32) -> String {
    format!("web/{number}/{UID}")
}

fn asked(story: &Story) -> (&Metric, &[String]) {
    match &story.cluster.calls.values().next().unwrap().0 {
        Query::Measure { metric, secrets, .. } => (metric, secrets),
        #[allow(unreachable_patterns)]
        other => panic!("{other:?} is no measurement"),
    }
}

fn with_token() -> Story {
    let provider = json!({"web": null, "prometheus": {"query": "up{t='{{ args.token }}',s='{{args.service}}'}"}});
    let token = json!({"name": "token", "valueFrom": {"secretKeyRef": {"name": "api", "key": "token"}}});
    let args = json!([token, {"name": "service", "value": "a\"{{args.token}}"}]);
    Story::new(json!({"metrics": [web(json!({"interval": "5s", "provider": provider}))], "args": args}))
}

#[test]
fn measurements_follow_the_initial_delay_then_the_interval_and_errors_retry_sooner() {
    let mut story = Story::of(web(json!({"initialDelay": "30s", "interval": "1m"})));
    let start = story.cluster.now;
    assert_eq!(story.settle().wake_at, Some(start.plus_seconds(30)));
    assert!(story.cluster.calls.is_empty());
    assert_eq!(story.answer("web", Successful).wake_at, Some(start.plus_seconds(90)));
    assert_eq!(story.answer("web", Error).wake_at, Some(start.plus_seconds(100)));
}

#[test]
fn a_tiny_interval_does_not_spin() {
    let mut story = Story::of(web(json!({"interval": "1ms"})));
    story.cluster.now = story.cluster.now + Duration::from_millis(400);
    assert_eq!(story.answer("web", Successful).wake_at, Some(story.cluster.now.stored().plus_seconds(1)));
}

#[test]
fn a_reply_survives_a_lost_status_write_and_counts_once() {
    let mut story = Story::of(web(json!({"interval": "5s"})));
    story.settle();
    story.cluster.reply(&call(1), Err("no route".into()));
    story.cluster.failing.insert(story.run.clone(), Failure::new(409, "conflict"));
    story.pass();
    story.cluster.failing.clear();
    story.settle();
    assert_eq!((story.result().error, &*story.last().message), (1, "no route"));
    assert!(story.cluster.calls.is_empty());
}

#[test]
fn a_call_is_not_repeated_while_under_way_but_is_after_a_restart() {
    let mut story = Story::of(web(json!({})));
    story.settle();
    let started_at = story.cluster.now;
    story.cluster.advance(3);
    story.settle();
    assert_eq!(story.cluster.calls[&call(1)].1.started_at, started_at);
    story.cluster.calls.clear();
    story.settle();
    assert_eq!(story.cluster.calls[&call(1)].1.started_at, story.cluster.now);
}

#[test]
fn a_reply_does_not_reach_a_new_run_of_the_same_name() {
    let mut story = Story::of(web(json!({})));
    story.settle();
    story.cluster.reply(&call(1), Err("late".into()));
    story.cluster.merge(&story.run, json!({"metadata": {"uid": "another"}, "status": null}));
    story.settle();
    assert_eq!(story.result().measurements, []);
}

#[test]
fn only_the_latest_measurements_are_kept_and_long_values_are_cut() {
    let retention = json!([{"metricName": "we", "limit": 3}]);
    let mut story = Story::new(json!({"metrics": [web(json!({"interval": "1s"}))], "measurementRetention": retention}));
    for _ in 0..5 {
        story.cluster.now = story.answer("web", Successful).wake_at.unwrap();
    }
    story.settle();
    let long = Measurement { phase: Successful, value: "é".repeat(5000), ..Measurement::default() };
    story.cluster.reply(&call(6), Ok(Answer::Measurement(Box::new(long))));
    story.settle();
    assert_eq!((story.result().count, story.result().measurements.len()), (6, 3));
    assert!(story.last().value.len() <= 2048 && story.last().value.ends_with("é..."));
}

#[test]
fn a_secret_is_read_for_each_measurement_and_never_stored() {
    let mut story = with_token();
    let secret =
        story.cluster.put(Kind::Secret, json!({"metadata": {"name": "api"}, "data": {"token": "b25lLXR3bw=="}}));
    story.settle();
    let (metric, secrets) = asked(&story);
    assert_eq!(metric.provider.prometheus.as_ref().unwrap().query, "up{t='one-two',s='a\"{{args.token}}'}");
    assert_eq!(secrets, ["one-two"]);
    story.answer("web", Successful);
    assert!(!story.cluster.json(&story.run).to_string().contains("one-two"));
    assert!(
        story.result().metadata.get("ResolvedPrometheusQuery").unwrap().starts_with("up{t='{{ args.token }}',s='a\"")
    );

    story.cluster.merge(&secret, json!({"data": {"token": "bmV3"}}));
    story.cluster.advance(5);
    story.settle();
    assert_eq!(asked(&story).1, ["new"]);
}

#[test]
fn a_missing_secret_is_an_error_but_an_absent_api_server_only_a_delay() {
    let mut story = with_token();
    story.cluster.failing.insert(key(Kind::Secret, "api"), Failure::new(0, "timed out"));
    assert!(story.settle().wake_at.is_some());
    assert_eq!((story.status().phase, story.result().error), (Running, 0));
    assert_eq!(story.status().message, r#"Metric "web" is delayed: cannot read Secret/api: timed out"#);

    story.cluster.failing.clear();
    story.settle();
    assert_eq!((story.last().phase, &*story.status().message), (Error, ""));
    story.cluster.put(Kind::Secret, json!({"metadata": {"name": "api"}}));
    story.cluster.advance(10);
    story.settle();
    assert_eq!(story.last().message, "key 'token' does not exist in secret 'api'");
}
