//! The help: commands by task, and an example before anything else.

use clap::{Arg, ArgAction, Command};

/// Each command's example lacks the program's name.
const TASKS: [(&str, &[&str]); 6] = [
    ("Start", &["demo", "adopt deployment/web", "preflight", "create -f rollout.yaml"]),
    ("Look", &["explain web", "status web --timeout 30m", "get rollout web --watch", "list rollouts -A", "dashboard"]),
    (
        "Steer an update",
        &[
            "set image web app=shop:1.2",
            "promote web",
            "abort web",
            "retry rollout web",
            "undo web",
            "pause web",
            "resume web",
            "restart web",
            "terminate analysisrun web-6d4b-2-1",
        ],
    ),
    (
        "Answer for releases",
        &["approve web --revision 7", "freeze --reason incident", "unfreeze", "history web", "report"],
    ),
    (
        "Check before you ship",
        &[
            "lint k8s/",
            "rehearse -f k8s/",
            "try errors --rollout web",
            "judge --backtest 24h errors --rollout web",
            "notifications trigger run on-rollout-completed web",
        ],
    ),
    ("Run it", &["controller --leader-elect=false", "operator", "completion bash", "version"]),
];
const LAYOUT: &str = "{about-with-newline}\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}";

fn name_in(example: &str) -> &str {
    example.split(' ').next().unwrap_or_default()
}

pub fn arrange(command: Command, program: &str) -> Command {
    let styles = command.get_styles();
    let (header, literal) = (*styles.get_header(), *styles.get_literal());
    let mut overview = format!(
        "{{about}}\n\n{header}Example:{header:#}\n  {program} set image web app=shop:1.2\n  {program} explain web\n\n\
         {{usage-heading}} {{usage}}\n"
    );
    for (task, examples) in TASKS {
        overview += &format!("\n{header}{task}:{header:#}\n");
        for name in examples.iter().map(|example| name_in(example)) {
            let about = command.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default();
            overview += &format!("  {literal}{name:13}{literal:#}  {about}\n");
        }
    }
    overview +=
        &format!("\n`{program} COMMAND --help` has a command's flags, and `{program} help COMMAND` the rare ones too.");
    command.help_template(overview).mut_subcommands(|command| {
        let mut examples = TASKS.iter().flat_map(|(_, examples)| *examples);
        let example = examples.find(|example| name_in(example) == command.get_name());
        let example = example.map(|example| format!("{header}Example:{header:#} {program} {example}"));
        with_brief_help(command).help_template(LAYOUT).before_help(example.unwrap_or_default())
    })
}

/// `--help` is as short as `-h`, which leaves out most of kubectl's connection flags.
fn with_brief_help(command: Command) -> Command {
    let help = Arg::new("help").short('h').long("help").action(ArgAction::HelpShort).help("Print help");
    command.mut_subcommands(with_brief_help).disable_help_flag(true).arg(help.help_heading(None))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::grammar;

    #[test]
    fn every_command_is_under_one_task_with_an_example_that_parses() {
        let examples: Vec<_> = TASKS.iter().flat_map(|(_, examples)| examples.iter().copied()).collect();
        let (mut listed, mut all): (Vec<_>, Vec<_>) = (
            examples.iter().map(|example| name_in(example).to_owned()).collect(),
            grammar().get_subcommands().map(|command| command.get_name().to_owned()).collect(),
        );
        listed.sort();
        all.sort();
        assert_eq!(listed, all);
        for example in examples {
            grammar().try_get_matches_from(format!("t {example}").split(' ')).unwrap_or_else(|error| panic!("{error}"));
        }
    }

    #[test]
    fn the_help_of_a_command_keeps_the_rare_flags_out_of_the_way() {
        let help = |line: &str| grammar().try_get_matches_from(line.split(' ')).unwrap_err().to_string();
        assert!(help("t abort --help").contains("Example: tidegate abort web"));
        assert!(!help("t abort --help").contains("--client-key") && help("t help abort").contains("--client-key"));
    }
}
