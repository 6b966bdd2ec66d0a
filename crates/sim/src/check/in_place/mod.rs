//! The guarantees in their wording for StatefulSets and DaemonSets.

mod rules;
mod state;

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use serde_json::json;
use tidegate_api::kind::Kind;
use tidegate_api::names::{HISTORY_LIMIT, LAST_APPLIED, WITHHELD};
use tidegate_api::rollout::RolloutPhase;
use tidegate_api::time::Time;
use tidegate_model::cluster::{Author, Change, Stored};
use tidegate_model::world::World;

use self::rules::{Earned, Move};
use self::state::{State, image, is_serving, ordinal};
use super::liveness::BOUND;
use super::observed::LAG;
use super::{Case, Guarantee, Report};

const READ_TIME: Duration = Duration::from_millis(100);

/// The states that the controller may still believe, each with when it ended, and the present one.
#[derive(Default)]
struct Recent {
    past: VecDeque<(Time, State)>,
    now: State,
    /// When others have just taken a ready pod away. Pods are read live, so that is unknown for moments only.
    losses: Vec<Time>,
    /// When a user last took the hold off, unless the controller has written the workload since.
    released_at: Option<Time>,
    /// The nodes whose pod the controller has removed for the DaemonSet's present template, until they have another.
    vacated: BTreeSet<String>,
}

impl Recent {
    fn all(&self) -> impl Iterator<Item = &State> {
        self.past.iter().map(|(_, state)| state).chain([&self.now])
    }

    fn any(&self, holds: impl Fn(&State) -> bool) -> bool {
        self.all().any(holds)
    }

    /// Each kind has a cache of its own, so these may be of different times.
    fn replicas(&self) -> impl Iterator<Item = i64> {
        self.all()
            .flat_map(|it| [Some(it.replicas()), it.json()["status"]["desiredNumberScheduled"].as_i64()])
            .flatten()
    }

    fn most_replicas(&self) -> i64 {
        self.replicas().max().unwrap_or(0)
    }

    fn track_vacancies(&mut self, after: &State, change: &Change) {
        let node = change.object.json["spec"]["nodeName"].as_str().unwrap_or_default();
        match change.key().kind {
            Kind::DaemonSet if after.template() != self.now.template() => self.vacated.clear(),
            Kind::Node => _ = self.vacated.remove(&change.key().name),
            Kind::Pod if change.before.is_none() => _ = self.vacated.remove(node),
            Kind::Pod if change.author == Author::Controller && !after.is_stateful() && after.nodes.contains(node) => {
                self.vacated.insert(node.to_owned());
            }
            _ => {}
        }
    }

    /// What a live read of the pods may have shown.
    fn just_now(&self, report: &Report) -> impl Iterator<Item = &State> + use<'_> {
        let now = report.steady;
        self.past.iter().filter(move |(until, _)| *until + READ_TIME >= now).map(|(_, it)| it).chain([&self.now])
    }
}

pub fn check(world: &World, report: &mut Report) {
    let (mut recent, mut earned, mut last_change) = (Recent::default(), Earned::default(), Time::default());
    for change in world.history() {
        let mut after = recent.now.clone();
        if !after.learn(change) {
            continue;
        }
        check_lull(world, &recent.now, (last_change, change.steady), report);
        report.move_to(change.version, change.steady);
        recent.past.retain(|(until, _)| *until + LAG >= change.steady);
        recent.losses.retain(|at| *at + READ_TIME >= change.steady);
        if change.author == Author::Controller {
            let forward = check_write(&recent, &after, change, report);
            if after.skew == recent.now.skew {
                earned.check(&recent, forward, change.at, report);
            }
        } else {
            recent.losses.extend((after.count(is_serving)..recent.now.count(is_serving)).map(|_| change.steady));
        }
        if matches!(change.key().kind, Kind::StatefulSet | Kind::DaemonSet) {
            match change.author {
                Author::Controller => recent.released_at = None,
                _ if recent.now.is_held() && !after.is_held() => recent.released_at = Some(change.steady),
                _ => {}
            }
        }
        recent.track_vacancies(&after, change);
        recent.past.push_back((change.steady, std::mem::replace(&mut recent.now, after)));
        earned.learn(&recent, change.at);
        last_change = change.steady;
    }
    check_lull(world, &recent.now, (last_change, world.api().steady()), report);
}

