//! The paths of an Ingress that lead to header routes.

use serde_json::{Value, json};

use crate::routers::ingress::{PATHS, backend};
use crate::routers::json::Json;

const BY_ANNOTATION: &str = "use-annotation";

fn lists(json: &mut Value) -> impl Iterator<Item = &mut Vec<Value>> {
    json.items_mut(&["spec", "rules"]).iter_mut().filter_map(|rule| rule.list_mut(PATHS))
}

/// A path to a real Service of the same name stays.
pub fn remove(json: &mut Value, routes: &[&str]) {
    let is_route =
        |path: &Value| routes.contains(&backend(path)) && path["backend"]["service"]["port"]["name"] == BY_ANNOTATION;
    lists(json).for_each(|paths| paths.retain(|path| !is_route(path)));
}

/// Puts a copy for each route before each path to the root action, so that no other host or path is affected.
pub fn add(json: &mut Value, root: &str, routes: &[&str]) {
    for paths in lists(json) {
        for path in std::mem::take(paths) {
            for route in routes.iter().filter(|_| backend(&path) == root) {
                let mut copy = path.clone();
                copy.put(&["backend"], json!({"service": {"name": route, "port": {"name": BY_ANNOTATION}}}));
                paths.push(copy);
            }
            paths.push(path);
        }
    }
}
