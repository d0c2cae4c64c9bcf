//! Finding, naming, reading and replacing the user's files.

mod draft;
pub mod generated;
mod metadata;
pub mod preview;
pub mod recording;
mod replace;
pub mod walk;
mod writers;

use std::fs::File;
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub use replace::{Access, Replacement, replace, replace_private};

/// Absolute, and without links.
pub fn working_folder() -> Result<PathBuf> {
    Path::new(".").canonicalize().context("cannot find the working folder")
}

/// A path as it was given, with `/` on every system.
pub fn name(path: &Path) -> String {
    let path = path.strip_prefix(".").ok().filter(|rest| *rest != "").unwrap_or(path);
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// A path that we found ourselves, from the working folder if it is in there.
pub fn shown(path: &Path) -> String {
    name(working_folder().ok().and_then(|base| path.strip_prefix(base).ok()).unwrap_or(path))
}

pub fn read_text(path: &Path) -> io::Result<String> {
    io::read_to_string(DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?))
}
