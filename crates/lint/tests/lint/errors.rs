//! One mistake is one error, at its line, with its fix.

use crate::{BORROWER, EXPERIMENT, SHOP, assert_each, brief, edited, findings};

#[test]
fn what_the_api_server_would_refuse() {
    let cases = [
        ("kind: Rollout", "kind: Rolout", "2 schema kind: did you mean Rollout?"),
        ("kind: Rollout", "kind: Canary", "2 schema kind: use one of "),
        ("argoproj.io/v1alpha1", "apps/v1", "1 schema apiVersion: make apiVersion argoproj.io/v1alpha1"),
        ("  name: web\n", "  name: Web\n", "4 invalid name: make name at most 253 lower-case"),
        ("  name: web\n", "  namespace: web\n", "3 invalid name: add name"),
        ("  name: web\n", "  name: web\n  lables: {a: b}\n", "5 schema lables: did you mean labels?"),
        ("  name: web\n", "  name: web\n  labels: {version: 1.5}\n", "5 schema version: put quotes around it"),
        ("replicas: 10", "replicas: '10'", "6 schema replicas: remove the quotes"),
        ("replicas: 10", "replicas: many", "6 schema replicas: make replicas an integer"),
        ("replicas: 10", "restartAt: tomorrow", "6 schema restartAt: make restartAt a time such as"),
        ("replicas: 10", "maxSurge: 1", "6 schema maxSurge: move it under spec.strategy.canary"),
        ("  selector:", "  selecter:", "7 schema selecter: did you mean selector?"),
        ("value: fast}", "value: fast}\n            - name: MODE", "18 schema env[1]: remove one of the two"),
        ("setWeight", "setWieght", "27 schema setWieght: did you mean setWeight?"),
        ("- setWeight: 50", "- 50", "27 schema steps[0]: make steps[0] a mapping"),
        ("pause: {duration: 5m}", "duration: 5m", "28 schema duration: move it under spec.strategy.canary.steps[]."),
        ("image: web:1", "image: '{{ .Values.image }}'", "15 schema image: pipe `helm template`"),
        ("selector: {app: web}, ports", "selector: {app: 1}, ports", "64 schema spec: put quotes around"),
    ];
    assert_each(SHOP, &cases);
}

#[test]
fn what_the_controller_would_refuse_in_a_rollout() {
    let cases = [
        ("setWeight: 50", "setWeight: 120", "27 invalid setWeight: make setWeight between 0 and 100"),
        ("duration: 5m", "duration: 5 minutes", "28 invalid duration: did you mean 5m?"),
        ("duration: 5m", "duration: 2d", "28 invalid duration: did you mean 48h?"),
        ("pause: {duration: 5m}", "pause:", "28 invalid steps[1]: write an indefinite pause as `pause: {}`"),
        ("matchLabels: {app: web}", "matchLabels: {app: shop}", "11 invalid labels: give the pod template every"),
        ("selector: {app: web}}", "selector: {app: shop}}", "21 invalid canaryService: give the pod template that"),
        ("{name: web-stable, port", "{name: other, port", "25 invalid stableIngress: point a rule of the Ingress"),
        ("{name: service, value", "{name: svc, value", "30 invalid templates: pass it in args"),
        ("      count: 3\n", "", "30 invalid templates: give the metric a count"),
        (
            "value: web-canary}",
            "valueFrom: {podTemplateHashValue: latest}}",
            "33 invalid podTemplateHashValue: did you mean Latest?",
        ),
    ];
    assert_each(SHOP, &cases);
}

#[test]
fn a_fault_in_a_template_is_reported_there_whether_or_not_a_rollout_uses_it() {
    let cases = [
        ("interval: 30s", "interval: 30sec", "44 invalid interval: did you mean 30s?"),
        ("      interval: 30s\n", "", "43 invalid interval: add an interval"),
        ("failureLimit: 1", "failureLimit: 4", "45 invalid count: raise count"),
        ("result[0] >= 0.95", "result[0] >=", "47 invalid successCondition: write a comparison"),
        ("args.service", "args.servce", "51 invalid query: did you mean {{args.service}}?"),
        ("args.service", "args.zone", "51 invalid query: add `- name: zone` to spec.args"),
        ("- name: smoke", "- name: success-rate", "52 invalid name: rename one"),
        ("restartPolicy: Never", "hostname: a", "57 invalid restartPolicy: write restartPolicy: Never"),
    ];
    assert_each(SHOP, &cases);
    let (rollout, rest) = SHOP.split_once("---").unwrap();
    assert_each(&format!("{}---{rest}", "\n".repeat(rollout.lines().count())), &cases);
}

