//! Traefik, and the three kinds of object through which it can be steered.

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_sandbox::{Package, Process, Sources, User};

use crate::cluster::Cluster;
use crate::manifests::{PORT, ROLLOUT, ingress, object, rollout, service, with};

/// The name of a header route.
pub const TESTERS: &str = "testers";

/// Both are longer than the two seconds by which Traefik may delay a change of configuration.
const PRE_STOP_SECONDS: u32 = 5;
const SCALE_DOWN_DELAY_SECONDS: u32 = 5;

#[derive(Clone, Copy, Debug)]
pub enum Router {
    TraefikService,
    HttpRoute,
    NginxAnnotations,
}

/// With its default settings, but for those that would call home, and for the NGINX provider's retries. Those hide lost
/// requests, and make a proxy that still sends to dead pods look as if it had heard of them.
pub async fn start_traefik(cluster: &Cluster, port: u16) -> Process {
    for object in entry_points(port) {
        cluster.api().create("default", &object).await.unwrap();
    }
    let installed = Sources::from_environment().unwrap().find(Package::Traefik).await.unwrap();
    let mut command = installed.command("traefik");
    command.env("KUBECONFIG", cluster.plane.kubeconfig(User::Admin)).args([
        &format!("--entrypoints.web.address=127.0.0.1:{port}"),
        "--providers.kubernetescrd",
        "--providers.kubernetesgateway",
        "--providers.kubernetesingressnginx",
        "--providers.kubernetesingressnginx.proxynextupstream=off",
        "--global.checknewversion=false",
        "--global.sendanonymoususage=false",
    ]);
    Process::spawn_local(&mut command, &cluster.plane.folder().join("traefik.log")).unwrap()
}

impl Router {
    pub const ALL: [Self; 3] = [Self::TraefikService, Self::HttpRoute, Self::NginxAnnotations];

    /// A canary with these fields. The Rollout comes last.
    pub fn objects(self, host: &str, fields: Value) -> Vec<Value> {
        let (mut routing, routes) = match self {
            Self::TraefikService => (json!({"traefik": {"weightedTraefikServiceName": ROLLOUT}}), traefik_routes(host)),
            Self::HttpRoute => {
                let routing = json!({"plugins": {"argoproj-labs/gatewayAPI": {"httpRoute": ROLLOUT}}});
                (routing, vec![http_route(host, backends())])
            }
            Self::NginxAnnotations => (json!({"nginx": {"stableIngress": ROLLOUT}}), vec![ingress(host)]),
        };
        if fields.to_string().contains(TESTERS) {
            routing["managedRoutes"] = json!([{"name": TESTERS}]);
        }
        let canary = json!({"stableService": "stable", "canaryService": "canary", "trafficRouting": routing});
        let mut rollout = stopping_slowly("canary", with(canary, fields));
        if let Self::NginxAnnotations = self {
            // Before 3.7.5, Traefik's NGINX provider sends requests to a terminating pod for as long as that is ready.
            rollout["spec"]["template"]["spec"]["containers"][0]["readinessProbe"] = json!({"httpGet": {"port": PORT}});
        }
        [vec![service("stable"), service("canary")], routes, vec![rollout]].concat()
    }
}

pub fn blue_green(host: &str) -> Vec<Value> {
    let strategy = json!({"activeService": "active", "previewService": "preview", "autoPromotionEnabled": false});
    let route = http_route(host, json!([{"name": "active", "port": 80}]));
    vec![service("active"), service("preview"), route, stopping_slowly("blueGreen", strategy)]
}

fn stopping_slowly(name: &str, mut strategy: Value) -> Value {
    if strategy["dynamicStableScale"].is_null() {
        strategy["scaleDownDelaySeconds"] = SCALE_DOWN_DELAY_SECONDS.into();
        strategy["abortScaleDownDelaySeconds"] = SCALE_DOWN_DELAY_SECONDS.into();
    }
    let mut rollout = rollout(5, json!({name: strategy}));
    let container = &mut rollout["spec"]["template"]["spec"]["containers"][0];
    container["lifecycle"]["preStop"]["exec"]["command"] = json!(["sleep", PRE_STOP_SECONDS.to_string()]);
    rollout
}

fn traefik_routes(host: &str) -> Vec<Value> {
    let backend = json!({"name": ROLLOUT, "kind": "TraefikService"});
    let route = json!({"kind": "Rule", "match": format!("Host(`{host}`)"), "services": [backend]});
    vec![
        object(Kind::TraefikService, ROLLOUT, json!({"weighted": {"services": backends()}})),
        manifest("traefik.io/v1alpha1", "IngressRoute", ROLLOUT, json!({"routes": [route]})),
    ]
}

pub fn http_route(host: &str, backends: Value) -> Value {
    let parent = json!({"name": "edge", "namespace": "default"});
    let spec = json!({"parentRefs": [parent], "hostnames": [host], "rules": [{"backendRefs": backends}]});
    object(Kind::HttpRoute, ROLLOUT, spec)
}

fn entry_points(port: u16) -> [Value; 3] {
    let (api_version, from_all) = ("gateway.networking.k8s.io/v1", json!({"namespaces": {"from": "All"}}));
    let listener = json!({"name": "web", "protocol": "HTTP", "port": port, "allowedRoutes": from_all});
    [
        manifest(api_version, "GatewayClass", "traefik", json!({"controllerName": "traefik.io/gateway-controller"})),
        manifest(api_version, "Gateway", "edge", json!({"gatewayClassName": "traefik", "listeners": [listener]})),
        manifest("networking.k8s.io/v1", "IngressClass", "nginx", json!({"controller": "k8s.io/ingress-nginx"})),
    ]
}

fn backends() -> Value {
    json!([{"name": "stable", "port": 80, "weight": 100}, {"name": "canary", "port": 80, "weight": 0}])
}

fn manifest(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}