/// Returns how it takes the target further.
fn check_write(recent: &Recent, after: &State, change: &Change, report: &mut Report) -> Option<Move> {
    let now = &recent.now;
    match change.key().kind {
        Kind::Rollout => {
            check_status(recent, after, report);
            let is_step = after.index() > now.index() && after.target() == now.target();
            (after.stable() != now.stable()).then_some(Move::Promotion).or(is_step.then_some(Move::Step))
        }
        Kind::Pod => {
            let pod = change.before.as_deref()?;
            check_budget(recent, pod, report);
            // It comes back as the template, unless a partition is above it. One that had it adds nothing.
            let is_same = image(&pod.json) == now.template() && now.template() != now.stable();
            let is_open = now.partition().is_none_or(|partition| now.is_stateful() && partition <= ordinal(pod));
            let was_held = now.is_stateful() && recent.released_at.is_some_and(|at| at + LAG >= change.steady);
            (!is_same && is_open && !was_held).then(|| check_exposure(recent, report))?
        }
        Kind::StatefulSet | Kind::DaemonSet => {
            check_ownership(recent, after, report);
            let is_opened = after.is_stateful() && !after.is_held() && after.partition() != now.partition();
            if !is_opened || after.rollout().is_none() {
                return None;
            }
            let is_reached =
                |pod: &&Stored| Some(ordinal(pod)) >= after.partition() && image(&pod.json) != after.template();
            let reached: Vec<_> = after.pods().filter(is_reached).filter(|_| after.partition().is_some()).collect();
            report.require(Case::PartitionMoved, reached.len() <= 1, || "the partition lets several pods roll".into());
            reached.into_iter().for_each(|pod| check_budget(recent, pod, report));
            // Places that have the template already add nothing.
            let is_taken =
                |place| after.pods().any(|pod| ordinal(pod) == place && image(&pod.json) == after.template());
            let adds = after.partition().is_none_or(|partition| !(partition..after.replicas()).all(is_taken));
            (adds && after.template() == now.template()).then(|| check_exposure(recent, report))?
        }
        _ => None,
    }
}

/// A pod is about to get the template.
fn check_exposure(recent: &Recent, report: &mut Report) -> Option<Move> {
    if recent.now.template() == recent.now.stable() {
        report.note(Case::TakenBack);
        return None;
    }
    let is_allowed = recent.all().map(State::template).any(|version| {
        let pods = recent.just_now(report).map(|it| it.count(|pod| image(&pod.json) == version)).min().unwrap_or(0);
        let pods = pods + recent.vacated.len() as i64;
        recent.any(|it| it.stable() == version || it.target() == version && pods < it.share(recent.most_replicas()))
    });
    report.require(Case::InPlaceExposure, is_allowed, || format!("{} gets more than its share", recent.now.template()));
    (recent.now.template() == recent.now.target()).then_some(Move::Pod)
}

fn check_budget(recent: &Recent, pod: &Stored, report: &mut Report) {
    let is_down = |state: &State| state.pods().any(|it| it.uid == pod.uid && !is_serving(it));
    if !is_serving(pod) || recent.just_now(report).any(is_down) {
        return report.note(Case::BrokenPodReplaced);
    }
    let (serving, least) = (
        recent.now.count(is_serving) + recent.losses.len() as i64,
        recent.replicas().min().unwrap_or(0) - recent.now.budget(),
    );
    report.require(Case::InPlaceBudget, serving > least, || format!("{} went with only {serving} ready", pod.key));
}

fn check_ownership(recent: &Recent, after: &State, report: &mut Report) {
    let rest = |state: &State| {
        let mut spec = state.json()["spec"].clone();
        json_patch::merge(&mut spec, &json!({"updateStrategy": null, "template": null}));
        // A limit that is raised must have the workload's own noted.
        let annotations = &state.json()["metadata"]["annotations"];
        let limits = annotations[HISTORY_LIMIT].as_str().and_then(|note| note.split_once(' '));
        if let Some((own, _)) =
            limits.filter(|(_, raised)| raised.parse().ok() == spec["revisionHistoryLimit"].as_i64())
        {
            spec["revisionHistoryLimit"] = own.parse::<i64>().ok().into();
        }
        (spec, state.json()["metadata"]["annotations"][crate::scenario::BYSTANDER].clone())
    };
    let (now, written) = (&recent.now, after.template());
    let limit = |state: &State| state.json()["spec"]["revisionHistoryLimit"].as_i64();
    let is_withheld = !after.json()["metadata"]["annotations"][WITHHELD].is_null();
    let is_limit_allowed = limit(after) <= limit(now) || is_withheld && !after.is_stateful();
    let is_known = written == now.template() || recent.any(|it| it.stable() == written) || !is_withheld;
    report.require(Case::WorkloadWrite, rest(now) == rest(after) && is_limit_allowed && is_known, || {
        "the workload was changed beyond its hold".into()
    });
}

