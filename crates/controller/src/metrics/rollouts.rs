//! The series that describe Rollouts.

use tidegate_api::rollout::Rollout;
use tidegate_api::time::Time;
use tidegate_api::waiting::{Reason, Waiting};

use super::page::Page;

type Count = fn(&Rollout) -> i32;

const REPLICAS: [(&str, &str, Count); 4] = [
    ("available", "Pods that are available.", |rollout| rollout.status.available_replicas),
    ("desired", "Pods that the spec asks for.", |rollout| rollout.desired_replicas()),
    ("unavailable", "Pods that exist and are not available.", |rollout| {
        rollout.status.replicas.saturating_sub(rollout.status.available_replicas)
    }),
    ("updated", "Pods of the version that the spec asks for.", |rollout| rollout.status.updated_replicas),
];

/// `InvalidSpec` has no series in `rollout_phase`.
const PHASES: [&str; 6] = ["Abort", "Completed", "Error", "Paused", "Progressing", "Timeout"];

pub fn render(page: &mut Page, rollouts: &[&Rollout], now: Time) {
    page.gauge("rollout_info", "One series per Rollout, with its strategy, router and phase.");
    for rollout in rollouts {
        let labels = [("phase", phase(rollout)), ("strategy", strategy(rollout)), ("traffic_router", router(rollout))];
        page.of(&rollout.metadata, &labels, 1);
    }
    for (name, help, count) in REPLICAS {
        page.gauge(&format!("rollout_info_replicas_{name}"), help);
        rollouts.iter().for_each(|rollout| page.of(&rollout.metadata, &[], count(rollout)));
    }
    page.gauge("rollout_phase", "1 for the phase that a Rollout is in. Prefer rollout_info.");
    for rollout in rollouts {
        for each in PHASES {
            page.of(
                &rollout.metadata,
                &[("phase", each), ("strategy", strategy(rollout))],
                u8::from(each == phase(rollout)),
            );
        }
    }
    render_progress(page, rollouts, now);
}

fn render_progress(page: &mut Page, rollouts: &[&Rollout], now: Time) {
    page.gauge(
        "tidegate_rollout_canary_traffic_ratio",
        "The canary's weight, or without a router its share of the pods.",
    );
    for (rollout, share) in rollouts.iter().filter_map(|rollout| Some((rollout, rollout.canary_share()?))) {
        page.of(&rollout.metadata, &[], share);
    }
    page.gauge("tidegate_rollout_retreating", "1 until an aborted update's stable version has all traffic and pods.");
    for rollout in rollouts.iter().filter(|rollout| rollout.status.abort) {
        let is_done = rollout.has_retreated() && rollout.status.available_replicas >= rollout.desired_replicas();
        page.of(&rollout.metadata, &[], u8::from(!is_done));
    }
    let waits: Vec<_> = rollouts.iter().filter_map(|it| Some((&it.metadata, Waiting::of(&it.status)?))).collect();
    page.gauge("tidegate_rollout_waiting_since_timestamp_seconds", "What a Rollout waits for, and since when.");
    for (rollout, (wait, since)) in &waits {
        page.of(rollout, &[("reason", wait.reason.as_str())], since.millis() / 1000);
    }
    let timed = || waits.iter().filter_map(|(rollout, (wait, _))| Some((rollout, wait.reason, wait.until?)));
    page.gauge(
        "tidegate_rollout_waiting_until_timestamp_seconds",
        "When the wait ends, or else the progress deadline.",
    );
    for (rollout, reason, until) in timed() {
        page.of(rollout, &[("reason", reason.as_str())], until.millis() / 1000);
    }
    page.gauge(
        "tidegate_rollout_overdue_seconds",
        "How long ago a timed pause or a scale-down delay should have ended.",
    );
    for (rollout, reason, until) in timed().filter(|it| matches!(it.1, Reason::TimedPause | Reason::ScaleDownDelay)) {
        page.of(rollout, &[("reason", reason.as_str())], now.since(until).as_secs());
    }
}

/// Not `status.phase`: this label follows the conditions.
fn phase(rollout: &Rollout) -> &'static str {
    if rollout.status.condition("InvalidSpec").is_some() {
        return "InvalidSpec";
    }
    match rollout.status.condition("Progressing").map(|condition| condition.reason.as_str()) {
        Some("NewReplicaSetAvailable") => "Completed",
        Some("RolloutPaused") => "Paused",
        Some("ReplicaSetCreateError") => "Error",
        Some("ProgressDeadlineExceeded") => "Timeout",
        Some("RolloutAborted") => "Abort",
        _ => "Progressing",
    }
}

fn strategy(rollout: &Rollout) -> &'static str {
    match (&rollout.spec.strategy.blue_green, &rollout.spec.strategy.canary) {
        (Some(_), _) => "blueGreen",
        (None, Some(_)) => "canary",
        (None, None) => "none",
    }
}

/// Of several routers, and of those that have no word here, dashboards expect what Argo Rollouts reports.
fn router(rollout: &Rollout) -> &'static str {
    let canary = rollout.spec.strategy.canary.as_ref().filter(|_| rollout.spec.strategy.blue_green.is_none());
    let Some(routing) = canary.and_then(|canary| canary.traffic_routing.as_ref()) else { return "" };
    let routers = [
        ("AppMesh", routing.app_mesh.is_some()),
        ("SMI", routing.smi.is_some()),
        ("Nginx", routing.nginx.is_some()),
        ("Istio", routing.istio.is_some()),
        ("Ambassador", routing.ambassador.is_some()),
        ("ALB", routing.alb.is_some()),
    ];
    routers.into_iter().find_map(|(name, is_used)| is_used.then_some(name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_paused_canary_has_the_series_that_dashboards_query() {
        let rollout = serde_json::from_value(json!({
            "metadata": {"name": "web", "namespace": "shop"},
            "spec": {"replicas": 4, "strategy": {"canary": {"trafficRouting": {"nginx": {}, "alb": {}}}}},
            "status": {
                "replicas": 5, "availableReplicas": 3, "updatedReplicas": 1,
                "canary": {"weights": {"canary": {"weight": 20}}},
                "conditions": [
                    {"type": "Progressing", "reason": "RolloutPaused"},
                    {
                        "type": "Waiting", "status": "True", "reason": "TimedPause",
                        "message": "paused [until=1970-01-01T00:02:00Z]", "lastTransitionTime": "1970-01-01T00:01:00Z",
                    },
                ],
            },
        }));
        let mut page = Page::default();
        render(&mut page, &[&rollout.unwrap()], Time::from_millis(190_000));
        let page = page.text.replace(r#"name="web",namespace="shop""#, "…");
        for line in [
            r#"rollout_info{…,phase="Paused",strategy="canary",traffic_router="Nginx"} 1"#,
            "tidegate_rollout_canary_traffic_ratio{…} 0.2",
            r#"tidegate_rollout_waiting_since_timestamp_seconds{…,reason="TimedPause"} 60"#,
            r#"tidegate_rollout_overdue_seconds{…,reason="TimedPause"} 70"#,
            "rollout_info_replicas_available{…} 3",
            "rollout_info_replicas_desired{…} 4",
            "rollout_info_replicas_unavailable{…} 2",
            "rollout_info_replicas_updated{…} 1",
            r#"rollout_phase{…,phase="Paused",strategy="canary"} 1"#,
            r#"rollout_phase{…,phase="Abort",strategy="canary"} 0"#,
        ] {
            assert!(page.lines().any(|found| found == line), "{line} is not in\n{page}");
        }
    }
}
