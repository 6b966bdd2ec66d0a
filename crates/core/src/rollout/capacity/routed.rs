//! The sizes of the target and the stable version when Services or routers, not pod counts, divide the traffic.

use tidegate_api::rollout::{CanaryStep, SetCanaryScale};

use super::{Scale, is_fixed, pods_to_keep, step_size};
use crate::rollout::model::{Observed, Progress, Stage, Version, weight_after};

/// The `setCanaryScale` that these steps leave in force.
pub fn fixed_scale(steps: Option<&[CanaryStep]>) -> Option<&SetCanaryScale> {
    steps?.iter().rev().find_map(|step| step.set_canary_scale.as_deref()).filter(|scale| !scale.match_traffic_weight)
}

pub fn canary_size(scale: Scale, steps: Option<&[CanaryStep]>) -> i32 {
    match fixed_scale(steps) {
        Some(SetCanaryScale { replicas: Some(replicas), .. }) => (*replicas).max(0),
        Some(SetCanaryScale { weight: Some(weight), .. }) => scale.size_for(*weight),
        _ => scale.size_for(weight_after(steps, scale.max_weight)),
    }
}

/// No size is below what the version's present share needs, unless `setCanaryScale` says so.
pub fn sizes<'a>(observed: &Observed<'a>, progress: &Progress<'a>) -> Vec<(&'a Version<'a>, i32)> {
    let scale = Scale::of(observed);
    let for_share = |version| scale.size_for(observed.traffic.share(version));
    let mut sizes = Vec::new();
    if let Some(stable) = observed.stable.filter(|stable| !observed.is_target(stable)) {
        let is_dynamic = observed.strategy.scales_stable_dynamically()
            && !observed.traffic.routers.is_empty()
            && progress.stage == Stage::Updating
            && progress.knows_steps;
        // A version that the target replaces must hand all its traffic back first.
        let is_replacing = observed.old().into_iter().any(|old| observed.traffic.share(old) > 0);
        let given = if is_dynamic && !is_replacing { progress.weight().min(carried(observed, progress)) } else { 0 };
        let remainder = observed.strategy.max_weight() - given;
        sizes.push((stable, scale.size_for(remainder).max(for_share(stable))));
    }
    if let Some(target) = observed.target {
        let is_room_coming = sizes.iter().any(|(stable, size)| *size < stable.desired);
        let limit = surge_limit(observed, progress, target, is_room_coming);
        let step = step_size(observed, progress).min(limit);
        let is_retiring = progress.stage == Stage::Aborted && observed.has_way_back;
        let size = if is_retiring {
            target.desired.max(for_share(target))
        } else if is_fixed(progress) {
            step
        } else if let Some(share) = observed.traffic.joint_share(target).filter(|_| progress.stage == Stage::Updating) {
            step.max(scale.size_for(share))
        } else {
            step.max(for_share(target).min(limit.max(scale.pods_to_carry(observed.traffic.share(target)))))
        };
        sizes.push((target, size));
    }
    // An earlier version that still carries traffic follows the scale too.
    let serving = observed.old().into_iter().filter(|old| for_share(old) > old.desired && !old.record.never_had_pods);
    sizes.extend(serving.map(|old| (old, for_share(old))));
    sizes
}

/// The weight that stable need not be ready to take: what the target is seen to have, unless it has lost over half of the
/// pods for that. A router that cannot be read shows no share for either, and stable must not take that for its own.
fn carried(observed: &Observed<'_>, progress: &Progress<'_>) -> i32 {
    let Some(target) = observed.target else { return 0 };
    let (pods, share) = (observed.possibly_available(target), observed.traffic.share(target));
    let has_collapsed = pods.saturating_mul(2) < pods_to_keep(observed, progress, share);
    if has_collapsed { Scale::of(observed).weight_for(pods) } else { share }
}

/// The size up to which an explicit `maxSurge` lets the target grow now. It never shrinks it.
fn surge_limit(observed: &Observed<'_>, progress: &Progress<'_>, target: &Version<'_>, is_room_coming: bool) -> i32 {
    let surge = observed.strategy.routed_surge(observed.replicas).filter(|_| progress.stage == Stage::Updating);
    let Some(surge) = surge else { return i32::MAX };
    let mut limit = observed.available(target).saturating_add(surge);
    // Stable makes room only as weight moves.
    if observed.strategy.scales_stable_dynamically() && !observed.traffic.routers.is_empty() && !is_fixed(progress) {
        let others = observed.versions.iter().filter(|other| !observed.is_target(other)).map(|other| other.desired);
        let room = others.fold(observed.replicas.saturating_add(surge), i32::saturating_sub);
        // Rounding or an earlier version may leave no room, and then the pods for the smallest rise are allowed.
        let least = Scale::of(observed).size_for(observed.traffic.share(target).saturating_add(1));
        limit = limit.min(if is_room_coming { room } else { room.max(least) });
    }
    limit.max(target.desired)
}
