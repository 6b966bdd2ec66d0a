//! A run's arguments, and their substitution for `{{args.NAME}}` in a metric.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::IgnoredAny;
use tidegate_api::analysis::{Argument, Metric, SecretKeyRef, ValueFrom};
use tidegate_api::validation::{Code, FieldError};

use super::budget::Allowance;

const MOST_SHOWN_BYTES: usize = 64 << 10;

/// The templates' arguments with the caller's values. Those that no template declares are dropped.
pub fn merge<'a>(
    declared: impl Iterator<Item = &'a Argument>,
    supplied: &[Argument],
) -> Result<Vec<Argument>, FieldError> {
    let (mut merged, mut places) = (Vec::<Argument>::new(), BTreeMap::new());
    for argument in declared {
        let place = *places.entry(&argument.name).or_insert(merged.len());
        let Some(earlier) = merged.get_mut(place) else {
            merged.push(argument.clone());
            continue;
        };
        match (&earlier.value, &argument.value) {
            (Some(one), Some(other)) if one != other => {
                let message = format!("templates give args.{} different values: {one:?} and {other:?}", argument.name);
                return Err(FieldError::invalid("spec.args", message, "keep the value in only one of the templates"));
            }
            (None, _) if argument.value.is_some() || argument.value_from.is_some() => earlier.clone_from(argument),
            _ => {}
        }
    }
    for argument in supplied {
        let Some(declared) = places.get(&argument.name).map(|place| &mut merged[*place]) else { continue };
        if argument.value.is_some() {
            declared.value.clone_from(&argument.value);
        } else if argument.value_from.is_some() {
            declared.clone_from(argument);
        }
    }
    Ok(merged)
}

/// A Secret takes precedence over a value, since a Rollout that merely lists the argument supplies an empty one.
pub fn secret_of(argument: &Argument) -> Option<&SecretKeyRef> {
    argument.value_from.as_ref()?.secret_key_ref.as_ref()
}

pub fn check_supplied(arguments: &[Argument]) -> Result<(), FieldError> {
    let Some(missing) = arguments.iter().find(|argument| argument.value.is_none() && secret_of(argument).is_none())
    else {
        return Ok(());
    };
    let has_field_ref = missing.value_from.as_ref().is_some_and(|source| source.field_ref.is_some());
    let hint = if has_field_ref { ": valueFrom.fieldRef works only in a Rollout's args" } else { "" };
    let (name, fix) = (&missing.name, "pass it in args, or give it a value in the template");
    let message = format!("args.{name} was not resolved{hint}");
    Err(FieldError::new("spec.args", Code::ArgumentWithoutValue(name.clone()), message, fix))
}

/// `None` for one that is left in place until the metric is measured.
pub fn plain_value(argument: &Argument) -> Option<&str> {
    argument.value.as_deref().filter(|_| secret_of(argument).is_none())
}

/// An argument whose value and source are not known yet, for checking a template alone. Like one from a Secret, it stays
/// a placeholder.
pub fn open_argument(name: &str) -> Argument {
    let source = ValueFrom { secret_key_ref: Some(SecretKeyRef::default()), ..ValueFrom::default() };
    Argument { name: name.to_owned(), value: None, value_from: Some(Box::new(source)) }
}

pub fn is_open(argument: &Argument) -> bool {
    secret_of(argument) == Some(&SecretKeyRef::default())
}

/// A placeholder names an argument that is not declared.
pub fn unknown_argument(name: &str) -> FieldError {
    let message = format!("failed to resolve {{{{args.{name}}}}}: no such argument");
    FieldError::invalid("", message, format!("add `- name: {name}` to spec.args"))
}

