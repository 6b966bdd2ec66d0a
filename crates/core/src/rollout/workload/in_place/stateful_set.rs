//! A StatefulSet rests with its partition above every pod, so that a new pod gets `status.currentRevision`. A pod goes
//! back to that by being deleted. To get the template instead, the partition comes down to it until it is replaced.

use std::collections::BTreeMap;

use tidegate_api::in_place::UpdateStrategy;

use super::arrange::{self, Template};
use super::evictions;
use crate::plan::{Pending, Plan};
use crate::rollout::model::{InPlace, Observed, Placed, Replacement};

pub fn replace(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    it: &InPlace<'_>,
    goal: &Replacement<'_>,
) -> Result<(), Pending> {
    let held = UpdateStrategy::held(it.kind);
    // Kubernetes makes the template current once every pod has it, and at once when there are no replicas.
    if it.revisions.named(&it.rolling.current_revision).is_some_and(|current| current.hash() == goal.to.hash) {
        let template = if it.rolling.size == 0 { Template::Stable } else { Template::Users };
        let is_ready = arrange::apply(plan, observed, it, template, held)?;
        return if is_ready { evictions::remove(plan, &goal.pods) } else { Ok(()) };
    }

    let template = if observed.is_stable(goal.to) { Template::Stable } else { Template::Users };
    if arrange::version(observed, it, template).is_none_or(|version| version.hash() != goal.to.hash) {
        return arrange::close(plan, it);
    }
    let places: BTreeMap<i32, &Placed<'_>> = it.staying().filter_map(|placed| Some((placed.index?, placed))).collect();
    let indices = || 0..it.rolling.size;
    let highest = indices().rfind(|index| places.get(index).is_none_or(|placed| placed.hash != goal.to.hash));
    let first_down = indices().find(|index| places.get(index).is_none_or(|placed| !placed.is_available));
    let opening = |index: Option<i32>| {
        if index == highest { index.map_or(held, UpdateStrategy::Partition) } else { UpdateStrategy::OnDelete }
    };

    // Under `OrderedReady` no pod comes back while a lower one is down.
    let is_in_turn = |placed: &&&Placed<'_>| placed.is_available || placed.index == first_down;
    // The pods are read once in a pass, and the status may since have shown the loss of one.
    let ready = places.values().filter(|placed| placed.pod.ready_since.is_some()).count();
    let is_current = usize::try_from(it.rolling.ready).is_ok_and(|reported| reported >= ready);
    let next = goal.pods.first().filter(is_in_turn).copied();
    let mut pod = next.filter(|it| is_current && !evictions::is_refused(plan.view, it));
    if let Some(placed) = pod.filter(|placed| it.rolling.strategy != opening(placed.index))
        && !evictions::would_be_allowed(plan, placed)?
    {
        pod = None;
    }
    let is_vacant = |index: Option<i32>| goal.is_short && index.is_some_and(|index| !places.contains_key(&index));
    let strategy = match pod {
        Some(placed) => opening(placed.index),
        None if is_vacant(first_down) && it.rolling.strategy == UpdateStrategy::OnDelete => UpdateStrategy::OnDelete,
        None if is_vacant(highest) => opening(highest),
        None => held,
    };
    let is_ready = arrange::apply(plan, observed, it, template, strategy)?;
    // Kubernetes itself deletes only a pod at the partition, and only while all are ready.
    let ours = pod.filter(|placed| is_ready && (strategy == UpdateStrategy::OnDelete || !placed.is_available));
    evictions::remove(plan, ours.as_slice())
}