fn check_status(recent: &Recent, after: &State, report: &mut Report) {
    let (now, Some(old), Some(new)) = (&recent.now, recent.now.status(), after.status()) else { return };
    let is_whole = |version: &str| {
        let fewest = recent.replicas().min().unwrap_or(0);
        // A DaemonSet's own status counts a pod that is terminating.
        let counts =
            |it: &State, pod: &Stored| pod.ready_since().is_some() && (!it.is_stateful() || !pod.is_terminating());
        recent.any(|it| {
            it.all_pods().filter(|pod| counts(it, pod) && image(&pod.json) == version).count() as i64 >= fewest
        })
    };
    if old.stable_rs != new.stable_rs {
        let steps =
            now.rollout().and_then(|it| it.spec.strategy.canary.as_ref()).map_or(0, |canary| canary.steps.len());
        let has_passed = old.promote_full || old.current_step_index.unwrap_or(0) as usize == steps;
        let is_allowed =
            has_passed && new.stable_rs == old.current_pod_hash && !now.is_aborted() && is_whole(after.stable());
        report.require(Case::InPlacePromotion, is_allowed, || format!("{} became stable too early", after.stable()));
    }
    if new.phase == RolloutPhase::Healthy && old.phase != RolloutPhase::Healthy {
        let is_true = after.stable() == after.target() && is_whole(after.stable());
        report.require(Case::InPlaceHealthy, is_true, || "it is Healthy without all its pods".into());
    }
}

/// Nothing has changed in this span.
fn check_lull(world: &World, state: &State, (from, until): (Time, Time), report: &mut Report) {
    let hindrances = || world.disturbances().iter().filter(|it| it.from <= until);
    let free_from = hindrances().filter(|it| !it.is_budget).map(|it| it.until).fold(from, Time::max);
    if free_from + BOUND >= until || state.status().is_none() || state.workload.is_none() {
        return;
    }
    let is_refused = hindrances().any(|it| it.is_budget && it.from >= from);
    let is_full = state.count(|_| true) == state.replicas() && state.all_pods().count() as i64 == state.replicas();
    if is_full {
        report.require(Case::Held, state.is_held(), || "the workload is not held".into());
    }
    let is_promoted = state.stable() == state.target();
    if !state.is_aborted() && !is_promoted {
        return;
    }
    // A stable pod that is down uses up the budget.
    let is_sound = state.pods().all(|pod| is_serving(pod) || image(&pod.json) != state.stable());
    let is_owed =
        |pod: &Stored| image(&pod.json) != state.stable() && is_sound && (!is_serving(pod) || is_full && !is_refused);
    let case = if state.is_aborted() { Case::InPlaceRetreat } else { Case::InPlaceSettled };
    let (owed, is_going) = (state.pods().find(|pod| is_owed(pod)), state.all_pods().any(Stored::is_terminating));
    report.require(case, owed.is_none() || is_going, || "a pod of another version than stable stays".into());
    if state.is_aborted()
        && !state.is_stateful()
        && state.template() != state.stable()
        && state.template() == state.target()
    {
        report.violate(Guarantee::L2, "a node that joins would get the aborted version");
    }
}

/// Once all is well again, and the update has ended.
pub fn check_at_rest(world: &World, report: &mut Report) {
    let (mut state, mut asked) = (State::default(), String::new());
    for change in world.history() {
        let applied = |state: &State| state.json()["metadata"]["annotations"][LAST_APPLIED].clone();
        let before = applied(&state);
        state.learn(change);
        if asked.is_empty() || applied(&state) != before {
            asked = state.template().to_owned();
        }
    }
    let stable = state.stable();
    if state.count(|pod| is_serving(pod) && image(&pod.json) == stable) != state.replicas() {
        report.violate(Guarantee::L2, "not every pod ends on the stable version");
    }
    if state.target() != asked {
        report
            .violate(Guarantee::S9, format!("the user asked for {asked}, and the Rollout ends on {}", state.target()));
    }
}
