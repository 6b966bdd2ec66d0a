//! Creating ReplicaSets, and keeping up to date what the target's takes from the Rollout.

use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::meta::Meta;
use tidegate_api::names;
use tidegate_api::summary::ReplicaSet;
use tidegate_api::waiting::{Reason, Waiting};

use super::blueprint::Blueprint;
use super::ephemeral;
use crate::action::{Action, Event, Verb};
use crate::naming;
use crate::patch::{self, Patch};
use crate::plan::{Pending, Plan};
use crate::rollout::model::{NextStatus, Observed, Version, Wanted};
use crate::rollout::workload::config::changes;
use crate::view::View;
use tidegate_api::digest;

/// Annotations of a Rollout that its ReplicaSets do not inherit.
const NOT_INHERITED: &[&str] = &[
    names::OUTCOME,
    names::FALLBACK,
    names::NEVER_HAD_PODS,
    names::REBUILT,
    names::DRAINED_AT,
    names::EARLIER_DEADLINE,
    names::INHERITED,
    names::DEFAULTED_REPLICAS,
    names::CONFIG_RECORD,
    names::RESTORE_CONFIG,
    names::CONFIG_CHANGES,
    names::PAUSED_BY,
    names::RECORD_NAMES,
    names::LAST_APPLIED,
    names::NOTIFIED,
    names::NOTIFICATIONS_DUE,
    names::REVISION,
    names::REVISION_HISTORY,
    names::DESIRED_REPLICAS,
    names::EPHEMERAL_METADATA,
    names::SCALE_DOWN_DEADLINE,
];

fn inherited_annotations(rollout: &Meta) -> impl Iterator<Item = (&String, &String)> {
    rollout
        .annotations
        .iter()
        .filter(|(key, _)| !NOT_INHERITED.contains(&key.as_str()) && !key.starts_with(names::BLUEPRINT_PREFIX))
}

/// What tells a Rollout that has lost its status which version was stable.
fn fallback(stable: &str, revision: i64) -> String {
    format!("{stable}:{revision}")
}

/// Gives the wanted version a ReplicaSet with its revision.
pub fn provide(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    wanted: &Wanted<'_>,
    next: &mut NextStatus,
) -> Result<(), Pending> {
    let Some(version) = wanted.version else { return create(plan, observed, wanted, next) };
    plan.act_all(refresh(observed, wanted, version));
    plan.barrier()
}

/// Returns only if the ReplicaSet could not be created.
fn create(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    wanted: &Wanted<'_>,
    next: &mut NextStatus,
) -> Result<(), Pending> {
    let Wanted { hash, revision, .. } = wanted;
    let key = key_of(observed, hash);
    let existing = observed.view.get::<ReplicaSet>(&key).ok().flatten();
    if existing.is_some_and(|existing| existing.metadata.is_being_deleted()) {
        next.wait(Waiting::new(Reason::OldPods, format!("{key} is still being deleted")).on(&key));
        return Ok(());
    }
    let mut conflicts = observed.view.failed_writes().filter(|(_, failure)| failure.is_name_taken());
    if existing.is_some() || conflicts.any(|(write, _)| write.request.key == key) {
        let count = &mut next.status.collision_count;
        *count = Some(count.unwrap_or(0).saturating_add(1));
        next.wait(Waiting::new(Reason::Pods, format!("the name of {key} is taken; trying another")).on(&key));
        return Ok(());
    }
    let message = format!("Created ReplicaSet {} (revision {revision})", key.name);
    let changes = changes::describe(plan, observed, wanted.template)?;
    let blueprint = Blueprint::of_wanted(observed, wanted, Blueprint::of_lost(plan, observed, wanted)?.as_ref());
    let action = manifest(observed, hash, &blueprint, wanted.is_first_deploy, changes);
    plan.act(action.with_event(Event::normal("NewReplicaSetCreated", message)));
    plan.barrier()
}

