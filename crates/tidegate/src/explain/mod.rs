//! `tidegate explain`.

#[cfg(test)]
mod tests;
mod text;

use std::io::{ErrorKind, Write};
use std::time::SystemTime;

use clap::{Args, ValueEnum};
use tidegate_operations::explain::{self, Explanation, Kubectl};

use crate::cli::ClusterOptions;
use crate::terminal;

#[derive(Args)]
pub struct Options {
    /// The Rollout's name
    name: String,

    /// Its namespace [default: that of the kubeconfig's context]
    #[arg(short, long)]
    namespace: Option<String>,

    /// The form of the answer
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,

    #[command(flatten)]
    cluster: ClusterOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

pub async fn run(options: Options) -> anyhow::Result<()> {
    let client = options.cluster.connect().await?;
    let namespace = options.namespace.as_deref().filter(|namespace| !namespace.is_empty());
    let facts = explain::facts(&client, namespace.unwrap_or(client.default_namespace()), &options.name).await?;
    let kubeconfig = options.cluster.kubeconfig.map(|path| ("--kubeconfig", path.to_string_lossy().into_owned()));
    let flags: Vec<_> = kubeconfig.into_iter().chain(options.cluster.context.map(|name| ("--context", name))).collect();
    let now = SystemTime::now().into();
    let explanation = Explanation::of(&facts, &Kubectl::new(&flags, &facts.rollout.metadata), now);
    let output = match options.output {
        Format::Text => text::render(&explanation, now),
        Format::Json => terminal::inert_json(&serde_json::to_string_pretty(&explanation)?),
    };
    match writeln!(anstream::stdout(), "{output}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
