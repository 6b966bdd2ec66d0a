use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use tidegate_sandbox::{Process, Scratch};

use crate::eventually;

const AS_PARENT: &str = "TIDEGATE_TEST_AS_PARENT";

/// A program that has started another, whose process id comes second.
async fn family(folder: &Scratch) -> (Process, String) {
    let mut shell = Command::new("/bin/sh");
    let process = Process::spawn(shell.args(["-c", "sleep 600 & echo $!; wait"]), &folder.join("log")).unwrap();
    let grandchild = eventually("a process id", async || process.output().strip_suffix('\n').map(str::to_owned)).await;
    (process, grandchild)
}

/// An orphan stays a zombie where nothing reaps it, as in many containers.
fn is_alive(id: &str) -> bool {
    let state = match std::fs::read_to_string(format!("/proc/{id}/stat")) {
        Ok(stat) => stat.rsplit_once(") ").unwrap().1.to_owned(),
        Err(_) if cfg!(target_os = "linux") => return false,
        Err(_) => {
            String::from_utf8(Command::new("ps").args(["-o", "stat=", "-p", id]).output().unwrap().stdout).unwrap()
        }
    };
    !state.is_empty() && !state.starts_with('Z')
}

#[tokio::test]
async fn a_drop_ends_the_program_and_its_children_and_removes_the_folder() {
    let folder = Scratch::new().unwrap();
    let (process, grandchild) = family(&folder).await;
    let (child, path) = (process.id().to_string(), folder.path().to_owned());
    assert!(is_alive(&child) && is_alive(&grandchild));
    drop((process, folder));
    assert!(!is_alive(&child) && !path.exists());
    eventually("the grandchild ends", async || (!is_alive(&grandchild)).then_some(())).await;
}

/// Runs itself a second time, to be the parent that is killed.
#[tokio::test]
async fn nothing_outlives_a_parent_that_is_killed() {
    if std::env::var_os(AS_PARENT).is_some() {
        let folder = Scratch::new().unwrap();
        let (process, grandchild) = family(&folder).await;
        eprintln!("{} {grandchild} {}", process.id(), folder.path().display());
        // Ends by itself if the test does.
        return drop(std::io::stdin().read_line(&mut String::new()));
    }
    let mut parent = Command::new(std::env::current_exe().unwrap());
    parent.args(["nothing_outlives_a_parent", "--nocapture"]).env(AS_PARENT, "1");
    let mut parent = parent.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(parent.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let [child, grandchild, folder] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
    let leftovers = || [is_alive(child), is_alive(grandchild), PathBuf::from(folder).exists()];
    assert_eq!(leftovers(), [true; 3]);
    parent.kill().unwrap();
    parent.wait().unwrap();
    eventually("all is gone", async || (leftovers() == [false; 3]).then_some(())).await;
}

#[tokio::test]
async fn a_program_that_ends_before_it_is_ready_is_quoted() {
    let (folder, mut shell) = (Scratch::new().unwrap(), Command::new("/bin/sh"));
    let mut process = Process::spawn(shell.args(["-c", "echo no such flag; exit 2"]), &folder.join("log")).unwrap();
    let error = process.ready(Duration::from_secs(120), || async { false }).await.unwrap_err();
    assert_eq!(error.to_string(), "sh ended (exit status: 2):\n  no such flag");
}
