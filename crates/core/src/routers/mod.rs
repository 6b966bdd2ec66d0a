//! Traffic routers: each turns an intent into patches of its own kind of object.

mod interface;

use tidegate_api::kind::Key;
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{RawObject, Service};

pub use self::interface::*;
use crate::plan::{Pending, Plan};
use crate::step::Step;
use crate::view::View;

/// The routers that a Rollout configures.
pub fn of<'a>(_view: View<'a>, _rollout: &'a Rollout) -> Vec<Box<dyn Router + 'a>> {
    Vec::new()
}

/// Removes routing objects that a Rollout created and no longer asks for.
pub fn remove_abandoned(_view: View<'_>, _rollout: &Rollout) -> Vec<Step> {
    Vec::new()
}

/// The Rollouts that a user's routing object says it is managed by.
pub fn managers(_key: &Key, _object: &RawObject) -> Vec<String> {
    Vec::new()
}

/// Whether a Rollout's spec names this routing object.
pub fn names(_rollout: &Rollout, _key: &Key) -> bool {
    false
}

/// Takes from a user's routing object what was put there for a Rollout that no longer names it.
pub fn release(_key: &Key, _object: &RawObject, _rollout_name: &str) -> Option<Step> {
    None
}

/// Whether the load balancer's target groups for a Service hold its present endpoints.
pub fn verify_targets(_plan: &mut Plan<'_>, _service: &Service) -> Result<Verification, Pending> {
    Ok(Verification::Unsupported)
}
