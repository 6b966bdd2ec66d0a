//! Labels and annotations that a version's pods carry only while it has a role.
//!
//! The ReplicaSet's template changes first, so that new pods are right. The same patch leaves a note that the existing
//! pods are still to be done, which survives a crash.

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_api::meta::Labels;
use tidegate_api::names;
use tidegate_api::rollout::PodTemplateMetadata;
use tidegate_api::summary::ReplicaSet;
use tidegate_api::waiting::{Reason, Waiting};

use super::course::{Course, Stage};
use super::draft::Draft;
use super::restart::read_pods;
use super::scene::{Scene, key_of};
use crate::patch::Patch;
use crate::plan::{Pending, Plan};
use crate::step::{Step, Verb};

/// Holds a merge patch of the pods' metadata.
const PENDING_ON_PODS: &str = "tidegate/pending-pod-metadata";

pub fn encode(metadata: &PodTemplateMetadata) -> String {
    serde_json::to_string(metadata).unwrap_or_default()
}

fn present(replica_set: &ReplicaSet) -> PodTemplateMetadata {
    let text = replica_set.metadata.annotation(names::EPHEMERAL_METADATA);
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

/// Whether a version has yet to get the metadata of the stable role.
pub fn lacks_stable_metadata(scene: &Scene<'_>, replica_set: &ReplicaSet) -> bool {
    present(replica_set) != scene.strategy.ephemeral_metadata(true).cloned().unwrap_or_default()
}

pub fn update_templates(plan: &mut Plan<'_>, scene: &Scene<'_>, course: &Course<'_>) -> Result<(), Pending> {
    for replica_set in &scene.replica_sets {
        let is_stable = scene.is_stable(replica_set) || course.stage == Stage::FirstDeploy;
        let has_role = scene.is_stable(replica_set) || scene.is_target(replica_set);
        let wanted = scene.strategy.ephemeral_metadata(is_stable).filter(|_| has_role);
        let (old, new) = (present(replica_set), wanted.cloned().unwrap_or_default());
        if old == new {
            continue;
        }
        let Ok(live) = plan.read(crate::step::Request::get(key_of(replica_set)))? else { continue };
        let mut changes: Value = pending(replica_set).unwrap_or_else(|| json!({"labels": {}, "annotations": {}}));
        let mut patch = Patch::of(Kind::ReplicaSet, &replica_set.metadata);
        // What an ephemeral key overwrote comes back, where the template is still at hand.
        let original =
            scene.source.template.filter(|_| scene.is_target(replica_set)).map(|template| template.to_value());
        for (map, old, new) in
            [("labels", &old.labels, &new.labels), ("annotations", &old.annotations, &new.annotations)]
        {
            let entries: Labels =
                serde_json::from_value(live["spec"]["template"]["metadata"][map].clone()).unwrap_or_default();
            for key in old.keys().filter(|key| !new.contains_key(key)).chain(new.keys()) {
                let value =
                    new.get(key).map(String::as_str).or_else(|| original.as_ref()?["metadata"][map][key].as_str());
                patch.set_entry(&format!("/spec/template/metadata/{map}"), &entries, key, value);
                changes[map][key] = json!(value);
            }
        }
        let has_pods = replica_set.size > 0 || replica_set.status.replicas > 0;
        patch.annotate(PENDING_ON_PODS, has_pods.then(|| changes.to_string()).as_deref());
        patch.annotate(names::EPHEMERAL_METADATA, wanted.map(encode).as_deref());
        plan.act_all(patch.into_step(format!("update the pod metadata of {}", key_of(replica_set))));
    }
    plan.barrier()
}

fn pending(replica_set: &ReplicaSet) -> Option<Value> {
    let changes: Value = serde_json::from_str(replica_set.metadata.annotation(PENDING_ON_PODS)?).ok()?;
    (changes["labels"].is_object() && changes["annotations"].is_object()).then_some(changes)
}

pub fn update_pods(
    plan: &mut Plan<'_>,
    scene: &Scene<'_>,
    course: &Course<'_>,
    draft: &mut Draft,
) -> Result<(), Pending> {
    for replica_set in &scene.replica_sets {
        let Some(changes) = pending(replica_set) else { continue };
        // Until then, its controller may still make pods from the old template.
        if replica_set.is_observed() {
            relabel(plan, scene, replica_set, &changes)?;
        }
        if course.stage == Stage::Promoted {
            let text = "the pods have yet to get their ephemeral metadata";
            draft.wait(Waiting::new(Reason::Pods, text).on(key_of(replica_set)));
        }
    }
    Ok(())
}

fn relabel(plan: &mut Plan<'_>, scene: &Scene<'_>, replica_set: &ReplicaSet, changes: &Value) -> Result<(), Pending> {
    let Some(pods) = read_pods(plan, scene, &replica_set.selector)? else { return Ok(()) };
    let differs = |map: &str, entries: &Labels| {
        let mut wanted = changes[map].as_object().into_iter().flatten();
        wanted.any(|(key, value)| entries.get(key).map(String::as_str) != value.as_str())
    };
    for pod in pods.iter().map(|pod| &pod.metadata).filter(|pod| pod.is_controlled_by(&replica_set.metadata)) {
        if !pod.is_being_deleted() && (differs("labels", &pod.labels) || differs("annotations", &pod.annotations)) {
            let reason = format!("update the metadata of Pod/{}", pod.name);
            plan.act(Step::new(pod.key(Kind::Pod), Verb::MergePatch(json!({"metadata": changes})), reason));
        }
    }
    plan.barrier()?;
    if scene.view.failed_writes().all(|(write, failure)| write.request.key.kind != Kind::Pod || failure.is_not_found())
    {
        let mut patch = Patch::of(Kind::ReplicaSet, &replica_set.metadata);
        patch.annotate(PENDING_ON_PODS, None);
        plan.act_all(patch.into_step(format!("record that the pods of {} have their metadata", key_of(replica_set))));
    }
    plan.barrier()
}
