//! The commands that people give. They write what Argo Rollouts' plugin writes, so either controller obeys them.

mod approve;
mod freeze;
mod image;
mod promote;
mod switches;
mod undo;

use serde_json::Value;
use tidegate_api::kind::{Key, Kind};
use tidegate_cluster::{ApiPath, Client, Failure};

pub use self::approve::{Consent, Proposal, approve, propose};
pub use self::freeze::{closed_policies, freeze, unfreeze};
pub use self::image::set_image;
pub(crate) use self::promote::has_undecided_step;
pub use self::promote::{Promotion, promote, promote_if};
pub use self::switches::{abort, pause, restart, resume, retry, terminate};
pub use self::undo::{Undo, undo, undo_update};
use crate::{Error, read};

/// How often a write that lost a race is made again from a fresh read.
const ATTEMPTS: usize = 10;
const UNSEEN_SPEC: &str = "the controller has yet to see its latest spec; try again once the update has begun";

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The object acted on, as the API server last gave it. `set_image` and `undo` may act on a referenced workload.
    pub object: Value,
    /// Why the command changes nothing, as a clause such as "it is already paused". None if it took effect.
    pub unchanged: Option<String>,
}

async fn patch(client: &Client, key: &Key, patch: &Value) -> Result<Value, Error> {
    let path = ApiPath::object(key);
    // Of our kinds only a Rollout has a status subresource.
    let path = if key.kind == Kind::Rollout && patch.get("status").is_some() { path.join("status") } else { path };
    let mut answer = client.merge_patch(&path, patch).await;
    // For some seconds after it starts, an API server cannot run an admission policy on a custom resource.
    for _ in 0..ATTEMPTS {
        if !answer.as_ref().is_err_and(|failure| failure.code == 503) {
            break;
        }
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        answer = client.merge_patch(&path, patch).await;
    }
    written(client, key, answer).await
}

async fn written(client: &Client, key: &Key, answer: Result<String, Failure>) -> Result<Value, Error> {
    match answer {
        Ok(text) => read::decode(key, &text),
        Err(failure) => Err(read::diagnose(client, "change", key, &failure).await),
    }
}

/// Where an object of this kind keeps its pod template.
fn template_pointer(kind: Kind) -> &'static str {
    if kind == Kind::PodTemplate { "/template" } else { "/spec/template" }
}

/// The Rollout itself, or the workload that it refers to.
fn template_holder(rollout: &tidegate_api::rollout::Rollout) -> Result<Key, Error> {
    let Some(reference) = &rollout.spec.workload_ref else { return Ok(rollout.metadata.key(Kind::Rollout)) };
    crate::objects::workload_key(rollout)
        .ok_or_else(|| Error::refusal(format!("workload of type {} is not supported", reference.kind)))
}
