//! The API server: objects, resource versions, and a history of every change with its author.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::time::Time;
use tidegate_core::action::{Failure, Request, Verb};

use super::{Author, Change, DisruptionBudget, LabelQuery, Stored, Webhook, admission, policies};

/// 2026-01-01T00:00:00Z.
const START: Time = Time::from_millis(1_767_225_600_000);

pub struct ApiServer {
    objects: BTreeMap<Key, Rc<Stored>>,
    history: Vec<Change>,
    version: u64,
    /// Versions are used again after a restore, and uids must not be.
    restores: u64,
    pub(super) steady: Time,
    pub(super) clock_offset_millis: i64,
    pub(super) has_argo_crds: bool,
    /// Those of `deploy/policies`.
    pub has_policies: bool,
    pub disruption_budgets: Vec<DisruptionBudget>,
    pub webhooks: Vec<Webhook>,
    /// How long a deleted pod stays, terminating. It may be ready all that time.
    pub pod_grace: Duration,
    pub counts: Counts,
}

/// How often the optional parts of the model have had an effect.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub pruned: u64,
    pub amended: u64,
    pub refused: u64,
    pub reapplied: u64,
    pub kept_by_policy: u64,
    pub left_unhealed: u64,
    pub autoscaled: u64,
}

/// What etcd holds at one moment.
pub struct Data {
    objects: BTreeMap<Key, Rc<Stored>>,
    version: u64,
}

#[derive(Clone, Debug)]
pub enum Response {
    Object(Rc<Stored>),
    List {
        items: Vec<Rc<Stored>>,
        version: u64,
    },
    /// A deletion or an eviction took place.
    Success,
}

impl Response {
    /// The JSON body.
    pub fn text(&self) -> String {
        match self {
            Self::Object(object) => object.text().to_owned(),
            Self::List { items, version } => {
                let items = items.iter().map(|item| item.text()).collect::<Vec<_>>().join(",");
                format!(r#"{{"metadata":{{"resourceVersion":"{version}"}},"items":[{items}]}}"#)
            }
            Self::Success => r#"{"kind":"Status","apiVersion":"v1","metadata":{},"status":"Success"}"#.to_owned(),
        }
    }
}

/// The kind under which the server keeps objects that the controller knows by two.
pub fn stored_kind(kind: Kind) -> Kind {
    match kind {
        Kind::ReferencedReplicaSet => Kind::ReplicaSet,
        Kind::ConfigMapCopy => Kind::ConfigMap,
        Kind::SecretCopy => Kind::Secret,
        kind => kind,
    }
}

impl Default for ApiServer {
    fn default() -> Self {
        Self {
            objects: BTreeMap::new(),
            history: Vec::new(),
            version: 0,
            restores: 0,
            steady: START,
            clock_offset_millis: 0,
            has_argo_crds: false,
            has_policies: false,
            disruption_budgets: Vec::new(),
            webhooks: Vec::new(),
            pod_grace: Duration::ZERO,
            counts: Counts::default(),
        }
    }
}

impl ApiServer {
    /// The wall clock, which every machine shares.
    pub fn now(&self) -> Time {
        Time::from_millis(self.steady.millis().saturating_add(self.clock_offset_millis))
    }

    /// A clock that never jumps.
    pub fn steady(&self) -> Time {
        self.steady
    }

    /// The change with resource version `n` is at index `n - 1`.
    pub fn history(&self) -> &[Change] {
        &self.history
    }

    /// For a run too long to keep its history. No checker can judge it afterwards.
    pub fn take_history(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.history)
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn restores(&self) -> u64 {
        self.restores
    }

    pub fn data(&self) -> Data {
        Data { objects: self.objects.clone(), version: self.version }
    }

    /// The history goes back too: it is always that of the objects as they are.
    pub fn restore(&mut self, Data { objects, version }: Data) {
        self.history.retain(|change| change.version <= version);
        (self.objects, self.version, self.restores) = (objects, version, self.restores + 1);
    }

    pub fn get(&self, key: &Key) -> Option<&Rc<Stored>> {
        self.objects.get(key)
    }

