//! Finds the workload's versions and pods, and whether it is this Rollout's to steer.

use tidegate_api::in_place::{self, Revisions};
use tidegate_api::kind::Kind;
use tidegate_api::names::{HELD_BY, REVISION_HASH_LABEL};
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{ControllerRevision, Pod, ReplicaSet};
use tidegate_api::validation::FieldError;

use super::evictions;
use crate::plan::{Pending, Plan};
use crate::rollout::model::{InPlace, Placed, PodSource, Version};
use crate::rollout::workload::{pods, replica_sets, restart};
use crate::tag::Tag;

/// A pod that reports no problem gets this long to become ready.
const STARTING_SECONDS: i64 = 60;

fn fault(message: String, fix: &str) -> FieldError {
    FieldError::invalid("spec.workloadRef", message, fix).with_fix_in_message()
}

/// `None` unless `source` has such a workload, and the Rollout may steer it. `source` gets the faults, and the template
/// that the user asks for.
pub fn find<'a, 'p: 'a>(
    plan: &mut Plan<'p>,
    rollout: &Rollout,
    source: &mut PodSource<'a>,
) -> Result<Option<InPlace<'a>>, Pending> {
    let Some((kind, workload, rolling)) =
        source.workload.and_then(|(kind, it)| Some((kind, it, it.rolling.as_deref()?)))
    else {
        return Ok(None);
    };
    let (view, key, name) = (plan.view, workload.metadata.key(kind), rollout.metadata.name.as_str());
    let holder = workload.metadata.annotation(HELD_BY).filter(|holder| !holder.is_empty());
    let naming = view.tagged::<Rollout>(Kind::Rollout, &key.namespace, Tag::Steers(kind, &key.name));
    let others = naming.unwrap_or_default().into_iter().map(|it| it.metadata.name.as_str());
    let rival = holder.into_iter().chain(others).find(|other| *other != name);
    let rivalry = rival.map(|it| fault(format!("{key} is also named by the Rollout {it:?}"), "delete one of the two"));
    let revisions = match view.controlled_by(Kind::ControllerRevision, &workload.metadata) {
        _ if rivalry.is_some() && holder != Some(name) => Err(rivalry.clone()),
        Ok(revisions) => Ok(Revisions::new(revisions)),
        Err(problem) => Err(Some(FieldError::unreadable(problem).at("spec.workloadRef"))),
    };
    let revisions = match revisions {
        Ok(revisions) => revisions,
        Err(fault) => {
            *source = PodSource { fault, ..PodSource::default() };
            return Ok(None);
        }
    };
    source.faults.extend(rivalry);
    source.faults.extend(in_place::history_fault(rolling).map(|it| fault(format!("{key}: {}", it.message), &it.fix)));

    let status = &rollout.status;
    let is_known = |it: &ControllerRevision| match status.current_pod_hash.as_str() {
        "" => holder.is_some(),
        target => [target, &status.stable_rs].contains(&it.hash()),
    };
    // Kubernetes may trim the stable revision before the controller has seen the versions that pushed it out.
    let has_copy = holder.is_some() && replica_sets::blueprint::is_kept(&rollout.metadata, &status.stable_rs);
    let is_new = !has_copy && !revisions.versions().any(|it| it.revision() > 0 && is_known(it));
    let mut it = InPlace {
        kind,
        workload,
        rolling,
        is_new,
        written: workload.template.as_ref().and_then(|template| revisions.of_template(template)),
        withheld: revisions.withheld(workload),
        revisions,
        is_at_rest: true,
        pods: Some(Vec::new()),
    };
    source.template = it.withheld.map(|wanted| &wanted.template).or(source.template);
    if it.is_new && rolling.is_observed && rolling.updated < rolling.pods {
        let (updated, pods) = (rolling.updated, rolling.pods);
        let message = format!("{key} is in an update of its own: {updated} of its {pods} pods have its template");
        source.faults.push(fault(message, "let that end, or undo it"));
    }
    it.is_at_rest = it.is_new || is_at_rest(rollout, &it);
    if !it.is_at_rest {
        let found = pods::read(plan, &key.namespace, &selector(&it))?;
        let own = found.map(|pods| pods.into_iter().filter(|pod| pod.metadata.is_controlled_by(&workload.metadata)));
        it.pods = own.map(|pods| pods.map(|pod| place(plan, rollout, &it, pod)).collect());
    }
    Ok(Some(it))
}

