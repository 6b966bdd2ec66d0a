//! The summary and the tree that `get` prints. Every text from the cluster goes through `paint` or `inert`.

use std::collections::BTreeMap;

use anstyle::AnsiColor;
use tidegate_api::meta::Meta;
use tidegate_api::time::Time;
use tidegate_operations::info::{AnalysisRunInfo, ExperimentInfo, PodInfo, ReplicaSetInfo, RolloutInfo, icon};

use super::account::Account;
use super::layout::{age, heading, rough, table};
use crate::terminal::inert;

pub fn rollout(info: &RolloutInfo, account: &Account, now: Time) -> String {
    let mut text = summary(&info.object_meta, info.icon, info.status, &info.message);
    text.extend(account.cause.iter().map(|cause| field("Waiting for:", &inert(cause))));
    text.extend(account.unattended.iter().map(|warning| field("Warning:", &inert(warning))));
    text += &field("Strategy:", info.strategy);
    if info.strategy == "Canary" {
        text += &field("  Step:", &info.step);
        text += &field("  SetWeight:", &info.set_weight);
        text += &field("  ActualWeight:", &info.actual_weight);
    }
    text += &images(info.replica_sets.iter().chain(info.experiments.iter().flat_map(|each| &each.replica_sets)));
    text += "Replicas:\n";
    let labels = ["  Desired:", "  Current:", "  Updated:", "  Ready:", "  Available:"];
    let counts = [info.desired, info.current, info.updated, info.ready, info.available];
    text.extend(labels.into_iter().zip(counts).map(|(label, count)| field(label, &count.to_string())));

    let mut revisions: BTreeMap<i64, Vec<Node>> = BTreeMap::new();
    let replica_sets = info.replica_sets.iter().map(|each| (each.revision, replica_set(each, now)));
    let experiments = info.experiments.iter().map(|each| (each.revision, experiment_node(each, now)));
    let runs = info.analysis_runs.iter().map(|each| (each.revision, run(each)));
    for (revision, node) in replica_sets.chain(experiments).chain(runs) {
        revisions.entry(revision).or_default().push(node);
    }
    let revision = |(number, children)| Node { name: format!("# revision:{number}"), children, ..Node::default() };
    let root = Node::new('⟳', "Rollout", &info.object_meta, "", (info.icon, info.status));
    text + &Node { children: revisions.into_iter().rev().map(revision).collect(), ..root }.draw(now)
}

pub fn experiment(info: &ExperimentInfo, now: Time) -> String {
    summary(&info.object_meta, info.icon, info.status, &info.message)
        + &images(info.replica_sets.iter())
        + &experiment_node(info, now).draw(now)
}

fn summary(of: &Meta, icon: &str, status: &str, message: &str) -> String {
    let message = if message.is_empty() { String::new() } else { field("Message:", &inert(message)) };
    let status = field("Status:", &format!("{} {status}", paint(icon, icon)));
    [field("Name:", &inert(&of.name)), field("Namespace:", &inert(&of.namespace)), status, message].concat()
}

fn field(label: &str, value: &str) -> String {
    format!("{}\n", format!("{label:17}{value}").trim_end())
}

/// Those that have pods, each with the roles that it plays.
fn images<'a>(replica_sets: impl Iterator<Item = &'a ReplicaSetInfo>) -> String {
    let mut images: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for info in replica_sets.filter(|info| info.replicas > 0) {
        for image in &info.images {
            let template = (!info.template.is_empty()).then(|| format!("Σ:{}", info.template));
            let is_shared = images.contains_key(image.as_str());
            let known = images.entry(image).or_default();
            known.extend(roles(info).map(str::to_owned).chain(template));
            if is_shared {
                known.sort();
                known.dedup();
            }
        }
    }
    let line = |(index, (image, roles)): (usize, (&str, Vec<String>))| {
        let roles = roles.iter().map(|role| paint(role, role)).collect::<Vec<_>>().join(", ");
        let roles = if roles.is_empty() { roles } else { format!(" ({roles})") };
        field(if index == 0 { "Images:" } else { "" }, &(inert(image) + &roles))
    };
    images.into_iter().enumerate().map(line).collect()
}

fn roles(info: &ReplicaSetInfo) -> impl Iterator<Item = &'static str> {
    let plays = [info.stable, info.canary, info.active, info.preview, info.ping, info.pong];
    let names = ["stable", "canary", "active", "preview", "ping", "pong"];
    names.into_iter().zip(plays).filter_map(|(role, plays)| plays.then_some(role))
}

