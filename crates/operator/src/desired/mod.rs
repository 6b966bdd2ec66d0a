//! The objects that a RolloutManager stands for. They are those of Argo Rollouts' operator, so each adopts the other's.

mod container;
mod deployment;
pub mod plugins;
pub mod rights;

use serde_json::{Value, json};
use tidegate_api::manager::RolloutManager;
use tidegate_api::meta::{Labels, Meta, OwnerReference};

use self::plugins::PluginConfig;
use crate::settings::Settings;
use crate::slot::{NAME, RBAC, Slot};

/// On a cluster-scoped object, which a RolloutManager cannot own: that RolloutManager, as `namespace/name`.
pub const KEPT_FOR: &str = "tidegate/rollout-manager";
const NAME_LABEL: &str = "app.kubernetes.io/name";
const COMPONENT_LABEL: &str = "app.kubernetes.io/component";
const HEALTH_PORT: u16 = 8080;
const METRICS_PORT: u16 = 8090;

pub struct Desired {
    /// In the order to write them: the controller's pods come after all that they need.
    pub objects: Vec<(Slot, Value)>,
    /// To be removed afterwards.
    pub unwanted: Vec<Slot>,
    /// What in the spec has no effect.
    pub remarks: Vec<String>,
}

/// Fails, with the cause, if the spec contradicts itself.
pub fn of(manager: &RolloutManager, settings: &Settings, keeps_aggregates: bool) -> Result<Desired, String> {
    let spec = &manager.spec;
    let plugins = PluginConfig::of(&spec.plugins, settings)?;
    let (grants, other_grants) = match spec.namespace_scoped {
        true => (Slot::LOCAL_GRANTS, Slot::CLUSTER_GRANTS),
        false => (Slot::CLUSTER_GRANTS, Slot::LOCAL_GRANTS),
    };
    let mut bodies = vec![(Slot::ServiceAccount, json!({}))];
    bodies.extend(grants.map(|slot| (slot, grant(slot, &manager.metadata.namespace))));
    if keeps_aggregates {
        bodies.extend(Slot::AGGREGATES.map(|slot| (slot, grant(slot, ""))));
    }
    let pods = json!({NAME_LABEL: pod_labels(manager).get(NAME_LABEL)});
    let metrics = json!({"name": "metrics", "port": METRICS_PORT, "protocol": "TCP", "targetPort": METRICS_PORT});
    let monitor =
        json!({"selector": {"matchLabels": {NAME_LABEL: Slot::Service.name()}}, "endpoints": [{"port": "metrics"}]});
    let ports = [HEALTH_PORT, METRICS_PORT].map(|port| json!({"protocol": "TCP", "port": port}));
    let policy =
        json!({"podSelector": {"matchLabels": pods}, "policyTypes": ["Ingress"], "ingress": [{"ports": ports}]});
    bodies.extend([
        (Slot::Secret, json!({"type": "Opaque"})),
        (Slot::ConfigMap, json!({"data": plugins.data})),
        (Slot::Deployment, json!({"spec": deployment::spec(manager, settings, &plugins, &pods)?})),
        (Slot::Service, json!({"spec": {"selector": pods, "ports": [metrics]}})),
        (Slot::ServiceMonitor, json!({"spec": monitor})),
        (Slot::NetworkPolicy, json!({"spec": policy})),
    ]);
    let mut unwanted = other_grants.to_vec();
    unwanted.extend(spec.skip_notification_secret_deployment.then_some(Slot::Secret));
    unwanted.extend((spec.network_policy.enabled == Some(false)).then_some(Slot::NetworkPolicy));
    bodies.retain(|(slot, _)| !unwanted.contains(slot));
    let objects = bodies.into_iter().map(|(slot, body)| (slot, complete(slot, body, manager))).collect();
    Ok(Desired { objects, unwanted, remarks: plugins.remarks })
}

pub fn reference(manager: &Meta) -> String {
    format!("{}/{}", manager.namespace, manager.name)
}

fn grant(slot: Slot, namespace: &str) -> Value {
    let role_kind = match slot {
        Slot::RoleBinding(_) => "Role",
        Slot::ClusterRoleBinding(_) => "ClusterRole",
        _ => return json!({"rules": rights::of_role(slot.name())}),
    };
    json!({
        "roleRef": {"apiGroup": RBAC, "kind": role_kind, "name": slot.name()},
        "subjects": [{"kind": "ServiceAccount", "name": NAME, "namespace": namespace}],
    })
}

fn pod_labels(manager: &RolloutManager) -> Labels {
    let mut labels = manager.spec.additional_metadata.labels.clone();
    if !labels.contains_key(NAME_LABEL) {
        labels.insert(NAME_LABEL.to_owned(), NAME.to_owned());
    }
    labels
}

fn labels(slot: Slot, additional: &Labels) -> Labels {
    let pair = |key: &str, value: &str| (key.to_owned(), value.to_owned());
    let mut labels =
        Labels::from([NAME_LABEL, COMPONENT_LABEL, "app.kubernetes.io/part-of"].map(|key| pair(key, NAME)));
    if let Some(aggregate) = slot.name().strip_prefix("argo-rollouts-").filter(|_| Slot::AGGREGATES.contains(&slot)) {
        labels.extend([pair(NAME_LABEL, slot.name()), pair(COMPONENT_LABEL, "aggregate-cluster-role")]);
        labels.insert(format!("{RBAC}/{aggregate}"), "true".to_owned());
    }
    labels.extend(additional.clone());
    if slot == Slot::Service {
        // The ServiceMonitor finds it by this name.
        labels.extend([pair(NAME_LABEL, slot.name()), pair(COMPONENT_LABEL, "server")]);
    }
    labels
}

fn complete(slot: Slot, mut body: Value, manager: &RolloutManager) -> Value {
    let additional = &manager.spec.additional_metadata;
    let mut metadata = Meta {
        name: slot.name().to_owned(),
        labels: labels(slot, &additional.labels),
        annotations: additional.annotations.clone(),
        ..Meta::default()
    };
    if slot.is_namespaced() {
        metadata.namespace.clone_from(&manager.metadata.namespace);
        let owner = OwnerReference {
            api_version: RolloutManager::RESOURCE.api_version(),
            kind: RolloutManager::RESOURCE.kind.to_owned(),
            name: manager.metadata.name.clone(),
            uid: manager.metadata.uid.clone(),
            controller: true,
            block_owner_deletion: true,
        };
        metadata.owner_references = vec![owner].into();
    } else {
        metadata.annotations.insert(KEPT_FOR.to_owned(), reference(&manager.metadata));
    }
    body["apiVersion"] = slot.resource().api_version().into();
    body["kind"] = slot.resource().kind.into();
    body["metadata"] = json!(metadata);
    body
}
