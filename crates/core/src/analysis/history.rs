//! Keeps a run's status small enough to be stored. Verdicts rest on the counts, which stay as they are.

use tidegate_api::analysis::{AnalysisRunStatus, MetricResult};

use super::checks::Check;
use crate::size;

const MAX_STATUS_BYTES: usize = 512 << 10;
/// For the status's message, times and summaries.
const FRAME_BYTES: usize = size::MAX_MESSAGE_BYTES + 1024;
/// For a metric's name and counts, and the times of one measurement.
const BARE_RESULT_BYTES: usize = 1024;
/// The name of a Job is never cut.
const TEXT_LIMITS: [usize; 3] = [1024, 256, 64];

/// What a measurement under way may keep in its metadata. That is needed to resume it, so it cannot be cut.
pub fn room_for_state(check: &Check) -> usize {
    (MAX_STATUS_BYTES - FRAME_BYTES) / check.among - BARE_RESULT_BYTES
}

pub fn fit(status: &mut AnalysisRunStatus) {
    size::shorten(&mut status.message, size::MAX_MESSAGE_BYTES);
    let sizes: Vec<usize> = status.metric_results.iter().map(size::stored).collect();
    let share = size::share(&sizes, MAX_STATUS_BYTES - FRAME_BYTES);
    for (result, size) in status.metric_results.iter_mut().zip(sizes).filter(|(_, size)| *size > share) {
        drop_oldest(result, size - share);
        cut_texts(result, share);
    }
}

/// The latest stays, since it says when the next is due.
fn drop_oldest(result: &mut MetricResult, excess: usize) {
    let (earlier, mut freed) = (result.measurements.iter().take(result.measurements.len().saturating_sub(1)), 0);
    let dropped = earlier.take_while(|measurement| {
        let is_needed = freed < excess;
        freed += size::stored(measurement) + ",".len();
        is_needed
    });
    let count = dropped.count();
    result.measurements.drain(..count);
}

fn cut_texts(result: &mut MetricResult, share: usize) {
    for limit in TEXT_LIMITS {
        if size::stored(result) <= share {
            return;
        }
        let mut texts: Vec<&mut String> = result.metadata.values_mut().chain([&mut result.message]).collect();
        for measurement in &mut result.measurements {
            texts.extend([&mut measurement.value, &mut measurement.message]);
            texts.extend(measurement.metadata.values_mut().filter(|_| measurement.phase.is_finished()));
        }
        texts.into_iter().for_each(|text| size::shorten(text, limit));
    }
    if size::stored(result) > share {
        result.metadata = Default::default();
        result.measurements.iter_mut().filter(|it| it.phase.is_finished()).for_each(|it| it.metadata.clear());
    }
}