    /// By namespace, then name.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Rc<Stored>> {
        let kind = stored_kind(kind);
        let from = self.objects.range(Key::new(kind, "", "")..);
        from.take_while(move |(key, _)| key.kind == kind).map(|(_, object)| object)
    }

    pub fn owned_by<'a>(&'a self, uid: &'a str) -> impl Iterator<Item = &'a Rc<Stored>> {
        self.objects.values().filter(move |object| object.owner_uid == uid)
    }

    pub(super) fn has_uid(&self, uid: &str) -> bool {
        self.objects.values().any(|object| object.uid == uid)
    }

    pub fn handle(&mut self, author: Author, request: &Request) -> Result<Response, Failure> {
        let key = &Key { kind: stored_kind(request.key.kind), ..request.key.clone() };
        match &request.verb {
            Verb::Get => self.require(key).map(Response::Object),
            Verb::List { label_selector } => self.list(key, label_selector),
            Verb::Create(object) => self.create(author, key.clone(), object.clone()).map(Response::Object),
            Verb::JsonPatch(operations) => self.update(author, key, false, |object| json_patch(object, operations)),
            Verb::MergePatch(changes) => self.update(author, key, false, |object| merge_patch(object, changes)),
            Verb::PatchStatus(changes) => self.update(author, key, true, |object| merge_patch(object, changes)),
            Verb::Delete { uid } => self.require_uid(key, uid).map(|_| self.remove(author, key)),
            Verb::Evict { uid, is_dry_run } => {
                self.admit_eviction(self.require(key)?.as_ref())?;
                self.require_uid(key, uid)
                    .map(|_| if *is_dry_run { Response::Success } else { self.remove(author, key) })
            }
        }
    }

    /// Answers a patch as if a mutating webhook undid it, which happens after its preconditions have been tested.
    pub fn revert(&self, request: &Request) -> Result<Response, Failure> {
        let old = self.require(&Key { kind: stored_kind(request.key.kind), ..request.key.clone() })?;
        let mut scratch = Self { objects: [(old.key.clone(), old.clone())].into(), ..Self::default() };
        scratch.handle(Author::Controller, request).map(|_| Response::Object(old))
    }

    fn require(&self, key: &Key) -> Result<Rc<Stored>, Failure> {
        self.get(key).cloned().ok_or_else(|| Failure::new(404, format!("{} not found", describe(key))))
    }

    fn require_uid(&self, key: &Key, uid: &str) -> Result<(), Failure> {
        let object = self.require(key)?;
        let mismatch = format!("the UID in the precondition ({uid}) does not match the UID in record ({})", object.uid);
        if object.uid == uid { Ok(()) } else { Err(conflict(key, &mismatch)) }
    }

    fn list(&self, key: &Key, label_selector: &str) -> Result<Response, Failure> {
        let query = LabelQuery::parse(label_selector);
        let query = query.ok_or_else(|| Failure::new(400, format!("unable to parse requirement: {label_selector}")))?;
        let in_scope =
            self.all(key.kind).filter(|item| key.namespace.is_empty() || item.key.namespace == key.namespace);
        let items = in_scope.filter(|item| query.matches(item.labels())).cloned().collect();
        Ok(Response::List { items, version: self.version() })
    }

    pub fn create(&mut self, author: Author, key: Key, mut object: Value) -> Result<Rc<Stored>, Failure> {
        let uid = format!("00000000-0000-4000-8000-{:012x}", (self.restores << 32) + self.version() + 1);
        self.amend(key.kind, &mut object);
        admission::admit_new(&key, &mut object, uid, self.now())?;
        self.prune(key.kind, &mut object);
        self.admit_creation(author, &key)?;
        if self.objects.contains_key(&key) {
            return Err(Failure::new(409, format!("{} already exists", describe(&key))));
        }
        Ok(self.record(author, key, object, false))
    }

    /// Takes an object as it is, with its uid and its status, as a restore of etcd would.
    pub fn load(&mut self, key: Key, object: Value) {
        self.record(Author::User, key, object, false);
    }

