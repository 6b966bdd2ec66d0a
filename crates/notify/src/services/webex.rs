//! Webex: a message to a person, by mail address, or else to a room.

use serde_json::json;

use super::length::shortened_by;
use super::{Job, Kind, Sent};

pub const KIND: Kind =
    Kind { name: "webex", settings: "!token apiURL insecureSkipVerify?", block: "", send: |job| Box::pin(send(job)) };

async fn send(job: Job<'_>) -> Sent {
    let Job { settings, letter, .. } = job;
    let target = if letter.recipient.contains('@') { "toPersonEmail" } else { "roomId" };
    let call = job.post(&settings.text_or("apiURL", "https://webexapis.com"), &["v1", "messages"])?;
    let message = json!({target: letter.recipient, "markdown": shortened_by(char::len_utf8, &letter.text, 7439)});
    call.authorized("Bearer", &settings.text("token"))?.json(&message).await.map(drop)
}
