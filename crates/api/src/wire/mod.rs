//! One declaration per wire type gives its Rust struct, Go's JSON encoding of it, and its CRD schema.
//!
//! Fields are written in the order declared, which must stay Go's: the step hash depends on it.

mod field;
mod macros;
mod record;

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub(crate) use self::field::{CamelCase, Field};
pub(crate) use self::macros::{records, words};
pub(crate) use self::record::{Record, deserialize_record, read_value, record_schema, serialize_record};
use crate::meta::{Labels, Meta};
use crate::shared::SharedList;
use crate::time::Time;

/// A type that a field of a record can have.
pub(crate) trait Wire {
    fn schema() -> Value;

    /// Whether Go's `omitempty` leaves this value out. It never leaves out a struct.
    fn is_omitted(&self) -> bool {
        false
    }

    /// Whether Go clients write this value only because they cannot omit it. It reads as absent.
    fn is_placeholder(&self) -> bool {
        false
    }

    /// Gives back the room that reading reserved.
    fn compact(&mut self) {}
}

macro_rules! scalars {
    ($($type:ty: $schema:tt,)*) => {$(
        impl Wire for $type {
            fn schema() -> Value {
                json!($schema)
            }

            fn is_omitted(&self) -> bool {
                crate::meta::is_default(self)
            }
        }
    )*};
}

scalars! {
    bool: {"type": "boolean"},
    i32: {"type": "integer", "format": "int32"},
    i64: {"type": "integer", "format": "int64"},
    String: {"type": "string"},
    Time: {"type": "string", "format": "date-time"},
    Value: {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
}

impl Wire for Meta {
    fn schema() -> Value {
        json!({"type": "object"})
    }
}

impl Wire for Labels {
    fn schema() -> Value {
        BTreeMap::<String, String>::schema()
    }

    fn is_omitted(&self) -> bool {
        self.is_empty()
    }
}

impl<T: Wire> Wire for Option<T> {
    fn schema() -> Value {
        T::schema()
    }

    fn is_omitted(&self) -> bool {
        self.is_none()
    }

    fn is_placeholder(&self) -> bool {
        self.as_ref().is_some_and(T::is_placeholder)
    }
}

impl<T: Wire> Wire for Box<T> {
    fn schema() -> Value {
        T::schema()
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn schema() -> Value {
        json!({"type": "array", "items": T::schema()})
    }

    fn compact(&mut self) {
        // Shrinking in place would keep the allocator's larger block.
        let mut exact = Self::with_capacity(self.len());
        exact.append(self);
        *self = exact;
    }

    fn is_omitted(&self) -> bool {
        self.is_empty()
    }
}

impl<T: Wire> Wire for SharedList<T> {
    fn schema() -> Value {
        Vec::<T>::schema()
    }

    fn is_omitted(&self) -> bool {
        self.is_empty()
    }
}

impl<T: Wire> Wire for BTreeMap<String, T> {
    fn schema() -> Value {
        json!({"type": "object", "additionalProperties": T::schema()})
    }

    fn is_omitted(&self) -> bool {
        self.is_empty()
    }
}
