//! Opsgenie: an alert for the team that the recipient names.

use serde_json::{Value, json};

use super::job::without_blanks;
use super::length::shortened;
use super::{Job, Kind, Sent};
use crate::fields::Fields;

pub const KIND: Kind = Kind {
    name: "opsgenie",
    settings: "!apiKeys{} apiUrl insecureSkipVerify?",
    block: "description priority alias note actions[] tags[] details{} entity visibleTo[] user",
    send: |job| Box::pin(send(job)),
};

async fn send(job: Job<'_>) -> Sent {
    let Job { settings, letter, block, .. } = job;
    let responder = |it: Fields<'_>| {
        without_blanks(["type", "id", "name", "username"].into_iter().map(|key| (key, it.text(key))).collect())
    };
    let message = shortened(&letter.text, 130);
    let description = block.text_or("description", if message == letter.text { "" } else { &letter.text });
    let mut alert = json!({
        "message": message,
        "description": shortened(&description, 15_000),
        "responders": [{"type": "team", "id": letter.recipient}],
        // Teams' routing rules match what Argo Rollouts sends.
        "source": "Argo CD",
        "actions": block.texts("actions"),
        "tags": block.texts("tags"),
        "details": block.map("details"),
        "visibleTo": block.get("visibleTo").items().map(responder).collect::<Value>(),
    });
    for field in ["priority", "alias", "note", "entity", "user"] {
        alert[field] = block.text(field).into();
    }
    let host = settings.text_or("apiUrl", "api.opsgenie.com");
    let address = if host.contains("://") { host } else { format!("https://{host}") };
    let call = job.post(&address, &["v2", "alerts"])?.authorized("GenieKey", &job.recipients("apiKeys")?)?;
    call.json(&without_blanks(alert)).await.map(drop)
}
