//! The data that the layers hand each other. It reads nothing, writes nothing and imports no sibling.

mod conditions;
mod gate;
mod goal;
mod group;
mod in_place;
mod memory;
mod next_status;
mod observed;
mod progress;
mod rules;
mod run;
mod strategy;
mod traffic;
mod version;

pub use self::conditions::{ABORTED, CREATE_ERROR, Conditions, INVALID_SPEC, PAUSED, PROGRESSING, TIMED_OUT, UPDATED};
pub use self::gate::{Check, Gate, GateState, Place};
pub use self::goal::{Change, Goal, Wanted};
pub use self::group::{Group, Member, Role};
pub use self::in_place::{InPlace, Placed, Replacement};
pub use self::memory::{Memory, Shortage};
pub use self::next_status::{AbortCause, MEANWHILE, NextStatus, Start, earlier_wait};
pub use self::observed::{LivePods, Observed, PodSource};
pub use self::progress::{FastTrack, Hold, Progress, Stage, has_inconclusive_pause, weight_after};
pub use self::rules::{Inspection, Rules};
pub use self::run::Run;
pub use self::strategy::Strategy;
pub use self::traffic::{Traffic, TrafficState};
pub use self::version::{Counts, Record, Relabelled, Version, history_at};
