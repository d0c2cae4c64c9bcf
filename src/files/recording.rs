//! Saves the traffic of a probe.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::replace_private;

/// Returns where the traffic went. That of an incomplete probe never replaces a file at `out`, and
/// goes beside it instead.
pub fn save(out: &Path, traffic: &str, is_complete: bool) -> io::Result<PathBuf> {
    let path = if is_complete || !out.is_file() { out.to_owned() } else { partial(out) };
    // Traffic holds whatever the user's tools handle.
    replace_private(&path, traffic.as_bytes())?;
    Ok(path)
}

/// Turns `session.jsonl` into `session.partial.jsonl`.
fn partial(out: &Path) -> PathBuf {
    let parts = [out.file_stem(), Some("partial".as_ref()), out.extension()];
    let name: OsString = parts.into_iter().flatten().collect::<Vec<_>>().join(".".as_ref());
    out.with_file_name(name)
}
