use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};

use tidegate_api::kind::{Key, Kind};
use tidegate_api::object::Object;
use tidegate_api::time::Time;
use tidegate_core::settings::Settings;
use tidegate_core::step::{Failure, Request};
use tidegate_core::view::View;

use crate::calls::Calls;
use crate::election::{Candidate, Election};
use crate::interest::{Interest, Topic};
use crate::io::{Input, Output, RequestId};
use crate::pass::{Effects, Next, Pass};
use crate::queue::Queue;
use crate::source::Round;
use crate::store::{Store, WatchState};
use crate::watches::{EXPECTED, REQUIRED, Scope};

/// Passes under way at once, each with one request in flight. The second figure is kept free for retreats.
const MOST_PASSES: usize = 8;
const MOST_RETREATS: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub settings: Settings,
    /// Without one, this process acts at once.
    pub election: Option<Election>,
}

enum Requester {
    Pass(Key),
    Candidate,
}

pub struct Engine {
    settings: Settings,
    candidate: Option<Candidate>,
    store: Store,
    interest: Interest,
    queue: Queue,
    calls: Calls,
    passes: BTreeMap<Key, Pass>,
    /// Passes whose request has been answered.
    resumable: VecDeque<Key>,
    /// Left unsettled by a key's last pass.
    doubts: BTreeMap<Key, Vec<Key>>,
    requests: BTreeMap<RequestId, Requester>,
    requests_sent: u64,
    latest: Time,
    is_stopped: bool,
    out: VecDeque<Output>,
}

impl Engine {
    pub fn new(Config { settings, election }: Config) -> Self {
        let mut engine = Self {
            candidate: election.map(|election| Candidate::new(election, &settings.instance_id)),
            settings,
            store: Store::default(),
            interest: Interest::default(),
            queue: Queue::default(),
            calls: Calls::default(),
            passes: BTreeMap::new(),
            resumable: VecDeque::new(),
            doubts: BTreeMap::new(),
            requests: BTreeMap::new(),
            requests_sent: 0,
            latest: Time::default(),
            is_stopped: false,
            out: VecDeque::new(),
        };
        REQUIRED.into_iter().chain(EXPECTED).for_each(|kind| engine.watch(kind));
        engine
    }

    pub fn handle(&mut self, input: Input, now: Time) {
        match input {
            Input::ListStarted(kind) => self.store.list_started(kind),
            Input::Listed(object) => self.store.listed(object),
            Input::ListEnded(kind, version) => self.store.list_ended(kind, version),
            Input::WatchFailed(kind, problem) => self.store.watch_failed(kind, problem),
            Input::Changed(object) => self.store.changed(object),
            Input::Deleted(object) => self.store.deleted(&object),
            Input::Response(id, result) => return self.answered(id, result, now),
            Input::Reply(id, answer) => {
                self.calls.replied(id, answer, now).into_iter().for_each(|caller| self.wake(&caller, None));
            }
            Input::Tick => {}
        }
        self.spread_changes(None);
    }

    /// The next thing to do. Decisions are made in here, so call it until it returns `None`.
    pub fn poll(&mut self, now: Time) -> Option<Output> {
        self.campaign(now);
        self.fire_timers(now);
        while self.out.is_empty() && self.may_act() {
            let key = self.resumable.pop_front().or_else(|| self.start_pass())?;
            self.drive(key, now);
        }
        self.out.pop_front()
    }

    pub fn next_tick(&self) -> Option<Time> {
        let campaign = self.candidate.as_ref().and_then(Candidate::next_tick);
        campaign.into_iter().chain(self.queue.next_timer()).min().filter(|_| !self.is_stopped)
    }

    pub fn is_synced(&self) -> bool {
        let is_listed = |kind| self.store.watch_state(kind) == Some(&WatchState::Synced);
        let has_answered = |kind| self.store.watch_state(kind) != Some(&WatchState::Listing);
        REQUIRED.into_iter().all(is_listed) && EXPECTED.into_iter().all(has_answered)
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.passes.is_empty()
    }

    pub fn objects(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        self.store.of_kind(kind)
    }

    fn may_act(&self) -> bool {
        !self.is_stopped && self.candidate.as_ref().is_none_or(Candidate::is_leader) && self.is_synced()
    }

    fn watch(&mut self, kind: Kind) {
        if self.store.begin_watch(kind) {
            let label_selector = Scope::of(kind, &self.settings.instance_id).label_selector();
            self.out.push_back(Output::Watch { kind, label_selector });
        }
    }

    fn send(&mut self, requester: Requester, request: Request) {
        self.requests_sent += 1;
        let id = RequestId(self.requests_sent);
        self.requests.insert(id, requester);
        self.out.push_back(Output::Request(id, request));
    }

    fn campaign(&mut self, now: Time) {
        let Some(candidate) = self.candidate.as_mut().filter(|_| !self.is_stopped) else { return };
        if candidate.has_lost(now) {
            self.is_stopped = true;
            self.out.retain(|output| !matches!(output, Output::Request(..)));
            self.out.push_back(Output::LeadershipLost);
        } else if let Some(request) = candidate.next_request(now) {
            self.send(Requester::Candidate, request);
        }
    }

