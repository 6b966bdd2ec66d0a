//! `tidegate lint`: reads the files, and prints what `tidegate_lint` finds in them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use anyhow::bail;
use clap::Args;
use clap::builder::PossibleValuesParser;
use serde_json::json;
use tidegate_lint::{Finding, Rule, Severity, lint};
use tidegate_manifests::is_ours;

use crate::commands::{Connection, Output, print};
use crate::terminal::inert;

#[derive(Args)]
pub struct Options {
    /// Files or folders of manifests, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "filename")]
    files: Vec<PathBuf>,

    /// The same, as kubectl takes them
    #[arg(short, long, value_name = "FILE", num_args = 1..)]
    filename: Vec<PathBuf>,

    /// Fail on warnings too, and on input that has nothing to check
    #[arg(long)]
    strict: bool,

    /// Leave out the warnings of these rules; may be repeated
    #[arg(long, value_name = "RULE,...", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Rule::WARNINGS.map(Rule::name)))]
    ignore: Vec<String>,

    #[command(flatten)]
    output: Output,

    // For wrappers that add these flags to every command.
    #[command(flatten)]
    _connection: Connection,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let input = tidegate_manifests::read_each(&[&options.files[..], &options.filename].concat());
    let mut kinds = BTreeMap::<String, usize>::new();
    input.iter().flatten().filter(|it| is_ours(it)).for_each(|it| *kinds.entry(it.kind().to_owned()).or_default() += 1);
    let checked = kinds.values().sum::<usize>();
    let mut findings = lint(input);
    findings.retain(|finding| !options.ignore.iter().any(|name| name == finding.rule.name()));
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    let warnings = findings.len() - errors;

    let summary = json!({"checked": checked, "errors": errors, "warnings": warnings, "findings": findings});
    let text = options.output.render(&summary, || findings.iter().map(render).collect::<Vec<_>>().join("\n"))?;
    if !text.is_empty() {
        print(&text)?;
    }
    if errors > 0 || (options.strict && warnings > 0) {
        bail!("found {} and {}", counted(errors, "error"), counted(warnings, "warning"));
    }
    // A renderer that fails in a pipe leaves empty input, which must not look like a pass.
    const NOTHING: &str = "the input has no Rollout, Experiment, AnalysisRun or analysis template";
    match (checked, options.strict) {
        (0, true) => bail!(NOTHING),
        (0, false) => eprintln!("warning: {NOTHING}"),
        _ if text.is_empty() => {
            let kinds: Vec<_> = kinds.iter().map(|(kind, count)| format!("{kind} ({count})")).collect();
            eprintln!("No errors and no warnings in: {}", inert(&kinds.join(", ")));
        }
        _ => {}
    }
    Ok(())
}

/// As compilers write it, so that editors can jump there.
fn render(finding: &Finding) -> String {
    let Finding { severity, .. } = finding;
    let colour = if *severity == Severity::Error { AnsiColor::Red } else { AnsiColor::Yellow };
    let (style, dim) = (colour.on_default().bold(), Style::new().dimmed());
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    let field = if finding.field.is_empty() { String::new() } else { format!("{}: ", inert(&finding.field)) };
    let [file, message, fix] = [&finding.file, &finding.message, &finding.fix].map(|text| inert(text));
    let rule = finding.rule.name();
    format!("{file}{line}: {style}{severity}{style:#}: {field}{message} {dim}[{rule}]{dim:#}\n  fix: {fix}")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
