//! What the policies in a history ask of the Rollout. Those of a scenario select every Rollout in their scope.

use std::collections::BTreeSet;

use serde_json::Value;
use tidegate_api::kind::Kind;
use tidegate_api::names::CHANGED_BY;
use tidegate_api::time::Time;
use tidegate_api::waiting::{Reason, Waiting};
use tidegate_model::cluster::{Author, Change};

use super::{LAG, Observed, Reading};

#[derive(Default)]
pub struct Rules {
    /// By the steady clock: when a user last wrote a policy, and when the wall clock last jumped.
    pub changed_at: Time,
    pub jumped_at: Time,
    /// The furthest step at which the present attempt was free to be.
    pub free_step: usize,
    /// The largest share that the target has had in it.
    pub most_share: i32,
    /// From when until when another Rollout of the namespace was aborted.
    pub peer_aborts: Vec<(Time, Time)>,
    /// The number of the attempt that the step and the share are of.
    attempt: u32,
}

/// Reads `HH:MM` windows in UTC. One that names a time zone stands for a policy that cannot be understood.
pub fn is_closed(spec: &Value, at: Time) -> bool {
    let time = |value: &Value| value.as_str().and_then(|text| text.parse::<Time>().ok());
    let mut freezes = spec["freezes"].as_array().into_iter().flatten();
    let is_frozen =
        freezes.any(|it| time(&it["start"]).is_none_or(|it| it <= at) && time(&it["end"]).is_none_or(|it| at < it));
    let (day, minute) = (at.millis().div_euclid(86_400_000), at.millis().rem_euclid(86_400_000) / 60_000);
    let is_open = |window: &Value| {
        let minutes = |text: &str| Some(text.get(..2)?.parse::<i64>().ok()? * 60 + text.get(3..)?.parse::<i64>().ok()?);
        let [from, to] = ["from", "to"].map(|end| window[end].as_str().and_then(minutes).unwrap_or(0));
        let opens_on = |day: i64| {
            let name = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][day.rem_euclid(7) as usize];
            window["days"].as_array().is_none_or(|days| days.contains(&name.into()))
        };
        window["timeZone"].is_null()
            && if from < to {
                opens_on(day) && (from..to).contains(&minute)
            } else {
                opens_on(day) && minute >= from || opens_on(day - 1) && minute < to
            }
    };
    is_frozen || spec["windows"].as_array().is_some_and(|windows| !windows.iter().any(is_open))
}

impl Observed {
    pub(super) fn learn_rules(&mut self, change: &Change) {
        let is_policy = matches!(change.key().kind, Kind::ReleasePolicy | Kind::ClusterReleasePolicy);
        if is_policy && change.author == Author::User {
            self.rules.changed_at = self.steady;
        }
        let Some(reading) = self.recorded().cloned() else { return };
        if std::mem::replace(&mut self.rules.attempt, self.attempt.number) != self.attempt.number {
            (self.rules.free_step, self.rules.most_share) = (0, 0);
        }
        if !self.is_frozen(&reading) {
            self.rules.free_step = self.rules.free_step.max(reading.index());
        }
        let shares = self.traffic.routes.iter().map(|route| route.share_of(&reading.target));
        self.rules.most_share = shares.fold(self.rules.most_share, i32::max);
    }

    fn policies(&self) -> impl Iterator<Item = &Value> {
        self.all(Kind::ReleasePolicy).chain(self.all(Kind::ClusterReleasePolicy)).map(|policy| &policy.json["spec"])
    }

