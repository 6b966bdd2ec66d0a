//! Lays an explanation out for a terminal.

use anstyle::Style;
use tidegate_api::analysis::AnalysisPhase;
use tidegate_api::rollout::RolloutPhase;
use tidegate_api::time::Time;
use tidegate_operations::explain::{Analysis, Explanation, Metric, Upcoming, Version, Wait, moment};

use crate::terminal::inert;

const BOLD: Style = Style::new().bold();
const LONGEST_VALUE: usize = 60;

pub fn render(explanation: &Explanation, now: Time) -> String {
    let Explanation { name, namespace, phase, summary, waiting, abort, .. } = explanation;
    let phase = if *phase == RolloutPhase::Unset { String::new() } else { format!(" is {phase}") };
    let mut text =
        format!("{BOLD}{}{BOLD:#}\n{}", inert(&format!("Rollout {namespace}/{name}{phase}")), inert(summary));
    text.extend(explanation.unattended.iter().map(|it| format!("\n{BOLD}{}{BOLD:#}", inert(it))));
    let mut section = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            text += &format!("\n\n{BOLD}{title}{BOLD:#}");
        }
        for line in lines {
            let indent = line.len() - line.trim_start_matches(' ').len();
            text += &format!("\n  {:indent$}{}", "", inert(&line));
        }
    };
    section("Versions", explanation.versions.iter().map(version).collect());
    let is_said = |cause: &str| waiting.as_ref().is_some_and(|wait| wait.detail.contains(cause));
    let causes =
        abort.iter().filter(|abort| abort.gate.is_none()).map(|abort| &abort.cause).chain(&explanation.problems);
    if let Some(wait) = waiting {
        section(&format!("Waiting for {}", wait.r#for), wait_lines(wait, now));
    }
    section("Problems", causes.filter(|cause| !cause.is_empty() && !is_said(cause)).cloned().collect());
    section("Configuration", explanation.configuration.clone());
    section("Analysis", explanation.analyses.iter().flat_map(analysis).collect());
    section("Next", explanation.next.iter().map(|upcoming| next_line(upcoming, now)).collect());
    let commands = explanation.commands.iter().flat_map(|it| [format!("To {}:", it.to), format!("  {}", it.command)]);
    section("Commands", commands.collect());
    section("Notes", explanation.notes.clone());
    text
}

fn version(Version { revision, hash, role, desired, available, traffic }: &Version) -> String {
    let traffic = traffic.as_ref().map(|share| format!(", {share} of traffic")).unwrap_or_default();
    format!("revision {revision} ({role}, {hash}): {available} of {desired} pods available{traffic}")
}

fn wait_lines(wait: &Wait, now: Time) -> Vec<String> {
    let is_unnamed = |object: &&String| !wait.detail.contains(object.rsplit('/').next().unwrap_or_default());
    let lines = [
        Some(wait.detail.clone()).filter(|detail| !detail.is_empty()),
        wait.object.as_ref().filter(is_unnamed).map(|object| format!("on {object}")),
        wait.since.map(|since| format!("since {}", moment(since, now))),
        wait.until.map(|until| format!("until {}", moment(until, now))),
    ];
    let lines: Vec<_> = lines.into_iter().flatten().collect();
    if lines.is_empty() { vec!["the status has no details".to_owned()] } else { lines }
}

fn next_line(Upcoming { what, not_before }: &Upcoming, now: Time) -> String {
    not_before.map_or_else(|| what.clone(), |time| format!("{what}, not before {}", moment(time, now)))
}

fn analysis(Analysis { object, phase, cancelled, message, metrics }: &Analysis) -> Vec<String> {
    let is_said_below = metrics.iter().any(|metric| !metric.message.is_empty() && message.contains(&metric.message));
    let head = match (cancelled, phase.as_str()) {
        (true, _) => format!("{object} was ended early, and counts for nothing"),
        (false, "") => format!("{object} has not started"),
        (false, phase) if message.is_empty() || is_said_below => format!("{object} is {phase}"),
        (false, phase) => format!("{object} is {phase}: {message}"),
    };
    [head].into_iter().chain(metrics.iter().flat_map(|each| metric(each, *cancelled))).collect()
}

fn metric(metric: &Metric, is_cancelled: bool) -> Vec<String> {
    let shorten = |value: &String| match value.char_indices().nth(LONGEST_VALUE) {
        Some((end, _)) => format!("{}…", value.split_at(end).0),
        None => value.clone(),
    };
    let values: Vec<_> = metric.values.iter().map(shorten).collect();
    let details = [
        ("measured ", &values.join(", ")),
        ("succeeds if ", &metric.success_condition),
        ("fails if ", &metric.failure_condition),
        ("", &metric.message),
        ("asks ", &if metric.phase == AnalysisPhase::Successful { String::new() } else { metric.source.in_words() }),
    ];
    let details = details.into_iter().filter(|(_, text)| !text.is_empty());
    let verdict = if is_cancelled { String::new() } else { format!(" is {}", metric.phase) };
    let head = format!("  metric {}{verdict}{}", metric.name, if metric.dry_run { " (dry run)" } else { "" });
    [head].into_iter().chain(details.map(|(label, text)| format!("    {label}{text}"))).collect()
}
