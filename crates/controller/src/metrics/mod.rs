//! `/metrics`. What describes an object is read from the engine's cache at each scrape; the rest is counted here.

mod age;
mod analyses;
mod health;
mod page;
mod process;
mod queues;
mod requests;
mod rollouts;
mod tallies;
mod updates;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use tidegate_api::analysis::{AnalysisRun, AnalysisTemplate};
use tidegate_api::kind::{Key, Kind};
use tidegate_api::object::{Object, Typed};
use tidegate_api::rollout::Rollout;
use tidegate_api::time::Time;
use tidegate_cluster::{ApiPath, Inspector, Method, Observation};
use tidegate_engine::Engine;
use tidegate_engine::io::Activity;
use tidegate_notify::{Loss, Occasion};

use self::page::{Histogram, Page};
use self::queues::Queues;
use self::requests::Requests;
use self::tallies::{Tallies, Tally};
use self::updates::{LastSeen, Updates};

/// A deleted object's counters go at the second sweep that misses it, so that a scrape sees their last values.
const SWEEP: Duration = Duration::from_secs(32);
const LOSSES: [(Loss, &str); 4] =
    [(Loss::Invalid, "invalid"), (Loss::Refused, "refused"), (Loss::Expired, "expired"), (Loss::Overflow, "overflow")];

/// Cheap to clone; clones share their counts.
#[derive(Clone, Default)]
pub struct Metrics(Arc<Mutex<Counts>>);

struct Counts {
    started: Time,
    sweeps: usize,
    /// Since the last sweep.
    has_listed: bool,
    tallies: Tallies,
    queues: Queues,
    requests: Requests,
    updates: Updates,
    due: BTreeMap<Key, Time>,
    lateness: Histogram,
    losses: [u64; 4],
    queued_notifications: usize,
}

impl Default for Counts {
    fn default() -> Self {
        Self {
            started: now(),
            sweeps: 0,
            has_listed: false,
            tallies: Tallies::default(),
            queues: Queues::default(),
            requests: Requests::default(),
            updates: Updates::default(),
            due: BTreeMap::new(),
            lateness: Histogram::new(updates::REACTION),
            losses: [0; 4],
            queued_notifications: 0,
        }
    }
}

fn now() -> Time {
    SystemTime::now().into()
}

fn all<T: Typed>(engine: &Engine, kind: Kind) -> Vec<&T> {
    engine.objects(kind).filter_map(Object::typed).collect()
}

fn exists(engine: &Engine, key: &Key) -> bool {
    if Tally::is_kept_for(key.kind) { engine.may_be_decided_on(key) } else { engine.object(key).is_some() }
}

fn is_in_use(engine: &Engine, namespace: &str) -> bool {
    [Kind::Rollout, Kind::AnalysisRun, Kind::Experiment].into_iter().any(|kind| engine.has_any(kind, namespace))
}

