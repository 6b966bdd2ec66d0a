//! How late measurements reach a real Prometheus, on a real control plane, while another provider hangs.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tidegate_api::crd;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::time::Time;
use tidegate_cluster::ApiPath;
use tidegate_sandbox::{Api, ControlPlane, Node, Package, Process, Programs, Sources, User, free_port};
use tokio::net::TcpListener;

use crate::controller::Controller;
use crate::objects::{manifest, rollout, template};

const NAMESPACE: &str = "default";
const MEASURING: usize = 500;
const HANGING: usize = 50;
const INTERVAL_SECONDS: i64 = 10;
/// The run lasts until each Rollout has this many measurements.
const COUNT: usize = 8;

async fn start_prometheus(plane: &ControlPlane, log: &Path) -> (Process, String) {
    let (folder, address) = (plane.folder(), format!("127.0.0.1:{}", free_port().unwrap()));
    let config = folder.write("prometheus.yml", json!({"global": {"query_log_file": log}}).to_string()).unwrap();
    let mut command =
        Sources::from_environment().unwrap().find(Package::Prometheus).await.unwrap().command("prometheus");
    command.arg("--config.file").arg(config).arg("--storage.tsdb.path").arg(folder.join("prometheus"));
    let process =
        Process::spawn_local(command.args(["--web.listen-address", &address]), &folder.join("prometheus.log"));
    (process.unwrap(), format!("http://{address}"))
}

/// Its query names it.
async fn create(api: &Api, number: usize, address: &str) {
    let app = format!("app-{number}");
    let metric = json!({
        "name": "errors",
        "interval": format!("{INTERVAL_SECONDS}s"),
        "consecutiveErrorLimit": 100,
        "successCondition": "result[0] >= 0",
        "provider": {"prometheus": {"address": address, "query": format!("vector({number})")}},
    });
    api.create(NAMESPACE, &manifest(Kind::AnalysisTemplate, &app, json!({"metrics": [metric]}))).await.unwrap();
    let canary = json!({"analysis": {"templates": [{"templateName": app}]}, "steps": [{"pause": {}}]});
    api.create(NAMESPACE, &rollout(&app, 1, canary)).await.unwrap();
}

async fn poll(is_done: impl AsyncFn() -> bool) {
    while !is_done().await {
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}

/// When Prometheus had answered each query, by query.
fn answers(log: &Path) -> BTreeMap<String, Vec<Time>> {
    let mut answers = BTreeMap::<String, Vec<Time>>::new();
    for line in std::fs::read_to_string(log).unwrap_or_default().lines() {
        let Ok(entry) = serde_json::from_str::<Value>(line) else { continue };
        let time = entry["time"].as_str().or(entry["ts"].as_str()).unwrap().parse().unwrap();
        answers.entry(entry["params"]["query"].as_str().unwrap().to_owned()).or_default().push(time);
    }
    answers
}

/// Each is due an interval after the recorded end of the one before.
fn lateness_ms(run: &Value, answers: &BTreeMap<String, Vec<Time>>) -> Vec<i64> {
    let query = run["spec"]["metrics"][0]["provider"]["prometheus"]["query"].as_str().unwrap();
    let measurements = run["status"]["metricResults"][0]["measurements"].as_array().into_iter().flatten();
    let ends = measurements.map(|measurement| measurement["finishedAt"].as_str().unwrap().parse::<Time>().unwrap());
    let lateness = |end: Time| {
        let due = end.plus_seconds(INTERVAL_SECONDS);
        Some(answers.get(query)?.iter().find(|answer| **answer >= due)?.millis() - due.millis())
    };
    ends.filter_map(lateness).collect()
}

pub async fn run() -> Value {
    let programs = Programs::find(&Sources::from_environment().unwrap()).await.unwrap();
    let plane = ControlPlane::start(programs, &crd::all()).await.unwrap();
    let (api, log) = (plane.api(), plane.folder().join("queries.log"));
    let _node = Node::start(api, None).await.unwrap();
    let (_prometheus, prometheus) = start_prometheus(&plane, &log).await;
    let deaf = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let hanging = format!("http://{}", deaf.local_addr().unwrap());
    let controller = Controller::start(&plane.kubeconfig(User::Admin));

    let all = || stream::iter(0..HANGING + MEASURING);
    all().for_each_concurrent(4, |n| create(api, n, if n < HANGING { &hanging } else { &prometheus })).await;
    let rollouts = ApiPath::collection(Kind::Rollout, NAMESPACE);
    poll(async || api.list(&rollouts).await.unwrap().iter().all(|it| it["status"]["phase"] == "Healthy")).await;
    let deploy = async |number| {
        let key = Key::new(Kind::Rollout, NAMESPACE, &format!("app-{number}"));
        api.merge(&ApiPath::object(&key), &json!({"spec": {"template": template(&key.name, 2)}})).await.unwrap();
    };
    all().for_each_concurrent(4, deploy).await;
    poll(async || answers(&log).values().filter(|times| times.len() >= COUNT).count() == MEASURING).await;

    let rss_peak = controller.mib("VmHWM");
    drop(controller);
    let (runs, answers) = (api.list(&ApiPath::collection(Kind::AnalysisRun, NAMESPACE)).await.unwrap(), answers(&log));
    let mut lateness: Vec<i64> = runs.iter().flat_map(|run| lateness_ms(run, &answers)).collect();
    lateness.sort_unstable();
    let timed_out = runs.iter().filter(|run| run["status"]["metricResults"][0]["error"].is_number()).count();
    json!({
        "measurements": lateness.len(),
        "runs_with_errors": timed_out,
        "median_late_ms": lateness[lateness.len() / 2],
        "p99_late_ms": lateness[lateness.len() * 99 / 100],
        "most_late_ms": lateness.last(),
        "rss_peak_mib": rss_peak,
    })
}
