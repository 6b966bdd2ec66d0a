//! What is known of a value before it is computed.

use std::fmt;
use std::sync::Arc;

use crate::value::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Any,
    Nil,
    Bool,
    Int,
    Float,
    String,
    List(Arc<Type>),
    Map,
}

/// A set of types, without regard to what a list holds.
#[derive(Clone, Copy, PartialEq)]
pub struct Kinds(u8);

impl Kinds {
    pub const NIL: Self = Self(1);
    pub const BOOL: Self = Self(2);
    pub const INT: Self = Self(4);
    pub const FLOAT: Self = Self(8);
    pub const STRING: Self = Self(16);
    pub const LIST: Self = Self(32);
    pub const MAP: Self = Self(64);
    pub const NUMBER: Self = Self::INT.or(Self::FLOAT);
    pub const ANY: Self = Self(u8::MAX);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Type {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Nil => Self::Nil,
            Value::Bool(_) => Self::Bool,
            Value::Int(_) => Self::Int,
            Value::Float(_) => Self::Float,
            Value::String(_) => Self::String,
            Value::List(_) => Self::list_of(Self::Any),
            Value::Map(_) => Self::Map,
        }
    }

    pub fn list_of(item: Self) -> Self {
        Self::List(Arc::new(item))
    }

    pub fn item(&self) -> Self {
        if let Self::List(item) = self { (**item).clone() } else { Self::Any }
    }

    fn kinds(&self) -> Kinds {
        match self {
            Self::Any => Kinds::ANY,
            Self::Nil => Kinds::NIL,
            Self::Bool => Kinds::BOOL,
            Self::Int => Kinds::INT,
            Self::Float => Kinds::FLOAT,
            Self::String => Kinds::STRING,
            Self::List(_) => Kinds::LIST,
            Self::Map => Kinds::MAP,
        }
    }

    pub fn may_be(&self, kinds: Kinds) -> bool {
        self.kinds().0 & kinds.0 != 0
    }

    /// Whether `==` between the two makes sense.
    pub fn is_comparable_to(&self, other: &Self) -> bool {
        let both = |kinds| self.may_be(kinds) && other.may_be(kinds);
        self.may_be(Kinds::NIL) || other.may_be(Kinds::NIL) || both(Kinds::NUMBER) || both(self.kinds())
    }

    /// The type of a value that comes from either of two branches.
    pub fn either(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nil, only) | (only, Self::Nil) => only,
            (one, other) if one == other => one,
            (Self::List(_), Self::List(_)) => Self::list_of(Self::Any),
            _ => Self::Any,
        }
    }
}

/// The names that `type()` gives.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Any => "any",
            Self::Nil => "nil",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::String => "string",
            Self::List(_) => "array",
            Self::Map => "map",
        })
    }
}
