//! Runs the engine against a Kubernetes API server.

mod backoff;
mod client;
mod connect;
mod path;
mod watch;

pub use http::Method;
pub use tidegate_core::step::Failure;

pub use self::client::{Client, JSON, JSON_PATCH, MERGE_PATCH};
pub use self::connect::ConnectError;
pub use self::path::ApiPath;
pub use self::watch::WatchEvent;
