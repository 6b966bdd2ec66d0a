//! An HTTP server in each pod, which answers with the pod's image.

use std::io;
use std::net::{Ipv4Addr, TcpListener};

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;
use tidegate_api::kind::Kind;
use tidegate_cluster::ApiPath;
use tidegate_sandbox::{Container, Runtime};
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use crate::app::App;
use crate::cluster::eventually;
use crate::manifests::PORT;

pub struct Servers;

struct Server {
    terminate: oneshot::Sender<()>,
    task: JoinSet<io::Result<()>>,
}

impl Runtime for Servers {
    fn start(&self, pod: &Value, address: Ipv4Addr) -> io::Result<Box<dyn Container>> {
        let listener = TcpListener::bind((address, PORT))?;
        listener.set_nonblocking(true)?;
        let image = image(pod).to_owned();
        let server =
            axum::serve(tokio::net::TcpListener::from_std(listener)?, axum::Router::new().fallback(async || image));
        let ((terminate, terminated), mut task) = (oneshot::channel(), JoinSet::new());
        task.spawn(server.with_graceful_shutdown(terminated.map(drop)).into_future());
        Ok(Box::new(Server { terminate, task }))
    }
}

impl Container for Server {
    /// Refuses new connections at once, and finishes the requests that it has.
    fn stop(self: Box<Self>) -> BoxFuture<'static, ()> {
        let _ = self.terminate.send(());
        self.task.join_all().map(drop).boxed()
    }
}

/// Waits until the servers of all other versions have stopped.
pub async fn until_only(app: &App<'_>, version: &str) {
    let pods = async || app.api().list(&ApiPath::collection(Kind::Pod, &app.namespace)).await.unwrap();
    eventually("the other pods are gone", async || pods().await.iter().all(|pod| image(pod) == version).then_some(()))
        .await;
}

fn image(pod: &Value) -> &str {
    pod["spec"]["containers"][0]["image"].as_str().unwrap()
}
