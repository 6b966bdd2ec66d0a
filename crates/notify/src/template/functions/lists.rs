//! Functions on lists, and choices between values.

use std::collections::HashSet;

use tidegate_expr::Value::{self, Bool};

use super::{Call, Function, strings_of};
use crate::template::edits::map_of;
use crate::template::{Returned, is_true, kind};

pub const FUNCTIONS: &[Function] = &[
    Function::new("default", "aa*", |call| Ok(call.value(usize::from(is_true(call.value(1)))).clone())),
    Function::new("empty", "a", |call| Ok(Bool(!is_true(call.value(0))))),
    Function::new("coalesce", "a*", |call| Ok(or_nil(call.arguments.iter().find(|value| is_true(value))))),
    Function::new("all", "a*", |call| Ok(Bool(call.arguments.iter().all(is_true)))),
    Function::new("any", "a*", |call| Ok(Bool(call.arguments.iter().any(is_true)))),
    Function::new("ternary", "aab", |call| {
        let holds = call.read(2, "a boolean", |value| if let Bool(holds) = value { Some(*holds) } else { None })?;
        Ok(call.value(usize::from(!holds)).clone())
    }),
    Function::new("kindOf", "a", |call| Ok(kind(call.value(0)).into())),
    Function::new("kindIs", "sa", |call| Ok(Bool(call.text(0)? == kind(call.value(1))))),
    Function::new("typeOf", "a", |call| Ok(go_type(call.value(0)).into())),
    Function::new("typeIs", "sa", |call| Ok(Bool(call.text(0)? == go_type(call.value(1))))),
    Function::new("typeIsLike", "sa", |call| {
        let (wanted, found) = (call.text(0)?, go_type(call.value(1)));
        Ok(Bool(wanted == found || Some(wanted) == found.strip_prefix('*')))
    }),
    Function::new("deepEqual", "aa", |call| Ok(Bool(identity(call.value(0)) == identity(call.value(1))))),
    Function::new("deepCopy mustDeepCopy", "m", |call| Ok(copy(call.value(0)))),
    Function::new("list tuple", "a*", |call| list(call.arguments)),
    Function::new("first mustFirst", "l", |call| Ok(or_nil(call.list(0)?.first()))),
    Function::new("last mustLast", "l", |call| Ok(or_nil(call.list(0)?.last()))),
    Function::new("rest mustRest", "l", |call| list(call.list(0)?.iter().skip(1))),
    Function::new("initial mustInitial", "l", |call| list(call.list(0)?.iter().rev().skip(1).rev())),
    Function::new("reverse mustReverse", "l", |call| list(call.list(0)?.iter().rev())),
    Function::new("append push mustAppend mustPush", "la", |call| list(call.list(0)?.iter().chain(call.from(1)))),
    Function::new("prepend mustPrepend", "la", |call| list(call.from(1).iter().chain(call.list(0)?))),
    Function::new("compact mustCompact", "l", |call| list(call.list(0)?.iter().filter(|item| is_true(item)))),
    Function::new("concat", "l*", |call| {
        let lists = (0..call.arguments.len()).map(|index| call.list(index));
        list(lists.collect::<Returned<Vec<_>>>()?.into_iter().flatten())
    }),
    Function::new("uniq mustUniq", "l", |call| {
        let mut seen = HashSet::new();
        list(call.list(0)?.iter().filter(|item| seen.insert(identity(item))))
    }),
    Function::new("without mustWithout", "la*", |call| {
        let unwanted: HashSet<_> = call.from(1).iter().map(identity).collect();
        list(call.list(0)?.iter().filter(|item| !unwanted.contains(&identity(item))))
    }),
    Function::new("has mustHas", "al", |call| {
        let (wanted, items) = (identity(call.value(0)), if call.value(1).is_nil() { &[] } else { call.list(1)? });
        Ok(Bool(items.iter().any(|item| identity(item) == wanted)))
    }),
    Function::new("slice mustSlice", "li*", slice),
    Function::new("chunk mustChunk", "il", |call| match call.count(0)? {
        0 => Err("the size must be above 0".into()),
        size => call.list(1)?.chunks(size).map(list).collect(),
    }),
    Function::new("toStrings", "a", |call| Ok(strings_of(call.value(0)).into_iter().map(Value::from).collect())),
    Function::new("sortAlpha", "l", |call| {
        let mut texts = strings_of(call.value(0));
        texts.sort();
        Ok(texts.into_iter().map(Value::from).collect())
    }),
];

fn list<'a>(items: impl IntoIterator<Item = &'a Value>) -> Returned {
    Ok(items.into_iter().cloned().collect())
}

fn or_nil(value: Option<&Value>) -> Value {
    value.cloned().unwrap_or(Value::Nil)
}

/// No edit of the copy's maps reaches the original's.
fn copy(value: &Value) -> Value {
    match value {
        Value::Map(map) => map_of(map.items.iter().map(|(key, inner)| (key.clone(), copy(inner)))),
        Value::List(list) if value.depth() > 1 => list.items.iter().map(copy).collect(),
        other => other.clone(),
    }
}

fn go_type(value: &Value) -> &'static str {
    match value {
        Value::Nil => "<nil>",
        Value::List(_) if value.as_bytes().is_some() => "[]uint8",
        Value::List(_) => "[]interface {}",
        Value::Map(_) => "map[string]interface {}",
        Value::Time(_) => "time.Time",
        Value::Duration(_) => "time.Duration",
        Value::Month(_) => "time.Month",
        Value::Weekday(_) => "time.Weekday",
        Value::Zone(_) => "*time.Location",
        Value::StatusCode(_) => "*semver.Version",
        other => kind(other),
    }
}

fn identity(value: &Value) -> (&'static str, String) {
    (kind(value), value.to_json())
}

fn slice(call: &Call<'_>) -> Returned {
    let items = call.list(0)?;
    if items.is_empty() {
        return Ok(Value::Nil);
    }
    let bound = |index, default| if index < call.arguments.len() { call.count(index) } else { Ok(default) };
    list(items.get(bound(1, 0)?..bound(2, items.len())?).ok_or("out of range")?)
}
