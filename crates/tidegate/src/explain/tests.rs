use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tidegate_api::names::{HASH_LABEL, INSTANCE_ID, REVISION};
use tidegate_api::rollout::RolloutCondition;
use tidegate_api::time::Time;
use tidegate_api::waiting::{Reason, Waiting};
use tidegate_operations::explain::{Explanation, Facts, Kubectl};

use super::*;

const START: Time = Time::from_millis(0);
const ABORTED: &str = "Rollout aborted update to revision 2";

fn decode<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

/// A routed canary from revision 1 to 2, at the first of its two pauses.
fn canary() -> Facts {
    let replica_set = |hash: &str, revision: &str, pods: i32| {
        let metadata = json!({"labels": {HASH_LABEL: hash}, "annotations": {REVISION: revision}});
        decode(json!({"metadata": metadata, "spec": {"replicas": pods}, "status": {"availableReplicas": pods}}))
    };
    let steps =
        json!([{"setWeight": 20}, {"pause": {"duration": "5m"}}, {"setWeight": 50}, {"pause": {"duration": 600}}]);
    let side = |hash: &str, weight: i32| json!({"podTemplateHash": hash, "weight": weight});
    let rollout = decode(json!({
        "metadata": {"name": "web", "namespace": "shop", "uid": "u", "generation": 2},
        "spec": {"strategy": {"canary": {"steps": steps, "trafficRouting": {}}}},
        "status": {
            "phase": "Paused", "observedGeneration": "2", "stableRS": "aaa", "currentPodHash": "bbb",
            "currentStepIndex": 1, "canary": {"weights": {"canary": side("bbb", 20), "stable": side("aaa", 80)}},
        },
    }));
    Facts { rollout, replica_sets: vec![replica_set("aaa", "1", 5), replica_set("bbb", "2", 1)], ..Facts::default() }
}

trait Story {
    fn with_condition(self, type_: &str, reason: &str, message: &str) -> Self;
    fn waiting(self, waiting: Waiting) -> Self;
    fn paused(self, reason: &str) -> Self;
    fn aborted(self, message: &str) -> Self;
    fn with_run(self, phase: &str, measurements: Value) -> Self;
    fn explanation(&self, context: Option<&str>) -> Explanation;
    fn text(&self) -> String;
    fn says(&self, phrases: &[&str]);
}

impl Story for Facts {
    fn with_condition(mut self, type_: &str, reason: &str, message: &str) -> Self {
        let condition: RolloutCondition =
            decode(json!({"type": type_, "status": "True", "reason": reason, "message": message}));
        self.rollout.status.conditions.push(condition);
        self
    }

    fn waiting(self, waiting: Waiting) -> Self {
        self.with_condition("Waiting", waiting.reason.as_str(), &waiting.message())
    }

    fn paused(mut self, reason: &str) -> Self {
        self.rollout.status.pause_conditions = decode(json!([{"reason": reason, "startTime": START}]));
        self
    }

    fn aborted(mut self, message: &str) -> Self {
        self.rollout.status.abort = true;
        self.with_condition("Progressing", "RolloutAborted", message)
    }

    fn with_run(mut self, phase: &str, measurements: Value) -> Self {
        self.runs.push(decode(json!({
            "metadata": {"name": "web-run", "ownerReferences": [{"uid": "u", "controller": true}]},
            "spec": {"metrics": [{"name": "errors", "successCondition": "result < 0.01"}]},
            "status": {"phase": phase, "metricResults": [{"name": "errors", "phase": phase, "measurements": measurements}]},
        })));
        self
    }

    fn explanation(&self, context: Option<&str>) -> Explanation {
        let flags = Vec::from_iter(context.map(|name| ("--context", name.to_owned())));
        Explanation::of(self, &Kubectl::new(&flags, &self.rollout.metadata), START.plus_seconds(60))
    }

    /// Without our own styles.
    fn text(&self) -> String {
        text::render(&self.explanation(None), START.plus_seconds(60)).replace("\x1b[1m", "").replace("\x1b[0m", "")
    }

    #[track_caller]
    fn says(&self, phrases: &[&str]) {
        let text = self.text();
        for phrase in phrases {
            assert!(text.contains(phrase), "{phrase:?} is not in\n{text}");
        }
    }
}

#[test]
fn a_timed_pause_reads_as_the_manual_shows() {
    let wait = Waiting::new(Reason::TimedPause, "step 2 pauses for 5m").until(START.plus_seconds(300));
    let text = canary().paused("CanaryPauseStep").waiting(wait).text();
    assert!(include_str!("../../../../docs/explain.md").contains(&text.replace("1970", "2026")), "{text}");
}

