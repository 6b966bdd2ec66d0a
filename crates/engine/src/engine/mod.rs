mod outages;

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use tidegate_api::kind::{Key, Kind};
use tidegate_api::object::Object;
use tidegate_api::time::Time;
use tidegate_core::action::{Failure, Request};
use tidegate_core::plan::{Decision, Finish};
use tidegate_core::settings::Settings;
use tidegate_core::view::{Performed, View};

use self::outages::Outages;
use crate::answer::Answer;
use crate::calls::Calls;
use crate::election::{Candidacy, Election, News};
use crate::interest::{Interest, Topic};
use crate::io::{Activity, Feed, Input, Log, Now, Output, RequestId};
use crate::notes::Notes;
use crate::pass::{Effects, Next, Pass, overlay};
use crate::queue::Queue;
use crate::slots::{Class, Slots};
use crate::source::Round;
use crate::store::{Change, Decoded, Progress, Store};
use crate::timers::{Outcome, Timers};
use crate::watches::{Selector, WatchScope, is_anothers};

/// After this many failed passes in a row, one goes on despite a 429, so that the status says what holds it up.
const MOST_SILENT_RETRIES: u32 = 4;
/// A queue that has been longer gives its memory back.
const USUAL_OUTPUTS: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub settings: Settings,
    pub scope: WatchScope,
    /// Without one, this process acts at once.
    pub election: Option<Election>,
}

enum Requester {
    Pass(Key),
    Note(Key),
    Lease(Key),
}

#[derive(PartialEq)]
enum Life {
    Running,
    /// Awaiting the answers to what has been sent, and then to the Lease's release.
    Resigning,
    Stopped,
}

pub struct Engine {
    settings: Settings,
    scope: WatchScope,
    candidate: Option<Candidacy>,
    store: Store,
    interest: Interest,
    /// Those of single objects, by the topic of each.
    named_feeds: BTreeMap<Topic, Feed>,
    queue: Queue,
    /// Queued by their timers, so most only have a measurement to start.
    due_runs: VecDeque<Key>,
    timers: Timers,
    slots: Slots,
    outages: Outages,
    calls: Calls,
    notes: Notes,
    reports_activity: bool,
    passes: BTreeMap<Key, Pass>,
    /// Passes whose request has been answered.
    resumable: VecDeque<Key>,
    /// Left unsettled by a key's last pass.
    unconfirmed_writes: BTreeMap<Key, Vec<Key>>,
    requests: BTreeMap<RequestId, Requester>,
    requests_sent: u64,
    latest: Time,
    life: Life,
    out: VecDeque<Output>,
}

impl Engine {
    pub fn new(Config { settings, scope, election }: Config) -> Self {
        let mut engine = Self {
            candidate: election.map(|election| Candidacy::new(election, &settings.instance_id, scope.shard)),
            store: Store::new(!scope.namespaces.is_empty(), settings.jobs.namespace.clone()),
            settings,
            scope,
            interest: Interest::default(),
            named_feeds: BTreeMap::new(),
            queue: Queue::default(),
            due_runs: VecDeque::new(),
            timers: Timers::default(),
            slots: Slots::default(),
            outages: Outages::default(),
            calls: Calls::default(),
            notes: Notes::default(),
            reports_activity: false,
            passes: BTreeMap::new(),
            resumable: VecDeque::new(),
            unconfirmed_writes: BTreeMap::new(),
            requests: BTreeMap::new(),
            requests_sent: 0,
            latest: Time::default(),
            life: Life::Running,
            out: VecDeque::new(),
        };
        engine.scope.first_feeds(&engine.store).into_iter().for_each(|feed| engine.watch(feed));
        engine
    }

    pub fn report_activity(&mut self) {
        self.reports_activity = true;
    }

    /// The input for an object that a watch reports as added or modified.
    pub fn decode_change(&self, kind: Kind, json: &str) -> Result<Input, serde_json::Error> {
        Ok(match self.store.decode(kind, json, |namespace| self.keeps(kind, namespace))? {
            Decoded::Known(key, version) => Input::Confirmed(key, version),
            Decoded::New(object) => Input::Changed(object),
        })
    }

