//! Each expected hash is what Argo Rollouts computes.

use tidegate_api::rollout::CanaryStrategy;
use tidegate_api::template::PodTemplate;

use crate::yaml;

#[test]
fn the_empty_template_has_the_known_hashes() {
    let template = PodTemplate::default();
    assert_eq!([template.hash(None), template.hash(Some(1))], ["658c46c486", "6746d5bbc"]);
    assert!(template.has_hash("76bbb58f74", None));
    assert!(template.has_hash("688c48b575", Some(1)));
    assert!(!template.has_hash("76bbb58f74", Some(1)));
    assert_ne!(template.hash(Some(0)), template.hash(None));
}

#[test]
fn order_escapes_zeros_and_quantities_are_gos() {
    let template: PodTemplate = yaml(include_str!("template.yaml"));
    assert_eq!(template.hash(None), "568c47588f");
    assert!(template.has_hash("557854d66f", None));
}

#[test]
fn a_field_that_go_would_drop_still_changes_the_hash() {
    let hash = |fields: &str| yaml::<PodTemplate>(&format!("spec: {{{fields}}}")).hash(None);
    assert_ne!(hash("novel: 1"), hash("novel: 2"));
    assert_ne!(hash("overhead: {cpu: some}"), hash("overhead: {cpu: more}"));
    assert_eq!(hash("novel: null"), hash(""));
}

#[test]
fn steps_have_the_known_hashes() {
    for (steps, hash) in [
        ("null", "5ffbfbbd64"),
        ("[]", "5ffbfbbd64"),
        ("[pause: {}]", "6b9b86fbd5"),
        ("[pause: {}, pause: {}]", "79c9b9f6bf"),
    ] {
        assert_eq!(yaml::<CanaryStrategy>(&format!("steps: {steps}")).step_hash(), hash, "{steps}");
    }
}

#[test]
fn a_step_hash_is_accepted_in_either_encoding() {
    let canary: CanaryStrategy = yaml(include_str!("steps.yaml"));
    assert_eq!(canary.step_hash(), "795b676f67");
    assert!(canary.has_step_hash("795b676f67"));
    assert!(canary.has_step_hash("7fd58c6999"));
    assert!(!canary.has_step_hash("5ffbfbbd64"));
}
