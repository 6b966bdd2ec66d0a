//! A small map of texts. A `BTreeMap` takes over 500 bytes for its first entry, and a Rollout's objects have dozens of
//! maps, most of whose entries repeat.

use std::cell::RefCell;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Labels, annotations or a Service's selector, sorted by key. Of two entries with one key, the later counts.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Labels(Vec<Entry>);

type Entry = Arc<(String, String)>;
type Iter<'a> = std::iter::Map<std::slice::Iter<'a, Entry>, fn(&'a Entry) -> (&'a String, &'a String)>;

const FEW: usize = 16;
const REMEMBERED: usize = 1024;
/// In bytes. Longer entries seldom repeat.
const LONGEST_SHARED: usize = 128;

thread_local! {
    /// The entries that were read last, each in the place that its hash picks.
    static RECENT: RefCell<Vec<Entry>> = RefCell::new(vec![Entry::default(); REMEMBERED]);
}

fn like_a_recent_one(entry: (String, String)) -> Entry {
    if entry.0.len() + entry.1.len() > LONGEST_SHARED {
        return Arc::new(entry);
    }
    let mut hasher = DefaultHasher::new();
    entry.hash(&mut hasher);
    RECENT.with_borrow_mut(|recent| {
        let place = &mut recent[hasher.finish() as usize % REMEMBERED];
        if **place != entry {
            *place = Arc::new(entry);
        }
        place.clone()
    })
}

impl Labels {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    fn position(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|entry| entry.0.as_str().cmp(key))
    }

    pub fn get(&self, key: &str) -> Option<&String> {
        // Keys start alike and differ in length, so a few are sooner tested for equality than ordered.
        let entry = match self.len() {
            ..=FEW => self.0.iter().find(|entry| entry.0 == key),
            _ => self.0.get(self.position(key).ok()?),
        };
        entry.map(|entry| &entry.1)
    }

    /// The keys stay.
    pub(crate) fn clear_values(&mut self, is_meant: impl Fn(&str) -> bool) {
        for entry in self.0.iter_mut().filter(|entry| is_meant(&entry.0)) {
            *entry = like_a_recent_one((entry.0.clone(), String::new()));
        }
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn insert(&mut self, key: String, value: String) {
        match self.position(&key) {
            Ok(index) => self.0[index] = Arc::new((key, value)),
            Err(index) => self.0.insert(index, Arc::new((key, value))),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<String> {
        self.position(key).ok().map(|index| Arc::unwrap_or_clone(self.0.remove(index)).1)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&String, &String) -> bool) {
        self.0.retain(|entry| keep(&entry.0, &entry.1));
    }

    pub fn iter(&self) -> Iter<'_> {
        self.0.iter().map(|entry| (&entry.0, &entry.1))
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> + Clone {
        self.0.iter().map(|entry| &entry.0)
    }

    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.0.iter().map(|entry| &entry.1)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().map(|entry| &mut Arc::make_mut(entry).1)
    }

    fn add(&mut self, entries: impl IntoIterator<Item = Entry>) {
        self.0.extend(entries);
        // The sort is stable, and of each run of equal keys the first is kept.
        self.0.reverse();
        self.0.sort_by(|a, b| a.0.cmp(&b.0));
        self.0.dedup_by(|a, b| a.0 == b.0);
        self.0.shrink_to_fit();
    }
}

impl Extend<(String, String)> for Labels {
    fn extend<I: IntoIterator<Item = (String, String)>>(&mut self, entries: I) {
        self.add(entries.into_iter().map(Arc::new));
    }
}

impl FromIterator<(String, String)> for Labels {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(entries: I) -> Self {
        let mut labels = Self::new();
        labels.extend(entries);
        labels
    }
}

impl<const N: usize> From<[(String, String); N]> for Labels {
    fn from(entries: [(String, String); N]) -> Self {
        entries.into_iter().collect()
    }
}

impl IntoIterator for Labels {
    type Item = (String, String);
    type IntoIter = std::iter::Map<std::vec::IntoIter<Entry>, fn(Entry) -> Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter().map(Arc::unwrap_or_clone)
    }
}

impl<'a> IntoIterator for &'a Labels {
    type Item = (&'a String, &'a String);
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}

impl fmt::Debug for Labels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

impl Serialize for Labels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self)
    }
}

impl<'de> Deserialize<'de> for Labels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries)
    }
}

struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Labels;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Labels, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().map(|entry| entry.map(like_a_recent_one)).transpose());
        let mut labels = Labels::new();
        labels.add(entries.collect::<Result<Vec<_>, _>>()?);
        Ok(labels)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_that_is_shared_changes_only_where_it_is_set() {
        let [mut first, second]: [Labels; 2] = serde_json::from_str(r#"[{"a": "1"}, {"a": "1"}]"#).unwrap();
        assert!(Arc::ptr_eq(&first.0[0], &second.0[0]));
        first.insert("a".into(), "2".into());
        assert_eq!([first.get("a").unwrap(), second.get("a").unwrap()], ["2", "1"]);
    }

    #[test]
    fn entries_are_sorted_and_the_later_of_two_counts() {
        let mut labels: Labels = serde_json::from_str(r#"{"b": "1", "a": "2", "b": "3"}"#).unwrap();
        labels.extend([("a".to_owned(), "4".to_owned())]);
        labels.insert("ab".into(), "5".into());
        assert_eq!(serde_json::to_string(&labels).unwrap(), r#"{"a":"4","ab":"5","b":"3"}"#);
        assert_eq!((labels.remove("ab"), labels.get("ab")), (Some("5".to_owned()), None));
        assert_eq!(serde_json::to_string(&Labels::new()).unwrap(), "{}");
    }
}
