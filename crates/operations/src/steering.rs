//! Whether any controller acts on a Rollout, by the Leases that the caller may read. It is never guessed: a Lease that
//! cannot be found says nothing.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use futures::future::join_all;
use serde::Deserialize;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::lease::{self, Shard};
use tidegate_api::meta::Meta;
use tidegate_api::names::INSTANCE_ID;
use tidegate_api::rollout::Rollout;
use tidegate_api::time::Time;
use tidegate_cluster::{ApiPath, Client, Failure};

use crate::read::{Origin, list_from};

const PATIENCE: Duration = Duration::from_secs(5);
/// For a handover, and for clocks that differ.
const GRACE_SECONDS: i64 = 10;
const MOST_INSTANCES: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Steering(Vec<Seat>);

/// It does not change with each renewal.
#[derive(Clone, Debug, PartialEq)]
struct Seat {
    instance_id: String,
    lease: Key,
    shard: Option<Shard>,
    is_vacant: bool,
    /// When its last holder's time ran out, if it is vacant and has had one.
    ended_at: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Lease {
    metadata: Meta,
    spec: Term,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Term {
    holder_identity: String,
    renew_time: Option<Time>,
    lease_duration_seconds: i32,
}

fn instance_of(rollout: &Meta) -> &str {
    rollout.label(INSTANCE_ID).unwrap_or_default()
}

impl Steering {
    /// It fails only if the API server does not answer, or no longer accepts the caller's credentials.
    pub async fn read(client: &Client, namespace: &str, rollouts: &[&Meta]) -> Result<Self, Failure> {
        let client = &client.clone().with_timeout(PATIENCE);
        let mut instances: BTreeSet<_> = rollouts.iter().map(|it| instance_of(it)).collect();
        instances.extend(instances.is_empty().then_some(""));
        let all = join_all(instances.into_iter().take(MOST_INSTANCES).map(|id| seats(client, namespace, id))).await;
        Ok(Self(all.into_iter().collect::<Result<Vec<_>, _>>()?.concat()))
    }

    /// In a sentence, if no controller acts on it.
    pub fn vacancy(&self, rollout: &Rollout) -> Option<String> {
        let (metadata, namespace) = (&rollout.metadata, rollout.metadata.namespace.as_str());
        let is_its = |seat: &&Seat| {
            seat.instance_id == instance_of(metadata) && seat.shard.is_none_or(|shard| shard.owns(namespace))
        };
        let mut seats: Vec<_> = self.0.iter().filter(is_its).collect();
        // Beside an installation of its own, those of other teams are not its concern.
        if seats.iter().any(|seat| seat.lease.namespace == namespace) {
            seats.retain(|seat| [namespace, lease::USUAL_NAMESPACE].contains(&seat.lease.namespace.as_str()));
        }
        let last = seats.iter().max_by_key(|seat| (!seat.is_vacant, seat.ended_at)).filter(|seat| seat.is_vacant)?;
        // A controller with `--leader-elect=false` shows only in what it writes.
        let written_at = rollout.status.conditions.iter().map(|condition| condition.last_update_time).max();
        if written_at.zip(last.ended_at).is_some_and(|(written_at, ended_at)| written_at > ended_at) {
            return None;
        }
        let since = last.ended_at.map(|at| format!(" since {}", at.stored())).unwrap_or_default();
        Some(format!("No controller has held the Lease {}/{}{since}", last.lease.namespace, last.lease.name))
    }
}

async fn seats(client: &Client, namespace: &str, instance_id: &str) -> Result<Vec<Seat>, Failure> {
    let (name, now) = (lease::name(instance_id), Time::from(SystemTime::now()));
    let seat = |lease: Key, term: &Term, shard| {
        let end = term.renew_time.map(|at| at.plus_seconds(term.lease_duration_seconds.into()));
        let is_vacant = end.is_none_or(|end| end.plus_seconds(GRACE_SECONDS) < now);
        Seat { instance_id: instance_id.to_owned(), lease, shard, is_vacant, ended_at: end.filter(|_| is_vacant) }
    };
    let mut seats = Vec::new();
    for Lease { metadata, spec } in find(client, namespace, &name).await? {
        let whole = seat(metadata.key(Kind::Lease), &spec, None);
        let shards: Vec<_> = Shard::behind(&spec.holder_identity).filter(|_| !whole.is_vacant).collect();
        seats.extend(shards.is_empty().then_some(whole));
        for shard in shards.into_iter().filter(|shard| namespace.is_empty() || shard.owns(namespace)) {
            let key = Key::new(Kind::Lease, &metadata.namespace, &shard.lease_name(instance_id));
            let lease = match get(client, &key).await {
                Err(failure) if failure.is_not_found() => Some(Lease::default()),
                found => tolerate(found)?,
            };
            seats.extend(lease.map(|lease| seat(key, &lease.spec, Some(shard))));
        }
    }
    Ok(seats)
}

/// Wherever it is. Without the right to look everywhere, in the two likely places.
async fn find(client: &Client, namespace: &str, name: &str) -> Result<Vec<Lease>, Failure> {
    let everywhere = ApiPath::collection(Kind::Lease, "").named(name);
    if let Some(leases) = tolerate(list_from(client, &everywhere, Origin::Cache).await)? {
        return Ok(leases);
    }
    let mut leases = Vec::new();
    for place in BTreeSet::from([namespace, lease::USUAL_NAMESPACE]).into_iter().filter(|place| !place.is_empty()) {
        leases.extend(tolerate(get(client, &Key::new(Kind::Lease, place, name)).await)?);
    }
    Ok(leases)
}

async fn get(client: &Client, key: &Key) -> Result<Lease, Failure> {
    let text = client.get(&ApiPath::object(key)).await?;
    serde_json::from_str(&text).map_err(|error| Failure::new(422, error.to_string()))
}

fn tolerate<T>(answer: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match answer {
        Err(failure) if matches!(failure.code, 0 | 401) => Err(failure),
        answer => Ok(answer.ok()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn seat(namespace: &str, ended_at: Option<i64>) -> Seat {
        let (lease, ended_at) = (Key::new(Kind::Lease, namespace, "lock"), ended_at.map(Time::from_millis));
        Seat { instance_id: String::new(), lease, shard: None, is_vacant: ended_at.is_some(), ended_at }
    }

    fn is_vacant(seats: &[Seat]) -> bool {
        let conditions = json!([{"type": "Progressing", "lastUpdateTime": Time::from_millis(5000)}]);
        let rollout = json!({"metadata": {"namespace": "shop"}, "spec": {}, "status": {"conditions": conditions}});
        Steering(seats.to_vec()).vacancy(&serde_json::from_value(rollout).unwrap()).is_some()
    }

    #[test]
    fn only_a_lease_that_ended_after_the_last_write_and_has_no_successor_shows_a_vacancy() {
        assert!(is_vacant(&[seat("ops", Some(9000))]));
        assert!(is_vacant(&[seat("shop", Some(9000)), seat("blog", None)]));
        assert!(!is_vacant(&[]));
        assert!(!is_vacant(&[seat("ops", Some(1000))]));
        assert!(!is_vacant(&[seat("argo-rollouts", Some(9000)), seat("ops", None)]));
    }

    #[test]
    fn a_shard_answers_for_its_own_namespaces() {
        for shard in Shard::all(2) {
            assert_eq!(is_vacant(&[Seat { shard: Some(shard), ..seat("ops", Some(9000)) }]), shard.owns("shop"));
        }
    }
}
