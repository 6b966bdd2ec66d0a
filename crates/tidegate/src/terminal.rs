//! Makes text from outside safe to print.

/// One line, without anything that a terminal would act on: control characters and changes of writing direction.
pub fn inert(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.trim().chars() {
        match character {
            '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}' => line.push(' '),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => line.extend(character.escape_unicode()),
            _ if character.is_control() => line.extend(character.escape_unicode()),
            _ => line.push(character),
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_shown_and_not_obeyed() {
        assert_eq!(inert("a\x1b[2J\u{9b}b\r\u{202e}é\n"), r"a\u{1b}[2J\u{9b}b \u{202e}é");
    }
}
