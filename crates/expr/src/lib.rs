//! The condition language, which is expr-lang v1.17, and kubectl's dialect of JSONPath.
//!
//! ```text
//! text ──lexer──► tokens ──parser──► Node ──checker──► Type      once without `result`, then with its actual type
//!                                     └──────eval─────► Value     within a budget of steps
//! ```
//!
//! The checker is not an optimisation. `result != 0` on a list must be an error, as it is in Go, and never true.

mod ast;
mod budget;
mod checker;
mod error;
mod eval;
mod functions;
mod json_path;
mod lexer;
mod parser;
mod pattern;
mod print;
mod types;
mod value;

pub use self::error::Error;
pub use self::json_path::JsonPath;
use self::types::Type;
pub use self::value::Value;

/// What a provider measured: `result` in a condition.
pub struct Measured {
    value: Value,
    type_: Type,
}

impl Measured {
    /// Nothing is known beforehand of what a list or a map holds, as with decoded JSON.
    pub fn new(value: Value) -> Self {
        Self { type_: Type::of(&value), value }
    }

    /// A list that is known to hold floats, even when it is empty.
    pub fn floats(floats: &[f64]) -> Self {
        Self { value: floats.iter().copied().map(Value::Float).collect(), type_: Type::list_of(Type::Float) }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.value, Value::Nil) || self.value.as_list().is_some_and(<[_]>::is_empty)
    }
}

pub struct Expression {
    source: String,
    root: ast::Node,
}

impl Expression {
    /// Refuses whatever is wrong for any `result`.
    pub fn parse(source: &str) -> Result<Self, Error> {
        let root = parser::parse(source).map_err(|fault| fault.locate(source))?;
        let expression = Self { source: source.to_owned(), root };
        expression.check(&Type::Any)?;
        Ok(expression)
    }

    /// Also refuses one that cannot yield a boolean.
    pub fn parse_condition(source: &str) -> Result<Self, Error> {
        let expression = Self::parse(source)?;
        match expression.check(&Type::Any)? {
            Type::Any | Type::Bool => Ok(expression),
            other => Err(expression.not_boolean(&other)),
        }
    }

    pub fn evaluate(&self, result: &Measured) -> Result<Value, Error> {
        self.check(&result.type_)?;
        eval::evaluate(&self.root, &result.value).map_err(|fault| fault.locate(&self.source))
    }

    pub fn holds(&self, result: &Measured) -> Result<bool, Error> {
        match self.evaluate(result)? {
            Value::Bool(holds) => Ok(holds),
            other => Err(self.not_boolean(&Type::of(&other))),
        }
    }

    fn check(&self, result: &Type) -> Result<Type, Error> {
        checker::check(&self.root, result).map_err(|fault| fault.locate(&self.source))
    }

    fn not_boolean(&self, found: &Type) -> Error {
        error::Fault::new(self.root.at, format!("expected bool, but got {found}")).locate(&self.source)
    }
}
