//! Regular expressions, as Go reads them.

use regex::{Regex, RegexBuilder};

const MAX_COMPILED_BYTES: usize = 1 << 20;

pub fn compile(pattern: &str) -> Result<Regex, String> {
    RegexBuilder::new(&with_ascii_classes(pattern)).size_limit(MAX_COMPILED_BYTES).build().map_err(|error| {
        let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
        format!("invalid regular expression: {cause}")
    })
}

/// In Go, `\d`, `\s` and `\w` match ASCII alone, and `\<` is no word boundary.
fn with_ascii_classes(pattern: &str) -> String {
    let (mut translated, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            Some('d') => translated.push_str("[[:digit:]]"),
            Some('D') => translated.push_str("[[:^digit:]]"),
            Some('s') => translated.push_str("[[:space:]]"),
            Some('S') => translated.push_str("[[:^space:]]"),
            Some('w') => translated.push_str("[[:word:]]"),
            Some('W') => translated.push_str("[[:^word:]]"),
            Some(angle @ ('<' | '>')) => translated.push(angle),
            escaped => translated.extend([character].into_iter().chain(escaped)),
        }
    }
    translated
}
