//! One checker per guarantee. They judge a finished history, and share no decision code with the controller.
//!
//! ```text
//! history ──► Observed (what is so, and what the controller may still believe)
//!               ├─ at each write of the controller ──► safety::*    was it allowed?
//!               └─ in each lull                    ──► liveness::*  what is owed? Nothing may stay owed for long.
//! ```

mod busy_loops;
mod groups;
mod histories;
mod in_place;
mod leadership;
mod liveness;
mod observed;
mod panics;
mod record;
mod report;
mod rights;
mod safety;
mod write;

use std::time::Duration;

use tidegate_api::kind::Key;
use tidegate_api::time::Time;
use tidegate_model::cluster::Author;
use tidegate_model::world::{Disturbance, World};

use self::liveness::Debts;
use self::observed::Observed;
pub use self::report::{Case, Guarantee, Report, Violation};
use self::write::Write;

/// A gap in the history at least this long is a lull.
const LULL: Duration = Duration::from_millis(300);
/// How often a long lull is looked at.
const LOOK_EVERY: Duration = Duration::from_secs(2);

/// Judges all that has happened, to every Rollout.
pub fn judge(world: &World) -> Report {
    let mut report = Report::default();
    if is_in_place(world) {
        in_place::check(world, &mut report);
    }
    for rollout in histories::rollouts(world.history()).into_iter().filter(|_| !is_in_place(world)) {
        let earlier = report.violations.len();
        report = judge_rollout(world, rollout, report);
        for violation in report.violations.iter_mut().skip(earlier).filter(|_| *rollout != world.subject) {
            violation.what = format!("{}/{}: {}", rollout.namespace, rollout.name, violation.what);
        }
    }
    report.move_to(world.api().version(), world.api().steady());
    panics::check(world.logs().iter().map(|log| &log.what), &mut report);
    rights::check(world, &mut report);
    busy_loops::check(world, &mut report);
    leadership::check(world, &mut report);
    groups::check(world, &mut report);
    record::check(world, &mut report);
    report.move_to(world.api().version(), world.api().steady());
    report.violations.sort_by_key(|violation| violation.version);
    report
}

/// As `judge`, when every update has ended.
pub fn judge_at_rest(world: &World) -> Report {
    let mut report = judge(world);
    record::check_complete(world, &mut report);
    if is_in_place(world) {
        in_place::check_at_rest(world, &mut report);
    }
    report
}

/// Such a world has one Rollout.
fn is_in_place(world: &World) -> bool {
    tidegate_api::in_place::KINDS.into_iter().any(|kind| world.api().all(kind).next().is_some())
}

fn judge_rollout(world: &World, rollout: &Key, report: Report) -> Report {
    let (mut observed, disturbances) = (Observed::new(rollout.clone()), world.disturbances());
    observed.rules.peer_aborts = groups::aborts_beside(rollout, world.history());
    let mut judge = Judge { observed, report, debts: Debts::default(), disturbances };
    for change in histories::of(rollout, world.history()) {
        let change = &*change;
        judge.pass_time(change.steady);
        let traffic_before = &judge.observed.store(change);
        judge.report.move_to(change.version, change.steady);
        if change.author == Author::Controller {
            safety::check(
                &Write { observed: &judge.observed, change, traffic_before, disturbances },
                &mut judge.report,
            );
        }
        judge.observed.learn(change);
    }
    judge.pass_time(world.api().steady());
    safety::check_events(world, rollout, &mut judge.report);
    judge.report
}

struct Judge<'a> {
    observed: Observed,
    report: Report,
    debts: Debts,
    disturbances: &'a [Disturbance],
}

impl Judge<'_> {
    fn pass_time(&mut self, until: Time) {
        if self.observed.rollout().is_none() {
            return self.debts.excuse_until(until);
        }
        let mut moment = self.observed.steady + LULL;
        while moment <= until {
            self.observed.move_to(moment);
            while let Some((next, later)) = self.disturbances.split_first().filter(|(next, _)| next.from <= moment) {
                if next.from >= self.observed.last_change {
                    self.observed.set_clock(next.wall + moment.since(next.from));
                }
                if next.is_budget {
                    self.observed.eviction_refused_at = next.from;
                } else {
                    self.debts.excuse_until(next.until);
                }
                self.disturbances = later;
            }
            self.report.steady = moment;
            self.debts.review(&self.observed, &mut self.report);
            moment = moment + LOOK_EVERY;
        }
    }
}
