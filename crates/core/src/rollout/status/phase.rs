//! `status.phase` and `status.message`. The values are Argo Rollouts', but Healthy also means that nothing is left to do.

use tidegate_api::rollout::RolloutPhase;
use tidegate_api::waiting::{Class, Reason};

use crate::rollout::model::{ABORTED, INVALID_SPEC, NextStatus, Observed, PROGRESSING, Strategy, TIMED_OUT};
use crate::rollout::progress::gates;

pub fn of(observed: &Observed<'_>, next: &NextStatus) -> (RolloutPhase, String) {
    let (phase, message) = classify(observed, next);
    // What a person must fix is named here too, since this is the field that dashboards show.
    let obstacle = next
        .waits
        .iter()
        .filter(|it| matches!(it.reason.class(), Class::Blocked | Class::Unverified))
        .min_by_key(|waiting| waiting.reason);
    let lag =
        observed.traffic.lagging_follower().map(|follower| format!("{} lags behind its primary", follower.description));
    let notes = obstacle.map(|waiting| waiting.text.clone()).into_iter().chain(lag).filter(|note| *note != message);
    let notes: Vec<String> = notes.collect();
    (phase, std::iter::once(message).chain(notes).collect::<Vec<_>>().join("; "))
}

fn classify(observed: &Observed<'_>, next: &NextStatus) -> (RolloutPhase, String) {
    let status = &next.status;
    if gates::plugin::is_undoing(observed, status) {
        return (RolloutPhase::Progressing, "the plugin steps of the aborted update are being undone".to_owned());
    }
    if let Some(cause) = next.config_wait.as_ref().filter(|_| !observed.rollout.spec.paused) {
        return (RolloutPhase::Progressing, cause.clone());
    }
    let failed =
        status.condition(PROGRESSING).filter(|condition| [ABORTED, TIMED_OUT].contains(&condition.reason.as_str()));
    if let Some(condition) = status.condition(INVALID_SPEC).or(failed) {
        return (RolloutPhase::Degraded, format!("{}: {}", condition.reason, condition.message));
    }
    if observed.rollout.spec.paused {
        return (RolloutPhase::Paused, "manually paused".to_owned());
    }
    let of_rule = next.waits.iter().filter(|it| it.reason.rule_event().is_some()).min_by_key(|it| it.reason);
    match of_rule {
        Some(wait) if wait.reason != Reason::Group => return (RolloutPhase::Paused, wait.text.clone()),
        Some(wait) if status.pause_conditions.is_empty() => return (RolloutPhase::Progressing, wait.text.clone()),
        _ => {}
    }
    // An inconclusive run is the news, also beside a pause step.
    if let Some(pause) = status.pause_conditions.iter().max_by_key(|pause| pause.reason) {
        return (RolloutPhase::Paused, pause.reason.to_string());
    }
    let unfinished = next
        .waits
        .iter()
        .filter(|waiting| waiting.reason != Reason::ScaleDownDelay)
        .min_by_key(|waiting| waiting.reason);
    let failing = next.waits.iter().find(|waiting| waiting.is_failing).map(|waiting| waiting.text.as_str());
    match failing.or(under_way(observed, next)).or(unfinished.map(|waiting| waiting.text.as_str())) {
        Some(message) => (RolloutPhase::Progressing, message.to_owned()),
        None => (RolloutPhase::Healthy, String::new()),
    }
}

fn under_way(observed: &Observed<'_>, next: &NextStatus) -> Option<&'static str> {
    let (status, is_promoted) = (&next.status, next.is_promoted());
    // Pods that a scale-down is removing need not become available.
    let expected = if is_promoted { status.updated_replicas.min(observed.replicas) } else { status.updated_replicas };
    Some(match observed.strategy {
        _ if observed.rollout.spec.restart_at.is_some_and(|time| Some(time.stored()) != status.restarted_at) => {
            "rollout is restarting"
        }
        _ if status.updated_replicas < observed.replicas => "more replicas need to be updated",
        _ if status.available_replicas < expected => "updated replicas are still becoming available",
        Strategy::BlueGreen(_) if status.blue_green.active_selector != status.current_pod_hash => {
            "active service cutover pending"
        }
        Strategy::BasicCanary(_) | Strategy::InPlace(_) if status.replicas > status.updated_replicas => {
            "old replicas are pending termination"
        }
        _ if is_promoted => return None,
        Strategy::BlueGreen(_) if next.waits_for(Reason::Analysis) => "waiting for analysis to complete",
        Strategy::BlueGreen(_) => "waiting for post-promotion verification to complete",
        Strategy::BasicCanary(_) | Strategy::RoutedCanary(_) | Strategy::InPlace(_) => {
            "waiting for all steps to complete"
        }
    })
}
