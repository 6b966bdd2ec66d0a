//! The commands that steer an update.

use std::time::{Duration, SystemTime};

use anyhow::{bail, ensure};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};
use tidegate_api::delivery::MemberState;
use tidegate_api::duration::{self, DurationError};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::rollout::Rollout;
use tidegate_api::time::Time;
use tidegate_cluster::{ApiPath, Client};
use tidegate_operations::actions::{self, Outcome, Promotion};
use tidegate_operations::{Error, read};

use super::connection::Session;
use super::output::{print_aside, say, warn};
use super::{Connection, live_names, selection};
use crate::terminal::inert;

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Selection {
    /// The Rollout's name
    #[arg(value_name = "NAME", add = live_names(Kind::Rollout))]
    names: Vec<String>,
    /// Every Rollout in the namespace that matches this label query
    #[arg(short = 'l', long, value_name = "QUERY", value_parser = NonEmptyStringValueParser::new())]
    selector: Option<String>,
    /// Every Rollout in the namespace
    #[arg(long)]
    all: bool,
}

#[derive(Args)]
pub struct Rollouts {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Args)]
#[command(mut_arg("names", |names| names.num_args(1).action(clap::ArgAction::Set)))]
pub struct Promote {
    /// Skip every remaining step, pause and analysis
    #[arg(long)]
    full: bool,
    /// Accept a step's inconclusive result, and go on with the next step
    #[arg(long, conflicts_with = "full")]
    accept: bool,
    /// Do nothing unless this is the revision under way
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["selector", "all"])]
    revision: Option<i64>,
    #[arg(short = 'c', long, hide = true)]
    skip_current_step: bool,
    #[arg(short = 'a', long, hide = true)]
    skip_all_steps: bool,
    #[command(flatten)]
    rollouts: Rollouts,
}

#[derive(Args)]
#[command(mut_arg("names", |names| names.num_args(1).action(clap::ArgAction::Set)))]
pub struct Restart {
    /// How long from now, such as 30s or 1h
    #[arg(short = 'i', long = "in", value_name = "DURATION", default_value = "0s", value_parser = as_typed)]
    delay: (String, Duration),
    #[command(flatten)]
    rollouts: Rollouts,
}

fn as_typed(text: &str) -> Result<(String, Duration), DurationError> {
    let text = if text.is_empty() { "0s" } else { text };
    Ok((text.to_owned(), duration::parse(text)?))
}

#[derive(Args)]
pub struct Named {
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Subcommand)]
pub enum Retry {
    /// Start an aborted update again from its first step, or run an inconclusive check again
    #[command(aliases = ["ro", "rollouts"], mut_arg("names", |names| names.add(live_names(Kind::Rollout))))]
    Rollout(Named),
    /// Run an Experiment again
    #[command(aliases = ["exp", "experiments"], mut_arg("names", |names| names.add(live_names(Kind::Experiment))))]
    Experiment(Named),
}

#[derive(Subcommand)]
pub enum Terminate {
    /// End an AnalysisRun with what it has measured so far
    #[command(aliases = ["ar", "analysisruns"], mut_arg("names", |names| names.add(live_names(Kind::AnalysisRun))))]
    Analysisrun(Named),
    /// End an Experiment and remove its pods
    #[command(aliases = ["exp", "experiments"], mut_arg("names", |names| names.add(live_names(Kind::Experiment))))]
    Experiment(Named),
}

pub async fn promote(options: Promote) -> anyhow::Result<()> {
    let (promotion, done) = match (options.skip_current_step, options.skip_all_steps, options.full) {
        (true, true, _) => bail!("cannot use --skip-current-step and --skip-all-steps at the same time"),
        (true, ..) => (Promotion::SkipCurrentStep, "promoted"),
        (_, true, _) => (Promotion::SkipAllSteps, "promoted"),
        (.., true) => (Promotion::Full, "fully promoted"),
        _ if options.accept => (Promotion::Accept, "promoted"),
        _ => (Promotion::Next, "promoted"),
    };
    if options.skip_current_step || options.skip_all_steps {
        warn("--skip-current-step and --skip-all-steps are deprecated; use promote, or promote --full");
    }
    let promote = async |client: &Client, key: &Key| {
        let Some(wanted) = options.revision else { return actions::promote(client, key, promotion).await };
        let outcome = actions::promote_if(client, key, promotion, |now| now.revision() == wanted).await;
        outcome.map_err(|error| match error.code {
            409 => Error { message: format!("{error}; only revision {wanted} was to be promoted"), ..error },
            _ => error,
        })
    };
    options.rollouts.each_of(done, Aborted::StopsAll, promote).await
}

