//! When to ask the pods why they are not available. They are not watched, and while their count rises there is no need.

use tidegate_api::waiting::{Reason, Waiting};

use super::deadline::Deadline;
use crate::plan::Plan;
use crate::rollout::model::{NextStatus, Observed, PROGRESSING, Version};

const FIRST_LOOK_SECONDS: u64 = 5;
const LONGEST_PAUSE_SECONDS: u64 = 300;

/// The wait that has made no progress for a while, and its version. Each look comes after twice as long.
pub fn find<'a, 'n>(
    plan: &mut Plan<'_>,
    observed: &Observed<'a>,
    deadline: Deadline,
    next: &'n mut NextStatus,
) -> Option<(&'a Version<'a>, &'n mut Waiting)> {
    let clock = deadline.clock.filter(|_| !observed.strategy.is_in_place())?;
    let mut waits = next.waits.iter_mut().filter(|it| it.reason == Reason::Pods);
    let (version, waiting) = waits.find_map(|waiting| {
        let is_awaited = |version: &&Version<'_>| waiting.object == Some(version.key().to_string());
        Some((observed.target.into_iter().chain(observed.stable).find(is_awaited)?, waiting))
    })?;
    // Only a pod that exists can say why it is not ready.
    if version.reported.ready >= version.reported.pods {
        return None;
    }
    let now = observed.view.now;
    let progress = observed.status.condition(PROGRESSING).filter(|_| !deadline.has_progressed);
    let since = progress.map_or(now.stored(), |progress| progress.last_update_time);
    if waiting.is_failing || !clock.is_exceeded && !plan.is_due(since.plus_seconds(FIRST_LOOK_SECONDS.cast_signed())) {
        return None;
    }
    let pause = now.since(since).as_secs().clamp(FIRST_LOOK_SECONDS, LONGEST_PAUSE_SECONDS);
    plan.is_due(now.plus_seconds(pause.cast_signed()));
    Some((version, waiting))
}