/// In the colour of an icon, a role or a phase.
fn paint(text: &str, meaning: &str) -> String {
    let colour = match meaning {
        icon::GOOD | "stable" | "active" => AnsiColor::Green,
        icon::BAD | icon::WARNING => AnsiColor::Red,
        icon::WAITING | icon::UNKNOWN | "canary" => AnsiColor::Yellow,
        icon::PROGRESSING | "preview" | "ping" | "pong" | "Pending" | "Running" => AnsiColor::BrightBlue,
        _ if text == " " => return text.to_owned(),
        _ => return inert(text),
    };
    format!("{0}{1}{0:#}", colour.on_default(), inert(text))
}

#[derive(Default)]
struct Node {
    name: String,
    kind: &'static str,
    status: String,
    born: Option<Time>,
    details: Vec<String>,
    children: Vec<Node>,
}

impl Node {
    fn new(symbol: char, kind: &'static str, of: &Meta, meaning: &str, (icon, status): (&str, &str)) -> Self {
        let name = format!("{symbol} {}", paint(&of.name, meaning));
        let status = format!("{} {}", paint(icon, icon), inert(status));
        Self { name, kind, status, born: of.creation_timestamp, ..Self::default() }
    }

    fn draw(&self, now: Time) -> String {
        let mut rows = vec![heading("NAME KIND STATUS AGE INFO")];
        self.add_rows("", "", now, &mut rows);
        format!("\n{}", table(&rows))
    }

    fn add_rows(&self, branch: &str, indent: &str, now: Time, rows: &mut Vec<Vec<String>>) {
        let name = format!("{branch}{}", self.name);
        rows.push(vec![name, self.kind.into(), self.status.clone(), age(self.born, now), self.details.join(",")]);
        for (index, child) in self.children.iter().enumerate() {
            let (branch, below) =
                if index + 1 == self.children.len() { ("└──", "   ") } else { ("├──", "│  ") };
            child.add_rows(&format!("{indent}{branch}"), &format!("{indent}{below}"), now, rows);
        }
    }
}

fn replica_set(info: &ReplicaSetInfo, now: Time) -> Node {
    let delay = info.scale_down_deadline.parse().ok().map(|deadline: Time| {
        format!("delay:{}", if deadline < now { "passed".to_owned() } else { rough(deadline.since(now)) })
    });
    let kind = if info.is_in_place { "ControllerRevision" } else { "ReplicaSet" };
    Node {
        details: roles(info).map(|role| paint(role, role)).chain(delay).collect(),
        children: info.pods.iter().map(pod).collect(),
        ..Node::new('⧉', kind, &info.object_meta, roles(info).next().unwrap_or(""), (info.icon, info.status))
    }
}

fn pod(info: &PodInfo) -> Node {
    let restarts = (info.restarts > 0).then(|| format!("restarts:{}", info.restarts));
    let details = [format!("ready:{}", info.ready)].into_iter().chain(restarts).collect();
    Node { details, ..Node::new('□', "Pod", &info.object_meta, "", (info.icon, &info.status)) }
}

fn experiment_node(info: &ExperimentInfo, now: Time) -> Node {
    let replica_sets = info.replica_sets.iter().map(|each| replica_set(each, now));
    let children = replica_sets.chain(info.analysis_runs.iter().map(run)).collect();
    Node { children, ..Node::new('Σ', "Experiment", &info.object_meta, info.status, (info.icon, info.status)) }
}

fn run(info: &AnalysisRunInfo) -> Node {
    let counts = [info.successful, info.failed, info.inconclusive, info.error];
    let counts = [icon::GOOD, icon::BAD, icon::UNKNOWN, icon::WARNING].into_iter().zip(counts).filter(|it| it.1 > 0);
    let jobs = info.jobs.iter().map(|job| Node::new('⊞', "Job", &job.object_meta, job.status, (job.icon, job.status)));
    Node {
        details: counts.map(|(icon, count)| format!("{} {count}", paint(icon, icon))).collect(),
        children: jobs.collect(),
        ..Node::new('α', "AnalysisRun", &info.object_meta, info.status, (info.icon, info.status))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_the_cluster_stays_text() {
        let hostile = || "a\x1b]0;title\x07\nb".to_owned();
        let pods = vec![PodInfo { status: hostile(), ..PodInfo::default() }];
        let version =
            ReplicaSetInfo { replicas: 1, images: vec![hostile()], template: hostile(), pods, ..<_>::default() };
        let info = RolloutInfo { message: hostile(), replica_sets: vec![version], ..RolloutInfo::default() };
        let text = rollout(&info, &Account::default(), Time::default());
        assert_eq!(text.matches(r"a\u{1b}]0;title\u{7} b").count(), 4, "{text}");
        assert!(!text.contains(['\x1b', '\x07']));
    }
}
