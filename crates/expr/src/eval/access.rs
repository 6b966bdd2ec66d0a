//! Members, indexes and slices. A negative position counts from the end, and one in a string counts bytes.

use crate::budget::Budget;
use crate::checker::{no_member, not_a};
use crate::types::Type;
use crate::value::Value;

fn length(base: &Value) -> Option<usize> {
    base.as_list().map(<[_]>::len).or(base.as_str().map(str::len))
}

/// `None` if it lies before the start.
fn offset(position: i64, length: usize) -> Option<usize> {
    let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    if position < 0 { length.checked_sub(distance) } else { Some(distance) }
}

pub fn item(base: &Value, position: i64) -> Option<Value> {
    let offset = offset(position, length(base)?)?;
    match base {
        Value::String(text) => text.as_bytes().get(offset).map(|byte| Value::Int((*byte).into())),
        _ => base.as_list()?.get(offset).cloned(),
    }
}

/// A key that a map lacks gives nil, but an index that a list lacks is an error.
pub fn member(base: &Value, key: &Value) -> Result<Value, String> {
    match (base, key, length(base).zip(key.as_int())) {
        (Value::Map(_), Value::String(name), _) => Ok(base.field(name).cloned().unwrap_or(Value::Nil)),
        (.., Some((length, index))) => {
            item(base, index).ok_or_else(|| format!("index out of range: {index} (array length is {length})"))
        }
        _ => Err(no_member(&Type::of(base), &Type::of(key))),
    }
}

/// Bounds beyond either end are moved to it.
pub fn slice(base: &Value, from: Option<Value>, to: Option<Value>, budget: &mut Budget) -> Result<Value, String> {
    let length = length(base).ok_or_else(|| not_a("an array or a string", &Type::of(base)))?;
    let bound = |value: Value| match value.as_int() {
        Some(position) => Ok(offset(position, length).unwrap_or(0).min(length)),
        None => Err(not_a("an int", &Type::of(&value))),
    };
    let end = to.map_or(Ok(length), bound)?;
    let range = from.map_or(Ok(0), bound)?.min(end)..end;
    if let Value::String(text) = base {
        budget.make_text(range.len())?;
        return Ok(String::from_utf8_lossy(&text.as_bytes()[range]).as_ref().into());
    }
    budget.make_items(range.len())?;
    Ok(base.as_list().unwrap_or_default()[range].iter().cloned().collect())
}
