//! What is known about one field of a record, apart from its type.

use serde_json::{Value, json};

use crate::go::schema::make_atomic;

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub name: &'static str,
    pub is_required: bool,
    pub is_always_written: bool,
    description: &'static str,
    schema: fn() -> Value,
    default: Option<&'static str>,
    choices: &'static [&'static str],
    is_immutable: bool,
    is_atomic: bool,
}

impl Field {
    pub const fn new(name: &'static str, description: &'static str, schema: fn() -> Value) -> Self {
        Self {
            name,
            is_required: false,
            is_always_written: false,
            description,
            schema,
            default: None,
            choices: &[],
            is_immutable: false,
            is_atomic: false,
        }
    }

    /// For a JSON name that is not the camel case of the Rust name.
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// The CRD refuses an object without it.
    pub const fn required(self) -> Self {
        Self { is_required: true, ..self.always() }
    }

    /// Go's tag has no `omitempty`.
    pub const fn always(self) -> Self {
        Self { is_always_written: true, ..self }
    }

    pub const fn schema(self, schema: fn() -> Value) -> Self {
        Self { schema, ..self }
    }

    /// The API server fills this in.
    pub const fn default(self, value: &'static str) -> Self {
        Self { default: Some(value), ..self }
    }

    pub const fn one_of(self, choices: &'static [&'static str]) -> Self {
        Self { choices, ..self }
    }

    pub const fn immutable(self) -> Self {
        Self { is_immutable: true, ..self }
    }

    /// Server-side apply replaces it as a whole.
    pub const fn atomic(self) -> Self {
        Self { is_atomic: true, ..self }
    }

    pub fn to_schema(self) -> Value {
        let mut schema = (self.schema)();
        if !self.description.is_empty() {
            schema["description"] = self.description.trim().into();
        }
        if let Some(default) = self.default {
            schema["default"] = default.into();
        }
        if !self.choices.is_empty() {
            schema["enum"] = self.choices.into();
        }
        if self.is_atomic {
            make_atomic(&mut schema);
        }
        if self.is_immutable {
            let message = format!(".spec.{} is immutable", self.name);
            schema["x-kubernetes-validations"] = json!([{"rule": "self == oldSelf", "message": message}]);
        }
        schema
    }
}

/// A Rust field name as JSON spells it, worked out at compile time. A trailing underscore is dropped.
pub(crate) struct CamelCase {
    bytes: [u8; 64],
    len: usize,
}

impl CamelCase {
    pub const fn of(snake_case: &str) -> Self {
        let source = snake_case.as_bytes();
        let (mut bytes, mut len, mut at) = ([0; 64], 0, 0);
        while at < source.len() {
            if source[at] != b'_' {
                let starts_word = at > 0 && source[at - 1] == b'_';
                bytes[len] = if starts_word { source[at].to_ascii_uppercase() } else { source[at] };
                len += 1;
            }
            at += 1;
        }
        Self { bytes, len }
    }

    pub const fn as_str(&self) -> &str {
        match std::str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(name) => name,
            Err(_) => panic!("an identifier stays UTF-8 without its underscores"),
        }
    }
}
