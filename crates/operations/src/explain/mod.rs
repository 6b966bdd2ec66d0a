//! Reads [`Facts`] from the cluster, and words them as an [`Explanation`] without any I/O.

mod abort;
mod analyses;
mod clock;
mod commands;
mod explanation;
mod facts;
mod jobs;
mod next;
mod read;
mod source;
mod wait;

pub use self::abort::{Abort, Author};
pub use self::analyses::{Analysis, Metric};
pub use self::clock::{moment, span};
pub use self::commands::{Kubectl, Suggestion, quote};
pub use self::explanation::{Explanation, Version, unattended};
pub use self::facts::Facts;
pub use self::jobs::{FailedJob, failed_jobs};
pub use self::next::Upcoming;
pub use self::read::{facts, pods};
pub use self::source::Source;
pub use self::wait::Wait;
