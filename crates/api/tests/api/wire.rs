use serde_json::{Value, json};
use tidegate_api::analysis::{AnalysisPhase, AnalysisRun};
use tidegate_api::rollout::{PauseReason, Rollout};

use crate::{web_template, yaml};

#[test]
fn nulls_missing_fields_and_unknown_fields_read_as_in_go() {
    let text = r#"{"kind":"Rollout","spec":{"paused":null,"novel":[{}],"strategy":null},"status":null}"#;
    assert_eq!(serde_json::from_str::<Rollout>(text).unwrap(), Rollout::default());
}

#[test]
fn a_value_of_the_wrong_type_does_not_decode() {
    let error = serde_json::from_str::<Rollout>(r#"{"spec":{"strategy":[]}}"#).unwrap_err();
    assert!(error.to_string().contains("RolloutStrategy"), "{error}");
}

#[test]
fn a_rollout_is_written_back_as_it_was_read() {
    let written = json!({
        "metadata": {"name": "web"},
        "spec": {
            "replicas": 0,
            "template": web_template(),
            "strategy": {"canary": {
                "analysis": {"templates": [{"templateName": "errors"}], "startingStep": 0},
                "steps": [{"setWeight": 0}, {"pause": {}}, {"setMirrorRoute": {"name": "a", "match": [{}]}}],
                "replicaProgressThreshold": {"type": "Pods", "value": 0},
            }},
        },
        "status": {"HPAReplicas": 2, "stableRS": "abc", "currentStepIndex": 0, "canary": {}, "blueGreen": {}},
    });
    let from_text: Rollout = serde_json::from_str(&format!("{written:#}")).unwrap();
    assert_eq!(from_text, serde_json::from_value(written.clone()).unwrap());
    assert_eq!(serde_json::to_value(from_text).unwrap(), written);
}

#[test]
fn the_empty_template_that_go_clients_write_is_no_template() {
    let rollout: Rollout = yaml("spec: {template: {metadata: {creationTimestamp: null}, spec: {containers: []}}}");
    assert_eq!(rollout.spec.template, None);
}

#[test]
fn an_unknown_status_word_is_neither_an_error_nor_a_pass() {
    let run: AnalysisRun = yaml("status: {phase: Splendid}");
    assert!(!run.status.phase.is_finished());
    let rollout: Rollout = yaml("status: {pauseConditions: [{reason: Lunch, startTime: '2026-01-01T12:00:00Z'}]}");
    assert_eq!(rollout.status.pause_conditions[0].reason, PauseReason::Unset);
}

#[test]
fn phases_are_ordered_by_severity() {
    let words: Value = serde_json::to_value(AnalysisPhase::ALL).unwrap();
    assert_eq!(words, json!(["Successful", "Running", "Pending", "Inconclusive", "Error", "Failed"]));
    assert!(AnalysisPhase::ALL.is_sorted());
}
