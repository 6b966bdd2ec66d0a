//! What is to be decided next. Retreats go first. The others wait in a line for each kind and namespace, and the lines
//! take turns, so that a namespace with thousands of Rollouts delays neither its neighbours nor its own measurements.

use std::collections::{BTreeMap, VecDeque};

use tidegate_api::kind::{Key, Kind};

type Line = (Kind, String);

#[derive(Default)]
pub struct Queue {
    /// A key that has become urgent is in its line too; `waiting` says whether an entry still counts.
    urgent: VecDeque<Key>,
    lines: BTreeMap<Line, VecDeque<Key>>,
    turns: VecDeque<Line>,
    waiting: BTreeMap<Key, bool>,
}

impl Queue {
    /// Returns whether that changed anything.
    pub fn push(&mut self, key: &Key, is_urgent: bool) -> bool {
        if self.waiting.get(key).is_some_and(|was_urgent| *was_urgent || !is_urgent) {
            return false;
        }
        self.waiting.insert(key.clone(), is_urgent);
        if is_urgent {
            self.urgent.push_back(key.clone());
            return true;
        }
        let line = self.lines.entry((key.kind, key.namespace.clone())).or_insert_with_key(|line| {
            self.turns.push_back(line.clone());
            VecDeque::new()
        });
        line.push_back(key.clone());
        true
    }

    pub fn pop_urgent(&mut self) -> Option<Key> {
        std::iter::from_fn(|| self.urgent.pop_front()).find(|key| self.waiting.remove(key).is_some())
    }

    /// From the first line that `may_start`. The lines before it keep their turn.
    pub fn pop_ordinary(&mut self, may_start: impl Fn(Kind, &str) -> bool) -> Option<Key> {
        loop {
            let turn = self.turns.iter().position(|(kind, namespace)| may_start(*kind, namespace))?;
            let name = self.turns.remove(turn)?;
            let line = self.lines.get_mut(&name)?;
            let key = std::iter::from_fn(|| line.pop_front()).find(|key| self.waiting.remove(key).is_some());
            if line.is_empty() {
                self.lines.remove(&name);
            } else {
                self.turns.push_back(name);
            }
            if key.is_some() {
                return key;
            }
        }
    }

    pub fn contains(&self, key: &Key) -> bool {
        self.waiting.contains_key(key)
    }

    pub fn remove(&mut self, key: &Key) {
        self.waiting.remove(key);
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(namespace: &str, name: &str) -> Key {
        Key::new(Kind::Rollout, namespace, name)
    }

    fn drain(queue: &mut Queue, may_start: impl Fn(Kind, &str) -> bool) -> Vec<String> {
        std::iter::from_fn(|| queue.pop_ordinary(&may_start)).map(|key| key.name).collect()
    }

    #[test]
    fn a_retreat_overtakes_and_is_decided_once() {
        let mut queue = Queue::default();
        for (name, is_urgent) in [("a", false), ("b", false), ("a", false), ("b", true)] {
            queue.push(&key("shop", name), is_urgent);
        }
        assert_eq!([queue.pop_urgent(), queue.pop_urgent()], [Some(key("shop", "b")), None]);
        assert_eq!(drain(&mut queue, |_, _| true), ["a"]);
        assert!(queue.is_empty() && queue.lines.is_empty());
    }

    #[test]
    fn lines_take_turns_and_one_that_is_held_loses_nothing() {
        let mut queue = Queue::default();
        for (namespace, name) in [("held", "h"), ("big", "a"), ("big", "b"), ("big", "c"), ("small", "s")] {
            queue.push(&key(namespace, name), false);
        }
        queue.push(&Key::new(Kind::AnalysisRun, "big", "run"), false);
        assert_eq!(drain(&mut queue, |_, namespace| namespace != "held"), ["a", "s", "run", "b", "c"]);
        assert_eq!(drain(&mut queue, |_, _| true), ["h"]);
    }
}
