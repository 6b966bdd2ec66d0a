use serde_json::json;
use tidegate_cluster::ApiPath;
use tidegate_sandbox::Process;

use super::site::{LISTED, NAME, NAMESPACE_SCOPED, Site, at_site, cluster_wide};
use crate::cluster::until_logged;
use crate::replicas::signal;
use crate::rights::update_a_canary;

#[test]
fn a_cluster_scoped_controller_updates_other_namespaces_and_goes_with_its_manager() {
    at_site(async |site| {
        let operator = site.start_operator((LISTED, site.namespace()), &[]).await;
        site.create_manager(json!({})).await;
        site.until_available().await;
        update_a_canary(&site.another().await.0, &site.start_controller().await).await;
        assert!(!operator.output().contains("WARN"), "{}", operator.output());
        let policies = [
            ("v1beta1", "mutatingadmissionpolicies", "tidegate-selectors"),
            ("v1beta1", "mutatingadmissionpolicybindings", "tidegate-names-verified"),
            ("v1", "validatingadmissionpolicybindings", "tidegate-approvers"),
        ]
        .map(|(version, plural, name)| {
            ApiPath::resource("admissionregistration.k8s.io", version, plural, "").join(name)
        });
        for policy in &policies {
            site.until_object(policy, |_| true).await;
        }

        // Nothing may rest on the operator having seen the deletion.
        drop(operator);
        site.api().delete(&site.manager(), &json!({})).await.unwrap();
        let _operator = site.start_operator((LISTED, site.namespace()), &[]).await;
        for name in [NAME, "argo-rollouts-tidegate"] {
            site.until_gone(&cluster_wide("clusterroles", name)).await;
            site.until_gone(&cluster_wide("clusterrolebindings", name)).await;
        }
        site.until_gone(&cluster_wide("clusterroles", "argo-rollouts-aggregate-to-view")).await;
        for policy in &policies {
            site.until_gone(policy).await;
        }
        site.until_gone(&site.deployment()).await;
        site.until_gone(&site.path("", "configmaps", "argo-rollouts-config")).await;
    });
}

#[test]
fn a_namespace_scoped_controller_updates_its_own_namespace() {
    at_site(async |site| {
        let _operator = site.start_operator(NAMESPACE_SCOPED, &[]).await;
        site.create_manager(json!({"namespaceScoped": true, "ha": {"enabled": true}})).await;
        site.until_available().await;
        assert_eq!(site.pods().await.len(), 2);
        update_a_canary(&site.0, &site.start_controller().await).await;
    });
}

#[test]
fn drift_is_repaired_with_one_write_each() {
    at_site(async |site| {
        let operator = site.start_operator((LISTED, site.namespace()), &[]).await;
        let resources = json!({"limits": {"cpu": 1, "memory": "1024Mi"}});
        let env = json!([{"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}, {"name": "A", "value": ""}]);
        site.create_manager(json!({"controllerResources": resources, "env": env})).await;
        site.until_available().await;
        let before = operator.output().len();
        for (path, damage, part) in [
            (site.deployment(), json!({"spec": {"replicas": 0}}), "/spec/replicas"),
            (cluster_wide("clusterroles", NAME), json!({"rules": []}), "/rules"),
            (cluster_wide("clusterrolebindings", NAME), json!({"subjects": []}), "/subjects"),
            (
                site.path("", "services", "argo-rollouts-metrics"),
                json!({"spec": {"selector": {"a": "b"}}}),
                "/spec/selector",
            ),
            (site.path("", "configmaps", "argo-rollouts-config"), json!({"data": null}), "/data"),
        ] {
            let sound = site.api().get(&path).await.unwrap();
            site.api().merge(&path, &damage).await.unwrap();
            site.until_object(&path, |now| now.pointer(part) == sound.pointer(part)).await;
        }
        let account = site.path("", "serviceaccounts", NAME);
        site.api().delete(&account, &json!({})).await.unwrap();
        site.until_object(&account, |_| true).await;
        site.until_available().await;
        site.edit_manager(json!({"networkPolicy": {"enabled": false}})).await;
        site.until_available().await;
        assert!(
            site.api()
                .get(&site.path("networking.k8s.io", "networkpolicies", "argo-rollouts-network-policy"))
                .await
                .is_err()
        );
        let log = operator.output();
        assert_eq!(log[before..].matches(" updated ").count(), 5, "{log}");
    });
}

#[test]
fn a_change_of_plugins_replaces_the_pods() {
    at_site(async |site| {
        let _operator = site.start_operator((LISTED, site.namespace()), &[]).await;
        site.create_manager(json!({})).await;
        site.until_available().await;
        let before = site.pods().await;
        site.edit_manager(json!({"plugins": {"metric": [{"name": "team/metric", "location": "file:///metric"}]}}))
            .await;
        site.until_available().await;
        assert!(matches!(&site.pods().await[..], [pod] if !before.contains(pod)));
    });
}

async fn start_replica(site: &Site) -> Process {
    let replica = site.start_operator((LISTED, site.namespace()), &["--leader-elect"]).await;
    until_logged(&replica, "started").await;
    replica
}

#[test]
fn a_standby_acts_only_once_the_leader_has_stopped() {
    at_site(async |site| {
        let mut leader = start_replica(&site).await;
        until_logged(&leader, "became the leader").await;
        let standby = start_replica(&site).await;
        site.create_manager(json!({})).await;
        site.until_available().await;
        assert_eq!(standby.output().lines().count(), 1, "{}", standby.output());
        signal(&leader, "TERM");
        assert!(leader.ended().await.unwrap().success());
        site.edit_manager(json!({"version": "next"})).await;
        site.until_available().await;
        assert!(standby.output().contains("updated Deployment/argo-rollouts"));
    });
}
