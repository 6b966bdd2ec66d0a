//! What `tidegate rehearse` prints for an example is what the real control plane goes through.

use std::process::Command;

use serde_json::Value;
use tidegate_api::kind::Kind;

use crate::cluster::{in_namespace, repository};
use crate::manifests::{self, IMAGE};
use crate::moment::{Moment, claims_health};

const NEW: &str = "next";

/// The new version's share of the traffic, and the pods asked of the old and the new version.
type State = [i64; 3];

#[test]
fn a_canary_goes_as_rehearsed() {
    goes_as_rehearsed("nginx-canary.yaml", &[0, 20, 60, 100], |now| {
        let through = |service, weight| if now.selected_by(service) == NEW { weight } else { 0 };
        through("shop-canary", now.weight()) + through("shop-stable", 100 - now.weight())
    });
}

#[test]
fn a_blue_green_update_goes_as_rehearsed() {
    goes_as_rehearsed("blue-green.yaml", &[0, 100], |now| if now.selected_by("checkout") == NEW { 100 } else { 0 });
}

fn goes_as_rehearsed(example: &str, shares: &[i64], share: fn(&Moment) -> i64) {
    let file = repository().join("examples").join(example);
    let objects = manifests::read(&file);
    let rollout = objects.iter().find(|object| object["kind"] == "Rollout").unwrap().clone();
    let (name, old) =
        (rollout["metadata"]["name"].as_str().unwrap(), rollout.pointer(IMAGE).unwrap().as_str().unwrap());

    let output =
        Command::new(env!("CARGO_BIN_EXE_tidegate")).args(["rehearse", "-o", "json", "-f"]).arg(&file).output();
    let report: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    let rows = report["rehearsals"][0]["timeline"].as_array().unwrap().iter();
    let state = |row: &Value| {
        [&row["newPercent"], &row["old"]["desired"], &row["new"]["desired"]].map(|it| it.as_f64().unwrap() as i64)
    };
    let mut rehearsed: Vec<State> = vec![[0, rollout["spec"]["replicas"].as_i64().unwrap(), 0]];
    rehearsed.extend(rows.map(state));
    rehearsed.dedup();
    assert_eq!(column(&rehearsed, 0), shares);

    in_namespace(async |app| {
        app.create(&objects).await;
        app.until("it is healthy", |now| claims_health(now.get(Kind::Rollout, name))).await;
        let start = app.set_image_of(&app.path(Kind::Rollout, name), NEW).await;
        app.until("the old pods are gone", |now| {
            now.has_made_healthy(now.get(Kind::Rollout, name), NEW) && now.desired(old) == 0
        })
        .await;
        let moments = app.history.since(start).await;
        let real: Vec<State> = moments.iter().map(|now| [share(now), now.desired(old), now.desired(NEW)]).collect();

        for index in 0..3 {
            assert_eq!(column(&rehearsed, index), column(&real, index), "column {index}, rehearsed and real");
        }
        // A row sums up the writes of one moment, so the real states are the rows and some in between.
        let mut ahead = real.iter();
        assert!(rehearsed.iter().all(|row| ahead.any(|state| state == row)), "rehearsed {rehearsed:?}, real {real:?}");
    });
}

fn column(states: &[State], index: usize) -> Vec<i64> {
    let mut values: Vec<i64> = states.iter().map(|state| state[index]).collect();
    values.dedup();
    values
}
