//! Headless Chromium, driven through `chromedriver` from PATH.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};
use tidegate_sandbox::{Process, Scratch, free_port};

use super::server::answer;
use crate::cluster::{PATIENCE, eventually, http_client, patiently};

pub const DOWN: &str = "\u{e015}";
pub const END: &str = "\u{e010}";
pub const ENTER: &str = "\u{e007}";

pub struct Browser {
    session: String,
    _driver: Process,
    _folder: Scratch,
}

impl Browser {
    pub async fn open(url: &str) -> Self {
        let (folder, port) = (Scratch::new().unwrap(), free_port().unwrap());
        let mut command = Command::new("chromedriver");
        command.arg(format!("--port={port}")).env("TMPDIR", folder.path());
        let mut driver = Process::spawn_local(&mut command, &folder.join("chromedriver.log")).unwrap();
        let root = format!("http://127.0.0.1:{port}");
        driver
            .ready(PATIENCE, || async { http_client().get(format!("{root}/status")).send().await.is_ok() })
            .await
            .unwrap();

        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server \
                     --window-size=1280,900";
        let only_this_machine = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
        // Chromium's sandbox does not start as root.
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        let flags: Vec<_> =
            flags.split(' ').chain([only_this_machine]).chain(is_root.then_some("--no-sandbox")).collect();
        let wishes = json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}});
        let session = post(&format!("{root}/session"), wishes).await.unwrap()["sessionId"].take();
        let browser =
            Self { session: format!("{root}/session/{}", session.as_str().unwrap()), _driver: driver, _folder: folder };
        browser.command("url", json!({"url": url})).await.unwrap();
        browser
    }

    async fn command(&self, path: &str, body: Value) -> Result<Value, Value> {
        post(&format!("{}/{path}", self.session), body).await
    }

    /// The visible text of all that the selector matches.
    async fn texts(&self, selector: &str) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])]
            .filter((each) => each.checkVisibility()).map((each) => each.innerText ?? each.textContent)";
        let found = self.command("execute/sync", json!({"script": script, "args": [selector]})).await;
        serde_json::from_value(found.unwrap_or_default()).unwrap_or_default()
    }

    pub async fn count(&self, selector: &str) -> usize {
        self.texts(selector).await.len()
    }

    pub async fn sees(&self, selector: &str, text: &str) {
        let look = async || self.texts(selector).await.into_iter().find(|each| each.contains(text));
        if patiently(look).await.is_none() {
            panic!("{selector} never showed {text:?}. The page says:\n{}", self.texts("body").await.concat());
        }
    }

    pub async fn title(&self) -> Value {
        self.command("execute/sync", json!({"script": "return document.title", "args": []})).await.unwrap()
    }

    /// The value of an expression.
    pub async fn evaluate(&self, script: &str) -> Value {
        self.command("execute/sync", json!({"script": format!("return {script}"), "args": []})).await.unwrap()
    }

    pub async fn set_width(&self, width: u32) {
        let metrics = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        let body = json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": metrics});
        self.command("goog/cdp/execute", body).await.unwrap();
    }

    /// The earlier ones stay visible, and later commands go to this one.
    pub async fn open_window(&self, url: &str) {
        let handle = self.command("window/new", json!({"type": "window"})).await.unwrap()["handle"].take();
        self.command("window", json!({"handle": handle})).await.unwrap();
        self.command("url", json!({"url": url})).await.unwrap();
    }

    pub async fn click(&self, selector: &str) {
        self.on(selector, "click", json!({})).await;
    }

    pub async fn type_into(&self, selector: &str, keys: &str) {
        self.on(selector, "value", json!({"text": keys})).await;
    }

    async fn on(&self, selector: &str, action: &str, body: Value) {
        let attempt = async || {
            let found = self.command("element", json!({"using": "css selector", "value": selector})).await.ok()?;
            let id = found.as_object()?.values().next()?.as_str()?;
            self.command(&format!("element/{id}/{action}"), body.clone()).await.ok()
        };
        eventually(&format!("{selector} could be used"), attempt).await;
    }

    /// Of scripts and of the content security policy. Requests that fail are some tests' point.
    pub async fn assert_no_errors(&self) {
        let log = self.command("se/log", json!({"type": "browser"})).await.unwrap();
        let errors: Vec<_> = log.as_array().unwrap().iter().filter(|entry| entry["source"] != "network").collect();
        assert!(errors.is_empty(), "{errors:#?}");
    }
}

async fn post(url: &str, body: Value) -> Result<Value, Value> {
    let (status, mut body) = answer(http_client().post(url).timeout(PATIENCE).body(body.to_string())).await;
    if status == 200 { Ok(body["value"].take()) } else { Err(body) }
}
