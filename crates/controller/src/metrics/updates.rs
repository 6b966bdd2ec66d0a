//! How long updates and aborts took, from what a Rollout's status says after each pass.

use std::collections::BTreeMap;
use std::time::Instant;

use tidegate_api::rollout::{CompletionStatus, Rollout, RolloutDurationStatus};
use tidegate_api::time::Time;

use super::page::{Histogram, Page};

const DURATIONS: [(&str, &str, &[f64]); 3] = [
    (
        "duration",
        "From an update's start to its end.",
        &[30., 60., 120., 300., 600., 1200., 1800., 3600., 7200., 14400., 28800.],
    ),
    ("progression_duration", "The same, less its waits for people.", &[30., 60., 120., 300., 600., 900., 1800., 3600.]),
    (
        "manual_pause_duration",
        "An update's waits for people.",
        &[0., 60., 300., 600., 1800., 3600., 7200., 14400., 28800.],
    ),
];
pub const REACTION: &[f64] = &[0.05, 0.1, 0.25, 0.5, 1., 2.5, 5., 10., 30., 60., 300.];

/// A Rollout as of its last pass.
pub struct LastSeen {
    duration: Option<RolloutDurationStatus>,
    is_aborted: bool,
    retreating_since: Option<Instant>,
}

pub struct Updates {
    by_outcome: BTreeMap<&'static str, [Histogram; 3]>,
    retreats: Histogram,
}

impl LastSeen {
    /// What ended before this process led is not counted.
    pub fn new(rollout: &Rollout) -> Self {
        let (duration, is_aborted) = (rollout.status.duration.clone(), rollout.status.aborted_at.is_some());
        Self { duration, is_aborted, retreating_since: None }
    }
}

impl Default for Updates {
    fn default() -> Self {
        Self { by_outcome: BTreeMap::new(), retreats: Histogram::new(REACTION) }
    }
}

impl Updates {
    /// `woken` is when the pass was queued.
    pub fn follow(&mut self, last_seen: &mut LastSeen, rollout: &Rollout, woken: Instant, now: Time) {
        let status = &rollout.status;
        if !std::mem::replace(&mut last_seen.is_aborted, status.abort) && status.abort {
            last_seen.retreating_since = Some(woken);
        }
        last_seen.retreating_since.take_if(|_| !status.abort);
        if let Some(since) = last_seen.retreating_since.take_if(|_| rollout.has_retreated()) {
            self.retreats.observe(since.elapsed().as_secs_f64());
        }

        let before = std::mem::replace(&mut last_seen.duration, status.duration.clone());
        let Some(after) = status.duration.as_ref().filter(|after| before.as_ref() != Some(*after)) else { return };
        if let Some(before) =
            before.filter(|it| it.finished_at.is_none() && it.rollout_started_at != after.rollout_started_at)
        {
            self.record(&before, CompletionStatus::Superseded, now);
        }
        if let Some((outcome, end)) = after.completion_status.zip(after.finished_at) {
            self.record(after, outcome, end);
        }
    }

    fn record(&mut self, duration: &RolloutDurationStatus, outcome: CompletionStatus, end: Time) {
        let since = |start: Option<Time>| start.map_or(0.0, |start| end.since(start).as_secs_f64());
        let paused =
            duration.total_manual_pause_duration_seconds.unwrap_or(0) as f64 + since(duration.manual_pause_started_at);
        let total = since(duration.rollout_started_at);
        let histograms =
            self.by_outcome.entry(outcome.as_str()).or_insert_with(|| DURATIONS.map(|it| Histogram::new(it.2)));
        histograms.iter_mut().zip([total, (total - paused).max(0.0), paused]).for_each(|(it, value)| it.observe(value));
    }

    pub fn render(&self, page: &mut Page) {
        for (index, (name, help, _)) in DURATIONS.iter().enumerate() {
            page.family("histogram", &format!("rollout_{name}_seconds"), help);
            self.by_outcome.iter().for_each(|(outcome, it)| page.histogram(&[("status", outcome)], &it[index]));
        }
        page.family("histogram", "tidegate_abort_retreat_seconds", "From an abort until its version gets no traffic.");
        page.histogram(&[], &self.retreats);
    }
}
