//! The decision on a Rollout. This file holds the order of a pass. The rest is in layers, and imports run downwards:
//!
//! ```text
//! status     renders the next status
//! progress   attempts, gates, steps, holds and the deadline: when to move on
//! traffic    Services, weights and routes
//! capacity   goals for the versions' sizes          workload   the writes that meet them; called only from here
//! model      Observed (what is), Progress (where the stored status says to go), NextStatus
//! ```
//!
//! A move forward is recorded in the status first, and acted on in the next pass: the status write loses any race with a
//! user's command, so nothing is ever ahead of it. A retreat does not wait for that.

mod capacity;
mod model;
mod progress;
mod status;
mod swap;
mod traffic;
mod workload;

use tidegate_api::kind::Kind;
use tidegate_api::object::Object;
use tidegate_api::rollout::Rollout;
use tidegate_api::validation::FieldError;
use tidegate_api::waiting::{Reason, Waiting};

use self::model::{Hold, InPlace, NextStatus, Observed, PodSource, Progress, Strategy, TrafficState, Version};
use self::progress::attempt::{self, Attempt};
use self::progress::deadline::{self, Deadline};
use self::progress::{advance, faults, gates, holds, outcome, recovery, rules, stall};
pub use self::status::report_malformed;
pub use self::swap::SwapReview;
pub use self::traffic::service_names;
use self::workload::replica_sets::{self, blueprint, ephemeral, target};
use self::workload::{config, default_replicas, in_place, reference, restart};
use crate::patch::Patch;
use crate::plan::{Pending, Plan};
use crate::routers;
use crate::view::View;

pub fn is_rollout(object: &Object) -> bool {
    object.kind == Kind::Rollout
}

pub fn decide(plan: &mut Plan<'_>, rollout: &Rollout) -> Result<(), Pending> {
    let mut source = reference::resolve(plan.view, rollout);
    let held = in_place::find(plan, rollout, &mut source)?;
    let revisions = held.as_ref().map(in_place::as_replica_sets);
    let versions = match &revisions {
        Some(revisions) => in_place::versions(revisions),
        None => replica_sets::versions(plan.view, &rollout.metadata),
    };
    let config = config::resolve(plan.view, rollout, source.template.filter(|_| held.is_none()), &versions);
    config.iter().for_each(|config| config.lend(&mut source));
    let mut observed = observe(plan.view, rollout, source, &versions, held.as_ref());
    traffic::plugins::remember(plan, &observed);
    reference::record_generation(plan, &observed);
    plan.barrier()?;
    workload::of(&observed).adopt(plan, &observed)?;

    let mut next = NextStatus::new(observed.status, faults::find(&observed));
    if !recover(plan, &mut observed, &mut next)? {
        default_replicas::write(plan, &observed)?;
        config.iter().try_for_each(|config| config.store(plan, rollout))?;
        take_up_spec(plan, &mut observed, config.as_ref(), &mut next)?;
        config.iter().try_for_each(|config| config.keep(plan, &observed, &mut next))?;
        replica_sets::meet(plan, outcome::goals(&observed, &next.status), observed.replicas);
        plan.barrier()?;
    }
    finish(plan, &observed, next)
}

/// The faults and warnings that an update would meet, for a caller that has files in place of a cluster.
pub fn review(view: View<'_>, rollout: &Rollout) -> (Vec<FieldError>, Vec<FieldError>) {
    let mut source = reference::resolve(view, rollout);
    source.faults = config::faults_offline(rollout, source.template);
    let observed = observe(view, rollout, source, &[], None);
    (faults::find_offline(&observed), faults::warnings_offline(&observed))
}

pub fn review_swap(view: View<'_>, rollout: &Rollout) -> SwapReview {
    let (mut source, versions) = (reference::resolve(view, rollout), replica_sets::versions(view, &rollout.metadata));
    let config = config::resolve(view, rollout, source.template, &versions);
    config.iter().for_each(|config| config.lend(&mut source));
    swap::review(&observe(view, rollout, source, &versions, None))
}

