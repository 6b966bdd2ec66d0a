//! The whole answer. It is what `-o json` prints, and all that the text is made from.

use std::cmp::Reverse;

use serde::Serialize;
use tidegate_api::analysis::AnalysisPhase;
use tidegate_api::names::INSTANCE_ID;
use tidegate_api::rollout::RolloutPhase;
use tidegate_api::summary::ReplicaSet;
use tidegate_api::time::Time;
use tidegate_api::waiting;

use super::abort::{Abort, Author};
use super::analyses::{self, Analysis};
use super::commands::{self, Kubectl, Suggestion};
use super::facts::Facts;
use super::next::{self, Upcoming};
use super::wait::Wait;

const MOST_POD_PROBLEMS: usize = 3;
/// A timed wait that is overdue by more than this is no longer being looked after.
const OVERDUE_SECONDS: i64 = 30;

#[derive(Serialize)]
pub struct Explanation {
    pub name: String,
    pub namespace: String,
    pub phase: RolloutPhase,
    pub summary: String,
    /// Says that no controller acts on it, if that is certain.
    pub unattended: Option<String>,
    pub versions: Vec<Version>,
    pub waiting: Option<Wait>,
    pub abort: Option<Abort>,
    /// What is wrong with its pods and ReplicaSets now.
    pub problems: Vec<String>,
    /// How the new version's configuration differs from stable's, and the pods' from its sources.
    pub configuration: Vec<String>,
    pub analyses: Vec<Analysis>,
    pub next: Vec<Upcoming>,
    pub commands: Vec<Suggestion>,
    /// Reasons to doubt the rest.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Version {
    pub revision: i64,
    pub hash: String,
    /// `stable`, `new` or `old`.
    pub role: &'static str,
    pub desired: i32,
    pub available: i32,
    /// Absent where no router or Service decides it.
    pub traffic: Option<String>,
}

impl Explanation {
    pub fn of(facts: &Facts, kubectl: &Kubectl, now: Time) -> Self {
        let (wait, abort) = (Wait::of(facts), Abort::of(facts));
        let awaited = wait.as_ref().and_then(|wait| Some(wait.object.as_deref()?.split_once('/')?.1));
        let culprit = abort.as_ref().and_then(|abort| abort.gate.as_deref());
        Self {
            name: facts.rollout.metadata.name.clone(),
            namespace: facts.rollout.metadata.namespace.clone(),
            phase: facts.rollout.status.phase,
            summary: summary(facts, abort.as_ref()),
            unattended: unattended(facts),
            versions: versions(facts),
            problems: problems(facts),
            configuration: configuration(facts),
            analyses: analyses::of(facts, culprit.or(awaited)),
            next: next::of(facts, wait.as_ref()),
            commands: commands::of(facts, wait.as_ref(), kubectl),
            notes: notes(facts, wait.as_ref(), now),
            waiting: wait,
            abort,
        }
    }

    /// In one line: the summary, why it was aborted or what it waits for, and the metrics that went wrong.
    pub fn cause(&self) -> String {
        let abort = self.abort.as_ref().map(|abort| abort.cause.clone());
        let reason = abort.or_else(|| self.waiting.as_ref().map(|wait| wait.detail.clone()));
        let metrics = self.analyses.iter().filter(|run| !run.cancelled).flat_map(|run| &run.metrics);
        let bad = [AnalysisPhase::Failed, AnalysisPhase::Error, AnalysisPhase::Inconclusive];
        let findings = metrics.filter(|metric| bad.contains(&metric.phase) && !metric.dry_run).map(|metric| {
            let (values, source) = (metric.values.join(", "), metric.source.in_words());
            let parts = [
                (", with the values ", &values),
                ("; it succeeds if ", &metric.success_condition),
                ("; it fails if ", &metric.failure_condition),
                ("; ", &metric.message),
                ("; it asks ", &source),
            ];
            let parts = parts.into_iter().filter(|(_, text)| !text.is_empty()).flat_map(|(lead, text)| [lead, text]);
            format!("Metric {} is {}{}", metric.name, metric.phase, parts.collect::<String>())
        });
        let unsaid = self.problems.iter().filter(|problem| reason.as_ref().is_none_or(|it| !it.contains(*problem)));
        let sentences = [self.summary.clone()].into_iter().chain(reason.clone()).chain(findings).chain(unsaid.cloned());
        let ended = sentences.filter(|text| !text.is_empty()).map(|text| format!("{}.", text.trim_end_matches('.')));
        ended.collect::<Vec<_>>().join(" ").replace(char::is_control, " ")
    }
}

