//! `tidegate try`: measures each metric of an analysis template once, from this machine.

mod choice;
mod objects;
mod passed;
mod report;
mod versions;

use std::time::{Duration, SystemTime};

use anyhow::{anyhow, ensure};
use clap::Args;
use tidegate_api::analysis::{AnalysisPhase, Measurement};
use tidegate_api::time::Time;
use tidegate_core::analysis::{self, Trial};
use tidegate_core::call::{Answer, Compared};
use tidegate_providers::{Providers, judge_value};

pub use self::choice::{Choice, Purpose};
use self::choice::{Secrets, is_query};
use self::report::{Report, Tried};
use crate::commands::{Output, print};

const POLL: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    choice: Choice,
    /// Judge this value instead of asking the provider, such as [0.02] or '{"ok": true}'
    #[arg(long, allow_hyphen_values = true)]
    value: Option<String>,
    /// How long the run is taken to have gone on, for a comparison and for Kayenta's lookback
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = tidegate_api::duration::parse)]
    since: Duration,
    #[command(flatten)]
    output: Output,
}

pub async fn run(options: Options) -> anyhow::Result<()> {
    let purpose = if options.value.is_some() { Purpose::Supposing } else { Purpose::Measuring };
    let (run, mut objects) = options.choice.prepare(purpose).await?;
    let since = i64::try_from(options.since.as_secs()).unwrap_or(0);
    let trials = options.choice.trials(&run, Time::from(SystemTime::now()).plus_seconds(-since))?;
    let metrics = match &options.value {
        Some(value) => {
            let names = trials.iter().map(|trial| &*trial.metric().name).collect::<Vec<_>>().join(", ");
            let is_alone = trials.iter().filter(|trial| is_query(trial)).count() == 1;
            ensure!(is_alone, "--value is for one metric; choose with --metric among {names}");
            trials.iter().map(|trial| suppose(trial, value)).collect::<anyhow::Result<_>>()?
        }
        None => {
            let (secrets, providers) = (run.secrets(&mut objects, &trials).await, options.choice.signing.providers()?);
            futures::future::join_all(trials.iter().map(|trial| ask(&providers, trial, &secrets, &run.pods))).await
        }
    };
    let warnings = analysis::warnings(&run.spec).into_iter().map(|warning| warning.message).collect();
    let report = Report { template: run.template.clone(), metrics, warnings };
    print(&options.output.render(&report, || report.text())?)?;
    report.verdict()
}

fn suppose(trial: &Trial<'_>, value: &str) -> anyhow::Result<Tried> {
    let judged = is_query(trial).then(|| judge_value(trial.metric(), value)).transpose();
    Ok(Tried::new(trial, judged.map_err(|problem| anyhow!("--value: {problem}"))?))
}

async fn ask(providers: &Providers, trial: &Trial<'_>, secrets: &Secrets, pods: &Compared) -> Tried {
    if !is_query(trial) {
        return Tried::new(trial, None);
    }
    let (started_at, mut under_way) = (Time::from(SystemTime::now()), None::<Measurement>);
    let measurement = loop {
        let answer = async { providers.answer(trial.query(secrets, under_way.as_ref(), pods)?).await };
        let message = match answer.await {
            Ok(Answer::Measurement(measurement)) if measurement.phase.is_finished() => break *measurement,
            Ok(Answer::Measurement(mut running)) => {
                let (now, is_rate_limited) = (Time::from(SystemTime::now()), running.resume_at.is_some());
                running.metadata.extend(under_way.take().into_iter().flat_map(|earlier| earlier.metadata));
                let running = analysis::postpone(*running, started_at, now);
                let Some(resume_at) = running.resume_at else { break running };
                if is_rate_limited {
                    eprintln!("{}: {}; asking again at {resume_at}", trial.metric().name, running.message);
                }
                under_way = Some(running);
                tokio::time::sleep(if is_rate_limited { resume_at.since(now) } else { POLL }).await;
                continue;
            }
            Ok(_) => "the provider gave no verdict".to_owned(),
            Err(message) => message,
        };
        break Measurement { phase: AnalysisPhase::Error, message, ..Measurement::default() };
    };
    Tried::new(trial, Some(measurement))
}
