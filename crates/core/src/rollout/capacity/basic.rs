//! A canary without a router: the weight is a ratio of pods, approached within `maxSurge` and `maxUnavailable`.

use tidegate_api::outcome::Ending;
use tidegate_api::rollout::{CanaryStep, CanaryStrategy};

use super::step_size;
use crate::rollout::model::{Observed, Progress, Stage, Version, weight_after};

/// The canary and stable sizes for the weight that these steps leave.
pub fn split(replicas: i32, spec: &CanaryStrategy, steps: Option<&[CanaryStep]>) -> (i32, i32) {
    let (total, may_surge) = (spec.max_weight(), spec.surge_budget(replicas).0 > 0);
    match nearest_split(replicas, weight_after(steps, total), total, may_surge) {
        // The stable Service moves only with the promotion, and needs a pod until then.
        (1.., 0) if !spec.stable_service.is_empty() && may_surge => (replicas, 1),
        (2.., 0) if !spec.stable_service.is_empty() => (replicas - 1, 1),
        split => split,
    }
}

/// The ratio nearest to the weight, with one extra pod if that comes nearer. A weight between the extremes gives each
/// side a pod, wherever there are two to give.
fn nearest_split(replicas: i32, weight: i32, total: i32, may_surge: bool) -> (i32, i32) {
    if replicas == 0 || weight == 0 || weight == total {
        return if weight == 0 { (0, replicas) } else { (replicas, 0) };
    }
    let (replicas, weight, total) = (i128::from(replicas), i128::from(weight), i128::from(total));
    let (floor, ceiling) = (replicas * weight / total, (replicas * weight + total - 1) / total);
    let is_single = replicas == 1 && !may_surge;
    let sums = [Some(replicas), may_surge.then_some(replicas + 1)].into_iter().flatten();
    let candidates = sums.flat_map(|sum| [(ceiling, sum), (floor, sum)]).filter(|&(canary, sum)| {
        let rounds_half_down = canary < ceiling && 2 * (sum * weight % total) == total;
        !rounds_half_down && (is_single || 0 < canary && canary < sum)
    });
    // Errors are compared as fractions, each multiplied by the other's denominator.
    let error = |(canary, sum): (i128, i128)| (canary * total - weight * sum).abs();
    let nearest = candidates.min_by(|&a, &b| (error(a) * b.1).cmp(&(error(b) * a.1)));
    // Rounding a half up may leave stable without a pod, and then it is rounded down after all.
    let (canary, sum) = nearest.unwrap_or((floor, replicas));
    (i32::try_from(canary).unwrap_or(i32::MAX), i32::try_from(sum - canary).unwrap_or(i32::MAX))
}

/// Every version with the size that it is heading for: old ones first, then the target, then stable.
fn goals<'a>(observed: &Observed<'a>, spec: &CanaryStrategy, progress: &Progress<'a>) -> Vec<(&'a Version<'a>, i32)> {
    // Stable stands in for a target that has been deleted, and cannot be made again.
    let canary = observed.target.map_or(0, |_| step_size(observed, progress));
    let splits =
        [progress.steps_so_far(), Some(progress.steps_done())].map(|steps| split(observed.replicas, spec, steps));
    let exact =
        splits.into_iter().find(|split| split.0 == canary && progress.stage == Stage::Updating && progress.knows_steps);
    let stable = exact.map_or((observed.replicas - canary).max(0), |split| split.1);
    let serving = observed.stable.map_or(0, |stable| stable.possibly_available());
    let left = |pods: i32| limit(observed, spec).saturating_sub(canary).saturating_sub(pods).max(serving);
    let stable = stand_ins(observed, progress).map_or(stable, |pods| stable.min(left(pods)));
    let mut goals: Vec<_> = observed.old().into_iter().map(|old| (old, 0)).collect();
    goals.extend(observed.target.map(|target| (target, canary)));
    goals.extend(observed.stable.filter(|stable| !observed.is_target(stable)).map(|version| (version, stable)));
    goals
}

/// An earlier version that was promoted, and still serves.
fn may_stand_in(observed: &Observed<'_>, version: &Version<'_>) -> bool {
    let is_old = !observed.is_stable(version) && !observed.is_target(version);
    is_old && version.record.ended(Ending::Promoted).is_some() && observed.available(version) > 0
}

/// The pods of earlier versions that serve in place of stable's. `maxUnavailable` may let none of them go before the
/// target has grown, so the stable pods that are not available make the room for that.
pub fn stand_ins(observed: &Observed<'_>, progress: &Progress<'_>) -> Option<i32> {
    let is_moving =
        progress.stage == Stage::Updating && progress.knows_steps && !progress.is_held() && !progress.is_withdrawn();
    let serving = observed.versions.iter().filter(|version| is_moving && may_stand_in(observed, version));
    serving.map(|version| version.desired).reduce(i32::saturating_add)
}

