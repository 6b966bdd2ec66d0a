//! The Prometheus provider: instant queries over the HTTP API.

use std::time::Duration;

use reqwest::{Method, StatusCode, Url};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use tidegate_api::analysis::PrometheusMetric;
use tidegate_expr::{Measured, Value};

use crate::http::{self, Http, Request};
use crate::judge::Reading;
use crate::secrets::Secrets;
use crate::{Read, authentication};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const ADDRESS_VARIABLE: &str = "ARGO_ROLLOUTS_PROMETHEUS_ADDRESS";

pub async fn fetch(http: &Http, prometheus: &PrometheusMetric, secrets: &mut Secrets) -> Result<Read, String> {
    if prometheus.range_query.is_some() {
        return Err("rangeQuery is not supported by this version of Tidegate".into());
    }
    let mut get = Request::new(Method::GET, endpoint(&prometheus.address)?, prometheus.insecure);
    get.set_headers(&prometheus.headers)?;
    authentication::authorize(http, &mut get, &prometheus.authentication, secrets).await?;

    // A long query fits only in a body, but some proxies allow only GET.
    let mut post = Request { method: Method::POST, ..get.clone() };
    post.set_form(&[("query", &prometheus.query)])?;
    let mut response = http.send(post).await?;
    if matches!(response.status().as_u16(), 403 | 405 | 501) {
        get.url.query_pairs_mut().append_pair("query", &prometheus.query);
        response = http.send(get).await?;
    }
    let (status, body) = (response.status(), response.text().await?);
    Ok(Box::new(move |_| read(status, &body)))
}

fn endpoint(address: &str) -> Result<Url, String> {
    let mut url = match (address, std::env::var(ADDRESS_VARIABLE).unwrap_or_default().as_str()) {
        ("", "") => return Err(format!("there is no address, and the controller has no {ADDRESS_VARIABLE}")),
        ("", default) => http::parse_url("", default).map_err(|_| format!("{ADDRESS_VARIABLE} is no HTTP URL"))?,
        _ => http::parse_url("address", address)?,
    };
    url.set_path(&format!("{}/api/v1/query", url.path().trim_end_matches('/')));
    Ok(url)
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

fn read(status: StatusCode, body: &str) -> Result<Reading, String> {
    let (data, warnings) = match serde_json::from_str(body) {
        Ok(Envelope { error: Some(error), error_type, .. }) if !error.is_empty() => {
            return Err(format!("{}: {error}", error_type.as_deref().unwrap_or("error")));
        }
        _ if !status.is_success() => return Err(format!("received non 2xx response code: {}", status.as_u16())),
        Ok(Envelope { status, data: Some(data), warnings, .. }) if status == "success" => (data, warnings),
        _ => return Err("the answer is not from Prometheus' query API".into()),
    };
    let malformed = |_| format!("the answer's {} is malformed", data.result_type);
    let (result, value) = match &*data.result_type {
        "scalar" => {
            let scalar = number(serde_json::from_str(data.result.get()).map_err(malformed)?)?;
            (Measured::new(Value::Float(scalar)), print(scalar))
        }
        "vector" | "matrix" => {
            let series: Option<Vec<Series>> = serde_json::from_str(data.result.get()).map_err(malformed)?;
            let floats = numbers(series.unwrap_or_default())?;
            let printed: Vec<_> = floats.iter().copied().map(print).collect();
            (Measured::floats(&floats), format!("[{}]", printed.join(",")))
        }
        other => return Err(format!("the query gives a {other}, not a scalar, a vector or a matrix")),
    };
    let warnings: Vec<_> = warnings.iter().flatten().map(|warning| format!("\"{warning}\"")).collect();
    let metadata = (!warnings.is_empty()).then(|| ("warnings".to_owned(), warnings.join(", ")));
    Ok(Reading { result, value, metadata: metadata.into_iter().collect() })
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

/// Never with an exponent, as Prometheus' Go client prints it.
fn print(number: f64) -> String {
    if number.is_infinite() { Value::Float(number).to_string() } else { number.to_string() }
}
