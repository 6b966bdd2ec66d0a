//! A steady stream of requests to Traefik on loopback. None is retried.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval};

use crate::cluster::{eventually, http_client};

const CLIENTS: usize = 4;
const INTERVAL: Duration = Duration::from_millis(40);
/// Ten minutes' worth.
const MOST_REQUESTS_EACH: usize = 15_000;

/// The version that answered, or what went wrong.
type Outcome = Result<String, String>;

pub struct Load {
    request: reqwest::RequestBuilder,
    /// In the order of sending, and `None` while in flight.
    outcomes: Arc<Mutex<Vec<Option<Outcome>>>>,
    _clients: JoinSet<()>,
}

impl Load {
    /// Counts from the first request that Traefik routes.
    pub async fn start(port: u16, host: &str) -> Self {
        let request = http_client().get(format!("http://127.0.0.1:{port}/")).header("host", host);
        eventually(&format!("Traefik routes {host}"), async || send(&request).await.ok()).await;
        let (outcomes, mut clients) = (Arc::new(Mutex::new(Vec::new())), JoinSet::new());
        for _ in 0..CLIENTS {
            let (outcomes, request, mut ticks) = (outcomes.clone(), request.try_clone().unwrap(), interval(INTERVAL));
            ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
            clients.spawn(async move {
                for _ in 0..MOST_REQUESTS_EACH {
                    ticks.tick().await;
                    let position = {
                        let mut outcomes = outcomes.lock().unwrap();
                        outcomes.push(None);
                        outcomes.len() - 1
                    };
                    let outcome = send(&request).await;
                    outcomes.lock().unwrap()[position] = Some(outcome);
                }
            });
        }
        Self { request, outcomes, _clients: clients }
    }

    /// One more request, with this header. Returns the version that answered, and the cookie that it set.
    pub async fn visit(&self, (name, value): (&str, &str)) -> (String, Option<String>) {
        let response = self.request.try_clone().unwrap().header(name, value).send().await.unwrap();
        let cookie =
            response.headers().get("set-cookie").and_then(|it| Some(it.to_str().ok()?.split(';').next()?.into()));
        (response.error_for_status().unwrap().text().await.unwrap(), cookie)
    }

    /// Whether each of many requests with this header goes to this version.
    pub async fn always_reaches(&self, header: (&str, &str), version: &str) -> bool {
        for _ in 0..40 {
            if self.visit(header).await.0 != version {
                return false;
            }
        }
        true
    }

    /// The failures of the requests sent so far, which then no longer count.
    pub async fn take_failures(&self) -> Vec<String> {
        let sent = self.sent();
        let failures = self.answers(0..sent).await.into_iter().filter_map(Result::err).collect();
        self.outcomes.lock().unwrap()[..sent].fill(Some(Ok(String::new())));
        failures
    }

    /// In percent of the next `count` requests.
    pub async fn share_of(&self, version: &str, count: usize) -> f64 {
        let start = self.sent();
        let sample = self.answers(start..start + count).await;
        100.0 * sample.iter().filter(|outcome| outcome.as_deref() == Ok(version)).count() as f64 / count as f64
    }

    /// The number of requests, and the failures with their positions.
    pub async fn stop(self) -> (usize, Vec<String>) {
        let outcomes = self.answers(0..self.sent()).await;
        let failures = outcomes.iter().enumerate().filter_map(|(at, it)| Some(format!("#{at} {}", it.as_ref().err()?)));
        (outcomes.len(), failures.collect())
    }

    fn sent(&self) -> usize {
        self.outcomes.lock().unwrap().len()
    }

    async fn answers(&self, positions: Range<usize>) -> Vec<Outcome> {
        let all = async || self.outcomes.lock().unwrap().get(positions.clone())?.iter().cloned().collect();
        eventually("enough requests are answered", all).await
    }
}

async fn send(request: &reqwest::RequestBuilder) -> Outcome {
    let response = request.try_clone().unwrap().send().await.map_err(|error| format!("{error:?}"))?;
    match response.status() {
        status if status.is_success() => response.text().await.map_err(|error| format!("{error:?}")),
        status => Err(status.to_string()),
    }
}
