//! Notes on a ReplicaSet how its update ended, for `history` and `undo --full`. No decision reads the note.
//!
//! While a version is stable or the target, the status tells its fate. The note is written just before the status
//! stops telling it, so a Rollout at rest costs no write, and a routed canary's goes along with its scale-down deadline.

use tidegate_api::kind::Kind;
use tidegate_api::names;
use tidegate_api::rollout::RolloutStatus;
use tidegate_api::summary::ReplicaSet;

use super::scene::{Scene, key_of};
use crate::patch::Patch;
use crate::plan::{Pending, Plan};
use crate::view::Performed;

const REASON: &str = "record the outcome of";

pub fn record(plan: &mut Plan<'_>, scene: &Scene<'_>, next: &RolloutStatus) -> Result<(), Pending> {
    // One that never served is noted at once, since the next status would make it pass for one that did.
    let is_still_told = |version: &ReplicaSet| {
        version.hash() == next.stable_rs || just_replaced(next) == Some(version.hash()) && has_served(scene, version)
    };
    let former = just_replaced(scene.status).and_then(|hash| scene.version(hash));
    let replaced = scene.stable.into_iter().chain(former).filter(|version| !is_still_told(version));
    // Not `scene.target`, which is already the next one when an attempt begins.
    let target = scene.version(&scene.status.current_pod_hash);
    let given_up = target.filter(|target| !scene.is_stable(target) && target.hash() != next.current_pod_hash);
    for version in replaced.chain(given_up) {
        let mut patch = Patch::of(Kind::ReplicaSet, &version.metadata);
        add_note(&mut patch, scene, version);
        plan.act_all(patch.into_step(format!("{REASON} {}", key_of(version))));
    }
    plan.barrier()
}

/// Adds the note to a write that is made anyway, if this version has just been replaced.
pub fn ride_along(patch: &mut Patch<'_>, scene: &Scene<'_>, version: &ReplicaSet) {
    if just_replaced(scene.status) == Some(version.hash()) {
        add_note(patch, scene, version);
    }
}

/// The write that promotes a routed canary still names the former stable version, at the end that has no weight left.
fn just_replaced(status: &RolloutStatus) -> Option<&str> {
    let end = &status.canary.weights.as_ref()?.stable;
    let is_promoted = status.stable_rs == status.current_pod_hash;
    (is_promoted && end.weight == 0 && end.pod_template_hash != status.stable_rs).then_some(&end.pod_template_hash)
}

fn add_note(patch: &mut Patch<'_>, scene: &Scene<'_>, version: &ReplicaSet) {
    let Some(outcome) = outcome_of(scene, version) else { return };
    // An undo may already have given a version that was just replaced its next revision.
    let limit = scene.stable.filter(|_| just_replaced(scene.status) == Some(version.hash())).map(ReplicaSet::revision);
    let history = version.metadata.annotation(names::REVISION_HISTORY);
    let earlier = history.and_then(|history| history.rsplit(',').next()?.parse().ok());
    let revision = earlier.filter(|_| limit.is_some_and(|limit| version.revision() > limit));
    patch.annotate(names::OUTCOME, Some(&format!("{outcome}:{}", revision.unwrap_or(version.revision()))));
}

/// A first version becomes stable before it has a pod. If it never got one, it is nothing to go back to.
fn has_served(scene: &Scene<'_>, version: &ReplicaSet) -> bool {
    scene.status.condition("Healthy").is_some() || version.status.available_replicas > 0
}

fn outcome_of(scene: &Scene<'_>, version: &ReplicaSet) -> Option<&'static str> {
    if scene.is_stable(version) {
        return Some(if has_served(scene, version) { "promoted" } else { "superseded" });
    }
    if just_replaced(scene.status) == Some(version.hash()) {
        let is_noted_as_unserved = version.metadata.annotation(names::OUTCOME).is_some_and(|note| {
            note.strip_prefix("superseded:").and_then(|revision| revision.parse().ok()) == Some(version.revision())
        });
        return (has_served(scene, version) && !is_noted_as_unserved).then_some("promoted");
    }
    if scene.status.abort {
        return Some("aborted");
    }
    // Only an abort takes back an earlier promotion.
    let was_promoted = version.metadata.annotation(names::OUTCOME).is_some_and(|note| note.starts_with("promoted:"));
    (!was_promoted).then_some("superseded")
}

/// Such a write holds nothing up when it fails.
pub fn is_record(write: &Performed) -> bool {
    write.reason.starts_with(REASON)
}
