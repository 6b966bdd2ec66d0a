//! Where pods come from, and the writes that meet the other layers' goals. It knows its objects, and never judges what
//! is safe. Only `rollout/mod.rs` calls it.

pub mod config;
pub mod default_replicas;
pub mod in_place;
mod orphans;
mod pods;
pub mod reference;
pub mod replica_sets;
pub mod restart;

use crate::plan::{Pending, Plan};
use crate::rollout::model::{NextStatus, Observed, Version, Wanted};

/// What every kind of workload does alike. They differ in their goals: ReplicaSets get sizes, and the others have single
/// pods replaced.
pub trait Workload {
    /// Makes its own again what it has lost hold of.
    fn adopt(&self, plan: &mut Plan<'_>, observed: &Observed<'_>) -> Result<(), Pending>;

    /// Asked before a lost status is rebuilt from the versions.
    fn knows_every_version(&self, plan: &mut Plan<'_>, observed: &Observed<'_>) -> Result<bool, Pending>;

    /// Makes the stable version's object again, if somebody has deleted it.
    fn rebuild_stable(&self, plan: &mut Plan<'_>, observed: &Observed<'_>) -> Result<(), Pending>;

    /// Gives the wanted version an object with its revision.
    fn provide(
        &self,
        plan: &mut Plan<'_>,
        observed: &Observed<'_>,
        wanted: Option<&Wanted<'_>>,
        next: &mut NextStatus,
    ) -> Result<(), Pending>;

    /// Why a version's pods are not available, as one of them tells it.
    fn problem(
        &self,
        plan: &mut Plan<'_>,
        observed: &Observed<'_>,
        version: &Version<'_>,
    ) -> Result<Option<String>, Pending>;
}

pub fn of(observed: &Observed<'_>) -> &'static dyn Workload {
    if observed.strategy.is_in_place() { &in_place::Held } else { &replica_sets::Owned }
}
