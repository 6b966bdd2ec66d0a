//! Any object that the controller caches, decoded by its kind.

use serde::Deserialize;
use serde_json::Value;

use crate::analysis::{AnalysisPhase, AnalysisRun, AnalysisTemplate};
use crate::delivery::{Approval, ReleaseGroup, ReleasePolicy};
use crate::derived::Derived;
use crate::experiment::Experiment;
use crate::kind::{Key, Kind};
use crate::meta::Meta;
use crate::rollout::{Rollout, RolloutStatus};
use crate::summary::{
    Autoscaler, Config, ControllerRevision, Job, Named, Pod, RawObject, ReplicaSet, Service, Workload,
};
use crate::writers::Writers;

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub kind: Kind,
    pub body: Body,
    pub derived: Derived,
    /// Of a Rollout or a workload.
    pub writers: Writers,
}

/// An object whose metadata decodes but whose content does not.
#[derive(Clone, Debug, PartialEq)]
pub struct Malformed {
    pub metadata: Meta,
    pub problem: String,
    /// Those of a run's or an Experiment's status, if they can be read.
    pub phase: AnalysisPhase,
    pub message: String,
}

/// A type that an [`Object`] can hold.
pub trait Typed {
    fn of(object: &Object) -> Option<&Self>;
}

macro_rules! bodies {
    ($($variant:ident($type:ty),)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Body {
            $($variant(Box<$type>),)*
        }

        impl Object {
            pub fn metadata(&self) -> &Meta {
                match &self.body {
                    $(Body::$variant(body) => &body.metadata,)*
                }
            }
        }

        $(impl Typed for $type {
            fn of(object: &Object) -> Option<&Self> {
                if let Body::$variant(body) = &object.body { Some(body) } else { None }
            }
        })*
    };
}

bodies! {
    Rollout(Rollout),
    AnalysisRun(AnalysisRun),
    AnalysisTemplate(AnalysisTemplate),
    Experiment(Experiment),
    ReplicaSet(ReplicaSet),
    Service(Service),
    Job(Job),
    Pod(Pod),
    Workload(Workload),
    ControllerRevision(ControllerRevision),
    Autoscaler(Autoscaler),
    Config(Config),
    ReleasePolicy(ReleasePolicy),
    ReleaseGroup(ReleaseGroup),
    Approval(Approval),
    Named(Named),
    Raw(RawObject),
    Malformed(Malformed),
}

impl Object {
    /// Fails only when not even the metadata decodes; any other fault gives a [`Malformed`] body.
    pub fn decode(kind: Kind, json: &str) -> Result<Self, serde_json::Error> {
        Self::decode_after(kind, json, None)
    }

    /// The same as `decode`, at less cost if an earlier version of the object is at hand.
    pub fn decode_after(kind: Kind, json: &str, previous: Option<&Self>) -> Result<Self, serde_json::Error> {
        #[derive(Deserialize)]
        struct Envelope {
            metadata: Meta,
            #[serde(default)]
            status: Value,
        }
        let body = decode_body(kind, json, previous).or_else(|problem| {
            let Envelope { metadata, status } = serde_json::from_str(json)?;
            // The position is one in a text that no user sees.
            let problem = problem.to_string().split(" at line ").next().unwrap_or_default().to_owned();
            let phase = AnalysisPhase::deserialize(&status["phase"]).unwrap_or_default();
            let message = status["message"].as_str().unwrap_or_default().to_owned();
            Ok::<_, serde_json::Error>(Body::Malformed(Box::new(Malformed { metadata, problem, phase, message })))
        })?;
        let writers = match previous.filter(|previous| has_same_writers(&previous.body, &body)) {
            Some(previous) => previous.writers.clone(),
            None if matches!(body, Body::Rollout(_) | Body::Workload(_)) => Writers::read(json),
            None => Writers::default(),
        };
        Ok(Self { kind, body, derived: Derived::default(), writers })
    }

    pub fn from_value(kind: Kind, value: &Value) -> Result<Self, serde_json::Error> {
        Self::decode(kind, &value.to_string())
    }

    pub fn key(&self) -> Key {
        self.metadata().key(self.kind)
    }

    pub fn typed<T: Typed>(&self) -> Option<&T> {
        T::of(self)
    }

    /// Carries over from the object's previous version what is known only from history, or is costly to compute.
    pub fn follow(&mut self, previous: &Self) {
        let keeps_derived = match (&self.body, &previous.body) {
            (Body::AnalysisRun(next), Body::AnalysisRun(previous)) => {
                !next.status.phase.is_finished() && next.spec == previous.spec
            }
            // Theirs depends on other objects too, so it says what it was derived from.
            (Body::Rollout(_) | Body::Experiment(_), _) => true,
            _ => false,
        };
        if keeps_derived {
            self.derived = previous.derived.clone();
        }
        match (&mut self.body, &previous.body) {
            (Body::ReplicaSet(next), Body::ReplicaSet(previous)) => next.follow(previous),
            (Body::Rollout(next), Body::Rollout(previous)) if next.spec.template == previous.spec.template => {
                next.spec.template.clone_from(&previous.spec.template);
            }
            _ => {}
        }
    }
}

/// Whether none of the fields has changed whose managers are kept.
fn has_same_writers(before: &Body, after: &Body) -> bool {
    let (old, new) = match (before, after) {
        (Body::Rollout(old), Body::Rollout(new)) => (old, new),
        (Body::Workload(old), Body::Workload(new)) => return old.template == new.template,
        _ => return false,
    };
    let fields = |Rollout { metadata, status, .. }: &Rollout| {
        (metadata.generation, status.abort, status.promote_full, status.current_step_index)
    };
    old.metadata.uid == new.metadata.uid && fields(old) == fields(new)
}