#[test]
fn every_reason_has_words_of_its_own_and_a_way_back() {
    let mut headings = std::collections::BTreeSet::new();
    for reason in Reason::ALL {
        let facts = canary().waiting(Waiting::new(*reason, "the detail").on("Service/shop"));
        facts.says(&[
            "the detail",
            "on Service/shop",
            "since 1970-01-01T00:00:00Z (1m ago)",
            "tidegate abort web -n shop",
        ]);
        assert!(headings.insert(facts.text().lines().find(|line| line.starts_with("Waiting for")).unwrap().to_owned()));
        assert_eq!(json!(facts.explanation(None))["waiting"]["reason"], reason.as_str());
    }
}

#[test]
fn a_mismatch_suggests_editing_the_service_that_it_names() {
    let wait = Waiting::new(Reason::SelectorMismatch, "no pod has tier=front").on("Service/front");
    canary().waiting(wait).says(&["no pod has tier=front", "kubectl -n shop edit Service/front"]);
}

#[test]
fn pods_that_cannot_start_are_named_with_the_deadline() {
    let mut wait = Waiting::new(Reason::Pods, "0 of 1 pods").until(START.plus_seconds(600));
    wait.most_available = Some(0);
    let mut facts = canary().waiting(wait);
    facts.rollout.spec.progress_deadline_abort = true;
    let container = json!({"name": "app", "state": {"waiting": {"reason": "ImagePullBackOff"}}});
    facts.pods = vec![decode(json!({"metadata": {"name": "p"}, "status": {"containerStatuses": [container]}})); 5];
    facts.says(&["container app: ImagePullBackOff", "and 2 more", "the update is aborted, not before", "(in 9m)"]);
}

#[test]
fn an_abort_by_the_deadline_keeps_its_cause_after_the_pods_are_gone() {
    let mut facts = canary().aborted(&format!("{ABORTED}: ReplicaSet \"web-bbb\" has timed out progressing."));
    facts.rollout.status.aborted_at = Some(START);
    facts.rollout.status.message = "RolloutAborted: timed out (Pod p: container app: CrashLoopBackOff)".into();
    assert!(facts.explanation(None).notes.is_empty());
    facts.says(&["aborted by its progress deadline", "CrashLoopBackOff", "tidegate retry rollout web"]);
}

#[test]
fn an_abort_by_an_analysis_shows_the_metric_its_values_and_the_exit_code() {
    let measurements = json!([{"phase": "Successful", "value": "0.001"}, {"phase": "Failed", "value": "0.2", "message": "exit code 3"}]);
    let facts = canary().aborted(&format!("{ABORTED}: Metric assessed Failed")).with_run("Failed", measurements);
    facts.says(&["by an analysis", "metric errors is Failed", "0.001, 0.2", "if result < 0.01", "exit code 3"]);
}

#[test]
fn an_abort_by_a_person_is_not_blamed_on_an_earlier_run() {
    let facts = canary().aborted(ABORTED).with_run("Failed", json!([]));
    facts.says(&["aborted by a person"]);
    assert!(!facts.text().contains("web-run"));
}

#[test]
fn a_persons_abort_of_failing_pods_is_not_blamed_on_an_analysis() {
    let problem = "Pod p: container app: ImagePullBackOff";
    let mut facts = canary().aborted(&format!("{ABORTED} ({problem})"));
    let container = json!({"name": "app", "state": {"waiting": {"reason": "ImagePullBackOff"}}});
    facts.pods = vec![decode(json!({"metadata": {"name": "p"}, "status": {"containerStatuses": [container]}}))];
    let cause = facts.explanation(None).cause();
    assert!(
        cause.contains("by a person")
            && cause.ends_with(&format!("The traffic is going back to revision 1. {problem}.")),
        "{cause}"
    );
}

#[test]
fn an_inconclusive_step_can_be_run_again_or_accepted() {
    let mut facts = canary().paused("InconclusiveAnalysisRun").with_run("Inconclusive", json!([]));
    facts.rollout.status.canary.current_step_analysis_run_status =
        decode(json!({"name": "web-run", "status": "Inconclusive"}));
    facts.says(&["AnalysisRun/web-run is Inconclusive", "run the check again", "promote web --accept"]);
}

#[test]
fn an_inconclusive_experiment_can_be_run_again_or_accepted() {
    canary().paused("InconclusiveExperiment").says(&["run the check again", "accept the result"]);
}

