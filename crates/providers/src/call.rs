//! What a provider has to work with while it fetches one answer.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use tidegate_api::analysis::Metric;
use tidegate_api::duration;
use tidegate_api::time::Time;
use tidegate_core::call::Context;

use crate::authentication::Tokens;
use crate::aws::{Aws, Signing};
use crate::http::{Http, Request};
use crate::secrets::Secrets;
use crate::turn::Slots;

const MAX_QUOTED_CHARS: usize = 300;

/// What outlives a call.
pub struct Shared {
    /// Guarded, for the addresses in templates.
    pub http: Http,
    /// For the operator's addresses.
    pub own_http: Http,
    pub aws: Aws,
    pub signing: Signing,
    pub slots: Arc<Slots>,
    pub tokens: Tokens,
    pub variables: HashMap<String, String>,
}

pub struct Call<'a> {
    pub shared: &'a Shared,
    /// Trusts the metric's own authorities too.
    pub http: Http,
    pub metric: &'a Metric,
    pub context: &'a Context,
    pub secrets: &'a mut Secrets,
    pub now: Time,
}

impl<'a> Call<'a> {
    pub fn variable(&self, name: &str) -> Option<&'a str> {
        self.shared.variables.get(name).map(|value| value.trim())
    }

    /// An entry of the provider's Secret, without the line break that a file leaves there.
    pub fn entry(&self, key: &str) -> Result<Option<&'a str>, String> {
        let entries = self.context.profile.entries.as_ref()?;
        Ok(entries.get(key).map(|value| value.trim()).filter(|value| !value.is_empty()))
    }

    pub fn required_entry(&self, key: &str) -> Result<&'a str, String> {
        self.entry(key)?.ok_or_else(|| format!("the Secret {} has no {key}", self.context.profile.name))
    }

    /// A required entry that is masked wherever it turns up.
    pub fn credential(&mut self, key: &str) -> Result<&'a str, String> {
        self.required_entry(key).inspect(|credential| self.secrets.add(credential))
    }

    /// The time that lies the field's duration back.
    pub fn ago(&self, field: &str, interval: &str) -> Result<Time, String> {
        let interval = duration::parse(interval).map_err(|error| format!("{field}: {error}"))?;
        Ok(Time::from_millis(self.now.millis().saturating_sub(interval.as_millis().try_into().unwrap_or(i64::MAX))))
    }

    /// The body of a good answer. Any other is an error that quotes its start.
    pub async fn text(&self, request: Request) -> Result<String, String> {
        let response = self.http.send(request).await?;
        let Some(refusal) = response.refusal() else { return response.text().await };
        // Masked first: the cut could leave a part of a Secret, which would no longer be found.
        let body = self.secrets.mask(&response.text().await.unwrap_or_default());
        let words = body.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars()));
        let quote: String = words.take(MAX_QUOTED_CHARS).collect();
        Err(if quote.is_empty() { refusal } else { format!("{refusal}:{quote}") })
    }
}

pub fn decode<'a, T: Deserialize<'a>>(service: &str, body: &'a str) -> Result<T, String> {
    serde_json::from_str(body).map_err(|error| match error.classify() {
        serde_json::error::Category::Eof => "the answer is empty or cut short".to_owned(),
        serde_json::error::Category::Data => format!("the answer is not from {service}'s API: {error}"),
        _ => format!("the answer is not JSON: {error}"),
    })
}
