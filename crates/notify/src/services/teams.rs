//! Microsoft Teams, through an Office 365 connector: a message card.

use serde_json::json;

use super::job::without_blanks;
use super::{Failure, Job, Kind, Sent};

pub const KIND: Kind = Kind {
    name: "teams",
    settings: "!recipientUrls{} insecureSkipVerify?",
    block: "template title summary text themeColor facts sections potentialAction",
    send: |job| Box::pin(send(job)),
};

async fn send(job: Job<'_>) -> Sent {
    let mut call = job.post(&job.recipients("recipientUrls")?, &[])?;
    let own = job.block.text("template");
    call.request.set_body("application/json", if own.is_empty() { card(job)? } else { own })?;
    // A connector refuses with status 200. A workflow behind the same setting answers with nothing.
    match call.answer().await? {
        answer if answer == 1 || answer == "" => Ok(()),
        answer => Err(Failure::from(answer.to_string()).passing_if(is_throttled_or_down)),
    }
}

fn is_throttled_or_down(failure: &Failure) -> bool {
    ["HTTP error 429", "HTTP error 5"].iter().any(|words| failure.message.contains(words))
}

fn card(job: Job<'_>) -> Result<String, Failure> {
    let (mut sections, facts) = (job.json_list("sections")?, job.json_list("facts")?);
    sections.extend((!facts.is_empty()).then(|| json!({"facts": facts})));
    let card = json!({
        "@type": "MessageCard",
        "context": "https://schema.org/extensions",
        "title": job.block.text("title"),
        "summary": job.block.text("summary"),
        "text": job.block.text_or("text", &job.letter.text),
        "themeColor": job.block.text("themeColor"),
        "potentialAction": job.json_list("potentialAction")?,
        "sections": sections,
    });
    Ok(without_blanks(card).to_string())
}
