//! Requests to the API server, labelled as Go's client labels them.

use std::collections::BTreeMap;
use std::ops::Bound;

use tidegate_api::kind::{Key, Kind};
use tidegate_cluster::{ApiPath, Method};

use super::age::{Age, LONG_LIFE, SHORT_LIFE};
use super::page::Page;

const UNNAMED: &str = "N/A";

/// By kind, name, namespace, status code and verb, with a space between them. A path has none.
#[derive(Default)]
pub struct Requests(BTreeMap<Box<str>, Series>);

struct Series {
    count: u64,
    age: Age,
    subject: Subject,
}

/// What the requests of a series are about, which decides how long it lasts.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    /// One object in the cache.
    Cached,
    /// One object beside a Rollout, which is read when it is needed.
    Uncached,
    /// One object that may be in the controller's own namespace.
    Own,
    /// All of a kind in a namespace.
    Collection,
}

impl Subject {
    fn of(plural: &str, name: &str) -> Self {
        match (plural, name) {
            ("leases" | "configmaps", _) => Self::Own,
            (_, UNNAMED | "") => Self::Collection,
            ("secrets" | "endpoints", _) => Self::Uncached,
            _ => Self::Cached,
        }
    }
}

impl Requests {
    pub fn count(&mut self, labels: &str) {
        if let Some(series) = self.0.get_mut(labels) {
            (series.count, series.age) = (series.count + 1, Age::default());
            return;
        }
        let Some([plural, name, _]) = parts(labels) else { return };
        self.0.insert(labels.into(), Series { count: 1, age: Age::default(), subject: Subject::of(plural, name) });
    }

    pub fn deleted(&mut self, Key { kind, namespace, name }: &Key) {
        let start = format!("{} {name} {namespace} ", kind.resource().plural);
        let following = self.0.range_mut::<str, _>((Bound::Included(start.as_str()), Bound::Unbounded));
        following.take_while(|(labels, _)| labels.starts_with(&start)).for_each(|it| it.1.age = Age::default());
    }

    /// Any of the cached objects may have gone.
    pub fn doubt_all(&mut self) {
        self.0.values_mut().filter(|it| it.subject == Subject::Cached).for_each(|it| it.age = Age::default());
    }

    /// `number` counts the sweeps. A namespace is in use while it has a Rollout, a run or an Experiment.
    pub fn sweep(&mut self, number: usize, exists: impl Fn(&Key) -> bool, is_in_use: impl Fn(&str) -> bool) {
        let mut turn = number;
        self.0.retain(|labels, series| {
            let age = series.age.grow();
            turn += 1;
            if series.subject == Subject::Cached && !series.age.is_due(turn) {
                return true;
            }
            let Some([plural, name, namespace]) = parts(labels) else { return false };
            let mut kinds = Kind::ALL.iter().filter(|kind| kind.resource().plural == plural);
            match series.subject {
                Subject::Own => age < LONG_LIFE,
                _ if age < SHORT_LIFE || namespace.is_empty() => true,
                Subject::Collection => is_in_use(namespace),
                Subject::Uncached => is_in_use(namespace) && age < LONG_LIFE,
                Subject::Cached => is_in_use(namespace) && kinds.any(|kind| exists(&Key::new(*kind, namespace, name))),
            }
        });
    }

    pub fn render(&self, page: &mut Page) {
        page.family("counter", "controller_clientset_k8s_request_total", "Requests to the API server.");
        for (labels, series) in &self.0 {
            let names = ["kind", "name", "namespace", "status_code", "verb"];
            page.sample(&names.into_iter().zip(labels.split(' ')).collect::<Vec<_>>(), series.count);
        }
    }
}

/// The plural of the kind, the name and the namespace.
fn parts(labels: &str) -> Option<[&str; 3]> {
    let mut words = labels.split(' ');
    Some([words.next()?, words.next()?, words.next()?])
}

/// `None` for discovery.
pub fn labels(method: &Method, path: &ApiPath, status: u16) -> Option<String> {
    let text = path.to_string();
    let (path, query) = text.split_once('?').unwrap_or((&text, ""));
    let segments: Vec<&str> = path.split('/').skip(if path.starts_with("/apis/") { 4 } else { 3 }).collect();
    let (namespace, kind, name) = match segments[..] {
        ["namespaces", namespace, kind, ref rest @ ..] => (namespace, kind, rest.first().copied()),
        [kind, ref rest @ ..] => ("", kind, rest.first().copied()),
        [] => return None,
    };
    let verb = match method.as_str() {
        "GET" if query.contains("watch=") => "Watch",
        "GET" if name.is_none() => "List",
        "GET" => "Get",
        "POST" => "Create",
        "PUT" => "Update",
        "DELETE" => "Delete",
        _ => "Patch",
    };
    let is_countless = verb == "List" || matches!(kind, "events" | "replicasets" | "pods" | "releases");
    let name = if is_countless { UNNAMED } else { name.unwrap_or_default() };
    Some(format!("{kind} {name} {namespace} {status} {verb}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn series_go_with_their_objects_and_namespaces() {
        let mut requests = Requests::default();
        for (plural, name) in [("services", "web"), ("services", "gone"), ("events", "web.1"), ("secrets", "token")] {
            let path = ApiPath::resource("", "v1", plural, "shop").join(name);
            requests.count(&labels(&Method::PATCH, &path, 200).unwrap());
        }
        let left = |requests: &mut Requests, existing: &str, is_in_use: bool| {
            requests.sweep(0, |key| key.name == existing, |_| is_in_use);
            requests.0.len()
        };
        assert_eq!([true, true, true, false].map(|is_in_use| left(&mut requests, "web", is_in_use)), [4, 3, 3, 1]);
        requests.deleted(&Key::new(Kind::Service, "shop", "web"));
        assert_eq!([(); 2].map(|()| left(&mut requests, "", false)), [1, 0]);
    }

    #[test]
    fn a_deletion_that_went_unnoticed_is_found_within_the_hour() {
        let mut requests = Requests::default();
        requests.count("services web shop 200 Patch");
        (0..3).for_each(|number| requests.sweep(number, |_| true, |_| true));
        (3..3 + usize::from(LONG_LIFE)).for_each(|number| requests.sweep(number, |_| false, |_| true));
        assert!(requests.0.is_empty());
    }
}