/// The workload's status shows that all its pods are stable, and that new ones will be.
fn is_at_rest(rollout: &Rollout, it: &InPlace<'_>) -> bool {
    let is_stable = |it: Option<&ControllerRevision>| it.is_some_and(|it| it.hash() == rollout.status.stable_rs);
    rollout.status.stable_rs == rollout.status.current_pod_hash
        && is_stable(it.written)
        && (it.kind != Kind::StatefulSet || is_stable(it.revisions.named(&it.rolling.current_revision)))
        && it.rolling.is_observed
        && [it.rolling.updated, it.rolling.pods] == [it.rolling.size; 2]
        && restart::requested_at(rollout).is_none()
}

fn selector(it: &InPlace<'_>) -> String {
    it.workload.selector.as_ref().map_or(REVISION_HASH_LABEL.to_owned(), ToString::to_string)
}

fn place<'a>(plan: &mut Plan<'_>, rollout: &Rollout, it: &InPlace<'a>, pod: Pod) -> Placed<'a> {
    let ordinal = pod.metadata.name.rsplit('-').next().and_then(|ordinal| ordinal.parse::<i32>().ok());
    let index = ordinal.filter(|_| it.kind == Kind::StatefulSet).map(|n| n.saturating_sub(it.rolling.first_ordinal));
    let is_leaving = pod.metadata.is_being_deleted()
        || evictions::may_have_removed(plan.view, &pod)
        || index.is_some_and(|index| !(0..it.rolling.size).contains(&index));
    let is_stopping =
        is_leaving && it.kind == Kind::DaemonSet && pod.metadata.deletion_timestamp.is_none_or(|end| !plan.is_due(end));
    let seconds = it.rolling.min_ready_seconds.max(rollout.spec.min_ready_seconds);
    let is_available =
        pod.ready_since.is_some_and(|since| seconds <= 0 || plan.is_due(since.plus_seconds(seconds.into())));
    let since = pod.unready_since.or(pod.metadata.creation_timestamp).unwrap_or_default();
    let is_stuck = pod.ready_since.is_none()
        && !is_leaving
        && (!pod.troubles.is_empty() || plan.is_due(since.plus_seconds(STARTING_SECONDS)));
    let hash = it.revisions.of_pod(&pod.metadata).map_or("", ControllerRevision::hash);
    Placed { hash, index, is_leaving, is_stopping, is_available: is_available && !is_leaving, is_stuck, pod }
}

/// Each version with its pods counted. `versions` borrows from these.
pub fn as_replica_sets(it: &InPlace<'_>) -> Vec<ReplicaSet> {
    let (rolling, selector) = (it.rolling, selector(it));
    let counts = |revision: &ControllerRevision| {
        if it.is_at_rest && it.written.is_some_and(|written| std::ptr::eq(written, revision)) {
            return [rolling.updated, rolling.ready, rolling.available].map(|count| count.min(rolling.updated));
        }
        let own = it.staying().filter(|placed| placed.hash == revision.hash());
        let ready = own.clone().filter(|placed| placed.pod.ready_since.is_some()).count();
        [own.clone().count(), ready, own.filter(|placed| placed.is_available).count()]
            .map(|count| count.try_into().unwrap_or(i32::MAX))
    };
    it.revisions.versions().map(|revision| revision.as_replica_set(&selector, counts(revision))).collect()
}

/// Oldest first.
pub fn versions(sets: &[ReplicaSet]) -> Vec<Version<'_>> {
    let version = |set| Version { kind: Kind::ControllerRevision, ..replica_sets::version_of(set) };
    let mut versions: Vec<_> = sets.iter().map(version).collect();
    versions.sort_by_key(|version| version.creation_order);
    versions
}
