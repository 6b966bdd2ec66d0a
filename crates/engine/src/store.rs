//! The cache. What a response shows is laid over what the watch has shown, and no object ever moves backwards.

use std::collections::{BTreeMap, BTreeSet};

use tidegate_api::kind::{Key, Kind};
use tidegate_api::object::Object;

use crate::interest::Topic;

#[derive(Clone, Debug, PartialEq)]
pub enum WatchState {
    Listing,
    /// It has never been listed, for this reason.
    Failed(String),
    Synced,
}

struct Watch {
    state: WatchState,
    /// The watch has told everything up to this resource version. Anything newer in the store is an overlay.
    horizon: u64,
    /// The keys that the list under way has shown.
    listed: BTreeSet<Key>,
}

/// Marks an object that a response showed to be gone, until the watch agrees.
enum Tombstone {
    Deleted {
        uid: String,
    },
    /// It lost the label that we watch by, and may get it back.
    OutOfScope {
        version: u64,
    },
}

#[derive(Default)]
pub struct Store {
    objects: BTreeMap<Key, Object>,
    by_controller: BTreeMap<(Kind, String), BTreeSet<Key>>,
    tombstones: BTreeMap<Key, Tombstone>,
    watches: BTreeMap<Kind, Watch>,
    changes: Vec<Topic>,
}

impl Store {
    pub fn get(&self, key: &Key) -> Option<&Object> {
        self.objects.get(key)
    }

    pub fn controlled_by(&self, kind: Kind, uid: &str) -> impl Iterator<Item = &Object> {
        self.by_controller.get(&(kind, uid.to_owned())).into_iter().flatten().filter_map(|key| self.get(key))
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        self.objects.range(Key::new(kind, "", "")..).take_while(move |(key, _)| key.kind == kind).map(|entry| entry.1)
    }

    pub fn in_namespace(&self, kind: Kind, namespace: &str) -> Vec<&Object> {
        let start = Key::new(kind, namespace, "");
        let is_inside = |(key, _): &(&Key, _)| key.kind == kind && key.namespace == start.namespace;
        self.objects.range(start.clone()..).take_while(is_inside).map(|entry| entry.1).collect()
    }

    /// What has changed since this was last asked.
    pub fn take_changes(&mut self) -> Vec<Topic> {
        std::mem::take(&mut self.changes)
    }

    pub fn watch_state(&self, kind: Kind) -> Option<&WatchState> {
        self.watches.get(&kind).map(|watch| &watch.state)
    }

    /// Whether the kind was not watched before.
    pub fn begin_watch(&mut self, kind: Kind) -> bool {
        let is_new = !self.watches.contains_key(&kind);
        self.watch(kind);
        is_new
    }

    fn watch(&mut self, kind: Kind) -> &mut Watch {
        let new = || Watch { state: WatchState::Listing, horizon: 0, listed: BTreeSet::new() };
        self.watches.entry(kind).or_insert_with(new)
    }

    /// A kind that has been listed stays usable: every write tests what it relies on.
    pub fn watch_failed(&mut self, kind: Kind, problem: String) {
        let watch = self.watch(kind);
        let was_listing = watch.state == WatchState::Listing;
        if watch.state != WatchState::Synced {
            watch.state = WatchState::Failed(problem);
        }
        if was_listing {
            self.changes.push(Topic::Kind(kind));
        }
    }

    pub fn list_started(&mut self, kind: Kind) {
        self.watch(kind).listed.clear();
    }

    pub fn listed(&mut self, object: Object) {
        let (key, version) = (object.key(), object.metadata().version());
        let watch = self.watch(key.kind);
        watch.listed.insert(key.clone());
        // Only an overlay can be newer than a list. Anything else with a higher version predates a restore of etcd.
        let horizon = watch.horizon;
        let cached = self.get(&key).map(|cached| cached.metadata().version());
        if cached.is_some_and(|cached| cached > version && cached <= horizon) {
            self.remove(&key);
        }
        self.put(key, object);
    }

    pub fn list_ended(&mut self, kind: Kind, version: u64) {
        let watch = self.watch(kind);
        let listed = std::mem::take(&mut watch.listed);
        let covered = std::mem::replace(&mut watch.horizon, version).max(version);
        if std::mem::replace(&mut watch.state, WatchState::Synced) != WatchState::Synced {
            self.changes.push(Topic::Kind(kind));
        }
        let old_enough = self.of_kind(kind).filter(|object| object.metadata().version() <= covered);
        let gone: Vec<Key> = old_enough.map(Object::key).filter(|key| !listed.contains(key)).collect();
        gone.iter().for_each(|key| self.remove(key));
        self.tombstones.retain(|key, _| key.kind != kind || listed.contains(key));
    }

    pub fn changed(&mut self, object: Object) {
        self.advance_horizon(&object);
        self.put(object.key(), object);
    }

