//! The one place that reads users' manifests. It reads them as kubectl does, and knows the line of every field.
//!
//! ```text
//! paths ──files──► bytes ──encoding──► text ──documents──► Manifest ──schema──► Faults
//! ```

mod documents;
mod encoding;
mod files;
mod helm;
mod kinds;
mod node;
mod schema;

use std::fmt;

use serde_json::Value;
use tidegate_api::validation::FieldError;

pub use self::documents::{parse, parse_each, parse_value};
pub use self::encoding::decode;
pub use self::files::{read, read_each};
pub use self::kinds::{is_ours, unknown_kind};
use self::node::Lines;
pub use self::schema::{check_schema, mend};

/// Of one file, or of standard input.
pub const MAX_BYTES: usize = 16 << 20;
pub const MAX_DEPTH: usize = 64;
/// Keys and values of one file, once its aliases are expanded.
pub const MAX_NODES: usize = 500_000;
/// Of those, the ones that come from aliases.
pub const MAX_ALIASED: usize = 100_000;
/// Of a field's whole path, which every message about the field repeats.
pub const MAX_PATH_BYTES: usize = 2048;
/// Of one kind, in one object.
const MAX_FAULTS: usize = 100;
pub const MAX_FILES: usize = 10_000;

/// One Kubernetes object. It has a `kind` and an `apiVersion`.
#[derive(Clone, Debug)]
pub struct Manifest {
    pub file: String,
    pub value: Value,
    lines: Lines,
}

impl Manifest {
    pub fn kind(&self) -> &str {
        self.value["kind"].as_str().unwrap_or_default()
    }

    /// Empty for Kubernetes' core group.
    pub fn group(&self) -> &str {
        self.value["apiVersion"].as_str().and_then(|version| version.rsplit_once('/')).map_or("", |(group, _)| group)
    }

    pub fn name(&self) -> &str {
        self.value["metadata"]["name"].as_str().unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.value["metadata"]["namespace"].as_str().filter(|namespace| !namespace.is_empty())
    }

    /// The line of a field such as `spec.strategy.canary.steps[2].pause`, or of the nearest one around it that exists.
    pub fn line(&self, path: &str) -> usize {
        self.lines.find(path)
    }

    pub fn fault(&self, path: &str, message: impl Into<String>) -> Fault {
        Fault {
            file: self.file.clone(),
            line: Some(self.line(path)),
            field: path.to_owned(),
            message: message.into(),
            fix: String::new(),
        }
    }

    pub fn locate(&self, error: FieldError) -> Fault {
        self.fault(&error.path, error.message).with_fix(error.fix)
    }

    /// Keys that are given twice with different values. As in kubectl, the last one counts.
    pub fn repeated_keys(&self) -> Vec<Fault> {
        let say = |(path, earlier): (String, usize)| {
            self.fault(&path, format!("overrides the value on line {earlier}")).with_fix("remove one of the two")
        };
        self.lines.overridden().into_iter().map(say).collect()
    }
}

/// Removes the fields that are null, as the API server does.
pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Fault {
    pub file: String,
    pub line: Option<usize>,
    /// Empty if it is not about one field.
    pub field: String,
    pub message: String,
    /// What to do about it. Every fault that this crate finds has one, and `lint` shows it.
    #[serde(skip)]
    pub fix: String,
}

impl Fault {
    fn in_file(file: &str, line: Option<usize>, message: impl Into<String>, fix: &str) -> Self {
        Self { file: file.to_owned(), line, field: String::new(), message: message.into(), fix: fix.to_owned() }
    }

    fn beyond_limit(file: &str, line: Option<usize>, message: String) -> Self {
        Self::in_file(file, line, message, "split the input, or take out what is not a manifest")
    }

    fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    /// For commands that show only the message.
    fn with_fix_in_message(self) -> Self {
        Self { message: format!("{}; {}", self.message, self.fix), ..self }
    }
}

/// As compilers write it, so that editors can jump there: `web.yaml:12: spec.replicas: must be an integer`.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        if !self.field.is_empty() {
            write!(f, ": {}", self.field)?;
        }
        write!(f, ": {}", self.message)
    }
}

impl std::error::Error for Fault {}
