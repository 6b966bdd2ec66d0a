//! What one pass must tell the next, and Argo Rollouts' status has no field for. Its CRDs keep conditions, so it is one.

use tidegate_api::rollout::{RolloutCondition, RolloutStatus};
use tidegate_api::time::Time;
use tidegate_api::waiting::{MEMORY as CONDITION, Waiting};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Memory {
    /// The step index as we last wrote it. Any other is a user's doing.
    pub step: Option<i32>,
    /// The most pods that the target has had available, while the progress deadline runs.
    pub most_available: Option<i32>,
    /// It waits at zero replicas. That deadline starts over when it wakes.
    pub is_asleep: bool,
    pub shortage: Option<Shortage>,
    /// The step at which a rule holds it, while the index says another.
    pub held_at: Option<i32>,
    /// When the check failed that it is held for.
    pub failed_at: Option<Time>,
}

/// The canary has too few pods for its weight, or has less weight than its step for that reason.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shortage {
    pub pods: i32,
    /// Since when it has had just that many.
    pub since: Time,
    /// The most weight that it has had meanwhile.
    pub weight: i32,
}

impl Memory {
    pub fn of(status: &RolloutStatus) -> Self {
        let Some(condition) = status.condition(CONDITION) else {
            // Stored format 1 has it among the details of the wait.
            let Some((Waiting { step, most_available, .. }, _)) = Waiting::of(status) else { return Self::default() };
            return Self { step, most_available, ..Self::default() };
        };
        let value =
            |name: &str| condition.message.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        let number = |name| value(name)?.parse().ok();
        let shortage = number("canaryPods").zip(value("since").and_then(|since| since.parse().ok()));
        Self {
            step: number("step"),
            most_available: number("mostAvailable"),
            is_asleep: value("asleep").is_some(),
            shortage: shortage.map(|(pods, since)| Shortage { pods, since, weight: number("weight").unwrap_or(0) }),
            held_at: number("heldAt"),
            failed_at: value("failedAt").and_then(|time| time.parse().ok()),
        }
    }

    pub fn forget(status: &mut RolloutStatus) {
        status.conditions.retain(|condition| condition.type_ != CONDITION);
    }

    /// With its earlier times if it is unchanged, so it causes no write of its own.
    pub fn store(self, status: &mut RolloutStatus, now: Time) {
        let entries = [
            self.step.map(|step| format!("step={step}")),
            self.most_available.map(|most| format!("mostAvailable={most}")),
            self.is_asleep.then(|| "asleep=true".to_owned()),
            self.shortage.map(|it| format!("canaryPods={} since={} weight={}", it.pods, it.since, it.weight)),
            self.held_at.map(|step| format!("heldAt={step}")),
            self.failed_at.map(|time| format!("failedAt={time}")),
        ];
        let message = entries.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let same = status.condition(CONDITION).filter(|condition| condition.message == message);
        let since = same.map_or(now.stored(), |condition| condition.last_update_time);
        Self::forget(status);
        status.conditions.extend((!message.is_empty()).then(|| RolloutCondition {
            type_: CONDITION.to_owned(),
            status: "True".to_owned(),
            last_update_time: since,
            last_transition_time: since,
            reason: "Recorded".to_owned(),
            message,
            observed_generation: None,
        }));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn it_is_read_from_a_status_of_format_1_and_then_apart_from_the_wait() {
        let message = "1 of 2 pods [object=ReplicaSet/web-1 until=2026-01-01T00:10:01Z step=2 mostAvailable=1]";
        let waiting = json!({"type": "Waiting", "status": "True", "reason": "Pods", "message": message});
        let mut status: RolloutStatus = serde_json::from_value(json!({"conditions": [waiting]})).unwrap();
        assert_eq!(Memory::of(&status), Memory { step: Some(2), most_available: Some(1), ..Memory::default() });

        let shortage = Some(Shortage { pods: 1, since: Time::default(), weight: 20 });
        let memory = Memory {
            step: Some(3),
            most_available: Some(0),
            is_asleep: true,
            shortage,
            held_at: Some(1),
            failed_at: Some(Time::default()),
        };
        memory.store(&mut status, Time::default());
        assert_eq!(Memory::of(&status), memory);
    }
}
