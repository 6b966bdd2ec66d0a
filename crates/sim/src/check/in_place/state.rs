//! A StatefulSet or a DaemonSet, its pods and its Rollout, at one point of the history. Versions go by their images.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::Value;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::rollout::{Rollout, RolloutStatus};
use tidegate_model::cluster::{Change, Stored};

#[derive(Clone, Default)]
pub struct State {
    rollout: Option<Rc<Stored>>,
    pub workload: Option<Rc<Stored>>,
    pods: BTreeMap<Key, Rc<Stored>>,
    /// By hash.
    images: BTreeMap<String, String>,
    pub nodes: BTreeSet<String>,
    /// Policies and approvals.
    rules: BTreeMap<Key, Rc<Stored>>,
    /// How far the wall clock is ahead of the steady one, in milliseconds.
    pub skew: i64,
}

pub fn image(pods: &Value) -> &str {
    pods["spec"]["containers"][0]["image"].as_str().unwrap_or_default()
}

pub fn is_serving(pod: &Stored) -> bool {
    pod.ready_since().is_some() && !pod.is_terminating()
}

pub fn ordinal(pod: &Stored) -> i64 {
    pod.key.name.rsplit('-').next().and_then(|it| it.parse().ok()).unwrap_or(0)
}

impl State {
    /// Returns whether the change was about any of this.
    pub fn learn(&mut self, change: &Change) -> bool {
        let (key, after) = (change.key(), change.after().cloned());
        match key.kind {
            Kind::Rollout => self.rollout = after,
            Kind::StatefulSet | Kind::DaemonSet => self.workload = after,
            Kind::Pod if self.workload.as_ref().is_some_and(|it| it.uid == change.object.owner_uid) => match after {
                Some(pod) => _ = self.pods.insert(key.clone(), pod),
                None => _ = self.pods.remove(key),
            },
            Kind::ControllerRevision => {
                let hash = key.name.rsplit('-').next().unwrap_or_default();
                self.images.insert(hash.into(), image(&change.object.json["data"]["spec"]["template"]).into());
            }
            Kind::Node if change.is_deletion => _ = self.nodes.remove(&key.name),
            Kind::Node => _ = self.nodes.insert(key.name.clone()),
            Kind::ReleasePolicy | Kind::ClusterReleasePolicy | Kind::Approval => match after {
                Some(rule) => _ = self.rules.insert(key.clone(), rule),
                None => _ = self.rules.remove(key),
            },
            _ => return false,
        }
        self.skew = change.at.millis() - change.steady.millis();
        true
    }

    pub fn rollout(&self) -> Option<&Rollout> {
        self.rollout.as_ref()?.typed()
    }

    pub fn status(&self) -> Option<&RolloutStatus> {
        self.rollout().map(|it| &it.status).filter(|status| !status.stable_rs.is_empty())
    }

    pub fn policies(&self) -> impl Iterator<Item = &Value> {
        self.rules.values().filter(|it| it.key.kind != Kind::Approval).map(|it| &it.json["spec"])
    }

    /// Those of the target.
    pub fn approvals(&self) -> impl Iterator<Item = &Value> {
        let all = self.rules.values().filter(|it| it.key.kind == Kind::Approval).map(|it| &it.json["spec"]);
        all.filter(|spec| self.status().is_some_and(|status| spec["podTemplateHash"] == status.current_pod_hash))
    }

    pub fn json(&self) -> &Value {
        self.workload.as_ref().map_or(&Value::Null, |it| &it.json)
    }

    pub fn is_stateful(&self) -> bool {
        self.json()["kind"] == "StatefulSet"
    }

    pub fn replicas(&self) -> i64 {
        self.json()["spec"]["replicas"].as_i64().unwrap_or(self.nodes.len() as i64)
    }

    pub fn template(&self) -> &str {
        image(&self.json()["spec"]["template"])
    }

    pub fn image_of(&self, hash: &str) -> &str {
        self.images.get(hash).map_or("", String::as_str)
    }

    pub fn stable(&self) -> &str {
        self.status().map_or("", |status| self.image_of(&status.stable_rs))
    }

    pub fn target(&self) -> &str {
        self.status().map_or("", |status| self.image_of(&status.current_pod_hash))
    }

    pub fn is_aborted(&self) -> bool {
        self.status().is_some_and(|it| {
            it.abort && it.aborted_at.is_some() && !it.promote_full && it.stable_rs != it.current_pod_hash
        })
    }

    pub fn all_pods(&self) -> impl Iterator<Item = &Stored> {
        self.pods.values().map(|pod| &**pod)
    }

    /// Less those that are going.
    pub fn pods(&self) -> impl Iterator<Item = &Stored> {
        self.all_pods().filter(|pod| !pod.is_terminating() && (!self.is_stateful() || ordinal(pod) < self.replicas()))
    }

    pub fn count(&self, holds: impl Fn(&Stored) -> bool) -> i64 {
        self.pods().filter(|pod| holds(pod)).count() as i64
    }

    pub fn partition(&self) -> Option<i64> {
        let strategy = &self.json()["spec"]["updateStrategy"];
        (strategy["type"] != "OnDelete").then(|| strategy["rollingUpdate"]["partition"].as_i64().unwrap_or(0))
    }

    pub fn is_held(&self) -> bool {
        if self.is_stateful() { self.partition() > Some(1000) } else { self.partition().is_none() }
    }

    /// The most pods that the status lets the target have.
    pub fn share(&self, replicas: i64) -> i64 {
        let Some(status) = self.status().filter(|_| !self.is_aborted()) else { return 0 };
        if status.promote_full { replicas } else { self.share_after(self.index() + 1, replicas) }
    }

    pub fn index(&self) -> usize {
        self.status().and_then(|status| status.current_step_index?.try_into().ok()).unwrap_or(0)
    }

    /// The most pods that so many steps let the target have.
    pub fn share_after(&self, count: usize, replicas: i64) -> i64 {
        let canary = self.rollout().and_then(|rollout| rollout.spec.strategy.canary.as_ref());
        let so_far = canary.map_or(&[][..], |canary| &canary.steps).get(..count);
        // A rule can hold it at an earlier step, with a higher weight.
        let weight = so_far.map_or(100, |steps| steps.iter().filter_map(|step| step.set_weight).max().unwrap_or(0));
        (replicas * i64::from(weight) + 99) / 100
    }

    pub fn budget(&self) -> i64 {
        let canary = self.rollout.as_ref().map_or(&Value::Null, |it| &it.json["spec"]["strategy"]["canary"]);
        canary["maxUnavailable"].as_i64().filter(|_| !self.is_stateful()).unwrap_or(1)
    }
}