#[test]
fn an_argument_may_be_declared_by_another_template_of_the_same_run() {
    let uses_zone = edited(SHOP, "args.service", "args.zone");
    let together =
        edited(&uses_zone, "- templateName: health", "- templateName: health\n              - templateName: b");
    let other = "{apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, metadata: {name: b}, \
                 spec: {args: [{name: zone, value: eu}]}}";
    assert_eq!(findings(&format!("{together}---\n{other}")), []);
    assert_eq!(findings(&format!("{uses_zone}---\n{other}")).len(), 1);
}

#[test]
fn experiments_and_what_their_arguments_decide() {
    let cases = [
        ("duration: 10m", "duration: soon", "6 invalid duration: write a number and a unit"),
        ("templates.purple", "templates.orange", "21 invalid value: use templates.NAME.podTemplateHash"),
        ("{name: hash, value", "{name: id, value", "17 invalid analyses[0]: pass it in args"),
        ("value: \"2\"", "value: often", "17 invalid analyses[0]:"),
        ("  args: [", "  templates: [{templateName: compare, clusterScope: true}]\n  args: [", "28 invalid templates"),
    ];
    assert_each(EXPERIMENT, &cases);
}

#[test]
fn a_borrowed_template_is_faulted_in_its_deployment() {
    let cases = [
        ("{name: api, image: api:1}", "{name: api}", "24 invalid image: add image"),
        (
            "Deployment, name: api, scaleDown: onsuccess",
            "Deploymnt, name: api",
            "6 invalid kind: did you mean Deployment?",
        ),
    ];
    assert_each(BORROWER, &cases);
}

#[test]
fn two_rollouts_cannot_share_a_service() {
    let second = edited(SHOP.split_once("---").unwrap().0, "  name: web\n", "  name: other\n");
    let found = brief(&findings(&format!("{SHOP}---\n{second}")));
    let fix = "use a Service of its own for each";
    assert_eq!(found, [format!("99 invalid stableService: {fix}"), format!("100 invalid canaryService: {fix}")]);
}

#[test]
fn no_mistake_hides_another() {
    let edits = [
        ("replicas: 10", "replicas: many"),
        ("setWeight: 50", "setWeight: 120"),
        ("duration: 5m", "duration: 1d"),
        ("interval: 30s", "interval: 30sec"),
        (">= 0.95", ">="),
        ("args.service", "args.zone"),
    ];
    let text = edits.iter().fold(SHOP.to_owned(), |text, (old, new)| edited(&text, old, new));
    let lines: Vec<_> = findings(&text).iter().map(|finding| finding.line.unwrap()).collect();
    assert_eq!(lines, [6, 27, 28, 44, 47, 51]);
}

#[test]
fn a_secret_may_reach_a_job_only_where_the_kubelet_fills_it_in() {
    let template = "apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata: {name: smoke}
spec:
  args: [{name: tag}, {name: token, valueFrom: {secretKeyRef: {name: api, key: token}}}]
  metrics:
  - name: smoke
    provider:
      job:
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
              - name: test
                image: 'test:{{args.tag}}'
                args: ['--token={{args.token}}']
";
    assert_each(template, &[("args.tag", "args.token", "16 invalid image: use it only in a container's env[].value")]);
}

#[test]
fn what_a_user_writes_cannot_pass_for_another_fault() {
    let cases = [
        ("duration: 5m", "duration: 'x; remove everything'", "28 invalid duration: write a number and a unit"),
        ("duration: 5m", "duration: 'x does not decode: y'", "28 invalid duration: write a number and a unit"),
    ];
    assert_each(SHOP, &cases);
}
