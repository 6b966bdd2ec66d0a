//! What triggers and templates see.

use std::time::SystemTime;

use serde_json::Value as Json;
use tidegate_expr::{Environment, Value};

use crate::config::SecretData;
use crate::subscriptions::Destination;
use crate::template::time_functions;

#[derive(Clone, Default)]
pub struct Subject {
    /// With the template and selector of its `workloadRef` filled in.
    pub rollout: Json,
    /// Of its present hash and revision, newest first.
    pub analysis_runs: Vec<Json>,
    /// Why it was aborted, or what it waits for, in the words of `tidegate explain`.
    pub cause: String,
    /// The same with the problems of pods, if those were read. Triggers never see it, so that they answer alike either way.
    pub cause_with_pods: Option<String>,
}

impl Subject {
    fn values(&self, secrets: &SecretData, cause: &str) -> [(&'static str, Value); 5] {
        let runs = self.analysis_runs.iter().map(Value::from_object);
        [
            ("rollout", Value::from_object(&self.rollout)),
            ("analysisRuns", if self.analysis_runs.is_empty() { Value::Nil } else { runs.collect() }),
            ("cause", cause.into()),
            ("secrets", Value::map(secrets.iter().map(|(key, bytes)| (key.as_str(), Value::bytes(bytes))))),
            ("time", time_functions()),
        ]
    }

    pub(crate) fn environment(&self, secrets: &SecretData, now: SystemTime) -> Environment {
        self.values(secrets, &self.cause)
            .into_iter()
            .fold(Environment::new(now), |all, (name, value)| all.with(name, value))
    }

    pub(crate) fn variables(&self, secrets: &SecretData, Destination { service, recipient }: &Destination) -> Value {
        let own = [("serviceType", service.as_str().into()), ("recipient", recipient.as_str().into())];
        Value::map(self.values(secrets, self.cause_with_pods.as_ref().unwrap_or(&self.cause)).into_iter().chain(own))
    }
}
