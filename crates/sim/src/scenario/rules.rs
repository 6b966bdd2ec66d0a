//! What people do with policies, approvals and groups.

use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::names::CHANGED_BY;
use tidegate_model::world::World;

pub const AUTHOR: &str = "author";

#[derive(Clone, Debug, PartialEq)]
pub enum RuleAction {
    /// Creates or replaces the policy with this name.
    Policy(&'static str, Value),
    /// A cluster's policy with a freeze, from and until so many seconds from now.
    Freeze(i64, Option<i64>),
    /// Deletes that policy.
    Unfreeze,
    Remove(&'static str),
    /// As the admission policy does after a change of the template.
    NameAuthor,
    /// By this person, of the present revision.
    Approve(&'static str),
    /// Of the revision before the present one.
    ApproveLate(&'static str),
    Override,
    Group(&'static str, Vec<String>),
}

impl RuleAction {
    pub fn perform<'w>(&self, world: &'w mut World) -> &'w mut World {
        let (now, freeze) = (world.now(), Key::new(Kind::ClusterReleasePolicy, "", "freeze"));
        match self {
            Self::Policy(name, spec) => apply(world, &world.key(Kind::ReleasePolicy, name), spec.clone()),
            Self::Freeze(from, until) => {
                let times = json!({"start": now.plus_seconds(*from), "end": until.map(|it| now.plus_seconds(it))});
                apply(world, &freeze, json!({"freezes": [times]}))
            }
            Self::Unfreeze => world.delete(&freeze),
            Self::Remove(name) => world.delete(&world.key(Kind::ReleasePolicy, name)),
            Self::NameAuthor => {
                let holder = match world.rollout().and_then(|it| it.spec.workload_ref.as_ref()) {
                    Some(_) => return world,
                    None => world.subject.clone(),
                };
                world.edit(&holder, |it| it["metadata"]["annotations"][CHANGED_BY] = format!("1 {AUTHOR}").into())
            }
            Self::Approve(person) => approve(world, person, 0, false),
            Self::ApproveLate(person) => approve(world, person, 1, false),
            Self::Override => approve(world, "chief", 0, true),
            Self::Group(order, members) => {
                apply(world, &world.key(Kind::ReleaseGroup, "shop"), json!({"rollouts": members, "order": order}))
            }
        }
    }
}

fn approve<'w>(world: &'w mut World, person: &str, behind: i64, is_emergency: bool) -> &'w mut World {
    // As with `tidegate approve`, there has to be a version to show.
    let Some(rollout) = world.rollout().filter(|it| !it.status.current_pod_hash.is_empty()) else { return world };
    let (name, revision) = (&rollout.metadata.name, rollout.revision() - behind);
    let spec = json!({
        "rollout": name, "revision": revision, "podTemplateHash": rollout.status.current_pod_hash,
        "approver": person, "emergency": is_emergency, "reason": "it is needed",
    });
    apply(world, &world.key(Kind::Approval, &format!("{name}-{}", world.api().version())), spec)
}

fn apply<'w>(world: &'w mut World, key: &Key, spec: Value) -> &'w mut World {
    let (api_version, metadata) =
        (key.kind.resource().api_version(), json!({"name": key.name, "namespace": key.namespace}));
    let _refusal =
        world.apply(json!({"apiVersion": api_version, "kind": key.kind.name(), "metadata": metadata, "spec": spec}));
    world
}
