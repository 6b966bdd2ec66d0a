//! Who looked at what. A decision is made again when anything that it last read changes, so no index is kept by hand.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use tidegate_api::kind::{Key, Kind};
use tidegate_api::object::Object;
use tidegate_core::tag::Tag;

use crate::lookup::{Index, Lookup};

/// A digest of something that can be looked at. Two that collide cost a needless decision, or leave a timer of an object
/// that has gone.
/// It is packed, so that an entry of an index has no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(Rust, packed(4))]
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

#[derive(Default)]
pub struct Interest {
    readers: Index<Arc<Key>>,
    /// Sorted.
    topics: Lookup<Arc<Key>, Box<[Topic]>>,
    /// Those who read nothing but their own object, as finished runs do. They are most readers, so no key is kept.
    self_readers: Lookup<Topic, ()>,
}

impl Interest {
    pub fn reads_only_itself(&self, reader: &Key) -> bool {
        self.self_readers.get(&Topic::object(reader)).is_some()
    }

    /// In the order of their keys, and without one that reads only itself.
    pub fn readers(&self, topic: Topic) -> impl Iterator<Item = &Arc<Key>> {
        self.readers.get(topic)
    }

    /// Replaces what a reader is interested in. Returns the topics that it was the last to read.
    pub fn set(&mut self, reader: &Key, mut topics: Vec<Topic>) -> Vec<Topic> {
        topics.sort_unstable();
        topics.dedup();
        let own = Topic::object(reader);
        if topics == [own] {
            self.self_readers.insert(own, ());
            topics.clear();
        } else {
            self.self_readers.remove(&own);
        }
        if self.topics.get(reader).map_or(&[][..], |previous| previous) == topics {
            return Vec::new();
        }
        let (reader, previous) = self.topics.remove(reader).unwrap_or_else(|| (reader.clone().into(), Box::default()));
        for topic in previous.iter().filter(|topic| topics.binary_search(topic).is_err()) {
            self.readers.remove(*topic, &reader);
        }
        for topic in topics.iter().filter(|topic| previous.binary_search(topic).is_err()) {
            self.readers.insert(*topic, reader.clone());
        }
        if !topics.is_empty() {
            self.topics.insert(reader, topics.as_slice().into());
        }
        previous.into_iter().filter(|topic| self.readers(*topic).next().is_none()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_that_reads_only_itself_is_known_for_that_long() {
        let (mut interest, run) = (Interest::default(), Key::new(Kind::AnalysisRun, "shop", "check"));
        let (own, jobs) = (Topic::object(&run), Topic::controlled_by(Kind::Job, "uid"));
        let mut after = |topics: &[Topic]| {
            interest.set(&run, topics.to_vec());
            (interest.reads_only_itself(&run), interest.readers(own).count(), interest.readers(jobs).count())
        };
        assert_eq!(after(&[own, own]), (true, 0, 0));
        assert_eq!(after(&[own, jobs]), (false, 1, 1));
        assert_eq!(after(&[own]), (true, 0, 0));
        assert_eq!(after(&[]), (false, 0, 0));
    }
}
