//! `tidegate try`, without a cluster and with one.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tidegate_sandbox::{Scratch, User};

use crate::cluster::{in_namespace, run};
use crate::manifests::{job_template, template};
use crate::mock::{Server, ok, self_signed};

fn try_with(kubeconfig: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tidegate"));
    command.env_clear().env("KUBECONFIG", kubeconfig).arg("try").args(arguments).output().unwrap()
}

fn try_file(objects: &[Value], arguments: &[&str]) -> Output {
    let (folder, documents) = (Scratch::new().unwrap(), objects.iter().map(|object| format!("---\n{object}\n")));
    let file = folder.write("template.yaml", documents.collect::<String>()).unwrap();
    try_with(&folder.join("no-cluster"), &[&["-f", file.to_str().unwrap()], arguments].concat())
}

/// The report on the first metric.
pub fn tried(objects: &[Value], arguments: &[&str]) -> Value {
    let output = try_file(objects, &[arguments, &["-o", "json"]].concat());
    let mut report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(output.status.success(), report["metrics"][0]["phase"] == "Successful");
    report["metrics"][0].take()
}

fn health_check(url: &str) -> Value {
    let web = json!({"url": format!("{url}/{{{{args.app}}}}?key={{{{args.key}}}}"), "jsonPath": "{.rate}"});
    let mut template = template(json!({"successCondition": "result < 0.1", "provider": {"web": web}}));
    let key = json!({"name": "key", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "health"}}});
    template["spec"]["args"] = json!([{"name": "app"}, key]);
    template
}

fn secret(entries: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "keys"}, "stringData": entries})
}

#[test]
fn it_prints_the_query_the_value_and_the_verdict_and_no_secret() {
    let server = run(Server::start(|_| ok(json!({"rate": 0.05}))));
    let output = try_file(&[health_check(&server.url), secret(json!({"health": "hunter2"}))], &["-a", "app=shop"]);
    let expected = format!(
        "check (web)\n  query       GET {}/shop?key={{{{args.key}}}}\n  success if  result < 0.1\n  value       0.05\n  \
         verdict     Successful\n",
        server.url
    );
    assert_eq!((output.status.code(), String::from_utf8(output.stdout).unwrap()), (Some(0), expected));
    assert!(matches!(&server.requests()[..], [only] if only.head.starts_with("GET /shop?key=hunter2 ")));
}

#[test]
fn a_given_value_needs_neither_the_provider_nor_its_secret() {
    let server = run(Server::start(|_| ok("")));
    for (value, phase) in [("0.05", "Successful"), ("0.5", "Failed"), ("up", "Error")] {
        assert_eq!(tried(&[health_check(&server.url)], &["-a", "app=shop", "--value", value])["phase"], phase);
    }
    assert!(server.requests().is_empty());
}

#[test]
fn what_cannot_be_tried_is_refused_with_its_cause() {
    let check = || health_check("http://127.0.0.1");
    let cases: [(Value, &[&str], &str); 5] = [
        (check(), &[], "pass -a app=VALUE"),
        (check(), &["-a", "ap=shop"], r#"no argument "ap""#),
        (check(), &["-a", "app=shop", "--metric", "other"], r#"no metric "other""#),
        (job_template(), &[], "runs only under the controller"),
        (secret(json!({})), &[], "the files have no AnalysisTemplate"),
    ];
    for (object, arguments, cause) in cases {
        let output = try_file(&[object], arguments);
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

#[test]
fn the_template_its_secret_and_its_authority_come_from_the_cluster() {
    in_namespace(async |app| {
        let (acceptor, authority) = self_signed("127.0.0.1", true, 3000);
        let server = Server::start_with(Some(acceptor), |_| ok(json!({"rate": 0}))).await;
        let mut template = health_check(&server.url);
        let trust = json!({"name": "tidegate/ca/check", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "ca"}}});
        template["spec"]["args"].as_array_mut().unwrap().push(trust);
        app.create(&[template, secret(json!({"health": "k", "ca": authority}))]).await;
        let kubeconfig = app.cluster.plane.kubeconfig(User::Admin);
        let output = try_with(&kubeconfig, &["check", "-n", &app.namespace, "-a", "app=shop"]);
        assert!(output.status.success() && server.requests().len() == 1, "{output:?}");
    });
}

#[test]
fn a_field_without_a_value_counts_as_missing() {
    let mut template =
        template(json!({"successCondition": "result < 1", "provider": {"web": {"url": "http://127.0.0.1:1"}}}));
    template["metadata"]["namespace"] = Value::Null;
    assert_eq!(tried(&[template], &["--value", "0"])["phase"], "Successful");
}
