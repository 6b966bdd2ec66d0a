//! The controller's part in `tidegate/compare` and `tidegate/pods`: their limits, and which pods they are about.

use serde::Deserialize;
use serde_json::Value;
use tidegate_api::analysis::{AnalysisPhase, AnalysisRunSpec, Comparison, Metric, MetricResult, OnUndecided, Queries};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::meta::Meta;
use tidegate_api::names::{REVISION_HASH_LABEL, REVISION_HISTORY};
use tidegate_api::summary::{ControllerRevision, Pod, ReplicaSet};
use tidegate_api::validation::FieldError;

use super::arguments::has_placeholder;
use super::limits::{Limits, Undecided};
use super::measuring::Obstacle;
use super::provider;
use crate::action::Request;
use crate::call::Compared;
use crate::plan::Plan;

/// Enough for the dashboard to draw a run with the default deadline.
pub(super) const RETENTION: usize = 32;
/// The first point begins at a multiple of the interval, and is complete a little after its end.
const EXTRA_LOOKS: u64 = 2;

/// What a run keeps of a comparison's settings.
#[derive(Clone, Default)]
pub struct Sides {
    pub canary: String,
    pub stable: String,
    pub is_of_pods: bool,
    /// One slow pod looks like a slow version.
    pub is_of_values: bool,
    pub is_summed: bool,
    /// How many of the run's metrics share the chance of a false alarm.
    pub among: usize,
}

/// The versions of a run that is about to be created.
pub struct Binding<'a> {
    /// The names of their ReplicaSets, or `ControllerRevision/NAME`.
    pub canary: &'a str,
    pub stable: &'a str,
    pub is_stable_idle: bool,
    /// Nothing waits for the run's end, so it may go on after a pass.
    pub is_watched: bool,
}

/// Fills in what the run's comparisons leave open. `resolve` may replace a name that they have.
pub fn bind(spec: &mut AnalysisRunSpec, binding: &Binding<'_>, resolve: impl Fn(&str) -> Option<String>) {
    for metric in spec.metrics.make_mut() {
        let Some((name, _)) = metric.provider.comparison() else { continue };
        let Some(Value::Object(settings)) = metric.provider.plugin.get_mut(name) else { continue };
        for (side, default) in [("canary", binding.canary), ("stable", binding.stable)] {
            let set = settings.entry(side).or_insert(default.into());
            if let Some(resolved) = set.as_str().and_then(&resolve) {
                *set = resolved.into();
            }
        }
        if binding.is_stable_idle && name != tidegate_api::analysis::PODS_PLUGIN {
            settings.entry("baseline").or_insert("Before".into());
        }
        if binding.is_watched {
            settings.entry("watch").or_insert(true.into());
        }
    }
}

/// `None` for any other kind of metric.
pub(super) fn check(metric: &Metric) -> Result<Option<(Limits, Sides)>, FieldError> {
    let Some((name, settings)) = metric.provider.comparison() else { return Ok(None) };
    let numbers = [
        ("count", &metric.count),
        ("failureLimit", &metric.failure_limit),
        ("inconclusiveLimit", &metric.inconclusive_limit),
        ("consecutiveSuccessLimit", &metric.consecutive_success_limit),
    ];
    let conditions = [("successCondition", &metric.success_condition), ("failureCondition", &metric.failure_condition)];
    let mut set = numbers
        .map(|(field, it)| (field, it.is_some()))
        .into_iter()
        .chain(conditions.map(|(field, it)| (field, !it.is_empty())));
    if let Some((field, _)) = set.find(|(_, is_set)| *is_set) {
        let message = format!("{field} does not apply to {name}, which judges for itself until its deadline");
        return Err(FieldError::invalid(field, message, format!("remove {field}")));
    }
    let plain = Limits::of(metric)?;
    let comparison = match Comparison::of(metric).transpose() {
        Ok(comparison) => comparison.unwrap_or_default(),
        // It is checked again when its arguments have values.
        Err(_) if has_open_setting(settings) => {
            return Ok(Some((Limits { count: Some(1), ..plain }, Sides::default())));
        }
        Err(problem) => {
            return Err(FieldError::invalid(
                "provider.plugin",
                problem,
                "correct its settings; docs/judge.md lists them",
            ));
        }
    };
    provider::check_authentication(&comparison.prometheus.authentication)
        .map_err(|fault| fault.at("provider.plugin").prefixed(format_args!("{name}: prometheus.")))?;
    let looks = comparison.deadline().as_secs().div_ceil(comparison.interval.as_secs()).saturating_add(EXTRA_LOOKS);
    let looks = i32::try_from(looks).unwrap_or(i32::MAX);
    let phase =
        if comparison.on_undecided == OnUndecided::Abort { AnalysisPhase::Failed } else { AnalysisPhase::Inconclusive };
    let limits = Limits {
        count: (!comparison.watch).then_some(looks),
        interval: comparison.interval,
        undecided: Some(Undecided { looks, phase }),
        ..plain
    };
    let sides = Sides {
        is_of_pods: comparison.is_of_pods,
        is_of_values: comparison.queries().is_ok_and(|queries| !matches!(queries, Queries::Errors { .. })),
        is_summed: comparison.summed.is_some(),
        canary: comparison.canary,
        stable: comparison.stable,
        among: 1,
    };
    Ok(Some((limits, sides)))
}

