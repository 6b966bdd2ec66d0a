//! Traffic routers: each turns an intent into patches of its own kind of object.
//!
//! A router reads its objects as `Document`s, reports on them through a `Surveyor`, and edits copies of their JSON.
//! `claims` records on a user's object what an update has added to it.

mod abandoned;
mod alb;
mod ambassador;
mod apisix;
mod app_mesh;
mod backends;
mod claims;
mod copies;
mod document;
mod gateway;
mod header_match;
mod ingress;
mod interface;
mod istio;
mod json;
mod kept_weights;
mod managed_routes;
mod nginx;
mod openshift;
pub(crate) mod plugin;
mod release;
mod smi;
mod subject;
mod surveyor;
#[cfg(test)]
mod tests;
mod traefik;

use tidegate_api::rollout::Rollout;

pub use self::abandoned::remove_abandoned;
pub use self::alb::verify_targets;
pub use self::claims::ANNOTATION as IN_PROGRESS_ANNOTATION;
pub use self::interface::*;
pub use self::managed_routes::{Cookie, Route, routes_after};
pub use self::release::{managers, names, release};
use self::subject::Subject;
use crate::view::View;

/// The routers that a Rollout configures.
pub fn of<'a>(view: View<'a>, rollout: &'a Rollout) -> Vec<Box<dyn Router + 'a>> {
    fn boxed<'a>(router: impl Router + 'a) -> Box<dyn Router + 'a> {
        Box::new(router)
    }
    let Some(subject) = Subject::of(rollout) else { return Vec::new() };
    let routing = subject.routing;
    let apisix_route = routing.apisix.as_ref().and_then(|apisix| apisix.route.as_ref());
    let routers = [
        routing.istio.as_ref().map(|config| boxed(istio::Istio::read(view, subject, config))),
        routing.nginx.as_ref().map(|config| boxed(nginx::Nginx::read(view, subject, config))),
        routing.alb.as_ref().map(|config| boxed(alb::Alb::read(view, subject, config))),
        routing.smi.as_ref().map(|config| boxed(smi::Smi::read(view, subject, config))),
        routing.ambassador.as_ref().map(|config| boxed(ambassador::Ambassador::read(view, subject, config))),
        routing.app_mesh.as_ref().map(|config| boxed(app_mesh::AppMesh::read(view, subject, config))),
        routing.traefik.as_ref().map(|config| boxed(traefik::Traefik::read(view, subject, config))),
        apisix_route.map(|config| boxed(apisix::Apisix::read(view, subject, config))),
        gateway::Config::of(subject).map(|config| boxed(gateway::Gateway::read(view, subject, config))),
        openshift::Config::of(subject).map(|config| boxed(openshift::OpenShift::read(view, subject, &config))),
    ];
    routers.into_iter().flatten().chain(plugin::all(view, subject).map(boxed)).collect()
}