    fn fire_timers(&mut self, now: Time) {
        // After the clock is set back, a retry would otherwise wait out the jump.
        let is_set_back = now.plus_seconds(1) < std::mem::replace(&mut self.latest, now);
        let due_by = if is_set_back { Time::from_millis(i64::MAX) } else { now };
        while let Some(key) = self.queue.pop_timer_due_by(due_by) {
            self.wake(&key, None);
        }
    }

    fn answered(&mut self, id: RequestId, result: Result<String, Failure>, now: Time) {
        match self.requests.remove(&id) {
            Some(Requester::Pass(key)) => {
                let Some(pass) = self.passes.get_mut(&key) else { return };
                let instance_id = &self.settings.instance_id;
                pass.answered(result, &mut Effects { store: &mut self.store, instance_id, out: &mut self.out });
                self.spread_changes(Some(&key));
                self.resumable.push_back(key);
            }
            Some(Requester::Candidate) => {
                let log = self.candidate.as_mut().and_then(|candidate| candidate.answered(result, now));
                self.out.extend(log.map(Output::Log));
            }
            None => {}
        }
    }

    /// Wakes whoever read what has changed. `author` is the pass whose own write changed it.
    fn spread_changes(&mut self, author: Option<&Key>) {
        for topic in self.store.take_changes() {
            if let Topic::Object(key) = &topic
                && self.store.get(key).is_some_and(tidegate_core::needs_decisions)
            {
                self.wake(key, author);
            }
            for reader in self.interest.readers(&topic).to_vec() {
                self.wake(&reader, author);
            }
        }
    }

    fn wake(&mut self, key: &Key, author: Option<&Key>) {
        let Some(pass) = self.passes.get_mut(key) else {
            return self.queue.push(key, self.store.get(key).is_some_and(tidegate_core::is_retreating));
        };
        pass.is_outdated = true;
        if author != Some(key) {
            pass.disturb();
        }
    }

    fn start_pass(&mut self) -> Option<Key> {
        if self.passes.len() >= MOST_PASSES + MOST_RETREATS {
            return None;
        }
        let key = self.queue.pop(self.passes.len() >= MOST_PASSES)?;
        self.passes.insert(key.clone(), Pass::new(key.clone(), self.doubts.remove(&key).unwrap_or_default()));
        Some(key)
    }

    /// Takes a pass as far as its next request, or its end.
    fn drive(&mut self, key: Key, now: Time) {
        let Some(mut pass) = self.passes.remove(&key) else { return };
        loop {
            match pass.next(&self.store) {
                Next::Send(request) => {
                    self.passes.insert(key.clone(), pass);
                    return self.send(Requester::Pass(key), request);
                }
                Next::End => return self.end_pass(key, pass, now),
                Next::Decide => {
                    let unlisted = self.decide(&key, &mut pass, now);
                    if !unlisted.is_empty() {
                        // The pass starts over once they have been listed.
                        self.keep_doubts(key, pass.doubts);
                        return unlisted.into_iter().for_each(|kind| self.watch(kind));
                    }
                }
            }
        }
    }

    /// Runs one round. Returns the kinds that it needed in vain.
    fn decide(&mut self, key: &Key, pass: &mut Pass, now: Time) -> BTreeSet<Kind> {
        let round = Round {
            key,
            store: &self.store,
            calls: &self.calls,
            performed: &pass.performed,
            unknown: &pass.unknown,
            topics: Default::default(),
            unlisted: Default::default(),
        };
        let view = View { source: &round, settings: &self.settings, now };
        let decision = catch_unwind(AssertUnwindSafe(|| tidegate_core::decide(key, view)));
        let (mut topics, unlisted) = (round.topics.into_inner(), round.unlisted.into_inner());
        if !self.store.get(key).is_some_and(tidegate_core::needs_decisions) {
            topics.clear();
        }
        self.interest.set(key, topics);
        match decision {
            Ok(decision) => pass.decided(decision, &self.store),
            Err(panic) => {
                self.out.push_back(pass.log(true, format!("the pass panicked: {}", panic_text(&*panic))));
                pass.cut_short();
            }
        }
        unlisted
    }

    fn end_pass(&mut self, key: Key, mut pass: Pass, now: Time) {
        let (needs_retry, is_incomplete) = (pass.needs_retry(), pass.is_incomplete());
        let finish = pass.finish.take();
        self.queue.schedule(&key, finish.as_ref().and_then(|finish| finish.wake_at), needs_retry, now);
        let is_over = finish.is_some();
        // A reply whose result was not recorded must not be dropped.
        if let Some(finish) = finish.filter(|_| !is_incomplete) {
            self.calls.set(&key, finish.calls, now, &mut self.out);
        }
        if pass.is_outdated && is_over {
            self.wake(&key, None);
        }
        self.keep_doubts(key, pass.doubts);
    }

    fn keep_doubts(&mut self, key: Key, doubts: Vec<Key>) {
        if !doubts.is_empty() {
            self.doubts.insert(key, doubts);
        }
    }
}

fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<&str>().copied();
    text.or_else(|| panic.downcast_ref::<String>().map(String::as_str)).unwrap_or("no message")
}
