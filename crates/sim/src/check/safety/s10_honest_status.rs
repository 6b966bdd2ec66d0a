//! S10. The status tells the truth, and names what it waits for.

use tidegate_api::kind::{Key, Kind};
use tidegate_api::rollout::{Rollout, RolloutPhase, RolloutStatus};
use tidegate_api::tools::HELM_RELEASE;
use tidegate_api::waiting;
use tidegate_model::world::World;

use crate::check::liveness::Ledger;
use crate::check::observed::{Gate, LAG, Observed, Reading, Role};
use crate::check::write::{StatusWrite, Write};
use crate::check::{Case, Guarantee, Report};

pub fn check_status(write: &Write<'_>, status: &StatusWrite<'_>, report: &mut Report) {
    let (observed, StatusWrite { rollout, old, new, reading, .. }) = (write.observed, status);
    let generation = |status: &RolloutStatus| status.observed_generation.number().unwrap_or(0);
    if generation(new) < generation(old) {
        report.violate(Guarantee::S10, "observedGeneration fell");
    }
    let holds = |type_| new.condition(type_).is_some_and(|condition| condition.status == "True");
    let states = ["Ready", "Reconciling", "Stalled"].map(holds);
    let is_told = match new.phase {
        _ if rollout.metadata.annotation(HELM_RELEASE).is_none() => true,
        RolloutPhase::Healthy => states == [true, false, false],
        RolloutPhase::Degraded => !states[0] && states[1] != states[2],
        _ => states == [false, true, false],
    };
    if !is_told {
        report.violate(Guarantee::S10, format!("Ready, Reconciling and Stalled are {states:?} while {}", new.phase));
    }
    if new.condition("InvalidSpec").is_some() && old.condition("InvalidSpec").is_none() {
        // Istio's objects may be in another cluster. One that cannot be read is reported as if it were missing.
        let has_istio = reading.json()["spec"]["strategy"]["canary"]["trafficRouting"]["istio"].is_object();
        let may_be_true = observed.may_be_invalid() || has_istio && write.follows_a_fault();
        report.require(Case::InvalidSpec, may_be_true, || "InvalidSpec, but the spec is valid".into());
    }
    // A finished retreat waits for nothing, and an invalid Rollout that never started has only its InvalidSpec.
    let is_explained =
        new.aborted_at.is_some() || (new.current_pod_hash.is_empty() && new.condition("InvalidSpec").is_some());
    if new.phase != RolloutPhase::Healthy && !is_explained && waiting::Waiting::of(new).is_none() {
        report.violate(Guarantee::S10, format!("the Rollout is {} and names no wait", new.phase));
    }
    if new.phase == RolloutPhase::Healthy && generation(new) == rollout.metadata.generation {
        let flaw = flaw(observed, reading, new);
        report.require(Case::Healthy, flaw.is_none(), || format!("Healthy, but {}", flaw.unwrap_or_default()));
    }
    if is_past_deadline(new) && !is_past_deadline(old) {
        let is_true = !status.starts_attempt && is_overdue(observed, reading);
        report.require(Case::DeadlineExceeded, is_true, || "ProgressDeadlineExceeded came early".into());
    }
    let has_failed = observed.may_have_failed(reading);
    if new.abort && !old.abort && !has_failed && !is_overdue(observed, reading) {
        report.violate(Guarantee::S10, "the progress deadline aborted the update early");
    }
}

fn flaw(observed: &Observed, reading: &Reading, status: &RolloutStatus) -> Option<String> {
    let stable = status.stable_rs.as_str();
    if stable != status.current_pod_hash {
        return Some("stableRS is not currentPodHash".into());
    }
    // The cache may still give a run to the Rollout that was just deleted and applied again.
    let is_unowned = |gate: &Gate| {
        let run = [Kind::AnalysisRun, Kind::Experiment].into_iter().find_map(|kind| observed.get(kind, &gate.name));
        run.is_some_and(|run| run.owner_uid.is_empty()) && observed.is_recent(gate.changed_at)
    };
    if let Some(gate) = observed.gates.iter().find(|gate| gate.is_live() && !is_unowned(gate)) {
        return Some(format!("{} is live", gate.name));
    }
    if observed.has_recent_edit() {
        return None;
    }
    if observed.capacity_of(stable) < reading.enough_of(reading.replicas()) {
        return Some(format!("{} pods are available", observed.capacity_of(stable)));
    }
    let mut services = Role::ALL.into_iter().flat_map(|role| reading.group(role));
    if let Some(name) = services.find(|name| observed.selected_by(name) != Some(stable)) {
        return Some(format!("Service {name} does not select the stable version"));
    }
    let canary_service = reading.primary(Role::Canary).filter(|_| reading.ping_pong().next().is_none());
    let mut weighted = observed.traffic.legs().filter(|leg| leg.weight > 0);
    let stray = weighted.find(|leg| leg.hash() != Some(stable) || Some(leg.name.as_str()) == canary_service);
    stray.map(|leg| format!("{} still has weight", leg.name))
}

fn is_past_deadline(status: &RolloutStatus) -> bool {
    status.condition("Progressing").is_some_and(|condition| condition.reason == "ProgressDeadlineExceeded")
}

fn is_overdue(observed: &Observed, reading: &Reading) -> bool {
    let attempt = &observed.attempt;
    // The pause of an attempt that the spec has replaced does not excuse the next one from starting.
    let is_replaced = observed.wanted().is_some_and(|wanted| wanted.is_pending);
    let is_wanted_wait = reading.spec().paused || !reading.status().pause_conditions.is_empty() && !is_replaced;
    // Nor are its pods any progress of that one.
    let high = attempt.high.1.filter(|at| *at + LAG < observed.now && !is_replaced);
    let progressed_at = attempt.progressed_at.max(high.unwrap_or_default());
    !is_wanted_wait && observed.has_lasted(progressed_at, reading.spec().progress_deadline_seconds().into())
}

pub fn owed(observed: &Observed, reading: &Reading, ledger: &mut Ledger<'_>) {
    match reading.status().condition("InvalidSpec") {
        Some(_) if !observed.may_be_invalid() => ledger.owe(Guarantee::S10, "the end of InvalidSpec"),
        None if observed.is_surely_invalid() => ledger.owe(Guarantee::S10, "InvalidSpec"),
        _ => {}
    }
}

/// A crash may lose an event, but nothing may repeat one.
pub fn check_events(world: &World, rollout: &Key, report: &mut Report) {
    type Transition = fn(&RolloutStatus, &RolloutStatus) -> bool;
    let transitions: [(&str, Transition); 3] = [
        ("RolloutStepCompleted", |old, new| new.current_step_index > old.current_step_index),
        ("RolloutAborted", |old, new| new.abort && (!old.abort || old.aborted_at != new.aborted_at)),
        ("RolloutCompleted", |old, new| {
            new.stable_rs == new.current_pod_hash
                && (old.stable_rs != new.stable_rs || old.current_pod_hash != old.stable_rs)
        }),
    ];
    let changes = world.history().iter().filter(|change| change.key() == rollout);
    let pairs = changes.filter_map(|it| it.before.as_ref()?.typed::<Rollout>().zip(it.object.typed::<Rollout>()));
    let pairs: Vec<_> = pairs.collect();
    for (reason, is_transition) in transitions {
        let happened = pairs.iter().filter(|(old, new)| is_transition(&old.status, &new.status)).count();
        let announced =
            world.events().iter().filter(|event| event.object == *rollout && event.what.reason == reason).count();
        if announced > happened {
            report.violate(Guarantee::S10, format!("{announced} {reason} events for {happened} transitions"));
        }
    }
}
