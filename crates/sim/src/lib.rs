//! A model cluster, faults, and one checker per guarantee.

pub mod model;
