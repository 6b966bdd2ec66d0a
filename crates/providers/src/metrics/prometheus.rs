//! Prometheus: instant and range queries over the HTTP API.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use reqwest::{Method, Url};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use tidegate_api::analysis::{PrometheusMetric, PrometheusRangeQueryArgs};
use tidegate_api::duration;
use tidegate_api::time::Time;
use tidegate_expr::Expression;

use super::{Fetch, Provider, Read, seconds_or};
use crate::authentication;
use crate::call::Call;
use crate::http::{self, Request};
use crate::reading::{Reading, shortest};

const ADDRESS_VARIABLE: &str = "ARGO_ROLLOUTS_PROMETHEUS_ADDRESS";

impl Provider for PrometheusMetric {
    fn timeout(&self) -> Result<Duration, String> {
        Ok(seconds_or(self.timeout, 30))
    }

    fn fetch<'a>(&'a self, call: Call<'a>) -> Fetch<'a> {
        Box::pin(fetch(self, call))
    }

    fn suppose(&self, value: &str) -> Result<Reading, String> {
        Reading::of_numbers(value, shortest)
    }
}

async fn fetch(prometheus: &PrometheusMetric, mut call: Call<'_>) -> Result<Read, String> {
    let (endpoint, times) = match &prometheus.range_query {
        Some(range) => ("query_range", range_of(range, &call)?),
        None => ("query", vec![("time", seconds(call.now))]),
    };
    let reply = ask(prometheus, &mut call, endpoint, &prometheus.query, &times).await?;
    Ok(Box::new(move |_| read(&reply)))
}

/// An answer that has yet to be read.
pub struct Reply {
    refusal: Option<String>,
    body: String,
}

