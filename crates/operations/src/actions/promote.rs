//! Moves an update past what holds it.

use std::time::Duration;

use futures::StreamExt;
use serde_json::{Value, json};
use tidegate_api::analysis::AnalysisPhase;
use tidegate_api::kind::Key;
use tidegate_api::rollout::{PauseReason, Rollout, RolloutStatus};
use tidegate_cluster::Client;

use super::{ATTEMPTS, Outcome, UNSEEN_SPEC, patch};
use crate::info::is_status_behind;
use crate::{Error, Objects, Subject, load, read, watch};

/// For the controller to see a spec that has just changed.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Promotion {
    /// Lifts `spec.paused`, or else ends a pause, or else the present step.
    Next,
    /// Waives every step, pause and analysis.
    Full,
    /// Leaves a step behind whose analysis or Experiment was inconclusive.
    Accept,
    SkipCurrentStep,
    SkipAllSteps,
}

/// It applies only to the place in the update that was read, so it never skips a step that began meanwhile.
pub async fn promote(client: &Client, key: &Key, promotion: Promotion) -> Result<Outcome, Error> {
    promote_if(client, key, promotion, |_| true).await
}

/// As `promote`, for a caller who decided on what they saw earlier.
pub async fn promote_if(
    client: &Client,
    key: &Key,
    promotion: Promotion,
    is_as_seen: impl Fn(&Rollout) -> bool,
) -> Result<Outcome, Error> {
    if promotion == Promotion::Full {
        await_observation(client, key).await?;
    }
    let mut first_place = None;
    for _ in 0..ATTEMPTS {
        let object: Value = read::get(client, key).await?;
        let rollout: Rollout = read::decode(key, &object.to_string())?;
        let place = place(&rollout, promotion);
        if *first_place.get_or_insert_with(|| place.clone()) != place || !is_as_seen(&rollout) {
            let message = format!("{key} has moved on meanwhile, and was left as it is");
            return Err(Error { code: 409, message });
        }
        match promote_from(client, key, &rollout, object, promotion).await {
            Err(error) if error.code == 409 => {}
            outcome => return outcome,
        }
    }
    Err(Error { code: 409, message: format!("{key} changed during each of {ATTEMPTS} attempts to promote it") })
}

/// The start of an update clears a full promotion, which would be lost if it came right after `set image`.
async fn await_observation(client: &Client, key: &Key) -> Result<(), Error> {
    let is_behind = |objects: &Objects| objects.rollouts.iter().any(|rollout| is_status_behind(rollout, objects));
    let subject = Subject::Alone(key.clone());
    if is_behind(&load(client, &subject).await?) {
        let caught_up =
            watch(client, subject).any(|snapshot| std::future::ready(!snapshot.is_ok_and(|it| is_behind(&it))));
        // Without a controller the command still leaves its mark, for the one that comes back.
        let _ = tokio::time::timeout(PATIENCE, caught_up).await;
    }
    Ok(())
}

/// What a promotion is aimed at.
fn place(Rollout { status, .. }: &Rollout, promotion: Promotion) -> Value {
    match promotion {
        Promotion::Full | Promotion::SkipAllSteps => json!([status.current_pod_hash, status.abort]),
        _ => json!([status.current_pod_hash, status.abort, status.current_step_index]),
    }
}

async fn promote_from(
    client: &Client,
    key: &Key,
    rollout: &Rollout,
    mut object: Value,
    promotion: Promotion,
) -> Result<Outcome, Error> {
    if matches!(promotion, Promotion::SkipCurrentStep | Promotion::SkipAllSteps) {
        if rollout.spec.strategy.blue_green.is_some() {
            return Err(Error::refusal("cannot skip steps of a blue-green rollout; run promote without the flag"));
        }
        if step_count(rollout) == 0 {
            return Err(Error::refusal("cannot skip steps of a rollout without steps"));
        }
    }
    if promotion == Promotion::Next && rollout.spec.paused {
        let object = patch(client, key, &json!({"spec": {"paused": false}})).await?;
        let why = status_patch(rollout, promotion).err().filter(|_| rollout.status.abort);
        return Ok(Outcome {
            object,
            unchanged: why.map(|why| format!("only its manual pause is lifted, since {why}")),
        });
    }
    let status = status_patch(rollout, promotion);
    if let Ok(status) = &status {
        let metadata = json!({"resourceVersion": rollout.metadata.resource_version});
        object = patch(client, key, &json!({"metadata": metadata, "status": status})).await?;
    }
    let unpauses = rollout.spec.paused && promotion == Promotion::Full;
    if unpauses {
        object = patch(client, key, &json!({"spec": {"paused": false}})).await?;
    }
    Ok(Outcome { object, unchanged: status.err().filter(|_| !unpauses) })
}

fn step_count(rollout: &Rollout) -> i32 {
    rollout.spec.strategy.canary.as_ref().map_or(0, |canary| canary.steps.len().try_into().unwrap_or(i32::MAX))
}

