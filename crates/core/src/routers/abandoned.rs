//! Removes routing objects that a Rollout created and no longer asks for.

use serde::Deserialize;
use tidegate_api::kind::Kind;
use tidegate_api::meta::Meta;
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::RawObject;

use super::subject::Subject;
use super::{ambassador, nginx, plugin, smi};
use crate::action::Request;
use crate::patch;
use crate::plan::{Pending, Plan};

pub fn remove_abandoned(plan: &mut Plan<'_>, rollout: &Rollout) -> Result<(), Pending> {
    type Wants = fn(Subject<'_>, &str) -> bool;
    let kinds: [(Kind, Wants); 4] = [
        (Kind::Ingress, nginx::wants),
        (Kind::TrafficSplit, smi::wants),
        (Kind::Mapping, ambassador::wants),
        // While the router is there, it removes header routes itself.
        (Kind::ApisixRoute, |subject, _| subject.routing.apisix.is_some()),
    ];
    let subject = Subject::of(rollout);
    // What a plugin creates for a Rollout looks just the same.
    if subject.is_some_and(plugin::is_used) {
        return Ok(());
    }
    // If the router went while no controller ran, its kind may not be watched.
    let has_lost_router = subject.is_none() && rollout.status.canary.weights.is_some();
    for (kind, wants) in kinds {
        // Otherwise every Rollout would start a watch on every router's kind.
        let cached = plan.view.cached_controlled_by::<RawObject>(kind, &rollout.metadata);
        let mut owned: Vec<&Meta> = cached.into_iter().map(|object| &object.metadata).collect();
        let listed = if has_lost_router && owned.is_empty() { list_owned(plan, kind, rollout)? } else { Vec::new() };
        owned.extend(&listed);
        let abandoned = owned.iter().filter(|metadata| !subject.is_some_and(|subject| wants(subject, &metadata.name)));
        plan.act_all(abandoned.filter_map(|metadata| patch::delete(kind, metadata)));
    }
    Ok(())
}

/// Less those that this pass has deleted since.
fn list_owned(plan: &mut Plan<'_>, kind: Kind, rollout: &Rollout) -> Result<Vec<Meta>, Pending> {
    let list = plan.look(Request::list(kind, &rollout.metadata.namespace, ""))?;
    let items = list.and_then(|list| list["items"].as_array()).into_iter().flatten();
    let is_deleted = |it: &Meta| plan.view.source.performed().iter().any(|done| done.request.key == it.key(kind));
    let all = items.filter_map(|object| Meta::deserialize(&object["metadata"]).ok());
    Ok(all.filter(|it| it.is_controlled_by(&rollout.metadata) && !is_deleted(it)).collect())
}
