//! The subcommands, and the options that several of them share.

use clap::Parser;

/// Progressive delivery for Kubernetes
#[derive(Parser)]
#[command(name = "tidegate", version)]
pub enum Command {}

impl Command {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {}
    }
}
