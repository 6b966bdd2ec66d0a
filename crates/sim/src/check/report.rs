//! What the checkers found: violations, and how often each had something to judge.

use std::collections::BTreeMap;
use std::fmt;

use tidegate_api::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guarantee {
    S1,
    S2,
    S3,
    S4,
    S5,
    S6,
    S7,
    S8,
    S9,
    S10,
    S11,
    S12,
    S13,
    S14,
    S15,
    S16,
    S17,
    S18,
    S19,
    S20,
    S21,
    L1,
    L2,
    L3,
    L4,
    L5,
    L6,
    NoPanic,
    OneLeader,
    Rights,
}

macro_rules! cases {
    ($($guarantee:ident $case:ident $text:literal,)*) => {
        /// A situation in which a checker could have failed. A run that never meets one proves nothing about it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Case {
            $(#[doc = $text] $case,)*
        }

        impl Case {
            pub const ALL: &[Self] = &[$(Self::$case,)*];

            pub fn guarantee(self) -> Guarantee {
                match self {
                    $(Self::$case => Guarantee::$guarantee,)*
                }
            }

            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$case => $text,)*
                }
            }
        }
    };
}

cases! {
    S1 GatedSwitch "the active Service moved behind a gate",
    S1 GatedPromotion "a version became stable without a fast track",
    S1 InPlacePromotion "a version became stable in place",
    S2 Termination "the controller terminated a gate",
    S2 Verdict "a run succeeded by its measurements",
    S2 FailedGate "a failed gate awaited its abort",
    S3 GateStart "a gate started",
    S3 JobStart "a Job started",
    S4 TimedPause "a timed pause ended by itself",
    S4 Approval "a user ended a pause",
    S4 GateStep "an analysis or experiment step ended",
    S4 WeightStep "a weight step ended",
    S5 RoutedExposure "an unverified version's share rose",
    S5 BasicExposure "a basic canary grew",
    S5 InPlaceExposure "a pod was replaced by an unverified one",
    S6 ShareRise "a share that needs pods rose",
    S6 ServiceMove "a Service moved to a version that needs pods",
    S6 Adoption "a stable or canary Service got its first hash",
    S7 ShrinkInUse "a ReplicaSet with traffic shrank",
    S7 ShrinkAfterDelay "a former stable version shrank",
    S7 ShrinkAfterAbort "an aborted version shrank",
    S8 Surge "a basic canary surged",
    S8 RoutedSurge "a routed canary with maxSurge grew",
    S8 Removal "a basic canary lost an available pod",
    S8 Eviction "a restart evicted an available pod",
    S8 InPlaceBudget "a ready pod was replaced in place",
    S9 CommandCleared "the controller cleared abort or promoteFull",
    S9 OwnAbort "the controller aborted",
    S9 Defaulted "a Rollout without replicas was given a count",
    S10 Healthy "Healthy was written",
    S10 InPlaceHealthy "Healthy was written for a StatefulSet or a DaemonSet",
    S10 InvalidSpec "InvalidSpec was written",
    S10 DeadlineExceeded "the progress deadline passed",
    S11 FollowerMove "a follower moved",
    S11 GroupDependency "something that depends on a group started",
    S12 ForeignWrite "a user's object was written",
    S12 WorkloadWrite "a StatefulSet or a DaemonSet was written",
    S12 Creation "a ReplicaSet or Job was made from a template",
    S12 Deletion "a ReplicaSet was deleted",
    S13 BackgroundEvidence "an update ended under a background analysis",
    S13 ExperimentEvidence "an Experiment with analyses succeeded",
    S13 AwaitedEvidence "an update waited for a background metric's first pass",
    S13 Probe "a gate that calls the canary Service started",
    S13 ZeroReplicas "an update was left at zero replicas",
    S13 PromotionRecord "a ReplicaSet was marked as promoted",
    S14 Recovery "a status was rebuilt",
    S14 RecoveredAbort "the status of an aborted update was rebuilt",
    S15 Emptied "a canary's version was emptied",
    S15 Drained "a version that had pods was emptied behind a router",
    S16 VersionWithCopies "a version got copies of its configuration",
    S16 CopyDeleted "a copy was deleted",
    S16 CopyRemade "a deleted copy was made again",
    S17 FrozenWrite "the controller wrote during a freeze",
    S17 FrozenCommand "a user pushed an update during a freeze",
    S17 FrozenInPlace "the controller wrote for an update in place during a freeze",
    S18 UnapprovedInPlace "the controller wrote for an update in place that lacked approvals",
    S18 UnapprovedWrite "the controller wrote for a version that lacked approvals",
    S18 UnapprovedCommand "a user pushed a version that lacked approvals",
    S19 PromotedTogether "a member was promoted together with others",
    S19 StartedInOrder "a member moved after the one before it",
    S19 PeerAborted "a member was aborted with another",
    S20 Recorded "a Release was completed",
    S21 Held "a StatefulSet or a DaemonSet was left alone",
    S21 PartitionMoved "a StatefulSet was opened for one pod",
    L1 TimerRuns "a pause or a delay ran",
    L1 Restart "a restart was due",
    L1 EtcdRestore "etcd was restored from a snapshot",
    L1 WriteWithoutEffect "a write was answered with 200 and did nothing",
    L2 Retreat "a retreat was asked for",
    L2 RetreatWhileInvalid "a retreat was asked for under InvalidSpec",
    L2 RetreatWhilePaused "a paused basic canary was to retreat",
    L2 TakenBack "a pod was replaced from the stable template",
    L2 BrokenPodReplaced "a pod that was not ready was replaced",
    L2 InPlaceRetreat "an aborted update in place was left alone",
    L3 ScaledMidUpdate "the scale changed during an update",
    L3 ScaledWhileHeld "the scale changed while paused, aborted or invalid",
    L3 StableRebuilt "a deleted stable ReplicaSet was rebuilt",
    L4 Settled "a promoted Rollout was left alone",
    L4 InPlaceSettled "a promoted update in place was left alone",
    L4 QuietRestart "the controller restarted with nothing to do",
    L5 DeadCanary "a canary that had weight lost all its pods",
    L5 EmptyCanaryService "the same, behind a proxy that fails on an empty backend",
    L6 HeldFailure "a failed version was held",
    OneLeader Handover "a replica took a Lease that was released",
    OneLeader Expiry "a replica took a Lease that had expired",
    OneLeader StepDown "a leader found that its time was up",
    Rights Permission "a request needed a right",
}

#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    pub guarantee: Guarantee,
    pub what: String,
    /// The resource version of the write, or of the last one before the lull.
    pub version: u64,
    pub steady: Time,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at write {}: {}", self.guarantee, self.version, self.what)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// In order of time. All but the first may be its consequences.
    pub violations: Vec<Violation>,
    pub cases: BTreeMap<Case, u64>,
    version: u64,
    pub(super) steady: Time,
}

impl Report {
    pub(super) fn move_to(&mut self, version: u64, steady: Time) {
        (self.version, self.steady) = (version, steady);
    }

    pub fn note(&mut self, case: Case) {
        *self.cases.entry(case).or_default() += 1;
    }

    pub fn violate(&mut self, guarantee: Guarantee, what: impl Into<String>) {
        self.violations.push(Violation { guarantee, what: what.into(), version: self.version, steady: self.steady });
    }

    /// Notes a case, which is a violation of its guarantee unless `holds`.
    pub(super) fn require(&mut self, case: Case, holds: bool, what: impl FnOnce() -> String) {
        self.note(case);
        if !holds {
            self.violate(case.guarantee(), what());
        }
    }
}
