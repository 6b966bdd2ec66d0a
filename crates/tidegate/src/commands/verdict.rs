//! What one snapshot of a Rollout means to somebody who waits for an update.

use clap::Args;
use serde::Serialize;
use tidegate_api::rollout::{Rollout, RolloutPhase};
use tidegate_api::waiting::{Reason, Waiting};
use tidegate_operations::info::{is_status_behind, phase};
use tidegate_operations::{Objects, WantedImage};

use super::account::Account;

#[derive(Args, Clone, Default)]
pub struct Expectation {
    /// Wait for this very revision, and fail if another replaces it
    #[arg(long, value_name = "NUMBER", value_parser = clap::value_parser!(i64).range(1..))]
    revision: Option<i64>,
    /// Wait for the update to this image, and fail if another replaces it
    #[arg(long, value_name = "[CONTAINER=]IMAGE")]
    pub image: Option<WantedImage>,
    /// Exit with the code 3 when an analysis or an experiment is inconclusive, instead of waiting for a person
    #[arg(long)]
    exit_on_inconclusive: bool,
    #[arg(skip)]
    has_seen_image: bool,
}

/// Of the update that is waited for.
#[derive(Serialize)]
pub struct Report {
    /// Of a group's member.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub phase: RolloutPhase,
    pub message: String,
    pub revision: i64,
    #[serde(flatten)]
    pub account: Account,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// The expected update has not begun.
    Absent,
    UnderWay,
    Healthy,
    Failed(String),
    Inconclusive,
    /// The update waits at zero replicas, which may last for days.
    Asleep,
}

impl Expectation {
    pub fn names_an_update(&self) -> bool {
        self.revision.is_some() || self.image.is_some()
    }

    pub fn judge(&mut self, rollout: &Rollout, objects: &Objects) -> (Report, Verdict) {
        let (phase, message) = phase(rollout, objects);
        let mut report =
            Report { name: None, phase, message, revision: rollout.revision(), account: Account::default() };
        let is_inconclusive = rollout.status.pause_conditions.iter().any(|pause| pause.reason.is_inconclusive());
        let verdict = match (self.mismatch(rollout, objects), phase) {
            (Some(Mismatch::Past(what)), _) => {
                (report.phase, report.message) =
                    (RolloutPhase::Degraded, format!("{what} was superseded or rolled back"));
                Verdict::Failed(report.message.clone())
            }
            (Some(Mismatch::Future(what)), _) => {
                (report.phase, report.message) = (RolloutPhase::Progressing, format!("waiting for {what} to begin"));
                Verdict::Absent
            }
            (None, RolloutPhase::Healthy) => Verdict::Healthy,
            (None, _) if is_asleep(rollout, objects) => Verdict::Asleep,
            (None, RolloutPhase::Degraded) => {
                Verdict::Failed(format!("The rollout is in a degraded state with message: {}", report.message))
            }
            (None, RolloutPhase::Paused) if is_inconclusive && self.exit_on_inconclusive => Verdict::Inconclusive,
            (None, _) => Verdict::UnderWay,
        };
        (report, verdict)
    }

    fn mismatch(&mut self, rollout: &Rollout, objects: &Objects) -> Option<Mismatch> {
        match self.revision.map(|wanted| (wanted, format!("revision {wanted}"))) {
            Some((wanted, name)) if wanted < rollout.revision() => return Some(Mismatch::Past(name)),
            // A template that is refused gets no revision, and would be waited for in vain.
            Some((wanted, _)) if wanted - 1 == rollout.revision() && is_template_refused(rollout, objects) => {}
            Some((wanted, name)) if wanted > rollout.revision() => return Some(Mismatch::Future(name)),
            _ => {}
        }
        let wanted = self.image.as_ref()?;
        let name = format!("the update to {wanted}");
        // A referenced workload that is missing says nothing about the image.
        let Some(template) = objects.template_of(rollout) else { return Some(Mismatch::Future(name)) };
        if wanted.place_in(&template.as_written()).is_some() {
            self.has_seen_image = true;
            return None;
        }
        let had_it = objects.versions_of(&rollout.metadata).iter().any(|it| wanted.place_in(&it.template).is_some());
        Some(if self.has_seen_image || had_it { Mismatch::Past(name) } else { Mismatch::Future(name) })
    }
}

fn is_asleep(rollout: &Rollout, objects: &Objects) -> bool {
    let is_waiting = Waiting::of(&rollout.status).is_some_and(|(waiting, _)| waiting.reason == Reason::Replicas);
    is_waiting && !is_status_behind(rollout, objects)
}

