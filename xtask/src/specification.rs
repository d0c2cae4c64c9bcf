//! Fetches the official schemas, for a contributor who does not have the reference material.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result};

use crate::toolchains;

pub const URL: &str = "https://github.com/modelcontextprotocol/modelcontextprotocol";
/// The commit that the reference material's `spec/schema` was taken from.
const COMMIT: &str = "b0f60ba5409db7a6582440a7b473cc0398890f15";

/// A folder below `target` with the official schemas in `spec/schema`, as in the reference material.
pub fn fetch(url: &str, target: &Path) -> Result<PathBuf> {
    let folder = target.join("specification").join(COMMIT);
    let spec = folder.join("spec");
    if spec.exists() {
        return Ok(folder);
    }
    // An interrupted fetch must not be taken for a finished one.
    let partial = folder.join("partial");
    fs::create_dir_all(&partial)?;
    let git = |arguments: &[&str]| {
        toolchains::run(Command::new("git").arg("-C").arg(&partial).args(arguments))
    };
    git(&["init", "--quiet"])?;
    git(&["fetch", "--quiet", "--depth=1", "--end-of-options", url, COMMIT])
        .with_context(|| format!("cannot fetch the official schemas from {url}"))?;
    git(&["checkout", "--quiet", COMMIT, "--", "schema"])?;
    fs::rename(partial, spec)?;
    Ok(folder)
}
