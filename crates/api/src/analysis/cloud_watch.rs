use crate::int_or_string::IntOrString;
use crate::wire::records;

records! {
    pub struct CloudWatchMetric {
        /// How far back the queries look. Default: 5m.
        pub interval: String,
        /// The queries of one GetMetricData call.
        pub metric_data_queries: Vec<CloudWatchMetricDataQuery> [required],
    }

    pub struct CloudWatchMetricDataQuery {
        /// The name by which expressions refer to this query.
        pub id: String,
        /// Metric math over other queries. Set this or metricStat.
        pub expression: Option<String>,
        /// A label for the result.
        pub label: Option<String>,
        /// A statistic of one metric.
        pub metric_stat: Option<CloudWatchMetricStat>,
        /// The seconds between an expression's points.
        pub period: Option<IntOrString>,
        /// Set to false to leave this query out of result.
        pub return_data: Option<bool>,
    }

    pub struct CloudWatchMetricStat {
        /// The metric.
        pub metric: CloudWatchMetricStatMetric,
        /// The seconds between points.
        pub period: IntOrString,
        /// The statistic, such as Sum or p99.
        pub stat: String,
        /// Takes only points of this unit.
        pub unit: String,
    }

    pub struct CloudWatchMetricStatMetric {
        /// The dimensions that identify the series.
        pub dimensions: Vec<CloudWatchMetricStatMetricDimension>,
        /// The metric's name.
        pub metric_name: String,
        /// Its namespace, such as AWS/ApplicationELB.
        pub namespace: Option<String>,
    }

    pub struct CloudWatchMetricStatMetricDimension {
        /// The dimension's name.
        pub name: String,
        /// Its value.
        pub value: String,
    }
}
