//! A Rollout with all that belongs to it.

use std::cmp::Reverse;

use serde_json::Value;
use tidegate_api::meta::Meta;
use tidegate_api::names::WORKLOAD_GENERATION;
use tidegate_api::rollout::{CanaryStep, CanaryStrategy, Rollout, RolloutPhase};

use super::{AnalysisRunInfo, ExperimentInfo, ReplicaSetInfo, icon};
use crate::{Objects, Version};

view! {
    pub struct RolloutInfo {
        pub object_meta: Meta,
        pub status: &'static str,
        pub message: String,
        pub icon: &'static str,
        pub strategy: &'static str,
        pub step: String,
        pub set_weight: String,
        pub actual_weight: String,
        pub ready: i32,
        pub current: i32,
        pub desired: i32,
        pub updated: i32,
        pub available: i32,
        pub restarted_at: String,
        pub generation: String,
        pub replica_sets: Vec<ReplicaSetInfo>,
        pub experiments: Vec<ExperimentInfo>,
        pub analysis_runs: Vec<AnalysisRunInfo>,
        pub containers: Vec<ContainerInfo>,
        pub steps: Vec<CanaryStep>,
        pub init_containers: Vec<ContainerInfo>,
    }
}

view! {
    pub struct ContainerInfo {
        pub name: String,
        pub image: String,
    }
}

impl RolloutInfo {
    pub fn of(rollout: &Rollout, objects: &Objects) -> Self {
        let Rollout { metadata, spec, status } = rollout;
        let (phase, message) = phase(rollout, objects);
        let template = objects.template_of(rollout).map(|template| template.as_written()).unwrap_or_default();
        let version = |it: &Version| ReplicaSetInfo::of(it, objects).with_roles(it.replica_set.hash(), rollout);
        let experiments = objects.experiments.iter().filter(|each| each.metadata.is_controlled_by(metadata));
        // As Go prints a time.
        let restarted_at = status.restarted_at.map(|at| at.to_string().replace('T', " ").replace('Z', " +0000 UTC"));
        let mut info = Self {
            object_meta: Meta { owner_references: Default::default(), deletion_timestamp: None, ..metadata.clone() },
            status: phase.as_str(),
            message,
            icon: icon::of(phase.as_str()),
            strategy: if spec.strategy.blue_green.is_some() { "BlueGreen" } else { "" },
            ready: status.ready_replicas,
            current: status.replicas,
            desired: rollout.desired_replicas(),
            updated: status.updated_replicas,
            available: status.available_replicas,
            restarted_at: restarted_at.unwrap_or_else(|| "Never".to_owned()),
            generation: status.observed_generation.to_string(),
            replica_sets: objects.versions_of(metadata).into_iter().map(version).collect(),
            experiments: experiments.map(|each| ExperimentInfo::of(each, objects)).collect(),
            analysis_runs: AnalysisRunInfo::all_of(metadata, objects),
            containers: containers(&template, "containers"),
            init_containers: containers(&template, "initContainers"),
            ..Self::default()
        };
        info.experiments.sort_by_key(|each| (Reverse(each.revision), each.object_meta.creation_timestamp));
        if let Some(canary) = &spec.strategy.canary {
            info.add_canary(rollout, canary);
        }
        info
    }

    fn add_canary(&mut self, Rollout { status, .. }: &Rollout, canary: &CanaryStrategy) {
        self.strategy = "Canary";
        if let Some(index) = status.current_step_index.filter(|_| !canary.steps.is_empty()) {
            self.step = format!("{index}/{}", canary.steps.len());
            self.steps = canary.steps.to_vec();
        }
        let most = i64::from(canary.max_weight());
        let so_far = canary.steps.get(..=usize::try_from(status.current_step_index.unwrap_or(0)).unwrap_or(0));
        let set = match so_far {
            _ if status.abort => 0,
            Some(steps) => steps.iter().rev().find_map(|step| step.set_weight).unwrap_or(0).into(),
            None => most,
        };
        let canary_pods = self.replica_sets.iter().find(|each| each.canary).map_or(0, |each| each.available);
        let actual = match &status.canary.weights {
            _ if so_far.is_none() && !status.abort => most,
            _ if status.available_replicas <= 0 => 0,
            _ if canary.traffic_routing.is_none() => {
                i64::from(canary_pods) * most / i64::from(status.available_replicas)
            }
            Some(weights) => weights.canary.weight.into(),
            None => set,
        };
        (self.set_weight, self.actual_weight) = (set.to_string(), actual.to_string());
    }
}

/// The stored phase and message, unless the controller has yet to see something that makes them stale.
pub fn phase(rollout: &Rollout, objects: &Objects) -> (RolloutPhase, String) {
    let status = &rollout.status;
    // Where the controller cannot act on a command, the phase would be called stale for ever.
    let is_resumed = status.aborted_at.is_some()
        && (!status.abort || status.promote_full && !rollout.spec.paused)
        && status.condition("InvalidSpec").is_none();
    let may_start = !rollout.spec.paused && status.condition("InvalidSpec").is_none();
    let wait = if is_spec_unseen(rollout) || status.phase == RolloutPhase::Unset {
        "waiting for rollout spec update to be observed"
    } else if status.controller_pause && status.pause_conditions.is_empty() {
        "waiting for rollout to unpause"
    } else if is_workload_unseen(rollout, objects) {
        "waiting for rollout spec update to be observed for the reference workload"
    } else if may_start && crate::in_place::has_left_aborted_version(rollout, objects) {
        "waiting for the next revision to start"
    } else if is_resumed {
        "waiting for the aborted update to resume"
    } else {
        return (status.phase, status.message.clone());
    };
    (RolloutPhase::Progressing, wait.to_owned())
}

/// Whether the status may describe an earlier pod template.
pub fn is_status_behind(rollout: &Rollout, objects: &Objects) -> bool {
    is_spec_unseen(rollout) || is_workload_unseen(rollout, objects)
}

fn is_spec_unseen(rollout: &Rollout) -> bool {
    rollout.status.observed_generation.number().is_some_and(|seen| seen < rollout.metadata.generation)
}

/// The Rollout and its workload are read apart, so either may be the first to show a new generation.
fn is_workload_unseen(rollout: &Rollout, objects: &Objects) -> bool {
    let Ok(seen) = rollout.status.workload_observed_generation.parse::<i64>() else { return false };
    let announced = rollout.metadata.annotation(WORKLOAD_GENERATION).and_then(|text| text.parse().ok());
    let generations = objects.workload_of(rollout).map(|workload| workload.metadata.generation).into_iter();
    generations.chain(announced).any(|generation| seen < generation)
}

/// `list` is `containers` or `initContainers`.
pub fn containers(template: &Value, list: &str) -> Vec<ContainerInfo> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let entries = template["spec"][list].as_array().into_iter().flatten();
    entries.map(|entry| ContainerInfo { name: text(&entry["name"]), image: text(&entry["image"]) }).collect()
}
