//! The commands that would move a Rollout.

use serde::Serialize;
use tidegate_api::analysis::AnalysisPhase;
use tidegate_api::meta::Meta;
use tidegate_api::rollout::PauseCondition;
use tidegate_api::summary::Pod;
use tidegate_api::waiting::{Class, Reason};

use super::facts::Facts;
use super::wait::Wait;
use crate::actions::has_undecided_step;
use crate::info::{AnalysisRunInfo, JobInfo};

#[derive(Serialize)]
pub struct Suggestion {
    pub to: String,
    pub command: String,
}

/// Writes commands that reach the cluster and namespace that were explained.
pub struct Kubectl {
    prefix: String,
    flags: String,
    rollout: String,
}

impl Kubectl {
    /// `connection` holds kubectl's flags, each with its value.
    pub fn new(connection: &[(&str, String)], rollout: &Meta) -> Self {
        let namespace = [("-n", rollout.namespace.clone())];
        let flags = connection.iter().chain(&namespace).map(|(flag, value)| format!(" {flag} {}", quote(value)));
        let flags: String = flags.collect();
        Self { prefix: format!("kubectl{flags}"), flags, rollout: format!("rollout/{}", rollout.name) }
    }

    fn on(&self, verb: &str, object: &str) -> String {
        format!("{} {verb} {}", self.prefix, quote(object))
    }

    fn tidegate(&self, verb: &str, name: &str, more: &str) -> String {
        format!("tidegate {verb} {}{more}{}", quote(name), self.flags)
    }
}

