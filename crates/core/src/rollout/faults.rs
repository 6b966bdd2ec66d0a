//! What is wrong with a Rollout or with the objects it names. A fault withholds the advance, and nothing else.

use tidegate_api::validation::{self, FieldError};

use super::gates;
use super::scene::Scene;
use crate::step::Event;

pub fn find(scene: &Scene<'_>) -> Vec<FieldError> {
    // Without a template the other rules would report only its absence.
    if let Some(fault) = &scene.source.fault {
        return vec![fault.clone()];
    }
    let mut faults = validation::validate(scene.rollout, scene.source.template, scene.source.selector);
    faults.extend(scene.traffic.faults(scene));
    faults.extend(gates::recipes(scene).filter_map(Result::err));
    faults
}

/// What is legal but will hurt.
pub fn warnings(scene: &Scene<'_>) -> Vec<Event> {
    let of_spec = validation::warnings(scene.rollout).into_iter().map(|warning| warning.to_string());
    let of_metrics = gates::recipes(scene).flatten().flat_map(|spec| crate::analysis::warnings(&spec));
    let mut texts: Vec<String> = of_spec.chain(of_metrics).collect();
    texts.sort();
    texts.dedup();
    let of_routers = scene.traffic.routers.iter().flat_map(|router| router.survey().warnings.clone());
    texts.into_iter().map(|text| Event::warning("SpecWarning", text)).chain(of_routers).collect()
}
