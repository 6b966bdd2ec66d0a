//! Downloads one program from an official release, and checks it against the published SHA-256.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use flate2::read::GzDecoder;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ring::digest;

use super::package::Asset;

const MIB: u64 = 1 << 20;
const CHECKSUMS_LIMIT: u64 = MIB;
const PROGRAM_LIMIT: u64 = 1024 * MIB;
const SILENCE_LIMIT: Duration = Duration::from_secs(30);
const BAR: &str = "{msg:36!} [{bar:24}] {bytes}/{total_bytes}";

pub(super) async fn fetch(asset: &Asset, mirror: Option<&str>, bin: &Path) -> Result<()> {
    let folder = match mirror {
        Some(mirror) => format!("{}/{}", mirror.trim_end_matches('/'), asset.folder),
        None => format!("https://{}", asset.folder),
    };
    let (url, checksums_url) = (format!("{folder}/{}", asset.file), format!("{folder}/{}", asset.checksums));
    // It fails only if a provider is installed already.
    #[expect(deprecated, reason = "ring is the workspace's one crypto provider")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::builder().connect_timeout(SILENCE_LIMIT).read_timeout(SILENCE_LIMIT).build()?;

    let mut checksums = Vec::new();
    copy(&client, &checksums_url, CHECKSUMS_LIMIT, &mut checksums, ProgressBar::hidden()).await?;
    let expected = checksum_of(&asset.file, &String::from_utf8_lossy(&checksums))
        .with_context(|| format!("{checksums_url} has no checksum of {}", asset.file))?;

    let bar = ProgressBar::no_length().with_message(asset.file.clone()).with_finish(ProgressFinish::Abandon);
    let bar = bar.with_style(ProgressStyle::with_template(BAR)?.progress_chars("=> "));
    let saved = bin.join(&asset.file);
    let actual = copy(&client, &url, PROGRAM_LIMIT, &mut File::create(&saved)?, bar).await?;
    ensure!(actual == expected, "the checksum of {url} is {actual}, but {expected} is published");

    let program = bin.join(asset.program);
    if saved != program {
        unpack(&saved, &program).with_context(|| format!("cannot unpack {url}"))?;
        fs::remove_file(&saved)?;
    }
    #[cfg(unix)]
    fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

/// Returns the SHA-256 of what it copied.
async fn copy(
    client: &reqwest::Client,
    url: &str,
    limit: u64,
    to: &mut impl Write,
    bar: ProgressBar,
) -> Result<String> {
    let mut response = client.get(url).send().await?.error_for_status()?;
    if let Some(length) = response.content_length() {
        bar.set_length(length);
    }
    let (mut digest, mut size) = (digest::Context::new(&digest::SHA256), 0);
    while let Some(chunk) = response.chunk().await.with_context(|| format!("{url} broke off"))? {
        size += chunk.len() as u64;
        ensure!(size <= limit, "{url} is larger than {} MiB", limit / MIB);
        digest.update(&chunk);
        to.write_all(&chunk)?;
        bar.set_position(size);
    }
    Ok(hex::encode(digest.finish()))
}

/// Reads `sha256sum`'s output, or a lone checksum.
fn checksum_of(file: &str, checksums: &str) -> Option<String> {
    checksums.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let checksum = words.next().filter(|word| word.len() == 64 && hex::decode(word).is_ok())?;
        words.next().is_none_or(|name| name.trim_start_matches('*') == file).then(|| checksum.to_lowercase())
    })
}

/// Takes the one file that has the program's name, so no path in the archive decides where anything is written.
fn unpack(archive: &Path, program: &Path) -> Result<()> {
    for entry in tar::Archive::new(GzDecoder::new(File::open(archive)?)).entries()? {
        let entry = entry?;
        if entry.header().entry_type().is_file() && entry.path()?.file_name() == program.file_name() {
            io::copy(&mut entry.take(PROGRAM_LIMIT), &mut File::create(program)?)?;
            return Ok(());
        }
    }
    bail!("it holds no {}", program.file_name().unwrap_or_default().display())
}
