//! The `tidegate` binary.

mod adopt;
mod cli;
mod commands;
mod controller;
mod dashboard;
mod demo;
mod explain;
mod judge;
mod lint;
mod logging;
mod notifications;
mod operator;
mod preflight;
mod rehearse;
mod signals;
mod signing;
mod terminal;
mod trial;

use std::process::ExitCode;

use tokio::runtime::{Builder, Runtime};

/// Allocating is a fifth of the controller's work under glibc's allocator, and musl's is slower still.
/// `.cargo/config.toml` has its settings.
#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

fn main() -> ExitCode {
    let command = commands::parse();
    let outcome = match runtime_for(&command) {
        Ok(runtime) => {
            let outcome = runtime.block_on(command.run());
            // A name lookup that hangs must not keep the process alive.
            runtime.shutdown_background();
            outcome
        }
        Err(error) => Err(error.into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", one_line(&error));
            if error.is::<preflight::NeedsAttention>() { ExitCode::from(3) } else { commands::exit_code(&error) }
        }
    }
}

fn runtime_for(command: &cli::Command) -> std::io::Result<Runtime> {
    match command {
        cli::Command::Controller(_) => tidegate_cluster::runtime(),
        // Few threads, whatever the size of the node: each one costs a malloc arena.
        _ => Builder::new_multi_thread().worker_threads(2).enable_all().build(),
    }
}

/// The error and its causes. Some errors quote their cause, which is then not said twice.
fn one_line(error: &anyhow::Error) -> String {
    let mut line = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !line.contains(&cause) {
            line = format!("{line}: {cause}");
        }
    }
    terminal::inert(&line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_one_line_with_each_cause_once() {
        let error = anyhow::anyhow!("no\nsuch file").context("cannot read: no\nsuch file").context("cannot start");
        assert_eq!(one_line(&error), "cannot start: cannot read: no such file");
    }
}
