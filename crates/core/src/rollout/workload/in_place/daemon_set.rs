//! A DaemonSet rests under `OnDelete`. Every new pod gets its template, so going back takes the stable one.

use std::collections::BTreeSet;

use tidegate_api::in_place::UpdateStrategy;
use tidegate_api::kind::Kind;
use tidegate_api::names::FIRST_NODES;
use tidegate_api::summary::ControllerRevision;

use super::arrange::{self, Template};
use super::evictions;
use crate::action::Request;
use crate::plan::{Pending, Plan};
use crate::rollout::model::{InPlace, Observed, Replacement};

/// What decides the nodes that a pod is made for. A pod on the host's network tolerates one more taint.
const PLACEMENT: [&str; 5] =
    ["/spec/nodeName", "/spec/nodeSelector", "/spec/affinity/nodeAffinity", "/spec/tolerations", "/spec/hostNetwork"];

pub fn replace(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    it: &InPlace<'_>,
    goal: &Replacement<'_>,
) -> Result<(), Pending> {
    // Once withheld, it stays so for as long as the next new pod would have to be taken back.
    let stays = it.withheld.is_some() && (goal.is_short || goal.is_strict);
    let is_back = observed.is_stable(goal.to) && (goal.is_retreat || goal.has_work || stays || is_idle(it, observed));
    let template = if is_back { Template::Stable } else { Template::Users };
    let is_ready = arrange::apply(plan, observed, it, template, UpdateStrategy::OnDelete)?;
    if is_ready && it.written.is_some_and(|written| written.hash() == goal.to.hash) {
        evictions::remove(plan, &goal.pods)?;
    }
    Ok(())
}

/// It has no node, and the first ones would all get the new template. Where that chooses other nodes than the stable one
/// does, having none may be its very purpose.
fn is_idle(it: &InPlace<'_>, observed: &Observed<'_>) -> bool {
    let placement = |revision: &ControllerRevision| {
        let template = revision.template.as_written();
        PLACEMENT.map(|field| template.pointer(field).cloned())
    };
    it.rolling.size == 0
        && it.rolling.is_observed
        && it.wanted().map(placement) == it.revisions.named(&observed.status.stable_rs).map(placement)
}

/// The names of the nodes that go first. `None` if they cannot be read, which the status then says.
pub fn first_nodes<'a>(plan: &mut Plan<'a>, observed: &Observed<'_>) -> Result<Option<BTreeSet<&'a str>>, Pending> {
    let is_daemon_set = observed.in_place.is_some_and(|it| it.kind == Kind::DaemonSet);
    let Some(selector) = observed.rollout.metadata.annotation(FIRST_NODES).filter(|_| is_daemon_set) else {
        return Ok(Some(BTreeSet::new()));
    };
    let nodes = plan.read(Request::list(Kind::Node, "", selector))?.ok();
    Ok(nodes.map(|it| {
        it["items"].as_array().into_iter().flatten().filter_map(|it| it["metadata"]["name"].as_str()).collect()
    }))
}
