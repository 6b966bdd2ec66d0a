//! A StatefulSet or a DaemonSet gets its update strategy back when no Rollout names it any more.

use serde::Deserialize;
use tidegate_api::in_place::{self, Revisions};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::names::{FALLBACK, HELD_BY, ORIGINAL_STRATEGY, WITHHELD};
use tidegate_api::outcome::{Ending, Outcome};
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{ControllerRevision, Workload};

use crate::action::{Event, Request};
use crate::history_limit;
use crate::patch::Patch;
use crate::plan::{Pending, Plan};

pub fn holder(workload: &Workload) -> Option<&str> {
    workload.metadata.annotation(HELD_BY).filter(|holder| !holder.is_empty() && workload.rolling.is_some())
}

pub fn decide(plan: &mut Plan<'_>, kind: Kind, workload: &Workload) -> Result<(), Pending> {
    let Some(name) = holder(workload) else { return Ok(()) };
    let key = workload.metadata.key(kind);
    let rollout = Key::new(Kind::Rollout, &key.namespace, name);
    let names_it = |it: &Rollout| in_place::key_of(it).as_ref() == Some(&key);
    if !plan.view.get::<Rollout>(&rollout).is_ok_and(|cached| !cached.is_some_and(names_it)) {
        return Ok(());
    }
    // The cache may be behind, and it lacks the Rollouts of other instances.
    match plan.read(Request::get(rollout.clone()))? {
        Ok(live) if Rollout::deserialize(live).is_ok_and(|live| !names_it(&live)) => {}
        Err(failure) if failure.is_not_found() => {}
        _ => return Ok(()),
    }
    let Ok(revisions) = plan.view.controlled_by(Kind::ControllerRevision, &workload.metadata).map(Revisions::new)
    else {
        return Ok(());
    };

    let mut patch = Patch::of(kind, &workload.metadata);
    patch.test("/metadata/generation", workload.metadata.generation);
    patch.add("/spec/updateStrategy", in_place::original_strategy(workload));
    [HELD_BY, ORIGINAL_STRATEGY, WITHHELD].into_iter().for_each(|name| _ = patch.annotate(name, None));
    history_limit::restore(&mut patch, workload);
    let mut message = format!("{rollout} no longer names it, so it has its own update strategy again");
    let wanted = revisions.withheld(workload).or(workload.template.as_ref().and_then(|it| revisions.of_template(it)));
    let stable = wanted.and_then(|wanted| way_back(&revisions, wanted));
    if let Some(version) = stable.or(revisions.withheld(workload)) {
        patch.replace("/spec/template", version.template.as_written());
    }
    message.extend(stable.map(|_| ", and the stable template in place of the aborted one"));
    let event = Event { is_warning: stable.is_some(), ..Event::normal("WorkloadReleased", message) };
    plan.act_all(patch.into_action(format!("release {key}")).map(|action| action.with_event(event)));
    Ok(())
}

/// The version that was stable, if this one was aborted.
fn way_back<'a>(revisions: &Revisions<'a>, version: &ControllerRevision) -> Option<&'a ControllerRevision> {
    Outcome::of(&version.metadata).filter(|outcome| outcome.ending == Ending::Aborted)?;
    revisions.named(version.metadata.annotation(FALLBACK)?.split_once(':')?.0)
}
