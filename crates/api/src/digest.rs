//! Short digests that are stored in objects, and so must be the same in every release.

/// 64-bit FNV-1a, as 16 hex digits.
pub fn of(text: &str) -> String {
    format!("{:016x}", number(text))
}

pub fn number(text: &str) -> u64 {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}
