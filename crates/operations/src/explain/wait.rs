//! What the Rollout waits for.

use serde::Serialize;
use tidegate_api::rollout::{PauseReason, RolloutPhase};
use tidegate_api::time::Time;
use tidegate_api::waiting::{self, Reason, Waiting};

use super::facts::Facts;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Wait {
    #[serde(serialize_with = "as_word")]
    pub reason: Reason,
    /// To follow "waiting for".
    pub r#for: &'static str,
    pub detail: String,
    pub object: Option<String>,
    pub since: Option<Time>,
    /// When it ends by itself.
    pub until: Option<Time>,
    /// When it counts as stuck, unless there is progress first.
    pub deadline: Option<Time>,
    /// The pods that it waits for cannot be created, or cannot start.
    pub failing: bool,
}

fn as_word<S: serde::Serializer>(reason: &Reason, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(reason.as_str())
}

impl Wait {
    pub fn of(facts: &Facts) -> Option<Self> {
        let status = &facts.rollout.status;
        let (waiting, since) = match status.condition(waiting::CONDITION) {
            _ if facts.has_unheeded_abort() => {
                (Waiting::new(Reason::Aborted, "the new version keeps its pods and its traffic until then"), None)
            }
            Some(_) => Waiting::of(status).map(|(waiting, since)| (waiting, Some(since)))?,
            None => infer(facts)?,
        };
        let is_timed = matches!(waiting.reason, Reason::TimedPause | Reason::ScaleDownDelay)
            || waiting.reason == Reason::Restart && waiting.until == facts.rollout.spec.restart_at;
        let is_deadline = waiting.most_available.is_some() && !is_timed;
        Some(Self {
            reason: waiting.reason,
            r#for: match waiting.reason {
                _ if facts.has_unheeded_abort() => "a controller to carry out the abort",
                Reason::Aborted if status.aborted_at.is_some() && !facts.rollout.has_retreated() => {
                    "the traffic to go back to the stable version"
                }
                reason => awaited(reason),
            },
            failing: waiting.is_failing,
            detail: waiting.text,
            object: waiting.object,
            since,
            until: waiting.until.filter(|_| !is_deadline),
            deadline: waiting.until.filter(|_| is_deadline),
        })
    }

    /// To follow "waiting for".
    pub fn in_words(&self) -> String {
        if self.detail.is_empty() { self.r#for.to_owned() } else { format!("{}: {}", self.r#for, self.detail) }
    }
}

fn awaited(reason: Reason) -> &'static str {
    match reason {
        Reason::RequestFailed => "the API server to accept a request",
        Reason::Gateway => "a route that the gateway can serve",
        Reason::SelectorMismatch => "a selector that matches the pods",
        Reason::InvalidSpec => "a fix to the spec, or to an object that it names",
        Reason::Aborted => "a retry, or another version",
        Reason::Paused => "a person to unset spec.paused",
        Reason::Inconclusive => "a person to decide on an inconclusive result",
        Reason::Inspection => "a person to decide on a failed check",
        Reason::Policy => "a fix to a policy or a group",
        Reason::Frozen => "a freeze to end, or a window to open",
        Reason::Unapproved => "approvals",
        Reason::Group => "the other members of its group",
        Reason::Replicas => "replicas, to verify the new version with",
        Reason::Approval => "a person to promote it",
        Reason::TimedPause => "a pause to end",
        Reason::Analysis => "an analysis to finish",
        Reason::Experiment => "an experiment to finish",
        Reason::Evidence => "evidence that the new version works",
        Reason::Plugin => "a plugin to succeed",
        Reason::Pods => "pods to become available",
        Reason::Traffic => "traffic to move",
        Reason::Verification => "the router to confirm the change",
        Reason::OldPods => "the pods of earlier versions to go",
        Reason::Restart => "a restart of its pods",
        Reason::ScaleDownDelay => "the scale-down delay to end",
    }
}

/// There is no `Waiting` condition once an abort has settled, nor in a status that another controller wrote.
fn infer(facts: &Facts) -> Option<(Waiting, Option<Time>)> {
    let (spec, status) = (&facts.rollout.spec, &facts.rollout.status);
    let because = |reason| Waiting::new(reason, status.message.trim_start_matches("RolloutAborted: "));
    if let Some(invalid) = status.condition("InvalidSpec") {
        return Some((Waiting::new(Reason::InvalidSpec, &invalid.message), Some(invalid.last_transition_time)));
    }
    if status.abort {
        return Some((because(Reason::Aborted), status.aborted_at));
    }
    if spec.paused {
        return Some((because(Reason::Paused), None));
    }
    if let Some(pause) = status.pause_conditions.first() {
        let waiting = match (pause.reason, pause_seconds(facts)) {
            (PauseReason::InconclusiveAnalysisRun | PauseReason::InconclusiveExperiment, _) => {
                because(Reason::Inconclusive)
            }
            (_, Some(seconds)) => because(Reason::TimedPause).until(pause.start_time.plus_seconds(seconds)),
            (_, None) => because(Reason::Approval),
        };
        return Some((waiting, Some(pause.start_time)));
    }
    let reason = match facts.step() {
        _ if matches!(status.phase, RolloutPhase::Healthy | RolloutPhase::Unset) => return None,
        Some((_, step)) if step.analysis.is_some() => Reason::Analysis,
        Some((_, step)) if step.experiment.is_some() => Reason::Experiment,
        _ if facts.replica_sets.iter().any(|set| set.status.available_replicas < set.size) => Reason::Pods,
        _ => return None,
    };
    Some((because(reason), None))
}

fn pause_seconds(facts: &Facts) -> Option<i64> {
    match &facts.rollout.spec.strategy.blue_green {
        Some(strategy) => strategy.auto_promotion_enabled().then_some(strategy.auto_promotion_seconds.into()),
        None => facts.step()?.1.pause.as_ref()?.duration().ok()??.as_secs().try_into().ok(),
    }
}
