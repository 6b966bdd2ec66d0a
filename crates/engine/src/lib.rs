//! Runs the decisions of `tidegate-core`: store, queue, timers, backoff and leadership, as a synchronous state machine.
//!
//! ```text
//! Input ──► Store (watches, with our own writes overlaid) ──► Interest (who looked at what) ──► Queue
//!                                                                                                 │
//! Output ◄── one request at a time ◄── Pass (rounds of core::decide) ◄────────────────────────────┘
//! ```
//!
//! It does no I/O and reads no clock, so the simulator runs exactly what production runs.

mod answer;
mod calls;
mod election;
mod engine;
mod interest;
pub mod io;
mod lookup;
mod notes;
mod objects;
mod pass;
mod queue;
mod slots;
mod source;
mod store;
mod timers;
mod watches;

pub use self::answer::Answer;
pub use self::election::{Candidate, Election, News};
pub use self::engine::{Config, Engine};
pub use self::watches::WatchScope;
