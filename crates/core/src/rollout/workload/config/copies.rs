//! Creating, taking back and deleting the copies.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};
use tidegate_api::config::{Copies, Source};
use tidegate_api::kind::Kind;
use tidegate_api::meta::Meta;
use tidegate_api::names::{CONFIG_COPY, COPY_OF};
use tidegate_api::summary::Config;

use super::Versioned;
use super::sources::ABSENT;
use crate::action::{Action, Request};
use crate::patch::{self, Patch};
use crate::plan::{Pending, Plan};
use crate::rollout::model::{Observed, Run};

/// Whether pods that read this name in place of the source are to find an object of ours.
pub fn is_copy(source: &Source, name: &str) -> bool {
    name != source.name && !name.ends_with(ABSENT)
}

/// Creates those whose source has their content. Returns those that are missing all the same.
pub fn provide(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    config: &Versioned<'_>,
    wanted: &Copies,
) -> Result<Copies, Pending> {
    let is_missing = |source: &Source, name: &String| {
        config.copies.get(&source.kind).is_some_and(|all| all.iter().all(|copy| copy.metadata.name != *name))
    };
    let mut missing = wanted.clone();
    missing.retain(|source, name| is_copy(source, name) && is_missing(source, name));
    for (source, name) in &missing {
        let has_its_content = config.record.sources.get(source).is_some_and(|entry| entry.copy == *name);
        let Some(cached) = config.sources.get(source).filter(|_| has_its_content) else { continue };
        let Ok(Ok(live)) = plan.read(Request::get(source.key(&cached.metadata.namespace))) else { continue };
        // If it has changed meanwhile, its watch is about to say so.
        if Config::deserialize(live).is_ok_and(|live| live.digest == cached.digest) {
            plan.act(create(&observed.rollout.metadata, source, name, live));
        }
    }
    plan.barrier().map(|()| missing)
}

fn create(rollout: &Meta, source: &Source, name: &str, live: &Value) -> Action {
    let metadata = Meta {
        name: name.to_owned(),
        namespace: rollout.namespace.clone(),
        labels: [(CONFIG_COPY.to_owned(), "true".to_owned())].into_iter().collect(),
        annotations: [(COPY_OF.to_owned(), format!("{} {source}", rollout.name))].into_iter().collect(),
        owner_references: rollout.as_sole_owner(Kind::Rollout),
        ..Meta::default()
    };
    let content =
        ["data", "binaryData", "type"].into_iter().filter_map(|field| Some((field, live.get(field)?.clone())));
    patch::create(source.kind.of_copies(), &metadata, content.chain([("immutable", json!(true))]).collect())
}

/// Takes back those that a backup or a deletion has left without an owner, and deletes those that nothing uses.
pub fn tend(plan: &mut Plan<'_>, observed: &Observed<'_>, config: &Versioned<'_>) {
    let (rollout, entries) = (&observed.rollout.metadata, config.record.sources.values());
    let of_versions = observed.versions.iter().flat_map(|version| version.copies.values());
    let of_record = entries.flat_map(|entry| entry.restored.iter().chain([&entry.copy]));
    let used: BTreeSet<_> = of_versions.chain(of_record).chain(config.chosen.values()).collect();
    // A stable version that is to be rebuilt still needs its copies, and so may an Experiment's pods.
    let is_known = observed.stable.is_some() && observed.target.is_some() && !observed.runs().iter().any(Run::is_live);
    for (kind, Config { metadata, .. }) in
        config.copies.iter().flat_map(|(kind, all)| all.iter().map(|it| (kind.of_copies(), *it)))
    {
        if !metadata.is_controlled_by(rollout) {
            let mut patch = Patch::of(kind, metadata);
            patch.test_unchanged().add("/metadata/ownerReferences", [rollout.as_controller(Kind::Rollout)]);
            plan.act_all(patch.into_action(format!("take back {}", metadata.key(kind))).map(Action::optional));
        } else if is_known && !used.contains(&metadata.name) {
            plan.act_all(patch::delete(kind, metadata));
        }
    }
}
