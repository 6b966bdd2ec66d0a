//! While a DaemonSet has the stable template, the user's is only in its history. Kubernetes counts the versions with
//! pods against that history's limit, and would trim the user's once they fill it.

use tidegate_api::names::HISTORY_LIMIT;
use tidegate_api::summary::Workload;

use crate::patch::Patch;

const FIELD: &str = "/spec/revisionHistoryLimit";

/// The workload's own limit, unless somebody has set another since it was raised.
fn own(workload: &Workload, present: i32) -> Option<i32> {
    let (own, raised) = workload.metadata.annotation(HISTORY_LIMIT)?.split_once(' ')?;
    own.parse().ok().filter(|_| raised.parse() == Ok(present))
}

pub fn raise(patch: &mut Patch<'_>, workload: &Workload, needed: i32) {
    if let Some(present) = workload.rolling.as_ref().map(|it| it.history_limit).filter(|it| *it < needed) {
        let note = format!("{} {needed}", own(workload, present).unwrap_or(present));
        patch.add(FIELD, needed).annotate(HISTORY_LIMIT, Some(&note));
    }
}

pub fn restore(patch: &mut Patch<'_>, workload: &Workload) {
    if let Some(own) = workload.rolling.as_ref().and_then(|it| own(workload, it.history_limit)) {
        patch.add(FIELD, own);
    }
    patch.annotate(HISTORY_LIMIT, None);
}
