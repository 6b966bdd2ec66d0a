//! A rehearsal as people read it.

use tidegate_rehearse::{Outcome, Pods, Rehearsal, Row};

use crate::terminal::inert;

pub fn render(rehearsal: &Rehearsal) -> String {
    let strategy = match (rehearsal.strategy, rehearsal.is_steered) {
        ("canary", true) => "canary through a traffic router",
        ("canary", false) => "canary by pod count",
        _ => "blue-green",
    };
    let mut lines =
        vec![format!("Rollout {}: {strategy}, {}", rehearsal.rollout, counted(rehearsal.replicas, "replica"))];
    if !rehearsal.stand_ins.is_empty() {
        lines.push(format!("Not in the files, so stood in for: {}", rehearsal.stand_ins.join(", ")));
    }
    lines.extend(rehearsal.notes.iter().map(|note| format!("Note: {note}")));
    lines.extend(rehearsal.warnings.iter().map(|warning| format!("Warning: {warning}")));
    for part in [table(rehearsal), summary(rehearsal)] {
        lines.push(String::new());
        lines.extend(part);
    }
    lines.iter().map(|line| inert(line) + "\n").collect()
}

fn table(rehearsal: &Rehearsal) -> Vec<String> {
    let rows = &rehearsal.timeline;
    let pods = |pods: Pods| format!("{}/{}", pods.available, pods.desired);
    let column = |title: &str, cell: &dyn Fn(&Row) -> String| -> Vec<String> {
        let cells: Vec<String> = [title.to_owned()].into_iter().chain(rows.iter().map(cell)).collect();
        let width = cells.iter().map(String::len).max().unwrap_or(0) + 2;
        cells.iter().map(|cell| format!("{cell:width$}")).collect()
    };
    let mut columns = vec![column("TIME", &|row| span(row.seconds))];
    if rehearsal.steps > 0 {
        columns.push(column("STEP", &|row| format!("{}/{}", row.step.unwrap_or(0), rehearsal.steps)));
    }
    columns.push(column("NEW TRAFFIC", &|row| format!("{}%", row.new_percent)));
    columns.push(column("OLD PODS", &|row| pods(row.old)));
    columns.push(column("NEW PODS", &|row| pods(row.new)));
    if rows.iter().any(|row| row.experiment.desired > 0) {
        columns.push(column("EXPERIMENT", &|row| pods(row.experiment)));
    }
    columns.push(column("EVENTS", &|row| row.events.join("; ")));
    (0..=rows.len())
        .map(|line| columns.iter().filter_map(|cells| cells.get(line).map(String::as_str)).collect())
        .collect()
}

fn summary(rehearsal: &Rehearsal) -> Vec<String> {
    let outcome = match rehearsal.outcome {
        Outcome::Promoted => "promoted".to_owned(),
        Outcome::Aborted => format!("aborted ({})", rehearsal.message),
        Outcome::Stalled => format!("stalled until a user aborts ({})", rehearsal.message),
        Outcome::NeverFinishes => format!("never finishes ({})", rehearsal.message),
    };
    let pauses = match rehearsal.manual_pauses {
        0 => String::new(),
        count => format!(", with {}", counted(count, "manual pause")),
    };
    let is_unchecked = rehearsal.outcome == Outcome::Promoted && rehearsal.analyses_passed == 0;
    let unchecked = if is_unchecked { " (no analysis checked it)" } else { "" };
    vec![
        format!("Outcome:                   {outcome}"),
        format!("Duration:                  {}{pauses}", span(rehearsal.duration_seconds)),
        format!("Peak pods:                 {}", rehearsal.peak_pods),
        format!("Largest unverified share:  {}%{unchecked}", rehearsal.largest_unverified_percent),
    ]
}

fn counted(count: impl ToString, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// To the second, as a manifest would write it: `26h5s`.
fn span(seconds: u64) -> String {
    let units = [(seconds / 3600, 'h'), (seconds / 60 % 60, 'm'), (seconds % 60, 's')];
    let text: String =
        units.iter().filter(|(count, _)| *count > 0).map(|(count, unit)| format!("{count}{unit}")).collect();
    if text.is_empty() { "0s".to_owned() } else { text }
}