fn has_open_setting(settings: &Value) -> bool {
    settings.as_object().into_iter().flatten().any(|(_, value)| value.as_str().is_some_and(has_placeholder))
}

/// Pods are not watched, so they are listed for each look.
pub(super) fn observe(
    plan: &mut Plan<'_>,
    namespace: &str,
    sides: &Sides,
    result: &MetricResult,
) -> Result<Compared, Obstacle> {
    let earlier = result.measurements.iter().rfind(|it| !it.metadata.is_empty()).map(|it| it.metadata.clone());
    let compared = Compared { earlier: earlier.unwrap_or_default(), among: sides.among, ..Compared::default() };
    if let [Some(canary), Some(stable)] =
        [&sides.canary, &sides.stable].map(|it| it.strip_prefix("ControllerRevision/"))
    {
        let ((canary, revision), (stable, _)) =
            (in_place(plan, namespace, canary)?, in_place(plan, namespace, stable)?);
        // One that has been deployed before is older than this update.
        let first_pod = canary.iter().filter_map(|pod| pod.metadata.creation_timestamp).min();
        let since =
            first_pod.filter(|_| revision.annotation(REVISION_HISTORY).is_some()).or(revision.creation_timestamp);
        let in_place = revision.controller().map(|workload| (workload.name.clone(), since.unwrap_or_default()));
        return Ok(Compared { canary, stable, in_place, ..compared });
    }
    let mut pods_of = |name: &str| {
        let key = Key::new(Kind::ReplicaSet, namespace, name);
        let Some(set) = plan.view.get::<ReplicaSet>(&key).map_err(Obstacle::Error)?.filter(|_| !sides.is_summed) else {
            return Ok(Vec::new());
        };
        list_pods(plan, &key, &set.selector, &set.metadata.uid)
    };
    // Series tell stable's pods by their names, unless those are cut short.
    let needs_stable = sides.is_of_pods || Compared::pod_prefix(&sides.stable).is_none();
    let (canary, stable) = (pods_of(&sides.canary), if needs_stable { pods_of(&sides.stable) } else { Ok(Vec::new()) });
    Ok(Compared { canary: canary?, stable: stable?, ..compared })
}

/// A ControllerRevision's pods, and its metadata.
fn in_place<'a>(plan: &mut Plan<'a>, namespace: &str, name: &str) -> Result<(Vec<Pod>, &'a Meta), Obstacle> {
    let key = Key::new(Kind::ControllerRevision, namespace, name);
    let revision = plan.view.require::<ControllerRevision>(&key).map_err(Obstacle::Error)?;
    let Some(workload) = revision.metadata.controller() else { return Ok((Vec::new(), &revision.metadata)) };
    let label = if workload.kind == Kind::StatefulSet.name() { name } else { revision.hash() };
    Ok((list_pods(plan, &key, &format!("{REVISION_HASH_LABEL}={label}"), &workload.uid)?, &revision.metadata))
}

fn list_pods(plan: &mut Plan<'_>, of: &Key, selector: &str, owner: &str) -> Result<Vec<Pod>, Obstacle> {
    let list = plan.read(Request::list(Kind::Pod, &of.namespace, selector))?;
    let list = list.map_err(|failure| Obstacle::of(failure, format!("cannot list the pods of {of}: {failure}")))?;
    let pods = list["items"].as_array().into_iter().flatten().flat_map(Pod::deserialize);
    Ok(pods.filter(|pod| pod.metadata.controller().is_some_and(|it| it.uid == owner)).collect())
}
