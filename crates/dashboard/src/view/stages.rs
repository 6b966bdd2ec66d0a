//! The course of an update: a canary's steps, or what a blue-green strategy amounts to.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;
use tidegate_api::analysis::AnalysisPhase;
use tidegate_api::delivery::Release;
use tidegate_api::meta::Meta;
use tidegate_api::names::{ROLLOUT_TYPE, ROLLOUT_TYPE_POST_PROMOTION, ROLLOUT_TYPE_PRE_PROMOTION, STEP_INDEX};
use tidegate_api::rollout::{BlueGreenStrategy, CanaryStep, CanaryStrategy, RolloutAnalysis, StepKind};
use tidegate_core::cancel::was_cancelled;
use tidegate_operations::explain::{Facts, span};

#[derive(Serialize)]
pub struct Stage {
    label: String,
    detail: String,
    state: &'static str,
}

/// A label and a detail.
type Words = (String, String);

/// `release` is the record of the latest attempt. A stage is `done` only where something shows it.
pub fn of(facts: &Facts, release: Option<&Release>) -> Vec<Stage> {
    let (strategy, status) = (&facts.rollout.spec.strategy, &facts.rollout.status);
    let (course, at) = match (&strategy.blue_green, &strategy.canary) {
        (Some(blue_green), _) => blue_green_course(facts, blue_green),
        (_, Some(canary)) => canary_course(facts, canary),
        _ => return Vec::new(),
    };
    let is_under_way = facts.is_updating() && !status.abort;
    // An abort forgets how far the update came, and at rest the index is at the end even if no step has run.
    let failed = course.iter().position(|(_, gate)| *gate == Gate::Failed).filter(|_| status.abort);
    let passed = if is_under_way { at.unwrap_or(usize::MAX) } else { failed.unwrap_or(0) };
    let entries = release.iter().flat_map(|release| &release.status.events);
    let skipped: BTreeSet<_> = entries.flat_map(|entry| &entry.steps).flat_map(|step| usize::try_from(*step)).collect();
    let stage = |(index, ((label, detail), gate)): (usize, (Words, Gate))| {
        let is_waived = is_under_way && status.promote_full && gate != Gate::Passed && index >= passed;
        let state = match gate {
            _ if skipped.contains(&(index + 1)) && gate != Gate::Passed => "skipped",
            _ if is_waived && (strategy.canary.is_some() || gate != Gate::None) => "skipped",
            _ if is_under_way && index == passed => "current",
            _ if is_under_way && index > passed => "ahead",
            Gate::Passed => "done",
            Gate::Failed => "failed",
            Gate::Unfinished if !status.abort => "skipped",
            Gate::None if index < passed => "done",
            Gate::None | Gate::Unfinished | Gate::Unknown => "ahead",
        };
        Stage { label, detail, state }
    };
    course.into_iter().enumerate().map(stage).collect()
}

/// What a stage's latest run or Experiment of this revision says.
#[derive(Clone, Copy, PartialEq)]
enum Gate {
    /// The stage has none.
    None,
    /// None was found.
    Unknown,
    Passed,
    Failed,
    Unfinished,
}

impl Gate {
    fn of(facts: &Facts, is_its: impl Fn(&Meta) -> bool) -> Self {
        let runs = facts.runs.iter().map(|run| (&run.metadata, run.status.phase));
        let all = runs.chain(facts.experiments.iter().map(|each| (&each.metadata, each.status.phase)));
        match all.filter(|(it, _)| is_its(it)).max_by_key(|(it, _)| (it.creation_timestamp, it.version())) {
            None => Self::Unknown,
            Some((metadata, _)) if was_cancelled(metadata) => Self::Unfinished,
            Some((_, AnalysisPhase::Successful)) => Self::Passed,
            Some((_, AnalysisPhase::Failed | AnalysisPhase::Error)) => Self::Failed,
            Some(_) => Self::Unfinished,
        }
    }
}

fn canary_course(facts: &Facts, canary: &CanaryStrategy) -> (Vec<(Words, Gate)>, Option<usize>) {
    let stage = |(index, step): (usize, &CanaryStep)| {
        let is_gate = step.analysis.is_some() || step.experiment.is_some();
        // An Experiment has its step in its name alone.
        let infix = format!("-{}-{}-", facts.rollout.status.current_pod_hash, facts.rollout.revision());
        let is_its = |run: &Meta| {
            let in_name = run.name.rsplit_once(&infix).and_then(|(_, rest)| rest.split('-').next());
            run.label(STEP_INDEX).or(in_name) == Some(&index.to_string())
        };
        (step_words(step, canary), if is_gate { Gate::of(facts, is_its) } else { Gate::None })
    };
    (canary.steps.iter().enumerate().map(stage).collect(), facts.step().map(|(index, _)| index))
}

