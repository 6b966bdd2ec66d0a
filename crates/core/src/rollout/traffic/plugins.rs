//! Tells router plugins what the round has decided.
//!
//! A call starts only once the pass has written its status. So the weights there bound what a plugin may hold, and are
//! exact unless marked as unverified. A controller that starts afresh goes by that.

use tidegate_api::outcome::Ending;
use tidegate_api::rollout::TrafficWeights;
use tidegate_api::waiting::{Reason, Waiting};

use super::weights::{present, weight_event};
use crate::action::Event;
use crate::plan::Plan;
use crate::rollout::model::{NextStatus, Observed, Progress};
use crate::routers::Side;
use crate::routers::plugin::{Occasion, Outstanding, add_shares};

pub fn remember(plan: &mut Plan<'_>, observed: &Observed<'_>) {
    observed.traffic.routers.iter().filter_map(|router| router.as_plugin()).for_each(|plugin| plugin.remember(plan));
}

/// Returns whether every plugin holds what is wanted. If not, this has recorded the weights.
pub fn tell(plan: &mut Plan<'_>, observed: &Observed<'_>, progress: &Progress<'_>, next: &mut NextStatus) -> bool {
    let mut outstanding = Vec::new();
    for (index, router) in observed.traffic.routers.iter().enumerate() {
        let Some(plugin) = router.as_plugin() else { continue };
        let rollout = observed.resolved_rollout();
        let occasion = Occasion {
            rollout: &rollout,
            selected: [Side::Stable, Side::Canary].map(|side| observed.traffic.end(index, side)?.hash()),
            available: &|hash| observed.version(hash).map_or(0, |version| observed.available(version)),
            is_retreat: progress.wants_all_on_stable(),
            has_stable_version: observed.stable.is_some(),
            proven: observed.stable.filter(|it| it.record.ended(Ending::Promoted).is_some()).map(|it| it.hash),
        };
        outstanding.extend(plugin.tell(plan, &occasion));
    }
    if outstanding.is_empty() {
        return true;
    }
    record(observed, progress, &outstanding, next);
    let was_failing = Waiting::of(observed.status).is_some_and(|(shown, _)| shown.reason <= Reason::Plugin);
    for Outstanding { wait, .. } in outstanding {
        let is_news = wait.reason == Reason::Plugin && !was_failing;
        next.events.extend(is_news.then(|| Event::warning("TrafficRoutingError", &wait.text)));
        next.wait(wait);
    }
    false
}

fn record(observed: &Observed<'_>, progress: &Progress<'_>, outstanding: &[Outstanding], next: &mut NextStatus) {
    let Some((weights, mut record)) = present(observed, progress) else { return };
    let mut is_moving = false;
    for Outstanding { belief, .. } in outstanding {
        record.canary.weight = record.canary.weight.max(*belief.canary_weight.end());
        add_shares(&mut record.additional, &belief.additional);
        // A controller that starts afresh must finish that move, and not take it back.
        if let Some(hash) = belief.moved_stable.as_ref().filter(|_| record.stable.service_name.is_empty()) {
            record.stable.pod_template_hash.clone_from(hash);
            is_moving = true;
        }
    }
    let given = record.additional.iter().map(|share| share.weight).fold(record.canary.weight, i32::saturating_add);
    record.stable.weight = weights.total.saturating_sub(given).max(0);

    let before = observed.status.canary.weights.as_ref();
    let is_same = |it: &&TrafficWeights| it.canary.weight == record.canary.weight && it.additional == record.additional;
    let unchanged = before.filter(is_same);
    let is_exact = outstanding.iter().all(|it| it.belief.is_exact() && it.wait.reason != Reason::Verification);
    record.verified = unchanged.filter(|_| is_exact && !is_moving).map_or(Some(false), |before| before.verified);
    next.events.extend(unchanged.is_none().then(|| weight_event(before, &record)));
    next.status.canary.weights = Some(record);
}
