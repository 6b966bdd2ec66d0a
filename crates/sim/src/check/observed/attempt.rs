//! What has happened since the pod hash or the steps last changed, or since a retry.

use tidegate_api::kind::Kind;
use tidegate_api::names::SCALE_DOWN_DEADLINE;
use tidegate_api::rollout::{PauseReason, Rollout, RolloutStatus};
use tidegate_api::time::Time;
use tidegate_model::cluster::{Author, Change};

use super::{Gate, Observed, Place, Reading, Role, Route, has_failed_plugin};

/// Times are by the wall clock.
#[derive(Clone, Debug, Default)]
pub struct Attempt {
    pub number: u32,
    /// When the present step's pause, or the blue-green pause, began.
    pub paused_at: Option<Time>,
    /// A user has ended that pause, or the timer of a blue-green one.
    pub is_approved: bool,
    pub aborted_at: Option<Time>,
    /// The steady time of the same.
    pub aborted_steady: Time,
    /// When a retreat that was allowed gave the target the scale-down deadline that it still has.
    pub delay_began_at: Option<Time>,
    /// The shortest abort delay that the spec has had since. A deadline stands once it is recorded.
    pub shortest_abort_delay: Option<i64>,
    /// It was seen to be fast-tracked by the rollback window or a scale-down delay, which may since have passed.
    pub had_fast_track: bool,
    pub is_switched_by_hand: bool,
    has_had_weight: bool,
    /// A user has written the step index.
    pub was_moved: bool,
    /// The step that a user has left, until the controller has moved to one.
    pub left_step: Option<i32>,
    /// When the status first showed a plugin step as failed, by the steady clock.
    plugin_failed_at: Option<Time>,
    /// A user has aborted it, if only for a moment.
    pub was_interrupted: bool,
    /// The last step that ended, or the last moment of a pause or a gate's step.
    pub progressed_at: Time,
    /// The target's most available pods, and when it got them, for as long as it keeps them.
    pub high: (i32, Option<Time>),
    /// The target has had too few pods for its weight, and when their number last changed.
    pub has_been_short: bool,
    pub pods: (i32, Time),
    /// The last thing that might excuse a missing ProgressDeadlineExceeded.
    pub active_at: Time,
}

pub fn is_new_attempt(old: &RolloutStatus, new: &RolloutStatus) -> bool {
    old.current_pod_hash != new.current_pod_hash
        || old.current_step_hash != new.current_step_hash
        || (!old.abort && old.aborted_at.is_some() && (new.aborted_at.is_none() || new.aborted_at != old.aborted_at))
}

/// The start of the pause of a step or of a blue-green update.
pub fn pause_start(status: &RolloutStatus) -> Option<Time> {
    let reasons = [PauseReason::CanaryPauseStep, PauseReason::BlueGreenPause];
    status.pause_conditions.iter().find(|pause| reasons.contains(&pause.reason)).map(|pause| pause.start_time)
}

impl Observed {
    pub(super) fn learn_attempt(&mut self, change: &Change) {
        let before = change.before.as_ref().and_then(|before| before.typed::<Rollout>());
        if let Some((before, after)) = before.zip(change.object.typed::<Rollout>()) {
            self.learn_status(change.author, &before.status, &after.status);
        }
        let Some(reading) = self.recorded().cloned() else { return };
        self.attempt.was_interrupted |= self.may_see_peer_aborted();
        let key = change.key();
        if change.author == Author::User
            && key.kind == Kind::Service
            && reading.primary(Role::Active) == Some(&key.name)
        {
            self.attempt.is_switched_by_hand |= self.selected_by(&key.name) == Some(&reading.target);
        }
        // The switch has used up its promotion, also if the abort of a version that died is never recorded.
        self.attempt.was_interrupted |= change.author == Author::Controller
            && key.kind == Kind::Service
            && reading.primary(Role::Active) == Some(&key.name)
            && self.selected_by(&key.name) != Some(&reading.target)
            && self.may_have_failed(&reading);
        if change.author == Author::User || key.kind != Kind::Rollout {
            self.attempt.active_at = self.now;
        }
        let delays = self.readings().filter_map(Reading::abort_delay).chain(self.attempt.shortest_abort_delay);
        self.attempt.shortest_abort_delay = delays.min().filter(|_| self.attempt.aborted_at.is_some());
        let has_deadline = self
            .set(&reading.target)
            .is_some_and(|set| set.summary().metadata.annotation(SCALE_DOWN_DEADLINE).is_some());
        let began = self.attempt.delay_began_at.or(self.may_be_aborted(&reading).then_some(self.now));
        self.attempt.delay_began_at = began.filter(|_| has_deadline && !self.traffic.reaches(&reading.target));
        self.attempt.had_fast_track |= self.may_roll_back(&reading);
        let available = self.set(&reading.target).map_or(0, |set| set.summary().status.available_replicas);
        let recorded = reading.status().canary.weights.as_ref().map_or(0, |weights| weights.canary.weight);
        // A restart takes the weight away before the ReplicaSet reports the loss.
        self.attempt.has_had_weight |= recorded > 0 || reading.status().current_step_index > Some(0);
        let has_lost_a_pod = available < self.attempt.pods.0 && self.attempt.has_had_weight;
        self.attempt.has_been_short |= has_lost_a_pod || available < reading.need(recorded, reading.max_weight());
        if available != self.attempt.pods.0 {
            self.attempt.pods = (available, self.now);
        }
        let is_short = |route: &Route| available < reading.need_on(route, &reading.target);
        self.attempt.has_been_short |= self.traffic.routes.iter().any(is_short);
        match available.cmp(&self.attempt.high.0) {
            std::cmp::Ordering::Greater => self.attempt.high = (available, Some(self.now)),
            std::cmp::Ordering::Less => self.attempt.high.1 = None,
            std::cmp::Ordering::Equal => {}
        }
    }

