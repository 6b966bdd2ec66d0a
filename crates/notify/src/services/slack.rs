//! Slack's Web API: `chat.postMessage`, and `chat.update` for the first message of a group.

use std::time::Duration;

use serde_json::Value;

use super::{Failure, Job, Kind, Sent};
use crate::fields::Fields;

const THREAD_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const LISTS: [&str; 2] = ["attachments", "blocks"];
const PASSING_ERRORS: [&str; 6] =
    ["ratelimited", "rate_limited", "fatal_error", "internal_error", "service_unavailable", "request_timeout"];

pub const KIND: Kind = Kind {
    name: "slack",
    settings: "!token username icon apiURL disableUnfurl? insecureSkipVerify?",
    block: "username icon attachments blocks groupingKey notifyBroadcast? deliveryPolicy",
    send: |job| Box::pin(send(job)),
};

type Form = Vec<(&'static str, String)>;

async fn send(job: Job<'_>) -> Sent {
    let (channel, group, policy) =
        (&job.letter.recipient, job.block.text("groupingKey"), job.block.text("deliveryPolicy"));
    let (content, about) = (content(job)?, ["thread", channel, &group]);
    let first = job.recall(&about);
    let first = first.as_ref().and_then(|first| first.split_once(' '));
    // The update can be repeated without harm, so it comes before the post.
    if let Some((id, timestamp)) = first.filter(|_| policy == "Update" || policy == "PostAndUpdate") {
        let mut place = vec![("channel", id), ("ts", timestamp), ("as_user", "true")];
        // An update keeps the lists that it does not name.
        let unnamed = LISTS.into_iter().filter(|list| content.iter().all(|(name, _)| name != list));
        place.extend(unnamed.map(|list| (list, "[]")));
        call(job, "chat.update", &content, &place).await?;
        if policy == "Update" {
            return Ok(());
        }
    }
    let mut place = vec![("channel", channel.as_str())];
    place.extend(first.map(|(_, timestamp)| ("thread_ts", timestamp)));
    place.extend(job.block.flag("notifyBroadcast").then_some(("reply_broadcast", "true")));
    let posted = call(job, "chat.postMessage", &content, &place).await?;
    if first.is_none() && !group.is_empty() {
        job.remember(&about, &["channel", "ts"].map(|field| Fields(&posted).text(field)).join(" "), THREAD_LIFE);
    }
    Ok(())
}

fn content(job: Job<'_>) -> Result<Form, Failure> {
    let chosen = |field| job.block.text_or(field, &job.settings.text(field));
    let icon = chosen("icon");
    let mut form = vec![
        ("token", job.settings.text("token").trim().to_owned()),
        ("text", job.letter.text.clone()),
        ("username", chosen("username")),
        (if icon.starts_with(':') { "icon_emoji" } else { "icon_url" }, icon),
    ];
    for field in LISTS {
        let list = Some(job.json_list(field)?).filter(|list| !list.is_empty());
        form.extend(list.map(|list| (field, Value::from(list).to_string())));
    }
    if job.settings.flag("disableUnfurl") {
        form.extend(["unfurl_links", "unfurl_media"].map(|field| (field, "false".to_owned())));
    }
    form.retain(|(_, value)| !value.is_empty());
    Ok(form)
}

/// Slack refuses with status 200.
async fn call(job: Job<'_>, method: &str, content: &Form, place: &[(&str, &str)]) -> Result<Value, Failure> {
    let fields: Vec<_> =
        content.iter().map(|(name, value)| (*name, value.as_str())).chain(place.iter().copied()).collect();
    let answer = job.post(&job.settings.text_or("apiURL", "https://slack.com/api/"), &[method])?.form(&fields).await?;
    match answer["error"].as_str().unwrap_or("the answer is not Slack's") {
        _ if answer["ok"] == true => Ok(answer),
        error if PASSING_ERRORS.contains(&error) => Err(Failure::passing(error)),
        error => Err(error.into()),
    }
}
