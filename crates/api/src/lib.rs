//! Wire types, defaults, validation and hashes.

pub mod kind;
pub mod meta;
pub mod time;
