//! Points Services and subsets at versions, never at one that lacks the pods for it.

use tidegate_api::kind::Kind;
use tidegate_api::names;
use tidegate_api::outcome::Ending;
use tidegate_api::summary::Service;
use tidegate_api::waiting::{Reason, Waiting};

use super::weights::is_stranded;
use crate::action::{Action, Event};
use crate::patch::Patch;
use crate::plan::{Pending, Plan};
use crate::rollout::capacity;
use crate::rollout::capacity::Scale;
use crate::rollout::model::{Group, Hold, Member, Observed, Progress, Role, Stage, Version};
use crate::routers::Side;

/// Where a group should point, and how many available pods that takes.
struct Aim<'a> {
    version: &'a Version<'a>,
    /// `None` while it may not move, however many pods there are.
    needs: Option<i32>,
}

/// Moves the groups of one side. Returns whether their primaries are where they should be.
pub fn point(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    progress: &Progress<'_>,
    side: Side,
    waits: &mut Vec<Waiting>,
) -> Result<bool, Pending> {
    move_groups(plan, observed, progress, |role| role.serves_stable() == (side == Side::Stable), waits)
}

/// Moves the groups that may select a version before it has pods.
pub fn point_idle(plan: &mut Plan<'_>, observed: &Observed<'_>, progress: &Progress<'_>) -> Result<(), Pending> {
    let is_idle = |role| matches!(role, Role::Preview | Role::PingPongIdle);
    move_groups(plan, observed, progress, is_idle, &mut Vec::new()).map(drop)
}

fn move_groups(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    progress: &Progress<'_>,
    has_role: impl Fn(Role) -> bool,
    waits: &mut Vec<Waiting>,
) -> Result<bool, Pending> {
    let groups = || observed.traffic.groups.iter().filter(|group| has_role(group.role));
    let mut all_are_set = true;
    let mut aim_primary = |plan: &mut Plan<'_>, group: &Group<'_>, waits: &mut Vec<Waiting>| {
        let Some((primary, aim)) = group.primary().zip(aim(observed, progress, group)) else { return };
        all_are_set &= aim_member(plan, observed, group, primary, &aim, waits);
    };
    // On the way forward, a pin may bring weight with it, so the Services agree first.
    let is_late = |group: &&Group<'_>| group.pin.is_some() && !progress.wants_all_on_stable();
    groups().filter(|group| !is_late(group)).for_each(|group| aim_primary(plan, group, waits));
    plan.barrier()?;
    for group in groups() {
        let Some(version) = group.hash().and_then(|hash| observed.version(hash)) else { continue };
        let may_be_empty = group.role == Role::Preview
            || group.role == Role::Canary && version.desired == 0
            || observed.is_stable(version) && progress.returns_at_once();
        let aim = Aim { version, needs: Some(if may_be_empty { 0 } else { observed.replicas.min(1) }) };
        group.followers().for_each(|follower| _ = aim_member(plan, observed, group, follower, &aim, waits));
    }
    plan.barrier()?;
    groups().filter(is_late).for_each(|group| aim_primary(plan, group, waits));
    plan.barrier()?;
    Ok(all_are_set)
}

fn aim<'a>(observed: &Observed<'a>, progress: &Progress<'a>, group: &Group<'_>) -> Option<Aim<'a>> {
    let for_adoption = |aim: Aim<'a>| {
        let all = if is_adoption(group) { aim.version.desired.max(1).min(observed.replicas) } else { 0 };
        // Without a hash it leads to the new version too, which a few sick pods of a proven one must not prolong.
        let is_urgent = group.role == Role::Stable
            && progress.stage != Stage::Promoted
            && observed.status.condition("Healthy").is_some();
        let all = if is_urgent { all - all / 2 } else { all };
        Aim { needs: aim.needs.map(|needs| needs.max(all)), ..aim }
    };
    match group.role {
        Role::Active => aim_active(observed, progress, group),
        Role::Stable => observed.stable.map(|stable| aim_stable(observed, progress, group, stable)).map(for_adoption),
        Role::Preview => {
            // Whoever is to approve needs the preview.
            let is_free = progress.holds.iter().all(|hold| matches!(hold, Hold::Unapproved | Hold::Peers));
            let may_move = is_free || progress.stage == Stage::Promoted || group.hash().is_none();
            observed.target.map(|version| Aim { version, needs: may_move.then_some(0) })
        }
        Role::PingPongIdle if progress.wants_all_on_stable() && !is_stranded(observed, group) => None,
        Role::PingPongIdle => aim_canary(observed, progress, group),
        Role::Canary => aim_canary(observed, progress, group).map(for_adoption),
    }
}

