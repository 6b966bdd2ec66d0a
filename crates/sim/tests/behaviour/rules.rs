use std::time::Duration;

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_api::rollout::RolloutPhase;
use tidegate_api::waiting::Reason;
use tidegate_model::cluster::Webhook;
use tidegate_model::world::World;
use tidegate_sim::check::{Guarantee, judge};
use tidegate_sim::scenario::rules::AUTHOR;
use tidegate_sim::scenario::rules::RuleAction::{self, *};
use tidegate_sim::scenario::{Action, Verdict, Which};
use tidegate_sim::story::*;

use crate::reading::*;

pub trait Ruled {
    fn rule(&mut self, action: RuleAction) -> &mut Self;
}

impl Ruled for World {
    fn rule(&mut self, action: RuleAction) -> &mut Self {
        action.perform(self).wait(5)
    }
}

fn steps() -> Value {
    json!({"steps": [{"setWeight": 25}, {"pause": {"duration": 2}}, {"setWeight": 50}, {"pause": {"duration": 2}}]})
}

fn each_strategy() -> [Value; 3] {
    [canary(steps()), nginx_canary(steps()), blue_green(json!({"previewService": "preview"}))]
}

#[test]
fn a_freeze_holds_every_way_forward_and_stops_the_deadline() {
    for spec in each_strategy() {
        let mut world =
            World::healthy(with(spec, json!({"progressDeadlineSeconds": 20, "progressDeadlineAbort": true})));
        assert!(healthy(world.rule(Freeze(0, Some(300)))));
        world.deploy(2).wait(60).promote().wait(5).act(&Action::SetStep(3)).wait(5).promote_full().scale(6).wait(60);
        assert_eq!((waits_for(&world), world.size_of(1), world.size_of(2)), (Some(Reason::Frozen), 6, 0));
        assert!(
            world.status().message.ends_with("the update goes on at 2026-01-01T00:05:01Z"),
            "{}",
            world.status().message
        );
        assert_eq!(world.status().phase, RolloutPhase::Paused);
        assert_eq!(world.run_until(healthy).stable_version(), Some(2));
        world.assert_guarantees();
    }
}

#[test]
fn a_freeze_lets_an_abort_a_restart_and_a_rollback_pass() {
    for spec in each_strategy() {
        let mut world = World::healthy(spec);
        world.deploy(2).run_until(|it| healthy(it) && it.stable_version() == Some(2)).wait(60).rule(Freeze(0, None));
        assert!(healthy(world.restart_pods(0).wait(60)) && world.status().restarted_at.is_some());
        assert_eq!(world.deploy(3).wait(5).abort().wait(5).status().phase, RolloutPhase::Degraded);
        world.deploy(1).run_until(|it| healthy(it) && it.stable_version() == Some(1)).assert_guarantees();
    }
}

#[test]
fn a_window_opens_by_itself_and_an_override_passes_one_revision() {
    let mut world = World::healthy(canary(steps()));
    world.rule(Policy("hours", json!({"windows": [{"from": "01:03", "to": "01:05", "timeZone": "Europe/Berlin"}]})));
    assert!(world.deploy(2).wait(5).status().message.ends_with("is open; the update goes on at 2026-01-01T00:03:00Z"));
    world.run_until(healthy).wait(300).deploy(3).wait(5).rule(Override).run_until(healthy);
    assert_eq!((world.stable_version(), waits_for(world.deploy(4).wait(5))), (Some(3), Some(Reason::Frozen)));
}

