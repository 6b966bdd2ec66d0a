//! What a Rollout waits for, and how that is stored in its `Waiting` condition.
//!
//! Argo Rollouts' CRDs keep only a condition's standard fields, so the details follow the text of the message:
//! `3 of 5 pods are available [object=ReplicaSet/web-abc until=2026-01-02T03:04:05Z step=1 mostAvailable=3]`.

use crate::rollout::RolloutStatus;
use crate::time::Time;

pub const CONDITION: &str = "Waiting";
/// The condition with what one pass tells the next.
pub const MEMORY: &str = "ControllerState";

/// Tidegate writes these two last. Argo Rollouts keeps them as they are, and puts whatever it changes at the end.
pub fn put_last(status: &mut RolloutStatus) {
    status.conditions.sort_by_key(|condition| [CONDITION, MEMORY].iter().position(|last| *last == condition.type_));
}

/// Whether another controller has written the status since the `Waiting` condition.
pub fn is_left_behind(status: &RolloutStatus) -> bool {
    let later = status.conditions.iter().skip_while(|condition| condition.type_ != CONDITION);
    later.skip(1).any(|condition| condition.type_ != MEMORY)
}

macro_rules! reasons {
    ($($(#[$doc:meta])* $variant:ident,)*) => {
        /// In order of importance: of several waits, the first is the one that is shown.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Reason {
            $($(#[$doc])* $variant,)*
        }

        impl Reason {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($variant),)*
                }
            }
        }
    };
}

reasons! {
    /// The API server refused or did not answer a request that the next move needs.
    RequestFailed,
    /// A Service or subset would select no pods, because of a label.
    SelectorMismatch,
    /// The spec, or an object that it names, needs fixing.
    InvalidSpec,
    /// The update was aborted. It takes a retry or another version.
    Aborted,
    /// `spec.paused` is set.
    Paused,
    /// A check has failed under `onFailure: Hold`. The traffic is back on stable, and a person must decide.
    Inspection,
    /// An analysis or experiment was inconclusive, and a person must decide.
    Inconclusive,
    /// `replicas` is 0, so nothing can show that the new version works.
    Replicas,
    /// A policy or a group that may apply cannot be read or understood.
    Policy,
    /// A policy has a freeze, or none of its windows is open.
    Frozen,
    /// A policy asks for more Approvals.
    Unapproved,
    /// Another member of its ReleaseGroup is not as far.
    Group,
    /// A gateway cannot send requests to the canary, or cannot do what a step asks.
    Gateway,
    /// A pause without a duration.
    Approval,
    /// A pause with a duration, or `autoPromotionSeconds`.
    TimedPause,
    Analysis,
    Experiment,
    /// A background metric has yet to pass, or a gate would test the old version.
    Evidence,
    /// A step plugin is at work, or a router plugin has failed.
    Plugin,
    /// Pods have yet to become available.
    Pods,
    /// A Service, subset or route has yet to move.
    Traffic,
    /// The router has not confirmed the weights, or the load balancer its targets.
    Verification,
    /// Pods of earlier versions have yet to go.
    OldPods,
    /// `restartAt` lies ahead, or pods are being evicted for it.
    Restart,
    /// An earlier version keeps its pods for a while, as a way back.
    ScaleDownDelay,
}

/// What a wait means for the progress deadline, the status and those who watch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    /// Something outside the spec is in the way.
    Blocked,
    /// Nothing more happens for this attempt until somebody changes something.
    Stopped,
    /// A person has to decide.
    Person,
    /// What would show that the new version works cannot be had yet.
    Unverified,
    /// The spec or a rule asks for it, and it ends by itself.
    Gate,
    /// The controller or the cluster is at work.
    Work,
    /// It holds up no update.
    Background,
}

