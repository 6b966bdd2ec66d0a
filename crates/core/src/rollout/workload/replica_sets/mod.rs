//! One ReplicaSet for each version.

pub mod blueprint;
pub mod ephemeral;
pub mod target;

use tidegate_api::kind::Kind;
use tidegate_api::meta::Meta;
use tidegate_api::names;
use tidegate_api::outcome::Outcome;
use tidegate_api::summary::ReplicaSet;

use super::{Workload, orphans, pods};
use crate::action::{Action, Event};
use crate::patch::{self, Patch};
use crate::plan::{Pending, Plan};
use crate::rollout::model::{Change, Counts, Goal, NextStatus, Observed, Record, Version, Wanted};
use crate::view::View;

pub struct Owned;

impl Workload for Owned {
    fn adopt(&self, plan: &mut Plan<'_>, observed: &Observed<'_>) -> Result<(), Pending> {
        orphans::adopt(plan, observed)
    }

    fn knows_every_version(&self, plan: &mut Plan<'_>, observed: &Observed<'_>) -> Result<bool, Pending> {
        orphans::knows_every_version(plan, observed)
    }

    fn rebuild_stable(&self, plan: &mut Plan<'_>, observed: &Observed<'_>) -> Result<(), Pending> {
        target::rebuild_stable(plan, observed)
    }

    fn provide(
        &self,
        plan: &mut Plan<'_>,
        observed: &Observed<'_>,
        wanted: Option<&Wanted<'_>>,
        next: &mut NextStatus,
    ) -> Result<(), Pending> {
        wanted.map_or(Ok(()), |wanted| target::provide(plan, observed, wanted, next))
    }

    fn problem(&self, plan: &mut Plan<'_>, _: &Observed<'_>, version: &Version<'_>) -> Result<Option<String>, Pending> {
        pods::problem(plan, version)
    }
}

/// Oldest first.
pub fn versions<'a>(view: View<'a>, rollout: &Meta) -> Vec<Version<'a>> {
    let sets = view.cached_controlled_by::<ReplicaSet>(Kind::ReplicaSet, rollout).into_iter();
    let mut versions: Vec<_> = sets.filter(|set| !set.metadata.is_being_deleted()).map(version_of).collect();
    versions.sort_by_key(|version| version.creation_order);
    versions
}

pub(super) fn version_of(set: &ReplicaSet) -> Version<'_> {
    let (metadata, status, revision) = (&set.metadata, &set.status, set.revision());
    let role_metadata = metadata.annotation(names::EPHEMERAL_METADATA).and_then(|it| serde_json::from_str(it).ok());
    Version {
        hash: set.hash(),
        revision,
        previous_revision: set.earlier_revisions().next_back(),
        creation_order: (set.earlier_revisions().next().unwrap_or(revision), metadata.creation_timestamp),
        kind: Kind::ReplicaSet,
        metadata,
        fingerprint: set.fingerprint,
        selector: &set.selector,
        pod_labels: &set.pod_labels,
        role_metadata: role_metadata.unwrap_or_default(),
        relabelled: ephemeral::relabelled(metadata),
        avoids: set.avoids.as_deref(),
        min_ready_seconds: set.min_ready_seconds,
        copies: tidegate_api::config::parse_copies(set.copies.as_deref()),
        desired: set.size,
        available: set.available(),
        reported: Counts { pods: status.replicas, ready: status.ready_replicas, available: status.available_replicas },
        is_observed: set.is_observed(),
        failure: set.failure(),
        record: Record {
            outcome: Outcome::of(metadata),
            fallback: set.fallback(),
            never_had_pods: set.never_had_pods(),
            is_rebuilt: metadata.annotation(names::REBUILT).is_some(),
            scale_down_at: set.scale_down_deadline(),
            has_earlier_deadline: metadata
                .annotation(names::EARLIER_DEADLINE)
                .is_some_and(|earlier| metadata.annotation(names::SCALE_DOWN_DEADLINE) == Some(earlier)),
            drained_at: metadata.annotation(names::DRAINED_AT).and_then(|time| time.parse().ok()),
        },
    }
}

/// All in one round. `replicas` is the Rollout's.
pub fn meet(plan: &mut Plan<'_>, goals: Vec<Goal<'_>>, replicas: i32) {
    plan.act_all(goals.into_iter().filter_map(|goal| write(goal, replicas)));
}

/// One in a round, so that each of the others is worked out again.
pub fn meet_in_turn(plan: &mut Plan<'_>, goals: Vec<Goal<'_>>, replicas: i32) -> Result<(), Pending> {
    goals.into_iter().filter_map(|goal| write(goal, replicas)).try_for_each(|action| {
        plan.act(action);
        plan.barrier()
    })
}

/// Argo Rollouts reads this annotation, should it take over again.
pub fn record_replicas(plan: &mut Plan<'_>, observed: &Observed<'_>) {
    let in_use = observed.target.into_iter().chain(observed.stable).filter(|version| version.desired > 0);
    plan.act_all(in_use.filter_map(|version| resize(version, version.desired, observed.replicas)));
}

fn write(Goal { version, change }: Goal<'_>, replicas: i32) -> Option<Action> {
    let mut patch = Patch::of(version.kind, version.metadata);
    match change {
        Change::Size(size) => resize(version, size, replicas),
        Change::Deleted => patch::delete(Kind::ReplicaSet, version.metadata),
        Change::ScaleDownAt(deadline) => {
            patch.annotate(names::SCALE_DOWN_DEADLINE, deadline.map(|at| at.to_string()).as_deref());
            patch.annotate(names::EARLIER_DEADLINE, None);
            let verb = if deadline.is_some() { "set" } else { "clear" };
            patch.into_action(format!("{verb} the scale-down deadline of {}", version.key()))
        }
        Change::DrainedAt(time) => {
            patch.annotate(names::DRAINED_AT, time.map(|time| time.to_string()).as_deref());
            patch.into_action(format!("record when the last pods of {} may go", version.key()))
        }
        Change::Outcome(outcome) => {
            if outcome != version.record.outcome {
                patch.annotate(names::OUTCOME, outcome.map(|outcome| outcome.to_string()).as_deref());
            }
            // Somebody else has scaled it up.
            if version.desired > 0 {
                patch.annotate(names::NEVER_HAD_PODS, None);
            }
            if version.desired > 0 && version.available >= version.desired {
                patch.annotate(names::REBUILT, None);
            }
            patch.into_action(format!("record the outcome of {}", version.key()))
        }
    }
}

fn resize(version: &Version<'_>, size: i32, replicas: i32) -> Option<Action> {
    let (key, from) = (version.key(), version.desired);
    let mut patch = Patch::of(Kind::ReplicaSet, version.metadata);
    patch.annotate(names::DESIRED_REPLICAS, Some(&replicas.to_string()));
    if size == from {
        return patch.into_action(format!("record the desired replicas on {key}"));
    }
    if size == 0 {
        patch.annotate(names::SCALE_DOWN_DEADLINE, None).annotate(names::EARLIER_DEADLINE, None);
        patch.annotate(names::DRAINED_AT, None);
    }
    patch.annotate(names::NEVER_HAD_PODS, None);
    patch.test("/spec/replicas", from).replace("/spec/replicas", size);
    let direction = if size > from { "up" } else { "down" };
    let message =
        format!("Scaled {direction} ReplicaSet {} (revision {}) from {from} to {size}", key.name, version.revision);
    Some(patch.into_action(format!("scale {key} to {size}"))?.with_event(Event::normal("ScalingReplicaSet", message)))
}
