//! Calls to metric and cloud services.
//!
//! A metric provider does two things: it fetches an answer, and reads a `result` from it. The deadline, the conditions
//! and the redaction of Secrets are the same for all, and are applied here.

mod authentication;
mod http;
mod judge;
mod prometheus;
mod secrets;
mod tls;
mod web;

use std::time::Duration;

use tidegate_api::analysis::{AnalysisPhase, Measurement, Metric};
use tidegate_core::call::{Answer, Query};

use self::http::Http;
use self::judge::Reading;
use self::secrets::Secrets;

#[derive(Debug, thiserror::Error)]
#[error("cannot set up HTTP clients: {0}")]
pub struct SetupError(String);

/// Cheap to clone; clones share their connections.
#[derive(Clone)]
pub struct Providers {
    http: Http,
}

/// Decodes an answer that has arrived. That can take a while, so it runs apart from the tasks that wait.
type Read = Box<dyn FnOnce(&Secrets) -> Result<Reading, String> + Send>;

impl Providers {
    pub fn new() -> Result<Self, SetupError> {
        Ok(Self { http: Http::new().map_err(SetupError)? })
    }

    /// Ends within the query's timeout. Dropping the future cancels the call.
    pub async fn answer(&self, query: Query) -> Result<Answer, String> {
        match query {
            Query::Measure { metric, secrets } => {
                self.measure(*metric, Secrets::new(secrets)).await.map(Box::new).map(Answer::Measurement)
            }
        }
    }

    async fn measure(&self, metric: Metric, mut secrets: Secrets) -> Result<Measurement, String> {
        let fetched = self.fetch(&metric, &mut secrets).await;
        let judge = move || {
            let measurement = match fetched.and_then(|read| read(&secrets)) {
                Ok(reading) => judge::judge(&metric, reading, &secrets),
                Err(message) => Measurement { phase: AnalysisPhase::Error, message, ..Measurement::default() },
            };
            secrets.remove_from(measurement)
        };
        tokio::task::spawn_blocking(judge).await.map_err(|_| "judging the answer did not finish".to_owned())
    }

    async fn fetch(&self, metric: &Metric, secrets: &mut Secrets) -> Result<Read, String> {
        if let Some(web) = &metric.provider.web {
            within(web.timeout_seconds, web::DEFAULT_TIMEOUT, web::fetch(&self.http, web, secrets)).await
        } else if let Some(prometheus) = &metric.provider.prometheus {
            let fetch = prometheus::fetch(&self.http, prometheus, secrets);
            within(prometheus.timeout.unwrap_or(0), prometheus::DEFAULT_TIMEOUT, fetch).await
        } else {
            Err("the metric's provider is not supported by this version of Tidegate".into())
        }
    }
}

/// One deadline covers signing in, every redirect and the whole body.
async fn within(
    seconds: i64,
    default: Duration,
    fetch: impl Future<Output = Result<Read, String>>,
) -> Result<Read, String> {
    let timeout = u64::try_from(seconds).ok().filter(|seconds| *seconds > 0).map_or(default, Duration::from_secs);
    let fetched = tokio::time::timeout(timeout, fetch).await;
    fetched.unwrap_or_else(|_| Err(format!("no complete answer within the timeout of {}s", timeout.as_secs())))
}
