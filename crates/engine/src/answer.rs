//! Status 200 does not prove that a request did what it asked for: a proxy may answer, or a webhook undo a write.

use serde::Deserialize;
use serde_json::Value;
use tidegate_core::action::Failure;

/// Fields of a status that Argo Rollouts' CRDs have had since v1.0. A write that only adds some of these, and is undone,
/// must not pass for pruned.
const KEPT_BY_EVERY_CRD: &[&str] = &[
    "HPAReplicas",
    "abort",
    "abortedAt",
    "availableAt",
    "availableReplicas",
    "collisionCount",
    "conditions",
    "controllerPause",
    "currentPodHash",
    "currentStepHash",
    "currentStepIndex",
    "message",
    "pauseConditions",
    "phase",
    "readyReplicas",
    "replicas",
    "restartedAt",
    "selector",
    "stableRS",
    "startedAt",
    "updatedReplicas",
];

/// A successful response that came from an API server.
pub struct Answer {
    pub body: String,
    /// The object's or the list's. A `Status` has none.
    pub version: Option<u64>,
}

impl Answer {
    /// Anything else may have come from before or behind the API server, so the request may have applied.
    pub fn read(body: String) -> Result<Self, Failure> {
        #[derive(Deserialize)]
        struct Envelope {
            metadata: Position,
        }
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase", default)]
        struct Position {
            resource_version: String,
        }
        let Envelope { metadata } = serde_json::from_str(&body).map_err(|_| foreign())?;
        Ok(Self { version: metadata.resource_version.parse().ok(), body })
    }

    /// Whether the object has all that a merge patch of its status asked for, but for fields that its CRD may lack.
    pub fn has_status_of(&self, patch: &Value) -> bool {
        let object: Value = serde_json::from_str(&self.body).unwrap_or_default();
        let (stored, sent) = (&object["status"], &patch["status"]);
        let is_lost = |field: &&str| !sent[field].is_null() && stored[field].is_null();
        sent.is_object() && !KEPT_BY_EVERY_CRD.iter().any(is_lost) && is_pruned_copy(stored, sent)
    }
}

fn foreign() -> Failure {
    Failure::new(0, "the answer is not that of a Kubernetes API server; check the proxy in front of it")
}

pub fn is_foreign(failure: &Failure) -> bool {
    *failure == foreign()
}

pub fn without_effect() -> Failure {
    Failure::new(200, "the write was accepted but had no effect; a webhook or the CRD's schema undoes it")
}

fn is_pruned_copy(stored: &Value, sent: &Value) -> bool {
    match (stored, sent) {
        (Value::Object(stored), Value::Object(sent)) => {
            sent.iter().all(|(name, sent)| stored.get(name).is_none_or(|stored| is_pruned_copy(stored, sent)))
        }
        (Value::Array(stored), Value::Array(sent)) => {
            stored.len() == sent.len() && stored.iter().zip(sent).all(|(stored, sent)| is_pruned_copy(stored, sent))
        }
        _ => stored == sent,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_an_api_servers_answer_is_a_success() {
        for body in ["<html>Down for maintenance</html>", "", "null", "{}", r#"{"status": "ok"}"#] {
            assert!(Answer::read(body.into()).err().unwrap().may_have_applied(), "{body}");
        }
        assert_eq!(Answer::read(r#"{"kind": "Status", "metadata": {}}"#.into()).unwrap().version, None);
        assert_eq!(Answer::read(r#"{"metadata": {"resourceVersion": "7"}}"#.into()).unwrap().version, Some(7));
    }

    #[test]
    fn a_field_that_an_older_crd_drops_is_no_reverted_status() {
        let object = json!({"metadata": {}, "status": {"phase": "Paused", "conditions": [{"type": "Paused"}]}});
        let has = |status| Answer::read(object.to_string()).unwrap().has_status_of(&json!({"status": status}));
        assert!(has(json!({"duration": {}, "conditions": [{"type": "Paused", "observedGeneration": 2}]})));
        assert!(!has(json!({"phase": "Degraded"})));
        assert!(!has(json!({"phase": null})));
        assert!(!has(json!({"restartedAt": "2026-01-01T00:00:00Z"})));
        assert!(!has(json!({"conditions": [{"type": "Paused"}, {"type": "Waiting"}]})));
    }
}
