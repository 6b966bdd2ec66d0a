//! Random text and numbers. As in Sprig, the texts are fit to be secrets.

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::rand::{SecureRandom, SystemRandom};
use tidegate_expr::Value;

use super::{Call, Function};
use crate::template::{Returned, ensure_fits};

pub const FUNCTIONS: &[Function] = &[
    Function::new("randAlphaNum", "i", |call| text(call, u8::is_ascii_alphanumeric)),
    Function::new("randAlpha", "i", |call| text(call, u8::is_ascii_alphabetic)),
    Function::new("randNumeric", "i", |call| text(call, u8::is_ascii_digit)),
    Function::new("randAscii", "i", |call| text(call, |byte| (b' '..=b'~').contains(byte))),
    Function::new("randBytes", "i", |call| Ok(BASE64_STANDARD.encode(bytes(call.count(0)?)?).into())),
    Function::new("randInt", "ii", |call| match call.integer(0)?..call.integer(1)? {
        range if range.is_empty() => Err("the second number must be above the first".into()),
        range => Ok(Value::Int(fastrand::i64(range))),
    }),
    Function::new("shuffle", "s", |call| {
        let mut characters: Vec<char> = call.text(0)?.chars().collect();
        fastrand::shuffle(&mut characters);
        Ok(String::from_iter(characters).into())
    }),
];

fn bytes(count: usize) -> Returned<Vec<u8>> {
    ensure_fits(count)?;
    let mut bytes = vec![0; count];
    SystemRandom::new().fill(&mut bytes).map_err(|_| "the system has no random numbers")?;
    Ok(bytes)
}

fn text(call: &Call<'_>, is_allowed: fn(&u8) -> bool) -> Returned {
    let (length, mut text) = (usize::try_from(call.integer(0)?).unwrap_or(0), String::new());
    while text.len() < length {
        text.extend(bytes(length - text.len())?.into_iter().filter(is_allowed).map(char::from));
    }
    Ok(text.into())
}
