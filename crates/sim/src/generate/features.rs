//! What a seed may have beyond one Rollout and its users. Each feature is drawn from a stream of its own, so adding one
//! leaves the draws of the others as they are.

use fastrand::Rng;
use tidegate_api::kind::Kind;
use tidegate_api::names::DEFAULTED_REPLICAS;
use tidegate_api::waiting::Reason;
use tidegate_model::cluster::{Author, Change};
use tidegate_model::world::World;

use super::{Dice, cluster, config, evidence, neighbours, openshift, outages, plugins, replicas, rules, traffic};
use crate::scenario::Scenario;

pub struct Feature {
    /// Also names its stream.
    pub name: &'static str,
    /// The share of seeds that draw it. It may not apply to them all.
    percent: u32,
    add: fn(&mut Dice, &mut Scenario),
    /// Whether it left a trace in a run. That it was drawn proves nothing.
    pub has_occurred: fn(&World) -> bool,
    /// Seeds with a StatefulSet or a DaemonSet draw it too.
    pub(super) is_for_every_workload: bool,
}

const fn feature(
    name: &'static str,
    percent: u32,
    add: fn(&mut Dice, &mut Scenario),
    has_occurred: fn(&World) -> bool,
) -> Feature {
    Feature { name, percent, add, has_occurred, is_for_every_workload: false }
}

/// In the order in which they are added. Those that edit the spec come first.
pub const FEATURES: &[Feature] = &[
    feature("gates that may lack evidence", 100, evidence::add, |world| any(world, evidence::is_patient_run)),
    feature("gates that compare the versions", 25, evidence::compare, |world| any(world, evidence::is_comparison)),
    feature("router plugins", 12, plugins::add_router, |world| any(world, plugins::is_route)),
    feature("step plugins", 12, plugins::add_steps, |world| any(world, plugins::has_run_step)),
    feature("OpenShift Routes", 12, openshift::add, |world| any(world, is_route_write)),
    feature("a surge budget with a router", 25, traffic::add_surge, |world| any(world, traffic::has_surge)),
    feature("sticky browsers", 25, traffic::make_sticky, |world| any(world, traffic::is_sticky_route)),
    feature("pods that crash", 25, traffic::crash, |world| any(world, traffic::is_withdrawal)),
    feature("versioned configuration", 20, config::add, |world| any(world, config::is_copy)),
    feature("a lost status", 12, evidence::lose_status, |world| any(world, is_rollout_deletion)),
    feature("several Rollouts", 10, neighbours::add, |world| world.api().all(Kind::Rollout).count() > 1),
    feature("freezes and windows", 12, rules::add_freeze, |world| rules::has_waited_for(world, Reason::Frozen))
        .for_every_workload(),
    feature("approvals", 12, rules::add_approvals, |world| rules::has_waited_for(world, Reason::Unapproved))
        .for_every_workload(),
    feature("failures that are held", 15, rules::hold_failures, |world| {
        rules::has_waited_for(world, Reason::Inspection)
    })
    .for_every_workload(),
    feature("a group", 10, rules::add_group, |world| rules::has_waited_for(world, Reason::Group)),
    feature("an autoscaler", 10, cluster::add_autoscaler, |world| world.api().counts.autoscaled > 0),
    feature("manifests applied again", 10, cluster::reapply, |world| world.api().counts.reapplied > 0),
    feature("forced server-side applies", 12, cluster::apply_server_side, |it| it.api().counts.kept_by_policy > 0),
    feature("a release of Helm", 30, cluster::hand_to_helm, |world| any(world, cluster::is_ready_for_helm)),
    feature("a tool that heals", 10, cluster::self_heal, |world| world.api().counts.left_unhealed > 0),
    feature("replicas left out", 8, cluster::remove_replicas, |world| any(world, is_defaulted)),
    feature("admission that refuses", 8, cluster::refuse, |world| world.api().counts.refused > 0),
    feature("writes without effect", 16, outages::undo_writes, |world| world.writes_without_effect() > 0)
        .for_every_workload(),
    feature("a restore of etcd", 15, outages::restore_etcd, |world| world.api().restores() > 0).for_every_workload(),
    feature("two replicas", 6, replicas::add, |world| !world.lease_events().is_empty()).for_every_workload(),
    feature("admission that amends", 25, cluster::amend, |world| world.api().counts.amended > 0).for_every_workload(),
    feature("terminating pods", 20, cluster::add_grace, |world| any(world, |it| it.object.is_terminating())),
    feature("Argo Rollouts' CRDs", 20, cluster::use_argo_crds, |world| world.api().counts.pruned > 0)
        .for_every_workload(),
];

impl Feature {
    const fn for_every_workload(self) -> Self {
        Self { is_for_every_workload: true, ..self }
    }

    pub(super) fn draw(&self, seed: u64, scenario: &mut Scenario) {
        let stream = self.name.bytes().fold(seed, |state, byte| Rng::with_seed(state ^ u64::from(byte)).u64(..));
        let dice = &mut Dice(Rng::with_seed(stream));
        if dice.percent(self.percent) {
            (self.add)(dice, scenario);
        }
    }
}

fn any(world: &World, shows: fn(&Change) -> bool) -> bool {
    world.history().iter().any(shows)
}

fn is_route_write(change: &Change) -> bool {
    change.key().kind == Kind::OpenShiftRoute && change.author == Author::Controller
}

fn is_rollout_deletion(change: &Change) -> bool {
    change.key().kind == Kind::Rollout && change.is_deletion
}

fn is_defaulted(change: &Change) -> bool {
    change.object.json["metadata"]["annotations"][DEFAULTED_REPLICAS].is_string()
}