    pub fn handle(&mut self, input: Input, now: Now) {
        match input {
            // What the old watches had already reported.
            _ if self.outages.is_replacing_watches && input.is_from_a_watch() => {}
            Input::ListStarted(feed) => self.store.list_started(&feed),
            Input::Listed(object) | Input::Changed(object)
                if !self.keeps(object.kind, &object.metadata().namespace) => {}
            Input::Listed(object) => self.store.listed(object),
            Input::ListEnded(feed, version) => {
                self.outages.interrupted.remove(&feed);
                self.change_watch(|store| store.list_ended(&feed, version));
            }
            Input::WatchFailed(feed, problem) => self.watch_failed(&feed, problem),
            Input::NotInstalled(feed) => {
                self.outages.interrupted.remove(&feed);
                self.change_watch(|store| store.not_installed(&feed));
            }
            Input::Continuity(feed, continuity) => self.follow_continuity(feed, continuity, now),
            Input::Changed(object) => self.store.changed(object),
            Input::Confirmed(key, version) => self.store.advance_horizon(&key, version),
            Input::Deleted(object) => self.store.deleted(&object),
            Input::Response(id, result) => return self.answered(id, result.and_then(Answer::read), now),
            Input::Reply(id, answer) => {
                self.calls.replied(id, answer, now.wall).into_iter().for_each(|caller| self.wake(&caller, None));
            }
            Input::Annotate(note) if self.is_leader() && self.may_be_decided_on(&note.object) => self.notes.add(note),
            Input::Annotate(_) => {}
            Input::Congested(is_congested) => self.slots.is_congested = is_congested,
            Input::Review(key) => match key {
                Some(key) => self.wake(&key, None),
                None => self.wake_all(""),
            },
            Input::Resign if self.life == Life::Running => self.life = Life::Resigning,
            Input::Resign => {}
        }
        if self.store.is_contradicted {
            self.start_over(outages::REWOUND, now);
        }
        self.spread_changes(None);
    }

    /// The next thing to do. Decisions are made in here, so call it until it returns `None`.
    pub fn poll(&mut self, now: Now) -> Option<Output> {
        self.outages.is_replacing_watches = false;
        self.campaign(now);
        self.fire_timers(now.wall);
        self.slots.advance_to(now.steady);
        self.send_notes();
        if self.out.is_empty() {
            self.out.shrink_to(USUAL_OUTPUTS);
        }
        while self.out.is_empty() && self.may_act() {
            let key = self.resumable.pop_front().or_else(|| self.start_pass(now))?;
            self.drive(key, now);
        }
        self.out.pop_front()
    }

    /// How soon `poll` is due if no input comes.
    pub fn next_tick(&self, now: Now) -> Option<Duration> {
        let campaign = self.candidate.as_ref().and_then(Candidacy::next_tick);
        let steady = campaign.into_iter().chain(self.slots.next_free()).map(|due| due.since(now.steady));
        let timer = self.timers.next().map(|due| due.since(now.wall));
        steady.chain(timer).min().filter(|_| self.life != Life::Stopped)
    }

    /// Whether every namespace can be decided on.
    pub fn is_synced(&self) -> bool {
        self.scope.parts().all(|namespace| self.scope.is_synced(&self.store, namespace))
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.passes.is_empty()
    }

    /// After `poll`: whether objects wait for a slot.
    pub fn has_backlog(&self) -> bool {
        !self.queue.is_empty() && !self.passes.is_empty()
    }

    /// How many objects wait for a slot.
    pub fn queue_length(&self) -> usize {
        self.queue.len()
    }

    /// A process that takes part in no election leads at once.
    pub fn is_leader(&self) -> bool {
        self.life != Life::Stopped && self.candidate.as_ref().is_none_or(Candidacy::is_leader)
    }

    /// A request that has not left by this time of the steady clock must not be sent.
    pub fn send_deadline(&self) -> Option<Time> {
        self.candidate.as_ref()?.deadline()
    }

    /// Those of this instance.
    pub fn objects(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        self.store.of_kind(kind).filter(|object| !is_anothers(object, &self.settings.instance_id))
    }

    pub fn has_any(&self, kind: Kind, namespace: &str) -> bool {
        self.store.has_any(kind, namespace)
    }

    /// False for an optional kind that has no CRD.
    pub fn is_installed(&self, kind: Kind) -> bool {
        self.store.is_installed(kind)
    }