    pub fn deleted(&mut self, object: &Object) {
        self.advance_horizon(object);
        let (key, metadata) = (object.key(), object.metadata());
        if self.get(&key).is_some_and(|cached| cached.metadata().version() <= metadata.version()) {
            self.remove(&key);
        }
        if !matches!(self.tombstones.get(&key), Some(Tombstone::Deleted { uid }) if *uid != metadata.uid) {
            self.tombstones.remove(&key);
        }
    }

    fn advance_horizon(&mut self, object: &Object) {
        let watch = self.watch(object.kind);
        watch.horizon = watch.horizon.max(object.metadata().version());
    }

    /// Takes in an object from a response.
    pub fn overlay(&mut self, object: Object, is_in_scope: bool) {
        let (key, version) = (object.key(), object.metadata().version());
        if self.watches.get(&key.kind).is_none_or(|watch| version <= watch.horizon) {
            return;
        }
        if is_in_scope {
            self.put(key, object);
        } else if self.get(&key).is_some_and(|cached| cached.metadata().version() < version) {
            self.remove(&key);
            self.tombstones.insert(key, Tombstone::OutOfScope { version });
        }
    }

    /// A response showed that the object with this uid is gone.
    pub fn bury(&mut self, key: &Key, uid: &str) {
        if self.get(key).is_some_and(|cached| cached.metadata().uid == uid) {
            self.remove(key);
            self.tombstones.insert(key.clone(), Tombstone::Deleted { uid: uid.to_owned() });
        }
    }

    fn put(&mut self, key: Key, mut object: Object) {
        let metadata = object.metadata();
        let is_buried = match self.tombstones.get(&key) {
            Some(Tombstone::Deleted { uid }) => *uid == metadata.uid,
            Some(Tombstone::OutOfScope { version }) => metadata.version() <= *version,
            None => false,
        };
        let previous = self.objects.get(&key);
        if is_buried || previous.is_some_and(|previous| previous.metadata().version() >= metadata.version()) {
            return;
        }
        if let Some(previous) = previous {
            object.follow(previous);
        }
        if previous.is_some_and(|previous| previous.metadata().controller() != object.metadata().controller()) {
            self.remove(&key);
        }
        if let Some(controller) = object.metadata().controller() {
            self.by_controller.entry((key.kind, controller.uid.clone())).or_default().insert(key.clone());
        }
        self.changes.extend(Topic::of(&object));
        self.objects.insert(key, object);
    }

    fn remove(&mut self, key: &Key) {
        let Some(object) = self.objects.remove(key) else { return };
        self.changes.extend(Topic::of(&object));
        let Some(controller) = object.metadata().controller() else { return };
        let index_key = (key.kind, controller.uid.clone());
        if self.by_controller.get_mut(&index_key).is_some_and(|keys| keys.remove(key) && keys.is_empty()) {
            self.by_controller.remove(&index_key);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn service(uid: &str, version: u64) -> Object {
        let metadata = json!({"name": "web", "namespace": "shop", "uid": uid, "resourceVersion": version.to_string()});
        Object::from_value(Kind::Service, &json!({"metadata": metadata})).unwrap()
    }

    fn relist(store: &mut Store, objects: impl IntoIterator<Item = Object>, version: u64) {
        store.list_started(Kind::Service);
        objects.into_iter().for_each(|object| store.listed(object));
        store.list_ended(Kind::Service, version);
    }

    fn store_at(version: u64) -> Store {
        let mut store = Store::default();
        relist(&mut store, [service("a", version)], version);
        store
    }

    fn cached(store: &Store) -> Option<u64> {
        store.of_kind(Kind::Service).next().map(|object| object.metadata().version())
    }

    #[test]
    fn a_late_watch_event_does_not_undo_our_write() {
        let mut store = store_at(9);
        store.overlay(service("a", 11), true);
        store.changed(service("a", 10));
        assert_eq!(cached(&store), Some(11));
    }

    #[test]
    fn a_late_response_does_not_bring_back_a_deleted_object() {
        let mut store = store_at(1);
        store.deleted(&service("a", 3));
        store.overlay(service("a", 2), true);
        assert_eq!(cached(&store), None);
    }

    #[test]
    fn an_object_that_we_deleted_stays_gone_but_its_successor_appears() {
        let mut store = store_at(1);
        store.bury(&service("a", 1).key(), "a");
        store.changed(service("a", 2));
        assert_eq!(cached(&store), None);
        store.overlay(service("b", 4), true);
        store.deleted(&service("a", 3));
        assert_eq!(cached(&store), Some(4));
        assert!(store.tombstones.is_empty());
    }

    #[test]
    fn a_relist_keeps_newer_overlays_and_drops_the_rest() {
        let mut store = store_at(1);
        store.overlay(service("a", 6), true);
        relist(&mut store, [], 5);
        assert_eq!(cached(&store), Some(6));
        relist(&mut store, [], 7);
        assert_eq!(cached(&store), None);
    }

    #[test]
    fn a_relist_after_a_restore_of_etcd_wins() {
        let mut store = store_at(100);
        relist(&mut store, [service("a", 40)], 50);
        store.changed(service("a", 51));
        assert_eq!(cached(&store), Some(51));
    }
}
