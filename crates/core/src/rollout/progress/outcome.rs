//! Notes on each version how its update ended. The fast track, `history` and `undo` read the note, and so does a
//! Rollout that has lost its status.

use tidegate_api::outcome::{Ending, Outcome};
use tidegate_api::rollout::RolloutStatus;

use crate::rollout::model::{Change, Goal, Observed, Version};

/// A promotion or an abort is noted once the stored status has it, since the write of `next` may yet lose a race.
pub fn goals<'a>(observed: &Observed<'a>, next: &RolloutStatus) -> Vec<Goal<'a>> {
    let goal = |version| Goal { version, change: Change::Outcome(outcome_of(observed, version, next)) };
    observed.versions.iter().map(goal).collect()
}

fn outcome_of(observed: &Observed<'_>, version: &Version<'_>, next: &RolloutStatus) -> Option<Outcome> {
    let status = observed.status;
    let (hash, noted) = (version.hash, version.record.outcome);
    let now = |ending| Some(Outcome { ending, revision: version.revision });
    // Only an abort takes back an earlier promotion.
    let replaced = || if version.record.ended(Ending::Promoted).is_some() { noted } else { now(Ending::Superseded) };
    if hash == status.stable_rs {
        return match observed.available(version) {
            // A first version becomes stable before it has a pod. Until it gets one, it is nothing to go back to.
            0 if hash == next.stable_rs => noted,
            0 => replaced(),
            _ => now(Ending::Promoted),
        };
    }
    let is_given_up = hash != next.current_pod_hash;
    match hash == status.current_pod_hash {
        true if status.aborted_at.is_some() || status.abort && is_given_up => now(Ending::Aborted),
        true if is_given_up => replaced(),
        // It is being tried again.
        true if noted == now(Ending::Aborted) => None,
        _ => noted,
    }
}
