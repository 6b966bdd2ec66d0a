//! Naming and creating a gate's run, and recording what becomes of it.

use serde_json::json;
use tidegate_api::analysis::{AnalysisPhase, AnalysisRun};
use tidegate_api::kind::Kind;
use tidegate_api::meta::{Labels, Meta};
use tidegate_api::names;
use tidegate_api::rollout::{PauseReason, RolloutAnalysisRunStatus, RolloutExperimentStep};
use tidegate_api::waiting::{Reason, Waiting};

use super::recipes::assemble;
use crate::action::{Action, Event, Request};
use crate::plan::{Pending, Plan};
use crate::rollout::model::{
    Check, Gate, GateState, NextStatus, Observed, Place, Progress, Run, Stage, has_inconclusive_pause,
};
use crate::{analysis, experiment, naming, patch};

impl Place {
    fn type_label(self) -> &'static str {
        match self {
            Self::Background => names::ROLLOUT_TYPE_BACKGROUND,
            Self::Step(_) => names::ROLLOUT_TYPE_STEP,
            Self::PrePromotion => names::ROLLOUT_TYPE_PRE_PROMOTION,
            Self::PostPromotion => names::ROLLOUT_TYPE_POST_PROMOTION,
        }
    }
}

/// Copies the runs' phases into the status, pauses for an inconclusive one, and drops latches that no gate holds.
pub fn record(observed: &Observed<'_>, progress: &Progress<'_>, next: &mut NextStatus) {
    let places = [Place::Background, Place::Step(progress.index), Place::PrePromotion, Place::PostPromotion];
    for place in places {
        let gate = progress.gates.iter().find(|gate| gate.place == place && gate.kind() == Kind::AnalysisRun);
        let Some(latch) = place.latch_mut(&mut next.status) else { continue };
        // It stays until a user resumes, whatever becomes of its run or its gate, to tell what the resume was for.
        if progress.is_gated() && super::is_no_pass(latch.status) && has_inconclusive_pause(observed.status) {
            continue;
        }
        let key = observed.key(Kind::AnalysisRun, &latch.name);
        let run = observed.view.source.get(&key).ok().flatten().map(Run::of);
        let (phase, message) = run.map_or((AnalysisPhase::Unset, ""), |run| (run.phase, run.message));
        if phase != latch.status && phase != AnalysisPhase::Unset {
            next.events.push(phase_event(place, latch, phase));
        }
        if run.is_some() || gate.is_some() {
            (latch.status, latch.message) = (phase, message.to_owned());
        }
        // A blue-green status keeps showing its runs after they have had their say.
        let is_kept = matches!(place, Place::PrePromotion | Place::PostPromotion)
            && run.is_some()
            && !(progress.is_gated() && super::is_no_pass(phase));
        let is_held = gate.map(|gate| !matches!(gate.state, GateState::NotStarted | GateState::Dismissed));
        if !is_held.map_or(is_kept, |is_held| is_held && (is_kept || progress.stage == Stage::Updating)) {
            *place.latch_mut(&mut next.status) = None;
        }
    }
    let experiment = progress.gates.iter().find(|gate| gate.kind() == Kind::Experiment);
    if !experiment.is_some_and(|gate| matches!(gate.state, GateState::Named | GateState::Running | GateState::Passed)) {
        next.status.canary.current_experiment.clear();
    }

    for gate in &progress.gates {
        match (gate.state, gate.kind()) {
            (GateState::Inconclusive, Kind::Experiment) => {
                next.pause(PauseReason::InconclusiveExperiment, observed.view.now)
            }
            (GateState::Inconclusive, _) => next.pause(PauseReason::InconclusiveAnalysisRun, observed.view.now),
            _ => continue,
        }
        let key = observed.key(gate.kind(), gate.name);
        let why = gate.run.map(|run| run.message).filter(|message| !message.is_empty());
        let text = format!("{key} was inconclusive{}", why.map(|why| format!(": {why}")).unwrap_or_default());
        next.wait(Waiting::new(Reason::Inconclusive, text).on(key));
    }
}

fn phase_event(place: Place, latch: &RolloutAnalysisRunStatus, phase: AnalysisPhase) -> Event {
    let (kind, name, before) = (place.type_label(), &latch.name, latch.status);
    let message = format!("{kind} Analysis Run '{name}' Status New: '{phase}' Previous: '{before}'");
    let is_warning = matches!(phase, AnalysisPhase::Failed | AnalysisPhase::Error);
    Event { is_warning, reason: format!("AnalysisRun{phase}"), message }
}

