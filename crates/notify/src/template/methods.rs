//! Go's methods and time functions, borrowed from the condition language.

use std::time::SystemTime;

use tidegate_expr::{Environment, Expression, Value};

use super::version::Version;
use super::{Returned, kind};

/// The variable `time`, with `Now` and `Parse`.
pub fn time_functions() -> Value {
    evaluate("time", &[], SystemTime::UNIX_EPOCH).unwrap_or(Value::Nil)
}

/// The values are `v0`, `v1` and so on.
pub fn evaluate(source: &str, values: &[Value], now: SystemTime) -> Returned {
    let bind = |environment: Environment, (index, value): (usize, &Value)| {
        environment.with(&format!("v{index}"), value.clone())
    };
    let environment = values.iter().enumerate().fold(Environment::new(now).with_time_functions(), bind);
    let result = Expression::parse_open(source).and_then(|expression| expression.evaluate_in(&environment));
    result.map_err(|error| error.to_string().lines().next().unwrap_or_default().to_owned())
}

/// Calls the first value, or its `member`, with the others.
pub fn call(member: &str, values: &[Value], now: SystemTime) -> Returned {
    let arguments: Vec<String> = (1..values.len()).map(|index| format!("v{index}")).collect();
    evaluate(&format!("v0{member}({})", arguments.join(", ")), values, now)
}

pub fn method(receiver: Value, name: &str, arguments: &[Value], now: SystemTime) -> Returned {
    if let Value::StatusCode(version) = &receiver {
        return Version::parse(version)?.method(name, arguments);
    }
    if !matches!(receiver, Value::Time(_) | Value::Duration(_) | Value::Month(_) | Value::Weekday(_) | Value::Zone(_)) {
        return Err(format!("a {} has no field {name}", kind(&receiver)));
    }
    let takes_duration = matches!(name, "Add" | "Round" | "Truncate");
    let convert = |value: &Value| value.as_integer().filter(|_| takes_duration).map_or(value.clone(), Value::Duration);
    let values: Vec<Value> = [receiver].into_iter().chain(arguments.iter().map(convert)).collect();
    call(&format!(".{name}"), &values, now)
}
