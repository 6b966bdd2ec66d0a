//! Which objects are watched, and from when.

use tidegate_api::kind::Kind;
use tidegate_api::names;
use tidegate_api::object::Object;

/// Nothing is decided before these have been listed.
pub const REQUIRED: [Kind; 7] = [
    Kind::Rollout,
    Kind::ReplicaSet,
    Kind::Service,
    Kind::AnalysisRun,
    Kind::AnalysisTemplate,
    Kind::Experiment,
    Kind::Job,
];

/// Watched from the start as well, but the controller works without them. Other kinds are watched from first use.
pub const EXPECTED: [Kind; 2] = [Kind::Pod, Kind::Ingress];

/// The part of a kind that concerns this controller.
pub enum Scope<'a> {
    All,
    With(&'static str),
    Without(&'static str),
    Instance(&'a str),
}

impl<'a> Scope<'a> {
    pub fn of(kind: Kind, instance_id: &'a str) -> Self {
        match kind {
            Kind::Rollout | Kind::AnalysisRun | Kind::Experiment => match instance_id {
                "" => Self::Without(names::INSTANCE_ID),
                id => Self::Instance(id),
            },
            Kind::ReplicaSet => Self::With(names::HASH_LABEL),
            Kind::Job | Kind::Pod => Self::With(names::ANALYSIS_RUN_UID),
            _ => Self::All,
        }
    }

    pub fn label_selector(&self) -> Option<String> {
        match self {
            Self::All => None,
            Self::With(label) => Some((*label).to_owned()),
            Self::Without(label) => Some(format!("!{label}")),
            Self::Instance(id) => Some(format!("{}={id}", names::INSTANCE_ID)),
        }
    }

    pub fn includes(&self, object: &Object) -> bool {
        let metadata = object.metadata();
        match self {
            Self::All => true,
            Self::With(label) => metadata.label(label).is_some(),
            Self::Without(label) => metadata.label(label).is_none(),
            Self::Instance(id) => metadata.label(names::INSTANCE_ID) == Some(id),
        }
    }
}
