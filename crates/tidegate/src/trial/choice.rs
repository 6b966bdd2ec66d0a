//! Which template and metrics a command is to measure from this machine, and the run that they make.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use anyhow::{anyhow, bail, ensure};
use clap::Args;
use serde_json::Value;
use tidegate_api::analysis::{AnalysisRunSpec, Argument, SecretKeyRef, ValueFrom};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::time::Time;
use tidegate_api::validation::{Code, FieldError};
use tidegate_cluster::Failure;
use tidegate_core::analysis::{self, Origin, Recipe, Trial};
use tidegate_core::call::Compared;

use super::objects::{self, Objects};
use super::{passed, versions};
use crate::commands::{Connection, live_names};
use crate::signing::SigningOptions;

/// Stands in for the Secrets of arguments that are given on the command line. No real one has this name.
const GIVEN_SECRET: &str = "--argument";

pub type Secrets = BTreeMap<Key, Result<Value, Failure>>;

#[derive(Args)]
pub struct Choice {
    /// The template, in the files or else in the cluster [default: the one in the files, or in the Rollout]
    #[arg(required_unless_present_any = ["files", "rollout"], add = live_names(Kind::AnalysisTemplate))]
    pub template: Option<String>,
    /// Files or folders with templates and Secrets, or - for standard input; may be repeated
    #[arg(short = 'f', long = "filename", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The template is a ClusterAnalysisTemplate
    #[arg(long)]
    global: bool,
    /// The value of an argument, also of one that comes from a Secret; may be repeated
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = argument)]
    argument: Vec<Argument>,
    /// Take only this metric
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// The Rollout that gives the arguments, and whose pods a comparison is about
    #[arg(long, value_name = "NAME", add = live_names(Kind::Rollout))]
    rollout: Option<String>,
    /// The namespace of providers' Secrets
    #[arg(long, value_name = "NAMESPACE", default_value = "argo-rollouts")]
    controller_namespace: String,
    #[command(flatten)]
    pub signing: SigningOptions,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Measuring,
    /// No provider is asked, so no Secret and no namespace is needed.
    Supposing,
    /// Only the stable version is needed.
    Backtesting,
}

pub struct Run {
    pub template: String,
    pub spec: AnalysisRunSpec,
    pub pods: Compared,
    namespace: String,
    given_secret: Value,
}

fn argument(text: &str) -> Result<Argument, &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok(Argument { name: name.to_owned(), value: Some(value.to_owned()), value_from: None })
}

impl Choice {
    pub async fn prepare(&self, purpose: Purpose) -> anyhow::Result<(Run, Objects<'_>)> {
        let mut objects = Objects::read(&self.files, &self.connection)?;
        let client = match self.rollout {
            Some(_) => Some(self.connection.open().await?.client),
            None => None,
        };
        let is_named = self.template.is_some() || !self.files.is_empty();
        let chosen = is_named.then(|| objects.choose(self.template.as_deref(), self.global)).transpose()?;
        let rollout = match client.as_ref().zip(self.rollout.as_ref()) {
            Some((client, name)) => {
                Some(passed::rollout(client, &Key::new(Kind::Rollout, &objects.namespace().await, name)).await?)
            }
            None => None,
        };
        let (root, passed) = passed::choose(chosen, rollout.as_ref())?;
        let mut spec = assemble(&mut objects, &root, passed, &self.argument).await?;
        let given_secret = take_given_secrets(&mut spec);
        let namespace = if purpose == Purpose::Supposing { String::new() } else { objects.namespace().await };
        let compares = spec.metrics.iter().any(|metric| metric.provider.comparison().is_some());
        let pods = match client.zip(rollout).filter(|_| compares) {
            Some((client, rollout)) => {
                versions::bind(&client, &rollout, &mut spec, purpose == Purpose::Backtesting).await?
            }
            None => Compared::default(),
        };
        Ok((Run { template: root.name, spec, pods, namespace, given_secret }, objects))
    }

    pub fn trials<'a>(&'a self, run: &'a Run, started_at: Time) -> anyhow::Result<Vec<Trial<'a>>> {
        let origin = Origin { namespace: &run.namespace, own_namespace: &self.controller_namespace, started_at };
        let mut trials = Trial::all(&run.spec, origin).map_err(anyhow::Error::msg)?;
        if let Some(name) = &self.metric {
            let names = trials.iter().map(|trial| &*trial.metric().name).collect::<Vec<_>>().join(", ");
            trials.retain(|trial| trial.metric().name == *name);
            ensure!(!trials.is_empty(), "there is no metric {name:?}; the template has {names}");
        }
        let is_any = trials.iter().any(is_query);
        ensure!(is_any, "a Job or a plugin runs only under the controller; start a run with `create analysisrun`");
        Ok(trials)
    }
}

impl Run {
    pub async fn secrets(&self, objects: &mut Objects<'_>, trials: &[Trial<'_>]) -> Secrets {
        let given = (Key::new(Kind::Secret, &self.namespace, GIVEN_SECRET), Ok(self.given_secret.clone()));
        let mut secrets = BTreeMap::from([given]);
        for key in trials.iter().filter(|trial| is_query(trial)).flat_map(Trial::secrets) {
            if let Entry::Vacant(place) = secrets.entry(key) {
                let secret = objects.secret(place.key()).await;
                place.insert(secret);
            }
        }
        secrets
    }
}

async fn assemble(
    objects: &mut Objects<'_>,
    root: &Key,
    passed: Vec<Argument>,
    given: &[Argument],
) -> anyhow::Result<AnalysisRunSpec> {
    let templates = objects.templates(root).await?;
    let declared = || templates.values().flat_map(|template| &template.spec.args);
    if let Some(unknown) = given.iter().find(|given| declared().all(|declared| declared.name != given.name)) {
        let names: Vec<_> = declared().map(|argument| &argument.name).collect();
        bail!("the template has no argument {:?}; it has {names:?}", unknown.name);
    }
    let args = &[passed, given.to_vec()].concat();
    let references = [objects::reference_to(root)];
    let recipe = Recipe { namespace: "", templates: &references, args, dry_run: &[], measurement_retention: &[] };
    let lookup = |key: &Key| {
        templates.get(key).ok_or_else(|| FieldError::not_found(key, format!("{key} is beyond the limit of templates")))
    };
    analysis::assemble_from(&lookup, &recipe).map_err(|fault| match fault.code {
        Code::ArgumentWithoutValue(name) => anyhow!("args.{name} has no value; pass -a {name}=VALUE"),
        _ => anyhow!(fault.message),
    })
}

/// A value for an argument that comes from a Secret moves into a Secret, so that it is masked like one.
fn take_given_secrets(spec: &mut AnalysisRunSpec) -> Value {
    let mut entries = Vec::new();
    for Argument { name, value, value_from } in &mut spec.args {
        if let Some(ValueFrom { secret_key_ref: Some(reference), .. }) = value_from.as_deref_mut()
            && let Some(value) = value.take().filter(|value| !value.is_empty())
        {
            *reference = SecretKeyRef { name: GIVEN_SECRET.into(), key: name.clone() };
            entries.push((name.clone(), value));
        }
    }
    objects::with_entries(Value::Null, entries)
}

pub fn is_query(trial: &Trial<'_>) -> bool {
    let provider = &trial.metric().provider;
    provider.job.is_none() && (provider.plugin.is_empty() || provider.comparison().is_some())
}