fn observe<'a>(
    view: View<'a>,
    rollout: &'a Rollout,
    source: PodSource<'a>,
    versions: &'a [Version<'a>],
    in_place: Option<&'a InPlace<'a>>,
) -> Observed<'a> {
    let (status, strategy) = (&rollout.status, Strategy::of(rollout, reference::is_in_place(view, rollout)));
    let find = |hash: &str| versions.iter().find(|version| version.hash == hash);
    Observed {
        view,
        rollout,
        status,
        replicas: match source.workload.and_then(|(_, workload)| workload.rolling.as_ref()) {
            Some(rolling) => rolling.size,
            None if rollout.spec.replicas.is_some() => rollout.spec.replicas(),
            None => default_replicas::count(&source, versions),
        },
        strategy,
        source,
        versions,
        target: find(&status.current_pod_hash),
        stable: find(&status.stable_rs),
        has_way_back: find(&status.stable_rs).is_some() || blueprint::is_kept(&rollout.metadata, &status.stable_rs),
        traffic: traffic::observe(view, rollout, strategy, versions),
        live_pods: None,
        in_place,
    }
}

/// Returns whether the pass ends here: a status has been made for what runs already, or cannot be yet.
fn recover(plan: &mut Plan<'_>, observed: &mut Observed<'_>, next: &mut NextStatus) -> Result<bool, Pending> {
    if let Some(workload) = observed.in_place.filter(|it| it.is_new) {
        return take_over(plan, observed, workload, next).map(|()| true);
    }
    if next.has_attempt() {
        return Ok(false);
    }
    if !workload::of(observed).knows_every_version(plan, observed)? {
        next.wait(Waiting::new(Reason::Pods, "the ReplicaSets that it may have had are yet to be taken back"));
        return Ok(true);
    }
    Ok(recovery::rebuild_status(observed, next))
}

fn take_over(
    plan: &mut Plan<'_>,
    observed: &mut Observed<'_>,
    workload: &InPlace<'_>,
    next: &mut NextStatus,
) -> Result<(), Pending> {
    let is_known = next.faults.is_empty() && workload.rolling.is_observed;
    if let Some(wanted) = attempt::wanted(observed, false).filter(|wanted| is_known && wanted.version.is_some()) {
        attempt::prepare_rollout(plan, observed.rollout, &wanted, |_| {})?;
        workload::of(observed).provide(plan, observed, Some(&wanted), next)?;
        if let Some(version) = wanted.version.filter(|version| version.revision == wanted.revision) {
            recovery::take_over(observed, version, next);
            return Ok(());
        }
    }
    next.wait(Waiting::new(Reason::Pods, format!("{} has yet to be taken over", workload.key())).on(workload.key()));
    Ok(())
}

/// Begins the attempt that the spec asks for, or goes on with the one in the status.
fn take_up_spec(
    plan: &mut Plan<'_>,
    observed: &mut Observed<'_>,
    config: Option<&config::Versioned<'_>>,
    next: &mut NextStatus,
) -> Result<(), Pending> {
    let mut holds = Vec::from_iter((!next.faults.is_empty()).then_some(Hold::Invalid));
    let mut wanted = attempt::wanted(observed, !holds.is_empty());
    if let Some((config, version)) = config.zip(wanted.as_ref())
        && !config.admits(plan, observed, version, next)?
    {
        wanted = None;
    }
    // First, since the next revision is counted from those that exist.
    if wanted.as_ref().is_none_or(|it| it.hash != observed.status.stable_rs) {
        workload::of(observed).rebuild_stable(plan, observed)?;
    }
    if let Some(wanted) = &wanted {
        if observed.strategy.is_in_place() {
            attempt::prepare_rollout(plan, observed.rollout, wanted, |_| {})?;
        } else {
            let lost = blueprint::Blueprint::of_lost(plan, observed, wanted)?;
            let keep = |patch: &mut Patch<'_>| blueprint::keep_wanted(patch, observed, wanted, lost.as_ref());
            attempt::prepare_rollout(plan, observed.rollout, wanted, keep)?;
            blueprint::keep_wanted_alone(plan, observed, wanted)?;
        }
    }
    workload::of(observed).provide(plan, observed, wanted.as_ref(), next)?;
    match Attempt::of(observed, wanted.as_ref()) {
        Attempt::New(target) => attempt::begin(observed, target, next),
        Attempt::Current => reconcile(plan, observed, holds, next)?,
        Attempt::Outdated => {
            holds.push(Hold::Outdated);
            reconcile(plan, observed, holds, next)?;
            next.wait(Waiting::new(Reason::Pods, "the next revision has yet to start"));
        }
        Attempt::None if next.waits.is_empty() => {
            next.wait(Waiting::new(Reason::Pods, "the first revision has yet to start"));
        }
        Attempt::None => {}
    }
    Ok(())
}

