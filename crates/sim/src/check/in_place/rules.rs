//! S17 and S18 in place: during a freeze no pod moves forward, and without approvals none beyond their weight.

use std::collections::BTreeSet;

use serde_json::Value;
use tidegate_api::time::Time;

use super::Recent;
use super::state::{State, image};
use crate::check::observed::{LAG, is_closed};
use crate::check::{Case, Report};

/// What the target had come to while it was free to move.
#[derive(Default)]
pub struct Earned {
    target: String,
    step: usize,
    pods: i64,
    /// The versions that have been stable.
    promoted: BTreeSet<String>,
}

pub enum Move {
    Pod,
    Step,
    Promotion,
}

fn target_pods(state: &State) -> i64 {
    state.count(|pod| image(&pod.json) == state.target())
}

impl Earned {
    pub fn learn(&mut self, recent: &Recent, at: Time) {
        let now = &recent.now;
        self.promoted.insert(now.stable().to_owned());
        if self.target != now.target() {
            (self.target, self.step, self.pods) = (now.target().to_owned(), 0, 0);
        }
        if !self.is_frozen(recent, at) {
            (self.step, self.pods) = (self.step.max(now.index()), self.pods.max(target_pods(now)));
        }
    }

    /// Beyond doubt, as all that follows.
    fn is_ruled(&self, recent: &Recent) -> bool {
        !self.promoted.contains(&self.target) && recent.all().all(|it| it.skew == recent.now.skew)
    }

    fn is_frozen(&self, recent: &Recent, at: Time) -> bool {
        let earlier = Time::from_millis(at.millis() - i64::try_from(LAG.as_millis()).unwrap_or(0));
        let is_frozen = |state: &State| {
            state.policies().any(|spec| is_closed(spec, earlier) && is_closed(spec, at))
                && state.approvals().all(|approval| approval["emergency"] != true)
        };
        self.is_ruled(recent) && recent.all().all(is_frozen)
    }

    /// The percentage that the target may have, if it lacks approvals.
    fn approval_limit(&self, recent: &Recent) -> Option<i64> {
        let limit = |state: &State| {
            let people: BTreeSet<_> = state.approvals().map(|approval| approval["approver"].as_str()).collect();
            let lacks = |rule: &&Value| rule.is_object() && (people.len() as u64) < rule["count"].as_u64().unwrap_or(1);
            let rules = state.policies().map(|spec| &spec["approvals"]).filter(lacks);
            rules.map(|rule| rule["aboveWeight"].as_i64().unwrap_or(0)).min()
        };
        let limits: Option<Vec<i64>> = recent.all().map(limit).collect();
        limits?.into_iter().max().filter(|_| self.is_ruled(recent))
    }

    /// `forward` is how the controller's write takes the target further, if it does.
    pub fn check(&self, recent: &Recent, forward: Option<Move>, at: Time, report: &mut Report) {
        let (pods, replicas) = (recent.just_now(report).map(target_pods).min().unwrap_or(0), recent.most_replicas());
        if self.is_frozen(recent, at) {
            let is_allowed = match forward {
                None => true,
                Some(Move::Pod) => pods < recent.now.share_after(self.step, replicas).max(self.pods),
                Some(Move::Step | Move::Promotion) => false,
            };
            report.require(Case::FrozenInPlace, is_allowed, || format!("{} moved on during a freeze", self.target));
        }
        if let Some(percent) = self.approval_limit(recent) {
            let is_allowed = match forward {
                None | Some(Move::Step) => true,
                Some(Move::Pod) => (pods + 1) * 100 <= percent * replicas,
                Some(Move::Promotion) => false,
            };
            report.require(Case::UnapprovedInPlace, is_allowed, || format!("{} moved on unapproved", self.target));
        }
    }
}
