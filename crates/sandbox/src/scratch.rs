//! A private folder that goes away with this process, however that ends.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::process::Watchdog;

/// Programs that write here are killed at the same moment, so one attempt can lose the race against them.
const REMOVE: &str = r#"for _ in 1 2 3; do rm -rf -- "$1" && break; sleep 1; done"#;

pub struct Scratch {
    path: PathBuf,
    _watchdog: Watchdog,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("tidegate-").tempdir().context("cannot create a temporary folder")?;
        let watchdog = Watchdog::arm(REMOVE, folder.path())?;
        Ok(Self { path: folder.keep(), _watchdog: watchdog })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.join(name);
        fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}
