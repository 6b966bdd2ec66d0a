//! The states of a simulated pod, as a kubelet would report them.

use std::net::Ipv4Addr;

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    PullFailed,
    Crashing,
    Running { address: Ipv4Addr, ready: bool },
    Ended(i32),
}

impl State {
    /// A strategic merge patch, which leaves the conditions of others alone.
    pub fn patch(self, pod: &Value) -> Value {
        let now = format!("{:.0}", jiff::Timestamp::now());
        let ended = |code, reason| json!({"terminated": {"exitCode": code, "reason": reason, "finishedAt": now}});
        let (phase, state) = match self {
            Self::PullFailed => ("Pending", json!({"waiting": {"reason": "ImagePullBackOff"}})),
            Self::Crashing => ("Running", json!({"waiting": {"reason": "CrashLoopBackOff"}})),
            Self::Running { .. } => ("Running", json!({"running": {"startedAt": now}})),
            Self::Ended(0) => ("Succeeded", ended(0, "Completed")),
            Self::Ended(code) => ("Failed", ended(code, "Error")),
        };
        let running = matches!(self, Self::Running { .. });
        let containers = pod["spec"]["containers"].as_array().into_iter().flatten().map(|container| {
            json!({
                "name": container["name"],
                "image": container["image"],
                "imageID": "",
                "ready": running,
                "restartCount": i32::from(self == Self::Crashing),
                "state": state,
            })
        });
        let condition = |name, holds| json!({"type": name, "status": if holds { "True" } else { "False" }, "lastTransitionTime": now});
        let ready = matches!(self, Self::Running { ready: true, .. });
        let mut status = json!({
            "phase": phase,
            "conditions": [condition("ContainersReady", running), condition("Ready", ready)],
            "containerStatuses": containers.collect::<Value>(),
        });
        if let Self::Running { address, .. } = self {
            status["podIP"] = address.to_string().into();
        }
        if pod["status"]["startTime"].is_null() {
            status["startTime"] = now.into();
        }
        json!({"metadata": {"uid": pod["metadata"]["uid"]}, "status": status})
    }
}

pub(super) fn readiness_gates_are_open(pod: &Value) -> bool {
    let gates = pod["spec"]["readinessGates"].as_array().into_iter().flatten();
    gates.filter_map(|gate| gate["conditionType"].as_str()).all(|gate| crate::api::condition_holds(pod, gate))
}