    fn learn_status(&mut self, author: Author, old: &RolloutStatus, new: &RolloutStatus) {
        let now = self.now;
        if author == Author::Controller && is_new_attempt(old, new) {
            let next = Attempt { number: self.attempt.number + 1, progressed_at: now, ..Attempt::default() };
            let last = std::mem::replace(&mut self.attempt, next);
            self.attempt.has_been_short = last.has_been_short && old.current_pod_hash == new.current_pod_hash;
            // A retry may come before the controller has seen that switch.
            let is_still_switched = self.recorded().and_then(|it| self.selected_by(it.primary(Role::Active)?))
                == Some(&new.current_pod_hash);
            self.attempt.is_switched_by_hand =
                last.is_switched_by_hand && is_still_switched && old.current_pod_hash == new.current_pod_hash;
            // A pod that has only just failed may be part of the high that it starts from.
            self.attempt.high.0 = self.capacity_of(&new.current_pod_hash);
            // An abort that outlasts a lost status keeps the delay that it began.
            if old.current_pod_hash.is_empty() && new.abort {
                (self.attempt.aborted_at, self.attempt.aborted_steady) = (last.aborted_at, last.aborted_steady);
                self.attempt.shortest_abort_delay = last.shortest_abort_delay;
            }
            self.attempt.active_at = now;
            self.attempt.paused_at = pause_start(new).map(|_| now);
        }
        self.attempt.plugin_failed_at = self.attempt.plugin_failed_at.or(has_failed_plugin(new).then_some(self.steady));
        // A retreat does not wait for the status to record the failure that causes it.
        let failed_at = self.present_gates().filter(|gate| gate.has_failed()).map(|gate| gate.since);
        let failed_at = failed_at.chain(self.peer_aborted_at()).chain(self.attempt.plugin_failed_at).min();
        let jump = self.jumps.last().filter(|_| failed_at.is_some_and(|steady| steady <= self.rules.jumped_at));
        let skipped = jump.map_or(0, |(from, to)| (to.millis() - from.millis()).max(0));
        let delay = failed_at.map_or(0, |steady| self.steady.millis() - steady.millis()) + skipped;
        let has_timer_ended = self.readings().filter_map(Reading::blue_green).any(|it| {
            let has_lasted = |at| self.has_lasted(at, it.auto_promotion_seconds.into());
            it.auto_promotion_enabled()
                && it.auto_promotion_seconds > 0
                && self.attempt.paused_at.is_some_and(has_lasted)
        });
        let attempt = &mut self.attempt;
        let has_moved = old.current_step_index != new.current_step_index;
        if has_moved {
            (attempt.paused_at, attempt.is_approved) = (None, false);
        }
        if has_moved && author != Author::Controller {
            attempt.left_step = attempt.left_step.or(old.current_step_index);
        }
        if author == Author::Controller {
            attempt.is_approved |=
                has_timer_ended && pause_start(old).is_some() && pause_start(new).is_none() && new.controller_pause;
            // An inconclusive run is news that a promotion from before it did not answer.
            attempt.is_approved &=
                new.pause_conditions.iter().all(|it| it.reason != PauseReason::InconclusiveAnalysisRun);
            // To put back what a user has moved is no progress.
            let is_put_back = has_moved && attempt.left_step.take() == new.current_step_index;
            if has_moved && new.current_step_index > old.current_step_index && !is_put_back {
                attempt.progressed_at = now;
            }
            if pause_start(new).is_some() && (has_moved || pause_start(old).is_none()) {
                attempt.paused_at.get_or_insert(now);
            }
        } else if pause_start(old).is_some() && pause_start(new).is_none() && !has_moved {
            // One promotion releases one pause, and that of an inconclusive run comes first.
            attempt.is_approved = old.pause_conditions.len() == 1 && new.controller_pause;
        } else if old.controller_pause && !new.controller_pause {
            // A user takes back a promotion that the controller has not used.
            attempt.is_approved = false;
        }
        // A wait for a group stops the deadline, and leaves the phase as it is.
        let was_awaiting_group = old.condition("Waiting").is_some_and(|it| it.reason == "Group");
        if has_moved || old.pause_conditions != new.pause_conditions || old.phase != new.phase || was_awaiting_group {
            attempt.active_at = now;
        }
        attempt.was_interrupted |= new.abort;
        if new.abort && attempt.aborted_at.is_none() {
            (attempt.aborted_at, attempt.aborted_steady) = (Some(Time::from_millis(now.millis() - delay)), self.steady);
        } else if !new.abort && new.aborted_at.is_none() && !new.current_pod_hash.is_empty() {
            attempt.aborted_at = None;
        }
        if author == Author::User && has_moved {
            attempt.was_moved = true;
            let index = new.current_step_index.and_then(|index| usize::try_from(index).ok()).unwrap_or(0);
            // Steps that a user goes back to are owed fresh gates.
            let is_ahead = |place| matches!(place, Place::Step(step) if step >= index);
            self.gates.iter_mut().filter(|gate| is_ahead(gate.place)).for_each(|gate| gate.is_replaceable = true);
        }
        // So are those that a rule has sent it back before.
        let memory = new.condition("ControllerState").map_or("", |it| &it.message);
        if let Some(held_at) =
            memory.split([' ', '[', ']']).find_map(|it| it.strip_prefix("heldAt=")?.parse::<usize>().ok())
        {
            self.attempt.was_moved = true;
            let is_ahead = |place| matches!(place, Place::Step(step) if step > held_at);
            self.gates.iter_mut().filter(|gate| is_ahead(gate.place)).for_each(|gate| gate.is_replaceable = true);
        }
        if author == Author::User && new.pause_conditions.len() < old.pause_conditions.len() {
            let holds = self.hold_timeout().is_some();
            self.gates
                .iter_mut()
                .for_each(|gate| gate.is_replaceable |= gate.is_inconclusive() || holds && gate.has_failed());
        }
    }

