//! `status`, the command that pipelines wait on.

use std::fmt;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use anyhow::{Context, anyhow, ensure};
use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args};
use tidegate_api::duration;
use tidegate_api::kind::Kind;
use tidegate_api::rollout::RolloutPhase;
use tidegate_operations::explain::{self, Explanation, FailedJob, Kubectl};
use tidegate_operations::{Objects, Subject, groups, load_with_steering};
use tokio::time::Instant;

use super::account::Account;
use super::connection::Session;
use super::follow::Follower;
use super::output::{print_aside, warn};
use super::verdict::{Expectation, Verdict};
use super::{Connection, Output, live_names, print, selection};
use crate::terminal::inert;

/// For the explanation of a failure, which must not keep a pipeline waiting.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Options {
    /// The Rollout's name, or group/NAME for every member of a group
    #[arg(required_unless_present = "selector", add = live_names(Kind::Rollout))]
    name: Option<String>,
    /// Every Rollout in the namespace that matches this label query
    #[arg(short = 'l', long, value_name = "QUERY", value_parser = selection::query, conflicts_with_all = ["name", "revision"])]
    selector: Option<String>,
    /// Wait until it is Healthy or Degraded
    #[arg(short, long, value_name = "BOOL", default_value_t = true, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    watch: bool,
    /// Fail after this long, such as 10m; 0 is never
    #[arg(short, long, value_name = "DURATION", default_value = "0", value_parser = duration::parse)]
    timeout: Duration,
    #[command(flatten)]
    expectation: Expectation,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

/// An update that has neither failed nor ended, and will not by itself. Each has an exit code of its own.
#[derive(Clone, Copy, Debug)]
enum Held {
    Inconclusive = 3,
    Asleep = 4,
}

impl fmt::Display for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Inconclusive => "The rollout is inconclusive, and waits for a person to promote or abort it",
            Self::Asleep => "The rollout has 0 replicas, so the update waits until it is scaled up",
        })
    }
}

pub fn exit_code(error: &anyhow::Error) -> ExitCode {
    error.downcast_ref::<Held>().map_or(ExitCode::FAILURE, |held| (*held as u8).into())
}

pub async fn run(mut options: Options) -> anyhow::Result<()> {
    let session = options.connection.open().await?;
    let deadline = Instant::now().checked_add(options.timeout).filter(|_| !options.timeout.is_zero());
    let Some(name) = options.name.clone() else {
        let expectation = options.expectation.clone();
        for name in selection::matching(&session, options.selector.as_deref().unwrap_or_default()).await? {
            options.expectation = expectation.clone();
            follow(&session, &name, &mut options, deadline).await.with_context(|| name.clone())?;
        }
        return Ok(());
    };
    let Some(group) = groups::named(&name) else {
        return follow(&session, &name, &mut options, deadline).await;
    };
    ensure!(!options.expectation.names_an_update(), "a group has no revision and no image of its own");
    let group = groups::load(&session.client, &session.namespace, group).await?;
    // A member that fails stops those after it, or takes the others along, so one at a time misses nothing.
    for name in group.members() {
        follow(&session, name, &mut options, deadline).await.with_context(|| format!("the member {name}"))?;
    }
    Ok(())
}

async fn follow(session: &Session, name: &str, options: &mut Options, deadline: Option<Instant>) -> anyhow::Result<()> {
    let key = session.key(Kind::Rollout, name);
    let subject = if options.expectation.image.is_some() { Subject::Versions(key) } else { Subject::Alone(key) };
    let verdict = if options.watch {
        options.wait(Follower::new(&session.client, subject), deadline).await?
    } else {
        options.report(&load_with_steering(&session.client, &subject).await?, &mut Said::default())?
    };
    let error = match verdict {
        Verdict::Healthy => return Ok(()),
        Verdict::Failed(why) => anyhow!(why),
        Verdict::Inconclusive => anyhow!(Held::Inconclusive),
        Verdict::Asleep if options.watch => anyhow!(Held::Asleep),
        _ if options.watch => anyhow!("Rollout status watch exceeded timeout"),
        Verdict::Absent => anyhow!("the expected update has not begun"),
        Verdict::UnderWay | Verdict::Asleep => return Ok(()),
    };
    match tokio::time::timeout(PATIENCE, print_explanation(session, name)).await {
        Ok(Ok(())) => {}
        Ok(Err(error)) => warn(&format!("there is no explanation: {error}")),
        Err(_) => warn("the rest of the explanation took too long"),
    }
    Err(error)
}

