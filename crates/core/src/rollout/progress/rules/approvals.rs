//! Whether a version has the approvals that it needs, and how far it may go without them.

use std::collections::BTreeSet;

use tidegate_api::delivery::{Approval, Approvals};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::meta::Meta;
use tidegate_api::rollout::{CanaryStep, StepKind};
use tidegate_api::waiting::{Reason, Waiting};

use super::policies::Policies;
use crate::rollout::model::{Observed, weight_after};
use crate::tag::Tag;

/// Twice as many as a policy can ask for.
const MOST_COUNTED: usize = 20;

pub struct Missing {
    /// The first step that may not begin, or the number of steps.
    pub barrier: usize,
    pub wait: Waiting,
}

/// Those for the target's revision: one override, and one approval from each person.
pub fn given<'a>(observed: &Observed<'a>) -> Result<Vec<&'a Approval>, String> {
    let rollout = &observed.rollout.metadata;
    let mut all: Vec<&Approval> =
        observed.view.tagged(Kind::Approval, &rollout.namespace, Tag::Concerns(&rollout.name))?;
    // A target that was deleted is about to be made again, and keeps the approvals that it will have then.
    let coming = Meta { creation_timestamp: Some(observed.view.now), ..Meta::default() };
    let of_coming = (observed.rollout.revision(), observed.status.current_pod_hash.as_str(), &coming);
    let (revision, hash, version) = observed.target.map_or(of_coming, |it| (it.revision, it.hash, it.metadata));
    all.retain(|approval| approval.is_for(revision, hash, version));
    all.sort_by_key(|approval| (!approval.is_override(), approval.metadata.creation_timestamp));
    let mut people = BTreeSet::new();
    all.retain(|approval| people.insert(&approval.spec.approver));
    all.truncate(MOST_COUNTED);
    Ok(all)
}

impl Missing {
    /// Of the policy that stops it first.
    pub fn of(
        observed: &Observed<'_>,
        policies: &Policies<'_>,
        given: &Result<Vec<&Approval>, String>,
    ) -> Option<Self> {
        let each = policies.approvals().filter_map(|(key, rule)| Self::under(observed, key, rule, given));
        each.min_by_key(|missing| missing.barrier)
    }

    fn under(
        observed: &Observed<'_>,
        policy: &Key,
        rule: &Approvals,
        given: &Result<Vec<&Approval>, String>,
    ) -> Option<Self> {
        let author = observed.template_author().map(|(_, user)| user).filter(|_| !rule.allow_author);
        let (own, others): (Vec<&&Approval>, Vec<_>) =
            given.iter().flatten().partition(|it| Some(it.spec.approver.as_str()) == author);
        let (has, needs) = (others.len(), usize::try_from(rule.count()).unwrap_or(0));
        if has >= needs {
            return None;
        }
        let limit = rule.above_weight.unwrap_or(0);
        let barrier = barrier(observed, limit);
        let before = match limit {
            _ if observed.strategy.has_active_version() => "it becomes active".to_owned(),
            0 => "it gets live traffic".to_owned(),
            100 => "it is promoted".to_owned(),
            _ => format!("it gets more than {limit}% of the traffic"),
        };
        let revision = observed.rollout.revision();
        let mut text =
            format!("revision {revision} has {has} of the {needs} approvals that {policy} asks for before {before}");
        text.extend(own.first().map(|own| format!("; that of its author {} does not count", own.spec.approver)));
        let wait = match given {
            Ok(_) => Waiting::new(Reason::Unapproved, text),
            Err(problem) => Waiting::new(Reason::Policy, format!("{policy} asks for approvals: {problem}")),
        };
        Some(Self { barrier, wait: wait.on(policy) })
    }
}

fn barrier(observed: &Observed<'_>, percent: i32) -> usize {
    let (strategy, replicas) = (observed.strategy, observed.replicas);
    let (steps, total) = (strategy.steps(), strategy.max_weight());
    let is_above = |weight: i64| weight * 100 > i64::from(percent) * i64::from(total);
    let exceeds = |(index, step): (usize, &CanaryStep)| {
        step.kinds().any(|kind| match kind {
            // With few pods, a small weight is a large share.
            StepKind::SetWeight(weight) if strategy.is_in_place() && replicas > 0 => {
                i64::from(tidegate_api::in_place::pods_for(weight, replicas)) * 100
                    > i64::from(percent) * i64::from(replicas)
            }
            StepKind::SetWeight(weight) => is_above(weight.into()),
            // Without a router, the Service selects an Experiment's pods too.
            StepKind::Experiment(_) if strategy.weighs_by_pods() => percent == 0,
            StepKind::Experiment(experiment) => {
                let weights = experiment.templates.iter().filter_map(|template| template.weight);
                is_above(weights.chain([weight_after(steps.get(..index), total)]).map(i64::from).sum())
            }
            // They may send it requests, but no share of them.
            StepKind::HeaderRoute(_) | StepKind::MirrorRoute(_) | StepKind::Plugin(_) => percent == 0,
            StepKind::Pause(_) | StepKind::Analysis(_) | StepKind::Scale(_) => false,
        })
    };
    steps.iter().enumerate().position(exceeds).unwrap_or(steps.len())
}
