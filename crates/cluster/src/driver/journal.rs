//! The log of decisions: one line for each thing that is done, and one when a Rollout begins to wait.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use tidegate_api::in_place;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::rollout::Rollout;
use tidegate_api::summary::{ControllerRevision, ReplicaSet};
use tidegate_api::time::Time;
use tidegate_api::waiting::Waiting;
use tidegate_core::action::Event;
use tidegate_engine::Engine;
use tidegate_engine::io::Log;

#[derive(Default)]
pub struct Journal {
    /// A step that has succeeded. If an event announces it, the two share a line.
    step: Option<Log>,
    /// A digest of the wait that was last logged.
    waits: BTreeMap<Key, u64>,
}

#[derive(Default)]
struct Line<'a> {
    is_warning: bool,
    action: Option<&'a str>,
    reason: Option<String>,
    event_reason: Option<&'a str>,
    message: &'a str,
}

impl Journal {
    pub fn log(&mut self, engine: &Engine, entry: Log) {
        self.flush(engine);
        if entry.is_warning {
            let reason = motive(engine, &entry.object);
            Line { is_warning: true, reason, message: &entry.message, ..Line::default() }.write(&entry.object);
        } else {
            self.step = Some(entry);
        }
    }

    pub fn event(&mut self, engine: &Engine, object: &Key, event: &Event) {
        let step = self.step.take_if(|step| step.object == *object);
        self.flush(engine);
        let action = Some(step.as_ref().map_or("record its status", |step| &step.message));
        let (is_warning, event_reason) = (event.is_warning, Some(event.reason.as_str()));
        Line { is_warning, action, reason: motive(engine, object), event_reason, message: &event.message }
            .write(object);
    }

    pub fn flush(&mut self, engine: &Engine) {
        if let Some(Log { object, message, .. }) = self.step.take() {
            let action = engine.object(&object).map(|_| message.as_str());
            Line { action, reason: motive(engine, &object), message: &message, ..Line::default() }.write(&object);
        }
    }

    pub fn pass_ended(&mut self, engine: &Engine, key: &Key) {
        self.flush(engine);
        let Some((wait, _)) = rollout(engine, key).and_then(|rollout| Waiting::of(&rollout.status)) else {
            self.waits.remove(key);
            return;
        };
        let identity =
            BuildHasherDefault::<DefaultHasher>::new().hash_one((wait.reason.as_str(), wait.object, wait.step));
        if self.waits.insert(key.clone(), identity) != Some(identity) {
            let reason = Some(wait.reason.as_str().to_owned());
            Line { action: Some("wait"), reason, message: &wait.text, ..Line::default() }.write(key);
        }
    }
}

fn rollout<'a>(engine: &'a Engine, key: &Key) -> Option<&'a Rollout> {
    engine.object(key)?.typed()
}

/// That of the version in the status. A new revision's first writes come before the status has it.
fn target_revision(engine: &Engine, rollout: &Rollout) -> Option<i64> {
    let (hash, metadata) = (&rollout.status.current_pod_hash, &rollout.metadata);
    if let Some((_, workload)) = in_place::named_by(rollout) {
        let key = Key::new(Kind::ControllerRevision, &metadata.namespace, &format!("{workload}-{hash}"));
        return engine.object(&key)?.typed().map(ControllerRevision::revision);
    }
    engine.view(&metadata.key(Kind::Rollout), Time::default(), |view| {
        let sets = view.cached_controlled_by::<ReplicaSet>(Kind::ReplicaSet, metadata);
        sets.into_iter().find(|set| set.hash() == hash).map(ReplicaSet::revision)
    })
}

/// What a Rollout's actions serve just now.
fn motive(engine: &Engine, key: &Key) -> Option<String> {
    let rollout = rollout(engine, key)?;
    let (status, revision) = (&rollout.status, rollout.revision());
    let steps = rollout.spec.strategy.canary.as_ref().map_or(0, |canary| canary.steps.len());
    let step = status.current_step_index.and_then(|index| usize::try_from(index).ok()).filter(|index| *index < steps);
    Some(match step {
        _ if status.abort => format!("abort of revision {revision}"),
        _ if status.stable_rs.is_empty() => "first version".to_owned(),
        _ if target_revision(engine, rollout).is_some_and(|target| target != revision) => {
            format!("start of revision {revision}")
        }
        _ if status.stable_rs == status.current_pod_hash => format!("revision {revision} is stable"),
        _ if status.promote_full => format!("full promotion of revision {revision}"),
        Some(index) => format!("update to revision {revision}, step {} of {steps}", index + 1),
        None => format!("update to revision {revision}"),
    })
}

impl Line<'_> {
    fn write(self, object: &Key) {
        let Self { is_warning, action, reason, event_reason, message } = self;
        // Messages quote users' text, which must not forge a line of the log.
        let message = message.replace(char::is_control, " ");
        let (kind, namespace, name) = (object.kind.name(), object.namespace.as_str(), object.name.as_str());
        if is_warning {
            tracing::warn!(kind, namespace, name, action, reason, event_reason, "{message}");
        } else {
            tracing::info!(kind, namespace, name, action, reason, event_reason, "{message}");
        }
    }
}
