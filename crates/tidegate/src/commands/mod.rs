//! The commands of Argo Rollouts' kubectl plugin, and ours of that sort. What they do to a cluster is in `tidegate_operations`.

mod account;
mod act;
mod approve;
mod completion;
mod connection;
mod create;
mod create_run;
mod follow;
mod freeze;
mod get;
mod habits;
mod help;
mod history;
mod invocation;
mod layout;
mod list;
mod output;
mod period;
mod releases;
mod report;
mod revise;
mod selection;
mod status;
mod tree;
mod verdict;
mod version;

use clap::Subcommand;

pub use self::completion::live_names;
pub use self::connection::{Connection, KubectlFlags, Session};
#[cfg(test)]
pub use self::invocation::grammar;
pub use self::invocation::parse;
pub use self::layout::{heading, table};
pub use self::output::{Output, print, say, warn};
pub use self::status::exit_code;

#[derive(Subcommand)]
pub enum Command {
    /// Wait until a Rollout is Healthy, and fail if it is Degraded
    Status(status::Options),
    /// Show a Rollout or an Experiment with all that belongs to it
    #[command(subcommand)]
    Get(get::Command),
    /// List Rollouts or Experiments
    #[command(subcommand)]
    List(list::Command),
    /// List a Rollout's revisions, or say who released what, when, and on which evidence
    History(history::Options),
    /// Give the deployment frequency, the failure rate and the time to recover
    Report(report::Options),
    /// Show what a revision changes and the evidence so far, and approve it in your name
    Approve(approve::Options),
    /// Hold every update in a namespace or the cluster
    Freeze(freeze::FreezeOptions),
    /// Lift what `freeze` has set
    Unfreeze(freeze::Scope),
    /// Move an update past its pause or its present step; after `pause`, only resume it
    Promote(act::Promote),
    /// Stop an update and send all traffic back to the stable version
    Abort(act::Rollouts),
    /// Hold a Rollout where it is, until it is resumed
    Pause(act::Rollouts),
    /// Let a paused Rollout go on, without skipping or approving anything
    Resume(act::Rollouts),
    /// Try an aborted update, an inconclusive check or a finished Experiment again
    #[command(subcommand)]
    Retry(act::Retry),
    /// Replace a Rollout's pods, within its availability budget
    Restart(act::Restart),
    /// End an AnalysisRun or an Experiment early
    #[command(subcommand)]
    Terminate(act::Terminate),
    /// Go back to an earlier revision
    #[command(alias = "rollback")]
    Undo(revise::UndoOptions),
    /// Change a Rollout's pod template
    #[command(subcommand)]
    Set(revise::Set),
    /// Create Rollouts, Experiments, AnalysisRuns or templates from files
    Create(Box<create::Options>),
    /// Print the version
    Version(version::Options),
    /// Print the script that completes commands and live names in a shell
    Completion(completion::Options),
}

impl Command {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Status(options) => status::run(options).await,
            Self::Get(command) => get::run(command).await,
            Self::List(command) => list::run(command).await,
            Self::History(options) => history::run(options).await,
            Self::Report(options) => report::run(options).await,
            Self::Approve(options) => approve::run(options).await,
            Self::Freeze(options) => freeze::freeze(options).await,
            Self::Unfreeze(scope) => freeze::unfreeze(scope).await,
            Self::Promote(options) => act::promote(options).await,
            Self::Abort(rollouts) => act::abort(rollouts).await,
            Self::Pause(rollouts) => act::pause(rollouts).await,
            Self::Resume(rollouts) => act::resume(rollouts).await,
            Self::Retry(command) => act::retry(command).await,
            Self::Restart(options) => act::restart(options).await,
            Self::Terminate(command) => act::terminate(command).await,
            Self::Undo(options) => revise::undo(options).await,
            Self::Set(command) => revise::set(command).await,
            Self::Create(options) => create::run(*options).await,
            Self::Version(options) => version::run(&options),
            Self::Completion(options) => completion::print_script(&options),
        }
    }
}
