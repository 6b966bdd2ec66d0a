//! Header and mirror routes as a VirtualService spells them.

use serde_json::{Value, json};
use tidegate_api::rollout::{HeaderRoutingMatch, RouteMatch};

use crate::routers::Route;
use crate::routers::json::Json;

/// `weighted` is the list of destinations of the user's route, and `canary` the canary's destination in it.
pub fn build(route: Route<'_>, weighted: &[Value], canary: &Value) -> Value {
    match route {
        Route::Header(header) => json!({
            "name": header.name,
            "match": header.match_.iter().map(header_match).collect::<Value>(),
            "route": [{"destination": canary, "weight": 100}],
        }),
        Route::Mirror(mirror) => json!({
            "name": mirror.name,
            "match": mirror.match_.iter().map(request_match).collect::<Value>(),
            "route": weighted,
            "mirror": canary,
            "mirrorPercentage": {"value": mirror.percentage.unwrap_or(100)},
        }),
    }
}

fn header_match(header: &HeaderRoutingMatch) -> Value {
    json!({"headers": {&header.header_name: header.header_value.clone().unwrap_or_default()}})
}

fn request_match(request: &RouteMatch) -> Value {
    let mut entry = json!({});
    entry.put_or_unset(&["method"], request.method.as_ref().map(|method| json!(method)));
    entry.put_or_unset(&["uri"], request.path.as_ref().map(|path| json!(path)));
    entry.put_or_unset(&["headers"], (!request.headers.is_empty()).then(|| json!(request.headers)));
    entry
}
