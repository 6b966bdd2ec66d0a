//! Argo Rollouts' hash of a JSON text: 32-bit FNV-1a, spelt without vowels.

use std::io;

use serde::Serialize;
use serde_json::ser::Formatter;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GoJsonHasher(u32);

impl Default for GoJsonHasher {
    fn default() -> Self {
        Self(0x811c_9dc5)
    }
}

impl GoJsonHasher {
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |state, byte| (state ^ u32::from(*byte)).wrapping_mul(0x0100_0193));
    }

    pub fn json(&mut self, value: &impl Serialize) {
        // Neither this writer nor our types, whose keys are all strings, can fail.
        let _ = value.serialize(&mut serde_json::Serializer::with_formatter(self, GoEscapes));
    }

    pub fn finish(mut self, collision_count: Option<i32>) -> String {
        if let Some(count) = collision_count {
            self.bytes(&u64::from(count.cast_unsigned()).to_le_bytes());
        }
        self.0.to_string().bytes().map(|digit| char::from(b"456789bcdf"[usize::from(digit - b'0')])).collect()
    }
}

impl io::Write for GoJsonHasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Go also escapes what would be unsafe inside an HTML script element.
struct GoEscapes;

impl Formatter for GoEscapes {
    fn write_string_fragment<W: ?Sized + io::Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        fragment.chars().try_for_each(|character| match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => write!(writer, "\\u{:04x}", u32::from(character)),
            _ => writer.write_all(character.encode_utf8(&mut [0; 4]).as_bytes()),
        })
    }
}