/// Takes a gate one move further. `is_ready` is its start condition, which counts only until the run exists.
pub fn start_or_wait(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    progress: &Progress<'_>,
    gate: &Gate<'_>,
    is_ready: bool,
    next: &mut NextStatus,
) -> Result<(), Pending> {
    let may_start = is_ready && !progress.is_held() && super::unwanted(observed, progress).next().is_none();
    let name = match gate.state {
        GateState::NotStarted | GateState::Dismissed if may_start => name_run(observed, gate, next),
        GateState::Named if may_start => {
            match create(plan, observed, gate)? {
                Ok(action) => plan.act(action),
                Err(problem) => next.wait(Waiting::new(Reason::RequestFailed, problem)),
            }
            // Past the barrier it has been refused, or deleted at once. The progress deadline runs.
            plan.barrier()?;
            next.wait(Waiting::new(Reason::Pods, format!("{} is starting", observed.key(gate.kind(), gate.name))));
            return Ok(());
        }
        GateState::Running => gate.name.to_owned(),
        _ => return Ok(()),
    };
    // A background run holds an update only until it exists.
    if gate.place != Place::Background || gate.state != GateState::Running {
        let key = observed.key(gate.kind(), &name);
        let run = observed.view.get::<AnalysisRun>(&key).ok().flatten().filter(|_| gate.state == GateState::Running);
        let refusal =
            || observed.view.source.refusal(&key).map(|refusal| format!("cannot record its status: {refusal}"));
        let stall = |run| analysis::lasting_stall(plan, run).or_else(|| analysis::stuck_job(plan, run));
        if let Some(why) = run.and_then(stall).or_else(refusal) {
            next.wait(Waiting::new(Reason::Evidence, format!("{key} {why}")).on(key));
            return Ok(());
        }
        let reason = if gate.kind() == Kind::Experiment { Reason::Experiment } else { Reason::Analysis };
        let note = gate.run.filter(|run| gate.state == GateState::Running && !run.message.is_empty());
        let note = note.map(|run| format!(": {}", run.message)).unwrap_or_default();
        next.wait(Waiting::new(reason, format!("{key} has not finished{note}")).on(key));
    }
    Ok(())
}

fn name_run(observed: &Observed<'_>, gate: &Gate<'_>, next: &mut NextStatus) -> String {
    let suffix = match gate.place {
        Place::Background => String::new(),
        Place::Step(index) => format!("-{index}"),
        Place::PrePromotion => "-pre".to_owned(),
        Place::PostPromotion => "-post".to_owned(),
    };
    let (rollout, hash) = (observed.rollout, &observed.status.current_pod_hash);
    let base = format!("{}-{hash}-{}{suffix}", naming::stem(&rollout.metadata.name), rollout.revision());
    let separator = if gate.kind() == Kind::Experiment { '-' } else { '.' };
    let mut candidates =
        std::iter::once(base.clone()).chain((1..u32::MAX).map(|count| format!("{base}{separator}{count}")));
    let is_free = |name: &String| observed.view.source.get(&observed.key(gate.kind(), name)).ok().flatten().is_none();
    let name = candidates.find(is_free).unwrap_or_default();
    match gate.check {
        Check::Experiment(_) => next.status.canary.current_experiment.clone_from(&name),
        Check::Analysis(_) => {
            let latch = RolloutAnalysisRunStatus { name: name.clone(), ..Default::default() };
            *gate.place.latch_mut(&mut next.status) = Some(latch);
        }
    }
    name
}

fn create(plan: &mut Plan<'_>, observed: &Observed<'_>, gate: &Gate<'_>) -> Result<Result<Action, String>, Pending> {
    let rollout = &observed.rollout.metadata;
    let mut metadata = Meta {
        name: gate.name.to_owned(),
        namespace: rollout.namespace.clone(),
        owner_references: rollout.as_sole_owner(Kind::Rollout),
        ..Meta::default()
    };
    let spec = match gate.check {
        Check::Analysis(analysis) => {
            let extra = analysis.analysis_run_metadata.clone().unwrap_or_default();
            (metadata.labels, metadata.annotations) =
                (run_labels(observed, gate.place, extra.labels), extra.annotations);
            assemble(observed, analysis).map(|spec| json!(super::comparison::bind(observed, gate.place, spec)))
        }
        Check::Experiment(step) => {
            metadata.labels.clone_from(&rollout.labels);
            experiment_spec(plan, observed, step)?
        }
    };
    metadata.labels.insert(names::HASH_LABEL.into(), observed.status.current_pod_hash.clone());
    metadata.annotations.insert(names::REVISION.into(), observed.rollout.revision().to_string());
    let action = spec.map(|spec| patch::create(gate.kind(), &metadata, json!({"spec": spec})));
    Ok(match (action, gate.check) {
        (Ok(action), Check::Experiment(_)) => {
            Ok(action.with_event(Event::normal("ExperimentCreated", format!("Created Experiment '{}'", gate.name))))
        }
        (action, _) => action.map_err(|problem| format!("cannot create {}: {problem}", metadata.key(gate.kind()))),
    })
}

fn run_labels(observed: &Observed<'_>, place: Place, mut labels: Labels) -> Labels {
    labels.extend(observed.source.selector.into_iter().flat_map(|selector| selector.match_labels.clone()));
    labels.insert(names::ROLLOUT_TYPE.into(), place.type_label().into());
    if let Place::Step(index) = place {
        labels.insert(names::STEP_INDEX.into(), index.to_string());
    }
    // The run must come to the same controller, whatever the user's labels say.
    labels.remove(names::INSTANCE_ID);
    let instance = observed.rollout.metadata.label(names::INSTANCE_ID);
    labels.extend(instance.map(|id| (names::INSTANCE_ID.to_owned(), id.to_owned())));
    labels
}

fn experiment_spec(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    step: &RolloutExperimentStep,
) -> Result<Result<serde_json::Value, String>, Pending> {
    let Some(target) = observed.target else { return Ok(Err("the canary ReplicaSet is missing".to_owned())) };
    // Only a template of the stable version needs more of it than its hash.
    let deleted = json!({"metadata": {"labels": {names::HASH_LABEL: observed.status.stable_rs}}});
    let stable = observed.stable.map_or(Ok(Ok(&deleted)), |stable| plan.read(Request::get(stable.key())));
    let target = plan.read(Request::get(target.key()));
    Ok(match (stable?, target?) {
        (Ok(stable), Ok(target)) => {
            experiment::spec_for_step(&observed.resolved_rollout(), step, stable, target).map(|spec| json!(spec))
        }
        (Err(failure), _) | (_, Err(failure)) => Err(failure.to_string()),
    })
}
