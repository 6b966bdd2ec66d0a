//! Chooses each router's weights. Traffic is raised only to pods that are there.

use tidegate_api::analysis::AnalysisPhase;
use tidegate_api::experiment::Experiment;
use tidegate_api::kind::Kind;
use tidegate_api::rollout::{TrafficWeights, WeightDestination};
use tidegate_api::waiting::{Reason, Waiting};

use super::headroom;
use crate::action::Event;
use crate::plan::{Pending, Plan};
use crate::rollout::capacity::Scale;
use crate::rollout::model::{Check, GateState, Group, NextStatus, Observed, Progress, Role, Stage, Version};
use crate::routers::{End, Side, Survey, Verification, Weights};

/// Whether an end of a router leads to the pods of this version.
pub fn leads_to(observed: &Observed<'_>, router: usize, side: Side, version: Option<&Version<'_>>) -> bool {
    let primary = observed.traffic.end(router, side).and_then(|group| group.primary());
    primary.zip(version).is_some_and(|(primary, version)| primary.reaches(version))
}

/// Whether a group has weight that cannot go back, since the other end of its router does not lead to the stable version.
pub fn is_stranded(observed: &Observed<'_>, group: &Group<'_>) -> bool {
    let mut cut_off =
        (0..observed.traffic.routers.len()).filter(|it| !leads_to(observed, *it, Side::Stable, observed.stable));
    cut_off.any(|router| observed.traffic.flows(router).any(|(end, weight)| std::ptr::eq(end, group) && weight > 0))
}

/// The canary weight that is safe for one router now. `None` if its routes differ, and no one weight is safe for all.
fn safe_weight(observed: &Observed<'_>, progress: &Progress<'_>, router: usize, survey: &Survey) -> Option<i32> {
    let total = observed.strategy.max_weight();
    let range = survey.canary_weight.as_ref()?;
    let (low, high) = ((*range.start()).clamp(0, total), (*range.end()).clamp(0, total));
    let is_on_target = leads_to(observed, router, Side::Canary, observed.target);
    let selects_target = observed.traffic.end(router, Side::Canary).and_then(|end| end.hash())
        == Some(&observed.status.current_pod_hash);
    let goal = match progress.stage {
        Stage::Updating if selects_target && progress.knows_steps => progress.weight(),
        Stage::Updating if selects_target => low,
        _ => 0,
    };
    let may_raise = is_on_target
        && observed.traffic.lagging_follower().is_none()
        && observed.traffic.group(Role::Canary).is_none_or(Group::agrees);
    let reach = if may_raise { goal.min(headroom::reach(observed, progress)) } else { 0 };
    let weight = goal.min(low).max(reach).max(lowest_weight(observed, progress, router).min(high));
    let weight = if weight > high { weight } else { headroom::limit(observed, progress, router, weight) };
    (weight <= low.max(reach)).then_some(weight)
}

/// The least canary weight whose remainder the stable end can carry.
fn lowest_weight(observed: &Observed<'_>, progress: &Progress<'_>, router: usize) -> i32 {
    let total = observed.strategy.max_weight();
    let Some(stable) = observed.stable.filter(|_| leads_to(observed, router, Side::Stable, observed.stable)) else {
        return total;
    };
    let both_ends_agree = leads_to(observed, router, Side::Canary, observed.stable);
    let available = observed.available(stable);
    // A few sick pods must not keep traffic on a version that is given up, or keep its fix from starting.
    let is_nearly_whole = progress.is_stable_whole && available.saturating_mul(2) >= observed.replicas;
    if both_ends_agree || progress.returns_at_once() || is_nearly_whole || available >= observed.replicas {
        return 0;
    }
    let goal = progress.weight();
    if available >= Scale::of(observed).pods_to_carry(total - goal)
        && leads_to(observed, router, Side::Canary, observed.target)
    {
        return goal;
    }
    let carried = i64::from(total) * i64::from(available) / i64::from(observed.replicas.max(1));
    total - i32::try_from(carried).unwrap_or(total)
}

/// The templates of a running Experiment that have a weight, and pods to take it.
pub fn experiment_shares(observed: &Observed<'_>, progress: &Progress<'_>) -> Vec<WeightDestination> {
    let running = progress.gates.iter().filter(|gate| gate.state == GateState::Running).find_map(|gate| {
        let Check::Experiment(step) = gate.check else { return None };
        Some((step, observed.view.get::<Experiment>(&observed.key(Kind::Experiment, gate.name)).ok()??))
    });
    let is_live =
        |experiment: &Experiment| experiment.status.phase == AnalysisPhase::Running && !experiment.spec.terminate;
    let Some((step, experiment)) = running.filter(|(_, experiment)| is_live(experiment)) else { return Vec::new() };
    let serving = experiment.status.template_statuses.iter().filter(|template| template.available_replicas > 0);
    let shares = serving.filter(|template| !template.pod_template_hash.is_empty()).filter_map(|template| {
        let weight = step.templates.iter().find(|spec| spec.name == template.name)?.weight?.max(0);
        let (service_name, pod_template_hash) = (template.service_name.clone(), template.pod_template_hash.clone());
        Some(WeightDestination { weight, service_name, pod_template_hash })
    });
    shares.collect()
}

