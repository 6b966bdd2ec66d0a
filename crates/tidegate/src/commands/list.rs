//! `list rollouts` and `list experiments`.

use std::collections::BTreeMap;
use std::time::SystemTime;

use clap::{Args, Subcommand};
use serde_json::json;
use tidegate_api::duration;
use tidegate_api::experiment::Experiment;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::time::Time;
use tidegate_operations::info::{ExperimentInfo, RolloutInfo};
use tidegate_operations::{Objects, Subject, load, read};

use super::connection::Session;
use super::follow::Follower;
use super::layout::{self, age, heading, rough};
use super::output::{print_aside, warn};
use super::{Connection, Output, live_names, print};

const ROLLOUT_COLUMNS: &str = "NAME STRATEGY STATUS STEP SET-WEIGHT READY DESIRED UP-TO-DATE AVAILABLE";

#[derive(Subcommand)]
pub enum Command {
    /// One line for each Rollout
    #[command(aliases = ["ro", "rollout"])]
    Rollouts {
        /// Only the Rollout of this name
        #[arg(long, default_value = "", hide_default_value = true, add = live_names(Kind::Rollout))]
        name: String,
        /// Go on, with a line for each change
        #[arg(short, long)]
        watch: bool,
        /// Start each line with the time
        #[arg(long)]
        timestamps: bool,
        #[command(flatten)]
        scope: Scope,
    },
    /// One line for each Experiment
    #[command(aliases = ["exp", "experiment"])]
    Experiments(Scope),
}

#[derive(Args)]
pub struct Scope {
    /// In every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Only those that match this label query
    #[arg(short = 'l', long, value_name = "QUERY")]
    selector: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

pub async fn run(command: Command) -> anyhow::Result<()> {
    let (scope, kind, name, watch, timestamps) = match command {
        Command::Rollouts { name, watch, timestamps, scope } => (scope, Kind::Rollout, name, watch, timestamps),
        Command::Experiments(scope) => (scope, Kind::Experiment, String::new(), false, false),
    };
    let session = scope.connection.open().await?;
    let key = Key::new(kind, if scope.all_namespaces { "" } else { &session.namespace }, &name);
    anyhow::ensure!(name.is_empty() || scope.selector.is_none(), "pass --name or --selector, not both");
    let subject = match scope.selector.clone() {
        Some(query) => Subject::Matching(key, query),
        None => Subject::List(key),
    };
    let listing = Listing { scope, timestamps };
    if watch {
        return listing.follow(Follower::new(&session.client, subject)).await;
    }
    let objects = load(&session.client, &subject).await?;
    objects.gaps.iter().for_each(|gap| warn(gap));
    listing.print_once(&session, kind, &objects).await
}

struct Listing {
    scope: Scope,
    timestamps: bool,
}

impl Listing {
    async fn print_once(&self, session: &Session, kind: Kind, objects: &Objects) -> anyhow::Result<()> {
        let (json, rows) = if kind == Kind::Rollout {
            let infos = rollouts(objects);
            let rows = infos.iter().map(|info| self.row(&info.object_meta.namespace, rollout_cells(info)));
            (json!({"rollouts": infos}), Vec::from_iter([self.heading(ROLLOUT_COLUMNS)].into_iter().chain(rows)))
        } else {
            let infos: Vec<_> = objects.experiments.iter().map(|each| ExperimentInfo::of(each, objects)).collect();
            let rows = objects.experiments.iter().map(|it| self.row(&it.metadata.namespace, experiment_cells(it)));
            let heading = self.heading("NAME STATUS DURATION REMAINING AGE");
            (json!({"experiments": infos}), [heading].into_iter().chain(rows).collect())
        };
        if rows.len() > 1 || self.scope.output.is_json() {
            print(&self.scope.output.render(&json, || layout::table(&rows))?)?;
        } else if !self.scope.all_namespaces && read::lacks_namespace(&session.client, &session.namespace).await {
            print_aside(&format!("No resources found. The namespace {:?} does not exist.", session.namespace));
        } else {
            print_aside("No resources found.");
        }
        Ok(())
    }

    async fn follow(&self, mut follower: Follower) -> anyhow::Result<()> {
        let (mut shown, mut widths) = (BTreeMap::new(), Vec::new());
        loop {
            let mut infos = rollouts(&follower.next().await?);
            let present = infos.iter().map(|info| (info.object_meta.uid.clone(), rollout_cells(info))).collect();
            infos.retain(|info| shown.get(&info.object_meta.uid) != Some(&rollout_cells(info)));
            shown = present;
            let rows = Vec::from_iter(infos.iter().map(|it| self.row(&it.object_meta.namespace, rollout_cells(it))));
            let heading = Vec::from_iter(widths.is_empty().then(|| self.heading(ROLLOUT_COLUMNS)));
            layout::widen(&mut widths, &[heading.as_slice(), &rows].concat());
            for row in heading.iter().filter(|_| !self.scope.output.is_json()) {
                print(&layout::line(row, &widths))?;
            }
            for (info, row) in infos.iter().zip(&rows) {
                if !print(&self.scope.output.render_line(info, || layout::line(row, &widths))?)? {
                    return Ok(());
                }
            }
        }
    }

    fn heading(&self, columns: &str) -> Vec<String> {
        let time = if self.timestamps { "TIMESTAMP" } else { "" };
        heading(&format!("{time} {} {columns}", if self.scope.all_namespaces { "NAMESPACE" } else { "" }))
    }

    fn row(&self, namespace: &str, cells: Vec<String>) -> Vec<String> {
        let time = self.timestamps.then(|| Time::from(SystemTime::now()).to_string());
        time.into_iter().chain(self.scope.all_namespaces.then(|| namespace.to_owned())).chain(cells).collect()
    }
}

/// The actual weight is left out, since it takes the ReplicaSets to know it.
fn rollouts(objects: &Objects) -> Vec<RolloutInfo> {
    let infos = objects.rollouts.iter().map(|rollout| RolloutInfo::of(rollout, objects));
    infos.map(|info| RolloutInfo { actual_weight: String::new(), ..info }).collect()
}

/// The least widths keep the columns still during a watch.
fn rollout_cells(info: &RolloutInfo) -> Vec<String> {
    let or = |text: &str, absent: &str| if text.is_empty() { absent } else { text }.to_owned();
    vec![
        format!("{:10}", info.object_meta.name),
        format!("{:9}", or(info.strategy, "unknown")),
        format!("{:12}", info.status),
        or(&info.step, "-"),
        or(&info.set_weight, "-"),
        format!("{}/{}", info.ready, info.current),
        info.desired.to_string(),
        info.updated.to_string(),
        info.available.to_string(),
    ]
}

fn experiment_cells(Experiment { metadata, spec, status }: &Experiment) -> Vec<String> {
    let (now, length) = (Time::from(SystemTime::now()), duration::parse(&spec.duration).ok());
    let end = status.available_at.zip(length).map(|(start, length)| start + length);
    let remaining = end.filter(|end| *end > now && !status.phase.is_finished()).map(|end| end.since(now));
    let [length, remaining] = [length, remaining].map(|span| span.map_or_else(|| "-".to_owned(), rough));
    let (name, age) = (format!("{:10}", metadata.name), age(metadata.creation_timestamp, now));
    vec![name, status.phase.to_string(), length, remaining, age]
}
