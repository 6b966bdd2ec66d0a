//! The faults of shape for which the API server would refuse one of our kinds: types, and unknown or missing fields.

use std::sync::LazyLock;

use serde_json::{Map, Value};

use crate::{Fault, Manifest, helm};

const MAX_FAULTS: usize = 20;

static CRDS: LazyLock<Vec<Value>> = LazyLock::new(tidegate_api::crd::all);

/// Empty for a kind that is not ours. The status is not looked at.
pub fn check_schema(manifest: &Manifest) -> Vec<Fault> {
    let Some(crd) = CRDS.iter().map(|crd| &crd["spec"]).find(|crd| crd["names"]["kind"] == manifest.kind()) else {
        return Vec::new();
    };
    let mut checker = Checker { manifest, faults: Vec::new() };
    let version = &crd["versions"][0];
    let served =
        format!("{}/{}", crd["group"].as_str().unwrap_or_default(), version["name"].as_str().unwrap_or_default());
    if manifest.value["apiVersion"] != served {
        checker.report("apiVersion", format!("must be {served}"));
    }
    checker.value("", &manifest.value, &version["schema"]["openAPIV3Schema"]);
    checker.faults.sort_by_key(|fault| fault.line);
    checker.faults
}

struct Checker<'a> {
    manifest: &'a Manifest,
    faults: Vec<Fault>,
}

impl Checker<'_> {
    fn report(&mut self, path: &str, message: String) {
        if self.faults.len() < MAX_FAULTS {
            self.faults.push(self.manifest.fault(path.trim_start_matches('.'), message));
        }
    }

    fn value(&mut self, path: &str, value: &Value, schema: &Value) {
        if value.as_str().is_some_and(helm::is_template) {
            return self.report(path, helm::UNRENDERED.into());
        }
        if let Some(problem) = mismatch(value, schema) {
            return self.report(path, problem);
        }
        match value {
            Value::Object(fields) => self.fields(path, fields, schema),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.value(&format!("{path}[{index}]"), item, &schema["items"]);
                }
            }
            _ => {}
        }
    }

    fn fields(&mut self, path: &str, fields: &Map<String, Value>, schema: &Value) {
        let known = schema["properties"].as_object();
        let is_open = known.is_none() || schema["x-kubernetes-preserve-unknown-fields"] == true;
        // The server drops a null as if it had not been written.
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            let path = format!("{path}.{name}");
            match known.and_then(|known| known.get(name)) {
                _ if path == ".status" => {}
                Some(schema) => self.value(&path, value, schema),
                None if is_open => self.value(&path, value, &schema["additionalProperties"]),
                None => self.report(&path, unknown(name, known.into_iter().flat_map(Map::keys))),
            }
        }
        for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            if fields.get(name).is_none_or(Value::is_null) && schema["properties"][name].get("default").is_none() {
                self.report(&format!("{path}.{name}"), "is required".into());
            }
        }
    }
}

fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a String>) -> String {
    let name: String = name.to_lowercase().chars().take(100).collect();
    let distances = known.map(|candidate| (strsim::damerau_levenshtein(&name, &candidate.to_lowercase()), candidate));
    match distances.min().filter(|(distance, _)| *distance <= 2) {
        Some((_, near)) => format!("is not a known field; did you mean {near}?"),
        None => "is not a known field here".into(),
    }
}

fn mismatch(value: &Value, schema: &Value) -> Option<String> {
    let type_ = schema["type"].as_str();
    let (fits, wanted) = match type_ {
        _ if schema["x-kubernetes-int-or-string"] == true => {
            (value.is_i64() || value.is_string(), "an integer or a string")
        }
        Some("integer") if schema["format"] == "int32" && value.is_number() => {
            (value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()), "an integer of 32 bits")
        }
        Some("integer") => (value.is_i64(), "an integer"),
        Some("number") => (value.is_number(), "a number"),
        Some("boolean") => (value.is_boolean(), "true or false"),
        Some("string") => (value.is_string(), "a string"),
        Some("array") => (value.is_array(), "a list"),
        Some("object") => (value.is_object(), "a mapping"),
        _ => return None,
    };
    let is_scalar_wanted = matches!(type_, Some("integer" | "number" | "boolean"));
    (!fits).then(|| match value {
        Value::String(text) if is_scalar_wanted && (text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok()) => {
            format!("must be {wanted}, not the string {value}; remove the quotes")
        }
        Value::Number(_) | Value::Bool(_) if type_ == Some("string") => {
            format!("must be a string, but reads as {value}; put quotes around it")
        }
        Value::Array(_) => format!("must be {wanted}, not a list"),
        Value::Object(_) => format!("must be {wanted}, not a mapping"),
        _ => format!("must be {wanted}, not {}", value.to_string().chars().take(60).collect::<String>()),
    })
}