fn weights_for(observed: &Observed<'_>, progress: &Progress<'_>, survey: &Survey, canary: i32) -> Weights {
    let total = observed.strategy.max_weight();
    let mut stable = total - canary;
    let mut additional = experiment_shares(observed, progress);
    additional.retain(|share| {
        let is_present =
            [&share.service_name, &share.pod_template_hash].iter().any(|name| survey.additional.contains(*name));
        let fits = share.weight <= stable && (is_present || !progress.is_held());
        stable -= if fits { share.weight } else { 0 };
        fits
    });
    Weights { total, canary, stable, additional }
}

/// Returns whether every router has the weights of the present step.
pub fn weigh(plan: &mut Plan<'_>, observed: &Observed<'_>, progress: &Progress<'_>) -> Result<bool, Pending> {
    let goal = progress.weight();
    let mut all_are_set = true;
    for (index, router) in observed.traffic.routers.iter().enumerate() {
        let survey = router.survey();
        let weight = safe_weight(observed, progress, index, survey);
        let actions =
            weight.map(|weight| router.weigh(&weights_for(observed, progress, survey, weight))).unwrap_or_default();
        // Without a stable version, weight that the canary already has cannot go anywhere else.
        let is_at_goal = weight.is_some_and(|weight| {
            weight == goal || weight > goal && !observed.has_way_back && !progress.wants_all_on_stable()
        });
        all_are_set &= is_at_goal && actions.is_empty() && !survey.is_partial;
        plan.act_all(actions);
    }
    plan.barrier()?;
    Ok(all_are_set)
}

/// Writes the observed weights into the status. Returns false if a router has yet to confirm them.
pub fn verify_and_record(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    progress: &Progress<'_>,
    are_set: bool,
    next: &mut NextStatus,
) -> Result<bool, Pending> {
    let before = observed.status.canary.weights.as_ref();
    let Some((weights, mut record)) = present(observed, progress) else {
        if observed.traffic.routers.is_empty() {
            next.status.canary.weights = None;
        }
        return Ok(true);
    };
    let shares = |weights: &TrafficWeights| (weights.canary.weight, weights.stable.weight, weights.additional.clone());
    let unchanged = before.filter(|before| shares(before) == shares(&record));
    record.verified = unchanged.and_then(|before| before.verified);
    let is_uniform = |survey: &Survey| survey.canary_weight == Some(weights.canary..=weights.canary);
    if record.verified != Some(true)
        && (are_set || observed.traffic.routers.iter().all(|router| is_uniform(router.survey())))
    {
        record.verified = None;
        for router in &observed.traffic.routers {
            match router.verify(plan, &weights, &mut next.status)? {
                Verification::Unsupported => {}
                Verification::Verified => record.verified = record.verified.or(Some(true)),
                Verification::Unverified(text) => {
                    record.verified = Some(false);
                    next.wait(Waiting::new(Reason::Verification, text));
                }
            }
        }
    }
    if unchanged.is_none() {
        next.events.push(weight_event(before, &record));
    }
    let is_verified = record.verified != Some(false);
    next.status.canary.weights = Some(record);
    Ok(is_verified)
}

/// The weights of the router that gives the canary most.
pub fn present(observed: &Observed<'_>, progress: &Progress<'_>) -> Option<(Weights, TrafficWeights)> {
    let traffic = &observed.traffic;
    let readable = traffic.routers.iter().enumerate().filter(|(_, router)| router.survey().canary_weight.is_some());
    let (index, router) = readable.rev().max_by_key(|(_, router)| traffic.weight(&***router, Side::Canary))?;
    let survey = router.survey();
    let mut weights = weights_for(observed, progress, survey, traffic.weight(&**router, Side::Canary));
    if survey.additional.is_empty() {
        (weights.stable, weights.additional) = (weights.total - weights.canary, Vec::new());
    }
    let destination = |side, weight, end: &End, role_hash: &str| {
        let selected = traffic.end(index, side).and_then(|group| group.hash()).filter(|_| weight > 0);
        let service_name = if let End::Service(name) = end { name.clone() } else { String::new() };
        WeightDestination { weight, service_name, pod_template_hash: selected.unwrap_or(role_hash).to_owned() }
    };
    // A controller that starts afresh would take the role's version for one that the plugin has been told.
    let is_untold = router.as_plugin().is_some()
        && matches!(survey.stable, End::Pin(_))
        && traffic.end(index, Side::Stable).and_then(Group::hash).is_none();
    let stable_hash = if is_untold { "" } else { &observed.status.stable_rs };
    let record = TrafficWeights {
        canary: destination(Side::Canary, weights.canary, &survey.canary, &observed.status.current_pod_hash),
        stable: destination(Side::Stable, weights.stable, &survey.stable, stable_hash),
        additional: weights.additional.clone(),
        verified: None,
    };
    Some((weights, record))
}

pub fn weight_event(before: Option<&TrafficWeights>, now: &TrafficWeights) -> Event {
    let mut details = match before.map(|before| before.canary.weight) {
        None => vec![format!("to {}", now.canary.weight)],
        Some(weight) if weight != now.canary.weight => vec![format!("from {weight} to {}", now.canary.weight)],
        Some(_) => Vec::new(),
    };
    if before.is_some_and(|before| before.additional != now.additional) {
        let share =
            |each: &WeightDestination| format!("{{{} {} {}}}", each.weight, each.service_name, each.pod_template_hash);
        details.push(format!("additional: [{}]", now.additional.iter().map(share).collect::<Vec<_>>().join(" ")));
    }
    Event::normal("TrafficWeightUpdated", format!("Traffic weight updated {}", details.join(", ")))
}
