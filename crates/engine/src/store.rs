//! The cache. What a response shows is laid over what the watch has shown, and no object ever moves backwards.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::object::Object;
use tidegate_core::tag::Tag;

use crate::interest::Topic;
use crate::io::Feed;
use crate::objects::{Moved, Objects};
use crate::watches::is_watched_by_name;

/// Keeps the note on the Lease far below the size limit of annotations.
const MOST_PROGRESS_ENTRIES: usize = 1000;

/// For each feed, a resource version that covers every change that a cache has seen.
pub type Progress = BTreeMap<String, u64>;

fn progress_entry(kind: Kind, namespace: &str) -> String {
    format!("{kind:?}/{namespace}")
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum WatchState {
    #[default]
    Listing,
    /// It was in sync until the cache was emptied.
    Relisting,
    /// It has never been listed, for this reason.
    Failed(String),
    Synced,
}

#[derive(Default)]
struct Watch {
    state: WatchState,
    /// The watch has told everything up to this resource version. Anything newer in the store is an overlay.
    horizon: u64,
    /// The version of the latest change. The horizon may be far beyond it, since a list has the version of all etcd.
    latest: u64,
    /// The keys that the list under way has shown.
    listed: BTreeSet<Key>,
    /// Why it has stopped, since it was last listed.
    problem: Option<String>,
    /// It is in sync, with a kind that has no CRD.
    is_absent: bool,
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

pub enum Change {
    Object(Key),
    Topic(Topic),
}

pub enum Decoded {
    /// The cache has this very version, or does not keep the object.
    Known(Key, u64),
    New(Object),
}

#[derive(Default)]
pub struct Store {
    objects: Objects,
    tombstones: BTreeMap<Key, Tombstone>,
    /// By kind, then by the namespace of the feed.
    watches: BTreeMap<Kind, BTreeMap<String, Watch>>,
    /// Of single objects. The controller writes none of those, so a handover need not mention them.
    named_watches: BTreeMap<Key, Watch>,
    is_per_namespace: bool,
    /// If all Jobs run in one namespace, its feeds of Jobs and Pods serve every other.
    job_namespace: Option<String>,
    changes: Vec<Change>,
    /// Why the status of a run or an Experiment could not be written.
    refusals: BTreeMap<Key, String>,
    /// A list has shown an older state than the watch before it, so etcd has been restored.
    pub is_contradicted: bool,
}

impl Store {
    pub fn new(is_per_namespace: bool, job_namespace: Option<String>) -> Self {
        Self { is_per_namespace, job_namespace, ..Self::default() }
    }

    /// An empty namespace means all.
    pub fn keys(&self, namespace: &str) -> impl Iterator<Item = Key> {
        self.objects.inside(namespace).map(Object::key)
    }

    pub fn get(&self, key: &Key) -> Option<&Object> {
        self.objects.get(key)
    }

    /// Each of our writes comes back on the watch, which is not decoded if its response has been.
    pub fn decode(&self, kind: Kind, json: &str, keeps: impl Fn(&str) -> bool) -> Result<Decoded, serde_json::Error> {
        #[derive(Deserialize)]
        struct Envelope {
            metadata: Identity,
        }
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase", default)]
        struct Identity {
            name: String,
            namespace: String,
            resource_version: String,
        }
        let Envelope { metadata: Identity { name, namespace, resource_version } } = serde_json::from_str(json)?;
        let key = Key { kind, namespace, name };
        match self.get(&key) {
            None if !keeps(&key.namespace) => Ok(Decoded::Known(key, resource_version.parse().unwrap_or(0))),
            Some(cached) if cached.metadata().resource_version == resource_version => {
                Ok(Decoded::Known(key, cached.metadata().version()))
            }
            previous => Object::decode_after(kind, json, previous).map(Decoded::New),
        }
    }

    /// Topics can collide, so what is found is checked.
    fn group(&self, topic: Topic, kind: Kind, belongs: impl Fn(&Object) -> bool) -> Vec<&Object> {
        let mut objects = self.objects.group(topic);
        objects.retain(|object| object.kind == kind && belongs(object));
        objects
    }

    pub fn controlled_by(&self, kind: Kind, uid: &str) -> Vec<&Object> {
        let belongs = |object: &Object| object.metadata().controller().is_some_and(|controller| controller.uid == uid);
        self.group(Topic::controlled_by(kind, uid), kind, belongs)
    }

    pub fn tagged(&self, kind: Kind, namespace: &str, tag: Tag<'_>) -> Vec<&Object> {
        let belongs = |object: &Object| object.metadata().namespace == namespace && Tag::all_of(object).contains(&tag);
        self.group(Topic::tagged(kind, namespace, tag), kind, belongs)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        self.objects.of_kind(kind)
    }

    pub fn has_any(&self, kind: Kind, namespace: &str) -> bool {
        self.objects.has_any(kind, namespace)
    }

    pub fn in_namespace(&self, kind: Kind, namespace: &str) -> Vec<&Object> {
        self.objects.in_namespace(kind, if kind.is_namespaced() { namespace } else { "" })
    }

    fn in_feed(&self, feed: &Feed) -> Vec<&Object> {
        match (feed.namespace.as_str(), feed.name.as_str()) {
            ("", "") => self.of_kind(feed.kind).collect(),
            (namespace, "") => self.in_namespace(feed.kind, namespace),
            _ => self.get(&feed.key()).into_iter().collect(),
        }
    }

    pub fn refusal(&self, key: &Key) -> Option<&str> {
        self.refusals.get(key).map(String::as_str)
    }

    /// Whoever reads the object is woken. The first text stays, since a new one for each try would be news each time.
    pub fn set_refusal(&mut self, key: &Key, refusal: Option<String>) {
        match refusal {
            _ if refusal.is_some() == self.refusals.contains_key(key) => return,
            Some(text) => self.refusals.insert(key.clone(), text),
            None => self.refusals.remove(key),
        };
        self.changes.push(Change::Topic(Topic::object(key)));
    }

    /// What has changed since this was last asked.
    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    fn feed_namespace<'a>(&'a self, kind: Kind, namespace: &'a str) -> &'a str {
        match &self.job_namespace {
            Some(of_jobs) if matches!(kind, Kind::Job | Kind::Pod) => of_jobs,
            _ if self.is_per_namespace && kind.is_namespaced() => namespace,
            _ => "",
        }
    }

    /// The one that has this object.
    pub fn feed(&self, Key { kind, namespace, name }: &Key) -> Feed {
        match is_watched_by_name(*kind) {
            true => Feed { name: name.clone(), ..Feed::of(*kind, namespace) },
            false => Feed::of(*kind, self.feed_namespace(*kind, namespace)),
        }
    }

    pub fn watch_state(&self, kind: Kind, namespace: &str, name: &str) -> Option<&WatchState> {
        self.watch(kind, namespace, name).map(|watch| &watch.state)
    }

    /// Whether the feed was not watched before.
    pub fn begin_watch(&mut self, Feed { kind, namespace, name }: &Feed) -> bool {
        let is_new = self.watch(*kind, namespace, name).is_none();
        self.watch_mut(*kind, namespace, name);
        is_new
    }

    /// For an object that is watched by itself, and that nobody reads.
    pub fn end_watch(&mut self, key: &Key) {
        self.named_watches.remove(key);
        self.objects.remove(key);
    }

    fn watch(&self, kind: Kind, namespace: &str, name: &str) -> Option<&Watch> {
        if is_watched_by_name(kind) {
            return self.named_watches.get(&Key::new(kind, namespace, name));
        }
        self.watches.get(&kind)?.get(self.feed_namespace(kind, namespace))
    }

    fn watch_mut(&mut self, kind: Kind, namespace: &str, name: &str) -> &mut Watch {
        if is_watched_by_name(kind) {
            return self.named_watches.entry(Key::new(kind, namespace, name)).or_default();
        }
        let namespace = self.feed_namespace(kind, namespace).to_owned();
        self.watches.entry(kind).or_default().entry(namespace).or_default()
    }

    /// It leaves out a feed with a deletion whose version is not known yet.
    pub fn progress(&self) -> Progress {
        let is_known = |kind: Kind, watch: &Watch| {
            watch.state == WatchState::Synced && self.tombstones.keys().all(|key| key.kind != kind)
        };
        let entries = self.watches.iter().flat_map(|(kind, watches)| {
            let known = watches.iter().filter(move |(_, watch)| is_known(*kind, watch));
            known.map(|(namespace, watch)| (progress_entry(*kind, namespace), watch.latest))
        });
        entries.take(MOST_PROGRESS_ENTRIES).collect()
    }

    /// Returns the feeds that may lack a write of another's, which count as unlisted until they are listed again.
    pub fn catch_up_with(&mut self, progress: &Progress) -> Vec<Feed> {
        let mut behind = Vec::new();
        for (kind, watches) in &mut self.watches {
            for (namespace, watch) in watches {
                match progress.get(&progress_entry(*kind, namespace)) {
                    Some(latest) if watch.state == WatchState::Synced && *latest <= watch.horizon => {
                        watch.latest = watch.latest.max(*latest);
                    }
                    _ => {
                        if watch.state != WatchState::Relisting {
                            watch.state = WatchState::Listing;
                        }
                        behind.push(Feed::of(*kind, namespace));
                    }
                }
            }
        }
        behind
    }

    /// Drops every object and version. Returns the feeds, which have to be listed again.
    pub fn clear(&mut self) -> Vec<Feed> {
        let mut watches = std::mem::take(&mut self.watches);
        let mut feeds = Vec::new();
        for (kind, watches) in &mut watches {
            for (namespace, watch) in watches {
                let state = match std::mem::take(&mut watch.state) {
                    WatchState::Synced => WatchState::Relisting,
                    unlisted => unlisted,
                };
                *watch = Watch { state, problem: watch.problem.take(), ..Watch::default() };
                feeds.push(Feed::of(*kind, namespace));
            }
        }
        *self = Self { watches, ..Self::new(self.is_per_namespace, self.job_namespace.take()) };
        feeds
    }

    /// The feeds that cannot be listed or watched, each with its state and the cause.
    pub fn failing_feeds(&self) -> impl Iterator<Item = (Feed, &WatchState, &str)> {
        let of_kinds = self
            .watches
            .iter()
            .flat_map(|(kind, watches)| watches.iter().map(|(namespace, it)| (*kind, namespace, "", it)));
        let named = self.named_watches.iter().map(|(key, watch)| (key.kind, &key.namespace, key.name.as_str(), watch));
        of_kinds.chain(named).filter_map(|(kind, namespace, name, watch)| {
            let problem = watch.problem.as_deref()?;
            Some((Feed { name: name.to_owned(), ..Feed::of(kind, namespace) }, &watch.state, problem))
        })
    }

    /// A feed that has been listed stays usable: every write tests what it relies on.
    pub fn watch_failed(&mut self, feed: &Feed, problem: String) {
        let watch = self.watch_mut(feed.kind, &feed.namespace, &feed.name);
        let was_listing = matches!(watch.state, WatchState::Listing | WatchState::Relisting);
        watch.problem = Some(problem.clone());
        // But for rules: one that is not seen would not hold.
        if watch.state != WatchState::Synced || feed.kind.is_optional() && !watch.is_absent {
            watch.state = WatchState::Failed(problem);
        }
        if was_listing {
            self.changes.push(Change::Topic(Topic::kind(feed.kind)));
        }
    }

    /// A CRD is deleted after its objects. With some left, it is the API server that has lost sight of it.
    pub fn not_installed(&mut self, feed: &Feed) {
        if !self.in_feed(feed).is_empty() {
            return self.watch_failed(feed, format!("the CRD of {} has gone missing; install it", feed.kind.name()));
        }
        let watch = self.watch_mut(feed.kind, &feed.namespace, &feed.name);
        let earlier =
            std::mem::replace(watch, Watch { state: WatchState::Synced, is_absent: true, ..Watch::default() });
        if !earlier.is_absent || earlier.state != WatchState::Synced {
            self.changes.push(Change::Topic(Topic::kind(feed.kind)));
        }
    }

    pub fn is_installed(&self, kind: Kind) -> bool {
        self.watches.get(&kind).is_none_or(|watches| watches.values().any(|watch| !watch.is_absent))
    }

    pub fn list_started(&mut self, feed: &Feed) {
        self.watch_mut(feed.kind, &feed.namespace, &feed.name).listed.clear();
    }

    pub fn listed(&mut self, object: Object) {
        let (key, version) = (object.key(), object.metadata().version());
        let watch = self.watch_mut(key.kind, &key.namespace, &key.name);
        watch.listed.insert(key.clone());
        // Only an overlay can be newer than a list. Anything else with a higher version predates a restore of etcd.
        let horizon = watch.horizon;
        let cached = self.get(&key).map(|cached| cached.metadata().version());
        self.is_contradicted |= cached.is_some_and(|cached| cached > version && cached <= horizon);
        self.put(key, object);
    }

    pub fn list_ended(&mut self, feed @ Feed { kind, namespace, name }: &Feed, version: u64) {
        let watch = self.watch_mut(*kind, namespace, name);
        let listed = std::mem::take(&mut watch.listed);
        let covered = std::mem::replace(&mut watch.horizon, version).max(version);
        (watch.problem, watch.is_absent) = (None, false);
        if std::mem::replace(&mut watch.state, WatchState::Synced) != WatchState::Synced {
            self.changes.push(Change::Topic(Topic::kind(*kind)));
        }
        // A list without a version says nothing of its age.
        self.is_contradicted |= (1..covered).contains(&version);
        let is_unlisted = |key: &Key| key.kind == *kind && feed.covers(key) && !listed.contains(key);
        let old_enough = self.in_feed(feed).into_iter().filter(|object| object.metadata().version() <= covered);
        let gone: Vec<Key> = old_enough.map(Object::key).filter(is_unlisted).collect();
        gone.iter().for_each(|key| self.remove(key));
        self.tombstones.retain(|key, _| !is_unlisted(key));
        if !gone.is_empty() {
            self.note_change(&feed.key(), version);
        }
    }

    pub fn changed(&mut self, object: Object) {
        let key = object.key();
        self.advance_horizon(&key, object.metadata().version());
        self.put(key, object);
    }

    pub fn deleted(&mut self, object: &Object) {
        let (key, metadata) = (object.key(), object.metadata());
        self.advance_horizon(&key, metadata.version());
        self.note_change(&key, metadata.version());
        if self.get(&key).is_some_and(|cached| cached.metadata().version() <= metadata.version()) {
            self.remove(&key);
        }
        if !matches!(self.tombstones.get(&key), Some(Tombstone::Deleted { uid }) if *uid != metadata.uid) {
            self.tombstones.remove(&key);
        }
    }

    pub fn advance_horizon(&mut self, key: &Key, version: u64) {
        let watch = self.watch_mut(key.kind, &key.namespace, &key.name);
        watch.horizon = watch.horizon.max(version);
    }

    fn note_change(&mut self, key: &Key, version: u64) {
        let watch = self.watch_mut(key.kind, &key.namespace, &key.name);
        watch.latest = watch.latest.max(version);
    }

    /// Takes in an object from a response.
    pub fn overlay(&mut self, object: Object, is_in_scope: bool) {
        let (key, version) = (object.key(), object.metadata().version());
        if self.watch(key.kind, &key.namespace, &key.name).is_none_or(|watch| version <= watch.horizon) {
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
        previous.into_iter().for_each(|previous| object.follow(previous));
        self.note_change(&key, object.metadata().version());
        let moved = self.objects.insert(key, object);
        self.announce(moved);
    }

    fn remove(&mut self, key: &Key) {
        self.objects.remove(key).into_iter().for_each(|moved| self.announce(moved));
    }

    /// Under every topic that it touches.
    fn announce(&mut self, Moved { key, groups }: Moved) {
        let namespace = Topic::namespace(key.kind, &key.namespace);
        self.changes.push(Change::Object(key));
        self.changes.extend([namespace].into_iter().chain(groups).map(Change::Topic));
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
        let feed = store.feed(&Key::new(Kind::Service, "shop", ""));
        store.list_started(&feed);
        objects.into_iter().for_each(|object| store.listed(object));
        store.list_ended(&feed, version);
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
    fn a_list_of_one_namespace_says_nothing_of_another() {
        let mut store = Store::new(true, None);
        relist(&mut store, [service("a", 1)], 1);
        store.list_ended(&store.feed(&Key::new(Kind::Service, "blog", "")), 9);
        store.overlay(service("a", 5), true);
        assert_eq!(cached(&store), Some(5));
    }

    #[test]
    fn a_successor_lists_again_only_if_it_lacks_a_write() {
        let (mut leader, mut late, mut current) = (store_at(1), store_at(1), store_at(1));
        leader.overlay(service("a", 2), true);
        current.changed(service("a", 2));
        assert_eq!(current.catch_up_with(&leader.progress()), []);
        assert_eq!(late.catch_up_with(&leader.progress()).len(), 1);
        assert_eq!(late.watch_state(Kind::Service, "shop", ""), Some(&WatchState::Listing));
        leader.bury(&service("a", 2).key(), "a");
        assert_eq!(current.catch_up_with(&leader.progress()).len(), 1);
    }

    #[test]
    fn a_list_that_goes_back_shows_a_restore_of_etcd() {
        for (objects, version) in [(vec![service("a", 40)], 1_000_000), (vec![], 50)] {
            let mut store = store_at(100);
            store.overlay(service("a", 102), true);
            relist(&mut store, [service("a", 100)], 101);
            assert!(!store.is_contradicted);
            store.advance_horizon(&service("a", 102).key(), 102);
            relist(&mut store, objects, version);
            assert!(store.is_contradicted);
        }
    }

    #[test]
    fn nothing_of_a_cleared_cache_outranks_the_restored_data() {
        let mut store = store_at(100);
        store.bury(&service("a", 100).key(), "a");
        assert_eq!(store.clear().len(), 1);
        assert_eq!(store.progress(), Progress::new());
        relist(&mut store, [service("a", 40)], 50);
        store.overlay(service("a", 51), true);
        assert_eq!((cached(&store), store.is_contradicted), (Some(51), false));
        assert_eq!(store.progress().into_values().collect::<Vec<_>>(), [51]);
    }
}
