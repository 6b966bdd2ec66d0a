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