fn summary(facts: &Facts, abort: Option<&Abort>) -> String {
    let status = &facts.rollout.status;
    let (target, stable) = (facts.target_name(), facts.stable_name());
    let doing = match (abort.map(|abort| abort.by), facts.step()) {
        _ if status.observed_generation.is_empty() => "No controller has acted on it yet".to_owned(),
        (Some(None), _) => format!("An abort of the update to {target} has been asked for"),
        (Some(Some(author)), _) => {
            format!("The update to {target} was aborted by {}{}", author_name(author), retreat(facts))
        }
        _ if status.stable_rs.is_empty() => format!("It is deploying {target}, which skips all steps and checks"),
        _ if !facts.is_updating() && facts.has_held_template() => {
            format!("It runs {stable}. Its pod template has changed, and that update has yet to start")
        }
        _ if !facts.is_updating() => format!("It runs {stable}, and no update is under way"),
        _ if status.promote_full => format!("It is going from {stable} straight to {target}, after a full promotion"),
        (None, Some((index, step))) => format!(
            "It is updating from {stable} to {target}, at step {} of {}: {}",
            index + 1,
            facts.steps().len(),
            next::describe(facts, step)
        ),
        (None, None) => format!("It is updating from {stable} to {target}"),
    };
    if facts.is_past_deadline() {
        let seconds = facts.rollout.spec.progress_deadline_seconds();
        return format!("{doing}. It has made no progress within its deadline of {seconds}s, and keeps trying.");
    }
    if (facts.is_updating() || abort.is_some()) && facts.has_held_template() {
        return format!("{doing}. Its pod template has changed again, and that update has yet to start.");
    }
    format!("{doing}.")
}

/// To follow the sentence about an abort.
fn retreat(facts: &Facts) -> String {
    let (status, stable) = (&facts.rollout.status, facts.stable_name());
    let set = facts.replica_sets.iter().find(|set| set.hash() == status.stable_rs);
    match set.map_or(status.available_replicas, |set| set.status.available_replicas) {
        _ if !facts.is_updating() => String::new(),
        _ if !facts.rollout.has_retreated() => format!(". The traffic is going back to {stable}"),
        0 => format!(". The traffic is back on {stable}, which has no available pod"),
        _ => format!(". The old version, {stable}, serves everything"),
    }
}

pub fn unattended(facts: &Facts) -> Option<String> {
    let effect = match facts.has_unheeded_abort() {
        true => "so the abort is not being carried out",
        false => "so nothing moves, and the status may be outdated",
    };
    facts.vacancy.as_ref().map(|vacancy| format!("{vacancy}, {effect}."))
}

fn author_name(author: Author) -> &'static str {
    match author {
        Author::Person => "a person, or a tool that set status.abort",
        Author::Deadline => "its progress deadline",
        Author::Analysis => "an analysis",
        Author::Experiment => "an experiment",
        Author::Group => "the abort of another member of its group",
    }
}

