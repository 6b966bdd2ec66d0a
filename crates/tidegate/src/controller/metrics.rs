//! The `rollout_info` family in Prometheus' text format, with the names and labels that dashboards know.

use tidegate_api::rollout::Rollout;

type Count = fn(&Rollout) -> i32;

const REPLICAS: [(&str, &str, Count); 4] = [
    ("available", "Pods that are available.", |rollout| rollout.status.available_replicas),
    ("desired", "Pods that the spec asks for.", |rollout| rollout.spec.replicas()),
    ("unavailable", "Pods that exist and are not available.", |rollout| {
        rollout.status.replicas.saturating_sub(rollout.status.available_replicas)
    }),
    ("updated", "Pods of the version that the spec asks for.", |rollout| rollout.status.updated_replicas),
];

/// `InvalidSpec` has no series in `rollout_phase`.
const PHASES: [&str; 6] = ["Abort", "Completed", "Error", "Paused", "Progressing", "Timeout"];

pub fn render<'a>(rollouts: impl Iterator<Item = &'a Rollout>) -> String {
    let rollouts: Vec<_> = rollouts.collect();
    let mut page = Page::default();
    page.gauge("rollout_info", "One series per Rollout, with its strategy, router and phase.");
    for rollout in &rollouts {
        let labels = [("phase", phase(rollout)), ("strategy", strategy(rollout)), ("traffic_router", router(rollout))];
        page.sample(rollout, &labels, 1);
    }
    for (name, help, count) in REPLICAS {
        page.gauge(&format!("rollout_info_replicas_{name}"), help);
        rollouts.iter().for_each(|rollout| page.sample(rollout, &[], count(rollout)));
    }
    page.gauge("rollout_phase", "1 for the phase that a Rollout is in. Prefer rollout_info.");
    for rollout in &rollouts {
        for each in PHASES {
            page.sample(rollout, &[("phase", each), ("strategy", strategy(rollout))], (each == phase(rollout)).into());
        }
    }
    page.text
}

#[derive(Default)]
struct Page {
    text: String,
    gauge: String,
}

impl Page {
    fn gauge(&mut self, name: &str, help: &str) {
        self.text += &format!("# HELP {name} {help}\n# TYPE {name} gauge\n");
        name.clone_into(&mut self.gauge);
    }

    /// No value needs escaping: each is one of our words, or a name that the API server has validated.
    fn sample(&mut self, rollout: &Rollout, labels: &[(&str, &str)], value: i32) {
        let identity = [("name", &*rollout.metadata.name), ("namespace", &*rollout.metadata.namespace)];
        let labels: Vec<_> = identity.iter().chain(labels).map(|(key, value)| format!("{key}=\"{value}\"")).collect();
        self.text += &format!("{}{{{}}} {value}\n", self.gauge, labels.join(","));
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
                "conditions": [{"type": "Progressing", "reason": "RolloutPaused"}],
            },
        }));
        let page = render([&rollout.unwrap()].into_iter()).replace(r#"name="web",namespace="shop""#, "…");
        for line in [
            r#"rollout_info{…,phase="Paused",strategy="canary",traffic_router="Nginx"} 1"#,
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
