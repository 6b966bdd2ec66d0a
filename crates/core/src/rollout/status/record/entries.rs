//! What this pass has to add to a journal. Each entry comes once, however often a pass is repeated.

use std::ops::Range;

use tidegate_api::delivery::{Approval, Entry, EntryKind, Journal, Person, Seen};
use tidegate_api::rollout::RolloutStatus;
use tidegate_api::waiting::Reason;

use super::{brief, evidence, people};
use crate::rollout::model::{FastTrack, Memory, NextStatus, Observed, Strategy};

const LONGEST_MESSAGE: usize = 600;

pub fn entry(observed: &Observed<'_>, type_: EntryKind, message: impl Into<String>) -> Entry {
    Entry { at: observed.view.now.stored(), type_, message: brief(message, LONGEST_MESSAGE), ..Entry::default() }
}

pub fn add(observed: &Observed<'_>, next: &NextStatus, journal: &mut Journal) {
    let events = &mut journal.release.status.events;
    add_commands(observed, next, journal.seen, events);
    add_approvals(observed, next, events);
    let wait = next.waits.iter().filter(|it| it.reason.rule_event().is_some()).min_by_key(|it| it.reason);
    // It is news if the update has moved since it last waited for the same.
    let is_news = |reason: Reason| {
        let last = events.iter().rfind(|it| it.type_ == EntryKind::Step || it.result == reason.as_str());
        last.is_none_or(|last| last.type_ == EntryKind::Step)
    };
    let wait = wait.filter(|wait| is_news(wait.reason));
    let is_ending = next.is_promoted() || next.status.aborted_at.is_some();
    evidence::add(observed, next, is_ending || wait.is_some_and(|it| it.reason == Reason::Unapproved), events);
    events.extend(wait.map(|wait| Entry {
        object: wait.object.clone().unwrap_or_default(),
        result: wait.reason.as_str().to_owned(),
        ..entry(observed, EntryKind::Waited, &wait.text)
    }));
    events.extend(progress(observed, next).map(|message| entry(observed, EntryKind::Step, message)));
    journal.seen = Seen {
        is_paused: observed.rollout.spec.paused,
        is_resumed: is_resumed(&next.status),
        is_fast_tracked: journal.seen.is_fast_tracked || is_skipping(next),
        is_promoted: next.is_promoted(),
    };
}

fn is_resumed(status: &RolloutStatus) -> bool {
    status.controller_pause && status.pause_conditions.is_empty()
}

fn is_skipping(next: &NextStatus) -> bool {
    next.fast_track.is_some_and(|it| it != FastTrack::FirstDeploy)
}

fn index(step: Option<i32>) -> usize {
    step.and_then(|step| usize::try_from(step).ok()).unwrap_or(0)
}

fn add_commands(observed: &Observed<'_>, next: &NextStatus, seen: Seen, events: &mut Vec<Entry>) {
    let mut note = |type_, message: String, by: Option<Person>, skipped: Range<usize>| {
        let steps = skipped.take(observed.strategy.steps().len()).flat_map(|index| i32::try_from(index + 1)).collect();
        events.push(Entry { by, steps, ..entry(observed, type_, message) })
    };
    let (stored, is_paused) = (observed.status, observed.rollout.spec.paused);
    if is_paused != seen.is_paused {
        note(EntryKind::Command, if is_paused { "pause" } else { "resume" }.into(), people::of_pause(observed), 0..0);
    }
    let (from, to) = (index(Memory::of(stored).step.or(stored.current_step_index)), index(stored.current_step_index));
    if from != to {
        note(
            EntryKind::Command,
            format!("go from step {} to step {}", from + 1, to + 1),
            people::of_promotion(observed, true),
            0..0,
        );
        if from < to {
            note(EntryKind::Skipped, steps(observed, from..to), people::of_promotion(observed, true), from..to);
        }
    } else if is_resumed(stored) && !seen.is_resumed {
        note(EntryKind::Command, "promote".into(), people::of_promotion(observed, false), 0..0);
    }
    if let Some(fast_track) = next.fast_track.filter(|_| is_skipping(next) && !seen.is_fast_tracked) {
        let by = (fast_track == FastTrack::Requested).then(|| people::of_full_promotion(observed));
        if let Some(by) = &by {
            note(EntryKind::Command, "promote --full".into(), by.clone(), 0..0);
        }
        note(
            EntryKind::Skipped,
            format!("{}: {}", fast_track.reason(), remainder(observed, to)),
            by.flatten(),
            to..observed.strategy.steps().len(),
        );
    }
    if stored.stable_rs == stored.current_pod_hash && !seen.is_promoted {
        note(
            EntryKind::Skipped,
            "all that was left: somebody else has made it the stable version".into(),
            None,
            to..observed.strategy.steps().len(),
        );
    }
}

fn steps(observed: &Observed<'_>, range: Range<usize>) -> String {
    let steps = observed.strategy.steps().iter().enumerate().skip(range.start).take(range.len());
    steps.map(|(index, step)| format!("step {} ({step})", index + 1)).collect::<Vec<_>>().join(", ")
}

fn remainder(observed: &Observed<'_>, index: usize) -> String {
    let parts = match observed.strategy {
        Strategy::BasicCanary(canary) | Strategy::RoutedCanary(canary) | Strategy::InPlace(canary) => {
            let background = canary.analysis.as_ref().map(|_| "the background analysis".to_owned());
            vec![Some(steps(observed, index..canary.steps.len())), background]
        }
        Strategy::BlueGreen(_) => vec![Some("whatever was left of its analyses and its pause".to_owned())],
    };
    let parts: Vec<_> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
    if parts.is_empty() { "nothing was left to skip".to_owned() } else { parts.join(", and ") }
}

fn add_approvals(observed: &Observed<'_>, next: &NextStatus, events: &mut Vec<Entry>) {
    for key in &next.rules.approvals {
        let object = key.to_string();
        let Ok(Some(approval)) = observed.view.get::<Approval>(key) else { continue };
        if events.iter().all(|entry| entry.object != object) {
            let type_ = if approval.is_override() { EntryKind::Overridden } else { EntryKind::Approved };
            let by = Some(Person { user: brief(&approval.spec.approver, LONGEST_MESSAGE), ..Person::default() });
            events.push(Entry { object, by, ..entry(observed, type_, &approval.spec.reason) });
        }
    }
}

fn progress(observed: &Observed<'_>, next: &NextStatus) -> Option<String> {
    let (stored, status) = (observed.status, &next.status);
    let (from, to) = (index(stored.current_step_index), index(status.current_step_index));
    if to == from + 1 && next.fast_track.is_none() && !next.is_promoted() {
        return Some(format!("{} is done", steps(observed, from..to)));
    }
    let is_active = |status: &RolloutStatus| status.blue_green.active_selector == status.current_pod_hash;
    (is_active(status) && !is_active(stored)).then(|| "the active Service selects it".to_owned())
}
