//! Who looked at what. A decision is made again when anything that it last read changes, so no index is kept by hand.

use std::collections::{BTreeMap, BTreeSet};

use tidegate_api::kind::{Key, Kind};
use tidegate_api::object::Object;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Object(Key),
    ControlledBy(Kind, String),
    Namespace(Kind, String),
    /// Whether the kind can be watched at all.
    Kind(Kind),
}

impl Topic {
    /// The topics that a change of this object touches.
    pub fn of(object: &Object) -> impl Iterator<Item = Self> + use<> {
        let (kind, metadata) = (object.kind, object.metadata());
        let controller = metadata.controller().map(|controller| Self::ControlledBy(kind, controller.uid.clone()));
        [Self::Object(object.key()), Self::Namespace(kind, metadata.namespace.clone())].into_iter().chain(controller)
    }
}

#[derive(Default)]
pub struct Interest {
    readers: BTreeMap<Topic, Vec<Key>>,
    topics: BTreeMap<Key, Vec<Topic>>,
}

impl Interest {
    pub fn readers(&self, topic: &Topic) -> &[Key] {
        self.readers.get(topic).map_or(&[], Vec::as_slice)
    }

    /// Replaces what a reader is interested in.
    pub fn set(&mut self, reader: &Key, topics: BTreeSet<Topic>) {
        let previous = self.topics.get(reader).map_or(&[][..], Vec::as_slice);
        if previous.iter().eq(&topics) {
            return;
        }
        for topic in previous.iter().filter(|topic| !topics.contains(topic)) {
            let Some(readers) = self.readers.get_mut(topic) else { continue };
            readers.retain(|other| other != reader);
            if readers.is_empty() {
                self.readers.remove(topic);
            }
        }
        for topic in topics.iter().filter(|topic| previous.binary_search(topic).is_err()) {
            self.readers.entry(topic.clone()).or_insert_with(|| Vec::with_capacity(1)).push(reader.clone());
        }
        if topics.is_empty() {
            self.topics.remove(reader);
        } else {
            self.topics.insert(reader.clone(), topics.into_iter().collect());
        }
    }
}
