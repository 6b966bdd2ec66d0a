//! S9. The controller undoes nothing that a user asked for.

use tidegate_api::rollout::{Rollout, RolloutPhase, RolloutSpec};

use crate::check::observed::pause_start;
use crate::check::write::{StatusWrite, Write};
use crate::check::{Case, Guarantee, Report};

pub fn check(write: &Write<'_>, report: &mut Report) {
    let Some((before, after)) = write.before::<Rollout>().zip(write.after::<Rollout>()) else { return };
    let is_defaulted =
        || after.spec == RolloutSpec { replicas: before.spec.replicas.or(after.spec.replicas), ..before.spec.clone() };
    if before.metadata.generation != after.metadata.generation && !is_defaulted() {
        report.violate(Guarantee::S9, "the controller changed the spec");
    }
    if let (None, Some(replicas)) = (before.spec.replicas, after.spec.replicas) {
        let sizes = write.observed.own_sets().filter(|set| set.hash() == before.status.stable_rs).map(|set| set.size());
        let least = sizes.max().filter(|_| before.status.phase == RolloutPhase::Healthy).unwrap_or(0);
        // The user may have asked for fewer just before.
        let least = write.observed.removed_replicas.map_or(least, |asked| asked.min(least));
        report
            .require(Case::Defaulted, replicas >= least.max(1), || format!("{least} pods became {replicas} replicas"));
    }
}

pub fn check_status(write: &Write<'_>, status: &StatusWrite<'_>, report: &mut Report) {
    let (observed, StatusWrite { old, new, reading, starts_attempt, .. }) = (write.observed, status);
    let is_moot = *starts_attempt || new.stable_rs == new.current_pod_hash;
    if old.abort && !new.abort {
        // An abort that arrives while `promoteFull` is set wins, and one that was recorded before it yields.
        let is_overruled = old.promote_full && old.aborted_at.is_some();
        report.require(Case::CommandCleared, is_moot || is_overruled, || "an abort was cleared".into());
    }
    if old.promote_full && !new.promote_full {
        // An abort clears it as it is recorded, whether a user or the progress deadline asked for that.
        report.require(Case::CommandCleared, is_moot || (new.abort && old.aborted_at.is_none()), || {
            "promoteFull was cleared".into()
        });
    }
    if !old.abort && new.abort {
        let has_failed = observed.may_have_failed(reading);
        let has_cause = has_failed || reading.spec().progress_deadline_abort;
        report.require(Case::OwnAbort, has_cause && !is_moot, || "the controller aborted without cause".into());
    }
    let is_same_step = !starts_attempt && old.current_step_index == new.current_step_index;
    let is_approved = observed.attempt.is_approved && !observed.attempt.was_interrupted;
    if is_same_step && is_approved && pause_start(old).is_none() && pause_start(new).is_some() {
        report.violate(Guarantee::S9, "a pause that a user had ended began again");
    }
}
