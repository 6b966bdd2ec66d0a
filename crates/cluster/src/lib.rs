//! Runs the engine against a Kubernetes API server.