/// Replaces each placeholder with what `value_of` gives for its argument, or leaves it for `None`. Values are not
/// searched for further placeholders, and any other `{{...}}` stays as written.
pub fn substitute<'v>(
    metric: &Metric,
    room: &mut Allowance,
    mut value_of: impl FnMut(&str) -> Result<Option<&'v str>, FieldError>,
) -> Result<Metric, FieldError> {
    let broken = |problem: &str| FieldError::invalid("", problem, "use placeholders only inside text");
    let json = serde_json::to_string(metric).map_err(|error| broken(&error.to_string()))?;
    room.spend(json.len())?;
    if !has_placeholder(&json) {
        return Ok(metric.clone());
    }
    let resolved = replace(&json, room, &mut value_of, |_| true)?;
    let mut resolved: Metric =
        serde_json::from_str(&resolved).map_err(|_| broken("with its arguments it is no longer a metric"))?;
    if let (Some(written), Some(web)) = (&metric.provider.web, &mut resolved.provider.web)
        && let Some(quoted) = quoted_in_json(&written.body)
    {
        let is_quoted = |start| quoted.contains(&start);
        web.body = replace(&written.body, &mut Allowance::unlimited(), &mut value_of, is_quoted)?;
    }
    Ok(resolved)
}

/// For showing a metric. What comes from a Secret stays a placeholder, and so does all if the result is too large.
pub fn with_plain_arguments(metric: &Metric, arguments: &[Argument]) -> Metric {
    let values: BTreeMap<_, _> = arguments.iter().map(|it| (it.name.as_str(), plain_value(it))).collect();
    let mut room = Allowance::new(MOST_SHOWN_BYTES, "it takes");
    substitute(metric, &mut room, |name| Ok(values.get(name).copied().flatten())).unwrap_or_else(|_| metric.clone())
}

/// `is_quoted` says whether the placeholder that starts at a place is inside a JSON string.
fn replace<'v>(
    text: &str,
    room: &mut Allowance,
    value_of: &mut impl FnMut(&str) -> Result<Option<&'v str>, FieldError>,
    is_quoted: impl Fn(usize) -> bool,
) -> Result<String, FieldError> {
    let (mut resolved, mut copied) = (String::new(), 0);
    for (span, name) in placeholders(text) {
        let Some(value) = value_of(name)? else { continue };
        let quoted = serde_json::Value::from(value).to_string();
        let value = if is_quoted(span.start) { &quoted[1..quoted.len() - 1] } else { value };
        room.spend(value.len())?;
        resolved.extend([&text[copied..span.start], value]);
        copied = span.end;
    }
    Ok(resolved + &text[copied..])
}

/// The starts of the placeholders that are inside strings, if the text is JSON once it has its arguments.
fn quoted_in_json(text: &str) -> Option<BTreeSet<usize>> {
    let (mut quoted, mut sample, mut copied, mut is_inside) = (BTreeSet::new(), String::new(), 0, false);
    for (span, _) in placeholders(text) {
        let before = &text[copied..span.start];
        is_inside ^= before.replace(r"\\", "").replace(r#"\""#, "").matches('"').count() % 2 == 1;
        quoted.extend(is_inside.then_some(span.start));
        sample.extend([before, "1"]);
        copied = span.end;
    }
    serde_json::from_str::<IgnoredAny>(&(sample + &text[copied..])).is_ok().then_some(quoted)
}

/// After substitution, this means that the text awaits a Secret.
pub fn has_placeholder(text: &str) -> bool {
    placeholders(text).next().is_some()
}

/// The arguments that a text uses.
pub fn arguments_in(text: &str) -> impl Iterator<Item = &str> {
    placeholders(text).map(|(_, name)| name)
}

/// Each placeholder's place and the argument that it names. None reaches beyond the JSON string that it starts in.
pub fn placeholders(text: &str) -> impl Iterator<Item = (std::ops::Range<usize>, &str)> {
    text.match_indices('{').filter_map(|(start, _)| {
        let rest = text[start..].strip_prefix("{{")?;
        let (tag, after) = rest.split_at(rest.find(['{', '}', '"'])?);
        let name = tag.trim().strip_prefix("args.").filter(|_| after.starts_with("}}"))?;
        Some((start..start + tag.len() + "{{}}".len(), name))
    })
}
