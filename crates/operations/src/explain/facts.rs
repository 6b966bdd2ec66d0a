//! The objects that an explanation rests on.

use tidegate_api::analysis::AnalysisRun;
use tidegate_api::experiment::Experiment;
use tidegate_api::meta::Meta;
use tidegate_api::names::REVISION;
use tidegate_api::rollout::{CanaryStep, Rollout, RolloutCondition};
use tidegate_api::summary::{Pod, ReplicaSet};
use tidegate_api::template::PodTemplate;

use crate::Objects;
use crate::objects::is_made_from;

#[derive(Clone, Default)]
pub struct Facts {
    pub rollout: Rollout,
    /// Of the Rollout, or of the workload that it names.
    pub template: Option<PodTemplate>,
    /// Why it is certain that no controller acts on it.
    pub vacancy: Option<String>,
    /// The Rollout's own.
    pub replica_sets: Vec<ReplicaSet>,
    /// Of its target and its stable version.
    pub pods: Vec<Pod>,
    /// Of the target version, and of the Experiments below.
    pub runs: Vec<AnalysisRun>,
    /// Of the present revision.
    pub experiments: Vec<Experiment>,
    /// The ConfigMaps that the stable version's pods need, and that do not exist.
    pub missing_config: Vec<String>,
    /// What could not be read, and why.
    pub gaps: Vec<String>,
}

impl Facts {
    /// Without pods.
    pub fn of(rollout: &Rollout, objects: &Objects) -> Self {
        let owner = &rollout.metadata;
        let is_present =
            |of: &Meta| of.is_controlled_by(owner) && of.annotation(REVISION) == owner.annotation(REVISION);
        let experiments = objects.experiments.iter().filter(|experiment| is_present(&experiment.metadata));
        let runs = objects.runs.iter().filter(|run| is_present(&run.metadata));
        Self {
            rollout: rollout.clone(),
            template: objects.template_of(rollout).cloned(),
            vacancy: objects.steering.vacancy(rollout),
            replica_sets: objects.versions_of(owner).iter().map(|version| version.replica_set.clone()).collect(),
            runs: runs.map(|run| AnalysisRun::clone(run)).collect(),
            experiments: experiments.map(|experiment| Experiment::clone(experiment)).collect(),
            gaps: objects.gaps.clone(),
            ..Self::default()
        }
    }

    /// Whether the spec has a pod template that the status has yet to take up.
    pub fn has_held_template(&self) -> bool {
        let target = self.replica_sets.iter().find(|set| set.hash() == self.rollout.status.current_pod_hash);
        target.zip(self.template.as_ref()).is_some_and(|(set, template)| !is_made_from(set, template, &self.rollout))
    }

    /// Somebody has aborted the update, and no controller has acted on that.
    pub fn has_unheeded_abort(&self) -> bool {
        let status = &self.rollout.status;
        status.abort
            && self.is_updating()
            && status.aborted_at.is_none()
            && self.progressing_as("RolloutAborted").is_none()
    }

    /// Whether there is both a version to go to and another to go back to.
    pub fn is_updating(&self) -> bool {
        let status = &self.rollout.status;
        !status.stable_rs.is_empty() && status.stable_rs != status.current_pod_hash
    }

    /// Empty for blue-green.
    pub fn steps(&self) -> &[CanaryStep] {
        self.rollout.spec.strategy.canary.as_ref().map_or(&[], |canary| &canary.steps)
    }

    /// The canary step under way, with its index.
    pub fn step(&self) -> Option<(usize, &CanaryStep)> {
        let index = usize::try_from(self.rollout.status.current_step_index?).ok()?;
        Some((index, self.steps().get(index)?)).filter(|_| self.is_updating() && !self.rollout.status.abort)
    }

    /// The `Progressing` condition, if it has this reason.
    pub fn progressing_as(&self, reason: &str) -> Option<&RolloutCondition> {
        self.rollout.status.condition("Progressing").filter(|condition| condition.reason == reason)
    }

    pub fn is_past_deadline(&self) -> bool {
        self.progressing_as("ProgressDeadlineExceeded").is_some()
    }

    /// `revision 3`, or failing that the version's hash.
    pub fn version_name(&self, hash: &str) -> String {
        match self.replica_sets.iter().find(|replica_set| replica_set.hash() == hash) {
            Some(replica_set) => format!("revision {}", replica_set.revision()),
            None if hash.is_empty() => "its first version".to_owned(),
            None => format!("version {hash}"),
        }
    }

    pub fn target_name(&self) -> String {
        self.version_name(&self.rollout.status.current_pod_hash)
    }

    pub fn stable_name(&self) -> String {
        self.version_name(&self.rollout.status.stable_rs)
    }
}