/// A Service that we have never managed may be serving a Deployment's pods, so it waits for all of ours.
fn is_adoption(group: &Group<'_>) -> bool {
    let service = group.primary().and_then(|primary| primary.service);
    service.is_some_and(|service| service.hash().is_none() && service.metadata.annotation(names::MANAGED_BY).is_none())
}

/// Whether a group selects a version that never became stable, so that leaving it is a retreat.
fn selects_unproven(observed: &Observed<'_>, progress: &Progress<'_>, group: &Group<'_>) -> bool {
    let is_recorded = |hash: &str| hash == observed.status.current_pod_hash && progress.stage == Stage::Aborted;
    group
        .hash()
        .is_some_and(|hash| is_recorded(hash) || group.role != Role::Stable && hash != observed.status.stable_rs)
}

fn aim_stable<'a>(
    observed: &Observed<'a>,
    progress: &Progress<'a>,
    group: &Group<'_>,
    version: &'a Version<'a>,
) -> Aim<'a> {
    let needs = if is_adoption(group) && progress.stage == Stage::Promoted {
        observed.replicas
    } else if selects_unproven(observed, progress, group) && progress.returns_at_once() {
        0
    } else if group.hash().is_none() {
        // It selects these pods already, and those of every other version too.
        observed.replicas.min(1)
    } else {
        Scale::of(observed).pods_to_carry(observed.traffic.weight_through(group))
    };
    Aim { version, needs: Some(needs) }
}

fn aim_active<'a>(observed: &Observed<'a>, progress: &Progress<'a>, group: &Group<'_>) -> Option<Aim<'a>> {
    let is_forward = progress.stage == Stage::Updating
        && !progress.is_withdrawn()
        && (progress.is_switched || progress.is_cleared && !progress.is_held());
    let has_capacity = observed.target.is_some_and(|target| observed.available(target) >= observed.replicas);
    let version = if is_forward && (progress.is_switched || has_capacity) { observed.target } else { observed.stable }?;
    // A status that was rebuilt does not know whether the Service has ever had a hash. That can wait while every other
    // version has no pods or has been promoted.
    let is_harmless = |it: &Version<'_>| {
        it.hash == version.hash || it.desired.max(it.reported.pods) == 0 || it.record.ended(Ending::Promoted).is_some()
    };
    let may_be_new = is_adoption(group) && observed.versions.iter().all(is_harmless);
    let is_restoring = group.hash().is_none() && observed.active_hash() == Some(version.hash) && !may_be_new;
    let needs = if is_restoring {
        observed.replicas.min(1)
    } else if (progress.wants_all_on_stable() || progress.is_withdrawn()) && selects_unproven(observed, progress, group)
    {
        if progress.is_stable_whole { 0 } else { observed.replicas }
    } else if observed.rollout.spec.paused {
        return Some(Aim { version, needs: None });
    } else if progress.stage != Stage::Promoted && group.hash().is_none() {
        observed.replicas.min(1)
    } else {
        observed.replicas
    };
    Some(Aim { version, needs: Some(needs) })
}

/// Whether, during an update, the canary Service is to select stable rather than a version without pods.
pub fn canary_service_leaves(observed: &Observed<'_>, progress: &Progress<'_>) -> bool {
    let service = observed.traffic.group(Role::Canary).filter(|group| group.pin.is_none());
    let (Some(hash), Some(stable)) = (service.and_then(Group::hash), observed.stable) else { return false };
    if progress.stage != Stage::Updating
        || hash == stable.hash
        || observed.available(stable).min(observed.replicas) == 0
    {
        return false;
    }
    let has_pods = |version: Option<&Version<'_>>| version.is_some_and(|it| observed.possibly_available(it) > 0);
    let is_emptied = match hash == observed.status.current_pod_hash {
        true => capacity::step_size(observed, progress) == 0,
        false => observed.strategy.weighs_by_pods() && !has_pods(observed.target),
    };
    let fails_when_empty = observed.traffic.routers.iter().any(|router| router.fails_with_an_empty_backend());
    is_emptied || fails_when_empty && !has_pods(observed.version(hash)) && !has_pods(observed.target)
}

