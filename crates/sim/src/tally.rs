//! The sum of many seeds' reports.

use std::collections::BTreeMap;
use std::fmt;

use crate::check::Case;
use crate::generate;
use crate::scenario::timeline;

#[derive(Default)]
pub struct Tally {
    pub seeds: u64,
    /// The seeds that failed, by kind of failure.
    pub failures: BTreeMap<String, Vec<u64>>,
    /// In how many seeds each occurred.
    cases: BTreeMap<Case, u64>,
}

impl Tally {
    pub fn play(&mut self, seed: u64) {
        let report = generate::scenario(seed).play().report;
        self.seeds += 1;
        report.cases.keys().for_each(|case| *self.cases.entry(*case).or_default() += 1);
        if let Some(violation) = report.violations.first() {
            self.failures.entry(violation.kind()).or_default().push(seed);
        }
    }

    pub fn missing_cases(&self) -> Vec<Case> {
        Case::ALL.iter().copied().filter(|case| !self.cases.contains_key(case)).collect()
    }

    /// No guarantee was broken, and every checker had its chance to say so.
    pub fn is_clean(&self) -> bool {
        self.failures.is_empty() && self.missing_cases().is_empty()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for case in Case::ALL {
            let count = self.cases.get(case).map_or("NEVER".to_owned(), u64::to_string);
            writeln!(f, "{count:>7}  {:<4}{}", format!("{:?}", case.guarantee()), case.text())?;
        }
        for (kind, seeds) in &self.failures {
            writeln!(f, "FAILED {:>5} times: {kind}; seeds {:?}", seeds.len(), seeds.get(..4).unwrap_or(seeds))?;
        }
        write!(f, "{} seeds, {} failed", self.seeds, self.failures.values().map(Vec::len).sum::<usize>())
    }
}

/// A seed's scenario and what came of it. A failing one is shrunk, and told as far as its first violation.
pub fn retell(seed: u64) -> String {
    let scenario = generate::scenario(seed).shrink();
    let outcome = scenario.play();
    let violation = outcome.report.violations.first();
    let timeline = timeline(&outcome.world, violation.map_or(u64::MAX, |violation| violation.version));
    let verdict = violation.map_or("no violation".to_owned(), ToString::to_string);
    format!("seed {seed}\n{scenario}\n{timeline}{verdict}")
}
