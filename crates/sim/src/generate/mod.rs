//! From a seed to a scenario.
//!
//! Each seed first draws which kinds of trouble it has at all, so that rare ones are not always drowned by the rest.

mod acts;
mod cluster;
mod config;
mod evidence;
mod features;
mod in_place;
mod neighbours;
mod openshift;
mod outages;
mod plugins;
mod replicas;
mod routing;
mod rules;
mod spec;
mod steps;
mod traffic;

use fastrand::Rng;
use serde::Deserialize;
use serde_json::{Value, json};
use tidegate_api::rollout::Rollout;
use tidegate_api::validation::validate;

pub use self::features::{FEATURES, Feature};
pub use self::in_place::is_drawn as is_in_place;
use crate::scenario::{Action, Cue, NAME, Scenario, template};

pub fn scenario(seed: u64) -> Scenario {
    let mut dice = Dice(Rng::with_seed(seed));
    let mut scenario = if is_in_place(seed) {
        in_place::draw(&mut dice)
    } else {
        let spec = spec::draw(&mut dice);
        Scenario { acts: acts::draw(&mut dice, &spec), spec }
    };
    let features = FEATURES.iter().filter(|feature| feature.is_for_every_workload || !is_in_place(seed));
    features.for_each(|feature| feature.draw(seed, &mut scenario));
    scenario
}

/// The index just after the first new version, if there is one.
fn first_update(scenario: &Scenario) -> usize {
    scenario.acts.iter().position(|(_, action)| matches!(action, Action::Deploy(_))).map_or(0, |at| at + 1)
}

/// Whether a scenario's spec passes validation, once it has its pod template.
pub fn is_valid(spec: &Value) -> bool {
    let mut spec = spec.clone();
    let pods = json!({"workloadRef": null, "template": template(NAME, 1), "selector": {"matchLabels": {"app": NAME}}});
    json_patch::merge(&mut spec, &pods);
    Rollout::deserialize(json!({"metadata": {"name": NAME}, "spec": spec}))
        .is_ok_and(|it| validate(&it, it.spec.template.as_ref(), it.spec.selector.as_ref()).is_empty())
}

struct Dice(Rng);

impl Dice {
    fn percent(&mut self, chance: u32) -> bool {
        self.0.u32(0..100) < chance
    }

    fn pick<T: Clone, const N: usize>(&mut self, choices: [T; N]) -> T {
        // A `u32` draws the same on every platform.
        choices[self.0.u32(0..N as u32) as usize].clone()
    }

    fn between(&mut self, least: u64, most: u64) -> u64 {
        self.0.u64(least..=most)
    }

    /// Puts an action somewhere among the acts, and no earlier than an index. Returns where.
    fn insert(&mut self, scenario: &mut Scenario, earliest: usize, action: Action) -> usize {
        let at = self.between(earliest as u64, scenario.acts.len() as u64) as usize;
        let [writes, millis] = [Cue::Writes(self.between(1, 6)), Cue::Millis(self.between(0, 5000))];
        scenario.acts.insert(at, (self.pick([writes, writes, millis, millis, Cue::GateRunning]), action));
        at
    }

    /// Sets a field to one of the choices, with a chance in percent.
    fn maybe<T: Clone + Into<Value>, const N: usize>(
        &mut self,
        chance: u32,
        object: &mut Value,
        field: &str,
        choices: [T; N],
    ) {
        if self.percent(chance) {
            object[field] = self.pick(choices).into();
        }
    }
}
