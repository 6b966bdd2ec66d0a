//! The command line, run as people run it.

// What the tests stand on.
pub mod relay;
pub mod terminal;

// The tests.
mod argo_drives;
mod commands;
mod comparison;
mod cost;
mod lint;
mod pipelines;
mod races;
mod selectors;
mod shell;