    /// Reads, edits and writes in one go, as a patch does. An edit that changes nothing is no write.
    pub fn update(
        &mut self,
        author: Author,
        key: &Key,
        is_status: bool,
        edit: impl FnOnce(&mut Value) -> Result<(), Failure>,
    ) -> Result<Response, Failure> {
        let old = self.require(key)?;
        if is_status && !admission::has_status_subresource(key.kind) {
            return Err(Failure::new(404, format!("{} not found", describe(key))));
        }
        let mut new = old.json.clone();
        edit(&mut new)?;
        let version = &new["metadata"]["resourceVersion"];
        if !version.is_null() && *version != old.json["metadata"]["resourceVersion"] {
            let advice = "the object has been modified; please apply your changes to the latest version and try again";
            return Err(conflict(key, advice));
        }
        if !is_status {
            self.amend(key.kind, &mut new);
            policies::track_owner(author, key.kind, &old.json, &mut new);
        }
        self.prune(key.kind, &mut new);
        let changed = admission::admit_update(key, &old.json, new, is_status)?;
        Ok(Response::Object(changed.map_or(old, |new| self.record(author, key.clone(), new, false))))
    }

    /// Replaces the status, as a controller of Kubernetes does. An object that is gone needs none.
    pub fn report(&mut self, key: &Key, status: Value) {
        if let Some(object) = self.get(key).filter(|object| object.json["status"] != status) {
            let mut object = object.json.clone();
            object["status"] = status;
            self.record(Author::Kubernetes, key.clone(), object, false);
        }
    }

    /// There are no finalizers, and only pods have a grace period.
    pub fn remove(&mut self, author: Author, key: &Key) -> Response {
        if let Some(mut last) = self.get(key).filter(|it| !it.is_terminating()).map(|it| it.json.clone()) {
            let lingers = key.kind == Kind::Pod && !self.pod_grace.is_zero();
            if lingers {
                last["metadata"]["deletionTimestamp"] = json!((self.now() + self.pod_grace).stored());
            }
            self.record(author, key.clone(), last, !lingers);
        }
        Response::Success
    }

    /// The node reports that a terminating pod has ended.
    pub(super) fn end_grace(&mut self, key: &Key) {
        if let Some(last) = self.get(key).map(|pod| pod.json.clone()) {
            self.record(Author::Kubernetes, key.clone(), last, true);
        }
    }

    fn record(&mut self, author: Author, key: Key, mut json: Value, is_deletion: bool) -> Rc<Stored> {
        self.version += 1;
        let version = self.version;
        json["metadata"]["resourceVersion"] = json!(version.to_string());
        let object = Stored::new(key.clone(), json);
        let before = if is_deletion { self.objects.remove(&key) } else { self.objects.insert(key, object.clone()) };
        let (at, steady) = (self.now(), self.steady);
        self.history.push(Change { version, at, steady, author, before, object: object.clone(), is_deletion });
        object
    }
}

fn json_patch(object: &mut Value, operations: &Value) -> Result<(), Failure> {
    let patch = json_patch::Patch::deserialize(operations).map_err(|error| Failure::new(400, error.to_string()))?;
    json_patch::patch_unsafe(object, &patch)
        .map_err(|_| Failure::new(422, "the server rejected our request due to an error in our request"))
}

fn merge_patch(object: &mut Value, changes: &Value) -> Result<(), Failure> {
    if !changes.is_object() {
        return Err(Failure::new(400, "a merge patch must be an object"));
    }
    json_patch::merge(object, changes);
    Ok(())
}

fn conflict(key: &Key, cause: &str) -> Failure {
    Failure::new(409, format!("Operation cannot be fulfilled on {}: {cause}", describe(key)))
}

/// As the server's messages do: `replicasets.apps "web"`.
fn describe(key: &Key) -> String {
    let resource = key.kind.resource();
    let dot = if resource.group.is_empty() { "" } else { "." };
    format!("{}{dot}{} {:?}", resource.plural, resource.group, key.name)
}
