//! Fits a text into a width, which Go counts in bytes.

use super::{Call, Function};
use crate::template::{Returned, ensure_fits};

const ELLIPSIS: &[u8] = b"...";

pub const FUNCTIONS: &[Function] = &[
    Function::new("wrap", "iw", |call| wrap(call, "", call.text(1)?, false)),
    Function::new("wrapWith", "isw", |call| wrap(call, call.text(1)?, call.text(2)?, true)),
    Function::new("abbrev", "iw", |call| abbreviate(0, call.integer(0)?, call.text(1)?)),
    Function::new("abbrevboth", "WWw", |call| abbreviate(call.integer(0)?, call.integer(1)?, call.text(2)?)),
];

fn wrap(call: &Call<'_>, line_break: &str, text: &str, breaks_words: bool) -> Returned {
    let width = usize::try_from(call.integer(0)?).unwrap_or(0).max(1);
    let (line_break, is_space) = (if line_break.is_empty() { "\n" } else { line_break }, |byte: &u8| *byte == b' ');
    let (mut rest, mut wrapped) = (text.as_bytes(), Vec::new());
    while rest.len() > width {
        if let Some(after) = rest.strip_prefix(b" ") {
            rest = after;
            continue;
        }
        let space_within = rest[..=width].iter().rposition(is_space);
        let (end, next) = match space_within.or_else(|| (!breaks_words).then(|| rest.iter().position(is_space))?) {
            Some(space) => (space, space + 1),
            None if breaks_words => (width, width),
            None => break,
        };
        wrapped.extend(rest[..end].iter().chain(line_break.as_bytes()));
        ensure_fits(wrapped.len())?;
        rest = &rest[next..];
    }
    Ok(String::from_utf8_lossy(&[&wrapped, rest].concat()).into_owned().into())
}

/// Keeps the part from `offset` in view. A width with no room for it and the ellipses changes nothing.
fn abbreviate(offset: i64, width: i64, text: &str) -> Returned {
    let [offset, width] = [offset, width].map(|number| usize::try_from(number).unwrap_or(0));
    if width < if offset > 0 { 7 } else { 4 } || text.len() <= width {
        return Ok(text.into());
    }
    let (bytes, room) = (text.as_bytes(), width - ELLIPSIS.len());
    let kept = match offset.min(bytes.len() - room) {
        ..=4 => [&bytes[..room], ELLIPSIS].concat(),
        start if start + room < bytes.len() => [ELLIPSIS, &bytes[start..][..room - ELLIPSIS.len()], ELLIPSIS].concat(),
        start => [ELLIPSIS, &bytes[start..]].concat(),
    };
    Ok(String::from_utf8_lossy(&kept).into_owned().into())
}
