//! One pass over one object: its actions go out one at a time, and each answer becomes a fact for the next round.

mod undone;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde_json::Value;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::object::Object;
use tidegate_core::action::{Action, Failure, Request, Verb};
use tidegate_core::plan::{Decision, Finish};
use tidegate_core::view::Performed;

use self::undone::has_no_effect;
use crate::answer::{Answer, without_effect};
use crate::io::{Log, Output};
use crate::store::Store;
use crate::watches::Selector;

/// Far more than any decision needs. It ends a fight with a webhook or with another writer.
const MOST_ROUNDS: u32 = 64;

/// Which version of an object an action was decided on.
type Basis = Option<(String, u64)>;

fn basis(store: &Store, key: &Key) -> Basis {
    store.get(key).map(|object| (object.metadata().uid.clone(), object.metadata().version()))
}

enum InFlight {
    Action(Action, Basis),
    /// A GET after a write that failed, to learn what is really there.
    Check {
        key: Key,
        basis: Basis,
        is_unconfirmed: bool,
    },
}

pub enum Next {
    Send(Request),
    Decide,
    End,
}

/// What a response needs to have its effect.
pub struct Effects<'a> {
    pub store: &'a mut Store,
    pub instance_id: &'a str,
    pub out: &'a mut VecDeque<Output>,
}

pub struct Pass {
    key: Key,
    uid: String,
    actions: VecDeque<(Action, Basis)>,
    in_flight: Option<InFlight>,
    suspect: Option<(Key, Basis)>,
    rounds: u32,
    /// The versions that its writes have left.
    written: BTreeMap<Key, u64>,
    has_failed: bool,
    is_cut_short: bool,
    /// The cache that it was decided on has been emptied, so no answer to it may be laid over the next.
    is_abandoned: bool,
    /// Something changed after a live read, whose answer stays the same for the rest of the pass.
    has_stale_reads: bool,
    /// The world has moved on since the pass began, so a write that it made may be due once more.
    is_overtaken: bool,
    pub performed: Vec<Performed>,
    /// Objects that a write may or may not have changed. Each is read before anything more is decided.
    pub unconfirmed_writes: Vec<Key>,
    /// Doubts that could not be settled, but that need not stop the pass.
    pub unknown: BTreeMap<Key, String>,
    pub finish: Option<Finish>,
    /// Something that the last round read has changed since.
    pub is_outdated: bool,
    /// The longest pause that the API server has asked for.
    pub retry_after: Option<Duration>,
}

impl Pass {
    pub fn new(key: Key, unconfirmed_writes: Vec<Key>) -> Self {
        Self {
            key,
            uid: String::new(),
            actions: VecDeque::new(),
            in_flight: None,
            suspect: None,
            rounds: 0,
            written: BTreeMap::new(),
            has_failed: false,
            is_cut_short: false,
            is_abandoned: false,
            has_stale_reads: false,
            is_overtaken: false,
            performed: Vec::new(),
            unconfirmed_writes,
            unknown: BTreeMap::new(),
            finish: None,
            is_outdated: false,
            retry_after: None,
        }
    }

    pub fn next(&mut self, store: &Store) -> Next {
        if self.is_cut_short {
            return Next::End;
        }
        let unconfirmed = self.unconfirmed_writes.iter().find(|key| !self.unknown.contains_key(key));
        if let Some((key, basis)) =
            self.suspect.take().or_else(|| unconfirmed.map(|key| (key.clone(), basis(store, key))))
        {
            let is_unconfirmed = self.unconfirmed_writes.contains(&key);
            self.in_flight = Some(InFlight::Check { key: key.clone(), basis, is_unconfirmed });
            return Next::Send(Request::get(key));
        }
        if let Some((action, basis)) = self.actions.pop_front() {
            let request = action.request.clone();
            self.in_flight = Some(InFlight::Action(action, basis));
            return Next::Send(request);
        }
        if self.finish.is_none() && self.rounds >= MOST_ROUNDS {
            self.cut_short();
        }
        if self.finish.is_some() || self.is_cut_short { Next::End } else { Next::Decide }
    }

    /// What the action under way is for.
    pub fn reason(&self) -> Option<&str> {
        match &self.in_flight {
            Some(InFlight::Action(action, _)) => Some(&action.reason),
            _ => None,
        }
    }

