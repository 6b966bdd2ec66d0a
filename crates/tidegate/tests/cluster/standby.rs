//! A Rollout that no controller acts on, whose status a test writes itself.

use std::time::SystemTime;

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_api::lease;
use tidegate_api::names::INSTANCE_ID;
use tidegate_api::time::Time;
use tidegate_sandbox::{Process, free_port};

use crate::app::App;
use crate::cluster::{CONTROLLER_NAMESPACE, until_logged};
use crate::manifests::{ROLLOUT, basic_canary, object};

impl App<'_> {
    /// For the instance that is named after this namespace. It holds for an hour from `age` seconds ago.
    pub async fn lend_lease(&self, age: i64) {
        let renewed = Time::from(SystemTime::now()).plus_seconds(-age).with_microseconds();
        let spec = json!({"holderIdentity": "another", "leaseDurationSeconds": 3600, "renewTime": renewed});
        let lease = object(Kind::Lease, &lease::name(&self.namespace), spec);
        self.api().create(CONTROLLER_NAMESPACE, &lease).await.unwrap();
    }

    /// At the pause of an update, with these fields in its status.
    pub async fn stage(&self, status: Value) {
        let mut rollout = basic_canary(2, json!([{"setWeight": 50}, {"pause": {}}]));
        rollout["metadata"]["labels"][INSTANCE_ID] = self.namespace.as_str().into();
        self.create(&[rollout]).await;
        let usual = json!({
            "observedGeneration": "1", "phase": "Paused", "stableRS": "old", "currentPodHash": "new", "currentStepIndex": 1,
        });
        self.write_status(usual).await;
        self.write_status(status).await;
    }

    pub async fn write_status(&self, status: Value) {
        let path = self.path(Kind::Rollout, ROLLOUT).join("status");
        self.api().merge(&path, &json!({"status": status})).await.unwrap();
    }

    /// With the port of its metrics.
    pub async fn start_standby(&self) -> (Process, u16) {
        self.lend_lease(0).await;
        let port = free_port().unwrap();
        let flags =
            ["--instance-id", &self.namespace, "--namespaces", &self.namespace, "--metricsPort", &port.to_string()];
        let process = self.cluster.start_another_controller(&self.cluster.controller_kubeconfig, &flags);
        until_logged(&process, "caches are in sync").await;
        (process, port)
    }
}

pub fn waiting(reason: &str, message: &str, since: Time) -> Value {
    let condition = json!({
        "type": "Waiting", "status": "True", "reason": reason, "message": message,
        "lastTransitionTime": since.stored(), "lastUpdateTime": since.stored(),
    });
    json!({"conditions": [condition]})
}
