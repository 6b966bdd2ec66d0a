//! Which conditions fire for a sighting, and for whom.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::SystemTime;

use tidegate_api::kind::{Key, Kind};
use tidegate_api::names::NOTIFIED;
use tidegate_core::step::Event;
use tidegate_expr::Environment;
use tokio::time::Instant;

use super::{Notifier, Report, Sighting};
use crate::config::Config;
use crate::ledger::{LONGEST_KEY, Ledger};
use crate::queue::{Delivery, Loss, Occasion};
use crate::subject::Subject;
use crate::subscriptions::Destination;
use crate::trigger::{self, Condition};

/// These say that an update is finished, so they wait until it is.
const FINAL: [&str; 2] = ["on-rollout-completed", "on-rollout-healthy"];

struct Fired {
    number: u64,
    namespace: String,
    trigger: String,
    destination: Destination,
    send: Vec<String>,
}

struct Judge<'a> {
    sighting: &'a Sighting,
    /// The trigger that the event fires.
    only: Option<String>,
    ledger: &'a mut Ledger,
    deliveries: &'a mut u64,
    fired: Vec<Fired>,
    /// Each with the namespace of the ConfigMap that it is about, or else about the Rollout.
    problems: Vec<(Option<String>, String)>,
    has_rearmed: bool,
}

struct Case<'a> {
    namespace: &'a str,
    config: &'a Config,
    trigger: &'a str,
    destinations: &'a BTreeSet<Destination>,
}

impl Notifier {
    pub(super) fn judge(&mut self, key: &Key, sighting: &Sighting, event: Option<&Event>) {
        let Some(followed) = self.rollouts.get_mut(key) else { return };
        let mut judge = Judge::new(sighting, event, &mut followed.ledger, &mut self.deliveries);
        judge.configs(&applying(&self.configs, &self.own_namespace, &key.namespace));
        let Judge { fired, problems, has_rearmed, .. } = judge;
        for (namespace, message) in problems {
            self.complain(namespace.as_ref().unwrap_or(&key.namespace), namespace.is_none().then_some(key), message);
        }
        if has_rearmed {
            self.record(key);
        }
        fired.into_iter().for_each(|fired| self.enqueue(key, &sighting.subject, event, fired));
    }

    pub fn has_templates_with_cause(&self) -> bool {
        self.configs.values().any(Config::has_templates_with_cause)
    }

    /// Whether observing it would send a template that names `cause`.
    pub fn would_tell_cause(&self, sighting: &Sighting) -> bool {
        let Sighting { metadata, event, .. } = sighting;
        let followed = self.rollouts.get(&metadata.key(Kind::Rollout)).filter(|it| it.uid == metadata.uid);
        let (mut ledger, mut deliveries) = (followed.map(|it| it.ledger.clone()).unwrap_or_default(), self.deliveries);
        ledger.read(metadata.annotation(NOTIFIED));
        let mut judge = Judge::new(sighting, event.as_ref(), &mut ledger, &mut deliveries);
        judge.configs(&applying(&self.configs, &self.own_namespace, &metadata.namespace));
        let tells =
            |it: &Fired| self.configs.get(&it.namespace).is_some_and(|own| own.tells_cause(&it.send, &it.destination));
        judge.fired.iter().any(tells)
    }

    fn enqueue(&mut self, key: &Key, subject: &Subject, event: Option<&Event>, fired: Fired) {
        let Fired { number, namespace, trigger, destination, send } = fired;
        let Some(letter) = self.configs.get(&namespace).map(|it| it.letter(&send, subject, &destination)) else {
            return;
        };
        let title = format!("{trigger} to {destination}");
        let (reason, is_warning) = event.map_or((trigger, false), |event| (event.reason.clone(), event.is_warning));
        let occasion = Occasion { rollout: key.clone(), reason, is_warning };
        let letter = match letter {
            Ok(letter) => Arc::new(letter),
            Err(problem) => {
                self.complain(&namespace, None, problem);
                return self.reports.push_back(Report::Dropped { occasion, title, loss: Loss::Invalid, cause: None });
            }
        };
        let lane = ((namespace.clone(), destination.service.clone()), key.clone());
        let (queued, failures) = (Instant::now(), 0);
        let delivery = Delivery { number, occasion: occasion.clone(), title: title.clone(), letter, queued, failures };
        match self.queue.push(&lane, delivery) {
            Ok(true) => self.start(lane),
            Ok(false) => {}
            Err(loss) => {
                self.release(key, number, None);
                self.complain(&namespace, None, format!("the queue of service {:?} is full", destination.service));
                self.reports.push_back(Report::Dropped { occasion, title, loss, cause: None });
            }
        }
    }
}

