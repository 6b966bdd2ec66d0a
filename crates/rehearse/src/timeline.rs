//! Folds the many small changes of one moment into a row, without hiding any weight or size that was asked for.

use std::time::Duration;

use crate::Row;
use crate::sample::Sample;

/// Each reaction to an event follows the one before sooner than this.
const MOMENT: Duration = Duration::from_millis(500);

pub struct Timeline {
    pub rows: Vec<Row>,
    pub peak_pods: i32,
    is_steered: bool,
    latest: Sample,
    /// When the last row last changed and the state before it, unless it takes no more changes.
    open: Option<(Duration, Sample)>,
    announces_step: bool,
}

impl Timeline {
    pub fn new(is_steered: bool, start: Sample) -> Self {
        let peak_pods = start.desired();
        Self { rows: Vec::new(), peak_pods, is_steered, latest: start, open: None, announces_step: false }
    }

    pub fn show(&mut self, at: Duration, step: Option<i32>, sample: Sample) {
        if sample == self.latest && self.rows.last().is_some_and(|row| row.step == step) {
            return;
        }
        if self.open.is_some_and(|(_, before)| self.would_hide(&before, &sample)) {
            self.close();
        }
        let row = self.row(at);
        (row.step, row.new_percent) = (step, sample.new_percent);
        (row.old, row.new, row.experiment) = (sample.old, sample.new, sample.experiment);
        self.latest = sample;
        self.peak_pods = self.peak_pods.max(sample.desired());
    }

    pub fn largest_percent(&self) -> f64 {
        self.rows.iter().map(|row| row.new_percent).fold(0.0, f64::max)
    }

    fn would_hide(&self, before: &Sample, next: &Sample) -> bool {
        let shown = &self.latest;
        let changes_twice = |size: fn(&Sample) -> i32| size(before) != size(shown) && size(shown) != size(next);
        changes_twice(|sample| sample.old.desired)
            || changes_twice(|sample| sample.new.desired)
            // An Experiment's templates are scaled one after the other, and only their sum is shown.
            || shown.experiment.desired > before.experiment.desired.max(next.experiment.desired)
            || (self.is_steered && before.new_percent != shown.new_percent && shown.new_percent != next.new_percent)
    }

    pub fn say(&mut self, at: Duration, text: impl Into<String>) {
        self.row(at).events.push(text.into());
    }

    /// Each step gets a row of its own.
    pub fn begin_step(&mut self, at: Duration, step: i32, text: String) {
        if self.announces_step {
            self.close();
        }
        let row = self.row(at);
        row.step = Some(step);
        row.events.push(text);
        self.announces_step = true;
    }

    pub fn close(&mut self) {
        self.open = None;
    }

    fn row(&mut self, at: Duration) -> &mut Row {
        if self.open.is_none_or(|(since, _)| at > since + MOMENT) {
            let Sample { new_percent, old, new, experiment } = self.latest;
            let step = self.rows.last().and_then(|row| row.step);
            self.rows.push(Row { seconds: at.as_secs(), step, new_percent, old, new, experiment, events: Vec::new() });
            (self.open, self.announces_step) = (Some((at, self.latest)), false);
        }
        self.open = self.open.map(|(_, before)| (at, before));
        let last = self.rows.len() - 1;
        &mut self.rows[last]
    }
}
