//! A small map of texts. A `BTreeMap` takes over 500 bytes for its first entry, and a Rollout's objects have dozens of
//! maps, most of whose entries repeat.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::fast::FixedState;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Labels, annotations or a Service's selector, sorted by key. Of two entries with one key, the later counts.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Labels(Box<[Entry]>);

type Entry = Arc<(Arc<String>, String)>;
type Iter<'a> = std::iter::Map<std::slice::Iter<'a, Entry>, fn(&'a Entry) -> (&'a String, &'a String)>;

const FEW: usize = 16;
const REMEMBERED: usize = 1024;
/// In bytes. Longer entries seldom repeat.
const LONGEST_SHARED: usize = 128;

thread_local! {
    /// The entries and the keys that were read last, each in the place that its hash picks.
    static RECENT: RefCell<Vec<(Entry, Arc<String>)>> = RefCell::new(vec![Default::default(); REMEMBERED]);
}

fn entry((key, value): (String, String)) -> Entry {
    Arc::new((Arc::new(key), value))
}

fn place_of(texts: impl Hash) -> usize {
    FixedState::default().hash_one(texts) as usize % REMEMBERED
}

fn like_a_recent_one(key: &str, value: &str) -> Entry {
    if key.len() > LONGEST_SHARED {
        return entry((key.to_owned(), value.to_owned()));
    }
    RECENT.with_borrow_mut(|recent| {
        let place = (key.len() + value.len() <= LONGEST_SHARED).then(|| place_of((key, value)));
        if let Some(known) = place.map(|place| &recent[place].0).filter(|it| *it.0 == key && it.1 == value) {
            return known.clone();
        }
        let known_key = &mut recent[place_of(key)].1;
        if **known_key != key {
            *known_key = Arc::new(key.to_owned());
        }
        let new = Arc::new((known_key.clone(), value.to_owned()));
        place.into_iter().for_each(|place| recent[place].0 = new.clone());
        new
    })
}

impl Labels {
    pub fn new() -> Self {
        Self::default()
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
            ..=FEW => self.0.iter().find(|entry| *entry.0 == key),
            _ => self.0.get(self.position(key).ok()?),
        };
        entry.map(|entry| &entry.1)
    }

    /// The keys stay.
    pub(crate) fn clear_values(&mut self, is_meant: impl Fn(&str) -> bool) {
        for entry in self.0.iter_mut().filter(|entry| is_meant(&entry.0)) {
            *entry = like_a_recent_one(&entry.0, "");
        }
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    fn change<T>(&mut self, change: impl FnOnce(&mut Vec<Entry>) -> T) -> T {
        let mut entries = std::mem::take(&mut self.0).into_vec();
        let result = change(&mut entries);
        self.0 = entries.into();
        result
    }

    pub fn insert(&mut self, key: String, value: String) {
        match self.position(&key) {
            Ok(index) => self.0[index] = entry((key, value)),
            Err(index) => self.change(|entries| entries.insert(index, entry((key, value)))),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<String> {
        let index = self.position(key).ok()?;
        Some(Arc::unwrap_or_clone(self.change(|entries| entries.remove(index))).1)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&String, &String) -> bool) {
        self.change(|entries| entries.retain(|entry| keep(&entry.0, &entry.1)));
    }

    pub fn iter(&self) -> Iter<'_> {
        self.0.iter().map(|entry| (&entry.0, &entry.1))
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> + Clone {
        self.0.iter().map(|entry| &*entry.0)
    }

    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.0.iter().map(|entry| &entry.1)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().map(|entry| &mut Arc::make_mut(entry).1)
    }

    fn sorted(mut entries: Vec<Entry>) -> Self {
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            // The sort is stable, and of each run of equal keys the first is kept.
            entries.reverse();
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            entries.dedup_by(|a, b| a.0 == b.0);
        }
        // Shrinking in place would keep the allocator's larger block.
        Self(entries.as_slice().into())
    }
}

impl Extend<(String, String)> for Labels {
    fn extend<I: IntoIterator<Item = (String, String)>>(&mut self, entries: I) {
        let known = std::mem::take(&mut self.0).into_iter();
        *self = Self::sorted(known.chain(entries.into_iter().map(entry)).collect());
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
        self.0.into_iter().map(|entry| (String::clone(&entry.0), Arc::unwrap_or_clone(entry).1))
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
        #[derive(Deserialize)]
        #[serde(transparent)]
        struct Text<'a>(#[serde(borrow)] Cow<'a, str>);
        let mut entries = Vec::new();
        while let Some((Text(key), Text(value))) = map.next_entry()? {
            entries.push(like_a_recent_one(&key, &value));
        }
        Ok(Labels::sorted(entries))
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