/// Makes the stable version's ReplicaSet again, if it is gone and the spec asks for another version.
pub fn rebuild_stable(plan: &mut Plan<'_>, observed: &Observed<'_>) -> Result<(), Pending> {
    let hash = &observed.status.stable_rs;
    let key = key_of(observed, hash);
    if observed.stable.is_some() || !matches!(observed.view.get::<ReplicaSet>(&key), Ok(None)) {
        return Ok(());
    }
    let Some(blueprint) = Blueprint::read(plan, &observed.rollout.metadata, hash)? else { return Ok(()) };
    let message = format!("The stable ReplicaSet {} was deleted, and has been created again", key.name);
    plan.act(manifest(observed, hash, &blueprint, false, None).with_event(Event::warning("StableRebuilt", message)));
    plan.barrier()
}

fn key_of(observed: &Observed<'_>, hash: &str) -> Key {
    observed.key(Kind::ReplicaSet, &format!("{}-{hash}", naming::stem(&observed.rollout.metadata.name)))
}

fn manifest(
    observed: &Observed<'_>,
    hash: &str,
    blueprint: &Blueprint,
    is_first_deploy: bool,
    config_changes: Option<String>,
) -> Action {
    let (rollout, stable, Blueprint { template, revision, history, selector }) =
        (observed.rollout, &observed.status.stable_rs, blueprint);
    let mut metadata = Meta {
        name: key_of(observed, hash).name,
        namespace: rollout.metadata.namespace.clone(),
        labels: template.labels().clone(),
        annotations: inherited_annotations(&rollout.metadata)
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect(),
        owner_references: rollout.metadata.as_sole_owner(Kind::Rollout),
        ..Meta::default()
    };
    metadata.labels.insert(names::HASH_LABEL.into(), hash.into());
    metadata.annotations.insert(names::REVISION.into(), revision.to_string());
    metadata.annotations.extend(history.clone().map(|history| (names::REVISION_HISTORY.to_owned(), history)));
    metadata.annotations.insert(names::DESIRED_REPLICAS.into(), observed.replicas.to_string());
    metadata.annotations.extend(config_changes.map(|changes| (names::CONFIG_CHANGES.to_owned(), changes)));
    if !is_first_deploy {
        metadata.annotations.insert(names::FALLBACK.into(), fallback(stable, *revision));
    }
    if stable == hash {
        metadata.annotations.insert(names::REBUILT.into(), "true".into());
    }
    if is_first_deploy && observed.versions.iter().all(|version| version.record.never_had_pods) {
        metadata.annotations.insert(names::NEVER_HAD_PODS.into(), "true".into());
    }
    let mut selector = selector.clone();
    selector.match_labels.insert(names::HASH_LABEL.into(), hash.into());

    let mut pods = template.to_value();
    *member(&mut pods, &["metadata", "labels"]) = json!(metadata.labels);
    let is_stable = is_first_deploy || stable == hash;
    if !is_stable {
        keep_away_from_stable(observed, &mut pods);
    }
    if let Some(extra) = observed.strategy.ephemeral_metadata(is_stable) {
        for (map, entries) in [("labels", &extra.labels), ("annotations", &extra.annotations)] {
            entries.iter().for_each(|(key, value)| *member(&mut pods, &["metadata", map, key]) = json!(value));
        }
        metadata.annotations.insert(names::EPHEMERAL_METADATA.into(), ephemeral::encode(extra));
    }
    let min_ready_seconds = rollout.spec.min_ready_seconds;
    let spec = json!({"replicas": 0, "minReadySeconds": min_ready_seconds, "selector": selector, "template": pods});
    patch::create(Kind::ReplicaSet, &metadata, json!({"spec": spec}))
}

/// The value at a path, making objects of whatever is on the way.
fn member<'v>(mut value: &'v mut Value, path: &[&str]) -> &'v mut Value {
    for key in path {
        if !value.is_object() {
            *value = json!({});
        }
        value = &mut value[*key];
    }
    value
}

