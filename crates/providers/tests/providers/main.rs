//! The providers against servers on loopback.

#![cfg(test)]

mod mock;
mod prometheus;
mod tls;
mod web;

use serde_json::Value;
use tidegate_api::analysis::Measurement;
use tidegate_core::call::{Answer, Query};
use tidegate_providers::Providers;

async fn measure_with(providers: &Providers, metric: Value, secrets: &[&str]) -> Measurement {
    let secrets = secrets.iter().map(ToString::to_string).collect();
    match providers.answer(Query::Measure { metric: serde_json::from_value(metric).unwrap(), secrets }).await {
        Ok(Answer::Measurement(measurement)) => *measurement,
        other => panic!("{other:?} is no measurement"),
    }
}

async fn measure(metric: Value) -> Measurement {
    measure_with(&Providers::new().unwrap(), metric, &[]).await
}
