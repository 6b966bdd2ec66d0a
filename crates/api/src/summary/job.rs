use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Condition, Outline};
use crate::kind::Kind;
use crate::meta::Meta;
use crate::names;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Outline<IgnoredAny, Status>")]
pub struct Job {
    pub metadata: Meta,
    pub is_complete: bool,
    pub failure: Option<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Vec<Condition>,
}

impl From<Outline<IgnoredAny, Status>> for Job {
    fn from(mut wire: Outline<IgnoredAny, Status>) -> Self {
        // A Job in another namespace or cluster can name its run only in a label.
        if let (None, Some(uid)) = (wire.metadata.controller(), wire.metadata.label(names::ANALYSIS_RUN_UID)) {
            let run = Meta { uid: uid.to_owned(), ..Meta::default() };
            let owners = [&*wire.metadata.owner_references, &[run.as_controller(Kind::AnalysisRun)]].concat();
            wire.metadata.owner_references = owners.into();
        }
        let conditions = &wire.status.conditions;
        Self {
            is_complete: Condition::find_true(conditions, "Complete").is_some(),
            // `Failed` follows only once its pods are gone, which a lost node can put off for good.
            failure: ["Failed", "FailureTarget"]
                .into_iter()
                .find_map(|it| Condition::find_true(conditions, it))
                .cloned(),
            metadata: wire.metadata,
        }
    }
}
