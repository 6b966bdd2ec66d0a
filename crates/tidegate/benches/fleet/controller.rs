//! The controller's process, and what Linux says that it costs.

use std::path::Path;
use std::process::Command;

use tidegate_sandbox::{Process, Scratch, free_port};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

pub struct Controller {
    pub process: Process,
    metrics_port: u16,
    _folder: Scratch,
}

pub fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

impl Controller {
    pub fn start(kubeconfig: &Path) -> Self {
        let (folder, metrics_port) = (Scratch::new().unwrap(), free_port().unwrap());
        let program = std::env::var_os("TIDEGATE_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_tidegate").into());
        let mut command = Command::new(program);
        command.args(["controller", "--leader-elect=false", "--healthzPort=0"]).env("KUBECONFIG", kubeconfig);
        command.arg(format!("--metricsPort={metrics_port}"));
        let process = Process::spawn_local(&mut command, &folder.join("tidegate.log")).unwrap();
        Self { process, metrics_port, _folder: folder }
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{file}", self.process.id())).unwrap()
    }

    /// A field of its `status`, such as `RssAnon`.
    pub fn kib(&self, field: &str) -> f64 {
        let status = self.read("status");
        status.split_once(&format!("{field}:")).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    }

    pub fn mib(&self, field: &str) -> f64 {
        rounded(self.kib(field) / 1024.0)
    }

    /// User and system time, which Linux counts in hundredths of a second.
    pub fn cpu_ms(&self) -> f64 {
        let stat = self.read("stat");
        let fields = stat.rsplit_once(')').unwrap().1.split_whitespace();
        fields.skip(11).take(2).map(|ticks| ticks.parse::<f64>().unwrap() * 10.0).sum()
    }

    pub async fn metric_series(&self) -> usize {
        let (mut server, mut page) =
            (TcpStream::connect(("127.0.0.1", self.metrics_port)).await.unwrap(), String::new());
        server.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await.unwrap();
        server.read_to_string(&mut page).await.unwrap();
        page.split_once("\r\n\r\n").unwrap().1.lines().filter(|line| !line.starts_with('#')).count()
    }
}
