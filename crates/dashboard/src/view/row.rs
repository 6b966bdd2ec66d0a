//! A Rollout in one line, and how much attention it needs.

use serde::Serialize;
use tidegate_api::rollout::RolloutPhase;
use tidegate_api::waiting::{Class, Reason};
use tidegate_operations::Objects;
use tidegate_operations::explain::{Facts, Wait, unattended};
use tidegate_operations::info::{containers, phase};

use super::versions::routed_share;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Attention {
    Failing,
    /// Nothing moves until a person decides.
    Person,
    Moving,
    Settled,
}

#[derive(Serialize)]
pub struct Row {
    namespace: String,
    name: String,
    pub attention: Attention,
    state: &'static str,
    phase: RolloutPhase,
    message: String,
    strategy: &'static str,
    revision: i64,
    stable: String,
    images: Vec<String>,
    traffic: Option<f64>,
    step: Option<usize>,
    steps: usize,
    desired: i32,
    available: i32,
    waiting: Option<Wait>,
    unattended: Option<String>,
}

impl Row {
    pub fn of(facts: &Facts, objects: &Objects) -> Self {
        let (rollout, status) = (&facts.rollout, &facts.rollout.status);
        let is_split = facts.is_updating() && status.canary.weights.is_some();
        let (phase, message) = phase(rollout, objects);
        let waiting = Wait::of(facts);
        let (attention, state) = match classify(phase, waiting.as_ref().map(|wait| wait.reason)) {
            settled @ (Attention::Settled, _) => settled,
            _ if facts.vacancy.is_some() => (Attention::Failing, "No controller"),
            _ if facts.has_unheeded_abort() => (Attention::Failing, "Aborting"),
            (Attention::Moving, _) if waiting.as_ref().is_some_and(|it| it.failing) => {
                (Attention::Failing, "Pods failing")
            }
            other => other,
        };
        let template = objects.template_of(rollout).map(|template| template.as_written()).unwrap_or_default();
        Self {
            namespace: rollout.metadata.namespace.clone(),
            name: rollout.metadata.name.clone(),
            attention,
            state,
            phase,
            message,
            strategy: if rollout.spec.strategy.blue_green.is_some() { "Blue-green" } else { "Canary" },
            revision: rollout.revision(),
            stable: status.stable_rs.clone(),
            images: containers(&template, "containers").into_iter().map(|container| container.image).collect(),
            traffic: is_split.then(|| routed_share(rollout, &status.current_pod_hash)),
            step: facts.step().map(|(index, _)| index),
            steps: facts.steps().len(),
            desired: rollout.desired_replicas(),
            available: status.available_replicas,
            waiting,
            unattended: unattended(facts),
        }
    }
}

fn classify(phase: RolloutPhase, wait: Option<Reason>) -> (Attention, &'static str) {
    match (wait.map(|reason| (reason.class(), reason)), phase) {
        (Some((Class::Stopped, Reason::Aborted)), _) => (Attention::Failing, "Aborted"),
        (Some((Class::Stopped, _)), _) => (Attention::Failing, "Invalid"),
        (Some((Class::Blocked, _)), _) => (Attention::Failing, "Blocked"),
        (_, RolloutPhase::Degraded) => (Attention::Failing, "Degraded"),
        (Some((Class::Person, Reason::Inconclusive)), _) => (Attention::Person, "Inconclusive"),
        (Some((Class::Person, Reason::Inspection)), _) => (Attention::Failing, "Held"),
        (Some((Class::Person, Reason::Unapproved)), _) => (Attention::Person, "Unapproved"),
        (Some((Class::Gate, Reason::Frozen)), _) => (Attention::Moving, "Frozen"),
        (Some((Class::Person, _)), _) => (Attention::Person, "Paused"),
        (Some((Class::Unverified, Reason::Replicas)), _) => (Attention::Person, "No replicas"),
        (Some((Class::Unverified, _)), _) => (Attention::Moving, "Awaiting evidence"),
        (Some((Class::Gate | Class::Work | Class::Background, _)) | None, phase) => match phase {
            RolloutPhase::Healthy => (Attention::Settled, "Healthy"),
            RolloutPhase::Paused => (Attention::Moving, "Paused"),
            _ => (Attention::Moving, "Progressing"),
        },
    }
}