#[test]
fn a_policy_that_is_not_understood_holds_what_it_may_select() {
    let unknown_zone = json!({"windows": [{"timeZone": "Mars/Olympus"}]});
    let odd_selector = json!({"selector": {"matchExpressions": [{"key": "a", "operator": "Near"}]}});
    for (spec, cause) in [
        (unknown_zone.clone(), Some(r#"spec.windows[0].timeZone: "Mars/Olympus" is unknown"#)),
        (with(unknown_zone, json!({"selector": {"matchLabels": {"tier": "other"}}})), None),
        (odd_selector, Some("spec.selector: it has a malformed expression")),
        (json!({"windows": [{"from": "09:00", "to": "09:00"}]}), Some("the window never opens")),
        (json!({"freezes": [{"start": "soon"}]}), Some("does not decode")),
    ] {
        let mut world = World::healthy(canary(json!({})));
        let message = world.rule(Policy("odd", spec)).deploy(2).wait(60).status().message;
        assert_eq!(waits_for(&world), cause.map(|_| Reason::Policy), "{message}");
        assert!(message.contains(cause.unwrap_or_default()), "{message}");
        let status = &world.api().get(&world.key(Kind::ReleasePolicy, "odd")).unwrap().json["status"];
        assert!(status["conditions"][1]["type"] == "Stalled" || cause == Some("does not decode"), "{status}");
    }
}

#[test]
fn windows_that_never_meet_are_named() {
    let mut world = World::healthy(canary(json!({})));
    world
        .rule(Policy("a", json!({"windows": [{"days": ["Mon"]}]})))
        .rule(Policy("b", json!({"windows": [{"days": ["Tue"]}]})));
    assert_eq!(waits_for(world.deploy(2).wait(5)), Some(Reason::Policy));
    assert!(world.status().message.contains("no time at which all of ReleasePolicy/a, ReleasePolicy/b"));
}

#[test]
fn no_command_gets_round_an_approval_and_only_the_right_ones_count() {
    for spec in each_strategy() {
        let mut world = World::healthy(spec);
        world.rule(Policy("two", json!({"approvals": {"count": 2, "aboveWeight": 25}}))).rule(NameAuthor);
        world.deploy(2).wait(30).promote().wait(5).act(&Action::SetStep(3)).wait(5).promote_full().wait(30);
        for approval in [Approve("ada"), Approve("ada"), Approve(AUTHOR), ApproveLate("bob")] {
            assert_eq!(waits_for(world.rule(approval)), Some(Reason::Unapproved));
        }
        assert!(world.status().message.contains("1 of the 2 approvals"), "{}", world.status().message);
        match world.version_behind("preview") {
            Some(preview) => assert_eq!((preview, world.version_behind("active")), (2, Some(1))),
            None => assert!(world.size_of(2) == 1 && world.nginx_weight() <= 25),
        }
        assert_eq!(world.rule(Approve("bob")).run_until(healthy).stable_version(), Some(2));
        assert_eq!(waits_for(world.deploy(3).wait(60)), Some(Reason::Unapproved));
        world.assert_guarantees();
    }
}

#[test]
fn an_approval_that_is_older_than_its_version_is_void() {
    let mut world = World::healthy(nginx_canary(steps()));
    let spec = json!({"rollout": "web", "revision": 2, "approver": "ada"});
    let approval = |name| json!({"apiVersion": "delivery.tidegate/v1alpha1", "kind": "Approval", "metadata": {"name": name}, "spec": spec});
    world.rule(Policy("one", json!({"approvals": {}}))).apply(approval("early")).unwrap();
    assert_eq!((waits_for(world.wait(2).deploy(2).wait(30)), world.size_of(2)), (Some(Reason::Unapproved), 0));
    world.apply(approval("in-time")).unwrap();
    world.run_until(healthy);
}

#[test]
fn a_held_failure_keeps_its_pods_without_traffic_until_a_person_or_the_timeout_decides() {
    let routed = nginx_canary(json!({"steps": [{"setWeight": 50}, {"analysis": job_gate()}]}));
    for (spec, pods) in [(routed, 2), (blue_green(json!({"postPromotionAnalysis": job_gate()})), 4)] {
        let mut world = World::healthy(spec);
        world.rule(Policy("hold", json!({"onFailure": "Hold", "holdTimeout": "5m"}))).set_verdict(Verdict::Fail);
        let is_held = |world: &World| waits_for(world) == Some(Reason::Inspection);
        world.deploy(2).run_until(is_held).wait(200).restart().wait(5);
        assert_eq!((world.size_of(2), world.nginx_weight(), world.status().abort), (pods, 0, false));
        assert!(world.version_behind("active").is_none_or(|active| active == 1));
        assert_eq!(world.set_verdict(Verdict::Pass).promote().run_until(healthy).stable_version(), Some(2));

        let since = world.set_verdict(Verdict::Fail).deploy(3).run_until(is_held).now();
        let waited = world.run_until(|world| world.status().abort).now().since(since);
        assert!(waited.abs_diff(Duration::from_secs(300)) < Duration::from_secs(2), "{waited:?}");
        assert!(world.status().message.contains("nobody decided on it within 300s"), "{}", world.status().message);
        world.wait(60).assert_guarantees();
    }
}

#[test]
fn the_checkers_see_a_controller_that_is_blind_to_a_rule() {
    let group = Group("Together", vec!["web".into(), "peer".into()]);
    for (rule, kind, guarantee) in [
        (Freeze(0, None), Kind::ClusterReleasePolicy, Guarantee::S17),
        (Policy("one", json!({"approvals": {"aboveWeight": 25}})), Kind::ReleasePolicy, Guarantee::S18),
        (group, Kind::ReleaseGroup, Guarantee::S19),
    ] {
        let mut world = World::healthy(nginx_canary(steps()));
        crate::groups::add(&mut world, "peer", canary(json!({"steps": [{"pause": {}}]})));
        world.act(&Action::Lag(Some(kind), 3_600_000)).rule(rule);
        crate::groups::on(&mut world, "peer", |world| _ = world.deploy(2));
        let violations = judge(world.deploy(2).run_until(healthy)).violations;
        assert!(violations.iter().any(|it| it.guarantee == guarantee), "{guarantee:?}: {violations:?}");
    }
}

#[test]
fn no_approval_is_asked_for_a_version_that_the_spec_has_replaced() {
    use tidegate_sim::scenario::config::ConfigAction::{TurnOn, Write};
    let mut world = World::healthy(canary(steps()));
    world.act(&Action::Config(TurnOn)).wait(60).rule(Policy("approvals", json!({"approvals": {}})));
    world.act(&Action::Config(Write(0, 2))).wait(10);
    assert_eq!(world.status().condition("Waiting").unwrap().reason, "Unapproved");
    world.act(&Action::Config(Write(0, 3))).wait(1);
    assert_eq!(world.status().condition("Waiting").unwrap().reason, "Pods");
}

#[test]
fn under_a_freeze_weight_returns_no_higher_than_the_step_that_a_user_has_moved_to() {
    let steps = json!({"steps": [{"setWeight": 50}, {"pause": {}}, {"setWeight": 25}, {"pause": {}}]});
    let mut world = World::healthy(nginx_canary(steps));
    world.deploy(2).run_until(paused).rule(Freeze(0, None)).act(&Action::SetStep(2)).wait(5);
    world.act(&Action::UpsetTarget(2, 20)).run_until(|it| it.nginx_weight() == 0).wait(120);
    assert_eq!((waits_for(&world), world.nginx_weight()), (Some(Reason::Frozen), 25));
    world.assert_guarantees();
}

#[test]
fn a_target_keeps_its_approvals_while_it_is_deleted_and_once_it_is_back() {
    let mut world = World::healthy(nginx_canary(json!({"steps": [{"setWeight": 50}, {"pause": {}}]})));
    world.rule(Policy("one", json!({"approvals": {}}))).deploy(2).wait(5).rule(Approve("ada")).run_until(paused);
    let (refusal, events) = (Webhook::Refuses(Kind::ReplicaSet), world.events().len());
    world.act(&Action::AddWebhook(refusal)).act(&Action::Delete(Kind::ReplicaSet, Which::Nth(0))).wait(30);
    assert!(!world.status().condition("ControllerState").unwrap().message.contains("heldAt"));
    world.act(&Action::RemoveWebhook(refusal)).run_until(|it| it.nginx_weight() == 50);
    assert!(!reasons(&world, events).contains(&Reason::Unapproved.rule_event().unwrap()));
    world.assert_guarantees();
}

#[test]
fn under_a_freeze_a_canary_gains_nothing_by_a_step_back_or_by_steps_that_it_has_skipped() {
    let steps = json!({"steps": [{"setWeight": 75}, {"pause": {}}, {"setWeight": 25}, {"pause": {}}]});
    let mut world = World::healthy(canary(steps));
    world
        .deploy(2)
        .run_until(paused)
        .promote()
        .run_until(|it| it.status().current_step_index == Some(3))
        .wait(5)
        .rule(Freeze(0, None));
    assert_eq!(world.act(&Action::SetStep(1)).wait(30).size_of(2), 1);
    assert_eq!(world.rule(Unfreeze).run_until(|it| it.size_of(2) == 3).status().current_step_index, Some(1));
    world.assert_guarantees();

    let mut world = World::healthy(canary(json!({"steps": [{"setWeight": 25}, {"pause": {}}, {"setWeight": 100}]})));
    world.deploy(2).run_until(paused).promote_full().run_until(|it| it.status().current_step_index == Some(3));
    let size = Freeze(0, None).perform(&mut world).run_for(Duration::from_millis(50)).size_of(2);
    assert!(size < 4 && world.wait(60).size_of(2) == size);
    world.assert_guarantees();
}