    fn approvals<'s>(&'s self, reading: &Reading) -> impl Iterator<Item = &'s Value> + use<'s> {
        let (revision, target) =
            (self.set(&reading.target).map(|set| set.summary().revision()), reading.target.clone());
        self.all(Kind::Approval).map(|approval| &approval.json["spec"]).filter(move |spec| {
            spec["rollout"] == self.name() && spec["revision"].as_i64() == revision && spec["podTemplateHash"] == target
        })
    }

    /// It is an update to a version that has never served, and there is a version to stay on.
    fn is_under_rules(&self, reading: &Reading) -> bool {
        let has_way_back =
            self.set(reading.stable()).is_some_and(|stable| !stable.is_rebuilt) && !self.has_recent_edit();
        has_way_back
            && !reading.is_promoted()
            && !self.past.served.contains(&reading.target)
            && !self.may_be_first_deploy(reading)
    }

    fn has_settled_rules(&self) -> bool {
        !self.is_recent(self.rules.changed_at) && !self.is_recent(self.rules.jumped_at)
    }

    /// Beyond doubt.
    pub fn is_frozen(&self, reading: &Reading) -> bool {
        let earlier = Time::from_millis(self.now.millis() - i64::try_from(LAG.as_millis()).unwrap_or(0));
        self.has_settled_rules()
            && self.policies().any(|spec| is_closed(spec, earlier) && is_closed(spec, self.now))
            && self.is_under_rules(reading)
            && self.approvals(reading).all(|approval| approval["emergency"] != true)
    }

    /// The percentage that the target may have, if it lacks approvals.
    fn unapproved_above(&self, reading: &Reading) -> Option<i32> {
        let author = reading.rollout().metadata.annotation(CHANGED_BY).and_then(|it| it.split_once(' ')).map(|it| it.1);
        let lacks = |rule: &&Value| {
            let people: BTreeSet<_> = self.approvals(reading).map(|approval| approval["approver"].as_str()).collect();
            let count = people.into_iter().filter(|person| rule["allowAuthor"] == true || *person != author).count();
            rule.is_object() && (count as u64) < rule["count"].as_u64().unwrap_or(1)
        };
        let rules = self.policies().map(|spec| &spec["approvals"]).filter(lacks);
        rules.map(|rule| rule["aboveWeight"].as_i64().and_then(|it| it.try_into().ok()).unwrap_or(0)).min()
    }

    /// Beyond doubt.
    pub fn approval_limit(&self, reading: &Reading) -> Option<i32> {
        self.unapproved_above(reading).filter(|_| self.has_settled_rules() && self.is_under_rules(reading))
    }

    /// In seconds.
    pub fn hold_timeout(&self) -> Option<i64> {
        let timeout = self.policies().find(|spec| spec["onFailure"] == "Hold")?["holdTimeout"].as_str().unwrap_or("1h");
        tidegate_api::duration::parse(timeout).ok()?.as_secs().try_into().ok()
    }

    /// The status names a rule, and that rule is there. Whether a group's wait is right is for S19 to judge.
    pub fn is_held_by_rule(&self, reading: &Reading) -> bool {
        let is_back = self.set(&reading.target).is_some_and(|set| set.noted("promoted").is_some());
        let is_exempt = is_back || reading.is_promoted() || reading.is_aborted();
        let reason = Waiting::of(reading.status()).map(|(waiting, _)| waiting.reason).filter(|_| !is_exempt);
        let is_closed = self.policies().any(|spec| is_closed(spec, self.now))
            && self.approvals(reading).all(|approval| approval["emergency"] != true);
        let (is_unapproved, is_member) = (self.unapproved_above(reading).is_some(), self.is_in_group(None));
        match reason {
            Some(Reason::Frozen) => is_closed,
            Some(Reason::Unapproved) => is_unapproved,
            Some(Reason::Group) => is_member,
            Some(Reason::Policy) => is_closed || is_member,
            // A preview waits for its pods first, and a fault is shown ahead of a rule.
            Some(Reason::Pods) => {
                (is_unapproved || is_member)
                    && reading.blue_green().is_some()
                    && self.set(&reading.target).is_none_or(|it| !self.is_ready(it))
            }
            Some(other) => other < Reason::Policy && (is_closed || is_unapproved || is_member),
            None => false,
        }
    }

    fn is_in_group(&self, order: Option<&str>) -> bool {
        self.all(Kind::ReleaseGroup).map(|group| &group.json["spec"]).any(|spec| {
            order.is_none_or(|it| spec["order"] == it)
                && spec["rollouts"].as_array().is_some_and(|it| it.contains(&self.name().into()))
        })
    }

    pub fn may_see_peer_aborted(&self) -> bool {
        self.peer_aborted_at().is_some()
    }

    /// The pods that `setCanaryScale` fixes. While a rule holds the update, an earlier step's count stays in force.
    pub fn fixed_scale(&self, reading: &Reading) -> Option<i32> {
        let earlier = || (0..reading.index()).filter_map(|step| reading.fixed_scale_at(step)).min();
        reading.fixed_scale_at(reading.index()).or_else(|| earlier().filter(|_| self.is_held_by_rule(reading)))
    }

    pub fn peer_aborted_at(&self) -> Option<Time> {
        let is_seen =
            |(from, until): &&(Time, Time)| *from <= self.steady && (*until > self.steady || self.is_recent(*until));
        self.rules
            .peer_aborts
            .iter()
            .find(is_seen)
            .map(|(from, _)| *from)
            .filter(|_| self.is_in_group(Some("Together")))
    }
}
