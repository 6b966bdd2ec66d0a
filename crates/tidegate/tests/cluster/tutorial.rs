//! The commands of docs/tutorial.md, as they are written.

use serde_json::json;
use tidegate_api::kind::Kind;
use tidegate_sandbox::Scratch;

use crate::cli::terminal::{Running, Terminal, path_with_tidegate};
use crate::cluster::{in_namespace, repository};
use crate::judge::exporter::Exporter;
use crate::manifests::{deployment, service};
use crate::metric_servers::prometheus::start_prometheus;

#[test]
#[ignore = "needs kubectl"]
fn the_tutorial_ships_a_good_version_and_sends_a_bad_one_back() {
    in_namespace(async |app| {
        let (exporter, folder) = (Exporter::start(app.api()).await, Scratch::new().unwrap());
        let (_prometheus, address) = start_prometheus(&folder, exporter.address, "exporter_up").await;
        let mut web = deployment();
        web["spec"]["replicas"] = 6.into();
        app.create(&[web, service("web")]).await;

        let mut terminal = Terminal::of(&app);
        let mut kubeconfig: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&terminal.kubeconfig).unwrap()).unwrap();
        kubeconfig["contexts"][0]["context"]["namespace"] = json!(app.namespace);
        terminal.kubeconfig = folder.write("kubeconfig", kubeconfig.to_string()).unwrap();
        let variables = [
            ("PROMETHEUS", &*address),
            ("PRESET", "istio/errors"),
            ("INTERVAL", "2s"),
            ("GOOD", "good"),
            ("BAD", "bad"),
        ];
        let (page, mut printed) = (std::fs::read_to_string(repository().join("docs/tutorial.md")).unwrap(), Vec::new());
        for block in page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0) {
            let mut bash = terminal.command("/bin/bash".as_ref());
            let ran = Running::start(bash.env("PATH", path_with_tidegate()).envs(variables).args(["-euc", block]))
                .end()
                .await;
            assert_eq!(ran.code, 0, "{block}\n{ran:?}");
            printed.push(ran.out);
        }
        let [_, _, good, bad, back] = &printed[..] else { panic!("{printed:?}") };
        assert!(good.ends_with("Healthy\n"), "{good}");
        assert!(
            ["It was sent back", "aborted by an analysis", "times as many"].iter().all(|it| bad.contains(it)),
            "{bad}"
        );
        assert!(back.contains("Aborted"), "{back}");
        assert!(
            app.until_healthy_on("good").await.all(Kind::AnalysisRun).any(|run| run["status"]["phase"] == "Successful")
        );
    });
}
