//! Google Cloud Pub/Sub: `topics.publish` of its REST API.

use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde_json::{Value, json};

use super::job::without_blanks;
use super::{Failure, Job, Kind, Sent, jwt};
use crate::encoding::unix_seconds;
use crate::fields::Fields;

const TOKEN_ADDRESS: &str = "https://oauth2.googleapis.com/token";

pub const KIND: Kind = Kind {
    name: "gcppubsub",
    settings: "!project topic keyFile key apiURL",
    block: "attributes{}",
    send: |job| Box::pin(send(job)),
};

async fn send(job: Job<'_>) -> Sent {
    let topic =
        Some(job.letter.recipient.clone()).filter(|name| !name.is_empty()).unwrap_or(job.settings.text("topic"));
    let path = ["v1", "projects", &job.settings.text("project"), "topics", &format!("{topic}:publish")];
    let call = match job.network.variables.get("PUBSUB_EMULATOR_HOST") {
        Some(host) => job.post(&format!("http://{host}"), &path)?,
        None => {
            let call = job.post(&job.settings.text_or("apiURL", "https://pubsub.googleapis.com"), &path)?;
            call.authorized("Bearer", &token(job).await?)?
        }
    };
    let message = json!({"data": BASE64_STANDARD.encode(&job.letter.text), "attributes": job.block.map("attributes")});
    let published = call.json(&json!({"messages": [without_blanks(message)]})).await;
    // ABORTED and CANCELLED, which Google's own clients repeat.
    published.map(drop).map_err(|failure| failure.passing_if(|it| matches!(it.status, Some(409 | 499))))
}

async fn token(job: Job<'_>) -> Result<String, Failure> {
    if let Some(token) = job.recall(&["token"]) {
        return Ok(token);
    }
    let usual_file = job.network.variables.get("GOOGLE_APPLICATION_CREDENTIALS").map_or("", String::as_str);
    let answer = match (job.settings.text("key"), job.settings.text_or("keyFile", usual_file)) {
        (key, _) if !key.is_empty() => exchange(job, &key).await?,
        (_, file) if !file.is_empty() => {
            let key = tokio::fs::read_to_string(file).await;
            exchange(job, &key.map_err(|error| format!("cannot read the key file: {error}"))?).await?
        }
        _ => {
            let host =
                job.network.variables.get("GCE_METADATA_HOST").map_or("metadata.google.internal", String::as_str);
            let url =
                job.url(&format!("http://{host}/computeMetadata/v1/instance/service-accounts/default/token"), &[])?;
            job.call(Method::GET, url).header("metadata-flavor", "Google")?.answer().await?
        }
    };
    let token = answer["access_token"].as_str().ok_or("signing in gave no access_token")?;
    let seconds = answer["expires_in"].as_u64().unwrap_or(0).min(3600).saturating_sub(60);
    job.remember(&["token"], token, Duration::from_secs(seconds));
    Ok(token.to_owned())
}

/// The JWT grant of RFC 7523.
async fn exchange(job: Job<'_>, key: &str) -> Result<Value, Failure> {
    let key = serde_json::from_str(key).unwrap_or(Value::Null);
    if key["type"] != "service_account" {
        return Err("the key is not the JSON key of a service account".into());
    }
    let (key, now) = (Fields(&key), unix_seconds(SystemTime::now()));
    let address = key.text_or("token_uri", TOKEN_ADDRESS);
    let scope = "https://www.googleapis.com/auth/pubsub";
    let claims =
        json!({"iss": key.text("client_email"), "scope": scope, "aud": address, "iat": now, "exp": now + 3600});
    let assertion = jwt::sign(&key.text("private_key"), &claims)?;
    let grant = [("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"), ("assertion", &assertion)];
    job.post(&address, &[])?.form(&grant).await
}