pub async fn abort(rollouts: Rollouts) -> anyhow::Result<()> {
    rollouts.each("aborted", actions::abort).await
}

pub async fn pause(rollouts: Rollouts) -> anyhow::Result<()> {
    rollouts.each("paused", actions::pause).await
}

pub async fn resume(rollouts: Rollouts) -> anyhow::Result<()> {
    rollouts.each("resumed", actions::resume).await
}

pub async fn restart(Restart { delay: (text, delay), rollouts }: Restart) -> anyhow::Result<()> {
    let at = Time::from(SystemTime::now()) + delay;
    rollouts.each(&format!("restarts in {text}"), async |client, key| actions::restart(client, key, at).await).await
}

pub async fn retry(command: Retry) -> anyhow::Result<()> {
    match command {
        Retry::Rollout(named) => named.each(Kind::Rollout, "retried", actions::retry).await,
        Retry::Experiment(named) => named.each(Kind::Experiment, "retried", actions::retry).await,
    }
}

pub async fn terminate(command: Terminate) -> anyhow::Result<()> {
    match command {
        Terminate::Analysisrun(named) => named.each(Kind::AnalysisRun, "terminated", actions::terminate).await,
        Terminate::Experiment(named) => named.each(Kind::Experiment, "terminated", actions::terminate).await,
    }
}

trait Action: AsyncFn(&Client, &Key) -> Result<Outcome, Error> {}

impl<F: AsyncFn(&Client, &Key) -> Result<Outcome, Error>> Action for F {}

impl Named {
    /// Stops at the first failure.
    async fn each(self, kind: Kind, done: &str, action: impl Action) -> anyhow::Result<()> {
        let session = self.connection.open().await?;
        for name in &self.names {
            perform(&session, &session.key(kind, name), done, &action).await?;
        }
        Ok(())
    }
}

/// What an aborted Rollout among those that a query finds does to the command.
#[derive(PartialEq)]
enum Aborted {
    Irrelevant,
    StopsAll,
}

impl Rollouts {
    async fn each(self, done: &str, action: impl Action) -> anyhow::Result<()> {
        self.each_of(done, Aborted::Irrelevant, action).await
    }

    /// Among those that a query finds, one failure does not spare the rest.
    async fn each_of(self, done: &str, aborted: Aborted, action: impl Action) -> anyhow::Result<()> {
        let Self { selection: Selection { names, selector, all }, connection } = self;
        if !names.is_empty() {
            return Named { names, connection }.each(Kind::Rollout, done, action).await;
        }
        let selector = selector.unwrap_or_default();
        ensure!(all || !selector.trim().is_empty(), "name a Rollout, or pass a label query with -l, or --all");
        let session = connection.open().await?;
        let names = selection::matching(&session, &selector).await?;
        if aborted == Aborted::StopsAll && !all {
            let path = ApiPath::collection(Kind::Rollout, &session.namespace).labelled(&selector);
            let found = read::list::<Rollout>(&session.client, &path)
                .await
                .map_err(|it| read::list_error(Kind::Rollout, &it))?;
            if let Some(rollout) = found.iter().find(|it| MemberState::of(Some(it)) == MemberState::Aborted) {
                bail!(
                    "{} is aborted, so none was {done}; retry or undo it, or promote the others by name",
                    rollout.metadata.name
                );
            }
        }
        let mut failures = 0;
        for name in &names {
            if let Err(error) = perform(&session, &session.key(Kind::Rollout, name), done, &action).await {
                print_aside(&inert(&format!("error: {name}: {error}")));
                failures += 1;
            }
        }
        ensure!(failures == 0, "it failed for {failures} of {} Rollouts", names.len());
        Ok(())
    }
}

async fn perform(session: &Session, key: &Key, done: &str, action: &impl Action) -> anyhow::Result<()> {
    let noun = if key.kind == Kind::AnalysisRun { "analysisRun".to_owned() } else { key.kind.name().to_lowercase() };
    match action(&session.client, key).await?.unchanged {
        None => say(&format!("{noun} '{}' {done}", key.name))?,
        Some(why) => say(&format!("{noun} '{}' unchanged: {why}", key.name))?,
    }
    Ok(())
}
