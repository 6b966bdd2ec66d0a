//! `semver`, and the constraints of `semverCompare`, such as `>=1.2, <2 || 3.x`.

use tidegate_expr::Value;

use super::Function;
use crate::template::version::Version;

/// One that starts another comes after it.
const OPERATORS: [&str; 11] = ["!=", ">=", "=>", "<=", "=<", "~>", "=", ">", "<", "~", "^"];

pub const FUNCTIONS: &[Function] = &[
    Function::new("semver", "v", |call| Ok(Version::parse(call.text(0)?)?.to_value())),
    Function::new("semverCompare", "Vv", |call| {
        let choices: Option<Vec<_>> = call.text(0)?.split("||").map(parse_all).collect();
        let (choices, version) = (choices.ok_or("the constraint is malformed")?, Version::parse(call.text(1)?)?);
        Ok(Value::Bool(choices.iter().any(|all| all.iter().all(|constraint| constraint.admits(&version)))))
    }),
];

struct Constraint<'a> {
    operator: &'a str,
    bound: Version<'a>,
    /// How many of the bound's numbers are written out.
    given: usize,
}

/// Between spaces or commas. `A - B` is `>=A <=B`, and needs a comma before it unless it follows another.
fn parse_all(text: &str) -> Option<Vec<Constraint<'_>>> {
    let (mut all, mut rest) = (Vec::new(), text.trim_ascii());
    let mut may_be_range = true;
    loop {
        let mut constraint;
        (constraint, rest) = Constraint::parse_first(rest)?;
        let range_end = rest.strip_prefix("- ").filter(|_| may_be_range && constraint.operator.is_empty());
        if let Some(after) = range_end {
            all.push(Constraint { operator: ">=", ..constraint });
            (constraint, rest) = Constraint::parse_first(after).filter(|(end, _)| end.operator.is_empty())?;
            constraint.operator = "<=";
        }
        all.push(constraint);
        if rest.is_empty() {
            return Some(all);
        }
        may_be_range = range_end.is_some() || rest.starts_with(',');
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_ascii_start();
    }
}

impl<'a> Constraint<'a> {
    fn parse_first(text: &'a str) -> Option<(Self, &'a str)> {
        let operator = OPERATORS.into_iter().find(|operator| text.starts_with(operator)).unwrap_or_default();
        let rest = text[operator.len()..].trim_ascii_start();
        let end = rest.find(|character: char| character == ',' || character.is_ascii_whitespace());
        let (bound, rest) = rest.split_at(end.unwrap_or(rest.len()));
        let (bound, given, _) = Version::parse_pattern(bound)?;
        Some((Self { operator, bound, given }, rest.trim_ascii_start()))
    }

    /// Sprig's answers for a bare `*` follow no rule, and are spelled out.
    fn admits(&self, version: &Version<'_>) -> bool {
        let Self { operator, bound, given } = *self;
        let (order, is_exact) = (version.order(&bound), given == 3);
        let order_of_first = |count: usize| version.numbers[..count].cmp(&bound.numbers[..count]);
        let is_within = |count| order.is_ge() && order_of_first(count).is_eq();
        match operator {
            "!=" if is_exact => order.is_ne(),
            // A prerelease counts only where the bound is one.
            _ if !version.prerelease.is_empty() && bound.prerelease.is_empty() => false,
            "!=" if given == 0 => order.is_ne(),
            "!=" => order_of_first(given).is_ne() || given == 2 && version.prerelease != bound.prerelease,
            "<" => order.is_lt(),
            ">=" | "=>" => order.is_ge(),
            ">" if is_exact || given == 0 => order.is_gt(),
            ">" => order_of_first(given).is_gt(),
            "<=" | "=<" if is_exact => order.is_le(),
            "<=" | "=<" => order_of_first(if given == 1 { 1 } else { 2 }).is_le(),
            "^" if bound.numbers[0] > 0 || given == 1 => is_within(1),
            "^" => is_within(if bound.numbers[1] > 0 || given == 2 { 2 } else { 3 }),
            "" | "=" if is_exact => order.is_eq(),
            _ if is_exact && bound.numbers == [0; 3] => order.is_ge(),
            _ => is_within(given.min(2)),
        }
    }
}
