//! Store, queue, timers and leadership, as a synchronous state machine.
pub mod io;
