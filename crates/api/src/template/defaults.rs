//! What the API server fills in when it stores a ReplicaSet's template.

use serde_json::{Map, Value, json};

use crate::go::Struct;

/// The constant defaults that Kubernetes applies in code, so that the table has no marker for them.
const CONSTANTS: &[(&str, &str, &str)] = &[
    ("PodSpec", "dnsPolicy", r#""ClusterFirst""#),
    ("PodSpec", "restartPolicy", r#""Always""#),
    ("PodSpec", "schedulerName", r#""default-scheduler""#),
    ("PodSpec", "securityContext", "{}"),
    ("PodSpec", "terminationGracePeriodSeconds", "30"),
    ("Container", "terminationMessagePath", r#""/dev/termination-log""#),
    ("Container", "terminationMessagePolicy", r#""File""#),
    ("Probe", "timeoutSeconds", "1"),
    ("Probe", "periodSeconds", "10"),
    ("Probe", "successThreshold", "1"),
    ("Probe", "failureThreshold", "3"),
    ("HTTPGetAction", "path", r#""/""#),
    ("HTTPGetAction", "scheme", r#""HTTP""#),
    ("ObjectFieldSelector", "apiVersion", r#""v1""#),
    ("ConfigMapVolumeSource", "defaultMode", "420"),
    ("DownwardAPIVolumeSource", "defaultMode", "420"),
    ("ProjectedVolumeSource", "defaultMode", "420"),
    ("SecretVolumeSource", "defaultMode", "420"),
    ("HostPathVolumeSource", "type", r#""""#),
    ("PersistentVolumeClaimSpec", "volumeMode", r#""Filesystem""#),
    ("ServiceAccountTokenProjection", "expirationSeconds", "3600"),
];

/// Fills in one struct, not its children.
pub(super) fn fill(type_: &Struct, fields: &mut Map<String, Value>) {
    let marked = type_.fields.iter().filter_map(|field| Some((field.name, field.default?)));
    let coded = CONSTANTS.iter().filter(|(owner, ..)| *owner == type_.name).map(|(_, name, json)| (*name, *json));
    for (name, json) in marked.chain(coded) {
        set_if_empty(type_, fields, name, serde_json::from_str(json).unwrap_or_default());
    }
    match type_.name {
        "Container" => set_pull_policy(type_, fields, "image", "imagePullPolicy"),
        "ImageVolumeSource" => set_pull_policy(type_, fields, "reference", "pullPolicy"),
        "Volume" if fields.iter().all(|(name, source)| name == "name" || source.is_null()) => {
            fields.insert("emptyDir".to_owned(), json!({}));
        }
        // The server keeps the two equal, and the newer name wins.
        "PodSpec" => {
            let alias = fields.remove("serviceAccount").unwrap_or_default();
            set_if_empty(type_, fields, "serviceAccountName", alias);
        }
        _ => {}
    }
}

fn set_if_empty(type_: &Struct, fields: &mut Map<String, Value>, name: &str, default: Value) {
    if type_.field(name).is_some_and(|field| field.is_empty(fields.get(name).unwrap_or(&Value::Null))) {
        fields.insert(name.to_owned(), default);
    }
}

fn set_pull_policy(type_: &Struct, fields: &mut Map<String, Value>, image_field: &str, policy_field: &str) {
    let image = fields.get(image_field).and_then(Value::as_str).unwrap_or_default();
    let policy = if is_latest(image) { "Always" } else { "IfNotPresent" };
    set_if_empty(type_, fields, policy_field, policy.into());
}

/// No tag means `latest`, unless there is a digest. A reference that does not parse has no tag.
fn is_latest(image: &str) -> bool {
    let (name, has_digest) = image.split_once('@').map_or((image, false), |(name, _)| (name, true));
    let (repository, tag) = match name.rsplit_once(':') {
        Some((repository, tag)) if !tag.contains('/') => (repository, Some(tag)),
        _ => (name, None),
    };
    let path = repository.split_once('/').map_or(repository, |(_, path)| path);
    let parses = !path.is_empty()
        && path.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-' | b'/'));
    parses && tag.map_or(!has_digest, |tag| tag == "latest")
}
