//! Lists the files under a folder that may hold messages.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use crate::{baseline, config};

/// What belongs to tools, ours included.
const NEVER_WALKED: &[&str] =
    &[".git", ".hg", ".jj", ".venv", "node_modules", config::FILE_NAME, baseline::FILE_NAME];

pub enum Entry {
    File(PathBuf),
    /// A symbolic link to a file.
    Link(PathBuf),
    /// With the reason.
    Skipped(&'static str),
    /// With the cause.
    Unreadable(PathBuf, String),
}

/// Walks in the order of the names, around what .gitignore lists and the folders that `enter`
/// turns down. Like git, it does not follow links to folders, so it cannot loop.
pub fn walk(
    root: &Path,
    heed_gitignore: bool,
    enter: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> impl Iterator<Item = Entry> {
    let in_repository = (root.canonicalize())
        .is_ok_and(|root| root.ancestors().any(|folder| folder.join(".git").exists()));
    let walk = WalkBuilder::new(root)
        .standard_filters(heed_gitignore)
        .hidden(false)
        // A report that is being saved into this folder quotes messages.
        .skip_stdout(true)
        // One user's global list would make results differ between machines.
        .git_global(false)
        .require_git(in_repository)
        .parents(heed_gitignore && in_repository)
        .sort_by_file_path(|a, b| a.as_os_str().cmp(b.as_os_str()))
        .filter_entry(move |entry| {
            !is_one_of(entry.file_name(), NEVER_WALKED)
                && !super::draft::is_draft(entry.file_name())
                && (!entry.file_type().is_some_and(|kind| kind.is_dir()) || enter(entry.path()))
        })
        .build();
    walk.filter_map(move |entry| match entry {
        Ok(entry) => classify(entry),
        Err(error) => unreadable(&error, root),
    })
}

fn classify(entry: DirEntry) -> Option<Entry> {
    let kind = entry.file_type().filter(|kind| !kind.is_dir() && entry.depth() > 0)?;
    let path = entry.into_path();
    // JSON in a program's source is often a template, or wrong for the sake of a test.
    Some(if mcplumb_scan::is_source_code(&path) {
        Entry::Skipped("source code")
    } else if kind.is_file() {
        Entry::File(path)
    } else if !kind.is_symlink() {
        Entry::Skipped("not a regular file")
    } else if path.is_file() {
        Entry::Link(path)
    } else {
        Entry::Skipped("a link that leads to no file")
    })
}

/// A pattern in .gitignore that cannot be parsed only means that less is ignored.
fn unreadable(error: &ignore::Error, root: &Path) -> Option<Entry> {
    let path = match error {
        ignore::Error::WithPath { path, .. } => path,
        _ => root,
    };
    let cause = anyhow::Chain::new(error.io_error()?).next_back()?.to_string();
    Some(Entry::Unreadable(path.to_owned(), cause))
}

fn is_one_of(name: &OsStr, names: &[&str]) -> bool {
    names.iter().any(|each| name == *each)
}
