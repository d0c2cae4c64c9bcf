//! Reads a listing from a file or a folder, on disk or in git.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use mcplumb_schema::{Origin, Source, git};

use crate::bare::Bare;
use crate::error::{Error, Problem};
use crate::file::{self, Contents};
use crate::listing::Listing;

/// The files that are read in a folder. Documents are left out, since their tools are examples.
const EXTENSIONS: [&str; 8] = ["json", "jsonc", "jsonl", "ndjson", "snap", "golden", "yaml", "yml"];

/// Reads what a server offers. Returns `None` if `source` is a protocol schema instead.
pub fn read(source: &Source) -> Result<Option<Listing>, Error> {
    let origin = &source.origin;
    let unreadable = |error| Problem::Unreadable(error).of(origin);
    let listing = match origin {
        Origin::File(path) if path.is_dir() => {
            let paths = files_in(path).map_err(unreadable)?.into_iter();
            let files = paths.map(|path| (path.display().to_string(), File::open(path)));
            Some(read_folder(origin, files)?)
        }
        Origin::File(path) => read_file(origin, path, File::open(path).map_err(unreadable)?)?,
        Origin::Git { path, .. } => match git::blob(&origin.to_string()) {
            Ok(blob) => read_file(origin, Path::new(path), blob.as_slice())?,
            Err(not_a_file) => {
                let is_wanted =
                    |path: &str| is_visible(Path::new(path)) && is_data(Path::new(path));
                let tree = git::tree(&origin.to_string(), is_wanted);
                let folder = origin.to_string();
                let files = tree.map_err(|_| unreadable(not_a_file))?.into_iter().map(|file| {
                    let name = format!("{}/{}", folder.trim_end_matches('/'), file.path);
                    (name, Ok(io::Cursor::new(file.contents)))
                });
                Some(read_folder(origin, files)?)
            }
        },
        _ => None,
    };
    if listing.is_some() && source.has_additions() {
        return Err(Problem::Proposal.of(origin));
    }
    Ok(listing)
}

fn read_file(
    origin: &Origin,
    path: &Path,
    bytes: impl Read + Send,
) -> Result<Option<Listing>, Error> {
    match file::read(path, bytes) {
        Ok(Contents::Listing(listing)) => Ok(Some(*listing)),
        Ok(Contents::Schema) => Ok(None),
        Ok(Contents::Other(problem)) | Err(problem) => Err(problem.of(origin)),
    }
}

/// The union of what the files list. A file that has nothing to do with listings is passed over.
fn read_folder(
    folder: &Origin,
    files: impl Iterator<Item = (String, io::Result<impl Read + Send>)>,
) -> Result<Listing, Error> {
    let mut union = Bare::default();
    for (name, bytes) in files {
        let add = || match file::read(Path::new(&name), bytes?)? {
            Contents::Listing(listing) => union.merge(*listing),
            Contents::Schema | Contents::Other(_) => Ok(()),
        };
        add().map_err(|problem| problem.of(&name))?;
    }
    let listing = union.finish().map_err(|problem| problem.of(folder))?;
    listing.shows_entries().then_some(listing).ok_or_else(|| Problem::NoListing.of(folder))
}

/// The data files in a folder and below, in the order of their paths.
fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !is_visible(Path::new(&entry.file_name())) {
            continue;
        }
        if entry.file_type()?.is_dir() {
            files.extend(files_in(&entry.path())?);
        } else if is_data(&entry.path()) && entry.path().is_file() {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

fn is_visible(relative: &Path) -> bool {
    let mut names = relative.components().map(Component::as_os_str);
    !names.any(|name| name.as_encoded_bytes().starts_with(b".") || name == "node_modules")
}

fn is_data(path: &Path) -> bool {
    path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)))
}