#[derive(Default)]
struct Said {
    line: String,
    account: Account,
}

impl Options {
    /// Returns an open verdict only at the timeout.
    async fn wait(&mut self, mut follower: Follower, deadline: Option<Instant>) -> anyhow::Result<Verdict> {
        let (mut objects, mut said) = (follower.next().await?, Said::default());
        objects.gaps.iter().for_each(|gap| warn(gap));
        loop {
            let verdict = self.report(&objects, &mut said)?;
            objects = match (&verdict, deadline) {
                (Verdict::Absent | Verdict::UnderWay, None) => follower.next().await?,
                (Verdict::Absent | Verdict::UnderWay, Some(deadline)) => {
                    let Ok(next) = tokio::time::timeout_at(deadline, follower.next()).await else { return Ok(verdict) };
                    next?
                }
                _ => return Ok(verdict),
            };
        }
    }

    /// Prints a line if it is news.
    fn report(&mut self, objects: &Objects, said: &mut Said) -> anyhow::Result<Verdict> {
        let rollout = objects.rollouts.first().context("the Rollout is gone")?;
        let (mut report, verdict) = self.expectation.judge(rollout, objects);
        let is_one_of_several = self.name.as_deref().is_none_or(|name| groups::named(name).is_some());
        report.name = is_one_of_several.then(|| rollout.metadata.name.clone());
        report.account = Account::of(rollout, objects);
        if matches!(verdict, Verdict::Healthy | Verdict::Absent) {
            (report.account.reason, report.account.cause) = (None, None);
        }
        let member = report.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        let is_bare = report.message.is_empty()
            || !self.watch && matches!(report.phase, RolloutPhase::Healthy | RolloutPhase::Degraded);
        let text = || if is_bare { report.phase.to_string() } else { format!("{} - {}", report.phase, report.message) };
        let line = self.output.render_line(&report, || inert(&format!("{member}{}", text())))?;
        if line != said.line {
            print(&line)?;
            said.line = line;
        }
        // Scripts read standard output, which has Argo Rollouts' words. A failure gets the whole explanation.
        let Account { cause, unattended, .. } = &report.account;
        unattended.iter().filter(|_| *unattended != said.account.unattended).for_each(|text| warn(text));
        let is_news = *cause != said.account.cause && verdict == Verdict::UnderWay && !self.output.is_json();
        cause.iter().filter(|_| is_news).for_each(|it| print_aside(&inert(&format!("  {member}waiting for {it}"))));
        said.account = report.account;
        Ok(verdict)
    }
}

async fn print_explanation(session: &Session, name: &str) -> anyhow::Result<()> {
    let facts = explain::facts(&session.client, &session.namespace, name).await?;
    let now = SystemTime::now().into();
    let explanation = Explanation::of(&facts, &Kubectl::new(&session.flags, &facts.rollout.metadata), now);
    print_aside(&format!("\n{}\n", crate::explain::render(&explanation, now)));
    explain::failed_jobs(&session.client, &facts).await.iter().for_each(|job| print_aside(&describe(job)));
    Ok(())
}

/// The bar keeps a line of the log from passing for a command to the CI system.
fn describe(FailedJob { name, metric, exit_code, log, note }: &FailedJob) -> String {
    let code = exit_code.map(|code| format!(" with exit code {code}")).unwrap_or_default();
    let head = inert(&format!("Job {name} of the metric {metric} failed{code}"));
    let lines = note.iter().cloned().chain(log.iter().map(|line| format!("| {line}")));
    lines.fold(head + "\n", |text, line| format!("{text}  {}\n", inert(&line)))
}
