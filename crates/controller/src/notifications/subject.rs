//! From what is known of a Rollout to what triggers and templates see.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::time::SystemTime;

use serde::Serialize;
use serde_json::Value;
use tidegate_api::analysis::AnalysisRun;
use tidegate_api::kind::Kind;
use tidegate_api::names::{HASH_LABEL, REVISION};
use tidegate_api::summary::{Pod, Workload};
use tidegate_notify::Subject;
use tidegate_operations::explain::{Explanation, Facts, Kubectl};

pub fn subject(facts: &Facts, workload: Option<&Workload>) -> Subject {
    let Facts { rollout, runs, .. } = facts;
    let mut resolved = Cow::Borrowed(rollout);
    if let Some(Workload { template, selector, .. }) = workload.cloned() {
        let spec = &mut resolved.to_mut().spec;
        (spec.template, spec.selector) = (template, spec.selector.take().or(selector));
    }
    let is_present = |run: &&AnalysisRun| {
        run.metadata.label(HASH_LABEL) == Some(rollout.status.current_pod_hash.as_str())
            && run.metadata.annotation(REVISION) == rollout.metadata.annotation(REVISION)
    };
    let mut runs: Vec<_> = runs.iter().filter(is_present).collect();
    runs.sort_by_key(|run| Reverse(run.metadata.creation_timestamp));
    let cause = |pods: &[Pod]| {
        let facts = Facts { template: resolved.spec.template.clone(), pods: pods.to_vec(), ..facts.clone() };
        Explanation::of(&facts, &Kubectl::new(&[], &rollout.metadata), SystemTime::now().into()).cause()
    };
    Subject {
        rollout: object(Kind::Rollout, &resolved),
        analysis_runs: runs.into_iter().map(|run| object(Kind::AnalysisRun, run)).collect(),
        cause: cause(&[]),
        cause_with_pods: (!facts.pods.is_empty()).then(|| cause(&facts.pods)),
    }
}

fn object(kind: Kind, content: &impl Serialize) -> Value {
    let mut object = serde_json::to_value(content).unwrap_or_default();
    (object["apiVersion"], object["kind"]) = (kind.resource().api_version().into(), kind.name().into());
    // Go always writes a status, so conditions look into it without asking.
    object["status"] = Some(object["status"].take()).filter(Value::is_object).unwrap_or(serde_json::json!({}));
    object
}
