//! A StatefulSet or a DaemonSet: the weight is a share of the pods, and each goes before its replacement comes.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use tidegate_api::in_place::max_unavailable;
use tidegate_api::kind::Kind;
use tidegate_api::waiting::{Reason, Waiting};

use super::step_size;
use crate::rollout::model::{Hold, InPlace, Observed, Placed, Progress, Replacement, Stage, Version};

fn count<T>(items: impl Iterator<Item = T>) -> i32 {
    items.count().try_into().unwrap_or(i32::MAX)
}

/// A DaemonSet gives its template to every new pod. Those count towards the next step, and are not taken back, unless
/// the target was never to have that many.
fn is_strict(observed: &Observed<'_>, in_place: &InPlace<'_>, progress: &Progress<'_>) -> bool {
    let has_stepped_down = progress.steps_done().iter().any(|step| step.set_weight > Some(progress.weight()));
    in_place.kind == Kind::StatefulSet
        || step_size(observed, progress) == 0
        || has_stepped_down
        || progress.holds.iter().any(|hold| matches!(hold, Hold::Rule | Hold::Unapproved))
}

/// The target's pods that have come by themselves since a rule began to hold it. They are no move in progress.
pub fn strays(observed: &Observed<'_>, progress: &Progress<'_>) -> i32 {
    let Some(in_place) = observed.in_place.filter(|_| progress.holds.contains(&Hold::Rule)) else { return 0 };
    let since =
        Waiting::of(observed.status).filter(|(wait, _)| wait.reason.rule_event().is_some()).map(|(_, since)| since);
    let is_late = |it: &&Placed<'_>| since.is_some() && it.pod.metadata.creation_timestamp > since;
    count(in_place.staying().filter(|it| it.hash == observed.status.current_pod_hash).filter(is_late))
}

/// The pods of old versions, and those of the target beyond its share.
fn surplus<'a>(observed: &Observed<'a>, in_place: &'a InPlace<'a>, progress: &Progress<'_>) -> Vec<&'a Placed<'a>> {
    let (target, stable) = (&observed.status.current_pod_hash, &observed.status.stable_rs);
    let (mut canaries, mut old): (Vec<_>, Vec<_>) =
        in_place.staying().filter(|it| it.hash != stable).partition(|it| it.hash == target);
    if is_strict(observed, in_place, progress) {
        canaries.sort_by_key(|it| (Reverse((it.is_available, it.index)), it.pod.metadata.creation_timestamp));
        old.extend(canaries.into_iter().skip(step_size(observed, progress).try_into().unwrap_or(0)));
    }
    old
}

pub fn is_settled(observed: &Observed<'_>, progress: &Progress<'_>) -> bool {
    // Without a stable version to go back to, only later steps can replace the surplus.
    let has_surplus = |it| observed.stable.is_some() && !surplus(observed, it, progress).is_empty();
    observed.in_place.is_some_and(|it| it.pods.is_some() && !has_surplus(it))
}

/// Whether pods are to be replaced by the target's, for which their order matters.
pub fn is_growing(observed: &Observed<'_>, progress: &Progress<'_>) -> bool {
    progress.stage == Stage::Updating && observed.target.is_some_and(|it| it.desired < step_size(observed, progress))
}

