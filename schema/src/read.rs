//! Reads the text of a user's schema or overlay from a file or from git.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, git};

/// The official schemas are under 0.2 MB.
const MAX_BYTES: u64 = 16 << 20;

/// Whether an argument is meant as a file, as opposed to the name of something built in.
pub(crate) fn looks_like_path(text: &str) -> bool {
    text.contains(['/', '\\', '.', ':'])
}

pub(crate) fn file(path: &Path) -> Result<String, Error> {
    // A proposal is read again for each revision, but a pipe such as `<(…)` gives its text once.
    static PIPES: Mutex<BTreeMap<PathBuf, String>> = Mutex::new(BTreeMap::new());
    let read = || File::open(path).and_then(decode).map_err(|it| unreadable(path.display(), &it));
    if path.is_file() {
        return read();
    }
    match PIPES.lock().unwrap_or_else(PoisonError::into_inner).entry(path.to_owned()) {
        Entry::Occupied(known) => Ok(known.get().clone()),
        Entry::Vacant(slot) => Ok(slot.insert(read()?).clone()),
    }
}

/// Reads `GITREF:path` from the repository of the working directory.
pub(crate) fn git(name: &str) -> Result<String, Error> {
    git::blob(name).and_then(|blob| decode(&blob[..])).map_err(|error| unreadable(name, &error))
}

fn unreadable(name: impl Display, error: &io::Error) -> Error {
    Error::Unreadable { schema: name.to_string(), cause: error.to_string() }
}

fn decode(bytes: impl Read) -> io::Result<String> {
    let decoder = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
    let text = io::read_to_string(decoder.take(MAX_BYTES + 1))?;
    if text.len() as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("a schema may be {} MiB at most", MAX_BYTES >> 20)));
    }
    Ok(text)
}

pub(crate) fn json(name: impl Display, text: &str) -> Result<serde_json::Value, Error> {
    serde_json::from_str(text)
        .map_err(|error| Error::Syntax { schema: name.to_string(), cause: error.to_string() })
}