fn versions(facts: &Facts) -> Vec<Version> {
    let status = &facts.rollout.status;
    let version = |replica_set: &ReplicaSet| Version {
        revision: replica_set.revision(),
        hash: replica_set.hash().to_owned(),
        role: match replica_set.hash() {
            hash if hash == status.stable_rs => "stable",
            hash if hash == status.current_pod_hash => "new",
            _ => "old",
        },
        desired: replica_set.size,
        available: replica_set.status.available_replicas,
        traffic: traffic(facts, replica_set.hash()),
    };
    let mut versions: Vec<_> = facts.replica_sets.iter().map(version).collect();
    versions.retain(|version| version.role != "old" || version.desired > 0 || version.available > 0);
    versions.sort_by_key(|version| Reverse(version.revision));
    versions
}

fn traffic(facts: &Facts, hash: &str) -> Option<String> {
    let status = &facts.rollout.status;
    if facts.rollout.spec.strategy.blue_green.is_some() {
        let active = Some(&status.blue_green.active_selector).filter(|active| !active.is_empty())?;
        return Some(if active == hash { "100%" } else { "0%" }.to_owned());
    }
    let weights = status.canary.weights.as_ref()?;
    let own = [&weights.canary, &weights.stable].into_iter().filter(|side| side.pod_template_hash == hash);
    Some(next::share(facts, own.fold(0, |sum, side| side.weight.saturating_add(sum))))
}

fn problems(facts: &Facts) -> Vec<String> {
    let live = facts.pods.iter().filter(|pod| !pod.metadata.is_being_deleted());
    let mut problems: Vec<_> = live.filter_map(|pod| pod.problem()).collect();
    if let Some(more @ 1..) = problems.len().checked_sub(MOST_POD_PROBLEMS) {
        problems.truncate(MOST_POD_PROBLEMS);
        problems.push(format!("and {more} more"));
    }
    problems.extend(facts.replica_sets.iter().filter_map(|replica_set| {
        Some(format!("ReplicaSet {}: {}", replica_set.metadata.name, replica_set.failure()?.message))
    }));
    let stable = facts.stable_name();
    problems.extend(
        facts.missing_config.iter().map(|key| format!("{key} is missing, so no new pod of {stable} can start")),
    );
    problems
}

fn configuration(facts: &Facts) -> Vec<String> {
    let status = &facts.rollout.status;
    let target = facts.replica_sets.iter().find(|it| facts.is_updating() && it.hash() == status.current_pod_hash);
    let differences = status.condition(tidegate_api::config::CONDITION).map(|condition| condition.message.clone());
    target.into_iter().flat_map(crate::history::config_changes).chain(differences).collect()
}

fn notes(facts: &Facts, wait: Option<&Wait>, now: Time) -> Vec<String> {
    let (metadata, status) = (&facts.rollout.metadata, &facts.rollout.status);
    let check = match metadata.label(INSTANCE_ID) {
        Some(id) => format!("check that a controller runs with --instance-id={id}"),
        None => "check that a controller runs without --instance-id".to_owned(),
    };
    let mut notes = Vec::new();
    if status.observed_generation.is_empty() {
        notes.push(format!("It has no status. If that lasts, {check}, and read its log."));
    } else if facts.has_unheeded_abort() {
        notes.push(format!("The abort has not been carried out. If that lasts, {check}, and read its log."));
    } else if status.observed_generation.number() != Some(metadata.generation) {
        notes.push(format!(
            "This describes generation {} of the spec, and the controller has yet to see generation {}. \
             If that lasts, {check}.",
            status.observed_generation, metadata.generation
        ));
    } else if wait.and_then(|wait| wait.until).is_some_and(|until| until.plus_seconds(OVERDUE_SECONDS) < now) {
        notes.push(format!("This wait should be over; {check}."));
    }
    let is_settled = status.phase == RolloutPhase::Healthy || status.aborted_at.is_some();
    if !status.observed_generation.is_empty() && !is_settled && status.condition(waiting::CONDITION).is_none() {
        let message = if status.message.is_empty() { String::new() } else { format!(" It says: {}", status.message) };
        notes.push(format!("The status has no Waiting condition, so any wait is inferred.{message}"));
    }
    notes.extend(facts.gaps.iter().cloned());
    notes
}
