//! How many passes may be under way, each with one request in flight.

use std::time::Duration;

use tidegate_api::kind::{Key, Kind};
use tidegate_api::time::Time;

const ORDINARY: usize = 8;
/// So that a namespace whose webhook hangs leaves places to the others.
const OF_ONE_LINE: usize = 6;
/// While Events queue up faster than the API server takes them.
const WHILE_CONGESTED: usize = 1;
/// These come on top, and nothing else takes them.
const FOR_RETREATS: usize = 8;
/// The object itself waits for as long as it was told to.
const LONGEST_REST: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Places {
    /// After a 429 a place stays empty for a while, so that the next object in line does not take over the pressure.
    resting_until: Vec<Time>,
    pub is_congested: bool,
}

impl Places {
    /// Its times are those of the steady clock.
    pub fn rest(&mut self, pause: Duration, now: Time) {
        self.resting_until.push(now + pause.min(LONGEST_REST));
    }

    pub fn end_rests(&mut self, now: Time) {
        self.resting_until.retain(|until| *until > now);
    }

    pub fn next_free(&self) -> Option<Time> {
        self.resting_until.iter().copied().min()
    }

    pub fn fits_retreat(&self, under_way: usize) -> bool {
        under_way < ORDINARY + FOR_RETREATS
    }

    pub fn fits_ordinary(&self, under_way: usize) -> bool {
        under_way + self.resting_until.len() < if self.is_congested { WHILE_CONGESTED } else { ORDINARY }
    }

    pub fn fits_line<'a>(under_way: impl Iterator<Item = &'a Key>, kind: Kind, namespace: &str) -> bool {
        under_way.filter(|key| key.kind == kind && key.namespace == namespace).count() < OF_ONE_LINE
    }
}