/// The controller's own, and that of the Rollout's namespace.
fn applying<'a>(configs: &'a BTreeMap<String, Config>, own: &'a str, namespace: &'a str) -> Vec<(&'a str, &'a Config)> {
    BTreeSet::from([own, namespace]).into_iter().filter_map(|it| Some((it, configs.get(it)?))).collect()
}

impl<'a> Judge<'a> {
    fn new(sighting: &'a Sighting, event: Option<&Event>, ledger: &'a mut Ledger, deliveries: &'a mut u64) -> Self {
        let only = event.map(|event| trigger::fired_by(&event.reason));
        Self { sighting, only, ledger, deliveries, fired: Vec::new(), problems: Vec::new(), has_rearmed: false }
    }

    fn configs(&mut self, all: &[(&str, &Config)]) {
        all.iter().for_each(|(namespace, config)| self.config(namespace, config, all));
    }

    /// With self-service, a subscription is meant for whichever of `all` has its trigger and its service.
    fn config(&mut self, namespace: &str, config: &Config, all: &[(&str, &Config)]) {
        let sighting = self.sighting;
        let environment = LazyCell::new(|| config.environment(&sighting.subject, SystemTime::now()));
        let mut problems = Vec::new();
        for (trigger, mut destinations) in config.subscriptions.of(&sighting.metadata, &mut problems) {
            let mut knowing = all.iter().map(|(_, config)| config).filter(|it| it.triggers.contains_key(&trigger));
            let serves = |config: &Config, to: &Destination| config.services.contains_key(&to.service);
            destinations.retain(|to| serves(config, to) || !knowing.clone().any(|other| serves(other, to)));
            if knowing.next().is_none() {
                problems.push(format!("it subscribes to trigger.{trigger}, which is missing or broken"));
            }
            let is_asked = self.only.as_ref().is_none_or(|only| *only == trigger);
            let case = Case { namespace, config, trigger: &trigger, destinations: &destinations };
            for condition in config.triggers.get(&trigger).into_iter().flatten().filter(|_| is_asked) {
                if (self.only.is_some() || !condition.when.is_empty())
                    && let Err(problem) = self.condition(&case, condition, &environment)
                {
                    let problem = config.mask(problem.lines().next().unwrap_or_default());
                    self.problems.push((Some(namespace.to_owned()), format!("trigger.{trigger}: {problem}")));
                }
            }
        }
        self.problems.extend(problems.into_iter().map(|problem| (None, problem)));
    }

    fn condition(&mut self, case: &Case<'_>, condition: &Condition, environment: &Environment) -> Result<(), String> {
        let Case { namespace, config, trigger, destinations } = case;
        let owner = if config.source.is_self_service { format!("{namespace}:") } else { String::new() };
        let key_of = |to: &Destination| format!("{owner}{trigger}:{}:{}:{}", condition.key, to.service, to.recipient);
        let is_event = self.only.is_some();
        match condition.holds(environment) {
            Some(Ok(true)) | None => {}
            Some(otherwise) => {
                destinations.iter().for_each(|to| self.has_rearmed |= self.ledger.rearm(&key_of(to)));
                return otherwise.map(drop);
            }
        }
        if FINAL.contains(trigger) && !self.sighting.is_healthy {
            return Ok(());
        }
        let period = condition.period(environment)?;
        for to in *destinations {
            let key = if period.is_empty() { key_of(to) } else { format!("{period}:{}", key_of(to)) };
            if key.len() > LONGEST_KEY {
                return Err(format!("its name, oncePer and recipient together exceed {LONGEST_KEY} bytes"));
            }
            // Each event is news, unless `oncePer` says otherwise. A state is news only when it begins.
            let is_due = self.ledger.is_due(&key);
            if !(is_due || is_event && period.is_empty()) {
                continue;
            }
            *self.deliveries += 1;
            if is_due && !(period.is_empty() && condition.when.is_empty()) {
                self.ledger.claim(&key, *self.deliveries);
            }
            self.fired.push(Fired {
                number: *self.deliveries,
                namespace: (*namespace).to_owned(),
                trigger: (*trigger).to_owned(),
                destination: to.clone(),
                send: condition.send.clone(),
            });
        }
        Ok(())
    }
}
