//! What the owning Rollout still sends traffic to. That may be neither deleted nor shrunk.

use std::collections::BTreeSet;

use tidegate_api::kind::Kind;
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{ReplicaSet, Service};

use super::{State, template_of};
use crate::routers;
use crate::view::View;

#[derive(Default)]
pub(super) struct Traffic {
    /// Services by name, and subsets by hash.
    destinations: BTreeSet<String>,
    /// A route that cannot be read may lead to any of the Experiment's Services.
    is_partial: bool,
}

impl Traffic {
    pub fn of(view: View<'_>, state: &State<'_>) -> Self {
        let owner = state.experiment.metadata.controller().filter(|owner| owner.kind == Kind::Rollout.name());
        let Some(owner) = owner else { return Self::default() };
        match view.get::<Rollout>(&state.key(Kind::Rollout, &owner.name)) {
            Ok(Some(rollout)) if rollout.metadata.uid == owner.uid => Self::of_rollout(view, rollout),
            Ok(_) => Self::default(),
            Err(_) => Self { is_partial: true, ..Self::default() },
        }
    }

    fn of_rollout(view: View<'_>, rollout: &Rollout) -> Self {
        let mut traffic = Self::default();
        for recorded in rollout.status.canary.weights.iter().flat_map(|weights| &weights.additional) {
            traffic.destinations.extend([recorded.service_name.clone(), recorded.pod_template_hash.clone()]);
        }
        traffic.destinations.remove("");
        for router in routers::of(view, rollout) {
            traffic.destinations.extend(router.survey().additional.iter().cloned());
            traffic.is_partial |= router.survey().is_partial;
        }
        traffic
    }

    pub fn reaches_service(&self, service: &Service) -> bool {
        self.is_partial
            || self.destinations.contains(&service.metadata.name)
            || service.hash().is_some_and(|hash| self.destinations.contains(hash))
    }

    pub fn reaches_pods(&self, state: &State<'_>, set: &ReplicaSet) -> bool {
        let is_its = |service: &Service| template_of(&service.metadata) == template_of(&set.metadata);
        self.destinations.contains(set.hash())
            || state.services.iter().any(|service| is_its(service) && self.reaches_service(service))
    }
}