fn limit(observed: &Observed<'_>, spec: &CanaryStrategy) -> i32 {
    observed.replicas.saturating_add(spec.surge_budget(observed.replicas).0)
}

/// How many pods can be added within `maxSurge`. Negative after `replicas` was lowered.
fn room(observed: &Observed<'_>, spec: &CanaryStrategy) -> i32 {
    observed.versions.iter().map(|version| version.desired).fold(limit(observed, spec), i32::saturating_sub)
}

/// Each size is safe by itself. Stable is served first.
pub fn grown<'a>(
    observed: &Observed<'a>,
    spec: &CanaryStrategy,
    progress: &Progress<'a>,
) -> Vec<(&'a Version<'a>, i32)> {
    let room = room(observed, spec).max(0);
    let size = |(version, goal): (&'a Version<'a>, i32)| {
        let goal = if observed.is_stable(version) { goal.max(stand_in_size(observed, spec, version)) } else { goal };
        (version, goal.min(version.desired.saturating_add(room)))
    };
    goals(observed, spec, progress).into_iter().rev().map(size).collect()
}

/// After zero replicas stable wakes up too, whatever the step: the target may never get a pod to serve with.
fn stand_in_size(observed: &Observed<'_>, spec: &CanaryStrategy, stable: &Version<'_>) -> i32 {
    if stable.desired > 0 || observed.target.is_none_or(|target| target.possibly_available() > 0) {
        return 0;
    }
    let others = observed.versions.iter().filter(|version| !std::ptr::eq(*version, stable));
    let must_stay = observed.replicas - spec.surge_budget(observed.replicas).1;
    others.map(|version| version.possibly_available()).fold(must_stay, i32::saturating_sub)
}

/// Each size is safe by itself.
pub fn shrunk<'a>(
    observed: &Observed<'a>,
    spec: &CanaryStrategy,
    progress: &Progress<'a>,
) -> Vec<(&'a Version<'a>, i32)> {
    let must_stay = observed.replicas - spec.surge_budget(observed.replicas).1;
    let available = observed.versions.iter().map(|version| observed.available(version)).fold(0, i32::saturating_add);
    let excess = room(observed, spec).min(0).saturating_neg();
    let smallest = |(version, goal): (&'a Version<'a>, i32)| {
        let needed = (must_stay - (available - observed.available(version))).max(0);
        // Pods that are not available go first, and at no cost. Stable keeps its own: they may yet recover.
        let may_recover = observed.is_stable(version) && stand_ins(observed, progress).is_none();
        let needed = if may_recover { needed } else { needed.min(version.possibly_available()) };
        let within_surge = (version.desired - excess).max(version.possibly_available());
        (version, goal.max(needed).min(within_surge))
    };
    goals(observed, spec, progress).into_iter().map(smallest).collect()
}

pub fn is_settled<'a>(observed: &Observed<'a>, spec: &CanaryStrategy, progress: &Progress<'a>) -> bool {
    // A threshold lets a step end before the target has the pods that would let stable shrink.
    let is_exempt = |version: &Version<'_>| spec.replica_progress_threshold.is_some() && observed.is_stable(version);
    let goals = goals(observed, spec, progress);
    // Pods that serve in place of missing stable ones cannot go, and the update may be the fix for those.
    let is_stable_short = progress.stage == Stage::Updating
        && goals.iter().any(|(it, goal)| observed.is_stable(it) && observed.available(it) < (*goal).max(1));
    let is_surplus = |(version, goal): &&(&Version<'_>, i32)| version.desired.max(version.reported.pods) > *goal;
    goals
        .iter()
        .filter(is_surplus)
        .all(|(version, _)| is_exempt(version) || is_stable_short && may_stand_in(observed, version))
}

#[cfg(test)]
mod tests {
    use super::nearest_split;

    #[test]
    fn a_split_is_the_nearest_ratio_that_gives_both_sides_a_pod() {
        let cases = [
            ((10, 10, true), (1, 9)),
            ((4, 25, true), (1, 3)),
            ((4, 1, true), (1, 4)),
            ((4, 99, false), (3, 1)),
            ((2, 75, false), (1, 1)),
            ((3, 20, true), (1, 3)),
            ((3, 50, false), (2, 1)),
            ((3, 50, true), (2, 2)),
            ((1, 50, true), (1, 1)),
            ((1, 49, false), (0, 1)),
            ((1, 50, false), (1, 0)),
            ((0, 50, true), (0, 0)),
            ((i32::MAX, 100, true), (i32::MAX, 0)),
        ];
        for ((replicas, weight, may_surge), expected) in cases {
            assert_eq!(nearest_split(replicas, weight, 100, may_surge), expected, "{replicas} at {weight}");
        }
    }
}