impl Reason {
    /// Of the event that announces a wait which a policy or a group has caused. `None` for any other.
    pub fn rule_event(self) -> Option<&'static str> {
        match self {
            Self::Inspection => Some("RolloutHeld"),
            Self::Policy => Some("RolloutPolicyInvalid"),
            Self::Frozen => Some("RolloutFrozen"),
            Self::Unapproved => Some("RolloutUnapproved"),
            Self::Group => Some("RolloutAwaitsGroup"),
            _ => None,
        }
    }

    pub fn class(self) -> Class {
        match self {
            Self::RequestFailed | Self::SelectorMismatch | Self::Gateway => Class::Blocked,
            Self::InvalidSpec | Self::Aborted | Self::Policy => Class::Stopped,
            Self::Paused | Self::Inconclusive | Self::Approval | Self::Inspection | Self::Unapproved => Class::Person,
            Self::Replicas | Self::Evidence => Class::Unverified,
            Self::TimedPause | Self::Analysis | Self::Experiment | Self::Frozen | Self::Group => Class::Gate,
            Self::Plugin | Self::Pods | Self::Traffic | Self::Verification | Self::OldPods => Class::Work,
            Self::Restart | Self::ScaleDownDelay => Class::Background,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Waiting {
    pub reason: Reason,
    pub text: String,
    /// As `Kind/name`.
    pub object: Option<String>,
    /// When the wait ends by itself, or else when the progress deadline passes.
    pub until: Option<Time>,
    /// The index of the canary step.
    pub step: Option<i32>,
    /// The most pods that the target has had available. Present only while the progress deadline runs.
    pub most_available: Option<i32>,
    /// The pods that it waits for cannot be created, or cannot start. The text says why.
    pub is_failing: bool,
}

impl Waiting {
    pub fn new(reason: Reason, text: impl Into<String>) -> Self {
        Self {
            reason,
            text: text.into(),
            object: None,
            until: None,
            step: None,
            most_available: None,
            is_failing: false,
        }
    }

    pub fn on(self, object: impl ToString) -> Self {
        Self { object: Some(object.to_string()), ..self }
    }

    pub fn until(self, until: Time) -> Self {
        Self { until: Some(until.stored()), ..self }
    }

    pub fn fail_with(&mut self, problem: &str) {
        (self.text, self.is_failing) = (format!("{}: {problem}", self.text), true);
    }

    pub fn message(&self) -> String {
        let details = [
            self.object.as_ref().map(|object| format!("object={}", object.replace([' ', '['], "_"))),
            self.until.map(|until| format!("until={until}")),
            self.step.map(|step| format!("step={step}")),
            self.most_available.map(|most| format!("mostAvailable={most}")),
            self.is_failing.then(|| "failing=true".to_owned()),
        ];
        let details: Vec<String> = details.into_iter().flatten().collect();
        // Without the brackets, a text that ends in some would be read as details.
        if details.is_empty() && !self.text.ends_with(']') {
            return self.text.clone();
        }
        format!("{} [{}]", self.text, details.join(" "))
    }

    /// The wait that a status records, and since when it has lasted.
    ///
    /// A finished abort, and an invalid Rollout that never started, have no `Waiting` condition: another says it all.
    pub fn of(status: &RolloutStatus) -> Option<(Self, Time)> {
        let Some(condition) = status.condition(CONDITION).filter(|condition| condition.status == "True") else {
            let invalid = status.condition("InvalidSpec").map(|condition| (Reason::InvalidSpec, condition));
            let abort = status.condition("Progressing").filter(|condition| condition.reason == "RolloutAborted");
            let (reason, condition) = invalid.or(abort.map(|condition| (Reason::Aborted, condition)))?;
            return Some((Self::new(reason, &condition.message), condition.last_update_time));
        };
        let reason = *Reason::ALL.iter().find(|reason| reason.as_str() == condition.reason)?;
        let split = condition.message.strip_suffix(']').and_then(|message| message.rsplit_once(" ["));
        let (text, details) = split.unwrap_or((&condition.message, ""));
        let detail = |name: &str| details.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        let waiting = Self {
            reason,
            text: text.to_owned(),
            object: detail("object").map(str::to_owned),
            until: detail("until").and_then(|until| until.parse().ok()),
            step: detail("step").and_then(|step| step.parse().ok()),
            most_available: detail("mostAvailable").and_then(|most| most.parse().ok()),
            is_failing: detail("failing").is_some(),
        };
        Some((waiting, condition.last_transition_time))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rollout::RolloutCondition;

    fn read_back(waiting: &Waiting) -> Waiting {
        let condition = RolloutCondition {
            type_: CONDITION.into(),
            status: "True".into(),
            reason: waiting.reason.as_str().into(),
            message: waiting.message(),
            ..Default::default()
        };
        Waiting::of(&RolloutStatus { conditions: vec![condition], ..Default::default() }).unwrap().0
    }

    #[test]
    fn every_detail_reads_back() {
        let mut waiting = Waiting::new(Reason::Pods, "1 of 2").on("ReplicaSet/web").until(Time::from_millis(61_500));
        (waiting.step, waiting.most_available, waiting.is_failing) = (Some(3), Some(1), true);
        assert_eq!(read_back(&waiting), waiting);
    }

    #[test]
    fn the_alert_on_stuck_rollouts_leaves_out_the_waits_that_somebody_wants() {
        let is_wanted = |reason: &&Reason| {
            let is_planned = matches!(reason.class(), Class::Person | Class::Gate | Class::Background);
            is_planned && **reason != Reason::Inconclusive || [Reason::Replicas, Reason::Aborted].contains(reason)
        };
        let rules = include_str!("../../../deploy/monitoring/alerts.yaml");
        let listed = rules.split_once("reason!~\"").unwrap().1.split_once('"').unwrap().0;
        let (mut listed, mut wanted): (Vec<_>, Vec<_>) =
            (listed.split('|').collect(), Reason::ALL.iter().filter(is_wanted).map(|it| it.as_str()).collect());
        listed.sort_unstable();
        wanted.sort_unstable();
        assert_eq!(listed, wanted);
    }

    #[test]
    fn text_that_looks_like_details_stays_text() {
        let waiting = Waiting::new(Reason::InvalidSpec, "bad value [step=7]");
        assert_eq!(read_back(&waiting), waiting);
    }
}
