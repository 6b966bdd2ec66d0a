//! Reads the command line as kubectl's plugins do, under whichever name the binary has.

use std::ffi::OsString;
use std::path::Path;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, Args, Command, CommandFactory, FromArgMatches};

use super::{Connection, completion, habits, help};
use crate::cli;

/// The name of the file that was run, if it is one that kubectl finds as a plugin.
pub fn program() -> &'static str {
    let path = std::env::args_os().next().unwrap_or_default();
    let names = ["kubectl-argo-rollouts", "kubectl-tidegate"];
    names.into_iter().find(|name| Path::new(&path).file_stem().is_some_and(|stem| stem == *name)).unwrap_or("tidegate")
}

pub fn grammar() -> Command {
    help::arrange(with_go_flags(cli::Command::command()), &program().replace('-', " ")).args_override_self(true)
}

/// Exits after help, a completion or a usage error. The last has the code 1, like any other error.
pub fn parse() -> cli::Command {
    completion::answer_if_asked();
    parse_from(std::env::args_os().collect()).unwrap_or_else(|error| {
        // There is nowhere left to report a failure to print.
        let _ = error.print();
        std::process::exit(error.use_stderr().into())
    })
}

fn parse_from(words: Vec<OsString>) -> Result<cli::Command, clap::Error> {
    let grammar = grammar().bin_name(program().replace('-', " "));
    let words = connection_after_command(&grammar, habits::rewrite(&grammar, words));
    cli::Command::from_arg_matches(&grammar.try_get_matches_from(words)?)
}

/// In Go every switch also takes `=true` and `=false`.
fn with_go_flags(command: Command) -> Command {
    command.mut_subcommands(with_go_flags).mut_args(|arg| match arg.get_action() {
        ArgAction::SetTrue => arg
            .action(ArgAction::Set)
            .value_parser(BoolishValueParser::new())
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .default_value("false")
            .value_name("BOOL")
            .hide_default_value(true)
            .hide_possible_values(true),
        _ => arg,
    })
}

pub fn connection_grammar() -> Command {
    with_go_flags(Connection::augment_args(Command::new("tidegate"))).args_override_self(true)
}

/// How many words the connection flag that starts with this word takes up, if it is one.
pub fn connection_flag_length(flags: &Command, word: &OsString) -> Option<usize> {
    let word = word.to_str()?;
    flags.get_arguments().find_map(|arg: &Arg| {
        let long = arg.get_long().and_then(|long| word.strip_prefix("--")?.strip_prefix(long));
        let long = long.filter(|rest| rest.is_empty() || rest.starts_with('='));
        let rest = long.or_else(|| word.strip_prefix('-')?.strip_prefix(arg.get_short()?))?;
        Some(if rest.is_empty() && !arg.is_require_equals_set() { 2 } else { 1 })
    })
}

/// `-n shop get rollout web` becomes `get rollout -n shop web`, since only the last subcommand declares those flags.
pub fn connection_after_command(mut command: &Command, words: Vec<OsString>) -> Vec<OsString> {
    let (flags, mut words) = (connection_grammar(), words.into_iter().peekable());
    let (mut path, mut moved) = (Vec::from_iter(words.next()), Vec::new());
    while let Some(word) = words.peek().filter(|_| command.has_subcommands()) {
        if let Some(length) = connection_flag_length(&flags, word) {
            moved.extend(words.by_ref().take(length));
        } else if let Some(subcommand) = command.find_subcommand(word) {
            command = subcommand;
            path.extend(words.next());
        } else {
            break;
        }
    }
    // Where the subcommand is missing or misspelt, the error is to be about that.
    moved.retain(|_| !command.is_subcommand_required_set());
    path.into_iter().chain(moved).chain(words).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<OsString> {
        line.split(' ').map(OsString::from).collect()
    }

    #[test]
    fn connection_flags_may_come_before_any_subcommand() {
        let moved = connection_after_command(&grammar(), words("t -n get --as=me get -v3 ro web -w"));
        assert_eq!(moved, words("t get ro -n get --as=me -v3 web -w"));
    }

    #[test]
    fn flags_take_the_forms_that_go_gives_them() {
        grammar().debug_assert();
        for line in ["t status web -w=false -t 5m", "t list ro -Aw", "t promote --full=true web -n a -n b"] {
            parse_from(words(line)).map_err(|error| error.to_string()).unwrap();
        }
    }

    #[test]
    fn a_command_for_many_rollouts_needs_exactly_one_way_to_name_them() {
        for line in ["t abort", "t abort web --all", "t abort --all -l a=b", "t abort --selector=", "t promote a b"] {
            assert!(parse_from(words(line)).is_err(), "{line}");
        }
    }
}
