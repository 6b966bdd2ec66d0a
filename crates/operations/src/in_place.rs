//! Shows a StatefulSet's or a DaemonSet's revisions as the Rollout's ReplicaSets, so that every view needs to know only those.

use std::collections::BTreeMap;
use std::sync::Arc;

use tidegate_api::in_place::{self, Revisions};
use tidegate_api::kind::Kind;
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{self, Workload};
use tidegate_cluster::{ApiPath, Client, Failure};

use crate::info::Pod;
use crate::objects::{Objects, Version};

pub(crate) fn translate(objects: &mut Objects) {
    for rollout in objects.rollouts.clone() {
        let Some(key) = in_place::key_of(&rollout) else { continue };
        if let Some(index) = objects.workloads.iter().position(|(kind, it)| it.metadata.key(*kind) == key) {
            translate_one(objects, &rollout, index);
        }
    }
}

fn translate_one(Objects { workloads, revisions, versions, pods, .. }: &mut Objects, rollout: &Rollout, index: usize) {
    let Some((_, workload)) = workloads.get_mut(index) else { return };
    let own = revisions.iter().map(|it| &**it).filter(|it| it.metadata.is_controlled_by(&workload.metadata));
    let revisions = Revisions::new(own.collect());
    if let Some(wanted) = revisions.withheld(workload) {
        *workload = Arc::new(Workload { template: Some(wanted.template.clone()), ..Workload::clone(workload) });
    }
    let selector = workload.selector.as_ref().map(ToString::to_string).unwrap_or_default();
    for revision in revisions.versions().filter(|revision| revision.revision() > 0) {
        let is_own = |pod: &Pod| {
            pod.metadata.is_controlled_by(&workload.metadata)
                && revisions.of_pod(&pod.metadata).is_some_and(|it| std::ptr::eq(it, revision))
        };
        let mut counts = [0; 3];
        for pod in pods.iter_mut().filter(|pod| is_own(pod)) {
            let facts = [!pod.metadata.is_being_deleted(), pod.is_ready(), pod.is_ready()];
            counts.iter_mut().zip(facts).for_each(|(count, holds)| *count += i32::from(holds));
            Arc::make_mut(pod).metadata.owner_references = revision.metadata.as_sole_owner(Kind::ControllerRevision);
        }
        let mut replica_set = revision.as_replica_set(&selector, counts);
        replica_set.metadata.owner_references = rollout.metadata.as_sole_owner(Kind::Rollout);
        versions.push(Arc::new(Version { replica_set, template: revision.template.as_written() }));
    }
}

/// The workload asks for another version than the aborted one. An undo may only drop the note of a withheld template,
/// which raises no generation.
pub(crate) fn has_left_aborted_version(rollout: &Rollout, objects: &Objects) -> bool {
    let Some(workload) = objects.workload_of(rollout).filter(|_| rollout.status.aborted_at.is_some()) else {
        return false;
    };
    let own = objects.revisions.iter().map(|it| &**it).filter(|it| it.metadata.is_controlled_by(&workload.metadata));
    let aborted = Revisions::new(own.collect()).named(&rollout.status.current_pod_hash);
    aborted
        .zip(workload.template.as_ref())
        .is_some_and(|(it, wanted)| it.template.fingerprint() != wanted.fingerprint())
}

/// The pods of a Rollout's versions in full, each owned by its version. `objects` are that Rollout's.
pub async fn pods_in_full(client: &Client, objects: &Objects) -> Result<Vec<summary::Pod>, Failure> {
    let Some((_, workload)) = objects.workloads.first() else { return Ok(Vec::new()) };
    let selector = workload.selector.as_ref().map(ToString::to_string).unwrap_or_default();
    let path = ApiPath::collection(Kind::Pod, &workload.metadata.namespace).labelled(&selector);
    let known: BTreeMap<_, _> = objects.pods.iter().map(|pod| (&pod.metadata.uid, &pod.metadata)).collect();
    let own = |mut pod: summary::Pod| {
        pod.metadata.owner_references.clone_from(&known.get(&pod.metadata.uid)?.owner_references);
        objects.versions.iter().any(|it| pod.metadata.is_controlled_by(&it.replica_set.metadata)).then_some(pod)
    };
    Ok(crate::read::list(client, &path).await?.into_iter().filter_map(own).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};
    use tidegate_api::rollout::RolloutPhase;

    use super::*;

    fn template(image: &str) -> Value {
        json!({"spec": {"containers": [{"name": "main", "image": image}]}})
    }

    fn phase_with(image: &str) -> RolloutPhase {
        let reference = json!({"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "web"});
        let status =
            json!({"phase": "Degraded", "abort": true, "abortedAt": "2026-01-02T03:04:05Z", "currentPodHash": "two"});
        let rollout = from_value(json!({"spec": {"workloadRef": reference}, "status": status})).unwrap();
        let workload = json!({"metadata": {"name": "web", "uid": "u"}, "spec": {"template": template(image)}});
        let owners = json!([{"kind": "DaemonSet", "name": "web", "uid": "u", "controller": true}]);
        let metadata =
            json!({"name": "web-two", "labels": {"controller-revision-hash": "two"}, "ownerReferences": owners});
        let revision = json!({"metadata": metadata, "revision": 2, "data": {"spec": {"template": template("v2")}}});
        let objects = Objects {
            workloads: vec![(Kind::DaemonSet, Arc::new(from_value(workload).unwrap()))],
            revisions: vec![Arc::new(from_value(revision).unwrap())],
            ..Objects::default()
        };
        crate::info::phase(&rollout, &objects).0
    }

    #[test]
    fn an_abort_is_not_the_verdict_on_an_undo_that_the_controller_has_yet_to_see() {
        assert_eq!([phase_with("v2"), phase_with("v1")], [RolloutPhase::Degraded, RolloutPhase::Progressing]);
    }
}