fn keep_away_from_stable(observed: &Observed<'_>, pods: &mut Value) {
    let Some(rule) = observed.strategy.anti_affinity() else { return };
    let stable = json!({"key": names::HASH_LABEL, "operator": "In", "values": [observed.status.stable_rs]});
    let term = json!({
        "labelSelector": {"matchExpressions": [stable]},
        "namespaces": [observed.rollout.metadata.namespace],
        "topologyKey": names::HOSTNAME_TOPOLOGY,
    });
    let (list, term) = match &rule.preferred_during_scheduling_ignored_during_execution {
        Some(preferred) => (
            "preferredDuringSchedulingIgnoredDuringExecution",
            json!({"weight": preferred.weight, "podAffinityTerm": term}),
        ),
        None => ("requiredDuringSchedulingIgnoredDuringExecution", term),
    };
    match member(pods, &["spec", "affinity", "podAntiAffinity", list]) {
        Value::Array(terms) => terms.push(term),
        absent => *absent = json!([term]),
    }
}

/// Copies them once for each change: a webhook may give the ReplicaSet a value of its own with every write.
fn inherit(patch: &mut Patch<'_>, rollout: &Meta, set: &Meta) {
    if inherited_annotations(rollout).all(|(key, value)| set.annotations.get(key) == Some(value)) {
        return;
    }
    let digest = digest::of(&json!(inherited_annotations(rollout).collect::<Vec<_>>()).to_string());
    if set.annotation(names::INHERITED) != Some(&digest) {
        inherited_annotations(rollout).for_each(|(key, value)| _ = patch.annotate(key, Some(value)));
        patch.annotate(names::INHERITED, Some(&digest));
    }
}

/// Gives a version its revision, and keeps those that it had.
pub fn number(patch: &mut Patch<'_>, version: &Version<'_>, revision: i64) {
    if version.revision != revision {
        patch.annotate(names::REVISION_HISTORY, version.history_at(revision).as_deref());
        patch.annotate(names::REVISION, Some(&revision.to_string()));
    }
}

/// Brings the template's ReplicaSet in line with the Rollout.
fn refresh(observed: &Observed<'_>, wanted: &Wanted<'_>, target: &Version<'_>) -> Option<Action> {
    let (revision, is_new) = (wanted.revision, wanted.begins_attempt());
    let mut patch = Patch::of(Kind::ReplicaSet, target.metadata);
    inherit(&mut patch, &observed.rollout.metadata, target.metadata);
    number(&mut patch, target, revision);
    // A promotion has a note of its own, and costs no second write.
    if target.revision != revision || !observed.is_stable(target) {
        let fallback = (!wanted.is_first_deploy).then(|| fallback(&observed.status.stable_rs, revision));
        patch.annotate(names::FALLBACK, fallback.as_deref());
    }
    // An abort's delay must not pass for that of a former stable version, which would skip the gates, nor the other way
    // round. Blue-green needs the latter for its fast track.
    if wanted.is_retry && wanted.is_unchanged || is_new && !observed.strategy.delay_is_fast_track() {
        patch.annotate(names::SCALE_DOWN_DEADLINE, None).annotate(names::EARLIER_DEADLINE, None);
    } else if target.revision != revision {
        patch.annotate(names::EARLIER_DEADLINE, target.metadata.annotation(names::SCALE_DOWN_DEADLINE));
    }
    let min_ready_seconds = observed.rollout.spec.min_ready_seconds.max(0);
    if target.min_ready_seconds != min_ready_seconds {
        patch.add("/spec/minReadySeconds", min_ready_seconds);
    }
    let stable =
        Some(observed.status.stable_rs.as_str()).filter(|hash| *hash != target.hash && !wanted.is_first_deploy);
    let needs_new_term = stable.is_some() && target.avoids != stable;
    if is_new && needs_new_term && observed.strategy.anti_affinity().is_some() {
        let mut pods = wanted.template.to_value();
        keep_away_from_stable(observed, &mut pods);
        patch.add("/spec/template/spec/affinity", &pods["spec"]["affinity"]);
    }
    patch.into_action(format!("update {} for revision {revision}", target.key()))
}

/// The name of a ReplicaSet that the API server refused to create in this pass, and why.
pub fn refusal(view: View<'_>) -> Option<(String, String)> {
    view.failed_writes().find_map(|(write, failure)| {
        let is_creation = write.request.key.kind == Kind::ReplicaSet && matches!(write.request.verb, Verb::Create(_));
        (is_creation && !failure.is_name_taken()).then(|| (write.request.key.name.clone(), failure.to_string()))
    })
}
