//! The real controller on a real control plane. See docs/testing.md.

#![allow(clippy::unwrap_used)]

// What the tests stand on.
mod app;
#[path = "../../../notify/tests/notify/cases.rs"]
mod cases;
mod cluster;
mod history;
mod manifests;
#[path = "../../../providers/tests/providers/mock.rs"]
mod mock;
mod moment;
mod rights;
mod stand_ins;
mod standby;
mod tools;

// The tests.
mod adopt;
mod alerts;
mod argo_cd;
mod bad_input;
mod causes;
mod cli;
mod config;
mod dashboard;
mod demo;
mod examples;
mod flux;
mod in_place;
mod install;
mod judge;
mod known_failures;
mod metric_servers;
mod model;
mod monitoring;
mod notifications;
mod operator;
mod outages;
mod plugins;
mod policies;
mod preflight;
mod providers;
mod rehearsal;
mod releases;
mod remote_jobs;
mod replicas;
mod secrets;
mod shards;
mod strategies;
mod swap;
mod traffic;
mod trial;
mod tutorial;
mod watch_scope;
