use super::*;

#[test]
fn the_duration_counts_from_availability_and_the_pods_outlast_it_by_the_delay() {
    let mut story = Story::new(json!({"duration": "1m"}));
    assert_eq!(story.settle().after(100).status().phase, Phase::Pending);
    assert_eq!(story.start_pods().after(59).status().phase, Phase::Running);
    assert_eq!(
        story.cluster.decide(&story.key, crate::experiment::decide).wake_at,
        Some(story.cluster.now.plus_seconds(1))
    );
    assert_eq!(story.after(1).status().phase, Phase::Successful);

    assert_eq!((story.after(29).set("try-a").size, story.names(Kind::Service).len()), (1, 1));
    assert_eq!((story.after(1).set("try-a").size, story.names(Kind::Service).len()), (0, 0));
    assert_eq!(story.status().template_statuses[0].service_name, "");
    let expected = "NewReplicaSetCreated TemplateProgressing ExperimentPending TemplateRunning ExperimentRunning \
                    TemplateSuccessful ExperimentSuccessful ScalingReplicaSet";
    assert_eq!(story.events.join(" "), expected);
}

#[test]
fn templates_with_the_same_pods_get_services_that_tell_them_apart() {
    let story = Story::running(json!({"templates": [template("a"), template("b")]}));
    assert_ne!(story.set("try-a").hash(), story.set("try-b").hash());
    for (name, status) in ["try-a", "try-b"].into_iter().zip(&story.status().template_statuses) {
        assert_eq!(story.cluster.typed::<Service>(&key(Kind::Service, name)).selector, story.set(name).pod_labels);
        assert_eq!((status.service_name.as_str(), status.pod_template_hash.as_str()), (name, story.set(name).hash()));
    }
    assert_eq!(story.status().template_statuses[1].collision_count, Some(1));
}

#[test]
fn a_template_takes_no_hash_that_a_neighbours_pods_have() {
    let taken = Story::running(json!({})).set("try-a").hash().to_owned();
    let mut story = Story::new(json!({}));
    let metadata = json!({"name": "stable", "labels": {tidegate_api::names::HASH_LABEL: taken}});
    story.cluster.put(Kind::ReplicaSet, json!({"metadata": metadata, "spec": {"replicas": 1, "template": pod()}}));
    assert_ne!(story.settle().set("try-a").hash(), taken);
}

#[test]
fn several_ports_get_distinct_names_and_none_comes_twice() {
    let mut many = template("a");
    let ports = json!([{"containerPort": 80, "name": "http"}, {"containerPort": 53, "protocol": "UDP"}]);
    let sidecar = json!([{"containerPort": 80}, {"containerPort": 81, "name": "http"}]);
    many["template"]["spec"]["containers"] =
        json!([{"name": "a", "image": "a", "ports": ports}, {"name": "b", "image": "b", "ports": sidecar}]);
    let story = Story::running(json!({"templates": [many]}));
    let ports = story.cluster.json(&key(Kind::Service, "try-a"))["spec"]["ports"].as_array().unwrap();
    assert_eq!(ports.iter().map(|port| &port["name"]).collect::<Vec<_>>(), ["http", "port-53-udp", "port-81-tcp"]);
}

#[test]
fn pods_without_ports_run_without_a_service_and_a_warning_says_so() {
    let mut portless = template("a");
    portless["template"]["spec"]["containers"] = json!([{"name": "a", "image": "a"}]);
    let story = Story::running(json!({"templates": [portless]}));
    assert!(story.names(Kind::Service).is_empty());
    assert_eq!(story.events.iter().filter(|reason| *reason == "ServiceSkipped").count(), 1);
}

#[test]
fn a_users_service_of_the_same_name_is_an_error_and_is_left_alone() {
    let mut story = Story::new(json!({}));
    story.cluster.put(Kind::Service, json!({"metadata": {"name": "try-a"}}));
    assert_eq!(story.settle().after(60).status().phase, Phase::Error);
    assert_eq!(story.names(Kind::Service), ["try-a"]);
}

