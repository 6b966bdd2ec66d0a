//! S15. A version keeps its last pod while a Service selects it, and for a moment after its weight has left.

use crate::check::observed::{Observed, Reading, Role, Set};
use crate::check::write::Write;
use crate::check::{Case, Report};

/// Longer than a proxy takes to follow.
const DRAIN_SECONDS: i64 = 3;

pub fn check(write: &Write<'_>, report: &mut Report) {
    let (observed, Some(emptied)) = (write.observed, write.resize().filter(|it| it.to == 0 && it.set.is_own)) else {
        return;
    };
    if observed.has_recent_edit() || observed.may_believe(|it| it.replicas() == 0 || it.canary().is_none()) {
        return;
    }
    let (name, hash) = (emptied.set.name(), emptied.set.hash());
    let is_in_the_way = |reading: &Reading| {
        let is_stand_in =
            |set: &Set| ![reading.stable(), &reading.target].contains(&set.hash()) && observed.capacity(set) > 0;
        let is_dead = hash == reading.stable() && observed.known_capacity(emptied.set) == 0;
        reading.is_basic() && is_dead && observed.own_sets().any(is_stand_in)
    };
    let is_selected = |reading: &Reading| {
        let services = reading.group(Role::Stable).chain(reading.group(Role::Canary).filter(|_| reading.is_routed()));
        services.into_iter().any(|service| observed.selected_by(service) == Some(hash))
            && !has_no_room(reading)
            && !is_in_the_way(reading)
    };
    report.require(Case::Emptied, observed.may_believe(|reading| !is_selected(reading)), || {
        format!("{name} was emptied while a Service selected it")
    });
    if observed.known_capacity(emptied.set) > 0 && observed.readings().all(|it| wants_draining(observed, it)) {
        let has_drained = observed.has_lasted(emptied.set.weighted_until, DRAIN_SECONDS);
        report.require(Case::Drained, has_drained, || format!("{name} was emptied just after its weight had left"));
    }
}

/// One replica and no surge: the old pod has to go before the new one can start.
fn has_no_room(reading: &Reading) -> bool {
    reading.is_basic() && reading.replicas() == 1 && reading.json()["spec"]["strategy"]["canary"]["maxSurge"] == 0
}

fn wants_draining(observed: &Observed, reading: &Reading) -> bool {
    let delays = reading.canary().map(|it| [it.scale_down_delay_seconds, it.abort_scale_down_delay_seconds]);
    let is_hurried = matches!(delays, Some([Some(0..=3), _] | [_, Some(1..=3)]));
    reading.is_routed() && !is_hurried && !observed.traffic.is_incomplete
}
