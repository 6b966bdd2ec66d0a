//! Pods are not watched. They are read when a version's counts do not tell enough.

use serde::Deserialize;
use serde_json::Value;
use tidegate_api::kind::Kind;
use tidegate_api::summary::Pod;

use crate::action::Request;
use crate::plan::{Pending, Plan};
use crate::rollout::model::Version;

/// `None` if they cannot be read.
pub fn read(plan: &mut Plan<'_>, namespace: &str, selector: &str) -> Result<Option<Vec<Pod>>, Pending> {
    let list = plan.read(Request::list(Kind::Pod, namespace, selector))?.ok();
    Ok(list.map(decode))
}

fn decode(list: &Value) -> Vec<Pod> {
    list["items"].as_array().into_iter().flatten().flat_map(Pod::deserialize).collect()
}

/// Why a version's pods are not available, as one of them tells it.
pub fn problem(plan: &mut Plan<'_>, version: &Version<'_>) -> Result<Option<String>, Pending> {
    if version.reported.available >= version.desired.max(version.reported.pods) {
        return Ok(None);
    }
    let list = plan.look(Request::list(Kind::Pod, &version.metadata.namespace, version.selector))?;
    let pods = list.map(decode).unwrap_or_default();
    let mut own = pods.iter().filter(|pod| pod.metadata.is_controlled_by(version.metadata));
    // Between two crashes a container runs, and its state shows nothing.
    let has_crashed = |pod: &&Pod| pod.ready_since.is_none() && !pod.crashes.is_empty();
    let crashed = |pod: &Pod| format!("Pod {}: a container has crashed, and is starting again", pod.metadata.name);
    let of_pods = own.clone().find_map(Pod::problem).or_else(|| own.find(has_crashed).map(crashed));
    Ok(of_pods.or_else(|| version.failure.map(|failure| format!("{}: {}", version.key(), failure.message))))
}
