//! Where traffic goes, as a proxy would read the routing objects and Services.

use tidegate_api::kind::Kind;
use tidegate_api::meta::Labels;
use tidegate_api::names::HASH_LABEL;

use super::{Observed, routes};

#[derive(Default)]
pub struct Traffic {
    pub routes: Vec<Route>,
    /// The names of header and mirror routes.
    pub managed: Vec<String>,
    /// An object that the Rollout names does not exist.
    pub is_incomplete: bool,
}

pub struct Route {
    pub name: String,
    /// What the weights should sum to.
    pub total: i32,
    pub legs: Vec<Leg>,
}

pub struct Leg {
    /// A Service, a subset or a virtual node.
    pub name: String,
    pub weight: i32,
    /// `None` if it leads nowhere.
    pub selector: Option<Labels>,
}

pub fn carries_traffic(kind: Kind) -> bool {
    use Kind::*;
    let is_gateway = matches!(kind, HttpRoute | GrpcRoute | TcpRoute | TlsRoute);
    let is_mesh = matches!(kind, VirtualService | DestinationRule | TrafficSplit | MeshVirtualService | VirtualRouter);
    let is_edge = matches!(kind, Ingress | Mapping | TraefikService | ApisixRoute | OpenShiftRoute);
    is_gateway || is_mesh || is_edge || matches!(kind, Service | VirtualNode)
}

impl Leg {
    pub fn hash(&self) -> Option<&str> {
        self.selector.as_ref()?.get(HASH_LABEL).map(String::as_str).filter(|hash| !hash.is_empty())
    }
}

impl Route {
    /// What a share is a part of. Weights are relative, and a user's apply may leave them adding up to more than `total`.
    pub fn whole(&self) -> i32 {
        self.legs.iter().map(|leg| leg.weight).sum::<i32>().max(self.total)
    }

    pub fn share_of(&self, hash: &str) -> i32 {
        self.legs.iter().filter(|leg| leg.hash() == Some(hash)).map(|leg| leg.weight).sum()
    }

    pub fn unpinned_share(&self) -> i32 {
        self.legs.iter().filter(|leg| leg.selector.is_some() && leg.hash().is_none()).map(|leg| leg.weight).sum()
    }
}

impl Traffic {
    pub(super) fn read(observed: &Observed) -> Self {
        let canary = observed.rollout().and_then(|rollout| rollout.spec.strategy.canary.as_ref());
        canary.map(|canary| routes::read(observed, canary)).unwrap_or_default()
    }

    pub fn legs(&self) -> impl Iterator<Item = &Leg> {
        self.routes.iter().flat_map(|route| &route.legs)
    }

    pub fn reaches(&self, hash: &str) -> bool {
        self.legs().any(|leg| leg.weight > 0 && leg.hash() == Some(hash))
    }
}
