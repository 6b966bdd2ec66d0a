//! Policies, approvals and groups. They hold an update, and only a peer's abort or a timeout ends one.
//!
//! A user can write any step index, so a rule never relies on it: it gives the step at which the update really is.

mod approvals;
mod group;
mod inspection;
mod policies;

use tidegate_api::kind::Kind;
use tidegate_api::names::RECORD_NAMES;
use tidegate_api::outcome::Ending;

use self::approvals::Missing;
use self::group::Membership;
use self::policies::Policies;
use crate::action::Action;
use crate::delivery::groups;
use crate::patch::Patch;
use crate::plan::Plan;
use crate::rollout::capacity;
use crate::rollout::model::{FastTrack, Gate, Hold, Memory, Observed, Progress, Rules, Strategy, weight_after};

/// Under a policy it matters who made a change. The admission policy notes that where it finds this annotation.
pub fn ask_for_names(plan: &mut Plan<'_>, observed: &Observed<'_>) {
    let workload = observed
        .source
        .workload
        .filter(|(kind, _)| matches!(kind, Kind::Deployment | Kind::StatefulSet | Kind::DaemonSet));
    let holders = [(Kind::Rollout, &observed.rollout.metadata)]
        .into_iter()
        .chain(workload.map(|(kind, it)| (kind, &it.metadata)));
    let mut unmarked = holders.filter(|(_, metadata)| metadata.annotation(RECORD_NAMES).is_none()).peekable();
    if unmarked.peek().is_none() || Policies::select(observed).keys().next().is_none() {
        return;
    }
    for (kind, metadata) in unmarked {
        let mut patch = Patch::of(kind, metadata);
        patch.annotate(RECORD_NAMES, Some("true"));
        plan.act_all(
            patch.into_action(format!("have the authors of {} recorded", metadata.key(kind))).map(Action::optional),
        );
    }
}

/// The policies and groups that are about a Rollout, whether or not it is being updated.
pub fn applying_to(observed: &Observed<'_>) -> Vec<String> {
    let rollout = &observed.rollout.metadata;
    let groups = groups::listing(observed.view, &rollout.namespace, &rollout.name).unwrap_or_default();
    let groups = groups.into_iter().map(|group| group.metadata.key(Kind::ReleaseGroup).to_string());
    Policies::select(observed).keys().chain(groups).collect()
}

/// All that applies to one update.
#[derive(Default)]
pub struct InForce<'a> {
    policies: Policies<'a>,
    missing: Option<Missing>,
    membership: Option<Membership<'a>>,
    rules: Rules,
}

impl<'a> InForce<'a> {
    pub fn find(plan: &mut Plan<'_>, observed: &Observed<'a>) -> Self {
        let mut found = Self { policies: Policies::select(observed), ..Self::default() };
        // Going back to a version that was promoted always passes.
        if observed.target.is_some_and(|target| target.record.ended(Ending::Promoted).is_some()) {
            return found;
        }
        let membership = Membership::find(observed);
        let mut obstacles = found.policies.obstacles(plan);
        obstacles.extend(membership.as_ref().err().cloned());
        if !obstacles.is_empty() || found.policies.asks_for_approvals() {
            let given = approvals::given(observed);
            found.missing = Missing::of(observed, &found.policies, &given);
            let given = given.unwrap_or_default();
            found.rules.approvals = given.iter().map(|it| it.metadata.key(Kind::Approval)).collect();
            if given.iter().any(|approval| approval.is_override()) {
                obstacles.clear();
            }
        }
        found.membership = membership.ok().flatten();
        obstacles.extend(found.membership.as_mut().and_then(|membership| membership.wait_for_turn(plan)));
        found.rules.waits = obstacles;
        found
    }

    /// The step at which the update is, given the stored index.
    pub fn limit(&mut self, observed: &Observed<'_>, stored: usize, holds: &mut Vec<Hold>) -> usize {
        let mut index = stored;
        if !self.rules.waits.is_empty() {
            let memory = Memory::of(observed.status);
            let (steps, total) = (observed.strategy.steps(), observed.strategy.max_weight());
            let earned = |step: usize| weight_after(steps.get(..step), total);
            let held = memory.held_at.or(memory.step).and_then(|step| usize::try_from(step).ok());
            // A user can go back, unless an earlier step has more weight.
            index = held.filter(|held| *held < stored || earned(*held) < earned(stored)).unwrap_or(stored);
            holds.push(Hold::Rule);
        }
        index = self.missing.as_ref().map_or(index, |missing| missing.barrier.min(index));
        self.rules.held_at = i32::try_from(index).ok().filter(|_| index != stored);
        index
    }

    /// Why the update ends. Under `onFailure: Hold` a failed gate becomes an undecided one, until the time is up.
    pub fn failure(
        &mut self,
        plan: &mut Plan<'_>,
        observed: &Observed<'_>,
        is_gated: bool,
        gates: &mut [Gate<'_>],
    ) -> Option<String> {
        let timeout = self.policies.hold_timeout();
        let own = is_gated.then(|| inspection::review(plan, observed, timeout, gates, &mut self.rules)).flatten();
        own.or_else(|| self.membership.as_ref().and_then(Membership::failure))
    }

    /// The holds that begin only at the end of the steps, or at the switch.
    pub fn apply(mut self, plan: &mut Plan<'_>, observed: &Observed<'_>, progress: &mut Progress<'_>) {
        let reaches = |step: usize| match observed.strategy {
            Strategy::BlueGreen(_) => progress.is_cleared || progress.is_switched,
            Strategy::BasicCanary(_) | Strategy::RoutedCanary(_) | Strategy::InPlace(_) => {
                progress.index >= step || progress.fast_track == Some(FastTrack::Requested)
            }
        };
        let is_at_end = reaches(observed.strategy.steps().len());
        // A preview without its pods waits for those, and runs its deadline.
        let has_pods = !observed.strategy.has_active_version() || capacity::target_is_ready(observed, progress);
        if let Some(missing) = self.missing.filter(|missing| reaches(missing.barrier)) {
            progress.holds.push(Hold::Unapproved);
            // Nobody should approve a version that the spec has replaced.
            let is_wanted = !progress.holds.contains(&Hold::Outdated);
            self.rules.waits.extend((has_pods && is_wanted).then_some(missing.wait));
        }
        if let Some(membership) = &mut self.membership {
            let has_passed = is_at_end && has_pods && !progress.is_held();
            if let Some(wait) = membership.wait_for_peers(plan, has_passed).filter(|_| is_at_end) {
                progress.holds.push(Hold::Peers);
                self.rules.waits.extend(has_passed.then_some(wait));
            }
            (self.rules.member, self.rules.peer_behind) = (Some(membership.standing()), membership.peer_behind());
        }
        progress.rules = self.rules;
    }
}
