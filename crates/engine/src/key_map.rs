//! A map by key whose lookups compare numbers. Comparing names fetches each from memory, which a large fleet makes slow.

use std::sync::Arc;

use tidegate_api::kind::Key;

use crate::interest::{Index, Topic};

pub struct KeyMap<V>(Index<V>);

impl<V> Default for KeyMap<V> {
    fn default() -> Self {
        Self(Index::default())
    }
}

impl<V> KeyMap<V> {
    pub fn get_key_value(&self, key: &Key) -> Option<(&Arc<Key>, &V)> {
        self.0.get(Topic::object(key)).find(|(each, _)| ***each == *key)
    }

    pub fn get(&self, key: &Key) -> Option<&V> {
        self.get_key_value(key).map(|(_, value)| value)
    }

    pub fn insert(&mut self, key: Arc<Key>, value: V) {
        self.0.insert(Topic::object(&key), &key, value);
    }

    pub fn remove(&mut self, key: &Key) -> Option<(Arc<Key>, V)> {
        let key = self.get_key_value(key)?.0.clone();
        self.0.remove(Topic::object(&key), &key).map(|value| (key, value))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
