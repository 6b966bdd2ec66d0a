//! The operators that always take both operands. Integers wrap, as in Go.

use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::Evaluator;
use crate::ast::{Binary, Unary};
use crate::checker::{mismatch, not_a};
use crate::pattern;
use crate::types::Type;
use crate::value::Value::{self, Bool, Float, Int, Nil};

/// A compiled pattern can be large, so one evaluation gets few of them.
const STEPS_PER_PATTERN: usize = 100_000;

pub fn truth(value: &Value) -> Result<bool, String> {
    if let Bool(truth) = value { Ok(*truth) } else { Err(not_a("a bool", &Type::of(value))) }
}

pub fn unary(operator: Unary, operand: Value) -> Result<Value, String> {
    match (operator, operand) {
        (Unary::Not, operand) => truth(&operand).map(|truth| Bool(!truth)),
        (Unary::Plus, operand) => Ok(operand),
        (Unary::Minus, Int(number)) => Ok(Int(number.wrapping_neg())),
        (Unary::Minus, Float(number)) => Ok(Float(-number)),
        (Unary::Minus, other) => Err(not_a("a number", &Type::of(&other))),
    }
}

impl Evaluator<'_> {
    pub(super) fn apply(&mut self, operator: Binary, left: &Value, right: &Value) -> Result<Value, String> {
        use Binary::*;
        self.budget.spend(match (operator, right) {
            (Equal | Unequal | StartsWith | EndsWith, _) => left.weight().min(right.weight()),
            (In, Value::Map(_)) => left.weight(),
            _ => left.weight().saturating_add(right.weight()),
        })?;
        Ok(match (operator, left, right) {
            (Equal, ..) => Bool(left == right),
            (Unequal, ..) => Bool(left != right),
            (In, _, Value::List(list)) => Bool(list.items.contains(left)),
            (In, Value::String(key), Value::Map(_)) => Bool(right.field(key).is_some()),
            (In, _, Nil) | (In, Nil, Value::Map(_)) => Bool(false),
            (Matches | Contains | StartsWith | EndsWith, Nil, _) => Bool(false),
            (Matches | Contains | StartsWith | EndsWith, _, Nil) => Bool(false),
            (Matches, Value::String(text), Value::String(pattern)) => Bool(self.matches(text, pattern)?),
            (Contains, Value::String(text), Value::String(part)) => Bool(text.contains(&**part)),
            (StartsWith, Value::String(text), Value::String(part)) => Bool(text.starts_with(&**part)),
            (EndsWith, Value::String(text), Value::String(part)) => Bool(text.ends_with(&**part)),
            (Add, Value::String(one), Value::String(other)) => {
                self.budget.make_text(one.len() + other.len())?;
                format!("{one}{other}").into()
            }
            (Remainder, Int(_), Int(0)) => return Err("integer divide by zero".into()),
            (Range, ..) if let Some((first, last)) = left.as_int().zip(right.as_int()) => {
                self.budget.make_items(last.saturating_sub(first).max(0).try_into().unwrap_or(usize::MAX))?;
                (first..=last).map(Int).collect()
            }
            _ => arithmetic(operator, left, right)
                .ok_or_else(|| mismatch(operator, &Type::of(left), &Type::of(right)))?,
        })
    }

    fn matches(&mut self, text: &str, pattern: &Arc<str>) -> Result<bool, String> {
        self.budget.spend(text.len())?;
        let regex = match self.patterns.entry(pattern.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                self.budget.spend(STEPS_PER_PATTERN.saturating_add(pattern.len().saturating_mul(100)))?;
                new.insert(pattern::compile(pattern)?)
            }
        };
        Ok(regex.is_match(text))
    }
}

fn arithmetic(operator: Binary, left: &Value, right: &Value) -> Option<Value> {
    let (one, other) = (left.as_float()?, right.as_float()?);
    Some(match (operator, left, right) {
        (Binary::Add, Int(one), Int(other)) => Int(one.wrapping_add(*other)),
        (Binary::Subtract, Int(one), Int(other)) => Int(one.wrapping_sub(*other)),
        (Binary::Multiply, Int(one), Int(other)) => Int(one.wrapping_mul(*other)),
        (Binary::Remainder, Int(one), Int(other)) if *other != 0 => Int(one.wrapping_rem(*other)),
        (Binary::Add, ..) => Float(one + other),
        (Binary::Subtract, ..) => Float(one - other),
        (Binary::Multiply, ..) => Float(one * other),
        (Binary::Divide, ..) => Float(one / other),
        (Binary::Power, ..) => Float(one.powf(other)),
        _ => return None,
    })
}
