//! Deletes the ReplicaSets, AnalysisRuns and Experiments that are beyond their history limits.

use tidegate_api::analysis::AnalysisPhase;
use tidegate_api::kind::Kind;
use tidegate_api::names;

use super::gates::{self, Run};
use super::scene::Scene;
use crate::patch;
use crate::plan::Plan;

/// A limit that makes no sense deletes nothing.
fn limit(value: i32) -> usize {
    value.try_into().unwrap_or(usize::MAX)
}

pub fn prune(plan: &mut Plan<'_>, scene: &Scene<'_>) {
    let spec = &scene.rollout.spec;
    for old in scene.old().into_iter().skip(limit(spec.revision_history_limit())) {
        let is_empty = old.size == 0 && old.status.replicas == 0 && old.is_observed();
        if is_empty && !scene.traffic.keeps(old, false) {
            plan.act_all(patch::delete(Kind::ReplicaSet, &old.metadata));
        }
    }

    let mut past: Vec<Run<'_>> = gates::runs(scene);
    past.retain(|run| run.phase.is_finished() && !run.metadata.is_being_deleted() && !run.is_latched(scene.status));
    past.sort_by_key(|run| std::cmp::Reverse(run.metadata.creation_timestamp));
    let has_version =
        |run: &&Run<'_>| run.metadata.label(names::HASH_LABEL).and_then(|hash| scene.version(hash)).is_some();
    for kind in [Kind::AnalysisRun, Kind::Experiment] {
        let (kept, orphans): (Vec<&Run<'_>>, Vec<_>) =
            past.iter().filter(|run| run.kind == kind).partition(has_version);
        let (passed, others): (Vec<&Run<'_>>, Vec<_>) =
            kept.into_iter().partition(|run| run.phase == AnalysisPhase::Successful);
        let surplus = passed.into_iter().skip(limit(spec.successful_run_history_limit()));
        let surplus = surplus.chain(others.into_iter().skip(limit(spec.unsuccessful_run_history_limit())));
        plan.act_all(surplus.chain(orphans).filter_map(|run| patch::delete(kind, run.metadata)));
    }
}
