//! L2. After an abort or an undo, everything goes back to the stable version.

use super::{Ledger, is_unmatched};
use crate::check::observed::{Observed, Reading, Role, plugin_phase};
use crate::check::{Case, Guarantee::L2};

pub fn owed(observed: &Observed, recorded: &Reading, wanted: &Reading, ledger: &mut Ledger<'_>) {
    let is_aborted =
        recorded.is_aborted() && !recorded.is_promoted_fully() && (!wanted.is_pending || observed.is_invalid(recorded));
    let is_undone = wanted.target == wanted.stable();
    let Some(stable) = observed.set(recorded.stable()).filter(|_| is_aborted || is_undone) else { return };
    if is_aborted {
        ledger.note(if observed.is_invalid(recorded) { Case::RetreatWhileInvalid } else { Case::Retreat });
    }
    if let Some(gate) = observed.gates.iter().find(|gate| gate.is_live()) {
        ledger.owe(L2, format!("the termination of {}", gate.name));
    }
    let phase = |index, operation| plugin_phase(recorded.status(), index, operation);
    let is_to_undo = |index: &usize| {
        matches!(phase(*index, "Run"), Some("Running" | "Successful")) && phase(*index, "Abort").is_none()
    };
    if let Some(index) = (0..recorded.steps().len()).find(is_to_undo).filter(|_| is_aborted && !wanted.is_pending) {
        ledger.owe(L2, format!("undoing the plugin step {index}"));
    }
    if let Some(route) = observed.traffic.managed.first().filter(|_| !observed.traffic.is_incomplete) {
        ledger.owe(L2, format!("the removal of the managed route {route}"));
    }
    let is_growing = recorded.is_dynamic() || stable.is_rebuilt;
    if is_unmatched(observed, recorded, stable) || (is_growing && !observed.is_ready(stable)) {
        return;
    }
    // To leave a version that was never asked for a pod is a first deploy, whose Services wait for their pods.
    let is_to_leave =
        |hash: &str| hash != stable.hash() && (observed.past.scaled.contains(hash) || observed.is_ready(stable));
    let has_all_services = recorded.services().all(|name| observed.service(name).is_some());
    if has_all_services && !observed.traffic.is_incomplete {
        let mut weighted = observed.traffic.legs().filter(|leg| leg.weight > 0);
        if let Some(leg) = weighted.find(|leg| leg.hash().is_some_and(is_to_leave)) {
            ledger.owe(L2, format!("taking the weight {} from {}", leg.weight, leg.name));
        }
    }
    if recorded.primary(Role::Active).is_some_and(|name| observed.service(name).is_some()) {
        let strays = |name: &&str| observed.selected_by(name).is_some_and(is_to_leave);
        if let Some(name) = recorded.group(Role::Active).find(strays) {
            ledger.owe(L2, format!("moving Service {name} back"));
        }
    }
    // A follower cannot move without its primary (S11), and its version keeps a pod for it (S15).
    let is_left_behind = recorded.primary(Role::Stable).is_some_and(|name| observed.service(name).is_none())
        && recorded.group(Role::Stable).any(|name| observed.selected_by(name).is_some_and(is_to_leave));
    if recorded.is_basic() && observed.is_ready(stable) && !is_left_behind {
        if is_aborted && recorded.spec().paused {
            ledger.note(Case::RetreatWhilePaused);
        }
        let others = observed.own_sets().filter(|set| set.uid() != stable.uid()).map(|set| set.size()).sum::<i32>();
        if others > 0 {
            // The last pods drain after the Services have left them, so that move begins a new debt.
            let selected: Vec<_> = recorded.services().map(|name| observed.selected_by(name)).collect();
            let (size, what) = (stable.size(), format!("removing {others} pods of other versions"));
            // So does the write that starts the drain, which may have failed at first.
            let draining = observed.own_sets().filter(|set| set.drained_at.is_some()).count();
            ledger.owe(L2, format!("{what}, beside {size} stable ones and with {draining} draining, while the Services select {selected:?}"));
        }
    }
}