#[test]
fn a_settled_rollout_has_nothing_to_wait_for_or_to_do() {
    let mut facts = canary();
    facts.rollout.status =
        decode(json!({"phase": "Healthy", "observedGeneration": "2", "stableRS": "bbb", "currentPodHash": "bbb"}));
    facts.says(&["It runs revision 2, and no update is under way."]);
    let Explanation { waiting, next, commands, notes, .. } = facts.explanation(None);
    assert!(waiting.is_none() && next.is_empty() && commands.is_empty() && notes.is_empty());
}

#[test]
fn a_blue_green_preview_says_which_service_switches() {
    let mut facts = canary().paused("BlueGreenPause");
    facts.rollout.spec.strategy =
        decode(json!({"blueGreen": {"activeService": "live", "autoPromotionEnabled": false}}));
    facts.rollout.status.blue_green.active_selector = "aaa".into();
    facts.says(&["a person to promote it", "5 of 5 pods available, 100%", "Service/live switches to revision 2"]);
}

#[test]
fn a_wait_is_inferred_from_another_controllers_status() {
    canary().paused("CanaryPauseStep").says(&["a pause to end", "until 1970-01-01T00:05:00Z (in 4m)", "is inferred"]);
}

#[test]
fn a_status_that_lags_or_is_missing_points_at_the_controller() {
    let mut facts = canary().waiting(Waiting::new(Reason::TimedPause, "").until(START));
    facts.says(&["This wait should be over"]);
    facts.rollout.metadata.generation = 3;
    facts.says(&["has yet to see generation 3"]);
    facts.rollout.status = Default::default();
    facts.rollout.metadata.labels.insert(INSTANCE_ID.into(), "blue".into());
    facts.says(&["No controller has acted on it yet", "--instance-id=blue"]);
}

#[test]
fn text_from_the_cluster_reaches_neither_the_terminal_nor_the_shell() {
    let facts = canary().waiting(Waiting::new(Reason::Pods, "a\x1b]0;title\x07\nb").on("Pod/$(id)'"));
    facts.says(&[r"a\u{1b}]0;title\u{7} b", r"describe 'Pod/$(id)'\'''"]);
    let commands = facts.explanation(Some("my cluster")).commands;
    assert!(commands[0].command.starts_with("kubectl --context 'my cluster' -n shop "));
}

#[test]
fn after_a_retreat_the_old_version_is_said_to_serve_everything() {
    let mut facts = canary().aborted(ABORTED);
    facts.rollout.status.aborted_at = Some(START);
    facts.says(&["The traffic is going back to revision 1.", "Waiting for the traffic to go back"]);
    facts.rollout.status.canary.weights = None;
    facts.says(&["The old version, revision 1, serves everything.", "tidegate undo web --to-revision 1 -n shop"]);
    facts.replica_sets[0].status.available_replicas = 0;
    facts.says(&["revision 1, which has no available pod"]);
}

#[test]
fn an_abort_that_nobody_carries_out_replaces_the_last_wait() {
    let mut facts = canary().waiting(Waiting::new(Reason::Approval, "the last wait"));
    (facts.rollout.status.abort, facts.vacancy) = (true, Some("No controller has held the Lease".into()));
    facts.says(&["so the abort is not being carried out", "Waiting for a controller to carry out the abort"]);
    assert!(!facts.text().contains("the last wait"));
}

#[test]
fn a_template_that_is_held_is_not_called_no_update() {
    let mut facts = canary().with_condition("InvalidSpec", "InvalidSpec", "a Service is missing");
    facts.rollout.status.current_pod_hash = "aaa".into();
    facts.template = Some(decode(json!({"spec": {"containers": [{"name": "app", "image": "new"}]}})));
    facts.says(&["It runs revision 1. Its pod template has changed", "a Service is missing"]);
}

#[test]
fn a_crash_suggests_the_log_and_a_failed_metric_names_whom_it_asks() {
    let mut facts = canary().aborted(&format!("{ABORTED}: failed")).with_run("Failed", json!([]));
    facts.runs[0].spec.metrics.make_mut()[0].provider =
        decode(json!({"prometheus": {"address": "http://prom.test", "query": "up"}}));
    let (state, last) = (json!({"waiting": {"reason": "CrashLoopBackOff"}}), json!({"terminated": {"exitCode": 1}}));
    let container = json!({"name": "app", "state": state, "lastState": last});
    facts.pods = vec![decode(json!({"metadata": {"name": "p"}, "status": {"containerStatuses": [container]}}))];
    facts
        .says(&["kubectl -n shop logs pod/p --container=app --previous", "asks prometheus at http://prom.test for up"]);
    assert!(facts.explanation(None).cause().contains("it asks prometheus at http://prom.test for up"));
}