pub async fn ask(
    prometheus: &PrometheusMetric,
    call: &mut Call<'_>,
    endpoint: &str,
    query: &str,
    times: &[(&'static str, String)],
) -> Result<Reply, String> {
    let mut fields = vec![("query", query)];
    fields.extend(times.iter().map(|(name, time)| (*name, &**time)));
    let url = http::below(address(prometheus, call)?, &["api", "v1", endpoint]);
    let mut get = Request::new(Method::GET, url, prometheus.insecure);
    get.set_headers(&prometheus.headers)?;
    let mut post = Request { method: Method::POST, ..get.clone() };
    post.set_form(&fields)?;

    let settings = &prometheus.authentication;
    if call.shared.signing.applies(settings, &post.url)? {
        let token = call.shared.aws.sign("aps", &settings.sigv4, &mut post).await?;
        token.iter().for_each(|token| call.secrets.add(token));
        return Ok(Reply { refusal: None, body: call.text(post).await? });
    }
    // A long query fits only in a body, but some proxies allow only GET.
    let mut response = authentication::send(call, post, settings).await?;
    if matches!(response.status().as_u16(), 403 | 405 | 501) {
        get.url.query_pairs_mut().extend_pairs(&fields);
        response = authentication::send(call, get, settings).await?;
    }
    Ok(Reply { refusal: response.refusal(), body: response.text().await? })
}

fn address(prometheus: &PrometheusMetric, call: &Call<'_>) -> Result<Url, String> {
    match (&*prometheus.address, call.variable(ADDRESS_VARIABLE)) {
        ("", None) => Err(format!("there is no address, and the controller has no {ADDRESS_VARIABLE}")),
        ("", Some(default)) => http::parse_secret_url(ADDRESS_VARIABLE, default),
        (address, _) => http::parse_url("address", address),
    }
}

fn range_of(range: &PrometheusRangeQueryArgs, call: &Call<'_>) -> Result<Vec<(&'static str, String)>, String> {
    let time = |field, text: &str| {
        let time = time_of(text, call.now).map(|time| (field, seconds(time)));
        time.map_err(|problem| format!("rangeQuery.{field}: {}", call.secrets.unless_in(text, problem)))
    };
    let step = duration::parse(&range.step).map_err(|error| format!("rangeQuery.step: {error}"))?;
    Ok(vec![time("start", &range.start)?, time("end", &range.end)?, ("step", step.as_secs_f64().to_string())])
}

fn time_of(text: &str, now: Time) -> Result<Time, tidegate_expr::Error> {
    Expression::parse_time(text)?.time(UNIX_EPOCH + now.since(Time::default())).map(Time::from)
}

pub fn seconds(time: Time) -> String {
    (time.millis() as f64 / 1000.0).to_string()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    status: String,
    #[serde(borrow)]
    data: Option<Data<'a>>,
    error_type: Option<String>,
    error: Option<String>,
    warnings: Option<Vec<String>>,
    /// VictoriaMetrics'.
    is_partial: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    result_type: String,
    #[serde(borrow)]
    result: &'a RawValue,
}

/// A time and a number.
type Sample = (IgnoredAny, String);

#[derive(Deserialize)]
struct Series {
    value: Option<Sample>,
    values: Option<Vec<Sample>>,
}

/// The whole answer, with its harmless warnings.
fn data(Reply { refusal, body }: &Reply) -> Result<(Data<'_>, Option<Vec<String>>), String> {
    let (data, warnings) = match (serde_json::from_str(body), refusal.clone()) {
        (Ok(Envelope { error: Some(error), error_type, .. }), _) if !error.is_empty() => {
            return Err(format!("{}: {error}", error_type.as_deref().unwrap_or("error")));
        }
        (_, Some(refusal)) => return Err(refusal),
        (Ok(Envelope { is_partial: Some(true), .. }), _) => {
            return Err("the answer is partial: some storage nodes did not respond".into());
        }
        (Ok(Envelope { status, data: Some(data), warnings, .. }), _) if status == "success" => (data, warnings),
        (Err(error), _) if error.is_eof() => return Err("the answer is empty or cut short".into()),
        _ => return Err("the answer is not from Prometheus' query API".into()),
    };
    if let Some(warning) = warnings.iter().flatten().find(|warning| !is_harmless(warning)) {
        return Err(format!("the answer is partial: {warning}"));
    }
    Ok((data, warnings))
}

/// One series of a range query.
#[derive(Deserialize)]
pub struct Labelled {
    #[serde(default)]
    pub metric: BTreeMap<String, String>,
    /// Each a time in seconds, and a number.
    pub values: Vec<(f64, String)>,
}

pub fn matrix(reply: &Reply) -> Result<Vec<Labelled>, String> {
    let series: Result<Option<_>, _> = serde_json::from_str(data(reply)?.0.result.get());
    series.map(Option::unwrap_or_default).map_err(|_| "the answer is not a matrix of numbers".into())
}

fn read(reply: &Reply) -> Result<Reading, String> {
    let (data, warnings) = data(reply)?;
    let malformed = |_| format!("the answer's {} is malformed", data.result_type);
    let reading = match &*data.result_type {
        "scalar" => Reading::float(number(serde_json::from_str(data.result.get()).map_err(malformed)?)?, shortest),
        "vector" | "matrix" => {
            let series: Option<Vec<Series>> = serde_json::from_str(data.result.get()).map_err(malformed)?;
            Reading::floats(&numbers(series.unwrap_or_default())?, shortest)
        }
        other => return Err(format!("the query gives a {other}, not a scalar, a vector or a matrix")),
    };
    let warnings: Vec<_> = warnings.iter().flatten().map(|warning| format!("\"{warning}\"")).collect();
    Ok(reading.with("warnings", warnings.join(", ")))
}

/// PromQL's remarks on a query have a prefix. A failed store, a truncated result and all else that Thanos, Mimir or a
/// remote read reports is free text, so any other warning counts against the answer. So do the remarks which say that
/// series were left out, since they mix floats and histograms or two kinds of histogram.
fn is_harmless(warning: &str) -> bool {
    let drops_series = warning.contains(" a mix of ") || warning.contains("incompatible");
    warning.starts_with("PromQL info") || warning.starts_with("PromQL warning") && !drops_series
}

fn numbers(series: Vec<Series>) -> Result<Vec<f64>, String> {
    if series.iter().any(|series| series.value.is_none() && series.values.is_none()) {
        return Err("a series has no number; for a histogram, query a function such as histogram_quantile".into());
    }
    let samples = |series: Series| series.value.into_iter().chain(series.values.into_iter().flatten());
    series.into_iter().flat_map(samples).map(number).collect()
}

fn number((_, text): Sample) -> Result<f64, String> {
    text.parse().map_err(|_| format!("the sample {text:?} is not a number"))
}
