use serde_json::{Value, json};
use tidegate_cluster::ApiPath;
use tidegate_sandbox::{Api, ControlPlane, Node, Programs, Sources, User, condition_holds};

use crate::eventually;

fn pods() -> ApiPath {
    ApiPath::resource("", "v1", "pods", "default")
}

async fn create(api: &Api, name: &str, restart_policy: &str, script: &str) -> Value {
    let container = json!({"name": "main", "image": name, "command": ["sh", "-c", script]});
    let pod = json!({"metadata": {"name": name}, "spec": {"restartPolicy": restart_policy, "containers": [container]}});
    api.post(&pods(), &pod).await.unwrap()
}

async fn reaches(api: &Api, name: &str, state: impl Fn(&Value) -> bool) {
    eventually(name, async || api.get(&pods().join(name)).await.ok().filter(&state)).await;
}

fn container_state(pod: &Value) -> &Value {
    &pod["status"]["containerStatuses"][0]["state"]
}

/// One story, since a control plane takes seconds to start.
#[tokio::test]
async fn pods_live_as_their_specs_say_on_a_control_plane_that_restarts() {
    let programs = Programs::find(&Sources::from_environment().unwrap()).await.unwrap();
    let mut plane = ControlPlane::start(programs, &[]).await.unwrap();
    let api = plane.api().clone();
    let node = Node::start(&api, None).await.unwrap();
    let guest = Api::connect(&plane.kubeconfig(User::Guest)).await.unwrap();
    assert_eq!(guest.get(&pods()).await.unwrap_err().failure.code, 403);

    node.hold("default", "held");
    create(&api, "held", "Always", "serve").await;
    create(&api, "web", "Always", "serve").await;
    create(&api, "missing", "Always", "serve").await;
    create(&api, "crash", "Always", "exit 1").await;
    create(&api, "job", "Never", "sleep 0.2; exit 3").await;
    let endless = create(&api, "endless", "Never", "sleep infinity").await;
    reaches(&api, "web", |pod| condition_holds(pod, "Ready") && pod["status"]["podIP"].is_string()).await;
    reaches(&api, "missing", |pod| container_state(pod)["waiting"]["reason"] == "ImagePullBackOff").await;
    reaches(&api, "crash", |pod| container_state(pod)["waiting"]["reason"] == "CrashLoopBackOff").await;
    reaches(&api, "job", |pod| container_state(pod)["terminated"]["exitCode"] == 3).await;
    node.end(&endless, 0);
    reaches(&api, "endless", |pod| pod["status"]["phase"] == "Succeeded").await;
    assert_eq!(api.get(&pods().join("held")).await.unwrap()["status"]["phase"], "Pending");

    plane.stop_api_server();
    assert!(!api.answers("/readyz").await);
    node.release("default", "held");
    plane.start_api_server().await.unwrap();
    reaches(&api, "held", |pod| condition_holds(pod, "Ready")).await;
    api.delete(&pods().join("web"), &json!({})).await.unwrap();
    eventually("web goes", async || api.get(&pods().join("web")).await.err().filter(|e| e.failure.is_not_found()))
        .await;

    let folder = plane.folder().path().to_owned();
    drop(plane);
    assert!(!api.answers("/readyz").await && !folder.exists());
}
