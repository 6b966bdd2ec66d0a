//! The two things that decide what a new pod gets: the workload's update strategy, and its template.

use std::collections::BTreeSet;

use tidegate_api::in_place::{UpdateStrategy, Withheld};
use tidegate_api::kind::Kind;
use tidegate_api::names::WITHHELD;
use tidegate_api::summary::ControllerRevision;
use tidegate_api::template::PodTemplate;

use crate::action::Event;
use crate::history_limit;
use crate::patch::Patch;
use crate::plan::{Pending, Plan};
use crate::rollout::model::{InPlace, Observed};

#[derive(Clone, Copy, PartialEq)]
pub enum Template {
    Users,
    Stable,
}

pub fn set_strategy(patch: &mut Patch<'_>, it: &InPlace<'_>, strategy: UpdateStrategy) {
    patch.test("/metadata/generation", it.workload.metadata.generation);
    if it.rolling.strategy != strategy {
        // A pod that has been lost since the pods were read shows in the workload's status.
        if strategy != UpdateStrategy::held(it.kind) {
            patch.test_unchanged();
        }
        patch.add("/spec/updateStrategy", strategy.to_value());
    }
}

/// Lets no further pod be replaced.
pub fn close(plan: &mut Plan<'_>, it: &InPlace<'_>) -> Result<(), Pending> {
    let mut patch = Patch::of(it.kind, &it.workload.metadata);
    set_strategy(&mut patch, it, UpdateStrategy::held(it.kind));
    plan.act_all(patch.into_action(format!("hold {}", it.key())));
    plan.barrier()
}

/// The version that this puts into the workload.
pub fn version<'a>(observed: &Observed<'_>, it: &InPlace<'a>, template: Template) -> Option<&'a ControllerRevision> {
    // Until Kubernetes has recorded the user's template, it could not be put back.
    let wanted = it.written.and(it.wanted())?;
    Some(it.revisions.named(&observed.status.stable_rs).filter(|_| template == Template::Stable).unwrap_or(wanted))
}

/// Returns whether Kubernetes acts on both.
pub fn apply(
    plan: &mut Plan<'_>,
    observed: &Observed<'_>,
    it: &InPlace<'_>,
    template: Template,
    strategy: UpdateStrategy,
) -> Result<bool, Pending> {
    let mut patch = Patch::of(it.kind, &it.workload.metadata);
    set_strategy(&mut patch, it, strategy);
    let (key, mut event) = (it.key(), None);
    let mut purpose = match strategy {
        _ if strategy == UpdateStrategy::held(it.kind) => format!("hold {key}"),
        UpdateStrategy::Partition(index) => format!("move the partition of {key} to {index}"),
        _ => format!("let {key} replace a pod out of turn"),
    };
    let mut is_written = true;
    if let Some((chosen, wanted)) = version(observed, it, template).zip(it.wanted()) {
        is_written = it.written.is_some_and(|written| std::ptr::eq(written, chosen));
        let applied = is_written.then_some(it.rolling.applied.as_str());
        let note =
            Withheld { wanted: wanted.hash(), written: chosen.hash(), last_applied: &it.rolling.last_applied, applied };
        note_withheld(&mut patch, it, &note);
        if !is_written {
            purpose = format!("put the template of revision {} into {key}", chosen.revision());
            event = Some(write_template(&mut patch, it, &chosen.template, &note));
        }
    }
    plan.act_all(
        patch.into_action(purpose).map(|action| event.into_iter().fold(action, |it, event| it.with_event(event))),
    );
    plan.barrier()?;
    Ok(is_written && it.rolling.strategy == strategy && it.rolling.is_observed)
}

/// Notes whether the user's template is withheld, and keeps it in the workload's history for as long.
pub fn note_withheld(patch: &mut Patch<'_>, it: &InPlace<'_>, note: &Withheld<'_>) {
    patch.annotate(WITHHELD, (note.wanted != note.written).then(|| note.to_string()).as_deref());
    if note.wanted == note.written {
        history_limit::restore(patch, it.workload);
    } else if it.kind == Kind::DaemonSet {
        let with_pods = it.pods.iter().flatten().map(|placed| placed.hash);
        let kept: BTreeSet<&str> = with_pods.chain([note.wanted]).filter(|hash| *hash != note.written).collect();
        history_limit::raise(patch, it.workload, kept.len().try_into().unwrap_or(i32::MAX));
    }
}

/// Returns the event that announces it.
pub fn write_template(patch: &mut Patch<'_>, it: &InPlace<'_>, template: &PodTemplate, note: &Withheld<'_>) -> Event {
    // An apply of the template that is there changes no generation.
    patch.test_unchanged().replace("/spec/template", template.as_written());
    match note.wanted == note.written {
        true => Event::normal("TemplateRestored", format!("{} has its own template again", it.key())),
        false => Event::normal("TemplateWithheld", format!("{} has the stable template in place of its own", it.key())),
    }
}
