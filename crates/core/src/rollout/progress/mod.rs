//! How far an update has got, and when it moves on. It acts on nothing but the gates' runs and the Rollout itself.

pub mod advance;
pub mod attempt;
mod blue_green;
pub mod deadline;
mod derive;
pub mod fast_track;
pub mod faults;
pub mod gates;
pub mod holds;
pub mod neighbours;
pub mod outcome;
mod promotion;
pub mod recovery;
pub mod rules;
pub mod stall;
mod steps;
