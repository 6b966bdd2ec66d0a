//! Where the commands find the configuration and the Rollout: in files, or else in the cluster.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::Args;
use serde_json::Value;
use tidegate_api::summary::Workload;
use tidegate_cluster::ApiPath;
use tidegate_notify::{CONFIG_MAP, Config, SECRET, Source, Subject};
use tidegate_operations::explain::{self, Facts};
use tidegate_operations::{read, workload_key};

use super::{entries, subject};
use crate::commands::{Connection, Session, warn};

#[derive(Args)]
pub struct Inputs {
    /// A file with the ConfigMap, or - for standard input [default: the one in the namespace]
    #[arg(long, value_name = "FILE")]
    config_map: Option<PathBuf>,

    /// A file with the Secret, or :empty [default: the one in the namespace]
    #[arg(long, value_name = "FILE")]
    secret: Option<PathBuf>,

    #[command(flatten)]
    connection: Connection,
}

impl Inputs {
    /// Warns of each entry that has a problem. Only services and what is rendered need the Secret.
    pub async fn config(&self, needs_secret: bool) -> anyhow::Result<Config> {
        let config_map = match &self.config_map {
            Some(file) => from_file(file, "ConfigMap", Some(CONFIG_MAP))?,
            None => self.live("configmaps", CONFIG_MAP).await?.context(format!("ConfigMap {CONFIG_MAP} not found"))?,
        };
        let secret = match &self.secret {
            Some(file) if file != Path::new(":empty") => from_file(file, "Secret", Some(SECRET))?,
            None if needs_secret => self.live("secrets", SECRET).await?.unwrap_or_default(),
            _ => Value::Null,
        };
        let (entries, secrets) = (entries::of_config_map(&config_map), entries::of_secret(&secret));
        let config = Config::parse(Source { entries, secrets, is_self_service: false });
        let problems = config.problems.iter().filter(|problem| needs_secret || !problem.key.starts_with("service."));
        problems.for_each(|problem| warn(&problem.to_string()));
        Ok(config)
    }

    async fn live(&self, plural: &str, name: &str) -> anyhow::Result<Option<Value>> {
        let Session { client, namespace, .. } = self.connection.open().await?;
        match client.get(&ApiPath::resource("", "v1", plural, &namespace).join(name)).await {
            Ok(json) => Ok(Some(serde_json::from_str(&json)?)),
            Err(failure) if failure.is_not_found() => Ok(None),
            Err(failure) => bail!("cannot read {name}: {failure}"),
        }
    }

    /// From the file of that name, if there is one.
    pub async fn subject(&self, rollout: &str) -> anyhow::Result<Subject> {
        if Path::new(rollout).is_file() {
            let written = from_file(Path::new(rollout), "Rollout", None)?;
            let rollout =
                serde_json::from_value(written.clone()).with_context(|| format!("{rollout} has no valid Rollout"))?;
            return Ok(Subject { rollout: written, ..subject(&Facts { rollout, ..Facts::default() }, None) });
        }
        let Session { client, namespace, .. } = self.connection.open().await?;
        let facts = explain::facts(&client, &namespace, rollout).await?;
        let workload = match workload_key(&facts.rollout) {
            Some(key) => Some(read::get::<Workload>(&client, &key).await?),
            None => None,
        };
        Ok(subject(&facts, workload.as_ref()))
    }
}

fn from_file(file: &Path, kind: &str, name: Option<&str>) -> anyhow::Result<Value> {
    let manifests = tidegate_manifests::read(&[file.to_owned()]).map_err(|fault| anyhow::anyhow!("{fault}"))?;
    let found = manifests.into_iter().find(|it| it.kind() == kind && name.is_none_or(|name| it.name() == name));
    let wanted = format!("{kind} {}", name.unwrap_or_default());
    Ok(found.with_context(|| format!("{} has no {}", file.display(), wanted.trim()))?.value)
}
