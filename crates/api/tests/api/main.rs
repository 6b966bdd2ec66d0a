//! The crate's public behaviour, in one test binary.

mod crds;
