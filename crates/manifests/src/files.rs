//! Finds and reads the files that a command line names.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::{Fault, MAX_BYTES, MAX_DEPTH, MAX_FILES, Manifest, documents};

/// The objects in these files, in order. `-` is standard input. A folder stands for the `.yaml`, `.yml` and `.json`
/// files under it, of which those that hold no Kubernetes objects are passed over.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Manifest>, Fault> {
    let mut manifests = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            let name = "<stdin>";
            manifests.extend(documents::parse(name, &content(name, Ok(io::stdin().lock()))?)?);
        } else if path.is_dir() {
            let mut files = Vec::new();
            list(path, 0, &mut files)?;
            for file in files {
                let name = file.to_string_lossy();
                manifests.extend(documents::objects(&name, &content(&name, File::open(&file))?)?.into_iter().flatten());
            }
        } else {
            let name = path.to_string_lossy();
            manifests.extend(documents::parse(&name, &content(&name, File::open(path))?)?);
        }
    }
    Ok(manifests)
}

/// Reads one byte past the limit, which is enough to refuse it.
fn content(name: &str, source: io::Result<impl Read>) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    let read = source.and_then(|source| source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| Fault::in_file(name, None, format!("cannot be read: {error}")))
}

/// Leaves out what is hidden, and links to folders, which may form a loop.
fn list(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<(), Fault> {
    let fault = |message: String| Fault::in_file(&folder.to_string_lossy(), None, message);
    if depth > MAX_DEPTH {
        return Err(fault(format!("is nested deeper than the limit of {MAX_DEPTH} folders")));
    }
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| fault(format!("cannot be read: {error}")))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
        let path = entry.path();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if entry.file_type().is_ok_and(|type_| type_.is_dir()) {
            list(&path, depth + 1, files)?;
        } else if ["yaml", "yml", "json"].contains(&extension.as_str()) && path.is_file() {
            files.push(path);
        }
        if files.len() > MAX_FILES {
            return Err(fault(format!("makes more than the limit of {MAX_FILES} files")));
        }
    }
    Ok(())
}
