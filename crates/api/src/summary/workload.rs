use serde::Deserialize;

use crate::meta::Meta;
use crate::selector::LabelSelector;
use crate::template::PodTemplate;

/// What a `workloadRef` can name: a Deployment, a ReplicaSet or a PodTemplate.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Workload {
    pub metadata: Meta,
    pub replicas: Option<i32>,
    pub selector: Option<LabelSelector>,
    pub template: Option<PodTemplate>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Meta,
    spec: Spec,
    template: Option<PodTemplate>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    replicas: Option<i32>,
    selector: Option<LabelSelector>,
    template: Option<PodTemplate>,
}

impl From<Wire> for Workload {
    fn from(Wire { metadata, spec, template }: Wire) -> Self {
        Self { metadata, replicas: spec.replicas, selector: spec.selector, template: spec.template.or(template) }
    }
}