/// As one word of a POSIX shell.
pub fn quote(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

pub fn of(facts: &Facts, wait: Option<&Wait>, kubectl: &Kubectl) -> Vec<Suggestion> {
    let status = &facts.rollout.status;
    let mut commands = Vec::new();
    let mut suggest = |to: &str, command| commands.push(Suggestion { to: to.to_owned(), command });
    if let Some((to, command)) = wait.and_then(|wait| repair(wait, kubectl)) {
        suggest(to, command);
    }
    if let Some((to, command)) = wait.and_then(|wait| satisfy_rule(facts, wait, kubectl)) {
        suggest(to, command);
    }
    for (to, command) in logs(facts, kubectl) {
        suggest(to, command);
    }
    let tidegate = |verb, more| kubectl.tidegate(verb, &facts.rollout.metadata.name, more);
    if facts.rollout.spec.paused {
        suggest("resume", tidegate("resume", ""));
    }
    if status.abort {
        suggest("retry the same version", tidegate("retry rollout", ""));
        suggest(&format!("put the pod template of {} back", facts.stable_name()), undo(facts, kubectl));
        suggest("try a fix, change the pod template", edit_template(facts, kubectl));
        return commands;
    }
    let is_undecided = |pause: &&PauseCondition| pause.reason.is_inconclusive();
    match (status.pause_conditions.iter().filter(is_undecided).count(), status.pause_conditions.len()) {
        (_, 0) => {}
        (0, _) => suggest("promote it past this pause", tidegate("promote", "")),
        (undecided, all) if undecided == all => suggest("run the check again", tidegate("retry rollout", "")),
        _ => suggest("end the pause, and run the check again", tidegate("promote", "")),
    }
    if facts.step().is_some() && has_undecided_step(status) {
        suggest("accept the result and go on", tidegate("promote", " --accept"));
    }
    if facts.is_updating() {
        let checks = [Reason::Analysis, Reason::Experiment, Reason::Evidence, Reason::Inconclusive, Reason::Inspection];
        if wait.is_some_and(|wait| checks.contains(&wait.reason)) {
            suggest("skip every remaining step and check", tidegate("promote", " --full"));
        }
        suggest(&format!("abort and go back to {}", facts.stable_name()), tidegate("abort", ""));
    }
    commands
}

fn undo(facts: &Facts, kubectl: &Kubectl) -> String {
    let stable = facts.replica_sets.iter().find(|set| set.hash() == facts.rollout.status.stable_rs);
    let revision = stable.map(|set| format!(" --to-revision {}", set.revision())).unwrap_or_default();
    kubectl.tidegate("undo", &facts.rollout.metadata.name, &revision)
}

/// Of a container that has crashed, and of a Job that has failed.
fn logs(facts: &Facts, kubectl: &Kubectl) -> impl Iterator<Item = (&'static str, String)> {
    let of_pod = |pod: &Pod| {
        let trouble = pod.troubles.iter().find(|trouble| trouble.exit_code.is_some())?;
        let previous = if trouble.reason == "CrashLoopBackOff" { " --previous" } else { "" };
        let command = kubectl.on("logs", &format!("pod/{}", pod.metadata.name));
        Some(("read the container's log", format!("{command} --container={}{previous}", quote(&trouble.container))))
    };
    let live = facts.pods.iter().filter(|pod| !pod.metadata.is_being_deleted());
    let failed = facts.runs.iter().filter(|run| run.status.phase == AnalysisPhase::Failed).map(AnalysisRunInfo::of);
    let is_at_hand =
        |job: &JobInfo| job.status == "Failed" && job.object_meta.namespace == facts.rollout.metadata.namespace;
    let job = failed.flat_map(|run| run.jobs).filter(is_at_hand).max_by_key(|job| job.started_at);
    let of_job = job.map(|job| ("read the Job's log", kubectl.on("logs", &format!("job/{}", job.object_meta.name))));
    live.filter_map(of_pod).next().into_iter().chain(of_job)
}

/// For a wait that no promotion ends.
fn repair(wait: &Wait, kubectl: &Kubectl) -> Option<(&'static str, String)> {
    // A word that kubectl would take for a flag is no object.
    let object = wait.object.as_deref().filter(|object| object.starts_with(|c: char| c.is_ascii_alphabetic()));
    Some(match wait.reason {
        Reason::InvalidSpec => ("fix the spec", kubectl.on("edit", &kubectl.rollout)),
        Reason::Gateway => ("correct the route, or the step", kubectl.on("edit", object.unwrap_or(&kubectl.rollout))),
        Reason::SelectorMismatch => ("fix the selector", kubectl.on("edit", object.unwrap_or(&kubectl.rollout))),
        Reason::Policy => ("fix the rule", kubectl.on("edit", object?)),
        Reason::Replicas => ("verify it now", format!("{} --replicas=1", kubectl.on("scale", &kubectl.rollout))),
        Reason::Evidence if object.is_none() => ("fix the steps", kubectl.on("edit", &kubectl.rollout)),
        reason => match reason.class() {
            Class::Blocked | Class::Unverified | Class::Work if reason != Reason::Plugin => {
                ("look closer", kubectl.on("describe", object.unwrap_or(&kubectl.rollout)))
            }
            _ => return None,
        },
    })
}

fn satisfy_rule(facts: &Facts, wait: &Wait, kubectl: &Kubectl) -> Option<(&'static str, String)> {
    let (name, revision) = (&facts.rollout.metadata.name, facts.rollout.revision());
    Some(match wait.reason {
        Reason::Unapproved => ("approve it", kubectl.tidegate("approve", name, &format!(" --revision {revision}"))),
        Reason::Frozen | Reason::Policy => {
            let more = format!(" --revision {revision} --emergency --reason REASON");
            ("let it pass in an emergency", kubectl.tidegate("approve", name, &more))
        }
        Reason::Group => {
            let group = format!("group/{}", wait.object.as_deref()?.split_once('/')?.1);
            ("see the whole group", kubectl.tidegate("explain", &group, ""))
        }
        _ => return None,
    })
}

fn edit_template(facts: &Facts, kubectl: &Kubectl) -> String {
    match &facts.rollout.spec.workload_ref {
        Some(workload) => kubectl.on("edit", &format!("{}/{}", workload.kind.trim_start_matches('-'), workload.name)),
        None => kubectl.on("edit", &kubectl.rollout),
    }
}
