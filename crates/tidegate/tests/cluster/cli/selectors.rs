//! `status`, `undo` and `list` on the Rollouts that a label query finds, and `try` on a Rollout's arguments.

use serde_json::{Value, json};
use tidegate_api::kind::Kind;

use super::terminal::Terminal;
use crate::cluster::in_namespace;
use crate::manifests::{ROLLOUT, analysis, basic_canary, template};

#[test]
fn a_label_query_takes_the_place_of_a_name() {
    in_namespace(async |app| {
        let terminal = Terminal::of(&app);
        for (name, tier) in [("a", "front"), ("b", "front"), ("c", "back")] {
            let text = basic_canary(1, json!([])).to_string().replace(ROLLOUT, name);
            let mut rollout: Value = serde_json::from_str(&text).unwrap();
            rollout["metadata"]["labels"]["tier"] = tier.into();
            app.create(&[rollout]).await;
            terminal.says(&format!("status {name}")).await;
            app.set_image_of(&app.path(Kind::Rollout, name), "v2").await;
        }
        let waited = terminal.says("status -l tier=front").await;
        assert!(waited.contains("a: Healthy") && waited.ends_with("b: Healthy") && !waited.contains("c: "), "{waited}");
        assert_eq!(terminal.says("undo -l tier=front").await, "rollout 'a' undo\nrollout 'b' undo");
        for (tier, images) in [("front", vec!["v1", "v1"]), ("back", vec!["v2"])] {
            let listed = terminal.json(&format!("list rollouts -l tier={tier}")).await;
            let found = listed["rollouts"].as_array().unwrap().iter().map(|it| it["containers"][0]["image"].clone());
            assert_eq!(found.collect::<Vec<_>>(), images);
        }
        terminal.refuses("status -l tier=none", "no Rollout that matches").await;
    });
}

#[test]
fn try_takes_the_template_and_its_arguments_from_a_rollout() {
    in_namespace(async |app| {
        let (terminal, mut step) = (Terminal::of(&app), analysis());
        let mut check = template(
            json!({"provider": {"prometheus": {"address": "http://prometheus.test", "query": "up{app='{{args.app}}'}"}}}),
        );
        check["spec"]["args"] = json!([{"name": "app"}]);
        step["args"] = json!([{"name": "app", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]);
        app.create(&[check, basic_canary(0, json!([{"analysis": step}]))]).await;
        for (flags, query) in [("", "up{app='web'}"), (" -a app=other", "up{app='other'}")] {
            assert_eq!(
                terminal.json(&format!("try --rollout web --value [1]{flags}")).await["metrics"][0]["query"],
                query
            );
        }
    });
}
