//! Traefik, and the three kinds of object through which it can be steered.

use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_sandbox::{Package, Process, Sources, User};

use crate::cluster::Cluster;
use crate::manifests::{PORT, ROLLOUT, ingress, object, rollout, service};

/// Both are longer than the two seconds by which Traefik may delay a change of configuration.
const PRE_STOP_SECONDS: u32 = 5;
const SCALE_DOWN_DELAY_SECONDS: u32 = 5;

#[derive(Clone, Copy, Debug)]
pub enum Router {
    TraefikService,
    HttpRoute,
    NginxAnnotations,
}

/// With its default settings, but for those that would call home.
pub async fn start_traefik(cluster: &Cluster, port: u16) -> Process {
    let installed = Sources::from_environment().unwrap().find(Package::Traefik).await.unwrap();
    let mut command = installed.command("traefik");
    command.env("KUBECONFIG", cluster.plane.kubeconfig(User::Admin)).args([
        &format!("--entrypoints.web.address=127.0.0.1:{port}"),
        "--providers.kubernetescrd",
        "--providers.kubernetesgateway",
        "--providers.kubernetesingressnginx",
        "--global.checknewversion=false",
        "--global.sendanonymoususage=false",
    ]);
    Process::spawn_local(&mut command, &cluster.plane.folder().join("traefik.log")).unwrap()
}

impl Router {
    pub const ALL: [Self; 3] = [Self::TraefikService, Self::HttpRoute, Self::NginxAnnotations];

    pub fn host(self) -> String {
        format!("{self:?}.test").to_lowercase()
    }

    pub fn objects(self, steps: Value, port: u16) -> Vec<Value> {
        let (routing, routes) = match self {
            Self::TraefikService => {
                (json!({"traefik": {"weightedTraefikServiceName": ROLLOUT}}), self.traefik_routes())
            }
            Self::HttpRoute => {
                (json!({"plugins": {"argoproj-labs/gatewayAPI": {"httpRoute": ROLLOUT}}}), self.gateway_routes(port))
            }
            Self::NginxAnnotations => (json!({"nginx": {"stableIngress": ROLLOUT}}), self.nginx_routes()),
        };
        let canary = json!({
            "stableService": "stable",
            "canaryService": "canary",
            "scaleDownDelaySeconds": SCALE_DOWN_DELAY_SECONDS,
            "abortScaleDownDelaySeconds": SCALE_DOWN_DELAY_SECONDS,
            "trafficRouting": routing,
            "steps": steps,
        });
        let mut rollout = rollout(5, json!({"canary": canary}));
        let container = &mut rollout["spec"]["template"]["spec"]["containers"][0];
        container["lifecycle"]["preStop"]["exec"]["command"] = json!(["sleep", PRE_STOP_SECONDS.to_string()]);
        if let Self::NginxAnnotations = self {
            // Before 3.7.5, Traefik's NGINX provider sends requests to a terminating pod for as long as that is ready.
            container["readinessProbe"] = json!({"httpGet": {"port": PORT}});
        }
        [vec![service("stable"), service("canary")], routes, vec![rollout]].concat()
    }

    fn traefik_routes(self) -> Vec<Value> {
        let backend = json!({"name": ROLLOUT, "kind": "TraefikService"});
        let route = json!({"kind": "Rule", "match": format!("Host(`{}`)", self.host()), "services": [backend]});
        vec![
            object(Kind::TraefikService, ROLLOUT, json!({"weighted": {"services": backends()}})),
            manifest("traefik.io/v1alpha1", "IngressRoute", ROLLOUT, json!({"routes": [route]})),
        ]
    }

    fn gateway_routes(self, port: u16) -> Vec<Value> {
        let (api_version, listener) =
            ("gateway.networking.k8s.io/v1", json!({"name": "web", "protocol": "HTTP", "port": port}));
        let route = json!({"parentRefs": [{"name": "edge"}], "hostnames": [self.host()], "rules": [{"backendRefs": backends()}]});
        vec![
            manifest(
                api_version,
                "GatewayClass",
                "traefik",
                json!({"controllerName": "traefik.io/gateway-controller"}),
            ),
            manifest(api_version, "Gateway", "edge", json!({"gatewayClassName": "traefik", "listeners": [listener]})),
            object(Kind::HttpRoute, ROLLOUT, route),
        ]
    }

    fn nginx_routes(self) -> Vec<Value> {
        let class =
            manifest("networking.k8s.io/v1", "IngressClass", "nginx", json!({"controller": "k8s.io/ingress-nginx"}));
        vec![class, ingress(&self.host())]
    }
}

fn backends() -> Value {
    json!([{"name": "stable", "port": 80, "weight": 100}, {"name": "canary", "port": 80, "weight": 0}])
}

fn manifest(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}