    pub fn decided(&mut self, decision: Decision, store: &Store, out: &mut VecDeque<Output>) {
        self.rounds += 1;
        self.is_outdated = self.has_stale_reads;
        self.uid = basis(store, &self.key).map(|(uid, _)| uid).unwrap_or_default();
        let actions = match decision {
            // The next round sees the failures, and names them in the status.
            _ if self.fail_undone_writes(&decision, store, out) => Vec::new(),
            Decision::Act(actions) => actions,
            Decision::Finish(mut finish) => {
                self.is_outdated |= !finish.repeats.is_empty() && self.is_overtaken;
                let announce = |event| Output::Event { object: self.key.clone(), uid: self.uid.clone(), event };
                out.extend(finish.event.take().map(|event| announce(*event)));
                let last = finish.last.take();
                self.finish = Some(finish);
                last.into_iter().collect()
            }
        };
        let with_basis = |action: Action| {
            let basis = basis(store, &action.request.key);
            (action, basis)
        };
        self.actions = actions.into_iter().map(with_basis).collect();
    }

    pub fn abandon(&mut self) {
        (self.is_abandoned, self.is_cut_short) = (true, true);
    }

    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned
    }

    /// Whether an answer with this version is older than what the cache had before the request was sent.
    pub fn is_contradicted_by(&self, answer: &Answer) -> bool {
        let Some(InFlight::Action(_, basis) | InFlight::Check { basis, .. }) = &self.in_flight else { return false };
        !self.is_abandoned && answer.version.zip(basis.as_ref()).is_some_and(|(version, (_, known))| version < *known)
    }

    pub fn is_writing(&self) -> bool {
        matches!(&self.in_flight, Some(InFlight::Action(action, _)) if !action.request.is_read())
    }

    /// Somebody else has changed what the planned actions were decided on.
    pub fn disturb(&mut self) {
        let is_reading = matches!(&self.in_flight, Some(InFlight::Action(action, _)) if action.request.is_read());
        self.has_stale_reads |= is_reading || self.performed.iter().any(|performed| performed.request.is_read());
        self.is_overtaken = true;
        self.actions.clear();
    }

    /// Ends the pass, to be tried again after a while.
    pub fn cut_short(&mut self) {
        self.is_cut_short = true;
    }

    /// Whether what the decision wanted has not all been done, or not recorded.
    pub fn is_incomplete(&self) -> bool {
        self.is_cut_short || self.has_failed || !self.unconfirmed_writes.is_empty()
    }

    pub fn needs_retry(&self) -> bool {
        self.is_incomplete() || self.failures().next().is_some()
    }

    fn failures(&self) -> impl Iterator<Item = &Performed> {
        self.performed.iter().filter(|performed| match &performed.result {
            Err(failure) => !(performed.request.is_read() && (performed.is_optional || failure.is_not_found())),
            Ok(_) => false,
        })
    }

    /// Why the last write, which was to record the pass in its own object, did not succeed.
    pub fn refusal(&self) -> Option<&Failure> {
        let last = self.performed.last().filter(|last| self.has_failed && last.request.key == self.key)?;
        last.result.as_ref().err()
    }

    /// As `needs_retry`, but a disruption budget that refuses an eviction is no fault.
    pub fn has_trouble(&self) -> bool {
        self.is_incomplete() || self.failures().any(|failed| !matches!(failed.request.verb, Verb::Evict { .. }))
    }

    pub fn answered(&mut self, result: Result<Answer, Failure>, effects: &mut Effects<'_>) {
        if self.is_abandoned {
            // The write may have landed after the new list was taken.
            if let Some(InFlight::Action(Action { request, .. }, _)) = self.in_flight.take()
                && is_cached_write(&request)
                && !self.unconfirmed_writes.contains(&request.key)
            {
                self.unconfirmed_writes.push(request.key);
            }
            return;
        }
        // A disruption budget refuses an eviction in the same words.
        if !matches!(&self.in_flight, Some(InFlight::Action(action, _)) if matches!(action.request.verb, Verb::Evict { .. }))
        {
            self.retry_after = self.retry_after.max(result.as_ref().err().and_then(|failure| failure.retry_after));
        }
        match (self.in_flight.take(), result) {
            (Some(InFlight::Action(action, basis)), Ok(answer)) if has_no_effect(&action.request, &basis, &answer) => {
                self.failed(action, basis, without_effect(), effects);
            }
            (Some(InFlight::Action(action, _)), Ok(answer)) => self.succeeded(action, answer, effects),
            (Some(InFlight::Action(action, basis)), Err(failure)) => self.failed(action, basis, failure, effects),
            (Some(InFlight::Check { key, basis, is_unconfirmed }), result) => {
                self.checked(&key, &basis, is_unconfirmed, result.map(|answer| answer.body), effects);
            }
            (None, _) => {}
        }
    }

    fn succeeded(&mut self, action: Action, Answer { body, version }: Answer, effects: &mut Effects<'_>) {
        let Action { request, reason, events, is_optional } = action;
        match &request.verb {
            Verb::Get | Verb::List { .. } | Verb::Evict { .. } => {}
            Verb::Delete { uid } => effects.store.bury(&request.key, uid),
            _ => {
                overlay(&request.key, &body, effects);
                self.written.extend(version.map(|version| (request.key.clone(), version)));
            }
        }
        if !request.is_read() && !is_status_write(&request) {
            effects.out.push_back(self.log(false, reason.clone()));
        }
        for event in events {
            effects.out.push_back(Output::Event { object: self.key.clone(), uid: self.uid.clone(), event });
        }
        let value = if request.is_read() { serde_json::from_str(&body).unwrap_or_default() } else { Value::Null };
        self.performed.push(Performed { request, reason, is_optional, result: Ok(value) });
    }

    fn failed(&mut self, action: Action, basis: Basis, failure: Failure, effects: &mut Effects<'_>) {
        let Action { request, reason, is_optional, .. } = action;
        let is_cached_write = is_cached_write(&request);
        // These are the answers to a write whose precondition no longer held.
        let may_be_stale = is_cached_write && matches!(failure.code, 404 | 409 | 422);
        let may_have_applied = is_cached_write && failure.may_have_applied();
        if may_be_stale || may_have_applied {
            self.suspect = Some((request.key.clone(), basis));
        }
        if !(may_be_stale || request.is_read() && failure.is_not_found()) {
            effects.out.push_back(self.log(true, format!("cannot {reason}: {failure}")));
        }
        if may_have_applied && !self.unconfirmed_writes.contains(&request.key) {
            self.unconfirmed_writes.push(request.key.clone());
        }
        self.has_failed = self.finish.is_some();
        self.actions.clear();
        self.performed.push(Performed { request, reason, is_optional, result: Err(failure) });
    }

    fn checked(
        &mut self,
        key: &Key,
        before: &Basis,
        is_unconfirmed: bool,
        result: Result<String, Failure>,
        effects: &mut Effects<'_>,
    ) {
        match result {
            Ok(body) => overlay(key, &body, effects),
            Err(failure) if failure.is_not_found() => before.iter().for_each(|(uid, _)| effects.store.bury(key, uid)),
            Err(failure) if is_unconfirmed && (failure.may_have_applied() || failure.code == 429) => {
                // These may live in another cluster, whose outage must not stop a retreat in this one.
                if matches!(key.kind, Kind::VirtualService | Kind::DestinationRule) {
                    self.unknown.insert(key.clone(), format!("cannot read {key}: {failure}"));
                } else {
                    self.cut_short();
                }
                return;
            }
            Err(_) => {}
        }
        self.unconfirmed_writes.retain(|unconfirmed| unconfirmed != key);
        let has_moved = basis(effects.store, key) != *before;
        let Some(Performed { request, reason, result: Err(failure), .. }) = self.performed.last() else { return };
        if request.key != *key {
            return;
        }
        if has_moved {
            // Not a refusal: the write was decided on an old state, or took place after all. Decide again at once.
            self.performed.pop();
            // Only a pass that starts over reads again: if every change did that, a busy object would never be decided.
            // A timeout has taken long enough to outdate them too.
            if self.finish.is_some() && std::mem::take(&mut self.has_stale_reads) || is_unconfirmed {
                self.performed.retain(|performed| !performed.request.is_read());
            }
            (self.finish, self.has_failed, self.is_overtaken) = (None, false, true);
        } else if !is_unconfirmed {
            effects.out.push_back(self.log(true, format!("cannot {reason}: {failure}")));
        }
    }

    pub fn log(&self, is_warning: bool, message: String) -> Output {
        Output::Log(Log { is_warning, object: self.key.clone(), message })
    }
}

/// Runs and Experiments have no status subresource. What is news in a status has an event.
fn is_status_write(request: &Request) -> bool {
    match &request.verb {
        Verb::PatchStatus(_) => true,
        Verb::MergePatch(changes) => changes["status"].is_object() && changes["spec"].is_null(),
        _ => false,
    }
}

fn is_cached_write(request: &Request) -> bool {
    !request.is_read() && request.key.kind != Kind::Pod
}

pub fn overlay(key: &Key, body: &str, effects: &mut Effects<'_>) {
    if let Ok(object) = Object::decode_after(key.kind, body, effects.store.get(key)) {
        let is_in_scope = Selector::of(key.kind, effects.instance_id).is_some_and(|it| it.includes(&object));
        effects.store.overlay(object, is_in_scope);
    }
}
