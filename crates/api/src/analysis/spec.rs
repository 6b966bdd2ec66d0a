use super::{AnalysisRunStatus, Metric};
use crate::meta::{Labels, Meta};
use crate::shared::SharedList;
use crate::wire::records;

records! {
    /// An AnalysisTemplate or a ClusterAnalysisTemplate.
    pub struct AnalysisTemplate {
        pub metadata: Meta,
        /// What a run made from this template measures.
        pub spec: AnalysisTemplateSpec [required],
    }

    pub struct AnalysisTemplateSpec {
        /// What to measure, and what counts as a pass.
        pub metrics: Vec<Metric>,
        /// The arguments that metrics use as {{args.NAME}}. The caller must supply each one that has no value.
        pub args: Vec<Argument>,
        /// Metrics that are measured but never decide the run.
        pub dry_run: Vec<DryRun>,
        /// Metrics that keep another number of measurements than 10.
        pub measurement_retention: Vec<MeasurementRetention>,
        /// Other templates whose metrics and arguments this one includes.
        pub templates: Vec<AnalysisTemplateRef>,
    }

    pub struct AnalysisRun {
        pub metadata: Meta,
        /// What this run measures.
        pub spec: AnalysisRunSpec [required],
        /// The measurements and the verdict so far.
        pub status: AnalysisRunStatus,
    }

    pub struct AnalysisRunSpec {
        /// What to measure, and what counts as a pass.
        pub metrics: SharedList<Metric> [required],
        /// The arguments that metrics use as {{args.NAME}}.
        pub args: Vec<Argument>,
        /// Ends the run early.
        pub terminate: bool,
        /// Metrics that are measured but never decide the run.
        pub dry_run: Vec<DryRun>,
        /// Metrics that keep another number of measurements than 10.
        pub measurement_retention: Vec<MeasurementRetention>,
        /// Deletes the run some time after it ends.
        pub ttl_strategy: Option<Box<TtlStrategy>>,
    }

    pub struct AnalysisTemplateRef {
        /// The template's name.
        pub template_name: String [always],
        /// Whether it is a ClusterAnalysisTemplate.
        pub cluster_scope: Option<bool>,
    }

    pub struct Argument {
        /// The argument's name.
        pub name: String [required],
        /// A literal value.
        pub value: Option<String>,
        /// Takes the value from elsewhere.
        pub value_from: Option<Box<ValueFrom>>,
    }

    pub struct ValueFrom {
        /// A key of a Secret in the run's namespace, read for each measurement and never stored.
        pub secret_key_ref: Option<SecretKeyRef>,
        /// A field of the Rollout that creates the run.
        pub field_ref: Option<FieldRef>,
    }

    pub struct SecretKeyRef {
        /// The Secret's name.
        pub name: String [required],
        /// The key in its data.
        pub key: String [required],
    }

    pub struct FieldRef {
        /// A path such as metadata.labels['app'] or spec.template.spec.containers[0].image.
        pub field_path: String [required],
    }

    pub struct DryRun {
        /// A regular expression for metric names. It may match any part of a name.
        pub metric_name: String [required],
    }

    pub struct MeasurementRetention {
        /// A regular expression for metric names. It may match any part of a name.
        pub metric_name: String [required],
        /// How many of the latest measurements to keep.
        pub limit: i32 [required],
    }

    pub struct TtlStrategy {
        /// How long to keep a finished run, unless one of the other two fields applies.
        pub seconds_after_completion: Option<i32>,
        /// How long to keep a Failed run.
        pub seconds_after_failure: Option<i32>,
        /// How long to keep a Successful run.
        pub seconds_after_success: Option<i32>,
    }

    pub struct AnalysisRunMetadata {
        /// Labels to add.
        pub labels: Labels,
        /// Annotations to add.
        pub annotations: Labels,
    }
}

impl AnalysisTemplateRef {
    pub fn is_cluster_scope(&self) -> bool {
        self.cluster_scope == Some(true)
    }
}