enum Mismatch {
    Future(String),
    Past(String),
}

fn is_template_refused(rollout: &Rollout, objects: &Objects) -> bool {
    let status = &rollout.status;
    let is_taken_up =
        objects.template_of(rollout).is_some_and(|it| it.has_hash(&status.current_pod_hash, status.collision_count));
    phase(rollout, objects).0 == RolloutPhase::Degraded && status.condition("InvalidSpec").is_some() && !is_taken_up
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn judge(expectation: &mut Expectation, revision: i64, image: &str, mut status: Value) -> Verdict {
        status["observedGeneration"] = json!(revision.to_string());
        let annotations = json!({tidegate_api::names::REVISION: revision.to_string()});
        let spec = json!({"template": {"spec": {"containers": [{"name": "app", "image": image}]}}});
        let metadata = json!({"annotations": annotations, "generation": revision});
        let rollout = serde_json::from_value(json!({"metadata": metadata, "spec": spec, "status": status})).unwrap();
        expectation.judge(&rollout, &Objects::default()).1
    }

    #[test]
    fn the_health_of_another_update_decides_nothing() {
        let by_revision = Expectation { revision: Some(2), ..Expectation::default() };
        for mut wait in [by_revision, Expectation { image: "app=v2".parse().ok(), ..Expectation::default() }] {
            assert_eq!(judge(&mut wait, 1, "v1", json!({"phase": "Healthy"})), Verdict::Absent);
            assert_eq!(judge(&mut wait, 1, "v1", json!({"phase": "Degraded"})), Verdict::Absent);
            assert_eq!(judge(&mut wait, 2, "v2", json!({"phase": "Paused"})), Verdict::UnderWay);
            assert_eq!(judge(&mut wait, 2, "v2", json!({"phase": "Healthy"})), Verdict::Healthy);
            assert!(matches!(judge(&mut wait, 3, "v1", json!({"phase": "Healthy"})), Verdict::Failed(_)));
        }
    }

    #[test]
    fn a_revision_that_is_refused_is_not_waited_for() {
        let status = json!({"phase": "Degraded", "conditions": [{"type": "InvalidSpec"}]});
        let mut wait = Expectation { revision: Some(2), ..Expectation::default() };
        assert!(matches!(judge(&mut wait, 1, "v2", status), Verdict::Failed(_)));
    }

    #[test]
    fn an_abort_that_has_been_retried_or_overridden_is_no_failure() {
        let verdict = |abort: bool, promote_full: bool| {
            let at = "2026-01-02T03:04:05Z";
            let status = json!({"phase": "Degraded", "abortedAt": at, "abort": abort, "promoteFull": promote_full});
            judge(&mut Expectation::default(), 2, "v2", status)
        };
        assert_eq!([verdict(false, false), verdict(true, true)], [Verdict::UnderWay, Verdict::UnderWay]);
        assert!(matches!(verdict(true, false), Verdict::Failed(_)));
    }

    #[test]
    fn the_health_of_a_workloads_earlier_template_is_not_that_of_the_new_revision() {
        let annotations = json!({tidegate_api::names::REVISION: "2", tidegate_api::names::WORKLOAD_GENERATION: "2"});
        let status = json!({"phase": "Healthy", "workloadObservedGeneration": "1"});
        let rollout = json!({"metadata": {"annotations": annotations}, "spec": {}, "status": status});
        let mut wait = Expectation { revision: Some(2), ..Expectation::default() };
        assert_eq!(wait.judge(&serde_json::from_value(rollout).unwrap(), &Objects::default()).1, Verdict::UnderWay);
    }

    #[test]
    fn an_update_at_zero_replicas_ends_the_wait() {
        let waiting = json!({"type": "Waiting", "status": "True", "reason": "Replicas"});
        for phase in ["Progressing", "Paused", "Degraded"] {
            let status = json!({"phase": phase, "conditions": [waiting]});
            assert_eq!(judge(&mut Expectation::default(), 2, "v2", status), Verdict::Asleep);
        }
    }

    #[test]
    fn an_inconclusive_analysis_ends_the_wait_only_on_request() {
        let status = || json!({"phase": "Paused", "pauseConditions": [{"reason": "InconclusiveAnalysisRun"}]});
        assert_eq!(judge(&mut Expectation::default(), 2, "v2", status()), Verdict::UnderWay);
        let mut wait = Expectation { exit_on_inconclusive: true, ..Expectation::default() };
        assert_eq!(judge(&mut wait, 2, "v2", status()), Verdict::Inconclusive);
    }
}
