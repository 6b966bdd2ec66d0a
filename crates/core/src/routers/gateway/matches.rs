//! Narrows the matches of a user's rule to the requests that a managed route is for.

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_api::rollout::{RouteMatch, StringMatch};

use crate::routers::Route;
use crate::routers::header_match::Pattern;
use crate::routers::json::Json;

pub struct Narrowing<'a> {
    pub kind: Kind,
    pub source: &'a Value,
    /// The user's rules that lead elsewhere.
    pub others: &'a [&'a Value],
}

impl Narrowing<'_> {
    /// Spelt with every default, so that they read back as they were written.
    pub fn matches(&self, route: Route<'_>) -> Vec<Value> {
        match route {
            Route::Header(header) => {
                let headers =
                    || header.match_.iter().filter_map(|it| Some((&it.header_name, it.header_value.as_ref()?)));
                self.bases(self.source).into_iter().map(|base| with_headers(base, headers())).collect()
            }
            Route::Mirror(mirror) => mirror.match_.iter().flat_map(|request| self.to_request(request)).collect(),
        }
    }

    pub fn to_request(&self, request: &RouteMatch) -> Vec<Value> {
        self.bases(self.source).into_iter().filter_map(|base| self.narrow(base, request)).collect()
    }

    fn bases(&self, rule: &Value) -> Vec<Value> {
        let mut bases = rule["matches"].items().to_vec();
        if bases.is_empty() {
            bases.push(json!({}));
        }
        for base in bases.iter_mut().filter(|base| self.kind == Kind::HttpRoute && base["path"].is_null()) {
            base.put(&["path"], json!({"type": "PathPrefix", "value": "/"}));
        }
        bases
    }

    /// `None` if no request meets both, or a match cannot say which do.
    fn narrow(&self, mut base: Value, request: &RouteMatch) -> Option<Value> {
        if self.kind != Kind::HttpRoute && (request.method.is_some() || request.path.is_some()) {
            return None;
        }
        if let Some(method) = &request.method {
            let Pattern::Exact(method) = Pattern::of(method)? else { return None };
            if base["method"].as_str().is_some_and(|present| present != method) {
                return None;
            }
            base.put(&["method"], method);
        }
        if let Some(path) = &request.path {
            let path = self.narrow_path(&base["path"], Pattern::of(path)?)?;
            base.put(&["path"], path);
        }
        Some(with_headers(base, request.headers.iter()))
    }

    fn narrow_path(&self, base: &Value, wanted: Pattern<'_>) -> Option<Value> {
        let (kind, present) = (path_type(base), base["value"].text());
        let (new_kind, value) = match wanted {
            Pattern::Prefix(prefix) if kind != "RegularExpression" && is_under(present, prefix) => {
                return Some(base.clone());
            }
            Pattern::Exact(path) if kind == "Exact" && present == path => return Some(base.clone()),
            _ if kind != "PathPrefix" => return None,
            Pattern::Regex(regex) if present == "/" && self.others.is_empty() => ("RegularExpression", regex),
            Pattern::Prefix(prefix) if is_under(prefix, present) => ("PathPrefix", prefix),
            Pattern::Exact(path) if is_under(path, present) => ("Exact", path),
            _ => return None,
        };
        // A longer path takes precedence, so ours must not take requests that another rule had.
        let is_anothers = self.others.iter().flat_map(|rule| self.bases(rule)).any(|other| {
            let (kind, path) = (path_type(&other["path"]), other["path"]["value"].text());
            match kind {
                "PathPrefix" => path.len() > present.len() && is_under(value, path),
                _ => kind == new_kind && path == value,
            }
        });
        (!is_anothers).then(|| json!({"type": new_kind, "value": value}))
    }
}

fn path_type(path: &Value) -> &str {
    path["type"].as_str().unwrap_or("PathPrefix")
}

/// Prefixes match whole segments.
fn is_under(path: &str, prefix: &str) -> bool {
    path.strip_prefix(prefix.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn with_headers<'a>(mut base: Value, headers: impl Iterator<Item = (&'a String, &'a StringMatch)>) -> Value {
    let mut all = base["headers"].items().to_vec();
    for (name, pattern) in headers.filter_map(|(name, value)| Some((name, Pattern::of(value)?))) {
        let (kind, value) = match pattern {
            Pattern::Exact(value) => ("Exact", value.to_owned()),
            Pattern::Prefix(prefix) => ("RegularExpression", format!("{}.*", regex::escape(prefix))),
            Pattern::Regex(regex) => ("RegularExpression", regex.to_owned()),
        };
        let header = json!({"name": name, "type": kind, "value": value});
        if !all.contains(&header) {
            all.push(header);
        }
    }
    base.put_or_unset(&["headers"], (!all.is_empty()).then_some(all));
    base
}
