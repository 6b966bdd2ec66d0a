//! An application of ordinary production size.

use serde_json::{Value, json};
use tidegate_api::kind::Kind;

pub fn manifest(kind: Kind, name: &str, spec: Value) -> Value {
    json!({"apiVersion": kind.resource().api_version(), "kind": kind.name(), "metadata": {"name": name}, "spec": spec})
}

/// Two containers, probes and 20 variables.
pub fn template(app: &str, version: u8) -> Value {
    let probe = json!({"httpGet": {"path": "/healthz", "port": 8080}, "periodSeconds": 5});
    let variable = |n| json!({"name": format!("SETTING_{n}"), "value": format!("{app}-value-{n}")});
    let main = json!({
        "name": "app",
        "image": format!("{app}:v{version}"),
        "ports": [{"containerPort": 8080}],
        "env": (0..20).map(variable).collect::<Vec<_>>(),
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
        "readinessProbe": probe,
        "livenessProbe": probe,
        "volumeMounts": [{"name": "config", "mountPath": "/etc/app"}],
    });
    let sidecar = json!({"name": "logs", "image": "logs:1", "args": ["--source=/var/log/app"]});
    let volumes = json!([{"name": "config", "configMap": {"name": app}}]);
    json!({"metadata": {"labels": {"app": app}}, "spec": {"containers": [main, sidecar], "volumes": volumes}})
}

pub fn two_weights_and_pauses() -> Value {
    json!([{"setWeight": 20}, {"pause": {"duration": 1}}, {"setWeight": 60}, {"pause": {"duration": 1}}])
}

pub fn rollout(app: &str, replicas: u8, canary: Value) -> Value {
    let (selector, strategy) = (json!({"matchLabels": {"app": app}}), json!({"canary": canary}));
    let spec = json!({"replicas": replicas, "selector": selector, "template": template(app, 1), "strategy": strategy});
    manifest(Kind::Rollout, app, spec)
}

pub fn service(name: &str, app: &str) -> Value {
    manifest(Kind::Service, name, json!({"selector": {"app": app}, "ports": [{"port": 80}]}))
}

/// Two Services, an Ingress and, last, an NGINX canary.
pub fn routed_canary(app: &str, steps: Value) -> [Value; 4] {
    let backend = json!({"service": {"name": app, "port": {"number": 80}}});
    let paths = json!([{"path": "/", "pathType": "Prefix", "backend": backend}]);
    let rules = json!([{"host": format!("{app}.test"), "http": {"paths": paths}}]);
    let canary_service = format!("{app}-canary");
    let canary = json!({
        "stableService": app,
        "canaryService": canary_service,
        "trafficRouting": {"nginx": {"stableIngress": app}},
        "scaleDownDelaySeconds": 1,
        "steps": steps,
    });
    let ingress = manifest(Kind::Ingress, app, json!({"ingressClassName": "nginx", "rules": rules}));
    [service(app, app), service(&canary_service, app), ingress, rollout(app, 5, canary)]
}
