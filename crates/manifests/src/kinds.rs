//! Our kinds: which manifests are meant as one of them, and the schema that the API server holds it to.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::{Value, json};
use tidegate_api::crd;
use tidegate_api::validation::{FieldError, nearest};

use crate::{Fault, Manifest};

const GROUPS: [&str; 2] = ["argoproj.io", tidegate_api::delivery::GROUP];

/// The other kinds of `argoproj.io`: those of Argo CD, Argo Workflows, Argo Events and their operators.
const NEIGHBOURS: &str = "Application ApplicationSet AppProject ArgoCD ArgoCDExport ArgoCDExtension \
    ConfigManagementPlugin NamespaceManagement NotificationsConfiguration RolloutManager \
    ClusterWorkflowTemplate CronWorkflow Workflow WorkflowArtifactGCTask WorkflowEventBinding WorkflowTaskResult \
    WorkflowTaskSet WorkflowTemplate EventBus EventSource Sensor";

static DEFINITIONS: LazyLock<Vec<Definition>> =
    LazyLock::new(|| [crd::all(), crd::delivery()].into_iter().flatten().map(Definition::of).collect());

pub struct Definition {
    pub kind: String,
    pub api_version: String,
    pub schema: Value,
}

/// Also true of a misspelt `kind` or `apiVersion`, but not of another project's Rollout or Experiment.
pub fn is_ours(manifest: &Manifest) -> bool {
    let is_no_kind = manifest.kind().is_empty() || !manifest.kind().is_ascii();
    definition(manifest).is_some() || (is_no_kind && GROUPS.contains(&manifest.group()))
}

/// For a kind that its group does not have, and that is no misspelling of one.
pub fn unknown_kind(manifest: &Manifest) -> Option<Fault> {
    let (group, kind) = (manifest.group(), manifest.kind());
    let is_neighbour = group == GROUPS[0] && NEIGHBOURS.split_whitespace().any(|it| it == kind);
    (GROUPS.contains(&group) && !is_neighbour && !is_ours(manifest)).then(|| {
        let own = DEFINITIONS.iter().filter(|it| it.api_version.starts_with(group)).map(|it| it.kind.as_str());
        let fix = format!("use one of {}, or correct apiVersion", own.collect::<Vec<_>>().join(", "));
        manifest.locate(FieldError::invalid("kind", format!("{kind} is not a kind of {group}"), fix))
    })
}

pub fn definition(manifest: &Manifest) -> Option<&'static Definition> {
    let group = manifest.group();
    let meant = nearest(group, GROUPS);
    if group.contains('.') && meant.is_none() {
        return None;
    }
    // Without a group, only a kind of Argo Rollouts' is told by its name.
    let near = meant.and_then(|_| nearest(manifest.kind(), DEFINITIONS.iter().map(|it| it.kind.as_str())));
    let named = |kind: &str| DEFINITIONS.iter().find(|definition| definition.kind == kind);
    near.and_then(named).or_else(|| named(manifest.kind()).filter(|it| it.api_version.starts_with(GROUPS[0])))
}

impl Definition {
    fn of(mut crd: Value) -> Self {
        let text = |pointer: &str| crd.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
        let (kind, api_version) =
            (text("/spec/names/kind"), format!("{}/{}", text("/spec/group"), text("/spec/versions/0/name")));
        let mut schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"].take();
        schema["properties"]["metadata"] = metadata_schema();
        Self { kind, api_version, schema }
    }

    /// Of the mappings that can have a field of this name, the one nearest to the mapping at `path`.
    pub fn place_of(&self, name: &str, path: &str) -> Option<&'static str> {
        static PLACES: LazyLock<Vec<Places>> = LazyLock::new(|| DEFINITIONS.iter().map(Places::of).collect());
        let places = PLACES.iter().find(|places| places.kind == self.kind)?.by_field.get(name)?;
        let segments = |path: &str| -> Vec<String> {
            let names = path.split('.').filter_map(|segment| segment.split('[').next());
            names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
        };
        let here = segments(path);
        let distance = |place: &&String| {
            let there = segments(place);
            let shared = here.iter().zip(&there).take_while(|(one, other)| one == other).count();
            here.len() + there.len() - 2 * shared
        };
        // Further away than this, the same name is a coincidence.
        places.iter().min_by_key(distance).filter(|place| distance(place) <= 4).map(String::as_str)
    }
}

struct Places {
    kind: &'static str,
    by_field: BTreeMap<&'static str, Vec<String>>,
}

impl Places {
    fn of(definition: &'static Definition) -> Self {
        let mut places = Self { kind: &definition.kind, by_field: BTreeMap::new() };
        places.add("", &definition.schema);
        places
    }

    fn add(&mut self, path: &str, schema: &'static Value) {
        if let Some(item) = schema.get("items") {
            return self.add(&format!("{path}[]"), item);
        }
        for (name, field) in schema["properties"].as_object().into_iter().flatten().filter(|(it, _)| *it != "status") {
            self.by_field.entry(name).or_default().push(path.to_owned());
            self.add(format!("{path}.{name}").trim_start_matches('.'), field);
        }
    }
}

/// A CRD leaves an object's own metadata to the API server.
fn metadata_schema() -> Value {
    let text = json!({"type": "string"});
    let texts = json!({"type": "object", "additionalProperties": text});
    let time = json!({"type": "string", "format": "date-time"});
    let (number, objects) = (json!({"type": "integer"}), json!({"type": "array", "items": {"type": "object"}}));
    json!({"type": "object", "properties": {
        "name": text, "generateName": text, "namespace": text, "labels": texts, "annotations": texts,
        "finalizers": {"type": "array", "items": text}, "ownerReferences": objects, "managedFields": objects,
        "uid": text, "resourceVersion": text, "selfLink": text, "generation": number,
        "creationTimestamp": time, "deletionTimestamp": time, "deletionGracePeriodSeconds": number,
    }})
}
