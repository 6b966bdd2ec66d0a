use serde_json::{Value, json};
use tidegate_api::meta::Labels;
use tidegate_api::names::EPHEMERAL_METADATA;
use tidegate_api::template::{PodTemplate, fingerprint_of_replica_set};

use crate::{merged, web_template, yaml};

fn changed(fields: &str) -> Value {
    merged(web_template(), yaml(fields))
}

fn is_made_from_web(replica_set: &Value, annotations: &Labels) -> bool {
    fingerprint_of_replica_set(replica_set, annotations) == PodTemplate::from_value(&web_template()).fingerprint()
}

#[test]
fn what_the_api_server_fills_in_does_not_count() {
    let written: PodTemplate = yaml(include_str!("template.yaml"));
    let stored: Value = yaml(include_str!("stored_template.yaml"));
    assert_eq!(fingerprint_of_replica_set(&stored, &Labels::new()), written.fingerprint());
}

#[test]
fn the_hash_label_and_recorded_ephemeral_metadata_do_not_count() {
    let live = changed("metadata: {labels: {rollouts-pod-template-hash: abc, role: canary}, annotations: {note: new}}");
    let record = json!({"labels": {"role": "canary"}, "annotations": {"note": "new"}});
    assert!(is_made_from_web(&live, &Labels::from([(EPHEMERAL_METADATA.to_owned(), record.to_string())])));
    assert!(!is_made_from_web(&live, &Labels::new()));
}

#[test]
fn injected_anti_affinity_does_not_count_but_a_users_does() {
    for (key, is_injected) in [("rollouts-pod-template-hash", true), ("app", false)] {
        let term = json!({
            "labelSelector": {"matchExpressions": [{"key": key, "operator": "In", "values": ["abc"]}]},
            "namespaces": ["shop"],
            "topologyKey": "kubernetes.io/hostname",
        });
        for rules in [
            json!({"requiredDuringSchedulingIgnoredDuringExecution": [term]}),
            json!({"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "podAffinityTerm": term}]}),
        ] {
            let live = merged(web_template(), json!({"spec": {"affinity": {"podAntiAffinity": rules}}}));
            assert_eq!(is_made_from_web(&live, &Labels::new()), is_injected, "{live}");
        }
    }
}

#[test]
fn every_change_of_meaning_counts() {
    for fields in [
        "metadata: {annotations: {restarted: now}}",
        "spec: {containers: [{name: web, image: 'web:2'}]}",
        "spec: {containers: [{name: web, image: 'web:1', imagePullPolicy: Always}]}",
        "spec: {terminationGracePeriodSeconds: 0}",
        "spec: {automountServiceAccountToken: false}",
        "spec: {serviceAccount: web}",
        "spec: {novel: true}",
    ] {
        assert!(!is_made_from_web(&changed(fields), &Labels::new()), "{fields}");
    }
}

#[test]
fn what_the_api_server_would_refuse_outright_stays_out_of_the_replica_set() {
    let container = |requests| format!("{{name: web, image: 'web:1', resources: {{requests: {{{requests}}}}}}}");
    let written = changed(&format!(
        "spec: {{containers: [{}], ephemeralContainers: [{{name: debug}}]}}",
        container("memory: invalid, cpu: 1")
    ));
    let template = PodTemplate::from_value(&written);
    assert_eq!(template.to_value(), changed(&format!("spec: {{containers: [{}]}}", container("cpu: 1"))));
    assert_eq!(template.fingerprint(), fingerprint_of_replica_set(&template.to_value(), &Labels::new()));
    assert_eq!(serde_json::to_value(&template).unwrap(), written);
}

#[test]
fn json_of_any_shape_has_a_hash_and_a_fingerprint() {
    let shapes =
        [json!(1), json!([[]]), json!({"spec": "x"}), json!({"metadata": [], "spec": {"containers": [7, null]}})];
    let mut seen: Vec<_> = shapes
        .iter()
        .map(PodTemplate::from_value)
        .map(|template| (template.hash(None), template.fingerprint()))
        .collect();
    seen.dedup();
    assert_eq!(seen.len(), shapes.len());
}
