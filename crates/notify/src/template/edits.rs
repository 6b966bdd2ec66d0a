//! Maps that `set`, `unset` and `merge` have changed.
//!
//! In Go, all who hold a map see a change of it. Our values never change, so each edit makes a new edition, and the
//! holder of an old one is led to the latest.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tidegate_expr::Value;

#[derive(Default)]
pub struct Edits(RefCell<Editions>);

#[derive(Default)]
struct Editions {
    /// An index into `latest`, by an edition's address. The weak pointer keeps that address from being used again.
    by_address: HashMap<usize, (usize, Weak<dyn Any>)>,
    latest: Vec<Value>,
}

impl Editions {
    fn index(&self, value: &Value) -> Option<usize> {
        let Value::Map(map) = value else { return None };
        self.by_address.get(&Arc::as_ptr(map).addr()).map(|(index, _)| *index)
    }
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.0.borrow().latest.is_empty()
    }

    /// The maps within it may be old editions.
    pub fn latest(&self, value: &Value) -> Value {
        let editions = self.0.borrow();
        editions.index(value).map_or(value, |index| &editions.latest[index]).clone()
    }

    /// Gives the map these entries, of which the last with a key counts.
    pub fn replace(&self, map: &Value, entries: impl IntoIterator<Item = (Value, Value)>) -> Value {
        let edition = map_of(entries);
        let mut editions = self.0.borrow_mut();
        let index = editions.index(map).unwrap_or(editions.latest.len());
        match editions.latest.get_mut(index) {
            Some(latest) => *latest = edition.clone(),
            None => editions.latest.push(edition.clone()),
        }
        for value in [map, &edition] {
            if let Value::Map(map) = value {
                let reservation = Arc::downgrade(map);
                editions.by_address.insert(Arc::as_ptr(map).addr(), (index, reservation));
            }
        }
        edition
    }
}

pub fn map_of(entries: impl IntoIterator<Item = (Value, Value)>) -> Value {
    Value::map(entries.into_iter().map(|(key, value)| (key.to_string(), value)))
}

/// Whether it is the same list or map, or else of another kind, which no edit can reach.
pub fn is_same_edition(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Map(one), Value::Map(other)) => Arc::ptr_eq(one, other),
        (Value::List(one), Value::List(other)) => Arc::ptr_eq(one, other),
        _ => true,
    }
}
