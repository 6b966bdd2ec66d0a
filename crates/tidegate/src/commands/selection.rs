//! The Rollouts that a label query finds.

use anyhow::ensure;
use tidegate_api::kind::Kind;
use tidegate_operations::read;

use super::Session;

/// An empty query finds all. Finding none is an error, since a typo must not pass for success.
pub async fn matching(session: &Session, query: &str) -> anyhow::Result<Vec<String>> {
    let names = read::names(&session.client, Kind::Rollout, &session.namespace, query).await?;
    let matching = if query.is_empty() { String::new() } else { format!(" that matches {query:?}") };
    ensure!(!names.is_empty(), "the namespace {:?} has no Rollout{matching}", session.namespace);
    Ok(names)
}

/// A blank one would match every Rollout.
pub fn query(text: &str) -> Result<String, &'static str> {
    Some(text.to_owned()).filter(|text| !text.trim().is_empty()).ok_or("the label query is empty")
}