    /// Whether a retreat is allowed. It need not wait for the status to record a failure.
    pub fn may_be_aborted(&self, reading: &Reading) -> bool {
        let status = reading.status();
        !reading.is_pending && (status.abort || status.aborted_at.is_some() || self.may_have_failed(reading))
    }

    /// A gate or a plugin has failed, or a blue-green version has lost all its pods since it became active.
    pub fn may_have_failed(&self, reading: &Reading) -> bool {
        let has_died = reading.status().blue_green.active_selector == reading.target
            && !reading.is_promoted()
            && self.set(&reading.target).is_none_or(|set| self.known_capacity(set) == 0);
        has_died
            || self.present_gates().any(Gate::has_failed)
            || has_failed_plugin(reading.status())
            || self.may_see_peer_aborted()
    }

    /// Whether the guarantees waive steps, pauses and analysis. Where timestamps leave doubt, they do.
    pub fn may_be_fast_tracked(&self, reading: &Reading) -> bool {
        let is_latched = !reading.is_pending && self.attempt.had_fast_track;
        reading.is_promoted() || reading.is_promoted_fully() || is_latched || self.may_roll_back(reading)
    }

    /// The same, where there is no doubt.
    pub fn is_fast_tracked(&self, reading: &Reading) -> bool {
        let is_on_record = self.set(&reading.target).is_some_and(|set| set.noted("promoted").is_some());
        reading.is_promoted()
            || reading.is_promoted_fully()
            || is_on_record && self.is_in_window(reading) && !self.has_recent_edit()
    }

    fn may_roll_back(&self, reading: &Reading) -> bool {
        let target = self.set(&reading.target).filter(|_| reading.blue_green().is_some());
        let is_delayed = target.is_some_and(|set| set.served_until.is_some() && set.size() > 0);
        let has_served = self.past.served.contains(&reading.target);
        let is_earlier = has_served && (is_delayed || self.is_in_window(reading));
        !reading.is_promoted() && (is_earlier || self.may_be_first_deploy(reading))
    }

    /// No stable version has been asked for a pod, or a blue-green Rollout has had none to serve with.
    pub fn may_be_first_deploy(&self, reading: &Reading) -> bool {
        let is_unserved = reading.blue_green().is_some()
            && self.set(&reading.target).is_some()
            && !self.past.has_promotion
            && self.set(reading.stable()).is_some_and(|stable| self.known_capacity(stable) == 0);
        is_unserved || !self.past.scaled.contains(reading.stable())
    }

    /// The target is one of the last `revisions` ReplicaSets that were made before the stable one.
    fn is_in_window(&self, reading: &Reading) -> bool {
        let revisions = reading.spec().rollback_window.as_ref().map_or(0, |window| window.revisions);
        let newest_first = self.past.created.iter().rev().filter(|hash| self.set(hash).is_some());
        let before_stable = newest_first.skip_while(|hash| *hash != reading.stable()).skip(1);
        before_stable.take(usize::try_from(revisions).unwrap_or(0)).any(|hash| *hash == reading.target)
    }
}
