//! How a Rollout asks for an analysis.

use std::ops::Deref;

use serde::de::MapAccess;
use serde::ser::SerializeMap;

use crate::analysis::{AnalysisRunMetadata, AnalysisTemplateRef, DryRun, FieldRef, MeasurementRetention};
use crate::wire::{Field, Record, Wire, read_value, records};

records! {
    pub struct RolloutAnalysis {
        /// The templates whose metrics make up the run.
        pub templates: Vec<AnalysisTemplateRef>,
        /// Values for the templates' arguments.
        pub args: Vec<AnalysisRunArgument>,
        /// Metrics that are measured but never decide the run.
        pub dry_run: Vec<DryRun>,
        /// Metrics that keep another number of measurements than 10.
        pub measurement_retention: Vec<MeasurementRetention>,
        /// Labels and annotations for the run.
        pub analysis_run_metadata: Option<AnalysisRunMetadata>,
    }

    pub struct AnalysisRunArgument {
        /// The argument's name in the template.
        pub name: String [required],
        /// A literal value.
        pub value: String,
        /// Takes the value from the Rollout when the run is created.
        pub value_from: Option<ArgumentValueFrom>,
    }

    pub struct ArgumentValueFrom {
        /// The pod template hash of a version: Stable or Latest.
        pub pod_template_hash_value: Option<String>,
        /// A field of the Rollout.
        pub field_ref: Option<FieldRef>,
    }
}

impl ArgumentValueFrom {
    pub const STABLE: &str = "Stable";
    pub const LATEST: &str = "Latest";
}

/// On the wire, the fields of `analysis` sit beside `startingStep`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RolloutAnalysisBackground {
    pub analysis: RolloutAnalysis,
    pub starting_step: Option<i32>,
}

impl Deref for RolloutAnalysisBackground {
    type Target = RolloutAnalysis;

    fn deref(&self) -> &RolloutAnalysis {
        &self.analysis
    }
}

const STARTING_STEP: Field =
    Field::new("startingStep", "The index of the step at which the run starts. Default: 0.", i32::schema);

impl Record for RolloutAnalysisBackground {
    const NAME: &'static str = "RolloutAnalysisBackground";

    fn find(key: &str) -> Option<&'static str> {
        if key == STARTING_STEP.name { Some(STARTING_STEP.name) } else { RolloutAnalysis::find(key) }
    }

    fn fields() -> Vec<Field> {
        [RolloutAnalysis::fields(), vec![STARTING_STEP]].concat()
    }

    fn read<'de, A: MapAccess<'de>>(&mut self, name: &str, map: &mut A) -> Result<(), A::Error> {
        if name != STARTING_STEP.name {
            return self.analysis.read(name, map);
        }
        read_value(map).map(|step| self.starting_step = step)
    }

    fn write<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        self.analysis.write(map)?;
        self.starting_step.map_or(Ok(()), |step| map.serialize_entry(STARTING_STEP.name, &step))
    }
}

records!(@traits RolloutAnalysisBackground);
