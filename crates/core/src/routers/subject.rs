//! The Rollout as routers see it.

use tidegate_api::kind::Kind;
use tidegate_api::meta::Meta;
use tidegate_api::rollout::{CanaryStatus, CanaryStrategy, Rollout, RolloutTrafficRouting};

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub rollout: &'a Rollout,
    pub canary: &'a CanaryStrategy,
    pub routing: &'a RolloutTrafficRouting,
}

impl<'a> Subject<'a> {
    pub fn of(rollout: &'a Rollout) -> Option<Self> {
        let canary: &CanaryStrategy = rollout.spec.strategy.canary.as_ref()?;
        Some(Self { rollout, canary, routing: canary.traffic_routing.as_deref()? })
    }

    pub fn name(self) -> &'a str {
        &self.rollout.metadata.name
    }

    pub fn namespace(self) -> &'a str {
        &self.rollout.metadata.namespace
    }

    /// A manifest may name no namespace, and then goes wherever it is applied.
    pub fn is_in(self, namespace: &str) -> bool {
        namespace == self.namespace() || namespace.is_empty() || self.namespace().is_empty()
    }

    /// Stable, then canary.
    pub fn services(self) -> [&'a str; 2] {
        [&self.canary.stable_service, &self.canary.canary_service]
    }

    /// Stable, then canary, for a router that supports ping-pong.
    pub fn ping_pong_services(self) -> [&'a str; 2] {
        match &self.canary.ping_pong {
            None => self.services(),
            Some(pair) if self.rollout.status.canary.stable_ping_pong == CanaryStatus::PING => {
                [&pair.ping_service, &pair.pong_service]
            }
            Some(pair) => [&pair.pong_service, &pair.ping_service],
        }
    }

    /// As `ping_pong_services`, but a stable and a canary Service come first. A mesh can so run beside an ALB.
    pub fn mesh_services(self) -> [&'a str; 2] {
        if self.services() == ["", ""] { self.ping_pong_services() } else { self.services() }
    }

    /// The names that header and mirror routes may have.
    pub fn managed_routes(self) -> impl Iterator<Item = &'a str> {
        self.routing.managed_routes.iter().map(|route| route.name.as_str())
    }

    /// Whether the status lists an Experiment's Service, which another controller may have added to the routes.
    pub fn has_recorded_experiment(self, service: &str) -> bool {
        let mut shares = self.rollout.status.canary.weights.iter().flat_map(|weights| &weights.additional);
        !service.is_empty() && shares.any(|share| share.service_name == service)
    }

    /// The metadata of a routing object that is deleted with the Rollout.
    pub fn owned(self, name: &str) -> Meta {
        Meta {
            name: name.to_owned(),
            namespace: self.namespace().to_owned(),
            owner_references: self.rollout.metadata.as_sole_owner(Kind::Rollout),
            ..Meta::default()
        }
    }
}

/// The objects named by a pair of fields such as `ingress` and `ingresses`, each with the field that names it.
pub fn one_or_many<'a>(
    [one_field, many_field]: [&'static str; 2],
    one: &'a str,
    many: &'a [String],
) -> Vec<(&'static str, &'a str)> {
    let mut named = Vec::new();
    for (field, name) in many.iter().map(|name| (many_field, name.as_str())).chain([(one_field, one)]) {
        if !name.is_empty() && named.iter().all(|(_, earlier)| *earlier != name) {
            named.push((field, name));
        }
    }
    named
}

/// `<base>-canary`, cut to the longest name that Kubernetes allows.
pub fn canary_name(base: &str) -> String {
    const SUFFIX: &str = "-canary";
    base.chars().take(253 - SUFFIX.len()).chain(SUFFIX.chars()).collect()
}
