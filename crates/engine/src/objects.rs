//! The cached objects, and the ways to find them: by key, by namespace, by controller and by tag.

use std::collections::{BTreeMap, BTreeSet};

use tidegate_api::kind::{Key, Kind};
use tidegate_api::object::Object;

use crate::interest::Topic;
use crate::lookup::Index;

type Slot = u32;

/// Each index leads to an object's slot, so its name is kept only in the object.
#[derive(Default)]
pub struct Objects {
    slots: Vec<Option<Object>>,
    vacant: Vec<Slot>,
    by_topic: Index<Slot>,
    by_namespace: BTreeMap<Kind, BTreeMap<String, BTreeSet<Slot>>>,
}

/// An object that has come, changed or gone, with the groups that it has left and those that it is in.
pub struct Moved {
    pub key: Key,
    pub groups: Vec<Topic>,
}

impl Objects {
    fn at(&self, slot: Slot) -> Option<&Object> {
        self.slots.get(slot as usize)?.as_ref()
    }

    fn slot_of(&self, key: &Key) -> Option<Slot> {
        let has_key = |object: &Object| {
            let metadata = object.metadata();
            let is_inside = !key.kind.is_namespaced() || metadata.namespace == key.namespace;
            object.kind == key.kind && metadata.name == key.name && is_inside
        };
        self.by_topic.get(Topic::object(key)).copied().find(|slot| self.at(*slot).is_some_and(has_key))
    }

    pub fn get(&self, key: &Key) -> Option<&Object> {
        self.at(self.slot_of(key)?)
    }

    fn by_name<'a>(&'a self, slots: impl IntoIterator<Item = &'a Slot>) -> Vec<&'a Object> {
        let mut objects: Vec<&Object> = slots.into_iter().filter_map(|slot| self.at(*slot)).collect();
        objects.sort_by_key(|object| &object.metadata().name);
        objects
    }

    /// In the order of their keys. An empty namespace means all.
    pub fn inside(&self, namespace: &str) -> impl Iterator<Item = &Object> {
        let namespaces = self.by_namespace.values().flatten();
        let inside = namespaces.filter(move |(name, _)| namespace.is_empty() || *name == namespace);
        inside.flat_map(|(_, slots)| self.by_name(slots))
    }

    /// In the order of their keys.
    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        self.by_namespace.get(&kind).into_iter().flat_map(BTreeMap::values).flat_map(|slots| self.by_name(slots))
    }

    fn slots_in(&self, kind: Kind, namespace: &str) -> Option<&BTreeSet<Slot>> {
        self.by_namespace.get(&kind)?.get(namespace)
    }

    pub fn has_any(&self, kind: Kind, namespace: &str) -> bool {
        self.slots_in(kind, namespace).is_some()
    }

    /// In the order of their names.
    pub fn in_namespace(&self, kind: Kind, namespace: &str) -> Vec<&Object> {
        self.by_name(self.slots_in(kind, namespace).into_iter().flatten())
    }

    /// In the order of their names.
    pub fn group(&self, topic: Topic) -> Vec<&Object> {
        self.by_name(self.by_topic.get(topic))
    }

    pub fn insert(&mut self, key: Key, object: Object) -> Moved {
        let slot = self.slot_of(&key).unwrap_or_else(|| self.make_room(&key));
        self.fill(key, slot, Some(object))
    }

    pub fn remove(&mut self, key: &Key) -> Option<Moved> {
        let slot = self.slot_of(key)?;
        self.by_topic.remove(Topic::object(key), &slot);
        let namespaces = self.by_namespace.entry(key.kind).or_default();
        if namespaces.get_mut(&key.namespace).is_some_and(|slots| slots.remove(&slot) && slots.is_empty()) {
            namespaces.remove(&key.namespace);
        }
        self.vacant.push(slot);
        Some(self.fill(key.clone(), slot, None))
    }

    fn make_room(&mut self, key: &Key) -> Slot {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            (self.slots.len() - 1) as Slot
        });
        self.by_topic.insert(Topic::object(key), slot);
        self.by_namespace.entry(key.kind).or_default().entry(key.namespace.clone()).or_default().insert(slot);
        slot
    }

    fn fill(&mut self, key: Key, slot: Slot, object: Option<Object>) -> Moved {
        let groups_of = |object: Option<&Object>| object.map(Topic::groups_of).unwrap_or_default();
        let (before, after) = (groups_of(self.at(slot)), groups_of(object.as_ref()));
        self.slots[slot as usize] = object;
        if before == after {
            return Moved { key, groups: after };
        }
        before.iter().for_each(|group| self.by_topic.remove(*group, &slot));
        after.iter().for_each(|group| self.by_topic.insert(*group, slot));
        Moved { key, groups: [before, after].concat() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn objects_come_in_the_order_of_their_keys_whichever_slots_they_got() {
        let (mut objects, kind) = (Objects::default(), Kind::ReplicaSet);
        let add = |objects: &mut Objects, namespace: &str, name: &str| {
            let owners = json!([{"uid": namespace, "controller": true}]);
            let metadata = json!({"namespace": namespace, "name": name, "ownerReferences": owners});
            let object = Object::from_value(kind, &json!({"metadata": metadata})).unwrap();
            objects.insert(object.key(), object);
        };
        for (namespace, name) in [("gone", "a"), ("shop", "b"), ("shop", "a"), ("blog", "z")] {
            add(&mut objects, namespace, name);
        }
        objects.remove(&Key::new(kind, "gone", "a"));
        add(&mut objects, "shop", "c");
        let names = |found: Vec<&Object>| found.iter().map(|it| it.metadata().name.clone()).collect::<String>();
        assert_eq!(names(objects.inside("").collect()), "zabc");
        assert_eq!(names(objects.inside("shop").collect()), "abc");
        assert_eq!(names(objects.group(Topic::controlled_by(kind, "shop"))), "abc");
        assert_eq!(names(objects.group(Topic::controlled_by(kind, "gone"))), "");
        assert!(objects.has_any(kind, "blog") && !objects.has_any(kind, "gone"));
    }
}
