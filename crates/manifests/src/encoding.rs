//! From bytes to text: UTF-8, or the UTF-16 that PowerShell's `>` writes.

use crate::Fault;

/// The text has no byte order mark, and its lines end in `\n`.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, Fault> {
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(file, bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(file, bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let line = 1 + bytes.iter().take(error.utf8_error().valid_up_to()).filter(|byte| **byte == b'\n').count();
            Fault::in_file(file, Some(line), "this is not UTF-8 text; save the file as UTF-8")
        })?,
    };
    // Files that were joined with `cat` have a mark at the start of each.
    let text =
        text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace("\n\u{feff}", "\n");
    // The YAML parser would take it for the end of the file, and drop the rest.
    match text.split_once('\0') {
        Some((before, _)) => {
            Err(Fault::in_file(file, Some(before.split('\n').count()), "this is not text: it has a NUL byte"))
        }
        None => Ok(text),
    }
}

fn utf16(file: &str, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Fault> {
    let (pairs, odd) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
    let text = text.ok().filter(|_| odd.is_empty());
    text.ok_or_else(|| Fault::in_file(file, None, "this starts as UTF-16 but is not; save the file as UTF-8"))
}
