//! Every state that a namespace has been in, from its watches.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use futures::StreamExt;
use serde_json::Value;
use tidegate_api::kind::Kind;
use tidegate_cluster::ApiPath;
use tidegate_sandbox::{Api, Change};
use tokio::task::JoinSet;

use crate::cluster::eventually;
use crate::moment::Moment;

const KINDS: [Kind; 5] = [Kind::Rollout, Kind::ReplicaSet, Kind::Service, Kind::Ingress, Kind::AnalysisRun];

/// A resource version. One etcd numbers all kinds, so these order the writes across watches.
pub type Mark = u64;

pub fn mark(object: &Value) -> Mark {
    object["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap()
}

/// An object's kind and name, and its new state unless it was deleted.
type Write = (Kind, String, Option<Arc<Value>>);

pub struct History {
    api: Api,
    namespace: String,
    writes: Arc<Mutex<BTreeMap<Mark, Write>>>,
    _watches: JoinSet<()>,
}

impl History {
    pub fn record(api: &Api, namespace: &str) -> Self {
        let (writes, mut watches) = (Arc::new(Mutex::new(BTreeMap::new())), JoinSet::new());
        for kind in KINDS {
            let (writes, mut changes) = (writes.clone(), api.watch(ApiPath::collection(kind, namespace)));
            watches.spawn(async move {
                while let Some(change) = changes.next().await {
                    let exists = matches!(change, Change::Applied(_));
                    let (Change::Applied(object) | Change::Deleted(object)) = change;
                    let (at, name) = (mark(&object), object["metadata"]["name"].as_str().unwrap().to_owned());
                    writes.lock().unwrap().insert(at, (kind, name, exists.then(|| Arc::new(object))));
                }
            });
        }
        Self { api: api.clone(), namespace: namespace.to_owned(), writes, _watches: watches }
    }

    /// The latest that has arrived. One watch may lag behind another, so wait on this and judge with `since`.
    pub fn now(&self) -> Moment {
        let mut moment = Moment::default();
        self.writes.lock().unwrap().values().for_each(|(kind, name, object)| moment.set(*kind, name, object.clone()));
        moment
    }

    /// The state after each write, from `start` to the present.
    pub async fn since(&self, start: Mark) -> Vec<Moment> {
        let end = mark(&self.api.get(&ApiPath::collection(Kind::Rollout, &self.namespace)).await.unwrap());
        for kind in KINDS {
            let objects = self.api.list(&ApiPath::collection(kind, &self.namespace)).await.unwrap();
            let has_arrived = |object| self.writes.lock().unwrap().contains_key(&mark(object));
            eventually("the watches caught up", async || objects.iter().all(has_arrived).then_some(())).await;
        }
        let (mut moment, mut moments) = (Moment::default(), Vec::new());
        for (at, (kind, name, object)) in self.writes.lock().unwrap().range(..=end) {
            moment.set(*kind, name, object.clone());
            if *at >= start {
                moments.push(moment.clone());
            }
        }
        assert!(!moments.is_empty(), "nothing has happened since {start}");
        moments
    }
}

#[track_caller]
pub fn assert_always(moments: &[Moment], rule: &str, holds: impl Fn(&Moment) -> bool) {
    if let Some(breach) = moments.iter().find(|moment| !holds(moment)) {
        panic!("it did not always hold that {rule}:\n{breach}");
    }
}

/// The values that something took, without repetitions in a row.
pub fn course<T: PartialEq>(moments: &[Moment], read: impl Fn(&Moment) -> T) -> Vec<T> {
    let mut values: Vec<T> = moments.iter().map(read).collect();
    values.dedup();
    values
}
