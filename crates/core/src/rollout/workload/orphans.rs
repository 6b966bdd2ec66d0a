//! Takes back what a Rollout made and no longer owns: it was restored from a backup, or deleted without its objects and
//! applied again.

use serde::Deserialize;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::meta::Meta;
use tidegate_api::names;
use tidegate_api::object::Object;

use crate::action::Request;
use crate::naming;
use crate::patch::Patch;
use crate::plan::{Pending, Plan};
use crate::rollout::model::Observed;
use crate::tag::Tag;

pub fn adopt(plan: &mut Plan<'_>, observed: &Observed<'_>) -> Result<(), Pending> {
    let (rollout, status) = (&observed.rollout.metadata, observed.status);
    let mut keys: Vec<Key> = observed.traffic.routers.iter().flat_map(|it| it.survey().orphans.clone()).collect();
    // A backup is restored one object at a time. A Rollout at rest needs none of those that come late, but must end them.
    let is_at_rest = status.current_pod_hash == status.stable_rs && observed.stable.is_some();
    let (tag, kinds) = match is_at_rest {
        true => (Tag::LiveOrphan, &[Kind::AnalysisRun, Kind::Experiment][..]),
        false => (Tag::Orphan, &[Kind::ReplicaSet, Kind::AnalysisRun, Kind::Experiment][..]),
    };
    for &kind in kinds {
        let orphans = observed.view.source.tagged(kind, &rollout.namespace, tag).unwrap_or_default();
        keys.extend(orphans.into_iter().filter(|it| is_ours(observed, kind, it.metadata())).map(Object::key));
    }
    if keys.is_empty() {
        return Ok(());
    }
    // They may be orphans because this very Rollout is being deleted, and the cache does not show it yet.
    let Ok(live) = plan.read(Request::get(rollout.key(Kind::Rollout)))? else { return Ok(()) };
    if live["metadata"]["uid"] != rollout.uid || !live["metadata"]["deletionTimestamp"].is_null() {
        return Ok(());
    }
    for key in keys {
        let Ok(Some(orphan)) = observed.view.source.get(&key).map(|it| it.map(Object::metadata)) else { continue };
        let owners = [&*orphan.owner_references, &[rollout.as_controller(Kind::Rollout)]].concat();
        let mut patch = Patch::of(key.kind, orphan);
        patch.test_unchanged().add("/metadata/ownerReferences", owners);
        plan.act_all(patch.into_action(format!("adopt {key}")));
    }
    plan.barrier()
}

/// For an object that nothing controls.
fn is_ours(observed: &Observed<'_>, kind: Kind, orphan: &Meta) -> bool {
    let Some(hash) = orphan.label(names::HASH_LABEL).filter(|_| !orphan.is_being_deleted()) else { return false };
    let rest_of_name = orphan.name.strip_prefix(&format!("{}-{hash}", naming::stem(&observed.rollout.metadata.name)));
    if kind != Kind::ReplicaSet {
        // One that has finished would be pruned before its ReplicaSet is back. One that has not must be ended, also without.
        let is_live = || {
            let live = observed.view.source.tagged(kind, &orphan.namespace, Tag::LiveOrphan).unwrap_or_default();
            live.iter().any(|it| it.metadata().uid == orphan.uid)
        };
        return rest_of_name.is_some_and(|rest| rest.starts_with('-'))
            && (observed.version(hash).is_some() || is_live());
    }
    // A Rollout may also come back under another name.
    let is_candidate = rest_of_name == Some("") || observed.status.current_pod_hash.is_empty();
    is_candidate && observed.source.selector.is_some_and(|selector| selector.matches(&orphan.labels))
}

/// The cache may be behind, and a ReplicaSet that it lacks may be the stable one.
pub fn knows_every_version(plan: &mut Plan<'_>, observed: &Observed<'_>) -> Result<bool, Pending> {
    let (rollout, Some(selector)) = (&observed.rollout.metadata, observed.source.selector) else { return Ok(true) };
    if selector.is_empty() {
        return Ok(true);
    }
    let query = format!("{selector},{}", names::HASH_LABEL);
    let list = match plan.read(Request::list(Kind::ReplicaSet, &rollout.namespace, &query))? {
        Ok(list) => list,
        // The selector is invalid, which holds it anyway.
        Err(failure) => return Ok(failure.code == 400),
    };
    let live = list["items"].as_array().into_iter().flatten().flat_map(|item| Meta::deserialize(&item["metadata"]));
    let mut orphans = live.filter(|it| it.controller().is_none() && is_ours(observed, Kind::ReplicaSet, it));
    Ok(orphans.all(|orphan| observed.versions.iter().any(|version| version.metadata.uid == orphan.uid)))
}
