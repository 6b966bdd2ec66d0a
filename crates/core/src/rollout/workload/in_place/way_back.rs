//! The stable template outlasts Kubernetes' trimming of a workload's history.

use tidegate_api::in_place::{LEAST_HISTORY, UpdateStrategy, Withheld};
use tidegate_api::kind::Kind;
use tidegate_api::names::REVISION;
use tidegate_api::summary::ControllerRevision;

use super::arrange;
use crate::action::Request;
use crate::patch::{self, Patch};
use crate::plan::{Pending, Plan};
use crate::rollout::model::{InPlace, Observed};
use crate::rollout::workload::replica_sets::blueprint::{self, Blueprint};

/// Kubernetes deletes the oldest revisions without pods, and at the last step that includes the stable one.
pub fn protect(plan: &mut Plan<'_>, observed: &Observed<'_>, it: &InPlace<'_>) -> Result<(), Pending> {
    let Some((stable, wanted)) = it.revisions.named(&observed.status.stable_rs).zip(it.wanted()) else { return Ok(()) };
    let Some(pods) = it.pods.as_ref().filter(|_| !it.is_at_rest) else { return Ok(()) };
    let is_idle = |revision: &ControllerRevision| {
        (stable.number.saturating_add(1)..wanted.number).contains(&revision.number)
            && revision.hash() != observed.status.current_pod_hash
            && revision.metadata.name != it.rolling.current_revision
            && pods.iter().all(|placed| placed.hash != revision.hash())
    };
    let mut newer: Vec<_> = it.revisions.versions().filter(|it| is_idle(it)).collect();
    newer.sort_by_key(|revision| std::cmp::Reverse(revision.number));
    let room = usize::try_from(it.rolling.history_limit.saturating_sub(LEAST_HISTORY)).unwrap_or(0);
    for revision in newer.into_iter().skip(room) {
        // The template may have gone back to it since the cache saw it.
        let live = plan.look(Request::get(revision.metadata.key(Kind::ControllerRevision)))?;
        if live.is_some_and(|live| live["revision"] == revision.number) {
            plan.act_all(patch::delete(Kind::ControllerRevision, &revision.metadata));
        }
    }
    Ok(())
}

/// A DaemonSet counts the versions with pods against its limit too, so `protect` can lose.
pub fn keep_copy(plan: &mut Plan<'_>, observed: &Observed<'_>, it: &InPlace<'_>) -> Result<(), Pending> {
    let (rollout, hash) = (&observed.rollout.metadata, &observed.status.stable_rs);
    let Some(stable) = it.revisions.named(hash).filter(|_| blueprint::is_lacking(rollout, hash)) else { return Ok(()) };
    let selector = it.workload.selector.clone().unwrap_or_default();
    let mut patch = Patch::of(Kind::Rollout, rollout);
    let copy = Blueprint { revision: stable.revision(), history: None, selector, template: stable.template.clone() };
    copy.keep(patch.test_unchanged(), observed, hash);
    plan.act_all(patch.into_action("keep the stable template").map(|action| action.optional()));
    plan.barrier()
}

/// An abort puts the copy into the workload. Kubernetes records it again, and it gets its revision back.
pub fn restore(plan: &mut Plan<'_>, observed: &Observed<'_>, it: &InPlace<'_>) -> Result<(), Pending> {
    let hash = &observed.status.stable_rs;
    let stable = it.revisions.named(hash);
    if stable.map_or(!observed.status.abort || it.written.is_none(), |stable| stable.revision() > 0) {
        return Ok(());
    }
    let Some(copy) = Blueprint::read(plan, &observed.rollout.metadata, hash)? else { return Ok(()) };
    if let Some(stable) = stable {
        let mut patch = Patch::of(Kind::ControllerRevision, &stable.metadata);
        patch.annotate(REVISION, Some(&copy.revision.to_string()));
        plan.act_all(patch.into_action(format!("record revision {} again", copy.revision)));
    } else if let Some(wanted) = it.written.filter(|it| it.hash() == observed.status.current_pod_hash) {
        let (key, mut patch) = (it.key(), Patch::of(it.kind, &it.workload.metadata));
        let note =
            Withheld { wanted: wanted.hash(), written: hash, last_applied: &it.rolling.last_applied, applied: None };
        arrange::set_strategy(&mut patch, it, UpdateStrategy::held(it.kind));
        arrange::note_withheld(&mut patch, it, &note);
        let event = arrange::write_template(&mut patch, it, &copy.template, &note);
        let action = patch.into_action(format!("put the template of revision {} into {key}", copy.revision));
        plan.act_all(action.map(|action| action.with_event(event)));
    }
    plan.barrier()
}