fn plain(label: impl Into<String>) -> Words {
    (label.into(), String::new())
}

fn step_words(step: &CanaryStep, canary: &CanaryStrategy) -> Words {
    let Some(kind) = step.kinds().next() else { return plain(step.to_string()) };
    match kind {
        StepKind::SetWeight(weight) => {
            let whole = if canary.traffic_routing.is_some() { "traffic" } else { "pods" };
            plain(match canary.max_weight() {
                100 => format!("{weight}% of {whole}"),
                most => format!("{weight}/{most} of {whole}"),
            })
        }
        StepKind::Pause(pause) => pause.duration().map_or_else(|_| plain(step.to_string()), pause_words),
        StepKind::Experiment(experiment) => {
            let names: Vec<_> = experiment.templates.iter().map(|template| template.name.as_str()).collect();
            ("Experiment".to_owned(), names.join(", "))
        }
        StepKind::Analysis(analysis) => analysis_words("Analysis", analysis),
        StepKind::HeaderRoute(route) => ("Header route".to_owned(), route.name.clone()),
        StepKind::MirrorRoute(route) => ("Mirror route".to_owned(), route.name.clone()),
        StepKind::Scale(_) => ("Scale the canary".to_owned(), step.to_string()),
        StepKind::Plugin(_) => plain(step.to_string()),
    }
}

fn pause_words(length: Option<Duration>) -> Words {
    plain(length.map_or("Pause until promoted".to_owned(), |length| format!("Pause for {}", span(length))))
}

fn analysis_words(label: &str, analysis: &RolloutAnalysis) -> Words {
    let names: Vec<_> = analysis.templates.iter().map(|template| template.template_name.as_str()).collect();
    (label.to_owned(), names.join(", "))
}

/// With the first stage that is not over.
fn blue_green_course(facts: &Facts, strategy: &BlueGreenStrategy) -> (Vec<(Words, Gate)>, Option<usize>) {
    let status = &facts.rollout.status;
    let (target, before) = (&status.current_pod_hash, status.blue_green.pre_promotion_analysis_run_status.as_ref());
    let is_switched = status.blue_green.active_selector == *target;
    let is_paused = !status.pause_conditions.is_empty();
    let is_approved = is_switched || status.blue_green.scale_up_preview_check_point;
    let mut sets = facts.replica_sets.iter();
    let is_up = sets.any(|set| set.hash() == target && set.size > 0 && set.status.available_replicas >= set.size);

    let start = ("Start the new version".to_owned(), strategy.preview_service.clone());
    let gate = |type_| Gate::of(facts, |run| run.label(ROLLOUT_TYPE) == Some(type_));
    let mut stages = vec![(start, Gate::None, is_up || is_approved || is_paused || before.is_some())];
    if let Some(analysis) = &strategy.pre_promotion_analysis {
        let has_passed = before.is_some_and(|run| run.status == AnalysisPhase::Successful);
        stages.push((
            analysis_words("Analysis before the switch", analysis),
            if has_passed { Gate::Passed } else { gate(ROLLOUT_TYPE_PRE_PROMOTION) },
            has_passed || is_approved,
        ));
    }
    let seconds = u64::try_from(strategy.auto_promotion_seconds).unwrap_or(0);
    if !strategy.auto_promotion_enabled() || seconds > 0 {
        let length = strategy.auto_promotion_enabled().then(|| Duration::from_secs(seconds));
        stages.push((pause_words(length), Gate::None, is_approved || status.controller_pause && !is_paused));
    }
    stages.push((("Switch traffic".to_owned(), strategy.active_service.clone()), Gate::None, is_switched));
    if let Some(analysis) = &strategy.post_promotion_analysis {
        stages.push((analysis_words("Analysis after the switch", analysis), gate(ROLLOUT_TYPE_POST_PROMOTION), false));
    }
    let at = stages.iter().position(|(.., is_over)| !is_over);
    (stages.into_iter().map(|(words, gate, _)| (words, gate)).collect(), at)
}
