//! A StatefulSet or a DaemonSet with its pods, and what the other layers ask of it.

use tidegate_api::in_place::Revisions;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::summary::{ControllerRevision, Pod, Rolling, Workload};

use super::Version;

pub struct InPlace<'a> {
    pub kind: Kind,
    pub workload: &'a Workload,
    pub rolling: &'a Rolling,
    pub revisions: Revisions<'a>,
    /// The Rollout has yet to take it over.
    pub is_new: bool,
    /// The version in its template, once Kubernetes has recorded that.
    pub written: Option<&'a ControllerRevision>,
    /// The user's version, while the template holds the stable one in its place.
    pub withheld: Option<&'a ControllerRevision>,
    /// Its status tells all that there is to know, so its pods have not been read.
    pub is_at_rest: bool,
    /// `None` if they cannot be read.
    pub pods: Option<Vec<Placed<'a>>>,
}

/// A pod, and where it stands.
pub struct Placed<'a> {
    pub pod: Pod,
    /// Of its version, or empty if that is unknown.
    pub hash: &'a str,
    /// In a StatefulSet, counted from the first ordinal.
    pub index: Option<i32>,
    /// It is terminating, has been evicted in this pass, or is beyond the replicas.
    pub is_leaving: bool,
    /// It is leaving a DaemonSet, and its grace period has yet to end.
    pub is_stopping: bool,
    pub is_available: bool,
    /// It is not ready, and not merely starting.
    pub is_stuck: bool,
}

/// What is to happen to the pods next.
pub struct Replacement<'a> {
    /// The version that new pods are to have.
    pub to: &'a Version<'a>,
    /// It has fewer pods than it should.
    pub is_short: bool,
    /// There are pods to replace, now or once the budget allows.
    pub has_work: bool,
    /// Those that may go now, in order.
    pub pods: Vec<&'a Placed<'a>>,
    /// A pod that comes back as the target by itself is one too many.
    pub is_strict: bool,
    /// The update is aborted, or its failure is held.
    pub is_retreat: bool,
}

impl<'a> InPlace<'a> {
    pub fn key(&self) -> Key {
        self.workload.metadata.key(self.kind)
    }

    /// The version that the user asks for.
    pub fn wanted(&self) -> Option<&'a ControllerRevision> {
        self.withheld.or(self.written)
    }

    pub fn staying(&self) -> impl Iterator<Item = &Placed<'a>> + Clone {
        self.pods.iter().flatten().filter(|placed| !placed.is_leaving)
    }

    /// The places that are about to get a new pod.
    pub fn vacancies(&self) -> i32 {
        let staying = self.staying().count().try_into().unwrap_or(i32::MAX);
        if self.is_at_rest { 0 } else { self.rolling.size.saturating_sub(staying).max(0) }
    }
}
