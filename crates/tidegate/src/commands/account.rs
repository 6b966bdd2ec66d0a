//! What `status` and `get` say beyond Argo Rollouts' formats, in the words of `explain`.

use serde::Serialize;
use tidegate_api::rollout::Rollout;
use tidegate_operations::Objects;
use tidegate_operations::explain::{Facts, Wait, unattended};
use tidegate_operations::info::is_status_behind;

#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Account {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    /// To follow "waiting for".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unattended: Option<String>,
}

impl Account {
    pub fn of(rollout: &Rollout, objects: &Objects) -> Self {
        let facts = Facts::of(rollout, objects);
        let wait = Wait::of(&facts).filter(|_| facts.has_unheeded_abort() || !is_status_behind(rollout, objects));
        let (reason, cause) = wait.map(|wait| (wait.reason.as_str(), wait.in_words())).unzip();
        Self { reason, cause, unattended: unattended(&facts) }
    }
}
