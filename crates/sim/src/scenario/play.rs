//! A scenario's run: its acts, a calm in which the damage stays, a recovery, and a last look at the quiet.

use std::time::Duration;

use tidegate_api::kind::Kind;
use tidegate_api::rollout::RolloutPhase;
use tidegate_api::waiting::{Reason, Waiting};
use tidegate_model::cluster::{PodFate, Webhook};
use tidegate_model::world::{Faults, World};

use super::config::{ConfigAction, SOURCES};
use super::rules::RuleAction;
use super::{Act, Action, Cue, Fixtures, Outcomes, Scenario, Verdict};
use crate::check::{Case, Guarantee, Report, judge, judge_at_rest};
use crate::story::{Story, gate_running, healthy, paused};

const LONGEST_CUE: Duration = Duration::from_secs(20);
/// Long enough for every checker's reaction bound.
const CALM: Duration = Duration::from_secs(16);
/// Long enough for the default scale-down delay.
const AFTERMATH: Duration = Duration::from_secs(50);
/// Far more than any scenario needs. It ends a controller that never stops writing.
const MOST_WRITES: u64 = 2000;
const MOST_NUDGES: u32 = 40;
const QUICK_PODS: PodFate = PodFate::ReadyAfter(Duration::from_millis(600));

pub struct Outcome {
    pub world: World,
    pub report: Report,
}

impl Scenario {
    pub fn play(&self) -> Outcome {
        let mut world = World::with_spec(self.spec.clone());
        world.set_pods(None, QUICK_PODS).set_verdict(Verdict::Pass);
        let mut lost_histories = Vec::new();
        for (cue, action) in &self.acts {
            await_cue(&mut world, *cue);
            if matches!(action, Action::RestoreEtcd(_)) && world.has_etcd_snapshot() {
                lost_histories.push(judge(&world));
            }
            world.act(action);
        }
        world.faults = Faults::default();
        world.cluster.api.webhooks.retain(|webhook| !matches!(webhook, Webhook::Refuses(_)));
        run(&mut world, CALM, |_| false);
        let has_ended = recover(&mut world);
        run(&mut world, AFTERMATH, |_| false);
        let writes = world.writes_sent();
        run(world.restart(), Duration::from_secs(4), |_| false);

        let mut report = if has_ended { judge_at_rest(&world) } else { judge(&world) };
        report.note(Case::QuietRestart);
        for lost in lost_histories.into_iter().rev() {
            report.note(Case::EtcdRestore);
            report.violations.splice(..0, lost.violations);
        }
        if world.writes_without_effect() > 0 {
            report.note(Case::WriteWithoutEffect);
        }
        if world.writes_sent() > MOST_WRITES {
            report.violate(Guarantee::L4, "the controller never stops writing");
        } else if !has_ended {
            report.violate(Guarantee::L1, "the update never ends, though all is well");
        } else if world.writes_sent() > writes {
            report.violate(Guarantee::L4, "the controller wrote after a restart with nothing to do");
        }
        Outcome { world, report }
    }
}

fn run(world: &mut World, duration: Duration, condition: impl Fn(&World) -> bool) {
    world.run_within(duration, |world| world.writes_sent() > MOST_WRITES || condition(world));
}

fn await_cue(world: &mut World, cue: Cue) {
    let writes = world.writes_sent();
    match cue {
        Cue::Millis(millis) => run(world, Duration::from_millis(millis).min(LONGEST_CUE), |_| false),
        Cue::Writes(more) => run(world, Duration::from_secs(5), |world| world.writes_sent() >= writes + more),
        Cue::GateRunning => run(world, LONGEST_CUE, |world| gate_running(world) || has_ended(world)),
        Cue::Paused => run(world, LONGEST_CUE, |world| paused(world) || has_ended(world)),
        Cue::Healthy => run(world, LONGEST_CUE, healthy),
    }
}

fn has_ended(world: &World) -> bool {
    let is_aborted = world.rollout().is_some_and(|rollout| {
        let status = &rollout.status;
        let is_observed = rollout.is_observed();
        is_observed
            && status.abort
            && status.phase == RolloutPhase::Degraded
            && status.condition("InvalidSpec").is_none()
    });
    is_aborted || healthy(world)
}

/// Puts right all that is wrong, and approves each pause. Returns whether every update came to an end.
fn recover(world: &mut World) -> bool {
    let rollouts: Vec<_> = world.api().all(Kind::Rollout).map(|rollout| rollout.key.clone()).collect();
    world.set_pods(None, QUICK_PODS).set_verdict(Verdict::Pass);
    for rollout in &rollouts {
        world.with_subject(rollout, |world| _ = world.unpause().act(&Action::Repair).act(&Action::Autoscale(None)));
    }
    for action in [RuleAction::Unfreeze, RuleAction::Remove("closed")] {
        world.act(&Action::Rule(action));
    }
    world.act(&Action::DisruptionBudget(None)).cluster.retry_broken_pods();
    let jobs: Vec<_> = world.api().all(Kind::Job).map(|job| job.key.clone()).collect();
    jobs.iter().for_each(|job| world.cluster.finish_job(job, true));
    // Until somebody leads, a status can say that an update has ended which has not begun.
    run(world, AFTERMATH, |world| !world.cached_by_leaders(Kind::Rollout).is_empty());
    for _ in 0..MOST_NUDGES {
        run(world, Duration::from_secs(4), |_| false);
        let under_way: Vec<_> =
            rollouts.iter().filter(|it| !world.with_subject(it, |world| has_ended(world))).collect();
        if under_way.is_empty() {
            return true;
        }
        under_way.into_iter().for_each(|rollout| world.with_subject(rollout, nudge));
    }
    false
}

/// Whether the status tells the user to write this ConfigMap or Secret.
fn asks_for(message: &str, source: &str) -> bool {
    ["configmap", "secret"].into_iter().any(|kind| {
        message.contains(&format!("{kind}/{source} does not exist"))
            || message.contains(&format!("change {kind}/{source}"))
    })
}

/// Does what only a person can.
fn nudge(world: &mut World) {
    let (message, wait) = (world.status().message, Waiting::of(&world.status()).map(|(wait, _)| wait));
    let reason = wait.as_ref().map(|wait| wait.reason);
    if world.rollout().is_some_and(|rollout| rollout.desired_replicas() == 0) {
        world.scale(2);
    } else if reason == Some(Reason::Unapproved) {
        world.act(&Action::Rule(RuleAction::Approve("first"))).act(&Action::Rule(RuleAction::Approve("second")));
    } else if reason == Some(Reason::Group) && message.contains("is aborted") {
        world.abort();
    } else if paused(world) {
        world.act(&Action::Resume);
    } else if let Some(nth) = SOURCES.iter().position(|(_, name)| asks_for(&message, name)) {
        world.act(&Action::Config(ConfigAction::Write(nth, 4)));
    } else if message.contains("; step ")
        || wait.is_some_and(|it| it.text.contains("the stable ReplicaSet cannot be read"))
    {
        world.promote();
    }
}