fn aim_canary<'a>(observed: &Observed<'a>, progress: &Progress<'a>, group: &Group<'_>) -> Option<Aim<'a>> {
    let weight = observed.traffic.weight_through(group);
    if progress.wants_all_on_stable() {
        let version = observed.stable?;
        // With weight on it, which a router has not moved or cannot, this is the only way back.
        let needs = match weight {
            _ if is_adoption(group) && progress.stage == Stage::Promoted => observed.replicas,
            _ if selects_unproven(observed, progress, group) && progress.returns_at_once() => 0,
            0 => observed.replicas.min(1),
            _ => observed.replicas,
        };
        return Some(Aim { version, needs: Some(needs) });
    }
    if group.role == Role::Canary && group.pin.is_none() && canary_service_leaves(observed, progress) {
        let may_move = weight == 0 && !progress.has_blinded_run;
        return observed.stable.map(|version| Aim { version, needs: may_move.then_some(1) });
    }
    let version = observed.target?;
    let is_idle_side = group.role == Role::PingPongIdle;
    if capacity::step_size(observed, progress) == 0 && !is_idle_side {
        return None;
    }
    let needs = match weight {
        0 if is_idle_side => Some(0),
        0 => Some(observed.replicas.min(1)),
        // The weight that it still has goes with it, so the step must allow that much.
        _ if progress.is_held() || weight > progress.weight() && observed.has_way_back => None,
        _ if group.pin.is_some() && !observed.traffic.group(Role::Canary).is_none_or(Group::agrees) => None,
        _ => Some(Scale::of(observed).pods_to_carry(observed.traffic.joint_share(version).unwrap_or(0).max(weight))),
    };
    Some(Aim { version, needs })
}

/// Returns whether it selects the version already.
fn aim_member(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    group: &Group<'_>,
    member: &Member<'_>,
    aim: &Aim<'_>,
    waits: &mut Vec<Waiting>,
) -> bool {
    let (hash, what) = (aim.version.hash, &member.description);
    let is_there = member.hash() == Some(hash);
    if let Some(label) = member.mismatch(aim.version.pod_labels) {
        let text = format!("{what} requires the label {label}, which does not match the pods of {hash}");
        waits.push(Waiting::new(Reason::SelectorMismatch, text).on(&member.key));
        return false;
    }
    // At rest, one that selects the canary's ephemeral labels has no pod to select.
    let is_at_rest = !group.role.serves_stable() && observed.is_stable(aim.version);
    let fits = member.fits(aim.version) || is_at_rest && observed.traffic.weight_through(group) == 0;
    if is_there || fits && aim.needs.is_some_and(|needs| observed.available(aim.version) >= needs) {
        plan.act_all(match (member.service, group.pin) {
            (Some(service), _) => select(observed, service, hash),
            (None, Some((router, side))) => {
                observed.traffic.routers.get(router).and_then(|router| router.pin(side, hash))
            }
            (None, None) => None,
        });
    }
    if !is_there {
        waits.push(Waiting::new(Reason::Traffic, format!("{what} has yet to select {hash}")).on(&member.key));
    }
    is_there
}

fn select(observed: &Observed<'_>, service: &Service, hash: &str) -> Option<Action> {
    let (name, manager) = (&service.metadata.name, observed.rollout.metadata.name.as_str());
    if service.hash() == Some(hash) && service.metadata.annotation(names::MANAGED_BY) == Some(manager) {
        return None;
    }
    let mut patch = Patch::of(Kind::Service, &service.metadata);
    if !service.selector.is_empty() {
        // The whole selector was judged, so the whole selector must still hold.
        patch.test("/spec/selector", &service.selector);
    }
    patch.set_entry("/spec/selector", &service.selector, names::HASH_LABEL, Some(hash));
    patch.annotate(names::MANAGED_BY, Some(manager));
    let action = patch.into_action(format!("point Service/{name} at {hash}"))?;
    let before = service.hash().unwrap_or_default();
    let message = format!("Switched selector for service '{name}' from '{before}' to '{hash}'");
    Some(if before == hash { action } else { action.with_event(Event::normal("SwitchService", message)) })
}
