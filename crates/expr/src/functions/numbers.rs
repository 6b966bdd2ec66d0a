use std::cmp::Ordering;

use super::collections::flatten;
use super::{Call, Function, invalid_argument};
use crate::types::{Kinds, Type};
use crate::value::Value::{self, Bool, Float, Int};

const NUMBER: &[Kinds] = &[Kinds::NUMBER];
const NUMBER_OR_TEXT: &[Kinds] = &[Kinds::NUMBER.or(Kinds::STRING)];
const NUMBERS: &[Kinds] = &[Kinds::NUMBER.or(Kinds::LIST)];

pub const FUNCTIONS: &[Function] = &[
    Function::new("abs", NUMBER, Type::clone, |call| {
        Ok(if let Int(number) = call.value(0) { Int(number.wrapping_abs()) } else { Float(call.float().abs()) })
    }),
    Function::new("ceil", NUMBER, |_| Type::Float, |call| Ok(Float(call.float().ceil()))),
    Function::new("floor", NUMBER, |_| Type::Float, |call| Ok(Float(call.float().floor()))),
    Function::new("round", NUMBER, |_| Type::Float, |call| Ok(Float(call.float().round()))),
    Function::new("isNaN", NUMBER, |_| Type::Bool, |call| Ok(Bool(call.float().is_nan()))),
    Function::new("isInf", NUMBER, |_| Type::Bool, |call| Ok(Bool(call.float().is_infinite()))),
    Function::new("int", NUMBER_OR_TEXT, |_| Type::Int, int),
    Function::new("asInt", NUMBER_OR_TEXT, |_| Type::Int, int),
    Function::new("float", NUMBER_OR_TEXT, |_| Type::Float, float),
    Function::new("asFloat", NUMBER_OR_TEXT, |_| Type::Float, float),
    Function::new("max", NUMBERS, extreme_type, |call| extreme("max", call, Ordering::Greater)).variadic(),
    Function::new("min", NUMBERS, extreme_type, |call| extreme("min", call, Ordering::Less)).variadic(),
    Function::new("mean", NUMBERS, |_| Type::Any, mean).variadic(),
    Function::new("median", NUMBERS, |_| Type::Any, median).variadic(),
];

fn int(call: Call<'_>) -> Result<Value, String> {
    let number = call.value(0).as_int().or_else(|| call.text(0).parse().ok());
    number.map(Int).ok_or_else(|| format!("{:?} is not an integer", call.text(0)))
}

fn float(call: Call<'_>) -> Result<Value, String> {
    let text = call.text(0);
    let is_in_range = |number: &f64| !number.is_infinite() || !text.contains(|c: char| c.is_ascii_digit());
    let number = call.value(0).as_float().or_else(|| text.parse().ok().filter(is_in_range));
    number.map(Float).ok_or_else(|| format!("{text:?} is not a number"))
}

/// The numbers among the arguments and in their lists, at any depth.
fn numbers<'a>(function: &str, call: Call<'a>) -> Result<Vec<&'a Value>, String> {
    let numbers = flatten(call.arguments);
    match numbers.iter().find(|value| value.as_float().is_none()) {
        Some(other) => Err(invalid_argument(function, &Type::of(other))),
        None => Ok(numbers),
    }
}

fn floats(function: &str, call: Call<'_>) -> Result<Vec<f64>, String> {
    Ok(numbers(function, call)?.into_iter().filter_map(Value::as_float).collect())
}

fn extreme_type(first: &Type) -> Type {
    if first.may_be(Kinds::LIST) { Type::Any } else { first.clone() }
}

/// Nil if there are no numbers.
fn extreme(function: &str, call: Call<'_>, wanted: Ordering) -> Result<Value, String> {
    let numbers = numbers(function, call)?.into_iter();
    let best = numbers.reduce(|best, next| if next.compare(best) == Some(Some(wanted)) { next } else { best });
    Ok(best.cloned().unwrap_or(Value::Nil))
}

/// Zero if there are no numbers, and so is the median.
fn mean(call: Call<'_>) -> Result<Value, String> {
    let floats = floats("mean", call)?;
    Ok(Float(floats.iter().fold(0.0, |sum, term| sum + term) / floats.len().max(1) as f64))
}

fn median(call: Call<'_>) -> Result<Value, String> {
    let mut floats = floats("median", call)?;
    floats.sort_by(|one, other| nan_first(*one, *other));
    let middle = floats.len() / 2;
    Ok(Float(match floats.len() {
        0 => 0.0,
        length if length % 2 == 1 => floats[middle],
        _ => (floats[middle - 1] + floats[middle]) / 2.0,
    }))
}

pub fn nan_first(one: f64, other: f64) -> Ordering {
    one.partial_cmp(&other).unwrap_or_else(|| other.is_nan().cmp(&one.is_nan()))
}
