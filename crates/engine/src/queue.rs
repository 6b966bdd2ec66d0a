//! What is to be decided next. Objects wait in a line for each kind and namespace, and the lines take turns, so that a
//! namespace with thousands of Rollouts delays neither its neighbours nor its own measurements. Retreats have lines of
//! their own.

use std::collections::{BTreeMap, VecDeque};

use tidegate_api::kind::{Key, Kind};

use crate::lookup::Lookup;
use crate::slots::Class;

type Line = (Kind, String);

#[derive(Default)]
pub struct Queue {
    retreats: Lines,
    ordinary: Lines,
    /// A key that has become a retreat is in two lines. An entry counts only while the key waits in that class.
    waiting: Lookup<Key, Class>,
}

#[derive(Default)]
struct Lines {
    lines: BTreeMap<Line, VecDeque<Key>>,
    turns: VecDeque<Line>,
}

impl Queue {
    /// Returns whether that changed anything.
    pub fn push(&mut self, key: &Key, class: Class) -> bool {
        if self.waiting.get(key).is_some_and(|was| *was == Class::Retreat || class == Class::Ordinary) {
            return false;
        }
        self.waiting.insert(key.clone(), class);
        let Lines { lines, turns } = if class == Class::Retreat { &mut self.retreats } else { &mut self.ordinary };
        let line = lines.entry((key.kind, key.namespace.clone())).or_insert_with_key(|line| {
            turns.push_back(line.clone());
            VecDeque::new()
        });
        line.push_back(key.clone());
        true
    }

    /// From the first line that `may_start`. The lines before it keep their turn.
    pub fn pop(&mut self, class: Class, may_start: impl Fn(Kind, &str) -> bool) -> Option<Key> {
        let Lines { lines, turns } = if class == Class::Retreat { &mut self.retreats } else { &mut self.ordinary };
        loop {
            let turn = turns.iter().position(|(kind, namespace)| may_start(*kind, namespace))?;
            let name = turns.remove(turn)?;
            let line = lines.get_mut(&name)?;
            let key = std::iter::from_fn(|| line.pop_front()).find(|key| self.waiting.get(key) == Some(&class));
            if line.is_empty() {
                lines.remove(&name);
            } else {
                turns.push_back(name);
            }
            if let Some(key) = key {
                self.waiting.remove(&key);
                return Some(key);
            }
        }
    }

    pub fn contains(&self, key: &Key) -> bool {
        self.waiting.get(key).is_some()
    }

    pub fn remove(&mut self, key: &Key) {
        self.waiting.remove(key);
    }

    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(namespace: &str, name: &str) -> Key {
        Key::new(Kind::Rollout, namespace, name)
    }

    fn drain(queue: &mut Queue, class: Class, may_start: impl Fn(Kind, &str) -> bool) -> Vec<String> {
        std::iter::from_fn(|| queue.pop(class, &may_start)).map(|key| key.name).collect()
    }

    #[test]
    fn a_retreat_overtakes_and_is_decided_once() {
        let mut queue = Queue::default();
        ["a", "b", "a"].into_iter().for_each(|name| _ = queue.push(&key("shop", name), Class::Ordinary));
        queue.push(&key("shop", "b"), Class::Retreat);
        assert_eq!(drain(&mut queue, Class::Retreat, |_, _| true), ["b"]);
        assert_eq!(drain(&mut queue, Class::Ordinary, |_, _| true), ["a"]);
        assert!(queue.is_empty() && queue.ordinary.lines.is_empty());
    }

    #[test]
    fn lines_take_turns_and_one_that_is_held_loses_nothing() {
        for class in [Class::Retreat, Class::Ordinary] {
            let mut queue = Queue::default();
            for (namespace, name) in [("held", "h"), ("big", "a"), ("big", "b"), ("big", "c"), ("small", "s")] {
                queue.push(&key(namespace, name), class);
            }
            queue.push(&Key::new(Kind::AnalysisRun, "big", "run"), class);
            assert_eq!(drain(&mut queue, class, |_, namespace| namespace != "held"), ["a", "s", "run", "b", "c"]);
            assert_eq!(drain(&mut queue, class, |_, _| true), ["h"]);
        }
    }
}
