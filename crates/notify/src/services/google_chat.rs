//! Google Chat, through an incoming webhook of each space.

use serde_json::{Value, json};

use super::job::without_blanks;
use super::length::shortened_by;
use super::{Job, Kind, Sent};
use crate::encoding::uuid;
use crate::fields::parse_list;

/// A whole message may have 32,000 bytes.
const MOST_TEXT_BYTES: usize = 31_000;

pub const KIND: Kind = Kind {
    name: "googlechat",
    settings: "!webhooks{} insecureSkipVerify?",
    block: "cards cardsV2 threadKey",
    send: |job| Box::pin(send(job)),
};

async fn send(job: Job<'_>) -> Sent {
    let mut call = job.post(&job.recipients("webhooks")?, &[])?;
    let thread = job.block.text("threadKey");
    if !thread.is_empty() {
        let reply = [("threadKey", thread.as_str()), ("messageReplyOption", "REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD")];
        call.request.url.query_pairs_mut().extend_pairs(reply);
    }
    let list = |field| parse_list(&job.block.text(field)).map_err(|problem| format!("{field}: {problem}"));
    let cards = list("cards")?;
    let newer: Vec<Value> = list("cardsV2")?.into_iter().map(|card| json!({"cardId": uuid(), "card": card})).collect();
    let text =
        (cards.is_empty() && newer.is_empty()).then(|| shortened_by(char::len_utf8, &job.letter.text, MOST_TEXT_BYTES));
    let answer = call.json(&without_blanks(json!({"text": text, "cards": cards, "cardsV2": newer}))).await?;
    if answer["error"].is_null() { Ok(()) } else { Err(answer["error"].to_string().into()) }
}
