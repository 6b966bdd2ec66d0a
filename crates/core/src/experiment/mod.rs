//! Experiments: short-lived ReplicaSets, their Services, and the analyses that compare them.
//!
//! The stored status leads and the objects follow: a run is named there before it is created, and nothing is taken down
//! before the verdict is there. So a lost write can neither start a second run nor change a verdict.

mod arguments;
mod conditions;
mod pods;
mod runs;
mod service;
mod sides;
mod step;
mod templates;
#[cfg(test)]
mod tests;
mod traffic;
mod verdict;

use tidegate_api::analysis::AnalysisRun;
use tidegate_api::experiment::{Experiment, ExperimentStatus};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::meta::Meta;
use tidegate_api::summary::{ReplicaSet, Service};
use tidegate_api::time::Time;
use tidegate_api::{names, validation};

pub use self::arguments::fill_before_start;
pub use self::step::spec_for_step;
use crate::plan::{Pending, Plan};
use crate::view::View;
use crate::{patch, size};

const MOST_FAULTS_SHOWN: usize = 5;

pub fn decide(plan: &mut Plan<'_>, experiment: &Experiment) -> Result<(), Pending> {
    if experiment.metadata.is_being_deleted() {
        return Ok(());
    }
    // It is woken once what it owns can be listed.
    let Ok(state) = State::of(plan.view, experiment) else { return Ok(()) };
    pods::provide(plan, &state);
    pods::retire(plan, &state);
    runs::cancel_unwanted(plan, &state);
    plan.barrier()?;
    runs::start(plan, &state);
    plan.barrier()?;

    let (old, now) = (&experiment.status, plan.view.now.stored());
    let mut status = ExperimentStatus { template_statuses: templates::assess(plan, &state), ..old.clone() };
    if state.may_advance() && templates::all_running(&status) {
        status.available_at.get_or_insert(now);
    }
    status.analysis_runs = runs::assess(plan, &state, status.available_at)?;
    if !old.phase.is_finished() {
        (status.phase, status.message) = verdict::judge(plan, &state, &status);
    }
    if status.phase.is_finished() {
        templates::conclude(&mut status, now);
    }
    shorten_messages(&mut status);
    conditions::update(&state, &mut status, now);

    let mut write = patch::status_action(Kind::Experiment, &experiment.metadata, old, &status);
    if let Some(write) = &mut write {
        write.events = conditions::events(old, &status);
    }
    plan.finish_with(write);
    Ok(())
}

/// With the limit on templates and analyses, this keeps the status under 512 KiB.
fn shorten_messages(ExperimentStatus { message, template_statuses, analysis_runs, .. }: &mut ExperimentStatus) {
    let of_templates = template_statuses.iter_mut().map(|template| &mut template.message);
    let messages = of_templates.chain(analysis_runs.iter_mut().map(|run| &mut run.message)).chain([message]);
    messages.for_each(|message| size::shorten(message, size::MAX_MESSAGE_BYTES));
}

/// An Experiment and what it owns.
struct State<'a> {
    experiment: &'a Experiment,
    replica_sets: Vec<&'a ReplicaSet>,
    services: Vec<&'a Service>,
    runs: Vec<&'a AnalysisRun>,
    /// What is wrong with the spec. It withholds creation and success, never the ending.
    invalid: Option<String>,
}

impl<'a> State<'a> {
    fn of(view: View<'a>, experiment: &'a Experiment) -> Result<Self, String> {
        let errors = validation::validate_experiment(experiment);
        let more = errors.len().checked_sub(MOST_FAULTS_SHOWN).filter(|more| *more > 0);
        let shown = errors.iter().take(MOST_FAULTS_SHOWN).map(ToString::to_string);
        let errors: Vec<String> = shown.chain(more.map(|more| format!("and {more} more"))).collect();
        Ok(Self {
            experiment,
            replica_sets: view.controlled_by(Kind::ReplicaSet, &experiment.metadata)?,
            services: view.controlled_by(Kind::Service, &experiment.metadata)?,
            runs: view.controlled_by(Kind::AnalysisRun, &experiment.metadata)?,
            invalid: (!errors.is_empty()).then(|| size::message(errors.join("; "))),
        })
    }

    fn is_over(&self) -> bool {
        self.experiment.status.phase.is_finished() || self.experiment.spec.terminate
    }

    fn may_advance(&self) -> bool {
        !self.is_over() && self.invalid.is_none()
    }

    fn replica_set(&self, template: &str) -> Option<&'a ReplicaSet> {
        self.replica_sets.iter().copied().find(|set| template_of(&set.metadata) == template)
    }

    /// The name of a template's ReplicaSet or an analysis's first run.
    fn name_for(&self, part: &str) -> String {
        crate::naming::stem(&format!("{}-{part}", self.experiment.metadata.name))
    }

    fn key(&self, kind: Kind, name: &str) -> Key {
        Key::new(kind, &self.experiment.metadata.namespace, name)
    }

    fn progress_deadline(&self, since: Time) -> Time {
        since.plus_seconds(self.experiment.spec.progress_deadline_seconds().into())
    }

    fn owned(&self, name: &str) -> Meta {
        let owner = &self.experiment.metadata;
        let owner_references = owner.as_sole_owner(Kind::Experiment);
        Meta { name: name.to_owned(), namespace: owner.namespace.clone(), owner_references, ..Meta::default() }
    }

    fn owned_by_template(&self, name: &str, template: &str) -> Meta {
        let mut metadata = self.owned(name);
        metadata.annotations.insert(names::EXPERIMENT_NAME.into(), self.experiment.metadata.name.clone());
        metadata.annotations.insert(names::EXPERIMENT_TEMPLATE_NAME.into(), template.into());
        metadata
    }
}

fn template_of(metadata: &Meta) -> &str {
    metadata.annotation(names::EXPERIMENT_TEMPLATE_NAME).unwrap_or_default()
}

/// Why something that the Experiment needs is not there.
enum Obstacle {
    /// It may go away, so it is waited out until the progress deadline.
    Passing(String),
    Lasting(String),
}

impl Obstacle {
    /// The write to this object that failed in this pass.
    fn of_write(view: View<'_>, key: &Key) -> Option<Self> {
        let (write, failure) = view.failed_writes().find(|(write, _)| write.request.key == *key)?;
        let message = format!("cannot {}: {failure}", write.reason);
        // A patch whose test fails is answered with 422 too, and only means that the cache is behind.
        let is_refused =
            matches!(write.request.verb, crate::action::Verb::Create(_)) && matches!(failure.code, 400 | 422);
        Some(if is_refused { Self::Lasting(message) } else { Self::Passing(message) })
    }
}
