use serde_json::{Value, json};
use tidegate_api::kind::Kind;

use super::{Story, objects, testers, weights};
use crate::routers::{End, Route};

fn annotation<'a>(story: &'a Story, name: &str) -> &'a Value {
    &story.object(Kind::Ingress)["metadata"]["annotations"][format!("alb.ingress.kubernetes.io/{name}")]
}

fn action(groups: &[(&str, i32)]) -> String {
    let group =
        |(name, weight): &(&str, i32)| format!(r#"{{"ServiceName":"{name}","ServicePort":"80","Weight":{weight}}}"#);
    let groups = groups.iter().map(group).collect::<Vec<_>>().join(",");
    format!(r#"{{"Type":"forward","ForwardConfig":{{"TargetGroups":[{groups}]}}}}"#)
}

#[test]
fn the_action_is_spelt_as_argo_rollouts_spells_it() {
    let mut story = Story::new(objects::alb());
    story.converge(|router| router.weigh(&weights(10, &[("trial", 20)])));
    assert_eq!(*annotation(&story, "actions.stable"), action(&[("canary", 10), ("trial", 20), ("stable", 70)]));
    let managed =
        &story.object(Kind::Ingress)["metadata"]["annotations"]["rollouts.argoproj.io/managed-alb-annotations"];
    assert_eq!(managed, r#"{"web":["alb.ingress.kubernetes.io/actions.stable"]}"#);
    assert_eq!(Vec::from_iter(story.survey().additional), ["trial"]);

    story.edit_strategy(
        json!({"trafficRouting": {"alb": {"stickinessConfig": {"enabled": true, "durationSeconds": 5}}}}),
    );
    story.weigh(10);
    let text = annotation(&story, "actions.stable").as_str().unwrap();
    assert!(text.ends_with(r#"],"TargetGroupStickinessConfig":{"Enabled":true,"DurationSeconds":5}}}"#));
}

#[test]
fn a_header_route_reaches_no_further_than_the_rollouts_own_paths_and_conditions() {
    let mut story = Story::new(objects::alb());
    let office = json!({"field": "source-ip", "sourceIpConfig": {"values": ["10.0.0.0/8"]}});
    story.edit(Kind::Ingress, |ingress| {
        ingress["metadata"]["annotations"]["alb.ingress.kubernetes.io/conditions.stable"] =
            json!([office]).to_string().into();
    });
    let mut expected = story.object(Kind::Ingress)["spec"].clone();
    let path = objects::path("/shop", "testers", json!({"name": "use-annotation"}));
    expected["rules"][0]["http"]["paths"].as_array_mut().unwrap().insert(1, path);
    story.route(&[Route::Header(&testers())]);
    assert_eq!(story.object(Kind::Ingress)["spec"], expected);
    assert_eq!(*annotation(&story, "actions.testers"), action(&[("canary", 100)]));
    let header = json!({"field": "http-header", "httpHeaderConfig": {"httpHeaderName": "X-Tester", "values": ["yes"]}});
    assert_eq!(*annotation(&story, "conditions.testers"), json!([header, office]).to_string());
}

#[test]
fn ping_and_pong_swap_ends() {
    let mut story = Story::new(objects::alb());
    story.edit_strategy(json!({"pingPong": {"pingService": "ping", "pongService": "pong"}}));
    story.weigh(100);
    assert_eq!(*annotation(&story, "actions.stable"), action(&[("ping", 100), ("pong", 0)]));
    story.cluster.merge(&story.rollout, json!({"status": {"canary": {"stablePingPong": "ping"}}}));
    assert_eq!((story.survey().stable, story.survey().canary_weight), (End::Service("ping".into()), Some(0..=0)));
}

#[test]
fn a_released_ingress_forwards_everything_to_the_stable_service() {
    let mut story = Story::new(objects::alb());
    let original = story.object(Kind::Ingress)["spec"].clone();
    story.weigh(30);
    story.route(&[Route::Header(&testers())]);
    story.release(Kind::Ingress);
    assert_eq!(*annotation(&story, "actions.stable"), action(&[("stable", 100)]));
    assert_eq!(
        (annotation(&story, "actions.testers"), &story.object(Kind::Ingress)["spec"]),
        (&Value::Null, &original)
    );
}

#[test]
fn a_malformed_list_of_managed_annotations_is_reported_and_does_not_stop_an_abort() {
    let mut story = Story::new(objects::alb());
    story.weigh(30);
    story.edit(Kind::Ingress, |it| {
        it["metadata"]["annotations"]["rollouts.argoproj.io/managed-alb-annotations"] = "{".into()
    });
    assert!(story.faults()[0].contains("managed-alb-annotations of Ingress/web is malformed"));
    story.weigh(0);
    assert_eq!(story.survey().canary_weight, Some(0..=0));
}
