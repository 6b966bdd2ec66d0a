//! Holds users' manifests to the rules of the API server and the controller. It runs the controller's validation on
//! local files, and puts each `FieldError` at its file and line. Code, field and fix come from the check that found it.
//!
//! ```text
//! Manifests ──mend──► Inventory ──► metrics, experiments, rollouts ──► Report ──► Findings
//!                        └ Lookup: the View from one file
//! ```

mod experiments;
mod finding;
mod inventory;
mod lookup;
mod metrics;
mod objects;
mod paths;
mod report;
mod rollouts;
mod rules;
mod templates;

use tidegate_manifests::{Fault, Manifest, unknown_kind};

pub use self::finding::{Finding, Rule, Severity};
use self::inventory::Inventory;
use self::report::Report;

/// Every finding, by file and line.
pub fn lint(input: Vec<Result<Manifest, Fault>>) -> Vec<Finding> {
    let (mut report, mut manifests) = (Report::default(), Vec::new());
    for read in input {
        match read {
            Ok(manifest) => manifests.push(manifest),
            Err(fault) => report.unreadable(fault),
        }
    }
    manifests.iter().filter_map(unknown_kind).for_each(|fault| report.unknown_kind(fault));
    let inventory = Inventory::of(&manifests);
    objects::check(&mut report, &inventory);
    templates::check(&mut report, &inventory);
    experiments::check(&mut report, &inventory);
    rollouts::check(&mut report, &inventory);
    rules::check(&mut report, &inventory);
    report.into_findings()
}