impl Metrics {
    fn lock(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn observe(&self, engine: &Engine, observation: Observation<'_>) {
        match observation {
            Observation::Event(key, event) if key.kind == Kind::Rollout => {
                let mut counts = self.lock();
                let tally = counts.tallies.of(key);
                tally.events.count(&event.reason, event.is_warning);
                // Queries expect the series of any Rollout that has had an event.
                tally.attempts();
            }
            Observation::Activity(key, activity, at) => self.lock().follow(engine, key, activity, at),
            Observation::Deleted(object) => self.lock().requests.deleted(&object.key()),
            Observation::Listed => self.lock().has_listed = true,
            Observation::Event(..) => {}
        }
    }

    pub fn request_counter(&self) -> impl Fn(&Method, &ApiPath, u16) + use<> {
        let metrics = self.clone();
        move |method, path, status| {
            requests::labels(method, path, status)
                .into_iter()
                .for_each(|labels| metrics.lock().requests.count(&labels));
        }
    }

    pub fn count_attempt(&self, occasion: &Occasion, took: Option<Duration>, is_sent: bool) {
        let mut counts = self.lock();
        let tally = counts.tallies.of(&occasion.rollout);
        took.into_iter().for_each(|took| tally.attempts().observe(took.as_secs_f64()));
        let outcomes = if is_sent { &mut tally.sent } else { &mut tally.unsent };
        outcomes.count(&occasion.reason, occasion.is_warning);
    }

    pub fn count_loss(&self, loss: Loss) {
        self.lock().losses.iter_mut().zip(LOSSES).for_each(|(count, (each, _))| *count += u64::from(each == loss));
    }

    pub fn set_queued_notifications(&self, count: usize) {
        self.lock().queued_notifications = count;
    }

    pub async fn sweep_forever(self, inspector: Inspector) {
        loop {
            tokio::time::sleep(SWEEP).await;
            let metrics = self.clone();
            inspector.read(move |it| metrics.lock().sweep(|key| exists(it, key), |name| is_in_use(it, name))).await;
        }
    }

    /// `None` once the engine has stopped.
    pub async fn render(&self, inspector: &Inspector) -> Option<String> {
        let mut page = inspector.read(describe).await?;
        let started = self.lock().render(&mut page);
        process::render(&mut page, started);
        Some(page.text)
    }
}

fn describe(engine: &Engine) -> Page {
    let mut page = Page::default();
    rollouts::render(&mut page, &all(engine, Kind::Rollout), now());
    analyses::render_runs(&mut page, &all(engine, Kind::AnalysisRun));
    let templates =
        [Kind::AnalysisTemplate, Kind::ClusterAnalysisTemplate].map(|kind| all::<AnalysisTemplate>(engine, kind));
    analyses::render_templates(&mut page, &templates.concat());
    analyses::render_experiments(&mut page, &all(engine, Kind::Experiment));
    health::render(&mut page, engine);
    page
}

impl Counts {
    fn follow(&mut self, engine: &Engine, key: &Key, activity: Activity, at: Instant) {
        let ended = self.queues.follow(key, activity, at);
        let object = engine.object(key);
        let rollout = object.and_then(Object::typed::<Rollout>);
        // Most runs are history, and are only looked at when the process starts.
        let is_over = object.and_then(Object::typed::<AnalysisRun>).is_some_and(|run| run.status.phase.is_finished());
        match (activity, ended) {
            (Activity::Due(time), _) => {
                self.due.insert(key.clone(), time);
            }
            _ if !Tally::is_kept_for(key.kind) || (is_over || object.is_none()) && !self.tallies.has(key) => {
                self.due.remove(key);
            }
            (Activity::Started, _) => {
                self.due.remove(key).into_iter().for_each(|due| self.lateness.observe(now().since(due).as_secs_f64()));
                let tally = self.tallies.of(key);
                tally.last_seen =
                    rollout.map(|rollout| tally.last_seen.take().unwrap_or_else(|| LastSeen::new(rollout)));
            }
            (Activity::Ended { has_failed }, Some((queued, started))) => {
                let tally = self.tallies.of(key);
                tally.passes.observe(started.elapsed().as_secs_f64());
                tally.failures += u64::from(has_failed);
                if let Some((last_seen, rollout)) = tally.last_seen.as_mut().zip(rollout) {
                    self.updates.follow(last_seen, rollout, queued, now());
                }
            }
            _ => {}
        }
    }

    fn sweep(&mut self, exists: impl Fn(&Key) -> bool, is_in_use: impl Fn(&str) -> bool) {
        self.sweeps += 1;
        if std::mem::take(&mut self.has_listed) {
            self.tallies.doubt_all();
            self.requests.doubt_all();
        }
        self.tallies.sweep(self.sweeps, &exists);
        self.requests.sweep(self.sweeps, exists, is_in_use);
    }

    /// Returns when the process started.
    fn render(&self, page: &mut Page) -> Time {
        tallies::render(page, &self.tallies);
        self.queues.render(page);
        self.requests.render(page);
        self.updates.render(page);
        page.family("histogram", "tidegate_timer_lateness_seconds", "From when a timed action was due until its pass.");
        page.histogram(&[], &self.lateness);
        page.gauge("tidegate_notifications_queued", "Notifications that wait to be delivered.");
        page.sample(&[], self.queued_notifications);
        page.family("counter", "tidegate_notifications_dropped_total", "Notifications that were given up.");
        LOSSES.iter().zip(self.losses).for_each(|((_, reason), count)| page.sample(&[("reason", reason)], count));
        self.started
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_of_a_rollout_that_a_new_list_lacks_go_at_the_second_sweep() {
        let (metrics, rollout) = (Metrics::default(), Key::new(Kind::Rollout, "shop", "web"));
        metrics.request_counter()(&Method::PATCH, &ApiPath::object(&rollout).join("status"), 200);
        metrics.count_attempt(
            &Occasion { rollout, uid: "u".into(), reason: "RolloutPaused".into(), is_warning: false },
            None,
            true,
        );
        let series_after_sweep = |exists: bool| {
            let mut page = Page::default();
            metrics.lock().sweep(|_| exists, |_| exists);
            metrics.lock().render(&mut page);
            [
                "notification_send_success{",
                r#"{kind="rollouts",name="web",namespace="shop",status_code="200",verb="Patch"} 1"#,
            ]
            .map(|series| page.text.contains(series))
        };
        assert_eq!([true, true, true].map(series_after_sweep), [[true; 2]; 3]);
        metrics.lock().has_listed = true;
        assert_eq!([false, false].map(series_after_sweep), [[true; 2], [false; 2]]);
    }
}
