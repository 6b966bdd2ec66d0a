//! Cuts a failing scenario down to what its failure needs.

use serde_json::Value;

use super::{Action, Cue, Scenario};
use crate::check::Violation;

impl Violation {
    /// Tells one kind of failure from another: the guarantee, and the words that hold no number.
    pub fn kind(&self) -> String {
        let words = self.what.split(' ').filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
        format!("{:?} {}", self.guarantee, words.collect::<Vec<_>>().join(" "))
    }
}

impl Scenario {
    /// A scenario that still has this kind of failure, and from which no single act or field can be taken.
    pub fn shrink(&self, kind: &str) -> Self {
        let fails = |scenario: &Self| scenario.play().report.violations.iter().any(|it| it.kind() == kind);
        let mut best = self.clone();
        loop {
            let (start, mut index) = (best.clone(), 0);
            while let Some(candidate) = best.simplifications().into_iter().nth(index) {
                if fails(&candidate) {
                    best = candidate;
                } else {
                    index += 1;
                }
            }
            if best == start {
                return best;
            }
        }
    }

    fn simplifications(&self) -> Vec<Self> {
        let mut simpler = Vec::new();
        let mut add = |edit: &dyn Fn(&mut Self)| {
            let mut scenario = self.clone();
            edit(&mut scenario);
            simpler.extend((scenario != *self).then_some(scenario));
        };
        for index in (0..self.acts.len()).rev() {
            add(&|scenario| _ = scenario.acts.remove(index));
        }
        for (index, (cue, action)) in self.acts.iter().enumerate() {
            let mut replace = |act: (Cue, Action)| {
                add(&|scenario| scenario.acts.get_mut(index).into_iter().for_each(|old| *old = act.clone()));
            };
            replace((*cue, Action::Nothing));
            if let Action::Strategy(strategy) = action {
                smaller(strategy).into_iter().for_each(|strategy| replace((*cue, Action::Strategy(strategy))));
            }
        }
        for spec in smaller(&self.spec) {
            add(&|scenario| scenario.spec = spec.clone());
        }
        simpler.retain(Self::has_valid_strategies);
        simpler
    }

    /// Otherwise every failure to finish would shrink to an invalid spec.
    fn has_valid_strategies(&self) -> bool {
        let later = self.acts.iter().filter_map(|(_, action)| match action {
            Action::Strategy(strategy) => Some(serde_json::json!({"strategy": strategy})),
            _ => None,
        });
        later.chain([self.spec.clone()]).all(|spec| crate::generate::is_valid(&spec))
    }
}

/// The value without one field or one step, in every way. Routers and steps stay whole.
fn smaller(value: &Value) -> Vec<Value> {
    let mut results = Vec::new();
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                let mut without = fields.clone();
                without.remove(key);
                results.push(Value::Object(without.clone()));
                if matches!(key.as_str(), "strategy" | "canary" | "blueGreen" | "steps" | "trafficRouting") {
                    let with =
                        |field| Value::Object(without.clone().into_iter().chain([(key.clone(), field)]).collect());
                    results.extend(smaller(field).into_iter().map(with));
                }
            }
        }
        Value::Array(items) => {
            let without =
                |index| items.iter().enumerate().filter(move |(at, _)| *at != index).map(|(_, it)| it.clone());
            results.extend((0..items.len()).map(|index| without(index).collect()));
        }
        _ => {}
    }
    results
}
