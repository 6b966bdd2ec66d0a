//! Pushover: a message to the user or group with the key of the recipient.

use std::time::Duration;

use super::length::shortened;
use super::{Failure, Job, Kind, Sent};

const SHORTEST_PAUSE: Duration = Duration::from_secs(5);

pub const KIND: Kind = Kind { name: "pushover", settings: "!token apiURL", block: "", send: |job| Box::pin(send(job)) };

async fn send(job: Job<'_>) -> Sent {
    let Job { settings, letter, .. } = job;
    let call = job.post(&settings.text_or("apiURL", "https://api.pushover.net"), &["1", "messages.json"])?;
    let (token, text) = (settings.text("token"), shortened(&letter.text, 1024));
    let fields = [("token", token.trim()), ("user", &letter.recipient), ("message", &text), ("priority", "0")];
    let answer = call.form(&fields).await.map_err(paced)?;
    if answer["status"] == 1 { Ok(()) } else { Err(format!("it refused: {answer}").into()) }
}

fn paced(failure: Failure) -> Failure {
    // The month's quota is used up, and Pushover blocks an address that keeps asking.
    let is_over_quota = failure.status == Some(429) && failure.retry_after == Some(Duration::ZERO);
    let retry_after = failure.retry_after.filter(|_| !is_over_quota).map(|asked| asked.max(SHORTEST_PAUSE));
    Failure { retry_after, ..failure }
}
