use std::cell::RefCell;

use serde_json::json;
use tidegate_api::kind::Kind;

use super::{Story, assert_waits, objects};
use crate::call::{Answer, LoadBalancer, TargetGroup};
use crate::routers::{Verification, verify_targets};
use crate::testing::key;

fn verifying() -> Story {
    let mut story = Story::new(objects::alb());
    story.cluster.settings.verify_target_groups = true;
    story
}

fn provision(story: &mut Story) {
    story.edit(Kind::Ingress, |ingress| {
        ingress["status"] = json!({"loadBalancer": {"ingress": [{"hostname": "lb.test"}]}})
    });
}

fn under_way(story: &Story) -> Vec<String> {
    story.cluster.calls.iter().filter(|(_, (_, call))| call.reply.is_none()).map(|(id, _)| id.clone()).collect()
}

fn reply(story: &mut Story, answer: Result<Answer, String>) {
    let [id] = &under_way(story)[..] else { panic!("not one call") };
    story.cluster.reply(id, answer);
}

/// One rule for each weight, and a header route.
fn balancer(canary_weights: &[i32]) -> Result<Answer, String> {
    let arn = |service: &str| format!("arn:targetgroup/{service}/1");
    let tags = |service| [("ingress.k8s.aws/resource".into(), format!("test/web-{service}:80"))].into();
    let groups = ["stable", "canary"].map(|name| TargetGroup { name: name.into(), arn: arn(name), tags: tags(name) });
    let rules = canary_weights.iter().map(|weight| [(arn("canary"), *weight), (arn("stable"), 100 - weight)].into());
    let forwards = rules.chain([[(arn("canary"), 100)].into()]).collect();
    let arn = "arn:loadbalancer/app/edge/2".into();
    Ok(Answer::LoadBalancer(Some(LoadBalancer { name: "edge".into(), arn, target_groups: groups.into(), forwards })))
}

#[test]
fn aws_is_not_asked_without_the_option() {
    let mut story = Story::new(objects::alb());
    provision(&mut story);
    assert_eq!((story.verify(20).0, story.cluster.calls.len()), (Verification::Unsupported, 0));
}

#[test]
fn aws_is_asked_at_intervals_until_every_rule_has_the_weight() {
    let mut story = verifying();
    assert_waits(&story.verify(20).0, "Ingress/web has no load balancer yet");
    provision(&mut story);
    assert_waits(&story.verify(20).0, "AWS has yet to answer");
    for (answer, reason) in [(Err("Throttling".into()), "Throttling"), (balancer(&[20, 0]), "a weight of 20")] {
        reply(&mut story, answer);
        assert_waits(&story.verify(20).0, reason);
        assert_eq!(under_way(&story), [""; 0]);
        story.cluster.advance(10);
        story.verify(20);
        assert_waits(&story.verify(20).0, reason);
    }
    reply(&mut story, balancer(&[20, 20]));
    let (verification, status) = story.verify(20);
    let alb = status.alb.unwrap();
    assert_eq!((verification, &status.albs[..]), (Verification::Verified, &[(*alb).clone()][..]));
    assert_eq!((&*alb.load_balancer.full_name, &*alb.canary_target_group.full_name), ("edge/2", "canary/1"));
}

#[test]
fn an_answer_from_before_a_change_of_weight_does_not_count() {
    let mut story = verifying();
    provision(&mut story);
    story.verify(20);
    reply(&mut story, balancer(&[0]));
    assert_waits(&story.verify(0).0, "AWS has yet to answer");
}

fn targets(story: &mut Story) -> Verification {
    let outcome = RefCell::new(Verification::Unsupported);
    story.cluster.decide(&key(Kind::Service, "stable"), |plan, service| {
        outcome.replace(verify_targets(plan, service)?);
        Ok(())
    });
    outcome.into_inner()
}

#[test]
fn targets_are_verified_only_against_the_endpoints_of_the_selected_pods() {
    let mut story = verifying();
    let spec = json!({"selector": {"version": "2"}, "ports": [{"name": "http", "port": 80, "targetPort": "web"}]});
    story.cluster.put(Kind::Service, json!({"metadata": {"name": "stable"}, "spec": spec}));
    assert_eq!(targets(&mut story), Verification::Unsupported);

    let spec = json!({"targetType": "ip", "targetGroupARN": "tg", "serviceRef": {"name": "stable", "port": 80}});
    story.cluster.put(Kind::TargetGroupBinding, json!({"metadata": {"name": "binding"}, "spec": spec}));
    story.cluster.put(Kind::Pod, json!({"metadata": {"name": "new", "labels": {"version": "2"}}}));
    let endpoints = |pod: &str| {
        let subset = json!({"addresses": [{"ip": "10.0.0.1", "targetRef": {"name": pod}}], "ports": [{"name": "http", "port": 8080}]});
        json!({"metadata": {"name": "stable"}, "subsets": [subset]})
    };
    story.cluster.put(Kind::Endpoints, endpoints("old"));
    assert_waits(&targets(&mut story), "have yet to follow its selector");
    story.cluster.put(Kind::Endpoints, endpoints("new"));
    targets(&mut story);
    reply(&mut story, Ok(Answer::Targets(vec![("10.0.0.1".into(), 80)])));
    story.cluster.advance(10);
    assert_waits(&targets(&mut story), "0 of the 1 endpoints of Service/stable are in target group tg");
    reply(&mut story, Ok(Answer::Targets(vec![("10.0.0.1".into(), 8080)])));
    assert_eq!(targets(&mut story), Verification::Verified);
}