pub(crate) fn has_undecided_step(status: &RolloutStatus) -> bool {
    let run = status.canary.current_step_analysis_run_status.as_ref();
    status.pause_conditions.iter().any(|pause| {
        pause.reason == PauseReason::InconclusiveExperiment
            || run.is_some_and(|run| run.status == AnalysisPhase::Inconclusive)
    })
}

/// Or why there is nothing to write.
fn status_patch(rollout: &Rollout, promotion: Promotion) -> Result<Value, String> {
    let (status, count) = (&rollout.status, step_count(rollout));
    let is_promoted = status.current_pod_hash == status.stable_rs;
    let index = status.current_step_index.unwrap_or(0);
    let next = (index < count).then(|| index.saturating_add(1));
    let step_run = status.canary.current_step_analysis_run_status.as_ref();
    let is_inconclusive =
        status.controller_pause && step_run.is_some_and(|run| run.status == AnalysisPhase::Inconclusive);
    let idle = if is_status_behind(rollout, &Objects::default()) { UNSEEN_SPEC } else { "no update is under way" };
    match (promotion, next) {
        (Promotion::Full, _) if status.promote_full => Err("it is already being fully promoted".into()),
        (Promotion::Full, _) if !is_promoted => Ok(json!({"promoteFull": true})),
        (Promotion::Full, _) => Err(idle.into()),
        _ if status.abort => Err(format!(
            "it is aborted; run `retry rollout {0}` to try again, `promote {0} --full` to skip every check, or \
             `undo {0}` to go back",
            rollout.metadata.name
        )),
        (Promotion::Accept, Some(next)) if has_undecided_step(status) => {
            Ok(json!({"pauseConditions": null, "controllerPause": false, "currentStepIndex": next}))
        }
        (Promotion::Accept, _) => Err("it is at no step with an inconclusive result".into()),
        (Promotion::Next, Some(next)) if is_inconclusive && !status.pause_conditions.is_empty() => {
            Ok(json!({"pauseConditions": null, "controllerPause": false, "currentStepIndex": next}))
        }
        (Promotion::Next, _) if !status.pause_conditions.is_empty() => Ok(json!({"pauseConditions": null})),
        (Promotion::Next, Some(next)) => Ok(json!({"pauseConditions": null, "currentStepIndex": next})),
        (Promotion::SkipCurrentStep, Some(next)) => Ok(json!({"currentStepIndex": next})),
        (Promotion::SkipAllSteps, Some(_)) => Ok(json!({"currentStepIndex": count})),
        (_, None) if is_promoted => Err(idle.into()),
        (_, None) => Err("it is at no pause or step; `explain` says what it waits for".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patch_at(mut status: Value, promotion: Promotion) -> Result<Value, String> {
        (status["stableRS"], status["currentPodHash"]) = (json!("old"), json!("new"));
        let spec = json!({"strategy": {"canary": {"steps": [{"pause": {}}, {"analysis": {}}]}}});
        let rollout = json!({"metadata": {"name": "web"}, "spec": spec, "status": status});
        status_patch(&serde_json::from_value(rollout).unwrap(), promotion)
    }

    #[test]
    fn a_promotion_ends_a_pause_or_a_step_and_never_both() {
        let paused = json!({"currentStepIndex": 0, "pauseConditions": [{"reason": "CanaryPauseStep"}]});
        assert_eq!(patch_at(paused, Promotion::Next), Ok(json!({"pauseConditions": null})));
        let running = patch_at(json!({"currentStepIndex": 1}), Promotion::Next);
        assert_eq!(running, Ok(json!({"pauseConditions": null, "currentStepIndex": 2})));
        assert!(patch_at(json!({"currentStepIndex": 2}), Promotion::Next).is_err());
    }

    #[test]
    fn an_inconclusive_step_is_left_behind_with_its_pause() {
        let status = json!({
            "currentStepIndex": 1, "controllerPause": true, "pauseConditions": [{"reason": "InconclusiveAnalysisRun"}],
            "canary": {"currentStepAnalysisRunStatus": {"status": "Inconclusive"}},
        });
        let past_it = json!({"pauseConditions": null, "controllerPause": false, "currentStepIndex": 2});
        assert_eq!(patch_at(status, Promotion::Next), Ok(past_it));
    }

    #[test]
    fn only_an_inconclusive_step_can_be_accepted() {
        let paused = |reason| json!({"currentStepIndex": 1, "pauseConditions": [{"reason": reason}]});
        assert_eq!(patch_at(paused("InconclusiveExperiment"), Promotion::Accept).unwrap()["currentStepIndex"], 2);
        assert!(patch_at(paused("CanaryPauseStep"), Promotion::Accept).is_err());
    }

    #[test]
    fn only_a_full_promotion_overrides_an_abort() {
        assert!(patch_at(json!({"abort": true}), Promotion::Next).unwrap_err().contains("retry rollout web"));
        assert_eq!(patch_at(json!({"abort": true}), Promotion::Full), Ok(json!({"promoteFull": true})));
    }
}
