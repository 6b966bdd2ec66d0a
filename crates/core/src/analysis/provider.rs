//! What can be known to be wrong with a metric's provider before it is asked. That includes all that we cannot do.

use tidegate_api::analysis::{Authentication, Metric, PrometheusMetric, WebMetric};
use tidegate_api::meta::is_default;
use tidegate_expr::{Expression, JsonPath};

use super::arguments::has_placeholder;

pub fn check(metric: &Metric) -> Result<(), String> {
    let provider = &metric.provider;
    let built_in = [
        ("prometheus", provider.prometheus.is_some()),
        ("web", provider.web.is_some()),
        ("job", provider.job.is_some()),
        ("kayenta", provider.kayenta.is_some()),
        ("datadog", provider.datadog.is_some()),
        ("wavefront", provider.wavefront.is_some()),
        ("newRelic", provider.new_relic.is_some()),
        ("cloudWatch", provider.cloud_watch.is_some()),
        ("graphite", provider.graphite.is_some()),
        ("influxdb", provider.influxdb.is_some()),
        ("skywalking", provider.skywalking.is_some()),
    ];
    let built_in = built_in.into_iter().filter_map(|(name, is_set)| is_set.then_some(name));
    let names: Vec<_> = built_in.chain(provider.plugin.keys().map(|_| "plugin")).collect();
    let name = match names[..] {
        [] => return Err("no provider specified".into()),
        [name] => name,
        _ => return Err(format!("multiple providers specified: {}", names.join(", "))),
    };
    let checked = match (&provider.prometheus, &provider.web, &provider.job) {
        (Some(prometheus), ..) => check_prometheus(prometheus),
        (_, Some(web), _) => check_web(web),
        (.., Some(job)) if job.spec["template"].is_object() => return Ok(()),
        (.., Some(_)) => Err("spec.template is required".into()),
        _ => return Err(unsupported(&format!("provider.{name}"))),
    };
    checked.map_err(|problem| format!("provider.{name}.{problem}"))?;
    check_syntax("successCondition", &metric.success_condition, Expression::parse_condition)?;
    check_syntax("failureCondition", &metric.failure_condition, Expression::parse_condition)
}

/// A text that awaits a Secret is checked when it is measured.
fn check_syntax<T>(field: &str, text: &str, parse: fn(&str) -> Result<T, tidegate_expr::Error>) -> Result<(), String> {
    if text.is_empty() || has_placeholder(text) {
        return Ok(());
    }
    parse(text).map(drop).map_err(|error| format!("{field}: {error}"))
}

fn unsupported(field: &str) -> String {
    format!("{field} is not supported by this version of Tidegate")
}

fn check_prometheus(prometheus: &PrometheusMetric) -> Result<(), String> {
    if prometheus.range_query.is_some() {
        return Err(unsupported("rangeQuery"));
    }
    if prometheus.query.trim().is_empty() {
        return Err("query is required".into());
    }
    if prometheus.timeout.is_some_and(i64::is_negative) {
        return Err("timeout must be >= 0".into());
    }
    check_authentication(&prometheus.authentication)
}

fn check_web(web: &WebMetric) -> Result<(), String> {
    if web.url.is_empty() {
        return Err("url is required".into());
    }
    match (!web.body.is_empty(), web.json_body.is_some()) {
        (true, true) => return Err("body and jsonBody exclude each other".into()),
        (true, _) | (_, true) if matches!(&*web.method, "" | "GET") => {
            return Err("method must be POST or PUT for a request with a body".into());
        }
        _ => {}
    }
    check_syntax("jsonPath", &web.json_path, JsonPath::parse)?;
    check_authentication(&web.authentication)
}

fn check_authentication(Authentication { sigv4, oauth2, basic_auth }: &Authentication) -> Result<(), String> {
    if !is_default(sigv4) {
        return Err(unsupported("authentication.sigv4"));
    }
    let required: &[_] = match (!is_default(oauth2), !is_default(basic_auth)) {
        (true, true) => return Err("authentication has both oauth2 and basicAuth".into()),
        (true, false) => &[
            ("oauth2.tokenUrl", &oauth2.token_url),
            ("oauth2.clientId", &oauth2.client_id),
            ("oauth2.clientSecret", &oauth2.client_secret),
        ],
        (false, true) => &[("basicAuth.username", &basic_auth.username), ("basicAuth.password", &basic_auth.password)],
        (false, false) => &[],
    };
    match required.iter().find(|(_, value)| value.is_empty()) {
        Some((field, _)) => Err(format!("authentication.{field} is required")),
        None => Ok(()),
    }
}
