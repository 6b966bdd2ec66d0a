//! The cached objects, and the ways to find them: by key, in order, by controller and by tag.

use std::collections::BTreeMap;
use std::sync::Arc;

use tidegate_api::kind::Key;
use tidegate_api::object::Object;

use crate::interest::{Index, Topic};
use crate::key_map::KeyMap;

/// Each index leads to an object's slot.
#[derive(Default)]
pub struct Objects {
    slots: Vec<Option<Object>>,
    vacant: Vec<usize>,
    by_key: KeyMap<usize>,
    in_order: BTreeMap<Arc<Key>, usize>,
    by_group: Index<usize>,
}

/// An object that has come, changed or gone, with the groups that it has left and those that it is in.
pub struct Moved {
    pub key: Arc<Key>,
    pub groups: Vec<Topic>,
}

impl Objects {
    fn at(&self, slot: usize) -> Option<&Object> {
        self.slots.get(slot)?.as_ref()
    }

    pub fn get(&self, key: &Key) -> Option<&Object> {
        self.at(*self.by_key.get(key)?)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.in_order.keys().map(Arc::as_ref)
    }

    pub fn starting_at(&self, key: Key) -> impl Iterator<Item = (&Key, &Object)> {
        self.in_order.range::<Key, _>(key..).filter_map(|(key, slot)| Some((&**key, self.at(*slot)?)))
    }

    /// In the order of their keys.
    pub fn group(&self, topic: Topic) -> impl Iterator<Item = &Object> {
        self.by_group.get(topic).filter_map(|(_, slot)| self.at(*slot))
    }

    pub fn insert(&mut self, key: Key, object: Object) -> Moved {
        let (key, slot) = match self.by_key.get_key_value(&key) {
            Some((key, slot)) => (key.clone(), *slot),
            None => self.make_room(Arc::new(key)),
        };
        self.fill(key, slot, Some(object))
    }

    pub fn remove(&mut self, key: &Key) -> Option<Moved> {
        let (key, slot) = self.by_key.remove(key)?;
        self.in_order.remove(&key);
        self.vacant.push(slot);
        Some(self.fill(key, slot, None))
    }

    fn make_room(&mut self, key: Arc<Key>) -> (Arc<Key>, usize) {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.by_key.insert(key.clone(), slot);
        self.in_order.insert(key.clone(), slot);
        (key, slot)
    }

    fn fill(&mut self, key: Arc<Key>, slot: usize, object: Option<Object>) -> Moved {
        let groups_of = |object: Option<&Object>| object.map(Topic::groups_of).unwrap_or_default();
        let (before, after) = (groups_of(self.at(slot)), groups_of(object.as_ref()));
        self.slots[slot] = object;
        if before == after {
            return Moved { key, groups: after };
        }
        before.iter().for_each(|group| _ = self.by_group.remove(*group, &key));
        after.iter().for_each(|group| self.by_group.insert(*group, &key, slot));
        Moved { key, groups: [before, after].concat() }
    }
}
