//! Makes text from outside safe to print.

/// One line, without anything that a terminal would act on: control characters and changes of writing direction.
pub fn inert(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.trim().chars() {
        match character {
            '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}' => line.push(' '),
            _ if is_active(character) => line.extend(character.escape_unicode()),
            _ => line.push(character),
        }
    }
    line
}

/// The same JSON, with the escapes that its encoder leaves out because JSON does not need them.
pub fn inert_json(json: &str) -> String {
    let escape = |c: char| if is_active(c) && c != '\n' { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    json.chars().map(escape).collect()
}

fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_shown_and_not_obeyed() {
        assert_eq!(inert("a\x1b[2J\u{9b}b\r\u{202e}é\n"), r"a\u{1b}[2J\u{9b}b \u{202e}é");
    }

    #[test]
    fn json_keeps_its_meaning() {
        let value = serde_json::json!(["a\x1b\u{9b}\u{202e}\n"]);
        let json = inert_json(&format!("{value:#}"));
        assert!(json.is_ascii());
        assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), value);
    }
}
