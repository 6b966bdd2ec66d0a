//! A picture in words: as a panel for a terminal, or as one line for a log.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use super::picture::{Picture, Version};
use crate::terminal::inert;

const BAR_WIDTH: i64 = 40;
const MOST_DOTS: i64 = 12;
const DIM: Style = Style::new().dimmed();
const CURRENT: Style = Style::new().bold().invert();
pub const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
/// A shade for each version too, for those who see no colours.
const LOOKS: [(Style, &str); 3] =
    [(AnsiColor::Blue.on_default(), "▒"), (AnsiColor::Cyan.on_default(), "█"), (AnsiColor::Magenta.on_default(), "░")];

pub fn painted(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn lines(picture: &Picture) -> Vec<String> {
    let row = |label: &str, content: String| format!("  {} {content}", painted(DIM, format!("{label:<9}")));
    let versions = || picture.versions.iter().zip(LOOKS.into_iter().cycle());
    let bar =
        versions().map(|(version, (style, shade))| painted(style, repeat(shade, version.traffic * BAR_WIDTH / 100)));
    let mut lines = vec![
        String::new(),
        row("Traffic", format!("{}  {}", bar.collect::<String>(), traffic(picture))),
        row("Replicas", picture.replicas.to_string()),
    ];
    for (index, (version, (style, _))) in versions().enumerate() {
        lines.push(row(if index == 0 { "Pods" } else { "" }, pods(picture, version, style)));
    }
    lines.extend([row("Steps", steps(picture)), row("Analysis", analysis(picture)), row("Waiting", waiting(picture))]);
    lines
}

/// Leaves out what changes by the second, so that a log gets a line only when something has happened.
pub fn gist(picture: &Picture) -> String {
    let reason = picture.waiting.as_ref().map(|waiting| waiting.reason);
    format!("{} {:?} {reason:?} {}", traffic(picture), picture.step(), picture.replicas)
}

pub fn line(picture: &Picture) -> String {
    let with_pods = picture.versions.iter().filter(|version| version.desired + version.available > 0);
    let pods: Vec<_> = with_pods.map(|it| format!("{} {}/{}", inert(&it.name), it.available, it.desired)).collect();
    let parts = [
        Some(format!("traffic {}", traffic(picture))),
        Some(format!("replicas {}", picture.replicas)),
        (!pods.is_empty()).then(|| format!("pods {}", pods.join(", "))),
        picture.step().map(|index| format!("step {}/{}", index + 1, picture.steps.len())),
        picture.waiting.is_some().then(|| format!("waiting: {}", waiting(picture))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" | ")
}

fn traffic(picture: &Picture) -> String {
    let serving = picture.versions.iter().filter(|version| version.traffic > 0);
    let shares: Vec<_> = serving.map(|version| format!("{} {}%", inert(&version.name), version.traffic)).collect();
    if shares.is_empty() { "none".to_owned() } else { shares.join(", ") }
}

fn pods(picture: &Picture, version: &Version, style: Style) -> String {
    let role = match picture.target() {
        _ if picture.is_stable(version) => "stable",
        Some(target) if target.hash == version.hash && picture.status.abort => "aborted",
        Some(target) if target.hash == version.hash => "canary",
        _ => "old",
    };
    let available = version.available.min(MOST_DOTS);
    let dots = repeat("●", available) + &repeat("○", version.desired.min(MOST_DOTS) - available);
    let dots = painted(style, format!("{} {dots:<width$}", inert(&version.name), width = MOST_DOTS as usize));
    format!("{dots} {:>2}/{:<2} {}", version.available, version.desired, painted(DIM, role))
}

fn steps(picture: &Picture) -> String {
    let step = |(index, name): (usize, &String)| match picture.step() {
        Some(current) if index == current => painted(CURRENT, format!("[{name}]")),
        Some(current) if index < current => painted(GOOD, name),
        _ => painted(DIM, name),
    };
    picture.steps.iter().enumerate().map(step).collect::<Vec<_>>().join(" › ")
}

fn analysis(picture: &Picture) -> String {
    match picture.target().filter(|target| !target.measurements.is_empty()) {
        Some(target) => format!("success rate {}", measurements(target)),
        None => painted(DIM, "-"),
    }
}

pub fn measurements(version: &Version) -> String {
    let each = version.measurements.iter().map(|measurement| {
        let (style, mark) = if measurement.passed { (GOOD, '✓') } else { (BAD, '✗') };
        painted(style, format!("{:.1}% {mark}", measurement.percent))
    });
    each.collect::<Vec<_>>().join("  ")
}

fn waiting(picture: &Picture) -> String {
    match &picture.waiting {
        Some(waiting) => format!("{}: {}", waiting.reason.as_str(), inert(&waiting.text)),
        None => painted(DIM, "-"),
    }
}

fn repeat(text: &str, count: i64) -> String {
    text.repeat(usize::try_from(count).unwrap_or(0))
}
