//! What gateways say of a route in its status.

use serde_json::Value;

use crate::routers::Verification;
use crate::routers::document::Document;
use crate::routers::json::Json;

/// A report may outlive the reference to its parent, and is then never renewed.
fn is_current_parent(route: &Document<'_>, report: &Value) -> bool {
    let identity = |parent: &Value| {
        let namespace = parent["namespace"].as_str().unwrap_or(&route.metadata.namespace).to_owned();
        (namespace, parent["name"].clone())
    };
    let reported = &report["parentRef"];
    route.spec()["parentRefs"].items().iter().any(|parent| {
        let sections = [&parent["sectionName"], &reported["sectionName"]];
        identity(parent) == identity(reported) && (sections[0] == sections[1] || sections.contains(&&Value::Null))
    })
}

fn objection(route: &Document<'_>, report: &Value) -> Option<String> {
    let accepted = report["conditions"].items().iter().find(|condition| condition["type"] == "Accepted");
    let (parent, key) = (report["parentRef"]["name"].text(), route.key());
    let is_current = |condition: &&Value| {
        condition["observedGeneration"].as_i64().is_none_or(|seen| seen >= route.metadata.generation)
    };
    match accepted.filter(is_current) {
        Some(condition) if condition["status"] == "True" => None,
        Some(condition) => {
            let (reason, message) = (condition["reason"].text(), condition["message"].text());
            Some(format!("gateway {parent:?} does not accept {key}: {reason}: {message}"))
        }
        None => Some(format!("gateway {parent:?} has yet to accept the latest change to {key}")),
    }
}

/// `Unsupported` if no gateway has reported on it.
pub fn of(route: &Document<'_>) -> Verification {
    let reports = route.json["status"]["parents"].items().iter();
    let mut reports = reports.filter(|report| is_current_parent(route, report)).peekable();
    if reports.peek().is_none() {
        return Verification::Unsupported;
    }
    reports.find_map(|report| objection(route, report)).map_or(Verification::Verified, Verification::Unverified)
}
