//! Mattermost: a post to the channel with the id of the recipient.

use serde_json::json;

use super::length::shortened;
use super::{Job, Kind, Sent};

pub const KIND: Kind = Kind {
    name: "mattermost",
    settings: "!apiURL !token insecureSkipVerify?",
    block: "attachments",
    send: |job| Box::pin(send(job)),
};

async fn send(job: Job<'_>) -> Sent {
    let Job { settings, letter, .. } = job;
    let props = json!({"attachments": job.json_list("attachments")?});
    let call =
        job.post(&settings.text("apiURL"), &["api", "v4", "posts"])?.authorized("Bearer", &settings.text("token"))?;
    call.json(&json!({"channel_id": letter.recipient, "message": shortened(&letter.text, 16_383), "props": props}))
        .await
        .map(drop)
}