/// What the cache keeps of each kind. Every kind is named, so that a new one is not kept whole by default.
#[deny(clippy::wildcard_enum_match_arm)]
fn decode_body(kind: Kind, json: &str, previous: Option<&Object>) -> Result<Body, serde_json::Error> {
    use serde_json::from_str;
    Ok(match kind {
        Kind::Rollout => Body::Rollout(Box::new(slim(decode_rollout(json, previous.and_then(Object::typed))?))),
        Kind::AnalysisRun => Body::AnalysisRun(from_str(json)?),
        Kind::AnalysisTemplate | Kind::ClusterAnalysisTemplate => Body::AnalysisTemplate(from_str(json)?),
        Kind::Experiment => Body::Experiment(from_str(json)?),
        Kind::ReplicaSet => Body::ReplicaSet(Box::new(ReplicaSet::decode(json, previous.and_then(Object::typed))?)),
        Kind::Service => Body::Service(from_str(json)?),
        Kind::Autoscaler => Body::Autoscaler(from_str(json)?),
        Kind::Job => Body::Job(from_str(json)?),
        Kind::Pod => Body::Pod(from_str(json)?),
        Kind::Deployment | Kind::ReferencedReplicaSet | Kind::PodTemplate => Body::Workload(from_str(json)?),
        Kind::ConfigMap | Kind::Secret | Kind::ConfigMapCopy | Kind::SecretCopy => Body::Config(from_str(json)?),
        Kind::ReleasePolicy | Kind::ClusterReleasePolicy => Body::ReleasePolicy(from_str(json)?),
        Kind::ReleaseGroup => Body::ReleaseGroup(from_str(json)?),
        Kind::Approval => Body::Approval(from_str(json)?),
        Kind::StatefulSet | Kind::DaemonSet => Body::Workload(Box::new(Workload::decode_in_place(json)?)),
        Kind::ControllerRevision => Body::ControllerRevision(from_str(json)?),
        Kind::Namespace | Kind::Node | Kind::Release => Body::Named(from_str(json)?),
        // Routers patch users' objects by path, so they need the whole spec.
        Kind::Ingress | Kind::VirtualService | Kind::DestinationRule | Kind::TrafficSplit | Kind::Mapping | Kind::MeshVirtualService | Kind::VirtualRouter | Kind::VirtualNode | Kind::TraefikService | Kind::ApisixRoute | Kind::HttpRoute | Kind::GrpcRoute | Kind::TcpRoute | Kind::TlsRoute | Kind::OpenShiftRoute | Kind::TargetGroupBinding
        // Never cached. Only files and the simulator bring these here.
        | Kind::Endpoints | Kind::Lease | Kind::Gateway | Kind::GatewayClass => Body::Raw(Box::new(RawObject::from_value(from_str(json)?)?)),
    })
}

/// Blueprints are large and seldom needed, so they are read live. Their keys say which there are.
fn slim(mut rollout: Rollout) -> Rollout {
    rollout.metadata.annotations.clear_values(|key| key.starts_with(crate::names::BLUEPRINT_PREFIX));
    rollout.metadata.forget_last_applied();
    rollout
}

/// Every change of a spec raises the generation.
fn decode_rollout(json: &str, previous: Option<&Rollout>) -> Result<Rollout, serde_json::Error> {
    #[derive(Deserialize)]
    struct WithoutSpec {
        metadata: Meta,
        status: Option<RolloutStatus>,
    }
    if let Some(previous) = previous.filter(|previous| previous.metadata.generation > 0) {
        let WithoutSpec { metadata, status } = serde_json::from_str(json)?;
        if (&metadata.uid, metadata.generation) == (&previous.metadata.uid, previous.metadata.generation) {
            return Ok(Rollout { metadata, spec: previous.spec.clone(), status: status.unwrap_or_default() });
        }
    }
    serde_json::from_str(json)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_earlier_version_changes_nothing_about_what_is_decoded() {
        let version = |(uid, generation, image, ephemeral): (&str, i64, &str, Value)| {
            let annotations = json!({crate::names::EPHEMERAL_METADATA: json!({"labels": ephemeral}).to_string()});
            let metadata = json!({"uid": uid, "generation": generation, "annotations": annotations});
            let pods = json!({"metadata": {"labels": {"role": "a"}}, "spec": {"containers": [{"image": image}]}});
            json!({"metadata": metadata, "spec": {"template": pods}, "status": {"replicas": generation}}).to_string()
        };
        let versions = [
            ("a", 1, "v1", json!({})),
            ("a", 1, "v1", json!({"role": "a"})),
            ("a", 2, "v2", json!({})),
            ("b", 2, "v3", json!({})),
        ]
        .map(version);
        for kind in [Kind::Rollout, Kind::ReplicaSet] {
            for (earlier, later) in versions.iter().flat_map(|earlier| versions.iter().map(move |it| (earlier, it))) {
                let earlier = Object::decode(kind, earlier).unwrap();
                let decoded = Object::decode_after(kind, later, Some(&earlier)).unwrap();
                assert_eq!(decoded, Object::decode(kind, later).unwrap());
            }
        }
    }

    #[test]
    fn an_object_that_does_not_decode_keeps_its_identity() {
        let json = r#"{"metadata": {"name": "web", "namespace": "shop"}, "spec": {"replicas": "many"}}"#;
        let object = Object::decode(Kind::Rollout, json).unwrap();
        assert_eq!(object.key(), Key::new(Kind::Rollout, "shop", "web"));
        assert!(object.typed::<Malformed>().unwrap().problem.contains("many"));
    }
}
