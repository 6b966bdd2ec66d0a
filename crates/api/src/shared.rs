//! Objects of one fleet repeat their owners, steps and metrics. A list that equals one read just before shares its memory.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Weak};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

const REMEMBERED: usize = 32;

thread_local! {
    /// Each is a `Weak<[T]>`, the latest first.
    static RECENT: RefCell<VecDeque<Box<dyn Any>>> = RefCell::default();
}

/// Cheap to clone.
#[derive(PartialEq)]
pub struct SharedList<T>(Arc<[T]>);

impl<T: PartialEq + 'static> SharedList<T> {
    fn like_a_recent_one(items: Vec<T>) -> Self {
        if items.is_empty() {
            return Self::default();
        }
        RECENT.with_borrow_mut(|recent| {
            let equal = |known: &dyn Any| known.downcast_ref::<Weak<[T]>>()?.upgrade().filter(|it| **it == *items);
            if let Some((index, known)) = recent.iter().enumerate().find_map(|(at, it)| Some((at, equal(&**it)?))) {
                recent.swap(0, index);
                return Self(known);
            }
            let new = Arc::from(items);
            recent.truncate(REMEMBERED - 1);
            recent.push_front(Box::new(Arc::downgrade(&new)));
            Self(new)
        })
    }
}

impl<T: Clone> SharedList<T> {
    /// Copies it first, if it is shared.
    pub fn make_mut(&mut self) -> &mut [T] {
        Arc::make_mut(&mut self.0)
    }
}

impl<T> Default for SharedList<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for SharedList<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for SharedList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> From<Vec<T>> for SharedList<T> {
    fn from(items: Vec<T>) -> Self {
        Self(items.into())
    }
}

impl<T> FromIterator<T> for SharedList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<'a, T> IntoIterator for &'a SharedList<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: fmt::Debug> fmt::Debug for SharedList<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: Serialize> Serialize for SharedList<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de> + PartialEq + 'static> Deserialize<'de> for SharedList<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::like_a_recent_one)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_equal_lists_are_shared() {
        let [first, other, again]: [SharedList<u8>; 3] = serde_json::from_str("[[1, 2], [1, 3], [1, 2]]").unwrap();
        assert!(Arc::ptr_eq(&first.0, &again.0));
        assert_eq!([&*first, &*other], [[1, 2], [1, 3]]);
    }
}
