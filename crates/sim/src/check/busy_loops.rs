//! A write that causes the next one, without end. The lulls in which liveness is judged never come while it lasts.

use tidegate_model::cluster::Author;
use tidegate_model::world::World;

use super::{Guarantee, Report};

/// More than the steps of any drawn Rollout, each of which may be one write.
const MOST_IN_A_ROW: usize = 30;

pub fn check(world: &World, report: &mut Report) {
    let runs = world.history().chunk_by(|one, next| one.author == next.author && one.key() == next.key());
    let found = runs.flat_map(|run| run.windows(MOST_IN_A_ROW + 1)).find_map(|writes| {
        let (first, last) = (writes.first()?, writes.last()?);
        (last.author == Author::Controller && last.steady < first.steady.plus_seconds(1)).then_some(last)
    });
    if let Some(change) = found {
        report.move_to(change.version, change.steady);
        report.violate(Guarantee::L4, format!("{} is written again and again", change.key()));
    }
}
