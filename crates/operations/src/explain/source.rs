//! Whom a metric asks, and what.

use serde::Serialize;
use serde_json::{Value, json};
use tidegate_api::analysis::{AnalysisRunSpec, Comparison, Metric, Queries};
use tidegate_core::analysis::with_plain_arguments;

/// In characters.
const LONGEST_QUERY: usize = 500;

#[derive(Default, Serialize)]
pub struct Source {
    pub provider: String,
    /// Empty if it comes from a Secret, or from the controller's settings.
    pub address: String,
    pub query: String,
}

impl Source {
    pub fn of(metric: &Metric) -> Self {
        let provider = json!(metric.provider);
        let (name, settings) = provider.as_object().and_then(|fields| fields.iter().next()).unzip();
        let settings = settings.unwrap_or(&Value::Null);
        let plugin = metric.provider.comparison().map_or(&Value::Null, |(_, settings)| &settings["prometheus"]);
        let address = [&settings["address"], &settings["url"], &plugin["address"]].into_iter().find_map(Value::as_str);
        Self {
            provider: name.cloned().unwrap_or_default(),
            address: without_credentials(address.unwrap_or_default()),
            query: query_of(metric, settings),
        }
    }

    /// It may end up in a chat, so it has nothing of a web request that could hold a key.
    pub fn in_run(metric: &Metric, run: &AnalysisRunSpec) -> Self {
        let Self { provider, address, query } = Self::of(&with_plain_arguments(metric, &run.args));
        let words = query.split_whitespace().filter(|_| metric.provider.web.is_none()).collect::<Vec<_>>().join(" ");
        let provider = metric.provider.plugin.keys().next().cloned().unwrap_or(provider);
        Self { provider, address, query: words.chars().take(LONGEST_QUERY).collect() }
    }

    /// `prometheus at ADDRESS for QUERY`. Empty for one that has neither, such as a Job.
    pub fn in_words(&self) -> String {
        let parts = [(" at ", &self.address), (" for ", &self.query)].into_iter().filter(|(_, text)| !text.is_empty());
        let details: String = parts.flat_map(|(lead, text)| [lead, text]).collect();
        if details.is_empty() { details } else { format!("{}{details}", self.provider) }
    }
}

fn without_credentials(url: &str) -> String {
    let (scheme, rest) = url.split_once("://").map_or(("", url), |(scheme, rest)| (&url[..scheme.len() + 3], rest));
    let rest = rest.split(['?', '#']).next().unwrap_or_default();
    format!("{scheme}{}", rest.rsplit('@').next().unwrap_or_default())
}

/// Headers and sign-in settings are left out.
fn query_of(metric @ Metric { provider, .. }: &Metric, settings: &Value) -> String {
    let lines = if let Some(queries) = Comparison::of(metric).and_then(|it| it.ok()?.queries().ok()) {
        match queries {
            Queries::Errors { errors: first, requests: second } | Queries::Mean { sum: first, count: second } => {
                vec![first, second]
            }
            Queries::Value { value, load } => vec![value, load.unwrap_or_default()],
        }
    } else if let Some(web) = &provider.web {
        let method = if web.method.is_empty() { "GET" } else { &web.method };
        vec![format!("{method} {}", web.url), web.json_body.as_ref().map_or(web.body.clone(), Value::to_string)]
    } else if let Some(datadog) = &provider.datadog {
        let named = datadog.queries.iter().map(|(name, query)| format!("{name} = {}", query.trim()));
        named.chain([datadog.query.clone(), datadog.formula.clone()]).collect()
    } else if let Some(cloud_watch) = &provider.cloud_watch {
        cloud_watch.metric_data_queries.iter().map(|query| json!(query).to_string()).collect()
    } else if let Some(kayenta) = &provider.kayenta {
        let scopes = kayenta.scopes.iter().map(|scope| json!(scope).to_string());
        std::iter::once(kayenta.canary_config_name.clone()).chain(scopes).collect()
    } else {
        Vec::from_iter(settings["query"].as_str().map(str::to_owned))
    };
    lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(provider: Value) -> String {
        let args =
            json!([{"name": "app", "value": "web"}, {"name": "key", "valueFrom": {"secretKeyRef": {"name": "a"}}}]);
        let run = json!({"args": args, "metrics": [{"name": "errors", "provider": provider}]});
        let run: AnalysisRunSpec = serde_json::from_value(run).unwrap();
        Source::in_run(&run.metrics[0], &run).in_words()
    }

    #[test]
    fn a_source_has_its_arguments_and_no_credentials() {
        let prometheus =
            json!({"address": "http://a:b@prom.test/p", "query": "up{app='{{args.app}}'}\n  {{args.key}}"});
        assert_eq!(
            words(json!({"prometheus": prometheus})),
            "prometheus at http://prom.test/p for up{app='web'} {{args.key}}"
        );
        let web = json!({"url": "https://check.test/ok?key=1", "body": "key=2", "method": "POST"});
        assert_eq!(words(json!({"web": web})), "web at https://check.test/ok");
        assert_eq!(words(json!({"job": {"spec": {}}})), "");
    }
}
