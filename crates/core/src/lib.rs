//! Every decision that the controller makes, as pure functions of what it has observed.
//!
//! ```text
//! View ──► decide(key, view) ──► Decision::Act(actions)    the engine performs them, then asks again
//!                           └──► Decision::Finish(finish)  one last write, when to wake, which calls to keep
//! ```
//!
//! A round remembers only the requests of its pass. An action's effect shows in the next [`View`], and what may follow it is
//! derived from that, so a failure or a crash at any point leaves a state that the same code carries on from.

pub mod action;
pub mod analysis;
pub mod call;
pub mod cancel;
mod delivery;
mod dispatch;
mod emptied;
pub mod experiment;
mod held;
mod history_limit;
mod instance;
mod malformed;
pub mod mask;
mod naming;
pub mod patch;
pub mod plan;
pub mod plugin;
mod release;
mod rollout;
pub mod routers;
pub mod settings;
mod size;
pub mod tag;
#[cfg(test)]
mod testing;
mod urgency;
pub mod view;

pub use self::delivery::{is_on_record, releases_of};
pub use self::dispatch::{decide, needs_decisions};
pub use self::rollout::{SwapReview, review, review_swap};
pub use self::urgency::is_retreating;
