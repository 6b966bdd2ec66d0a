use super::{Call, Function, invalid_argument};
use crate::types::{Kinds, Type};
use crate::value::Value::{self, Bool};

const TEXT: Kinds = Kinds::STRING;

pub const FUNCTIONS: &[Function] = &[
    Function::new("type", &[Kinds::ANY], string, |call| Ok(Type::of(call.value(0)).to_string().into())).cheap(),
    Function::new("string", &[Kinds::ANY], string, print),
    Function::new("upper", &[TEXT], string, |call| Ok(call.text(0).to_uppercase().into())),
    Function::new("lower", &[TEXT], string, |call| Ok(call.text(0).to_lowercase().into())),
    Function::new("trim", &[TEXT; 2], string, trim).last_optional(),
    Function::new("trimPrefix", &[TEXT; 2], string, |call| Ok(stripped(&call, |text, part| text.strip_prefix(part))))
        .last_optional(),
    Function::new("trimSuffix", &[TEXT; 2], string, |call| Ok(stripped(&call, |text, part| text.strip_suffix(part))))
        .last_optional(),
    Function::new("hasPrefix", &[TEXT; 2], |_| Type::Bool, |call| Ok(Bool(call.text(0).starts_with(call.text(1))))),
    Function::new("hasSuffix", &[TEXT; 2], |_| Type::Bool, |call| Ok(Bool(call.text(0).ends_with(call.text(1))))),
    Function::new("indexOf", &[TEXT; 2], |_| Type::Int, |call| Ok(place(call.text(0).find(call.text(1))))),
    Function::new("lastIndexOf", &[TEXT; 2], |_| Type::Int, |call| Ok(place(call.text(0).rfind(call.text(1))))),
    Function::new("split", &[TEXT, TEXT, Kinds::INT], |_| Type::list_of(Type::String), split).last_optional(),
    Function::new("replace", &[TEXT, TEXT, TEXT, Kinds::INT], string, replace).last_optional(),
    Function::new("repeat", &[TEXT, Kinds::INT], string, repeat),
    Function::new("join", &[Kinds::LIST, TEXT], string, join).last_optional(),
    Function::new("fromJSON", &[TEXT], |_| Type::Any, from_json),
];

fn string(_: &Type) -> Type {
    Type::String
}

fn place(index: Option<usize>) -> Value {
    index.map_or(Value::Int(-1), Value::count)
}

fn print(call: Call<'_>) -> Result<Value, String> {
    call.budget.make_items(call.value(0).weight())?;
    Ok(call.value(0).to_string().into())
}

fn trim(call: Call<'_>) -> Result<Value, String> {
    let Some(characters) = call.value(1).as_str() else { return Ok(call.text(0).trim().into()) };
    call.budget.spend(call.value(0).weight().saturating_mul(call.value(1).weight()))?;
    Ok(call.text(0).trim_matches(|c| characters.contains(c)).into())
}

fn stripped(call: &Call<'_>, strip: impl for<'t> Fn(&'t str, &str) -> Option<&'t str>) -> Value {
    strip(call.text(0), call.value(1).as_str().unwrap_or(" ")).unwrap_or(call.text(0)).into()
}

/// An empty separator splits between characters.
fn split(call: Call<'_>) -> Result<Value, String> {
    let (text, separator, most) = (call.text(0), call.text(1), call.amount(2).unwrap_or(usize::MAX));
    call.budget.spend(text.matches(separator).count().saturating_mul(10))?;
    if !separator.is_empty() {
        return Ok(text.splitn(most, separator).map(Value::from).collect());
    }
    let piece = |(index, (at, c)): (usize, (usize, char))| {
        if index + 1 == most { &text[at..] } else { &text[at..at + c.len_utf8()] }
    };
    Ok(text.char_indices().enumerate().take(most).map(piece).map(Value::from).collect())
}

fn replace(call: Call<'_>) -> Result<Value, String> {
    let (text, old, new, most) = (call.text(0), call.text(1), call.text(2), call.amount(3).unwrap_or(usize::MAX));
    call.budget.make_text(text.matches(old).take(most).count().saturating_mul(new.len()))?;
    Ok(text.replacen(old, new, most).into())
}

fn repeat(call: Call<'_>) -> Result<Value, String> {
    let times = call.amount(1).ok_or("repeat needs a count that is not negative")?;
    call.budget.make_text(call.text(0).len().saturating_mul(times))?;
    Ok(call.text(0).repeat(times).into())
}

fn join(call: Call<'_>) -> Result<Value, String> {
    let parts = call.list().iter().map(|part| part.as_str().ok_or_else(|| invalid_argument("join", &Type::of(part))));
    let parts = parts.collect::<Result<Vec<_>, _>>()?;
    let separators = call.text(1).len().saturating_mul(parts.len());
    call.budget.make_text(parts.iter().map(|part| part.len()).fold(separators, usize::saturating_add))?;
    Ok(parts.join(call.text(1)).into())
}

fn from_json(call: Call<'_>) -> Result<Value, String> {
    call.budget.make_items(call.text(0).len() / 2)?;
    Value::from_json(call.text(0))?.ok_or_else(|| "the argument of fromJSON is not JSON".into())
}
