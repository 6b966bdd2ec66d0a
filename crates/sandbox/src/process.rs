//! Child processes that cannot outlive this one.
//!
//! A watchdog is a shell that reads a pipe of which only this process holds the other end. However this process ends,
//! SIGKILL included, the kernel closes the pipe and the watchdog acts.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};

const POLL: Duration = Duration::from_millis(50);
const LINES_IN_AN_ERROR: usize = 8;

pub(crate) struct Watchdog(Child);

impl Watchdog {
    /// Runs `script`, with `argument` as `$1`, once it is dropped or this process has ended.
    pub(crate) fn arm(script: &str, argument: &Path) -> Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.arg("-c").arg(format!("trap '' HUP INT TERM; read -r _; {script}")).arg("tidegate-watchdog");
        shell.arg(argument).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        join_group(&mut shell, 0)?;
        Ok(Self(shell.spawn().context("cannot start /bin/sh")?))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.0.wait();
    }
}

#[cfg(unix)]
fn join_group(command: &mut Command, group: u32) -> Result<()> {
    std::os::unix::process::CommandExt::process_group(command, group.try_into()?);
    Ok(())
}

#[cfg(not(unix))]
fn join_group(_: &mut Command, _: u32) -> Result<()> {
    bail!("the sandbox needs Linux or macOS; on Windows, use WSL 2")
}

/// A running program. Dropping it kills the program and all that the program started.
pub struct Process {
    name: String,
    log: PathBuf,
    child: Child,
    _watchdog: Watchdog,
}

impl Process {
    /// Appends the program's output to `log`.
    pub fn spawn(command: &mut Command, log: &Path) -> Result<Self> {
        let program = PathBuf::from(command.get_program());
        let output = File::options().create(true).append(true).open(log);
        let output = output.with_context(|| format!("cannot write {}", log.display()))?;
        // The watchdog kills its own process group, so it can never hit a stranger with a reused process id.
        let watchdog = Watchdog::arm("kill -KILL 0", &program)?;
        join_group(command, watchdog.0.id())?;
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        let child = command.spawn().with_context(|| format!("cannot start {}", program.display()))?;
        let name = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, log: log.to_owned(), child, _watchdog: watchdog })
    }

    /// As `spawn`, for a program that talks only to this machine and so must not be sent through the user's proxy.
    pub fn spawn_local(command: &mut Command, log: &Path) -> Result<Self> {
        for name in ["http_proxy", "https_proxy", "all_proxy"] {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        Self::spawn(command, log)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// All that the program has written so far.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// The last few lines of the output, for an error message.
    pub fn last_words(&self) -> String {
        let output = self.output();
        let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
        lines.iter().skip(lines.len().saturating_sub(LINES_IN_AN_ERROR)).map(|line| format!("\n  {line}")).collect()
    }

    pub fn ensure_running(&mut self) -> Result<()> {
        match self.child.try_wait()? {
            Some(status) => bail!("{} ended ({status}):{}", self.name, self.last_words()),
            None => Ok(()),
        }
    }

    pub async fn ended(&mut self) -> Result<ExitStatus> {
        loop {
            if let Some(status) = self.child.try_wait()? {
                return Ok(status);
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Asks `is_ready` until it says yes. Fails at once when the program ends, and else after `limit`.
    pub async fn ready<F: Future<Output = bool>>(&mut self, limit: Duration, is_ready: impl Fn() -> F) -> Result<()> {
        let asking = async {
            while !is_ready().await {
                self.ensure_running()?;
                tokio::time::sleep(POLL * 2).await;
            }
            Ok(())
        };
        match tokio::time::timeout(limit, asking).await {
            Ok(outcome) => outcome,
            Err(_) => bail!("{} was not ready after {} s:{}", self.name, limit.as_secs(), self.last_words()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
