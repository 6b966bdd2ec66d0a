//! From one style of writing a name to another.

use std::sync::LazyLock;

use regex::Regex;

use super::Function;
use super::text::{lower, upper};

pub const FUNCTIONS: &[Function] = &[
    Function::new("snakecase", "N", |call| Ok(joined_by('_', call.text(0)?).into())),
    Function::new("kebabcase", "N", |call| Ok(joined_by('-', call.text(0)?).into())),
    Function::new("camelcase", "N", |call| Ok(camel(call.text(0)?).into())),
    Function::new("swapcase", "N", |call| {
        let swap = |c: char| if c.is_uppercase() { lower(c) } else { upper(c) };
        Ok(call.text(0)?.chars().map(swap).collect::<String>().into())
    }),
];

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Gap,
    Punctuation,
    Capital,
    Letter,
    Digit,
    Other,
}

fn is_gap(character: char) -> bool {
    matches!(character, '-' | '_') || character.is_whitespace()
}

fn is_punctuation(character: char) -> bool {
    static PUNCTUATION: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\p{P}").ok());
    PUNCTUATION.as_ref().is_some_and(|pattern| pattern.is_match(character.encode_utf8(&mut [0; 4])))
}

fn class(character: char) -> Class {
    match character {
        _ if is_gap(character) => Class::Gap,
        _ if character.is_uppercase() => Class::Capital,
        _ if character.is_numeric() => Class::Digit,
        // Chinese characters.
        '\u{3400}'..='\u{4d85}' | '\u{4e00}'..='\u{9fcc}' | '\u{20000}'..='\u{2b81d}' => Class::Other,
        _ if character.is_alphabetic() => Class::Letter,
        _ if is_punctuation(character) => Class::Punctuation,
        _ => Class::Other,
    }
}

/// Each with the class of its first character. `HTTPServer2` has `HTTP`, `Server` and `2`.
fn words(text: &str) -> Vec<(Class, String)> {
    let (mut words, mut characters) = (Vec::<(Class, String)>::new(), text.chars().peekable());
    let mut previous = Class::Gap;
    while let Some(character) = characters.next() {
        let own = class(character);
        let goes_on = |word: Class| match (word, own) {
            (Class::Punctuation, _) => is_punctuation(character),
            (Class::Capital, Class::Letter) => true,
            (Class::Capital, Class::Capital) => {
                previous == Class::Capital && characters.peek().is_none_or(|next| class(*next) != Class::Letter)
            }
            _ => word == own,
        };
        if !words.last().map(|(word, _)| *word).is_some_and(goes_on) {
            words.push((own, String::new()));
        }
        words.last_mut().into_iter().for_each(|(_, word)| word.push(character));
        previous = own;
    }
    words
}

fn joined_by(joint: char, text: &str) -> String {
    let (words, mut joined) = (words(text), String::new());
    let (mut previous, mut follows_number) = (Class::Gap, false);
    for (index, (own, word)) in words.iter().enumerate() {
        // A number leads the small letters after it, as in `http_2xx`, or else ends the word before it.
        let is_attached = match own {
            Class::Letter => follows_number,
            Class::Digit => follows_number || words.get(index + 1).is_none_or(|(next, _)| *next != Class::Letter),
            _ => false,
        };
        let is_apart = [previous, *own].iter().any(|class| matches!(class, Class::Gap | Class::Punctuation));
        joined.extend((!is_attached && !is_apart).then_some(joint));
        joined.extend(word.chars().map(|character| if *own == Class::Gap { joint } else { lower(character) }));
        (previous, follows_number) = (*own, *own == Class::Digit || is_attached);
    }
    joined
}

fn camel(text: &str) -> String {
    let rest = text.trim_start_matches(is_gap);
    let mut made = text[..text.len() - rest.len()].to_owned();
    if rest.is_empty() {
        // Sprig repeats the last character of a text without a word.
        made.extend(text.chars().last());
    }
    let (mut previous, mut is_in_capitals) = (None, false);
    for character in rest.chars() {
        if previous.is_none_or(is_gap) && !is_gap(character) {
            made.truncate(made.len() - previous.map_or(0, char::len_utf8));
            made.push(upper(character));
            is_in_capitals = character.is_uppercase();
        } else {
            is_in_capitals &= character.is_uppercase();
            made.push(if is_in_capitals { lower(character) } else { character });
        }
        previous = Some(character);
    }
    made
}
