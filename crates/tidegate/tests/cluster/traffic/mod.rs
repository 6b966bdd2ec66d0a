//! Real requests through a real Traefik, to pods that answer with their version.

mod load;
mod routers;
mod servers;

use std::process::Command;
use std::sync::Arc;

use serde_json::{Value, json};
use tidegate_api::crd;
use tidegate_sandbox::{POD_NETWORK, Package, Programs, Sources, free_port};

use self::load::Load;
use self::routers::Router;
use crate::app::App;
use crate::cluster::{Cluster, patiently, run};
use crate::stand_ins::{REAL_CRDS_VARIABLE, real_crds};

const IN_NAMESPACE_VARIABLE: &str = "TIDEGATE_TEST_IN_NETWORK_NAMESPACE";
const WEIGHTS: [u32; 3] = [10, 35, 70];
const TOLERANCE: f64 = 5.0;

#[test]
#[ignore = "needs a network namespace and the routers' CRDs; see docs/testing.md"]
fn real_requests_follow_the_weights_and_none_fails() {
    if std::env::var_os(IN_NAMESPACE_VARIABLE).is_none() {
        return start_over_in_a_network_namespace();
    }
    run(async {
        let cluster = Cluster::start(&[crd::all(), router_crds()].concat(), Some(Arc::new(servers::Servers))).await;
        let port = free_port().unwrap();
        let _programs = (cluster.start_controller(), routers::start_traefik(&cluster, port).await);
        let reports = futures::future::join_all(Router::ALL.map(|router| exercise(&cluster, router, port))).await;
        println!("\n{}", reports.join("\n"));
    });
}

/// Kubernetes refuses a loopback address as an endpoint, so the pods' network goes on the `lo` of a new namespace.
fn start_over_in_a_network_namespace() {
    assert!(
        !router_crds().is_empty(),
        "set {REAL_CRDS_VARIABLE} to a folder with the CRDs of Traefik and the Gateway API"
    );
    run(async {
        // Nothing can be installed from in there.
        let sources = Sources::from_environment().unwrap();
        Programs::find(&sources).await.unwrap();
        sources.find(Package::Traefik).await.unwrap();
    });
    let script = format!(r#"ip link set lo up && ip route add local {POD_NETWORK}/16 dev lo && exec "$@""#);
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "/bin/sh", "-c", &script, "sh"]).arg(std::env::current_exe().unwrap());
    command.args(["real_requests_follow_the_weights", "--ignored", "--nocapture"]).env(IN_NAMESPACE_VARIABLE, "1");
    assert!(command.status().expect("unshare is installed").success());
}

fn router_crds() -> Vec<Value> {
    let is_needed =
        |crd: &Value| matches!(crd["spec"]["group"].as_str(), Some("traefik.io" | "gateway.networking.k8s.io"));
    real_crds().into_iter().filter(is_needed).collect()
}

/// An update with changes of scale and a promotion, then an update that is aborted. Returns the figures.
async fn exercise(cluster: &Cluster, router: Router, port: u16) -> String {
    let app = App::new(cluster).await;
    let steps: Value = WEIGHTS.iter().flat_map(|weight| [json!({"setWeight": weight}), json!({"pause": {}})]).collect();
    app.deploy(&router.objects(steps, port)).await;
    let load = Load::start(port, &router.host()).await;

    app.set_image("v2").await;
    let mut shares = Vec::new();
    for (weight, step, replicas) in [(WEIGHTS[0], 1, 8), (WEIGHTS[1], 3, 3), (WEIGHTS[2], 5, 5)] {
        app.until_paused_at(step).await;
        shares.push(format!("{weight}: {:.1}", measure(&app, &load, "v2", weight).await));
        app.scale(replicas).await;
        app.until("it is scaled", |now| now.available("v1") == replicas).await;
        measure(&app, &load, "v2", weight).await;
        app.promote().await;
    }
    app.until("v1 is gone", |now| now.is_healthy_on("v2") && now.available("v1") == 0).await;
    assert_eq!(measure(&app, &load, "v2", 100).await, 100.0);

    app.set_image("v3").await;
    app.until_paused_at(1).await;
    measure(&app, &load, "v3", WEIGHTS[0]).await;
    app.abort().await;
    app.until("v3 is gone", |now| now.status()["abort"] == true && now.available("v3") == 0).await;
    servers::until_only(&app, "v2").await;
    assert_eq!(measure(&app, &load, "v2", 100).await, 100.0);

    let (requests, failures) = load.stop();
    assert!(failures.is_empty(), "{router:?}: {} of {requests} requests failed: {failures:?}", failures.len());
    format!("{router:?}: {requests} requests, none failed; share by weight: {}", shares.join(", "))
}

/// Waits for Traefik to take the weight up, and then judges a fresh sample.
async fn measure(app: &App<'_>, load: &Load, version: &str, weight: u32) -> f64 {
    let is_near = |share: f64| (share - f64::from(weight)).abs() <= TOLERANCE;
    let taken_up = patiently(async || is_near(load.share_of(version, 100).await).then_some(()));
    taken_up.await.unwrap_or_else(|| app.give_up(&format!("{version} gets {weight}%")));
    let share = load.share_of(version, 400).await;
    assert!(is_near(share), "{version} got {share}% at a weight of {weight}");
    share
}
