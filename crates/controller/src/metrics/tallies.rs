//! What is counted for each Rollout, AnalysisRun and Experiment: passes, events and notifications.

use std::collections::BTreeMap;

use tidegate_api::kind::{Key, Kind};

use super::age::Age;
use super::page::{Histogram, Page};
use super::updates::LastSeen;

const BOUNDS: &[f64] = &[0.01, 0.15, 0.25, 0.5, 1.0];
const KINDS: [(Kind, &str); 3] =
    [(Kind::Rollout, "rollout"), (Kind::AnalysisRun, "analysis_run"), (Kind::Experiment, "experiment")];

/// By reason, and whether it is a warning.
#[derive(Default)]
pub struct ByEvent(Vec<(Box<str>, bool, u64)>);

impl ByEvent {
    pub fn count(&mut self, reason: &str, is_warning: bool) {
        match self.0.iter_mut().find(|entry| (&*entry.0, entry.1) == (reason, is_warning)) {
            Some(entry) => entry.2 += 1,
            None => {
                self.0.reserve_exact(1);
                self.0.push((reason.into(), is_warning, 1));
            }
        }
    }
}

pub struct Tally {
    pub passes: Histogram,
    pub failures: u64,
    pub events: ByEvent,
    pub sent: ByEvent,
    pub unsent: ByEvent,
    pub attempts: Option<Box<Histogram>>,
    pub last_seen: Option<LastSeen>,
}

impl Default for Tally {
    fn default() -> Self {
        let (passes, (events, sent, unsent)) = (Histogram::new(BOUNDS), Default::default());
        Self { passes, failures: 0, events, sent, unsent, attempts: None, last_seen: None }
    }
}

impl Tally {
    pub fn is_kept_for(kind: Kind) -> bool {
        KINDS.iter().any(|(each, _)| *each == kind)
    }

    pub fn attempts(&mut self) -> &mut Histogram {
        self.attempts.get_or_insert_with(|| Histogram::new(BOUNDS).into())
    }
}

/// The age is kept beside each, so that a sweep need not fetch them.
#[derive(Default)]
pub struct Tallies(BTreeMap<Key, (Age, Box<Tally>)>);

impl Tallies {
    pub fn of(&mut self, key: &Key) -> &mut Tally {
        let (age, tally) = self.0.entry(key.clone()).or_default();
        *age = Age::default();
        tally
    }

    pub fn has(&self, key: &Key) -> bool {
        self.0.contains_key(key)
    }

    /// Any of the objects may have gone.
    pub fn doubt_all(&mut self) {
        self.0.values_mut().for_each(|(age, _)| *age = Age::default());
    }

    /// `number` counts the sweeps.
    pub fn sweep(&mut self, number: usize, exists: impl Fn(&Key) -> bool) {
        let mut turn = number;
        self.0.retain(|key, (age, _)| {
            age.grow();
            turn += 1;
            !age.is_due(turn) || exists(key)
        });
    }
}

fn identity(key: &Key) -> [(&str, &str); 2] {
    [("name", &key.name), ("namespace", &key.namespace)]
}

pub fn render(page: &mut Page, tallies: &Tallies) {
    let of = |kind: Kind| tallies.0.iter().filter(move |(key, _)| key.kind == kind).map(|(key, it)| (key, &*it.1));
    for (kind, prefix) in KINDS {
        page.family("histogram", &format!("{prefix}_reconcile"), "Seconds that a pass took.");
        of(kind).for_each(|(key, tally)| page.histogram(&identity(key), &tally.passes));
        page.family("counter", &format!("{prefix}_reconcile_error"), "Passes that failed.");
        of(kind).filter(|it| it.1.failures > 0).for_each(|(key, tally)| page.sample(&identity(key), tally.failures));
    }
    type Counts = fn(&Tally) -> &ByEvent;
    let counters: [(&str, &str, Counts); 3] = [
        ("rollout_events_total", "Events of a Rollout.", |tally| &tally.events),
        ("notification_send_success", "Notifications that were delivered.", |tally| &tally.sent),
        ("notification_send_error", "Attempts at a notification that failed.", |tally| &tally.unsent),
    ];
    for (name, help, counts) in counters {
        page.family("counter", name, help);
        for (key, tally) in of(Kind::Rollout) {
            for (reason, is_warning, count) in &counts(tally).0 {
                let event = [("reason", &**reason), ("type", if *is_warning { "Warning" } else { "Normal" })];
                page.sample(&[identity(key), event].concat(), count);
            }
        }
    }
    page.family("histogram", "notification_send", "Seconds that an attempt at a notification took.");
    for (key, attempts) in of(Kind::Rollout).filter_map(|(key, tally)| Some((key, tally.attempts.as_ref()?))) {
        page.histogram(&identity(key), attempts);
    }
}
