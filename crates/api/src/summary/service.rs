use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Outline;
use crate::meta::{Labels, Meta};
use crate::names;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Outline<Spec, IgnoredAny>")]
pub struct Service {
    pub metadata: Meta,
    pub selector: Labels,
    pub ports: Vec<ServicePort>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ServicePort {
    pub port: i64,
    pub name: Box<str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    selector: Labels,
    ports: Vec<ServicePort>,
}

impl From<Outline<Spec, IgnoredAny>> for Service {
    fn from(mut wire: Outline<Spec, IgnoredAny>) -> Self {
        wire.metadata.forget_last_applied();
        Self { metadata: wire.metadata, selector: wire.spec.selector, ports: wire.spec.ports }
    }
}

impl Service {
    /// The version that it selects. Without one it selects every version.
    pub fn hash(&self) -> Option<&str> {
        self.selector.get(names::HASH_LABEL).map(String::as_str).filter(|hash| !hash.is_empty())
    }
}
