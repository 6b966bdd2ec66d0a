//! What a version's ReplicaSet is made from. The Rollout keeps that of its stable version, to rebuild it if somebody
//! deletes it during an update, when the spec holds another template.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tidegate_api::kind::Kind;
use tidegate_api::meta::Meta;
use tidegate_api::names;
use tidegate_api::selector::LabelSelector;
use tidegate_api::template::{PodTemplate, template_of_replica_set};

use crate::action::Request;
use crate::patch::{Patch, escape};
use crate::plan::{Pending, Plan};
use crate::rollout::model::{Observed, Version, Wanted, history_at};

/// Kubernetes allows an object 256 KiB of annotations. A Rollout has two of these, and kubectl's copy of its manifest.
const MOST_BYTES: usize = 48 * 1024;

#[derive(Serialize, Deserialize)]
pub struct Blueprint {
    pub revision: i64,
    /// The revisions that it had before, as a ReplicaSet lists them. The first is its place in the rollback window.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<String>,
    pub selector: LabelSelector,
    pub template: PodTemplate,
}

impl Blueprint {
    pub fn of_wanted(observed: &Observed<'_>, wanted: &Wanted<'_>, lost: Option<&Self>) -> Self {
        let selector = observed.source.selector.cloned().unwrap_or_default();
        let history = match wanted.version {
            Some(version) => version.history_at(wanted.revision),
            None => lost.and_then(|lost| history_at(lost.history.as_deref(), lost.revision, wanted.revision)),
        };
        Self { revision: wanted.revision, history, selector, template: wanted.template.clone() }
    }

    /// What was kept of the wanted version, if that is stable and has lost its ReplicaSet.
    pub fn of_lost(plan: &mut Plan<'_>, observed: &Observed<'_>, wanted: &Wanted<'_>) -> Result<Option<Self>, Pending> {
        if wanted.version.is_some() || wanted.hash != observed.status.stable_rs {
            return Ok(None);
        }
        Self::read(plan, &observed.rollout.metadata, &wanted.hash)
    }

    fn of_live(version: &Version<'_>, set: &Value) -> Self {
        let template = template_of_replica_set(&set["spec"]["template"], &version.metadata.annotations);
        let selector = LabelSelector::deserialize(&set["spec"]["selector"]).unwrap_or_default();
        let history = version.history_at(version.revision);
        Self { revision: version.revision, history, selector, template: PodTemplate::from_value(&template) }
    }

    /// `None` if the Rollout has none for this version.
    pub fn read(plan: &mut Plan<'_>, rollout: &Meta, hash: &str) -> Result<Option<Self>, Pending> {
        if !is_kept(rollout, hash) {
            return Ok(None);
        }
        let live = plan.read(Request::get(rollout.key(Kind::Rollout)))?.ok();
        let text = live.and_then(|live| live["metadata"]["annotations"][key(hash)].as_str());
        Ok(text.and_then(|text| serde_json::from_str(text).ok()))
    }

    /// Drops those of the versions that are neither this one nor stable.
    pub fn keep(&self, patch: &mut Patch<'_>, observed: &Observed<'_>, hash: &str) {
        let in_use = [observed.status.stable_rs.as_str(), hash];
        let is_spent = |key: &&String| {
            let hash = key.strip_prefix(names::BLUEPRINT_PREFIX).map(|rest| rest.trim_end_matches("-too-large"));
            hash.is_some_and(|hash| !in_use.contains(&hash))
        };
        observed.rollout.metadata.annotations.keys().filter(is_spent).for_each(|key| _ = patch.remove(&path(key)));
        let (key, text) = self.as_annotation(hash);
        patch.add(&path(&key), text);
    }

    fn as_annotation(&self, hash: &str) -> (String, String) {
        // One that is too large leaves a mark, or it would be tried on every pass.
        let text = serde_json::to_string(self).ok().filter(|text| text.len() <= MOST_BYTES);
        let key = if text.is_some() { key(hash) } else { too_large_key(hash) };
        (key, text.unwrap_or_default())
    }
}

fn key(hash: &str) -> String {
    format!("{}{hash}", names::BLUEPRINT_PREFIX)
}

fn too_large_key(hash: &str) -> String {
    format!("{}-too-large", key(hash))
}

fn path(key: &str) -> String {
    format!("/metadata/annotations/{}", escape(key))
}

pub fn is_kept(rollout: &Meta, hash: &str) -> bool {
    rollout.annotations.contains_key(&key(hash))
}

pub fn is_lacking(rollout: &Meta, hash: &str) -> bool {
    !is_kept(rollout, hash) && !rollout.annotations.contains_key(&too_large_key(hash))
}

/// Adds to the write of a new revision, so that it costs no request.
pub fn keep_wanted(patch: &mut Patch<'_>, observed: &Observed<'_>, wanted: &Wanted<'_>, lost: Option<&Blueprint>) {
    Blueprint::of_wanted(observed, wanted, lost).keep(patch, observed, &wanted.hash);
}

/// For a version whose revision is written already: one that never got a ReplicaSet passes its number on to the next.
pub fn keep_wanted_alone(plan: &mut Plan<'_>, observed: &Observed<'_>, wanted: &Wanted<'_>) -> Result<(), Pending> {
    let rollout = observed.rollout;
    let is_update = wanted.hash != observed.status.stable_rs && wanted.revision == rollout.revision();
    if !is_update || !is_lacking(&rollout.metadata, &wanted.hash) {
        return Ok(());
    }
    let mut patch = Patch::of(Kind::Rollout, &rollout.metadata);
    keep_wanted(&mut patch, observed, wanted, None);
    let action = patch.into_action(format!("keep the template of revision {}", wanted.revision));
    plan.act_all(action.map(|it| it.optional()));
    plan.barrier()
}

/// For a stable version that another controller deployed, or whose annotation somebody has removed.
/// A spec that is held may have another template than the target's.
pub fn keep_stable(plan: &mut Plan<'_>, observed: &Observed<'_>, is_spec_held: bool) -> Result<(), Pending> {
    let rollout = &observed.rollout.metadata;
    let lacks =
        |stable: &&Version<'_>| (is_spec_held || !observed.is_target(stable)) && is_lacking(rollout, stable.hash);
    let Some(stable) = observed.stable.filter(lacks) else { return Ok(()) };
    let Ok(live) = plan.read(Request::get(stable.key()))? else { return Ok(()) };
    let mut patch = Patch::of(Kind::Rollout, rollout);
    let (key, text) = Blueprint::of_live(stable, live).as_annotation(stable.hash);
    patch.annotate(&key, Some(&text));
    plan.act_all(patch.into_action(format!("keep the template of {}", stable.key())).map(|it| it.optional()));
    plan.barrier()
}
