//! Deletes the Releases and Approvals that are past their time. Finished ones are not cached, so they are listed now and then.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use tidegate_api::kind::Kind;
use tidegate_api::lease::Shard;
use tidegate_api::meta::Meta;
use tidegate_api::names::{INSTANCE_ID, OPEN_RELEASE, RELEASE_OF};
use tidegate_api::summary::Named;
use tidegate_api::time::Time;
use tidegate_cluster::{ApiPath, Client, Failure, JSON, Method};

use crate::read::{self, Origin};

#[derive(Clone, Copy, Debug)]
pub struct Retention {
    pub age: Duration,
    /// Of Releases, for each Rollout.
    pub count: usize,
}

/// Returns how many it has deleted. An empty namespace means all of them.
pub async fn sweep(
    client: &Client,
    namespace: &str,
    instance_id: &str,
    shard: Option<Shard>,
    retention: Retention,
    now: Time,
) -> Result<usize, Failure> {
    let instance =
        if instance_id.is_empty() { format!("!{INSTANCE_ID}") } else { format!("{INSTANCE_ID}={instance_id}") };
    let mut deleted = 0;
    for (kind, labels, count) in [
        (Kind::Release, format!("!{OPEN_RELEASE},{instance}"), retention.count),
        (Kind::Approval, String::new(), usize::MAX),
    ] {
        let (path, mut by_rollout) =
            (ApiPath::collection(kind, namespace).labelled(&labels), BTreeMap::<_, Vec<_>>::new());
        let keep = |Meta { namespace, name, labels, creation_timestamp, .. }: Meta| {
            if shard.is_some_and(|shard| !shard.owns(&namespace)) {
                return;
            }
            by_rollout
                .entry((namespace, labels.get(RELEASE_OF).cloned()))
                .or_default()
                .push((Reverse(creation_timestamp), name));
        };
        list(client, &path, keep).await?;
        for ((namespace, _), mut objects) in by_rollout {
            objects.sort();
            for (nth, (Reverse(created), name)) in objects.into_iter().enumerate() {
                if nth >= count || created.is_some_and(|created| created + retention.age < now) {
                    let path = ApiPath::collection(kind, &namespace).join(&name);
                    match client.send(Method::DELETE, &path, JSON, String::new()).await {
                        Err(failure) if !failure.is_not_found() => return Err(failure),
                        _ => deleted += 1,
                    }
                }
            }
        }
    }
    Ok(deleted)
}

async fn list(client: &Client, path: &ApiPath, mut keep: impl FnMut(Meta)) -> Result<(), Failure> {
    let take = |item: Box<serde_json::value::RawValue>| {
        Named::deserialize(&*item).into_iter().for_each(|it| keep(it.metadata))
    };
    read::for_each(client, path, Origin::Storage, take)
        .await
        .or_else(|it| if it.is_not_found() { Ok(()) } else { Err(it) })
}
