use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    CloudWatchMetric, DatadogMetric, GraphiteMetric, InfluxdbMetric, JobMetric, KayentaMetric, NewRelicMetric,
    PrometheusMetric, SkyWalkingMetric, WavefrontMetric, WebMetric,
};
use crate::int_or_string::IntOrString;
use crate::wire::records;

records! {
    pub struct Metric {
        /// A name that is unique in the run.
        pub name: String [required],
        /// The time between measurements, such as 30s. Without it the metric is measured once.
        pub interval: String,
        /// The time before the first measurement.
        pub initial_delay: String,
        /// How many measurements to take. With an interval and no count, they go on until the run is ended.
        pub count: Option<IntOrString>,
        /// An expression over result that is true for a good measurement, such as result[0] >= 0.99.
        pub success_condition: String,
        /// An expression over result that is true for a bad measurement. If both conditions are set and neither
        /// holds, the measurement is Inconclusive.
        pub failure_condition: String,
        /// The metric fails when more measurements than this have failed. -1 turns the limit off. Default: 0.
        pub failure_limit: Option<IntOrString>,
        /// The metric is Inconclusive when more measurements than this are. Default: 0.
        pub inconclusive_limit: Option<IntOrString>,
        /// The metric ends in Error after more errors in a row than this. Default: 4.
        pub consecutive_error_limit: Option<IntOrString>,
        /// Where measurements come from. Set exactly one provider.
        pub provider: MetricProvider [required],
        /// The metric succeeds after this many good measurements in a row. Default: 0, which turns it off.
        pub consecutive_success_limit: Option<IntOrString>,
    }

    pub struct MetricProvider {
        /// Runs a PromQL query.
        pub prometheus: Option<Box<PrometheusMetric>>,
        /// Has Kayenta score the canary against a baseline.
        pub kayenta: Option<Box<KayentaMetric>>,
        /// Makes an HTTP request and judges the answer.
        pub web: Option<Box<WebMetric>>,
        /// Queries Datadog.
        pub datadog: Option<Box<DatadogMetric>>,
        /// Queries Wavefront.
        pub wavefront: Option<Box<WavefrontMetric>>,
        /// Runs an NRQL query at New Relic.
        pub new_relic: Option<Box<NewRelicMetric>>,
        /// Runs a Job. The measurement succeeds if the Job completes.
        pub job: Option<Box<JobMetric>>,
        /// Queries Amazon CloudWatch.
        pub cloud_watch: Option<Box<CloudWatchMetric>>,
        /// Queries Graphite.
        pub graphite: Option<Box<GraphiteMetric>>,
        /// Runs a Flux query at InfluxDB.
        pub influxdb: Option<Box<InfluxdbMetric>>,
        /// Runs a GraphQL query at Apache SkyWalking.
        pub skywalking: Option<Box<SkyWalkingMetric>>,
        /// The settings of a metric plugin, under its name.
        pub plugin: BTreeMap<String, Value> [schema(Value::schema)],
    }
}
