//! What was asked, what came back, and the verdict.

use std::collections::BTreeMap;

use anstyle::AnsiColor;
use anyhow::ensure;
use serde::Serialize;
use tidegate_api::analysis::{AnalysisPhase, Measurement};
use tidegate_core::analysis::{MAX_TEXT_BYTES, Trial};
use tidegate_operations::explain::Source;

use crate::terminal::inert;

const SKIPPED: &str = "Skipped";

#[derive(Serialize)]
pub struct Report {
    pub template: String,
    pub metrics: Vec<Tried>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tried {
    name: String,
    provider: String,
    /// An argument from a Secret stays a placeholder.
    query: String,
    success_condition: String,
    failure_condition: String,
    phase: &'static str,
    value: String,
    message: String,
    metadata: BTreeMap<String, String>,
    dry_run: bool,
}

impl Tried {
    /// `None` for a metric that cannot be measured from here.
    pub fn new(trial: &Trial<'_>, measurement: Option<Measurement>) -> Self {
        let metric = trial.metric();
        let phase = measurement.as_ref().map_or(SKIPPED, |measurement| measurement.phase.as_str());
        let skipped = || Measurement { message: "it runs only under the controller".into(), ..Measurement::default() };
        let Measurement { value, message, metadata, .. } = measurement.unwrap_or_else(skipped);
        let Source { provider, query, .. } = Source::of(metric);
        Self {
            name: metric.name.clone(),
            provider,
            query,
            success_condition: metric.success_condition.clone(),
            failure_condition: metric.failure_condition.clone(),
            phase,
            value,
            message,
            metadata,
            dry_run: trial.is_dry_run(),
        }
    }

    fn is_pass(&self) -> bool {
        self.phase == AnalysisPhase::Successful.as_str()
    }

    fn text(&self) -> String {
        let colour = match self.phase {
            _ if self.is_pass() => AnsiColor::Green,
            SKIPPED | "Inconclusive" => AnsiColor::Yellow,
            _ => AnsiColor::Red,
        };
        let (style, remark) = (colour.on_default().bold(), if self.dry_run { ", dry run" } else { "" });
        let mut text = format!("{} ({}{remark})", inert(&self.name), self.provider);
        let fields = [
            ("query", &self.query),
            ("success if", &self.success_condition),
            ("failure if", &self.failure_condition),
            ("value", &self.value),
            ("message", &self.message),
        ];
        for (label, content) in fields.into_iter().chain(self.metadata.iter().map(|(key, content)| (&**key, content))) {
            let shown = &content[..content.floor_char_boundary(MAX_TEXT_BYTES)];
            let shown =
                if shown.len() < content.len() { &format!("{shown}... (-o json has all of it)") } else { shown };
            for (number, line) in shown.trim().lines().enumerate() {
                text += &format!("\n  {:10}  {}", if number == 0 { label } else { "" }, inert(line));
            }
        }
        format!("{text}\n  verdict     {style}{}{style:#}", self.phase)
    }
}

impl Report {
    pub fn text(&self) -> String {
        let warnings = self.warnings.iter().map(|warning| format!("warning: {}", inert(warning)));
        self.metrics.iter().map(Tried::text).chain(warnings).collect::<Vec<_>>().join("\n\n")
    }

    pub fn verdict(&self) -> anyhow::Result<()> {
        let bad = self.metrics.iter().filter(|metric| !(metric.is_pass() || metric.dry_run || metric.phase == SKIPPED));
        let bad: Vec<_> = bad.map(|metric| format!("{} is {}", metric.name, metric.phase)).collect();
        ensure!(bad.is_empty(), "not every measurement passed: {}", bad.join(", "));
        Ok(())
    }
}
