//! What the command line and the dashboard read from a cluster and do to it.
//!
//! ```text
//! Subject ──load, watch──► Objects ──► info::RolloutInfo, history::Revision
//! actions::promote, abort, undo, ... ──► Outcome
//! explain::facts ──► explain::Explanation
//! ```

pub mod actions;
mod error;
pub mod explain;
pub mod groups;
pub mod history;
pub mod in_place;
pub mod info;
mod objects;
pub mod read;
pub mod releases;
pub mod rights;
mod steering;
mod subject;
mod wanted_image;
mod watch;

pub use self::error::Error;
pub use self::objects::{Objects, Version, workload_key};
pub use self::steering::Steering;
pub use self::subject::{Subject, load, load_with_steering};
pub use self::wanted_image::WantedImage;
pub use self::watch::{watch, watch_with_steering};
