//! The commands that change the pod template.

use clap::{Args, Subcommand};
use tidegate_api::kind::Kind;
use tidegate_operations::actions::{self, Undo};
use tidegate_operations::{WantedImage, groups};

use super::output::say;
use super::{Connection, Session, live_names, selection};

#[derive(Args)]
pub struct UndoOptions {
    /// The Rollout's name, or group/NAME for the members that had a part in a group's last release
    #[arg(required_unless_present = "selector", add = live_names(Kind::Rollout))]
    name: Option<String>,
    /// Every Rollout in the namespace that matches this label query
    #[arg(short = 'l', long, value_name = "QUERY", value_parser = selection::query, conflicts_with_all = ["name", "to_revision"])]
    selector: Option<String>,
    /// The revision to go to; 0 is the previous one, or with --full the last that was fully promoted
    #[arg(long, value_name = "NUMBER", default_value_t = 0)]
    to_revision: u32,
    /// Go there at once, without steps, pauses or analysis
    #[arg(long)]
    full: bool,
    /// With --full, accept a revision that was never fully promoted
    #[arg(long)]
    force: bool,
    /// Do nothing unless an update to this image is under way or aborted
    #[arg(long, value_name = "[CONTAINER=]IMAGE")]
    if_updating_to: Option<WantedImage>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Subcommand)]
pub enum Set {
    /// Change a container's image, which starts an update
    Image {
        /// The Rollout's name
        #[arg(add = live_names(Kind::Rollout))]
        name: String,
        /// The container * stands for all of them
        #[arg(value_name = "CONTAINER=IMAGE", value_parser = container_and_image)]
        change: (String, String),
        #[command(flatten)]
        connection: Connection,
    },
}

fn container_and_image(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(_, image)| !image.contains('='));
    parts.map(|(container, image)| (container.to_owned(), image.to_owned())).ok_or("it needs exactly one =")
}

pub async fn undo(options: UndoOptions) -> anyhow::Result<()> {
    let UndoOptions { name, selector, to_revision, full, force, if_updating_to, connection } = options;
    anyhow::ensure!(full || !force, "--force has a meaning only with --full");
    let session = connection.open().await?;
    let request = Undo { revision: to_revision.into(), is_full: full, is_forced: force };
    let Some(name) = name else {
        let mut failures = Vec::new();
        for name in selection::matching(&session, &selector.unwrap_or_default()).await? {
            let undone = undo_one(&session, &name, request, if_updating_to.as_ref(), &format!("{name}: ")).await;
            failures.extend(undone.err().map(|error| format!("{name}: {error}")));
        }
        anyhow::ensure!(failures.is_empty(), "{}", failures.join("; "));
        return Ok(());
    };
    if let Some(group) = groups::named(&name) {
        anyhow::ensure!(
            to_revision == 0 && if_updating_to.is_none(),
            "a group has no revision and no image of its own"
        );
        return undo_group(&session, group, request).await;
    }
    undo_one(&session, &name, request, if_updating_to.as_ref(), "").await
}

/// `lead` tells a line that has no name from those of other Rollouts.
async fn undo_one(
    session: &Session,
    name: &str,
    request: Undo,
    if_updating_to: Option<&WantedImage>,
    lead: &str,
) -> anyhow::Result<()> {
    let key = session.key(Kind::Rollout, name);
    let (outcome, revision) = match if_updating_to {
        None => actions::undo(&session.client, &key, request).await?,
        Some(image) => match actions::undo_update(&session.client, &key, request, image).await? {
            Some(done) => done,
            None => return Ok(say(&format!("{lead}skipped rollback (no update to {image} is under way)"))?),
        },
    };
    Ok(say(&match outcome.unchanged {
        Some(why) => format!("{lead}skipped rollback ({why})"),
        None if request.is_full => format!("rollout '{name}' undo: going straight to revision {revision}"),
        None => format!("rollout '{name}' undo"),
    })?)
}

/// One failure does not keep the others from going back.
async fn undo_group(session: &Session, name: &str, request: Undo) -> anyhow::Result<()> {
    let members =
        groups::way_back(&session.client, &groups::load(&session.client, &session.namespace, name).await?).await?;
    anyhow::ensure!(!members.is_empty(), "no member of the group {name:?} has an earlier version that was promoted");
    let mut failures = Vec::new();
    for (key, revision) in members {
        match actions::undo(&session.client, &key, Undo { revision, ..request }).await {
            Ok(_) => say(&format!("rollout '{}' undo: going back to revision {revision}", key.name))?,
            Err(error) => failures.push(format!("{}: {error}", key.name)),
        }
    }
    anyhow::ensure!(failures.is_empty(), "{}", failures.join("; "));
    Ok(())
}

pub async fn set(Set::Image { name, change: (container, image), connection }: Set) -> anyhow::Result<()> {
    let session = connection.open().await?;
    let outcome = actions::set_image(&session.client, &session.key(Kind::Rollout, &name), &container, &image).await?;
    let kind = outcome.object["kind"].as_str().unwrap_or_default().to_lowercase();
    let result = outcome.unchanged.map_or_else(|| "image updated".to_owned(), |why| format!("unchanged: {why}"));
    Ok(say(&format!("{kind} {} {result}", outcome.object["metadata"]["name"]))?)
}
