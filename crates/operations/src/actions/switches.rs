//! The commands that are one fixed patch.

use serde::Deserialize;
use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::rollout::Rollout;
use tidegate_api::time::Time;
use tidegate_cluster::{ApiPath, Client};

use super::{Outcome, UNSEEN_SPEC, patch};
use crate::info::is_status_behind;
use crate::{Error, Objects};

pub async fn abort(client: &Client, rollout: &Key) -> Result<Outcome, Error> {
    flip(client, rollout, json!({"status": {"abort": true}}), |before| {
        let status = &before["status"];
        if status["stableRS"].is_string() && status["stableRS"] == status["currentPodHash"] {
            let is_behind = Rollout::deserialize(before).is_ok_and(|it| is_status_behind(&it, &Objects::default()));
            let at_rest = "no update is under way; to go back to an earlier revision, run undo";
            return Some(if is_behind { UNSEEN_SPEC } else { at_rest });
        }
        (status["abort"] == true).then_some("it is already aborted")
    })
    .await
}

pub async fn pause(client: &Client, rollout: &Key) -> Result<Outcome, Error> {
    let why_idle = |before: &Value| (before["spec"]["paused"] == true).then_some("it is already paused");
    flip(client, rollout, json!({"spec": {"paused": true}}), why_idle).await
}

/// Lifts `spec.paused` and nothing else, so it is safe to repeat.
pub async fn resume(client: &Client, rollout: &Key) -> Result<Outcome, Error> {
    let why_idle = |before: &Value| (before["spec"]["paused"] != true).then_some("nobody has paused it");
    flip(client, rollout, json!({"spec": {"paused": false}}), why_idle).await
}

/// Of an Experiment, an aborted update, or a check that was inconclusive.
pub async fn retry(client: &Client, key: &Key) -> Result<Outcome, Error> {
    if key.kind == Kind::Experiment {
        let why_idle = |before: &Value| before["status"].is_null().then_some("it has not started");
        return flip(client, key, json!({"status": null}), why_idle).await;
    }
    // Never beside another pause, which this would end too.
    if let Ok(Rollout { metadata, status, .. }) = crate::read::get(client, key).await
        && !status.abort
        && !status.pause_conditions.is_empty()
        && status.pause_conditions.iter().all(|pause| pause.reason.is_inconclusive())
    {
        let metadata = json!({"resourceVersion": metadata.resource_version});
        let object = patch(client, key, &json!({"metadata": metadata, "status": {"pauseConditions": null}})).await?;
        return Ok(Outcome { object, unchanged: None });
    }
    let why_idle = |before: &Value| (before["status"]["abort"] != true).then_some("it is not aborted");
    flip(client, key, json!({"status": {"abort": false}}), why_idle).await
}

/// Replaces every pod that was created before that time.
pub async fn restart(client: &Client, rollout: &Key, at: Time) -> Result<Outcome, Error> {
    let why_idle =
        |before: &Value| (before["spec"]["restartAt"] == json!(at)).then_some("it already restarts at that time");
    flip(client, rollout, json!({"spec": {"restartAt": at}}), why_idle).await
}

/// Of an AnalysisRun or an Experiment.
pub async fn terminate(client: &Client, key: &Key) -> Result<Outcome, Error> {
    flip(client, key, json!({"spec": {"terminate": true}}), |before| match before["status"]["phase"].as_str() {
        _ if before["spec"]["terminate"] == true => Some("it is already terminated"),
        Some("Successful" | "Failed" | "Error" | "Inconclusive") => Some("it has already finished"),
        _ => None,
    })
    .await
}

/// The read only words the answer. The patch is sent whatever it shows, and also without the right to read.
async fn flip(
    client: &Client,
    key: &Key,
    change: Value,
    why_idle: impl Fn(&Value) -> Option<&'static str>,
) -> Result<Outcome, Error> {
    let before = client.get(&ApiPath::object(key)).await.ok().and_then(|text| serde_json::from_str(&text).ok());
    let object = patch(client, key, &change).await?;
    Ok(Outcome { object, unchanged: before.as_ref().and_then(why_idle).map(str::to_owned) })
}
