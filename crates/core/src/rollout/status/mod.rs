//! Renders the next status: counts, conditions, the wait that is shown, and the phase. It decides nothing.

mod autoscaling;
mod conditions;
mod duration;
mod kstatus;
mod phase;
mod progressing;
mod record;
mod size;
mod waits;

use serde_json::json;
use tidegate_api::kind::Kind;
use tidegate_api::object::Malformed;
use tidegate_api::rollout::{RolloutPhase, RolloutStatus};
use tidegate_api::waiting;

pub use self::progressing::has_bad_news;
use crate::action::{Action, Event, Verb};
use crate::patch;
use crate::plan::Plan;
use crate::rollout::model::{Conditions, INVALID_SPEC, NextStatus, Observed, Role, Version};
use crate::rollout::progress::deadline::Deadline;

/// What is so, whatever is yet to be decided.
pub fn report_facts(observed: &Observed<'_>, next: &mut NextStatus) {
    next.status.observed_generation = observed.rollout.generation_to_report();
    conditions::report_faults(observed, next);
    if next.has_attempt() {
        count(observed, &mut next.status);
    }
}

/// Ends the pass with the write of the status, if that has changed.
pub fn finish(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    mut next: NextStatus,
    deadline: Deadline,
    pod_problem: Option<String>,
) {
    let generation = observed.rollout.metadata.generation;
    if next.has_attempt() {
        progressing::report(observed, deadline, pod_problem, &mut next);
        conditions::report_state(observed, &mut next);
        record::report(observed, &mut next);
        waits::report(observed, deadline.clock, &mut next);
        duration::report(observed, &mut next);
        announce_pauses(observed.status, &mut next);
    } else if next.faults.is_empty() {
        progressing::report(observed, deadline, None, &mut next);
        waits::report(observed, deadline.clock, &mut next);
    }
    (next.status.phase, next.status.message) = phase::of(observed, &next);
    size::fit(&mut next.status);
    kstatus::report(plan, observed, &mut next.status);
    waiting::put_last(&mut next.status);

    // Argo Rollouts' CRDs prune a condition's generation, so its absence alone is no reason to write.
    let mut stored = observed.status.clone();
    for condition in &mut next.status.conditions {
        condition.observed_generation = Some(generation);
    }
    if stored.observed_generation == next.status.observed_generation {
        stored.conditions.iter_mut().for_each(|condition| condition.observed_generation = Some(generation));
    }
    let is_news = stored != next.status;
    let may_wait = is_news && next.events.is_empty() && waits::is_only_passing_news(observed, &stored, &next.status);
    if !may_wait {
        record::forget_complete(observed, is_news, &mut next.status);
    }
    match patch::status_action(Kind::Rollout, &observed.rollout.metadata, &stored, &next.status) {
        Some(action) if may_wait => plan.finish_patiently_with(action),
        action => plan.finish_with(action.map(|action| Action { events: next.events, ..action })),
    }
}

fn count(observed: &Observed<'_>, status: &mut RolloutStatus) {
    let sum = |count: fn(&Version<'_>) -> i32| observed.versions.iter().map(count).fold(0, i32::saturating_add);
    status.replicas = sum(|version| version.reported.pods);
    status.updated_replicas = observed.target.map_or(0, |target| target.reported.pods);

    let hash_of = |role| observed.traffic.group(role).and_then(|group| group.hash());
    let selectors = &mut status.blue_green;
    selectors.preview_selector = hash_of(Role::Preview).unwrap_or_default().to_owned();
    // It is kept while the Service lacks a hash: that is how the Service gets it back.
    if hash_of(Role::Active).is_some() || !observed.strategy.has_active_version() {
        selectors.active_selector = hash_of(Role::Active).unwrap_or_default().to_owned();
    }

    (status.ready_replicas, status.available_replicas) = match observed.version(&status.blue_green.active_selector) {
        Some(active) => (active.reported.ready, active.reported.available),
        None => (sum(|version| version.reported.ready), sum(|version| version.reported.available)),
    };
    autoscaling::report(observed, status);
}

fn announce_pauses(before: &RolloutStatus, next: &mut NextStatus) {
    match (before.pause_conditions.is_empty(), next.status.pause_conditions.first()) {
        (true, Some(pause)) => {
            next.events.push(Event::normal("RolloutPaused", format!("Rollout is paused ({})", pause.reason)))
        }
        (false, None) if !next.status.abort => next.events.push(Event::normal("RolloutResumed", "Rollout is resumed")),
        _ => {}
    }
}

/// The stored status cannot be read either, so this writes the same thing every time, which changes nothing twice.
pub fn report_malformed(Malformed { metadata, problem, .. }: &Malformed) -> Action {
    let message = crate::size::message(format!("The Rollout {:?} does not decode: {problem}", metadata.name));
    let mut status = RolloutStatus::default();
    let mut conditions = Conditions::of(&mut status, metadata.creation_timestamp.unwrap_or_default());
    [INVALID_SPEC, "Stalled"].iter().for_each(|type_| _ = conditions.set(type_, Some(true), INVALID_SPEC, &message));
    let changes = json!({
        "observedGeneration": metadata.generation.to_string(),
        "phase": RolloutPhase::Degraded,
        "message": format!("InvalidSpec: {message}"),
        "conditions": status.conditions,
    });
    let body = json!({"metadata": {"resourceVersion": metadata.resource_version}, "status": changes});
    Action::new(metadata.key(Kind::Rollout), Verb::PatchStatus(body), "report that the Rollout does not decode")
}