#[test]
fn an_earlier_experiments_service_of_the_same_name_is_waited_for() {
    let mut story = Story::new(json!({}));
    let owner = json!({"kind": "Experiment", "name": "earlier", "uid": "other", "controller": true});
    let service = story.cluster.put(Kind::Service, json!({"metadata": {"name": "try-a", "ownerReferences": [owner]}}));
    assert_eq!(story.settle().start_pods().status().message, "Service/try-a still belongs to Experiment/earlier");
    story.cluster.remove(&service);
    assert_eq!(story.settle().status().phase, Phase::Running);
}

#[test]
fn pods_that_never_start_fail_it_for_good_at_the_deadline() {
    let mut story = Story::new(json!({"progressDeadlineSeconds": 60}));
    assert_eq!(story.settle().after(59).status().phase, Phase::Pending);
    assert_eq!(story.after(1).status().phase, Phase::Failed);
    assert_eq!(story.start_pods().edit(json!({"spec": {"terminate": true}})).status().phase, Phase::Failed);
}

#[test]
fn a_refused_create_is_an_error_and_an_unanswered_one_is_tried_again() {
    for (code, phase) in [(422, Phase::Error), (503, Phase::Running)] {
        let mut story = Story::new(json!({}));
        story.cluster.failing.insert(key(Kind::ReplicaSet, "try-a"), Failure::new(code, "no"));
        assert_eq!(story.settle().status().message, "cannot create ReplicaSet/try-a: no");
        story.cluster.failing.clear();
        assert_eq!(story.settle().start_pods().status().phase, phase);
    }
}

#[test]
fn an_invalid_spec_withholds_success_but_not_termination() {
    let mut story = Story::running(json!({"duration": "1s", "scaleDownDelaySeconds": 0}));
    assert_eq!(story.edit(json!({"spec": {"duration": "soon"}})).after(5).status().phase, Phase::Running);
    assert!(story.status().conditions.iter().any(|condition| condition.type_ == "InvalidSpec"));
    assert_eq!(story.edit(json!({"spec": {"terminate": true}})).set("try-a").size, 0);
}

#[test]
fn a_template_that_leaves_the_spec_is_taken_down() {
    let mut story = Story::running(json!({"templates": [template("a"), template("b")]}));
    story.edit(json!({"spec": {"templates": [template("a")]}})).after(30);
    assert_eq!((story.set("try-a").size, story.set("try-b").size), (1, 0));
    assert_eq!(story.names(Kind::Service), ["try-a"]);
}

#[test]
fn the_delay_starts_only_when_the_rollouts_traffic_has_left() {
    let mut story = Story::running(json!({"duration": "1s"}));
    let weights = json!({"additional": [{"weight": 10, "serviceName": "try-a"}]});
    let rollout = json!({"metadata": {"name": "web", "uid": "r"}, "status": {"canary": {"weights": weights}}});
    let rollout = story.cluster.put(Kind::Rollout, rollout);
    let owner = json!({"kind": "Rollout", "name": "web", "uid": "r", "controller": true});
    story.edit(json!({"metadata": {"ownerReferences": [owner]}})).after(1).after(600);
    assert_eq!((story.set("try-a").size, story.names(Kind::Service).len()), (1, 1));

    story.cluster.merge(&rollout, json!({"status": {"canary": null}}));
    assert_eq!(story.settle().after(29).set("try-a").size, 1);
    assert_eq!((story.after(1).set("try-a").size, story.names(Kind::Service).len()), (0, 0));
}

#[test]
fn a_step_copies_the_replica_sets_pods_and_a_weight_asks_for_a_service() {
    let step = json!({"templates": [
        {"name": "old", "specRef": "stable", "metadata": {"labels": {"role": "baseline"}}},
        {"name": "new", "specRef": "canary", "weight": 5},
    ]});
    let set = |seconds: i32| json!({"spec": {"minReadySeconds": seconds, "selector": {"matchLabels": {"app": "web"}}, "template": pod()}});
    let step = serde_json::from_value(step).unwrap();
    let spec = crate::experiment::spec_for_step(&Rollout::default(), &step, &set(1), &set(2)).unwrap();
    let [old, new] = &spec.templates[..] else { panic!("{spec:?}") };
    assert_eq!(
        (old.min_ready_seconds, old.service.is_some(), new.min_ready_seconds, new.service.is_some()),
        (1, false, 2, true)
    );
    assert_eq!(&old.selector.as_ref().unwrap().match_labels, old.template.labels());
    assert_eq!(old.template.labels().get("role").unwrap(), "baseline");
}
