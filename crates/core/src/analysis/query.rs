//! Measurements that a service outside the cluster answers. One under way is not in the status: after a restart it is
//! simply taken again.

use tidegate_api::analysis::{AnalysisRun, Measurement, MetricResult};

use super::checks::Check;
use super::measuring::{self, Obstacle};
use super::secrets;
use crate::call::{Answer, Query};
use crate::plan::Plan;

/// The uid keeps a reply from reaching a new run of the same name.
fn call_id(run: &AnalysisRun, result: &MetricResult) -> String {
    format!("{}/{}/{}", result.name, measuring::number(result), run.metadata.uid)
}

/// The next measurement, if its reply is in.
pub fn observe(plan: &mut Plan<'_>, run: &AnalysisRun, result: &MetricResult) -> Option<Measurement> {
    let call = plan.call(&call_id(run, result))?;
    let reply = call.reply.as_ref()?;
    let measurement = match &reply.answer {
        Ok(Answer::Measurement(measurement)) if measurement.phase.is_finished() => (**measurement).clone(),
        Ok(_) => measuring::error("the provider gave no verdict".into()),
        Err(problem) => measuring::error(problem.clone()),
    };
    Some(Measurement { started_at: Some(call.started_at), finished_at: Some(reply.at), ..measurement })
}

pub fn start(plan: &mut Plan<'_>, run: &AnalysisRun, check: &Check<'_>, result: &MetricResult) -> Result<(), Obstacle> {
    let id = call_id(run, result);
    if plan.view.source.call(&id).is_none() {
        let (metric, secrets) = secrets::fill_in(plan, run, check)?;
        plan.start_call(&id, Query::Measure { metric: Box::new(metric), secrets });
    }
    Ok(())
}
