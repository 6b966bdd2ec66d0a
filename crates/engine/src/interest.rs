//! Who looked at what. A decision is made again when anything that it last read changes, so no index is kept by hand.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use tidegate_api::kind::{Key, Kind};
use tidegate_api::object::Object;
use tidegate_core::tag::Tag;

use crate::key_map::KeyMap;

/// A digest of something that can be looked at. Two that collide cost a needless decision, and nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Topic(u64);

impl Topic {
    fn new(sort: u8, subject: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        (sort, subject).hash(&mut hasher);
        Self(hasher.finish())
    }

    pub fn object(key: &Key) -> Self {
        Self::new(0, key)
    }

    pub fn controlled_by(kind: Kind, uid: &str) -> Self {
        Self::new(1, (kind, uid))
    }

    pub fn tagged(kind: Kind, namespace: &str, tag: Tag<'_>) -> Self {
        Self::new(2, (kind, namespace, tag))
    }

    pub fn namespace(kind: Kind, namespace: &str) -> Self {
        Self::new(3, (kind, namespace))
    }

    /// Whether the kind can be watched at all.
    pub fn kind(kind: Kind) -> Self {
        Self::new(4, kind)
    }

    /// Those under which the store finds this object.
    pub fn groups_of(object: &Object) -> Vec<Self> {
        let (kind, metadata) = (object.kind, object.metadata());
        let controller = metadata.controller().map(|controller| Self::controlled_by(kind, &controller.uid));
        let tagged = Tag::all_of(object).into_iter().map(|tag| Self::tagged(kind, &metadata.namespace, tag));
        controller.into_iter().chain(tagged).collect()
    }
}

/// Keys by topic, in one tree: a collection for each topic would take ten times the memory.
pub struct Index<V>(BTreeMap<(Topic, Option<Arc<Key>>), V>);

impl<V> Index<V> {
    pub fn insert(&mut self, topic: Topic, key: &Arc<Key>, value: V) {
        self.0.insert((topic, Some(key.clone())), value);
    }

    pub fn remove(&mut self, topic: Topic, key: &Arc<Key>) -> Option<V> {
        self.0.remove(&(topic, Some(key.clone())))
    }

    /// In the order of the keys.
    pub fn get(&self, topic: Topic) -> impl Iterator<Item = (&Arc<Key>, &V)> {
        let entries = self.0.range((topic, None)..).take_while(move |((each, _), _)| *each == topic);
        entries.filter_map(|((_, key), value)| Some((key.as_ref()?, value)))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

impl<V> Default for Index<V> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

#[derive(Default)]
pub struct Interest {
    readers: Index<()>,
    /// Sorted.
    topics: KeyMap<Box<[Topic]>>,
}

impl Interest {
    pub fn readers(&self, topic: Topic) -> impl Iterator<Item = &Arc<Key>> {
        self.readers.get(topic).map(|(reader, ())| reader)
    }

    /// Replaces what a reader is interested in. Returns the topics that it was the last to read.
    pub fn set(&mut self, reader: &Key, mut topics: Vec<Topic>) -> Vec<Topic> {
        topics.sort_unstable();
        topics.dedup();
        if self.topics.get(reader).map_or(&[][..], |previous| previous) == topics {
            return Vec::new();
        }
        let known = self.topics.remove(reader);
        let (reader, previous) = known.unwrap_or_else(|| (Arc::new(reader.clone()), Box::default()));
        for topic in previous.iter().filter(|topic| topics.binary_search(topic).is_err()) {
            self.readers.remove(*topic, &reader);
        }
        for topic in topics.iter().filter(|topic| previous.binary_search(topic).is_err()) {
            self.readers.insert(*topic, &reader, ());
        }
        if !topics.is_empty() {
            self.topics.insert(reader, topics.as_slice().into());
        }
        previous.into_iter().filter(|topic| self.readers(*topic).next().is_none()).collect()
    }
}
