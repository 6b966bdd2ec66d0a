//! `get rollout` and `get experiment`.

use std::io::{IsTerminal, Write};
use std::time::{Duration, SystemTime};

use anyhow::Context;
use clap::{Args, Subcommand};
use serde::Serialize;
use tidegate_api::kind::{Key, Kind};
use tidegate_cluster::Client;
use tidegate_operations::info::{ExperimentInfo, RolloutInfo};
use tidegate_operations::{Objects, Subject, load_with_steering};

use super::account::Account;
use super::follow::Follower;
use super::output::warn;
use super::{Connection, Output, live_names, print, tree};

const CLEAR_SCREEN: &[u8] = b"\x1b[H\x1b[2J";
/// Keeps the ages on a terminal ticking.
const REDRAW: Duration = Duration::from_secs(1);
/// Keeps a burst of changes from flickering.
const SHORTEST_FRAME: Duration = Duration::from_millis(200);

#[derive(Subcommand)]
pub enum Command {
    /// Show a Rollout with its revisions, pods, Experiments and AnalysisRuns
    #[command(aliases = ["ro", "rollouts"], mut_arg("name", |name| name.add(live_names(Kind::Rollout))))]
    Rollout(Options),
    /// Show an Experiment with its pods and AnalysisRuns
    #[command(aliases = ["exp", "experiments"], mut_arg("name", |name| name.add(live_names(Kind::Experiment))))]
    Experiment(Options),
}

#[derive(Args)]
pub struct Options {
    name: String,
    /// With --watch, stop after this long; 0 is never
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    timeout_seconds: u32,
    #[command(flatten)]
    display: Display,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Args)]
pub struct Display {
    /// Go on, and show each change
    #[arg(short, long)]
    pub watch: bool,
    /// Use no colour, even on a terminal
    #[arg(long)]
    no_color: bool,
}

#[derive(PartialEq, Serialize)]
#[serde(untagged)]
enum View {
    Rollout {
        #[serde(flatten)]
        info: Box<RolloutInfo>,
        #[serde(skip)]
        account: Account,
    },
    Experiment(Box<ExperimentInfo>),
}

impl View {
    fn of(key: &Key, objects: &Objects) -> anyhow::Result<Self> {
        let view = match key.kind {
            Kind::Rollout => objects.rollouts.first().map(|it| Self::Rollout {
                info: RolloutInfo::of(it, objects).into(),
                account: Account::of(it, objects),
            }),
            _ => objects.experiments.first().map(|it| Self::Experiment(ExperimentInfo::of(it, objects).into())),
        };
        view.with_context(|| format!("{key} not found"))
    }

    fn text(&self) -> String {
        match self {
            Self::Rollout { info, account } => tree::rollout(info, account, SystemTime::now().into()),
            Self::Experiment(info) => tree::experiment(info, SystemTime::now().into()),
        }
    }
}

pub async fn run(command: Command) -> anyhow::Result<()> {
    let (kind, options) = match command {
        Command::Rollout(options) => (Kind::Rollout, options),
        Command::Experiment(options) => (Kind::Experiment, options),
    };
    let session = options.connection.open().await?;
    let key = session.key(kind, &options.name);
    let shown = options.display.show(&session.client, &key, &options.output);
    if options.timeout_seconds == 0 || !options.display.watch {
        return shown.await;
    }
    tokio::time::timeout(Duration::from_secs(options.timeout_seconds.into()), shown).await.unwrap_or(Ok(()))
}

impl Display {
    pub async fn show(&self, client: &Client, key: &Key, output: &Output) -> anyhow::Result<()> {
        if self.no_color {
            anstream::ColorChoice::Never.write_global();
        }
        if self.watch {
            return follow(Follower::new(client, Subject::Tree(key.clone())), key, output).await;
        }
        let objects = load_with_steering(client, &Subject::Tree(key.clone())).await?;
        let view = View::of(key, &objects)?;
        print(&output.render(&view, || view.text())?)?;
        objects.gaps.iter().for_each(|gap| warn(gap));
        Ok(())
    }
}

/// A terminal is redrawn. Anything else gets one more frame for each change.
async fn follow(mut follower: Follower, key: &Key, output: &Output) -> anyhow::Result<()> {
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    let redraws = std::io::stdout().is_terminal() && !is_dumb && !output.is_json();
    let (mut objects, mut shown) = (follower.next().await?, None);
    loop {
        let view = View::of(key, &objects)?;
        if redraws {
            std::io::stdout().write_all(CLEAR_SCREEN)?;
        }
        if redraws || shown.as_ref() != Some(&view) {
            if !print(&output.render_line(&view, || view.text() + "\n")?)? {
                return Ok(());
            }
            objects.gaps.iter().for_each(|gap| warn(gap));
            tokio::time::sleep(SHORTEST_FRAME).await;
        }
        shown = Some(view);
        if let Ok(next) = tokio::time::timeout(REDRAW, follower.next()).await {
            objects = next?;
        } else if follower.is_interrupted() {
            // The warning stays on the screen, and the stale frame does not pass for a live one.
            objects = follower.next().await?;
        }
    }
}
