//! When a sweep looks up a series' object. Looking up all of them would cost a large fleet more than its updates.

/// Sweeps without activity after which a series goes, if its object is gone.
pub const SHORT_LIFE: u8 = 2;
/// About an hour of sweeps.
pub const LONG_LIFE: u8 = 112;

/// The sweeps since an object was last worked on, deleted or listed.
#[derive(Clone, Copy, Default)]
pub struct Age(u8);

impl Age {
    pub fn grow(&mut self) -> u8 {
        self.0 = self.0.saturating_add(1);
        self.0
    }

    /// An object that leaves the scope has no deletion. It is found when its series' `turn` comes, once an hour.
    pub fn is_due(self, turn: usize) -> bool {
        self.0 == SHORT_LIFE || self.0 > SHORT_LIFE && turn.is_multiple_of(LONG_LIFE.into())
    }
}
