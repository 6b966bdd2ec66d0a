//! Values as Go prints them.

use std::fmt::{self, Write};

use crate::value::Value;

/// Go's `%v`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nil => f.write_str("<nil>"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) if number.is_infinite() => f.write_str(if *number > 0.0 { "+Inf" } else { "-Inf" }),
            Self::Float(number) => match scientific(*number, -4..6) {
                Some((digits, exponent)) => write!(f, "{digits}e{exponent:+03}"),
                None => write!(f, "{number}"),
            },
            Self::String(text) => f.write_str(text),
            Self::List(list) => enclose(f, ["[", " ", "]"], &list.items, |f, item| write!(f, "{item}")),
            Self::Map(map) => enclose(f, ["map[", " ", "]"], &map.items, |f, (key, value)| write!(f, "{key}:{value}")),
        }
    }
}

impl Value {
    /// As Go's `encoding/json` writes it: compact, with sorted keys. It leaves `<`, `>` and `&` as they are.
    pub fn to_json(&self) -> String {
        fmt::from_fn(|f| write_json(f, self)).to_string()
    }
}

fn write_json(f: &mut fmt::Formatter<'_>, value: &Value) -> fmt::Result {
    let quoted = |text: &str| serde_json::Value::from(text);
    match value {
        Value::Nil => f.write_str("null"),
        Value::Bool(_) | Value::Int(_) => write!(f, "{value}"),
        Value::Float(number) => match scientific(*number, -6..21) {
            Some((digits, exponent)) => write!(f, "{digits}e{exponent:+}"),
            None => write!(f, "{number}"),
        },
        Value::String(text) => write!(f, "{}", quoted(text)),
        Value::List(list) => enclose(f, ["[", ",", "]"], &list.items, write_json),
        Value::Map(map) => enclose(f, ["{", ",", "}"], &map.items, |f, (key, value)| {
            write!(f, "{}", quoted(key))?;
            f.write_char(':')?;
            write_json(f, value)
        }),
    }
}

/// The shortest digits and the power of ten, unless that is one of the `plain` ones.
fn scientific(number: f64, plain: std::ops::Range<i32>) -> Option<(String, i32)> {
    let text = format!("{number:e}");
    let (digits, exponent) = text.split_once('e')?;
    Some((digits.to_owned(), exponent.parse().ok().filter(|exponent| !plain.contains(exponent))?))
}

fn enclose<T>(
    f: &mut fmt::Formatter<'_>,
    [open, separator, close]: [&str; 3],
    items: &[T],
    write: impl Fn(&mut fmt::Formatter<'_>, &T) -> fmt::Result,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.iter().enumerate() {
        f.write_str(if index == 0 { "" } else { separator })?;
        write(f, item)?;
    }
    f.write_str(close)
}
