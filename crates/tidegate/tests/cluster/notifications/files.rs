//! The commands, on files as people write them.

use std::process::Command;

use tidegate_sandbox::Scratch;

const FILE: &str = "\
apiVersion: v1
kind: ConfigMap
metadata: {name: argo-rollouts-notification-configmap}
data:
  template.a: \"message: '{{.rollout.metadata.name}} {{toString .secrets.word}}'\"
---
apiVersion: v1
kind: Secret
metadata: {name: argo-rollouts-notification-secret}
data:
  word: \"aGVs\\nbG8=\"
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web, namespace: null}
spec:
  replicas: 3
";

fn notify(text: &str) -> String {
    let folder = Scratch::new().unwrap();
    folder.write("all", text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tidegate"));
    command.args("notifications template notify a all --config-map all --secret all".split(' '));
    let output = command.current_dir(folder.path()).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_null_and_wrapped_base64_are_read_as_the_api_server_does() {
    assert_eq!(notify(FILE), "message: web hello\n");
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (right, wrong, words) in [
        ("replicas: 3", "replicas: many", "all:17: spec.replicas: "),
        ("aGVs", "s3cret!", "all:11: data.word: must be base64"),
        ("  template.a", "  template.b: {message: b}\n  template.a", "all:5: data.template.b: must be text"),
        ("-configmap}", "-cm}", r#"it has ConfigMap "argo-rollouts-notification-cm""#),
    ] {
        let said = notify(&FILE.replace(right, wrong));
        assert!(said.contains(words) && !said.contains("s3cret"), "{said}");
    }
}