/// `None` if there is no version to go to. `first_nodes` go first. `is_outdated` picks the pods to restart.
pub fn replacement<'a>(
    observed: &Observed<'a>,
    progress: &Progress<'_>,
    first_nodes: &BTreeSet<&str>,
    is_outdated: impl Fn(&Placed<'_>) -> bool,
) -> Option<Replacement<'a>> {
    let in_place = observed.in_place.filter(|it| it.pods.is_some())?;
    let (goal, replicas) = (step_size(observed, progress), observed.replicas);
    let is_forward = is_growing(observed, progress) || progress.stage == Stage::Updating && goal >= replicas.max(1);
    let to = if is_forward { observed.target } else { observed.stable }?;
    let (mut pods, lack) = if is_forward {
        (in_place.staying().filter(|it| it.hash != to.hash).collect(), goal - to.desired)
    } else {
        let mut pods = surplus(observed, in_place, progress);
        let lack = count(pods.iter()) + in_place.vacancies();
        if pods.is_empty() && progress.wants_all_on_stable() {
            pods.extend(in_place.staying().filter(|it| is_outdated(it)));
        }
        (pods, lack)
    };
    pods.sort_by_key(|&placed| order(observed, placed, first_nodes));
    // The pods that a DaemonSet is about to make count already.
    let coming = if in_place.kind == Kind::DaemonSet { coming(in_place, to) } else { 0 };
    let most = if is_forward { usize::try_from(lack - coming).unwrap_or(0) } else { usize::MAX };
    let has_work = most > 0 && !pods.is_empty();

    // A pod that is ready serves requests, also before `minReadySeconds` have made it available.
    let is_ready = |placed: &Placed<'_>| placed.pod.ready_since.is_some();
    let mut available = spare(observed, in_place, |placed| placed.is_available);
    let mut ready = spare(observed, in_place, is_ready);
    pods.retain(|placed| {
        // A stable pod that is just starting is left to start.
        if !placed.is_available && !placed.is_stuck && is_forward && placed.hash == observed.status.stable_rs {
            return false;
        }
        available -= i32::from(placed.is_available);
        ready -= i32::from(is_ready(placed));
        (!placed.is_available || available >= 0) && (!is_ready(placed) || ready >= 0)
    });
    pods.truncate(most);
    Some(Replacement {
        to,
        is_short: lack > 0,
        has_work,
        pods,
        is_strict: is_strict(observed, in_place, progress),
        is_retreat: progress.stage == Stage::Aborted || progress.is_withdrawn(),
    })
}

/// The pods that a DaemonSet may be about to make, or has made since they were listed. After a node has left, the
/// vacancies alone are too few: its pod can still be in the list.
fn coming(in_place: &InPlace<'_>, version: &Version<'_>) -> i32 {
    let is_counted = in_place.rolling.is_observed && in_place.written.is_some_and(|it| it.hash() == version.hash);
    let unlisted = if is_counted { in_place.rolling.updated - version.desired } else { 0 };
    let stopping = count(in_place.pods.iter().flatten().filter(|it| it.is_stopping));
    in_place.vacancies().max(unlisted).max(stopping)
}

/// Those that serve nobody go first. A StatefulSet waits for its lowest such pod, and otherwise moves from the top.
fn order<'p>(observed: &Observed<'_>, placed: &'p Placed<'_>, first_nodes: &BTreeSet<&str>) -> impl Ord + use<'p> {
    let index = placed.index.map(|index| if placed.is_available { -index } else { index });
    let node = placed.pod.node.as_str();
    (placed.is_available, index, !first_nodes.contains(node), placed.hash == observed.status.stable_rs, node)
}

/// How many of the pods that serve may go.
fn spare(observed: &Observed<'_>, in_place: &InPlace<'_>, serves: impl Fn(&Placed<'_>) -> bool) -> i32 {
    let Some(canary) = observed.strategy.canary() else { return 0 };
    let budget = max_unavailable(in_place.kind, in_place.workload, canary, observed.replicas);
    // The count of nodes can lag behind the pods, and a StatefulSet that shrinks is stopping a pod already.
    let places = observed.replicas.max(count(in_place.pods.iter().flatten()));
    count(in_place.staying().filter(|it| serves(it))) - (places - budget)
}

/// Names the pod that keeps others from being replaced.
pub fn obstacle(in_place: &InPlace<'_>, goal: &Replacement<'_>) -> Option<Waiting> {
    let is_blocked = goal.has_work && goal.pods.is_empty();
    let stuck = in_place.staying().filter(|it| it.is_stuck && is_blocked).min_by_key(|it| it.index)?;
    let cause = stuck.pod.problem().unwrap_or_else(|| format!("Pod {} is not ready", stuck.pod.metadata.name));
    Some(Waiting::new(Reason::Pods, format!("no further pod can be replaced: {cause}")).on(in_place.key()))
}
