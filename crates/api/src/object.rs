//! Any object that the controller caches, decoded by its kind.

use serde::Deserialize;
use serde_json::Value;

use crate::analysis::{AnalysisRun, AnalysisTemplate};
use crate::experiment::Experiment;
use crate::kind::{Key, Kind};
use crate::meta::Meta;
use crate::rollout::Rollout;
use crate::summary::{Job, Pod, RawObject, ReplicaSet, Service, Workload};

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub kind: Kind,
    pub body: Body,
}

/// An object whose metadata decodes but whose content does not.
#[derive(Clone, Debug, PartialEq)]
pub struct Malformed {
    pub metadata: Meta,
    pub problem: String,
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
    Raw(RawObject),
    Malformed(Malformed),
}

impl Object {
    /// Fails only when not even the metadata decodes; any other fault gives a [`Malformed`] body.
    pub fn decode(kind: Kind, json: &str) -> Result<Self, serde_json::Error> {
        #[derive(Deserialize)]
        struct Envelope {
            metadata: Meta,
        }
        let body = decode_body(kind, json).or_else(|problem| {
            let Envelope { metadata } = serde_json::from_str(json)?;
            // The position is one in a text that no user sees.
            let problem = problem.to_string().split(" at line ").next().unwrap_or_default().to_owned();
            Ok::<_, serde_json::Error>(Body::Malformed(Box::new(Malformed { metadata, problem })))
        })?;
        Ok(Self { kind, body })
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
        match (&mut self.body, &previous.body) {
            (Body::ReplicaSet(next), Body::ReplicaSet(previous)) => next.follow(previous),
            (Body::Rollout(next), Body::Rollout(previous)) if next.spec.template == previous.spec.template => {
                next.spec.template.clone_from(&previous.spec.template);
            }
            _ => {}
        }
    }
}

fn decode_body(kind: Kind, json: &str) -> Result<Body, serde_json::Error> {
    use serde_json::from_str;
    Ok(match kind {
        Kind::Rollout => Body::Rollout(from_str(json)?),
        Kind::AnalysisRun => Body::AnalysisRun(from_str(json)?),
        Kind::AnalysisTemplate | Kind::ClusterAnalysisTemplate => Body::AnalysisTemplate(from_str(json)?),
        Kind::Experiment => Body::Experiment(from_str(json)?),
        Kind::ReplicaSet => Body::ReplicaSet(from_str(json)?),
        Kind::Service => Body::Service(from_str(json)?),
        Kind::Job => Body::Job(from_str(json)?),
        Kind::Pod => Body::Pod(from_str(json)?),
        Kind::Deployment | Kind::ReferencedReplicaSet | Kind::PodTemplate => Body::Workload(from_str(json)?),
        _ => Body::Raw(Box::new(RawObject::from_value(from_str(json)?)?)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_that_does_not_decode_keeps_its_identity() {
        let json = r#"{"metadata": {"name": "web", "namespace": "shop"}, "spec": {"replicas": "many"}}"#;
        let object = Object::decode(Kind::Rollout, json).unwrap();
        assert_eq!(object.key(), Key::new(Kind::Rollout, "shop", "web"));
        assert!(object.typed::<Malformed>().unwrap().problem.contains("many"));
    }
}
