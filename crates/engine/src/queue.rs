//! What is to be decided next: retreats first, then in order of arrival, with one timer per object.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use tidegate_api::kind::Key;
use tidegate_api::time::Time;

const FIRST_RETRY: Duration = Duration::from_millis(200);
const LONGEST_RETRY: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Queue {
    /// A key that has become urgent is in both lines; `waiting` says whether an entry still counts.
    urgent: VecDeque<Key>,
    ordinary: VecDeque<Key>,
    waiting: BTreeMap<Key, bool>,
    timers: BTreeSet<(Time, Key)>,
    timer_of: BTreeMap<Key, Time>,
    failures: BTreeMap<Key, u32>,
}

impl Queue {
    pub fn push(&mut self, key: &Key, is_urgent: bool) {
        if self.waiting.get(key).is_some_and(|was_urgent| *was_urgent || !is_urgent) {
            return;
        }
        self.waiting.insert(key.clone(), is_urgent);
        let line = if is_urgent { &mut self.urgent } else { &mut self.ordinary };
        line.push_back(key.clone());
    }

    pub fn pop(&mut self, only_urgent: bool) -> Option<Key> {
        loop {
            let key = self.urgent.pop_front().or_else(|| if only_urgent { None } else { self.ordinary.pop_front() })?;
            if self.waiting.remove(&key).is_some() {
                return Some(key);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Sets when a key is next due: at `wake_at`, or sooner to retry a pass that failed.
    pub fn schedule(&mut self, key: &Key, wake_at: Option<Time>, has_failed: bool, now: Time) {
        let retry_at = has_failed.then(|| {
            let failures = self.failures.entry(key.clone()).or_default();
            *failures = failures.saturating_add(1);
            now + (FIRST_RETRY * 2u32.pow((*failures - 1).min(8))).min(LONGEST_RETRY)
        });
        if !has_failed {
            self.failures.remove(key);
        }
        if let Some(previous) = self.timer_of.remove(key) {
            self.timers.remove(&(previous, key.clone()));
        }
        if let Some(time) = wake_at.into_iter().chain(retry_at).min() {
            self.timer_of.insert(key.clone(), time);
            self.timers.insert((time, key.clone()));
        }
    }

    pub fn next_timer(&self) -> Option<Time> {
        self.timers.first().map(|timer| timer.0)
    }

    pub fn pop_timer_due_by(&mut self, time: Time) -> Option<Key> {
        self.next_timer().filter(|next| *next <= time)?;
        let (_, key) = self.timers.pop_first()?;
        self.timer_of.remove(&key);
        Some(key)
    }
}

#[cfg(test)]
mod tests {
    use tidegate_api::kind::Kind;

    use super::*;

    fn key(name: &str) -> Key {
        Key::new(Kind::Rollout, "shop", name)
    }

    #[test]
    fn a_retreat_overtakes_and_is_decided_once() {
        let mut queue = Queue::default();
        for (name, is_urgent) in [("a", false), ("b", false), ("a", false), ("b", true)] {
            queue.push(&key(name), is_urgent);
        }
        assert_eq!([queue.pop(true), queue.pop(true)], [Some(key("b")), None]);
        assert_eq!([queue.pop(false), queue.pop(false)], [Some(key("a")), None]);
    }

    #[test]
    fn retries_slow_down_to_a_limit_and_start_over_after_a_success() {
        let mut queue = Queue::default();
        let mut delay = |has_failed| {
            queue.schedule(&key("a"), None, has_failed, Time::default());
            queue.next_timer().map(Time::millis)
        };
        let delays: Vec<_> = (0..7).filter_map(|_| delay(true)).collect();
        assert_eq!(delays, [200, 400, 800, 1600, 3200, 5000, 5000]);
        assert_eq!([delay(false), delay(true)], [None, Some(200)]);
    }
}
