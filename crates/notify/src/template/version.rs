//! A semantic version as Sprig reads it: the `v` is optional, and so are the second and third numbers.

use std::cmp::Ordering;
use std::fmt;

use tidegate_expr::Value;

use super::Returned;

#[derive(Clone, Copy, Default)]
pub struct Version<'a> {
    pub numbers: [u64; 3],
    pub prerelease: &'a str,
    metadata: &'a str,
}

impl<'a> Version<'a> {
    pub fn parse(text: &'a str) -> Returned<Self> {
        let exact = Self::parse_pattern(text).filter(|(_, _, has_wildcard)| !has_wildcard);
        Ok(exact.ok_or("it is no semantic version")?.0)
    }

    /// Also returns how many numbers come before the first that is missing or a wildcard, and whether one is a wildcard.
    pub fn parse_pattern(text: &'a str) -> Option<(Self, usize, bool)> {
        let (rest, metadata) = without_labels(text.strip_prefix('v').unwrap_or(text), '+')?;
        let (rest, prerelease) = without_labels(rest, '-')?;
        let (mut numbers, mut given, mut has_wildcard) = ([0; 3], 0, false);
        for (index, part) in rest.split('.').enumerate() {
            let number = numbers.get_mut(index)?;
            if matches!(part, "x" | "X" | "*") {
                has_wildcard = true;
            } else if !has_wildcard {
                (*number, given) = (part.parse().ok()?, index + 1);
            } else if !is_number(part) {
                return None;
            }
        }
        let is_padded = |label: &str| label.len() > 1 && label.starts_with('0') && is_number(label);
        (!prerelease.split('.').any(is_padded)).then_some((Self { numbers, prerelease, metadata }, given, has_wildcard))
    }

    pub fn order(&self, other: &Self) -> Ordering {
        self.numbers.cmp(&other.numbers).then_with(|| self.prerelease_rank().cmp(&other.prerelease_rank()))
    }

    /// A release comes after its prereleases, and a word after any number.
    fn prerelease_rank(&self) -> (bool, Vec<Result<u64, &'a str>>) {
        (self.prerelease.is_empty(), self.prerelease.split('.').map(|label| label.parse().map_err(|_| label)).collect())
    }

    /// A version prints and encodes as text, and is no string. So does this kind of value, which is otherwise unused here.
    pub fn to_value(self) -> Value {
        Value::StatusCode(self.to_string().into())
    }

    pub fn method(self, name: &str, arguments: &[Value]) -> Returned {
        let [major, minor, patch] = self.numbers;
        let release = |numbers| Self { numbers, ..Self::default() }.to_value();
        Ok(match (name, arguments) {
            ("Major", []) => Value::Uint(major),
            ("Minor", []) => Value::Uint(minor),
            ("Patch", []) => Value::Uint(patch),
            ("Prerelease", []) => self.prerelease.into(),
            ("Metadata", []) => self.metadata.into(),
            ("String", []) => self.to_string().into(),
            ("IncMajor", []) => release([major.wrapping_add(1), 0, 0]),
            ("IncMinor", []) => release([major, minor.wrapping_add(1), 0]),
            ("IncPatch", []) => release([major, minor, patch.wrapping_add(self.prerelease.is_empty().into())]),
            (_, [Value::StatusCode(other)]) => compared(name, self.order(&Version::parse(other)?))?,
            _ => return Err(unsupported(name)),
        })
    }
}

impl fmt::Display for Version<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.numbers;
        write!(f, "{major}.{minor}.{patch}")?;
        let mut labels = [('-', self.prerelease), ('+', self.metadata)].into_iter().filter(|(_, it)| !it.is_empty());
        labels.try_for_each(|(mark, labels)| write!(f, "{mark}{labels}"))
    }
}

fn compared(method: &str, order: Ordering) -> Returned {
    Ok(Value::Bool(match method {
        "Compare" => return Ok(Value::Int(order as i64)),
        "Equal" => order.is_eq(),
        "LessThan" => order.is_lt(),
        "LessThanEqual" => order.is_le(),
        "GreaterThan" => order.is_gt(),
        "GreaterThanEqual" => order.is_ge(),
        _ => return Err(unsupported(method)),
    }))
}

fn unsupported(method: &str) -> String {
    format!("a version's method {method} is not supported, or takes other arguments")
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The text before the mark, and the labels after it.
fn without_labels(text: &str, mark: char) -> Option<(&str, &str)> {
    let is_label = |label: &str| !label.is_empty() && label.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
    text.split_once(mark).map_or(Some((text, "")), |parts| parts.1.split('.').all(is_label).then_some(parts))
}
