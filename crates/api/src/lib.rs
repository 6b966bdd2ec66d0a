//! Wire types, defaults, validation and hashes.

pub mod analysis;
pub mod config;
pub mod crd;
pub mod delivery;
pub mod derived;
pub mod digest;
pub mod duration;
pub mod experiment;
mod fnv;
pub mod go;
pub mod in_place;
mod int_or_string;
pub mod kind;
mod labels;
pub mod lease;
pub mod manager;
pub mod meta;
pub mod names;
pub mod object;
pub mod outcome;
pub mod rollout;
pub mod selector;
pub mod shared;
pub mod summary;
pub mod template;
pub mod time;
pub mod tools;
pub mod validation;
pub mod waiting;
mod wire;
pub mod writers;

pub use self::int_or_string::IntOrString;
