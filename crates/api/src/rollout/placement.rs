//! What the controller adds to a pod template for as long as a version has a role.

use crate::meta::Labels;
use crate::wire::records;

records! {
    pub struct PodTemplateMetadata {
        /// Labels to add.
        pub labels: Labels,
        /// Annotations to add.
        pub annotations: Labels,
    }

    pub struct AntiAffinity {
        /// Asks the scheduler to avoid those nodes where it can. Set this or the required form.
        pub preferred_during_scheduling_ignored_during_execution:
            Option<PreferredDuringSchedulingIgnoredDuringExecution>,
        /// Forbids those nodes. Write it as {}.
        pub required_during_scheduling_ignored_during_execution: Option<RequiredDuringSchedulingIgnoredDuringExecution>,
    }

    pub struct PreferredDuringSchedulingIgnoredDuringExecution {
        /// The strength of the preference, from 1 to 100.
        pub weight: i32 [required],
    }

    pub struct RequiredDuringSchedulingIgnoredDuringExecution {}
}