fn reconcile(
    plan: &mut Plan<'_>,
    observed: &mut Observed<'_>,
    holds: Vec<Hold>,
    next: &mut NextStatus,
) -> Result<(), Pending> {
    if !observed.strategy.is_in_place() {
        observed.live_pods = restart::live_pods(plan, observed)?;
    }
    let observed = &*observed;
    let progress = Progress::derive(plan, observed, holds);
    let state = match observed.strategy.is_in_place() {
        true => replace_pods(plan, observed, &progress, next)?,
        false => resize_versions(plan, observed, &progress, next)?,
    };
    gates::history::prune(plan, observed);
    rules::ask_for_names(plan, observed);
    routers::remove_abandoned(plan, observed.rollout)?;
    plan.barrier()?;

    advance::decide(plan, observed, &progress, &state, next)
}

/// The order makes every prefix safe: add capacity, move traffic, remove capacity.
fn resize_versions<'a>(
    plan: &mut Plan<'_>,
    observed: &Observed<'a>,
    progress: &Progress<'a>,
    next: &mut NextStatus,
) -> Result<TrafficState, Pending> {
    let replicas = observed.replicas;
    // Before any traffic moves, so that no version is left with the deadline of an earlier departure.
    replica_sets::meet(plan, capacity::lapsed_deadlines(observed, progress), replicas);
    plan.barrier()?;
    if progress.wants_all_on_stable() {
        traffic::retreat(plan, observed, progress)?;
    }
    gates::cancel_unwanted(plan, observed, progress);
    ephemeral::update_templates(plan, observed, progress)?;
    traffic::admit_pods(plan, observed, progress)?;
    replica_sets::meet_in_turn(plan, capacity::growth(observed, progress), replicas)?;

    let state = traffic::steer(plan, observed, progress, next)?;
    let shrinkage = capacity::shrinkage(plan, observed, progress, &state, traffic::has_load_balancer_moved, next)?;
    replica_sets::meet_in_turn(plan, shrinkage, replicas)?;
    replica_sets::record_replicas(plan, observed);
    plan.barrier()?;

    blueprint::keep_stable(plan, observed, !next.faults.is_empty() || next.config_wait.is_some())?;
    ephemeral::update_pods(plan, observed, progress, next)?;
    restart::evict(plan, observed, next)?;
    replica_sets::meet(plan, capacity::spent(observed), replicas);
    Ok(state)
}

/// The pods are the traffic, so there is nothing else to steer.
fn replace_pods(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    progress: &Progress<'_>,
    next: &mut NextStatus,
) -> Result<TrafficState, Pending> {
    let is_growing = capacity::in_place::is_growing(observed, progress);
    let first_nodes = if is_growing { in_place::first_nodes(plan, observed)? } else { Some(Default::default()) };
    let restart = in_place::restart_time(plan, observed);
    let goal = first_nodes.and_then(|first| {
        capacity::in_place::replacement(observed, progress, &first, |pod| in_place::is_older(pod, restart))
    });
    in_place::replace(plan, observed, goal.as_ref(), next)?;
    next.waits.extend(observed.in_place.zip(goal).and_then(|(it, goal)| capacity::in_place::obstacle(it, &goal)));
    in_place::report_restart(plan, observed, next);
    gates::cancel_unwanted(plan, observed, progress);
    Ok(TrafficState { is_done: true, is_unverified: false })
}

/// The last decisions rest on all that the update waits for. The status is rendered after them.
fn finish(plan: &mut Plan<'_>, observed: &Observed<'_>, mut next: NextStatus) -> Result<(), Pending> {
    holds::add_standing(observed, &mut next);
    status::report_facts(observed, &mut next);
    if next.has_attempt() {
        reference::migrate(plan, observed, &mut next)?;
    }
    if next.has_attempt() || next.faults.is_empty() {
        holds::add_failures(observed, &mut next);
    }
    next.refusal = target::refusal(observed.view);
    let has_deadline = next.has_attempt() || next.refusal.is_some();
    let deadline = if has_deadline { deadline::judge(plan, observed, &mut next) } else { Deadline::default() };
    if let Some((version, waiting)) = stall::find(plan, observed, deadline, &mut next) {
        workload::of(observed).problem(plan, observed, version)?.iter().for_each(|it| waiting.fail_with(it));
    }
    let failing = observed.target.filter(|_| status::has_bad_news(observed.status, &next, deadline));
    let pod_problem =
        failing.map(|target| workload::of(observed).problem(plan, observed, target)).transpose()?.flatten();
    status::finish(plan, observed, next, deadline, pod_problem);
    Ok(())
}
