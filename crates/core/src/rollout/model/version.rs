//! One pod template of a Rollout, whichever kind of object runs its pods.

use tidegate_api::config::Copies;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::meta::{Labels, Meta};
use tidegate_api::names::REVISION_HISTORY;
use tidegate_api::outcome::{Ending, Outcome};
use tidegate_api::rollout::PodTemplateMetadata;
use tidegate_api::summary::Condition;
use tidegate_api::time::Time;

pub struct Version<'a> {
    pub hash: &'a str,
    pub revision: i64,
    /// The revision that it had before it was deployed again.
    pub previous_revision: Option<i64>,
    /// Its first revision comes before its timestamp, which a restore from a backup resets.
    pub creation_order: (i64, Option<Time>),
    /// The object that runs its pods.
    pub kind: Kind,
    pub metadata: &'a Meta,

    /// The same for templates that mean the same.
    pub fingerprint: u64,
    pub selector: &'a str,
    pub pod_labels: &'a Labels,
    /// What its pods carry only while it has its present role.
    pub role_metadata: PodTemplateMetadata,
    pub relabelled: Relabelled,
    /// The version that its pods are kept away from.
    pub avoids: Option<&'a str>,
    pub min_ready_seconds: i32,
    /// What its pods read in place of the user's ConfigMaps and Secrets.
    pub copies: Copies,

    /// The pods that it is asked for.
    pub desired: i32,
    /// The pods that are available and sure to stay so.
    pub available: i32,
    pub reported: Counts,
    /// Whether `reported` is about the present `desired`.
    pub is_observed: bool,
    /// Why it cannot create or delete pods, such as a quota.
    pub failure: Option<&'a Condition>,
    pub record: Record<'a>,
}

/// How many of a version's running pods have its `role_metadata`.
#[derive(Clone, Copy, PartialEq)]
pub enum Relabelled {
    All,
    Half,
    Unknown,
}

/// As Kubernetes last counted them.
pub struct Counts {
    pub pods: i32,
    pub ready: i32,
    pub available: i32,
}

/// What is kept on the version itself, and so survives a lost status.
pub struct Record<'a> {
    pub outcome: Option<Outcome>,
    /// The version that was stable when it got its present revision.
    pub fallback: Option<&'a str>,
    /// Neither it nor an earlier version has been asked for a pod.
    pub never_had_pods: bool,
    /// It replaces a stable one that was deleted, and has yet to get all its pods.
    pub is_rebuilt: bool,
    pub scale_down_at: Option<Time>,
    /// `scale_down_at` is older than its revision, so it may have had traffic since.
    pub has_earlier_deadline: bool,
    /// When proxies can be trusted to have stopped using its last pods.
    pub drained_at: Option<Time>,
}

impl Version<'_> {
    pub fn key(&self) -> Key {
        self.metadata.key(self.kind)
    }

    /// Its earlier revisions, once it has this one.
    pub fn history_at(&self, revision: i64) -> Option<String> {
        history_at(self.metadata.annotation(REVISION_HISTORY), self.revision, revision)
    }

    /// Pods that may be available. Those beyond it can be removed without loss.
    pub fn possibly_available(&self) -> i32 {
        self.reported.available.min(self.desired)
    }

    /// Whether pods have yet to be created or deleted, which takes moments.
    pub fn is_resizing(&self) -> bool {
        !self.is_observed || self.reported.pods != self.desired
    }
}

/// A list of earlier revisions, once `next` has replaced `present`. Zero is no revision.
pub fn history_at(history: Option<&str>, present: i64, next: i64) -> Option<String> {
    let replaced = (present != next && present != 0).then(|| present.to_string());
    history.map(str::to_owned).into_iter().chain(replaced).reduce(|list, revision| format!("{list},{revision}"))
}

impl Record<'_> {
    /// The revision at which its update ended in this way, if that is the outcome on record.
    pub fn ended(&self, ending: Ending) -> Option<i64> {
        self.outcome.filter(|outcome| outcome.ending == ending).map(|outcome| outcome.revision)
    }
}
