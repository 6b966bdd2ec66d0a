//! Rollout, analysis and experiment decisions.
