//! The record of one attempt.

use crate::digest;
use crate::meta::Meta;
use crate::time::Time;
use crate::wire::{records, words};

const LONGEST_LABEL: usize = 63;

records! {
    pub struct Release {
        pub metadata: Meta,
        /// What was to be released.
        pub spec: ReleaseSpec [required],
        /// What happened. It is written when the attempt first waits for an approval, and when it ends.
        pub status: ReleaseStatus,
    }

    pub struct ReleaseSpec {
        /// The Rollout's name.
        pub rollout: String [required],
        /// The revision that was tried.
        pub revision: i64 [required],
        /// Its pod template hash.
        pub pod_template_hash: String,
        /// FirstDeploy, Update, Retry, Rollback, or Resumed for an attempt that began before its record.
        pub trigger: Trigger,
        /// When the attempt began.
        pub started_at: Time [required],
        /// Each container's image, as NAME=IMAGE.
        pub images: Vec<String>,
        /// The copy that stands for each versioned ConfigMap or Secret, as SOURCE=COPY.
        pub configuration: Vec<String>,
        /// How its configuration differs from that of the stable version.
        pub config_changes: Vec<String>,
        /// The revision that was stable.
        pub previous_revision: Option<i64>,
        /// The Rollout's annotation kubernetes.io/change-cause.
        pub change_cause: String,
        /// Who changed the pod template.
        pub author: Option<Person>,
        /// Set by the admission policy tidegate-names. Without it, whoever may edit the Rollout could have written the user names here.
        pub names_verified: bool,
    }

    pub struct ReleaseStatus {
        /// Promoted, Aborted, Superseded, RolledBack or Interrupted. It is absent while the attempt lasts.
        pub outcome: ReleaseOutcome,
        /// When it ended.
        pub finished_at: Option<Time>,
        /// What happened, oldest first.
        pub events: Vec<Entry>,
        /// How many events after the tenth were left out for lack of room.
        pub omitted_events: i32,
    }

    pub struct Person {
        /// As the API server knew them.
        pub user: String,
        /// The name that their tool gave itself. It is all that is known without a user.
        pub field_manager: String,
    }

    pub struct Entry {
        /// When the controller saw it.
        pub at: Time [required],
        /// Step, Gate, Command, Skipped, Waited, Approved, Overridden or Ended.
        pub type_: EntryKind [required],
        /// What happened.
        pub message: String,
        /// The run, Experiment, Approval or policy, as Kind/name.
        pub object: String,
        /// A gate's phase, or the reason of a wait.
        pub result: String,
        /// Who did it.
        pub by: Option<Person>,
        /// The steps that were skipped, counted from 1.
        pub steps: Vec<i32>,
        /// What a gate measured.
        pub metrics: Vec<Evidence>,
    }

    pub struct Evidence {
        /// The metric's name.
        pub name: String [required],
        /// Its verdict.
        pub phase: String,
        /// What it was judged by.
        pub condition: String,
        /// The latest values of measurements that agree with the verdict, oldest first.
        pub values: Vec<String>,
        /// What the last of them said.
        pub message: String,
    }
}

words! {
    pub enum Trigger {
        FirstDeploy,
        Update,
        Retry,
        Rollback,
        Resumed,
    }
}

words! {
    /// `Interrupted` is for a Rollout that was deleted, or lost its status.
    pub enum ReleaseOutcome {
        Promoted,
        Aborted,
        Superseded,
        RolledBack,
        Interrupted,
    }
}

words! {
    pub enum EntryKind {
        Step,
        Gate,
        Command,
        Skipped,
        Waited,
        Approved,
        Overridden,
        Ended,
    }
}

impl Release {
    pub fn is_finished(&self) -> bool {
        self.status.outcome != ReleaseOutcome::Unset
    }

    /// Says how well a person is known. An approver's name is checked by a policy of its own.
    pub fn describe(&self, person: Option<&Person>) -> String {
        match person {
            Some(Person { user, .. }) if !user.is_empty() && self.spec.names_verified => user.clone(),
            Some(Person { user, .. }) if !user.is_empty() => format!("{user} (not verified)"),
            Some(Person { field_manager, .. }) if !field_manager.is_empty() => {
                format!("{field_manager} (field manager)")
            }
            _ => "unknown".to_owned(),
        }
    }
}

/// The value of a Release's label `tidegate/rollout`.
pub fn rollout_label(name: &str) -> String {
    if name.len() <= LONGEST_LABEL { name.to_owned() } else { digest::of(name) }
}
