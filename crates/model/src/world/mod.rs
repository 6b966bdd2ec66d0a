//! The production engine, connected to a model cluster, on a virtual clock.

mod controller;
mod etcd;
mod faults;
mod permissions;
mod plugins;
mod replicas;
mod running;
mod shards;
mod status_loss;
mod user;

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::Value;
use tidegate_api::analysis::{AnalysisPhase, Measurement, Metric};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::rollout::Rollout;
use tidegate_api::time::Time;
use tidegate_core::action::{Event, Failure};
use tidegate_core::settings::Settings;
use tidegate_engine::io::Log;

use self::etcd::Etcd;
pub use self::faults::{Disturbance, FaultEffect, Faults, RequestFault};
pub use self::permissions::Permission;
pub use self::plugins::{PLUGIN_ROUTE, PluginFault};
pub use self::replicas::{Hindrance, LeaseEvent, ReplicaRole};
use self::replicas::{Lease, Replica};
pub use self::shards::Retirement;
use crate::cluster::{ApiServer, Author, Change, Cluster, stored_kind};

/// How long a measurement takes, and how it ends.
pub type Measure = Box<dyn FnMut(&Metric) -> (Duration, Measurement)>;

/// Something that the controller said, which is not an object in the history.
#[derive(Debug)]
pub struct Recorded<T> {
    pub at: Time,
    /// The API server's resource version at that moment.
    pub version: u64,
    pub object: Key,
    pub what: T,
}

pub struct World {
    pub cluster: Cluster,
    /// Answers `Query::Measure`.
    pub measure: Measure,
    pub faults: Faults,
    /// Read when the controller starts.
    pub settings: Settings,
    /// The Rollout that user commands go to: the first one applied.
    pub subject: Key,
    replicas: Vec<Replica>,
    lease: Lease,
    etcd: Etcd,
    lease_events: Vec<Recorded<LeaseEvent>>,
    permissions: BTreeSet<Permission>,
    writes_sent: u64,
    writes_without_effect: u64,
    disturbances: Vec<Disturbance>,
    events: Vec<Recorded<Event>>,
    logs: Vec<Recorded<Log>>,
}

pub fn measurement(phase: AnalysisPhase) -> Measurement {
    Measurement { phase, ..Measurement::default() }
}

/// The kind of a manifest, if the controller knows it.
pub fn kind_of(manifest: &Value) -> Option<Kind> {
    let group = manifest["apiVersion"].as_str()?.rsplit_once('/').map_or("", |(group, _)| group);
    let is_it = |kind: &Kind| manifest["kind"] == kind.name() && kind.resource().group == group;
    Kind::ALL.iter().copied().find(is_it).map(stored_kind)
}

impl Default for World {
    /// An empty cluster, whose controller starts with the first step of time.
    fn default() -> Self {
        let mut world = Self {
            cluster: Cluster::default(),
            measure: Box::new(|_| (Duration::from_millis(100), measurement(AnalysisPhase::Successful))),
            faults: Faults::default(),
            settings: Settings::default(),
            subject: Key::new(Kind::Rollout, "default", ""),
            replicas: vec![Replica::default()],
            lease: Lease::default(),
            etcd: Etcd::default(),
            lease_events: Vec::new(),
            permissions: BTreeSet::new(),
            writes_sent: 0,
            writes_without_effect: 0,
            disturbances: Vec::new(),
            events: Vec::new(),
            logs: Vec::new(),
        };
        world.crash(Duration::ZERO);
        world
    }
}

impl World {
    /// Creates an object, or replaces all of it but its metadata and status. The namespace defaults to `default`.
    pub fn apply(&mut self, manifest: Value) -> Result<Key, Failure> {
        let kind = kind_of(&manifest).ok_or_else(|| Failure::new(404, format!("unknown kind {}", manifest["kind"])))?;
        let namespace = manifest["metadata"]["namespace"].as_str().unwrap_or("default");
        let key = Key::new(kind, namespace, manifest["metadata"]["name"].as_str().unwrap_or_default());
        if self.api().get(&key).is_none() {
            self.cluster.api.create(Author::User, key.clone(), manifest)?;
        } else {
            self.cluster.api.update(Author::User, &key, false, |object| {
                let metadata = object["metadata"].take();
                *object = manifest;
                object["metadata"] = metadata;
                Ok(())
            })?;
        }
        if kind == Kind::Rollout && self.subject.name.is_empty() {
            self.subject = key.clone();
        }
        Ok(key)
    }

    pub fn api(&self) -> &ApiServer {
        &self.cluster.api
    }

    pub fn now(&self) -> Time {
        self.api().now()
    }

    pub fn history(&self) -> &[Change] {
        self.api().history()
    }

    pub fn events(&self) -> &[Recorded<Event>] {
        &self.events
    }

    pub fn logs(&self) -> &[Recorded<Log>] {
        &self.logs
    }

    pub fn disturbances(&self) -> &[Disturbance] {
        &self.disturbances
    }

    /// How many writes the controller has sent, whatever became of them.
    pub fn writes_sent(&self) -> u64 {
        self.writes_sent
    }

    /// How many of those were answered with status 200, and did nothing.
    pub fn writes_without_effect(&self) -> u64 {
        self.writes_without_effect
    }

    /// Has users' commands go to another Rollout for a moment.
    pub fn with_subject<T>(&mut self, rollout: &Key, act: impl FnOnce(&mut Self) -> T) -> T {
        let subject = std::mem::replace(&mut self.subject, rollout.clone());
        let result = act(self);
        self.subject = subject;
        result
    }

    /// The subject, as the API server has it.
    pub fn rollout(&self) -> Option<&Rollout> {
        self.api().get(&self.subject)?.typed()
    }

    /// The key of an object in the subject's namespace.
    pub fn key(&self, kind: Kind, name: &str) -> Key {
        Key::new(kind, &self.subject.namespace, name)
    }
}
