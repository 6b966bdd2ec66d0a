//! The one way of matching that a step's `StringMatch` sets.

use tidegate_api::rollout::StringMatch;

#[derive(Clone, Copy)]
pub enum Pattern<'a> {
    Exact(&'a str),
    Prefix(&'a str),
    Regex(&'a str),
}

impl<'a> Pattern<'a> {
    pub fn of(value: &'a StringMatch) -> Option<Self> {
        match [value.exact.as_str(), &value.prefix, &value.regex] {
            ["", "", ""] => None,
            ["", "", regex] => Some(Self::Regex(regex)),
            ["", prefix, _] => Some(Self::Prefix(prefix)),
            [exact, ..] => Some(Self::Exact(exact)),
        }
    }
}
