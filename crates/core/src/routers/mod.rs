//! Traffic routers: each turns an intent into patches of its own kind of object.

mod document;
mod ingress;
mod interface;
mod json;
mod nginx;
mod subject;
mod surveyor;

use tidegate_api::kind::{Key, Kind};
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{RawObject, Service};

pub use self::interface::*;
use self::subject::Subject;
use crate::patch;
use crate::plan::{Pending, Plan};
use crate::step::Step;
use crate::view::View;

/// The routers that a Rollout configures.
pub fn of<'a>(view: View<'a>, rollout: &'a Rollout) -> Vec<Box<dyn Router + 'a>> {
    let mut routers: Vec<Box<dyn Router + 'a>> = Vec::new();
    let Some(subject) = Subject::of(rollout) else { return routers };
    if let Some(config) = &subject.routing.nginx {
        routers.push(Box::new(nginx::Nginx::read(view, subject, config)));
    }
    routers
}

/// Removes routing objects that a Rollout created and no longer asks for.
pub fn remove_abandoned(view: View<'_>, rollout: &Rollout) -> Vec<Step> {
    let is_wanted = |name: &str| {
        Subject::of(rollout).is_some_and(|subject| {
            let mut stable = subject.routing.nginx.iter().flat_map(|config| nginx::stable_ingresses(config));
            stable.any(|(_, stable)| nginx::canary_ingress(subject, stable) == name)
        })
    };
    let owned = view.controlled_by::<RawObject>(Kind::Ingress, &rollout.metadata);
    let abandoned = owned.into_iter().filter(|ingress| !is_wanted(&ingress.metadata.name));
    abandoned.filter_map(|ingress| patch::delete(Kind::Ingress, &ingress.metadata)).collect()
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