    pub fn object(&self, key: &Key) -> Option<&Object> {
        self.store.get(key)
    }

    /// Lets `read` see what a decision on this object would.
    pub fn view<T>(&self, key: &Key, now: Time, read: impl FnOnce(View<'_>) -> T) -> T {
        let unknown = BTreeMap::new();
        read(View { source: &self.round(key, &[], &unknown), settings: &self.settings, now })
    }

    /// The object whose decision asked for an unanswered request, and what for.
    pub fn purpose(&self, id: RequestId) -> Option<(&Key, &str)> {
        let Requester::Pass(key) = self.requests.get(&id)? else { return None };
        Some((key, self.passes.get(key)?.reason()?))
    }

    pub fn may_act(&self) -> bool {
        let is_synced = |namespace| self.scope.is_synced(&self.store, namespace);
        let is_in_doubt =
            !self.outages.interrupted.is_empty() || self.candidate.as_ref().is_some_and(Candidacy::is_in_doubt);
        self.life == Life::Running && self.is_leader() && !is_in_doubt && self.scope.parts().any(is_synced)
    }

    pub fn scope(&self) -> &WatchScope {
        &self.scope
    }

    fn keeps(&self, kind: Kind, namespace: &str) -> bool {
        self.scope.keeps(kind, namespace, self.settings.jobs.namespace.as_deref())
    }

    fn watch(&mut self, feed: Feed) {
        if self.store.begin_watch(&feed) {
            self.named_feeds.extend((!feed.name.is_empty()).then(|| (Topic::object(&feed.key()), feed.clone())));
            self.list(feed);
        }
    }

    fn unwatch(&mut self, feed: Feed) {
        self.store.end_watch(&feed.key());
        self.out.push_back(Output::Unwatch(feed));
    }

    fn list(&mut self, feed: Feed) {
        let label_selector = Selector::of(feed.kind, &self.settings.instance_id).and_then(|it| it.label_selector());
        self.out.push_back(Output::Watch { feed, label_selector });
    }

    /// A namespace that cannot be read holds up no other. Its objects leave the queue, and come back here.
    fn change_watch(&mut self, change: impl FnOnce(&mut Store)) {
        let unsynced = self.scope.parts().filter(|part| !self.scope.is_synced(&self.store, part));
        let unsynced: Vec<String> = unsynced.map(str::to_owned).collect();
        change(&mut self.store);
        for part in unsynced {
            if self.scope.is_synced(&self.store, &part) {
                self.wake_all(&part);
            }
        }
    }

    /// An empty namespace means all.
    fn wake_all(&mut self, namespace: &str) {
        let keys: Vec<Key> = self.store.keys(namespace).filter(|key| self.is_decided_on(key)).collect();
        keys.iter().for_each(|key| self.wake_with_releases(key, None));
    }

    /// A Release is decided on before it exists.
    fn wake_with_releases(&mut self, key: &Key, author: Option<&Key>) {
        self.wake(key, author);
        let releases: Vec<Key> = self.store.get(key).into_iter().flat_map(tidegate_core::releases_of).collect();
        releases.iter().for_each(|release| self.wake(release, author));
    }

    fn send(&mut self, requester: Requester, request: Request) {
        self.requests_sent += 1;
        let id = RequestId(self.requests_sent);
        self.requests.insert(id, requester);
        self.out.push_back(Output::Request(id, request));
    }

    /// After a resignation no pass goes on, so none is waited for.
    fn send_notes(&mut self) {
        let is_running = self.life == Life::Running;
        while self.is_leader()
            && let Some(request) = self.notes.next(|key| is_running && self.passes.contains_key(key))
        {
            self.send(Requester::Note(request.key.clone()), request);
        }
    }

    fn note_answered(&mut self, id: RequestId, key: Key, result: Result<Answer, Failure>) {
        self.notes.answered(&key);
        let mut effects =
            Effects { store: &mut self.store, instance_id: &self.settings.instance_id, out: &mut self.out };
        match result {
            Ok(answer) if id.0 > self.outages.last_void_request => overlay(&key, &answer.body, &mut effects),
            Ok(_) => {}
            Err(failure) if failure.is_not_found() => {}
            Err(failure) => {
                let message = format!("cannot annotate it: {failure}");
                self.out.push_back(Output::Log(Log { is_warning: true, object: key, message }));
            }
        }
        self.spread_changes(None);
    }

    fn report(&mut self, key: &Key, activity: Activity) {
        if self.reports_activity {
            self.out.push_back(Output::Activity(key.clone(), activity));
        }
    }

    fn campaign(&mut self, now: Now) {
        if self.life == Life::Stopped {
            return;
        }
        if self.life == Life::Resigning && self.resign() {
            return self.stop(Output::Resigned);
        }
        let Some(candidate) = &mut self.candidate else { return };
        if candidate.has_lost(now) {
            self.stop(if self.life == Life::Resigning { Output::Resigned } else { Output::LeadershipLost });
        } else if let Some(request) = candidate.next_request(now) {
            self.send(Requester::Lease(request.key.clone()), request);
        }
    }

    /// Returns whether that is done. The Lease goes last, so that no write of ours lands in the next leader's term.
    fn resign(&mut self) -> bool {
        let has_notes = self.is_leader() && !self.notes.is_empty();
        if has_notes || self.requests.values().any(|requester| matches!(requester, Requester::Pass(_))) {
            return false;
        }
        let is_sure =
            self.unconfirmed_writes.is_empty() && self.passes.values().all(|pass| pass.unconfirmed_writes.is_empty());
        let progress = || if is_sure { self.store.progress() } else { Progress::new() };
        self.candidate.as_mut().is_none_or(|candidate| candidate.resign(progress))
    }

    fn stop(&mut self, last: Output) {
        self.life = Life::Stopped;
        self.out.retain(|output| !matches!(output, Output::Request(..) | Output::StartCall(..)));
        self.out.push_back(last);
    }

    /// To a decision the last leader's writes are our own, so the cache must have them first.
    fn take_office(&mut self, lease: Key, progress: &Progress) {
        let behind = self.store.catch_up_with(progress);
        let cache = if behind.is_empty() { "the cache is current" } else { "listing what may have changed" };
        let message = format!("became the leader; {cache}");
        self.out.push_back(Output::Log(Log { is_warning: false, object: lease, message }));
        behind.into_iter().for_each(|feed| self.list(feed));
        self.wake_all("");
    }

    fn fire_timers(&mut self, now: Time) {
        // After the clock is set back, a retry would otherwise wait out the jump.
        let is_set_back = now.plus_seconds(1) < std::mem::replace(&mut self.latest, now);
        let due_by = if is_set_back { Time::from_millis(i64::MAX) } else { now };
        while let Some((due, key)) = self.timers.pop_due_by(due_by) {
            self.report(&key, Activity::Due(due));
            self.wake(&key, None);
            if key.kind == Kind::AnalysisRun {
                self.due_runs.push_back(key);
            }
        }
    }

    fn answered(&mut self, id: RequestId, result: Result<Answer, Failure>, now: Now) {
        match self.requests.remove(&id) {
            Some(Requester::Pass(key)) => self.pass_answered(key, result, now),
            Some(Requester::Note(key)) => self.note_answered(id, key, result),
            Some(Requester::Lease(lease)) => {
                let Some(candidate) = &mut self.candidate else { return };
                match candidate.answered(&lease, result, now.steady) {
                    Some(News::Elected(progress)) => self.take_office(lease, &progress),
                    Some(News::Problem(log)) => self.out.push_back(Output::Log(log)),
                    Some(News::Rewound) => self.start_over(outages::REWOUND, now),
                    None => {}
                }
            }
            None => {}
        }
    }

    fn pass_answered(&mut self, key: Key, result: Result<Answer, Failure>, now: Now) {
        if self.passes.get(&key).zip(result.as_ref().ok()).is_some_and(|(pass, answer)| pass.is_contradicted_by(answer))
        {
            self.start_over(outages::REWOUND, now);
        }
        let Some(pass) = self.passes.get_mut(&key) else { return };
        if pass.is_writing() {
            self.outages.write_answered(&key, result.as_ref().err());
        }
        let instance_id = &self.settings.instance_id;
        pass.answered(result, &mut Effects { store: &mut self.store, instance_id, out: &mut self.out });
        self.spread_changes(Some(&key));
        self.resumable.push_back(key);
    }

    /// Wakes whoever read what has changed. `author` is the pass whose own write changed it.
    fn spread_changes(&mut self, author: Option<&Key>) {
        for change in self.store.take_changes() {
            let topic = match change {
                Change::Object(key) => {
                    self.calls.follow(&key, self.store.get(&key), &mut self.out);
                    if self.is_decided_on(&key) {
                        self.wake_with_releases(&key, author);
                    } else if self.interest.reads_only_itself(&key) {
                        self.wake(&key, author);
                    }
                    Topic::object(&key)
                }
                Change::Topic(topic) => topic,
            };
            for reader in self.interest.readers(topic).cloned().collect::<Vec<_>>() {
                self.wake(&reader, author);
            }
        }
    }

    pub fn is_decided_on(&self, key: &Key) -> bool {
        let is_ours = |object| self.scope.covers(object) && !is_anothers(object, &self.settings.instance_id);
        self.store.get(key).is_some_and(is_ours)
            || tidegate_core::is_on_record(key, |tag| !self.store.tagged(Kind::Rollout, &key.namespace, tag).is_empty())
    }

    /// While the cache is being filled, an object that it lacks may well exist.
    pub fn may_be_decided_on(&self, key: &Key) -> bool {
        self.is_decided_on(key) || !self.scope.is_synced(&self.store, &key.namespace)
    }

    /// A standby queues nothing, since all is woken when it takes office.
    fn wake(&mut self, key: &Key, author: Option<&Key>) {
        if !self.is_leader() {
            return;
        }
        let Some(pass) = self.passes.get_mut(key) else {
            let is_retreat = self.is_retreating(key);
            let class = if is_retreat { Class::Retreat } else { Class::Ordinary };
            if !self.timers.holds_back(key, is_retreat) && self.queue.push(key, class) {
                self.report(key, Activity::Queued);
            }
            return;
        };
        pass.is_outdated = true;
        if author != Some(key) {
            pass.disturb();
        }
    }

    fn is_retreating(&self, key: &Key) -> bool {
        self.store.get(key).is_some_and(|object| tidegate_core::is_retreating(object, |key| self.store.get(key)))
    }

    fn start_pass(&mut self, now: Now) -> Option<Key> {
        let key = self.next_with_a_slot(now.steady).or_else(|| self.next_that_needs_no_slot(now.wall))?;
        self.passes
            .insert(key.clone(), Pass::new(key.clone(), self.unconfirmed_writes.remove(&key).unwrap_or_default()));
        self.report(&key, Activity::Started);
        Some(key)
    }

    fn next_with_a_slot(&mut self, now: Time) -> Option<Key> {
        for class in [Class::Retreat, Class::Ordinary] {
            while self.slots.has_room(class)
                && let Some(key) =
                    self.queue.pop(class, |kind, namespace| self.slots.is_within_share(class, kind, namespace))
            {
                if self.scope.is_synced(&self.store, &key.namespace) {
                    self.slots.take(key.clone(), class, now);
                    return Some(key);
                }
            }
        }
        None
    }

    /// Slots bound requests, and starting a measurement takes none, so a busy API server does not make it late.
    fn next_that_needs_no_slot(&mut self, now: Time) -> Option<Key> {
        loop {
            let key = self.due_runs.pop_front()?;
            if self.queue.contains(&key) && self.sends_nothing(&key, now) {
                self.queue.remove(&key);
                return Some(key);
            }
        }
    }

    fn sends_nothing(&self, key: &Key, now: Time) -> bool {
        let decide = AssertUnwindSafe(|| self.view(key, now, |view| tidegate_core::decide(key, view)));
        self.scope.is_synced(&self.store, &key.namespace)
            && !self.unconfirmed_writes.contains_key(key)
            && matches!(catch_unwind(decide), Ok(Decision::Finish(Finish { last: None, .. })))
    }

    /// Takes a pass as far as its next request, or its end.
    fn drive(&mut self, key: Key, now: Now) {
        let Some(mut pass) = self.passes.remove(&key) else { return };
        // A retreat tries its other ways back, which may lead to a server that has room.
        if pass.retry_after.is_some() && self.timers.failures(&key) < MOST_SILENT_RETRIES && !self.is_retreating(&key) {
            pass.cut_short();
        }
        loop {
            match pass.next(&self.store) {
                Next::Send(request) => {
                    self.passes.insert(key.clone(), pass);
                    self.slots.request_sent(&key, now.steady);
                    return self.send(Requester::Pass(key), request);
                }
                Next::End => return self.end_pass(key, pass, now),
                Next::Decide => {
                    let unlisted = self.decide(&key, &mut pass, now.wall);
                    if !unlisted.is_empty() {
                        // The pass starts over once they have been listed.
                        self.report(&key, Activity::Postponed);
                        self.slots.release(&key, None, now.steady);
                        self.keep_unconfirmed_writes(key, pass.unconfirmed_writes);
                        return unlisted.into_iter().for_each(|feed| self.watch(feed));
                    }
                }
            }
        }
    }

    fn round<'a>(&'a self, key: &'a Key, performed: &'a [Performed], unknown: &'a BTreeMap<Key, String>) -> Round<'a> {
        let (topics, unlisted) = Default::default();
        Round { key, store: &self.store, calls: &self.calls, performed, unknown, topics, unlisted }
    }

    /// Runs one round. Returns the feeds that it needed in vain.
    fn decide(&mut self, key: &Key, pass: &mut Pass, now: Time) -> BTreeSet<Feed> {
        let round = self.round(key, &pass.performed, &pass.unknown);
        let view = View { source: &round, settings: &self.settings, now };
        let decision = match self.store.get(key) {
            Some(object) if is_anothers(object, &self.settings.instance_id) => Ok(Decision::Finish(Finish::default())),
            _ => catch_unwind(AssertUnwindSafe(|| tidegate_core::decide(key, view))),
        };
        let (mut topics, unlisted) = (round.topics.into_inner(), round.unlisted.into_inner());
        if !self.is_decided_on(key) {
            topics.clear();
        }
        for unread in self.interest.set(key, topics) {
            self.named_feeds.remove(&unread).into_iter().for_each(|feed| self.unwatch(feed));
        }
        match decision {
            Ok(mut decision) => {
                if let Decision::Finish(finish) = &mut decision {
                    self.timers.put_off(key, finish, now);
                }
                pass.decided(decision, &self.store, &mut self.out);
            }
            Err(panic) => {
                self.out.push_back(pass.log(true, format!("{}: {}", crate::io::PANICKED, panic_text(&*panic))));
                pass.cut_short();
            }
        }
        unlisted
    }

    fn end_pass(&mut self, key: Key, mut pass: Pass, now: Now) {
        let (needs_retry, is_incomplete) = (pass.needs_retry(), pass.is_incomplete());
        if matches!(key.kind, Kind::AnalysisRun | Kind::Experiment) && (pass.refusal().is_some() || !is_incomplete) {
            self.store.set_refusal(&key, pass.refusal().map(ToString::to_string));
            self.spread_changes(Some(&key));
        }
        let finish = pass.finish.take();
        self.report(&key, Activity::Ended { has_failed: needs_retry });
        self.slots.release(&key, pass.retry_after, now.steady);
        self.outages.pass_ended(&key, pass.has_trouble(), now.wall);
        let outcome = match pass.retry_after {
            Some(pause) => Outcome::Throttled { pause, is_retreat: self.is_retreating(&key) },
            None if needs_retry => Outcome::Failed,
            None => Outcome::Done,
        };
        self.timers.schedule(&key, finish.as_ref().and_then(|finish| finish.wake_at), outcome, now.wall);
        let is_over = finish.is_some();
        // A reply whose result was not recorded must not be dropped.
        if let Some(finish) = finish.filter(|_| !is_incomplete) {
            self.calls.set(&key, finish.calls, now.wall, &mut self.out);
        }
        if pass.is_outdated && is_over || pass.is_abandoned() {
            self.wake(&key, None);
        }
        self.keep_unconfirmed_writes(key, pass.unconfirmed_writes);
    }

    fn keep_unconfirmed_writes(&mut self, key: Key, unconfirmed_writes: Vec<Key>) {
        if !unconfirmed_writes.is_empty() {
            self.unconfirmed_writes.insert(key, unconfirmed_writes);
        }
    }
}

fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<&str>().copied();
    text.or_else(|| panic.downcast_ref::<String>().map(String::as_str)).unwrap_or("no message")
}
