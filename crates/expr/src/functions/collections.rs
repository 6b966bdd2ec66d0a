use super::numbers::nan_first;
use super::{Call, Function};
use crate::budget::Budget;
use crate::eval::access;
use crate::types::{Kinds, Type};
use crate::value::Value;

const LIST: &[Kinds] = &[Kinds::LIST];
const SIZED: Kinds = Kinds::LIST.or(Kinds::MAP).or(Kinds::STRING);

pub const FUNCTIONS: &[Function] = &[
    Function::new("len", &[SIZED], |_| Type::Int, len).cheap(),
    Function::new("first", LIST, Type::item, |call| Ok(or_nil(call.list().first()))).lookup(),
    Function::new("last", LIST, Type::item, |call| Ok(or_nil(call.list().last()))).lookup(),
    Function::new("get", &[Kinds::LIST.or(Kinds::MAP), Kinds::NUMBER.or(Kinds::STRING)], Type::item, get).lookup(),
    Function::new("take", &[Kinds::LIST, Kinds::INT], Type::clone, |call| {
        Ok(call.list().iter().take(call.amount(1).ok_or("take needs a count that is not negative")?).cloned().collect())
    }),
    Function::new("keys", &[Kinds::MAP], list, |call| {
        Ok(call.value(0).entries().iter().map(|(key, _)| Value::String(key.clone())).collect())
    }),
    Function::new("values", &[Kinds::MAP], list, |call| {
        Ok(call.value(0).entries().iter().map(|(_, value)| value.clone()).collect())
    }),
    Function::new("reverse", LIST, list, |call| Ok(call.list().iter().rev().cloned().collect())),
    Function::new("concat", LIST, list, concat).variadic(),
    Function::new("flatten", LIST, list, |call| {
        call.budget.make_items(call.value(0).weight())?;
        Ok(flatten(call.list()).into_iter().cloned().collect())
    }),
    Function::new("uniq", LIST, list, uniq),
    Function::new("sort", &[Kinds::LIST, Kinds::STRING], list, |call| {
        sorted(call.list(), call.list(), call.arguments.get(1), call.budget)
    })
    .last_optional(),
];

fn list(_: &Type) -> Type {
    Type::list_of(Type::Any)
}

fn or_nil(value: Option<&Value>) -> Value {
    value.cloned().unwrap_or(Value::Nil)
}

fn len(call: Call<'_>) -> Result<Value, String> {
    Ok(Value::count(match call.value(0) {
        value @ Value::String(text) => call.budget.spend(value.weight()).map(|()| text.chars().count())?,
        Value::Map(map) => map.items.len(),
        _ => call.list().len(),
    }))
}

/// Like `a[b]`, but nil for what is not there.
fn get(call: Call<'_>) -> Result<Value, String> {
    match (call.value(0), call.value(1).as_int()) {
        (base @ Value::List(_), Some(index)) => Ok(or_nil(access::item(base, index).as_ref())),
        (base, _) => access::member(base, call.value(1)),
    }
}

fn concat(call: Call<'_>) -> Result<Value, String> {
    let lists = || call.arguments.iter().filter_map(Value::as_list);
    call.budget.make_items(lists().map(<[_]>::len).sum())?;
    Ok(lists().flatten().cloned().collect())
}

pub fn flatten(items: &[Value]) -> Vec<&Value> {
    let (mut flat, mut open) = (Vec::new(), vec![items.iter()]);
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            Some(Value::List(list)) => open.push(list.items.iter()),
            Some(item) => flat.push(item),
            None => drop(open.pop()),
        }
    }
    flat
}

fn uniq(call: Call<'_>) -> Result<Value, String> {
    let mut kept = Vec::new();
    for item in call.list() {
        call.budget.spend(kept.len().saturating_mul(item.weight()))?;
        if !kept.contains(item) {
            kept.push(item.clone());
        }
    }
    Ok(kept.into_iter().collect())
}

/// The items in the order of their keys, which must be all numbers or all strings.
pub fn sorted(items: &[Value], keys: &[Value], order: Option<&Value>, budget: &mut Budget) -> Result<Value, String> {
    let is_descending = match order.map(Value::as_str) {
        None | Some(Some("asc")) => false,
        Some(Some("desc")) => true,
        _ => return Err("the order must be \"asc\" or \"desc\"".into()),
    };
    if let Some([one, other]) = keys.array_windows().find(|[one, other]| one.compare(other).is_none()) {
        return Err(format!("cannot sort {} and {}", Type::of(one), Type::of(other)));
    }
    keys.iter().try_for_each(|key| budget.make_items(key.weight()))?;
    let mut pairs: Vec<_> = keys.iter().zip(items).collect();
    pairs.sort_by(|(one, _), (other, _)| {
        let ordering = match one.as_float().zip(other.as_float()) {
            Some((one, other)) => nan_first(one, other),
            None => one.as_str().cmp(&other.as_str()),
        };
        if is_descending { ordering.reverse() } else { ordering }
    });
    Ok(pairs.into_iter().map(|(_, item)| item.clone()).collect())
}
