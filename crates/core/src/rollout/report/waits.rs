//! Of everything that a Rollout waits for, picks what to show in its `Waiting` condition.

use tidegate_api::kind::Kind;
use tidegate_api::rollout::RolloutStatus;
use tidegate_api::waiting::{self, Reason, Waiting};

use super::conditions::{self, Conditions};
use super::progress::Clock;
use crate::rollout::course::has_inconclusive_pause;
use crate::rollout::draft::Draft;
use crate::rollout::scene::Scene;
use crate::step::Verb;
use crate::view::Performed;

/// The waits that follow from the spec and the status alone.
pub fn add_standing(scene: &Scene<'_>, draft: &mut Draft) {
    if let Some(faults) = conditions::describe_faults(scene, draft) {
        draft.wait(Waiting::new(Reason::InvalidSpec, faults));
    }
    if scene.rollout.spec.paused {
        draft.wait(Waiting::new(Reason::Paused, "spec.paused is set"));
    }
    if has_inconclusive_pause(&draft.status) && !draft.waits_for(Reason::Inconclusive) {
        // The run is no longer named in the status, but the last wait still says which it was.
        let earlier = Waiting::of(scene.status)
            .map(|(waiting, _)| waiting)
            .filter(|waiting| waiting.reason == Reason::Inconclusive);
        draft.wait(
            earlier.unwrap_or_else(|| Waiting::new(Reason::Inconclusive, "an analysis or experiment was inconclusive")),
        );
    }
}

/// Requests of this pass that failed. A refused eviction is part of a restart, and a pod may vanish at any time.
pub fn add_failures(scene: &Scene<'_>, draft: &mut Draft) {
    let earlier =
        Waiting::of(scene.status).map(|(waiting, _)| waiting).filter(|waiting| waiting.reason == Reason::RequestFailed);
    for Performed { request, reason, result } in scene.view.source.performed() {
        let Err(failure) = result else { continue };
        let is_expected = failure.is_not_found() && (request.is_read() || request.key.kind == Kind::Pod);
        if is_expected || matches!(request.verb, Verb::Evict { .. }) {
            continue;
        }
        // An error's text may differ from try to try, and each new one would be a write that starts another pass.
        let what = format!("cannot {reason}: ");
        let same = earlier.as_ref().map(|earlier| earlier.text.clone()).filter(|text| text.starts_with(&what));
        draft.wait(Waiting::new(Reason::RequestFailed, same.unwrap_or(format!("{what}{failure}"))).on(&request.key));
    }
}

pub fn report(scene: &Scene<'_>, clock: Option<Clock>, draft: &mut Draft) {
    // A pause whose time is up is not what holds the update.
    let has_run_out = |waiting: &Waiting| waiting.until.is_some_and(|until| until <= scene.view.now);
    let shown = draft.waits.iter().min_by_key(|waiting| (has_run_out(waiting), waiting.reason)).cloned();
    let Some(mut shown) = shown else {
        return Conditions::of(&mut draft.status, scene.view.now).remove(waiting::CONDITION);
    };
    let step = draft.status.current_step_index;
    if draft.status.aborted_at.is_some() && shown.reason > Reason::Aborted {
        shown.text = format!("the update was aborted, and {}", shown.text);
        shown.reason = Reason::Aborted;
    }
    shown.step = step;
    shown.most_available = clock.map(|clock| clock.most_available);
    shown.until = shown.until.or(clock.map(|clock| clock.deadline));

    let earlier = Waiting::of(scene.status).map(|(earlier, _)| (earlier.reason, earlier.step));
    let mut conditions = Conditions::of(&mut draft.status, scene.view.now);
    if earlier != Some((shown.reason, step)) || draft.start.is_some() {
        conditions.remove(waiting::CONDITION);
    }
    let message = shown.message();
    conditions.set(waiting::CONDITION, Some(true), shown.reason.as_str(), &message);
    conditions.reword(waiting::CONDITION, &message);
}

/// Whether two statuses differ only in how they word a wait for a ReplicaSet that is about to report its new size.
pub fn is_only_passing_news(scene: &Scene<'_>, mut stored: RolloutStatus, mut next: RolloutStatus) -> bool {
    if !scene.replica_sets.iter().any(|version| version.is_resizing() && version.failure().is_none()) {
        return false;
    }
    let gist = |status| Waiting::of(status).map(|(it, _)| (it.reason, it.step, it.until, it.most_available));
    let is_minor = match (gist(&stored), gist(&next)) {
        (Some(before @ (Reason::Pods, ..)), Some(after)) => before == after,
        (Some((Reason::ScaleDownDelay, ..)), None) => true,
        _ => false,
    };
    for status in [&mut stored, &mut next] {
        Conditions::of(status, scene.view.now).remove(waiting::CONDITION);
    }
    is_minor && stored == next
}
