//! AnalysisRuns: how one is put together from templates, measured, and judged.
//!
//! ```text
//! Recipe ──assemble──► AnalysisRunSpec ──checks::of──► [Check] ──decide──► measurements ──verdict──► status
//!                                                                   ├─ job:   a Job per measurement
//!                                                                   └─ query: a detached call per measurement
//! ```

mod arguments;
mod authority;
mod budget;
mod checks;
mod cleanup;
pub mod comparison;
mod evidence;
mod gaps;
mod history;
mod hosts;
mod job;
mod job_secrets;
mod limits;
mod measuring;
mod plugin;
mod profile;
mod provider;
mod query;
mod recording;
mod review;
mod rollout_arguments;
mod rules;
mod run;
mod secrets;
mod templates;
#[cfg(test)]
mod tests;
mod trial;
mod verdict;

pub use self::arguments::{arguments_in, open_argument, unknown_argument, with_plain_arguments};
pub use self::checks::{check_finite, check_run_ends, repeated_metric, validate, validate_metrics, warnings};
pub use self::evidence::{missing_evidence, stuck_job};
pub use self::gaps::unnamed_gaps;
pub use self::measuring::MAX_TEXT_BYTES;
pub use self::query::{Origin, postpone};
pub use self::recording::{Recording, lasting_stall, recording, stall};
pub use self::review::{Order, Review, Summary, review};
pub use self::rollout_arguments::{Resolver, resolve_arguments};
pub use self::run::decide;
pub use self::templates::{Recipe, assemble, assemble_from};
pub use self::trial::Trial;
