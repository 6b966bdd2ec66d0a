//! What the caller may do to a Rollout, as the API server would decide it.

use futures::future::join_all;
use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::rollout::Rollout;
use tidegate_cluster::{ApiPath, Client};

use crate::workload_key;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Right {
    /// Promote, abort and retry.
    Steer,
    /// Pause, resume and restart.
    Edit,
    SetImage,
    Undo,
    Approve,
}

pub const ALL: [Right; 5] = [Right::Steer, Right::Edit, Right::SetImage, Right::Undo, Right::Approve];

/// One that cannot be checked counts as granted, so that no failure hides an abort.
pub async fn granted(client: &Client, rollout: &Rollout) -> Vec<Right> {
    let own = rollout.metadata.key(Kind::Rollout);
    let holder = workload_key(rollout).unwrap_or_else(|| own.clone());
    let approvals = Key::new(Kind::Approval, &own.namespace, "");
    let answers = ALL.map(|right| match right {
        Right::Steer => is_refused(client, "patch", &own, "status"),
        Right::Edit => is_refused(client, "patch", &own, ""),
        Right::SetImage => is_refused(client, "update", &holder, ""),
        Right::Undo => is_refused(client, "patch", &holder, ""),
        Right::Approve => is_refused(client, "create", &approvals, ""),
    });
    ALL.into_iter()
        .zip(join_all(answers).await)
        .filter_map(|(right, is_refused)| (!is_refused).then_some(right))
        .collect()
}

async fn is_refused(client: &Client, verb: &str, key: &Key, subresource: &str) -> bool {
    let resource = key.kind.resource();
    let attributes = json!({
        "verb": verb, "group": resource.group, "resource": resource.plural, "subresource": subresource,
        "namespace": key.namespace, "name": key.name,
    });
    let review = json!({
        "apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview",
        "spec": {"resourceAttributes": attributes},
    });
    let path = ApiPath::resource("authorization.k8s.io", "v1", "selfsubjectaccessreviews", "");
    let answer = client.create(&path, &review).await.ok().and_then(|text| serde_json::from_str::<Value>(&text).ok());
    answer.is_some_and(|answer| answer["status"]["allowed"] == false)
}
