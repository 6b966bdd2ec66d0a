//! The rules that header and mirror routes add, and how they are known again.

use serde_json::{Value, json};

use crate::routers::Route;
use crate::routers::claims::Claims;
use crate::routers::json::Json;

/// A copy of the `index`th rule that has both ends. `canary` is the canary's entry in its `backendRefs`.
pub fn build(route: Route<'_>, index: usize, source: &Value, canary: &Value, matches: Vec<Value>) -> Value {
    let mut rule = source.clone();
    let name = route.name();
    rule.put(&["name"], if index == 0 { name.to_owned() } else { format!("{name}-{index}") });
    rule.put(&["matches"], matches);
    // A session's name must be unique in a route.
    rule.unset(&["sessionPersistence"]);
    let mut canary = canary.clone();
    match route {
        Route::Header(_) => {
            canary.put(&["weight"], 1);
            rule.put(&["backendRefs"], vec![canary]);
        }
        Route::Mirror(mirror) => {
            ["weight", "filters"].iter().for_each(|member| canary.unset(&[member]));
            let mirror = json!({"backendRef": canary, "percent": mirror.percentage.unwrap_or(100)});
            let mut filters = source["filters"].items().to_vec();
            filters.push(json!({"type": "RequestMirror", "requestMirror": mirror}));
            rule.put(&["filters"], filters);
        }
    }
    rule
}

/// Whether a rule's name is one that `build` gives for this route.
pub fn is_named_for(rule: &Value, route: &str) -> bool {
    let is_index = |index: &str| index.parse::<usize>().is_ok();
    let rest = rule["name"].as_str().and_then(|name| name.strip_prefix(route));
    rest.is_some_and(|rest| rest.is_empty() || rest.strip_prefix('-').is_some_and(is_index))
}

/// What a claim records of a rule. Not its name, which older CRDs drop, nor its weights, which change.
pub fn mark(rule: &Value) -> String {
    let filters: Vec<_> = rule["filters"].items().iter().map(|filter| &filter["type"]).collect();
    let text = json!([rule["matches"], filters, rule["backendRefs"][0]["name"]]).to_string();
    // 64-bit FNV-1a: it is stored, so it must be the same in every release.
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, mix))
}

pub fn is_claimed(rule: &Value, claims: &Claims) -> bool {
    claims.has_any_route() && claims.has_route(&mark(rule))
}

/// Our filter is the last.
pub fn mirror_of(rule: &Value) -> Option<&Value> {
    rule["filters"].items().last()?.get("requestMirror")
}

/// Whether a live rule is the one wanted, but for the fields that older CRDs drop.
pub fn is_stored_as(wanted: &Value, live: &Value) -> bool {
    let mut wanted = wanted.clone();
    if live["name"].is_null() {
        wanted.unset(&["name"]);
    }
    if mirror_of(live).is_some_and(|mirror| mirror["percent"].is_null()) {
        wanted
            .items_mut(&["filters"])
            .last_mut()
            .into_iter()
            .for_each(|last| last.unset(&["requestMirror", "percent"]));
    }
    wanted == *live
}
