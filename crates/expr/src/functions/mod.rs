//! The functions, as tables. A row's parameters are checked both before and during evaluation.

mod collections;
mod numbers;
mod text;

use std::ops::RangeInclusive;

pub use self::collections::sorted;
use crate::ast::Loop;
use crate::budget::Budget;
use crate::error::unsupported;
use crate::types::{Kinds, Type};
use crate::value::Value;

/// The rest of expr-lang's built-ins.
const MISSING: &[&str] = &[
    "now",
    "duration",
    "date",
    "timezone",
    "groupBy",
    "toPairs",
    "fromPairs",
    "toJSON",
    "toBase64",
    "fromBase64",
    "splitAfter",
    "bitand",
    "bitor",
    "bitxor",
    "bitnand",
    "bitnot",
    "bitshl",
    "bitshr",
    "bitushr",
];

/// Argo Rollouts adds these two. They look at `result`, whatever their first argument is.
const OF_RESULT: &[Function] = &[
    Function::new("isNil", &[Kinds::ANY], |_| Type::Bool, |call| Ok(Value::Bool(*call.result == Value::Nil))).cheap(),
    Function::new(
        "default",
        &[Kinds::ANY; 2],
        |_| Type::Any,
        |call| Ok(if *call.result == Value::Nil { call.value(1) } else { call.result }.clone()),
    )
    .cheap(),
];

pub struct Function {
    name: &'static str,
    /// The last one stands for any further arguments.
    parameters: &'static [Kinds],
    count: RangeInclusive<usize>,
    /// From the type of the first argument.
    returns: fn(&Type) -> Type,
    run: fn(Call<'_>) -> Result<Value, String>,
    /// It does not look at all of its arguments, and makes nothing new.
    is_cheap: bool,
    /// A first argument that turns out to be nil gives nil. One that is known to be nil is still refused.
    passes_nil: bool,
}

pub struct Call<'a> {
    pub arguments: &'a [Value],
    pub result: &'a Value,
    pub budget: &'a mut Budget,
}

pub fn find(name: &str) -> Result<&'static Function, String> {
    let tables = [OF_RESULT, numbers::FUNCTIONS, text::FUNCTIONS, collections::FUNCTIONS];
    tables.into_iter().flatten().find(|function| function.name == name).ok_or_else(|| {
        if MISSING.contains(&name) {
            unsupported(&format!("the function {name}"))
        } else {
            format!("unknown name {name}")
        }
    })
}

pub fn is_taken(name: &str) -> bool {
    find(name).is_ok() || MISSING.contains(&name) || Loop::spelled(name).is_some()
}

pub fn check_count(name: &str, expected: RangeInclusive<usize>, found: usize) -> Result<(), String> {
    match found {
        _ if found < *expected.start() => Err(format!("not enough arguments to call {name}")),
        _ if found > *expected.end() => Err(format!("too many arguments to call {name}")),
        _ => Ok(()),
    }
}

impl Function {
    const fn new(
        name: &'static str,
        parameters: &'static [Kinds],
        returns: fn(&Type) -> Type,
        run: fn(Call<'_>) -> Result<Value, String>,
    ) -> Self {
        Self {
            name,
            parameters,
            count: parameters.len()..=parameters.len(),
            returns,
            run,
            is_cheap: false,
            passes_nil: false,
        }
    }

    const fn last_optional(self) -> Self {
        Self { count: self.parameters.len() - 1..=self.parameters.len(), ..self }
    }

    const fn variadic(self) -> Self {
        Self { count: self.parameters.len()..=usize::MAX, ..self }
    }

    const fn cheap(self) -> Self {
        Self { is_cheap: true, ..self }
    }

    const fn lookup(self) -> Self {
        Self { passes_nil: true, ..self.cheap() }
    }

    pub fn check(&self, arguments: &[Type]) -> Result<Type, String> {
        check_count(self.name, self.count.clone(), arguments.len())?;
        let parameters = self.parameters.iter().chain(self.parameters.last().into_iter().cycle());
        match arguments.iter().zip(parameters).find(|(argument, kinds)| !argument.may_be(**kinds)) {
            Some((argument, _)) => Err(invalid_argument(self.name, argument)),
            None => Ok((self.returns)(arguments.first().unwrap_or(&Type::Any))),
        }
    }

    pub fn call(&self, Call { arguments, result, budget }: Call<'_>) -> Result<Value, String> {
        if self.passes_nil && arguments.first() == Some(&Value::Nil) {
            return Ok(Value::Nil);
        }
        self.check(&arguments.iter().map(Type::of).collect::<Vec<_>>())?;
        if !self.is_cheap {
            arguments.iter().try_for_each(|argument| budget.spend(argument.weight()))?;
        }
        let value = (self.run)(Call { arguments, result, budget })?;
        match &value {
            Value::String(text) if !self.is_cheap => budget.make_text(text.len())?,
            Value::List(list) if !self.is_cheap => budget.make_items(list.items.len())?,
            _ => {}
        }
        Ok(value)
    }
}

fn invalid_argument(function: &str, found: &Type) -> String {
    format!("invalid argument for {function} (type {found})")
}

/// The arguments, whose types have been checked.
impl<'a> Call<'a> {
    fn value(&self, index: usize) -> &'a Value {
        self.arguments.get(index).unwrap_or(&Value::Nil)
    }

    fn text(&self, index: usize) -> &'a str {
        self.value(index).as_str().unwrap_or_default()
    }

    fn float(&self) -> f64 {
        self.value(0).as_float().unwrap_or_default()
    }

    fn list(&self) -> &'a [Value] {
        self.value(0).as_list().unwrap_or_default()
    }

    /// `None` if it is absent or negative.
    fn amount(&self, index: usize) -> Option<usize> {
        self.value(index).as_int()?.try_into().ok()
    }
}
