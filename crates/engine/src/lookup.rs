//! Maps whose lookups take as long in a large fleet as in a small one. None can be iterated over, so the order of their
//! hashes reaches no decision.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::hash::Hash;

use crate::interest::Topic;

/// In entries. More is given back once the map is mostly empty.
const SPARE_ROOM: usize = 1024;

pub struct Lookup<K, V>(foldhash::HashMap<K, V>);

impl<K, V> Default for Lookup<K, V> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<K: Hash + Eq, V> Lookup<K, V> {
    pub fn get<Q: Hash + Eq>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.0.get(key)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.0.insert(key, value);
    }

    pub fn remove<Q: Hash + Eq>(&mut self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        if self.0.capacity() > SPARE_ROOM + 4 * self.0.len() {
            self.0.shrink_to_fit();
        }
        self.0.remove_entry(key)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

/// Values by topic. Most topics have only one, and a set for each would take ten times the memory.
pub struct Index<V> {
    single: Lookup<Topic, V>,
    several: Lookup<Topic, BTreeSet<V>>,
}

impl<V> Default for Index<V> {
    fn default() -> Self {
        Self { single: Lookup::default(), several: Lookup::default() }
    }
}

impl<V: Ord> Index<V> {
    pub fn insert(&mut self, topic: Topic, value: V) {
        if let Some(values) = self.several.0.get_mut(&topic) {
            values.insert(value);
        } else if let Some((_, other)) = self.single.remove(&topic).filter(|(_, other)| *other != value) {
            self.several.insert(topic, [other, value].into());
        } else {
            self.single.insert(topic, value);
        }
    }

    pub fn remove(&mut self, topic: Topic, value: &V) {
        if self.single.get(&topic) == Some(value) {
            self.single.remove(&topic);
        } else if self.several.0.get_mut(&topic).is_some_and(|values| values.remove(value) && values.is_empty()) {
            self.several.remove(&topic);
        }
    }

    /// In order.
    pub fn get(&self, topic: Topic) -> impl Iterator<Item = &V> {
        let single = self.single.get(&topic);
        let several = if single.is_none() { self.several.get(&topic) } else { None };
        single.into_iter().chain(several.into_iter().flatten())
    }
}

#[cfg(test)]
mod tests {
    use tidegate_api::kind::Kind;

    use super::*;

    #[test]
    fn a_topic_has_each_value_once_and_leaves_nothing_behind() {
        let (mut index, topic) = (Index::default(), Topic::kind(Kind::Pod));
        let values = |index: &Index<u8>| index.get(topic).copied().collect::<Vec<_>>();
        [3, 3].into_iter().for_each(|value| index.insert(topic, value));
        index.remove(topic, &1);
        assert_eq!(values(&index), [3]);
        [1, 2, 1].into_iter().for_each(|value| index.insert(topic, value));
        assert_eq!(values(&index), [1, 2, 3]);
        [1, 4, 3].iter().for_each(|value| index.remove(topic, value));
        assert_eq!(values(&index), [2]);
        index.remove(topic, &2);
        assert_eq!(index.single.len() + index.several.len(), 0);
    }
}
