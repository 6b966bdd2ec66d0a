//! Collects findings, and keeps one mistake from being reported as several.

use std::collections::{BTreeMap, BTreeSet};

use tidegate_api::kind::{Key, Kind};
use tidegate_api::validation::{Code, FieldError, nearest};
use tidegate_manifests::Fault;

use crate::finding::{Finding, Rule};
use crate::inventory::{Entry, Inventory, Place};
use crate::lookup::Lookup;

/// Comparing a name with more than this many costs more than the hint is worth.
const MAX_CANDIDATES: usize = 200;
const ADD_IT: &str = "add it to the input, or make sure that the cluster has it";

#[derive(Default)]
pub struct Report {
    findings: BTreeSet<Finding>,
    /// The fields of each object that have been found invalid.
    invalid: BTreeMap<Place, BTreeSet<String>>,
}

impl Report {
    pub fn into_findings(self) -> Vec<Finding> {
        self.findings.into_iter().collect()
    }

    pub fn unreadable(&mut self, Fault { file, line, field, message, fix }: Fault) {
        self.insert(Rule::Unreadable, String::new(), file, line, FieldError::invalid(field, message, fix));
    }

    pub fn unknown_kind(&mut self, Fault { file, line, field, message, fix }: Fault) {
        self.insert(Rule::Schema, String::new(), file, line, FieldError::invalid(field, message, fix));
    }

    /// Under the rule that its code belongs to.
    pub fn add(&mut self, entry: &Entry<'_>, error: FieldError) {
        if let Some(rule) = Rule::of(&error.code) {
            self.add_as(rule, entry, error);
        }
    }

    pub fn add_as(&mut self, rule: Rule, entry: &Entry<'_>, error: FieldError) {
        if rule == Rule::Invalid {
            self.invalid.entry(entry.place()).or_default().insert(error.path.clone());
        }
        if rule == Rule::Schema || !entry.schema_faults.iter().any(|cause| follows_from(&error, cause)) {
            let (object, line) = (format!("{}/{}", entry.kind.name(), entry.name()), entry.manifest.line(&error.path));
            self.insert(rule, object, entry.manifest.file.clone(), Some(line), error);
        }
    }

    fn insert(&mut self, rule: Rule, object: String, file: String, line: Option<usize>, error: FieldError) {
        let (message, FieldError { path: field, fix, .. }) = (error.message_without_fix().to_owned(), error);
        self.findings.insert(Finding { file, line, severity: rule.severity(), field, message, fix, rule, object });
    }

    /// One of the controller's faults of an object and what it names. Those that are reported where the mistake is
    /// written are left out.
    pub fn add_fault(&mut self, lookup: &Lookup<'_>, fault: FieldError) {
        let is_reported = match &fault.origin {
            Some(origin) => lookup.find(&origin.object).is_some_and(|entry| self.is_invalid(entry, &origin.path)),
            None => false,
        };
        match &fault.code {
            // `templates` looks at every reference to a template, and `objects` at whether each object decodes.
            Code::NotFound(key) if matches!(key.kind, Kind::AnalysisTemplate | Kind::ClusterAnalysisTemplate) => {}
            Code::Unreadable => {}
            Code::NotFound(key) => self.missing(lookup.inventory, lookup.from, &fault.path, key),
            Code::Unlisted => self.add(lookup.from, FieldError { fix: ADD_IT.into(), ..fault }),
            _ if is_reported => {}
            _ => self.add(lookup.from, fault),
        }
    }

    /// Whether this field, or one inside it, has been found invalid.
    pub fn is_invalid(&self, entry: &Entry<'_>, path: &str) -> bool {
        let from_here = self.invalid.get(&entry.place()).into_iter().flat_map(|paths| paths.range(path.to_owned()..));
        from_here.take_while(|found| found.starts_with(path)).any(|found| is_within(found, path))
    }

    pub fn missing(&mut self, inventory: &Inventory<'_>, entry: &Entry<'_>, path: &str, key: &Key) {
        let has = |kind| inventory.first_named(kind, &key.name);
        let fix = if let Some(namespace) = has(key.kind).and_then(|other| other.manifest.namespace()) {
            format!("move the one in namespace {namespace} to {}", key.namespace)
        } else if key.kind == Kind::AnalysisTemplate && has(Kind::ClusterAnalysisTemplate).is_some() {
            "add clusterScope: true for the ClusterAnalysisTemplate of that name".into()
        } else if key.kind == Kind::ClusterAnalysisTemplate && has(Kind::AnalysisTemplate).is_some() {
            "remove clusterScope for the AnalysisTemplate of that name".into()
        } else {
            let near = nearest(&key.name, inventory.names(key.kind).take(MAX_CANDIDATES));
            near.map_or_else(|| ADD_IT.into(), |near| format!("did you mean {near}?"))
        };
        self.add(
            entry,
            FieldError { fix, ..FieldError::not_found(key, format!("{key} is not in the input")).at(path) },
        );
    }
}

fn is_within(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// A field that had to be left out is missed where it stood, by the mapping around it, and where it belongs.
fn follows_from(error: &FieldError, cause: &Fault) -> bool {
    let (parent, name) = cause.field.rsplit_once('.').unwrap_or(("", &cause.field));
    let is_around = error.path == parent || error.path.ends_with(&format!(".{name}"));
    is_within(&error.path, &cause.field) || (error.code == Code::Required && is_around)
}
