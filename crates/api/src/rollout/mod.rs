//! The Rollout kind.

mod analysis;
mod blue_green;
mod canary;
mod generation;
mod placement;
mod routers;
mod routing;
mod shares;
mod spec;
mod status;
mod step_hash;
mod step_kind;
mod steps;
mod strategy_status;

pub use self::analysis::*;
pub use self::blue_green::*;
pub use self::canary::*;
pub use self::generation::Generation;
pub use self::placement::*;
pub use self::routers::*;
pub use self::routing::*;
pub use self::spec::*;
pub use self::status::*;
pub use self::step_kind::StepKind;
pub use self::steps::*;
pub use self::strategy_status::*;
pub use crate::analysis::{AnalysisRunMetadata, AnalysisTemplateRef, FieldRef};
