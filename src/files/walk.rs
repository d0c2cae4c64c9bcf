//! Lists the files under a folder that may hold messages.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use ignore::WalkBuilder;
use mcplumb_schema::git;

use crate::{baseline, config};

/// Files and folders that belong to tools, ours included.
const NEVER_WALKED: &[&str] =
    &[".git", ".hg", ".jj", ".venv", "node_modules", config::FILE_NAME, baseline::FILE_NAME];
/// A source file with one of these words in its path is part of a test suite.
const TEST_WORDS: &[&str] = &["test", "tests", "testing", "testdata", "spec", "e2e", "conftest"];

pub enum Entry {
    File(PathBuf),
    /// A symbolic link to a file.
    Link(PathBuf),
    /// A path that is not checked, and the reason.
    Skipped(PathBuf, &'static str),
    /// A path that cannot be read, and the cause.
    Unreadable(PathBuf, String),
}

impl Entry {
    fn path(&self) -> &Path {
        let (Self::File(path)
        | Self::Link(path)
        | Self::Skipped(path, _)
        | Self::Unreadable(path, _)) = self;
        path
    }
}

/// Lists the files in the order of their names. It leaves out the folders that `enter` rejects, and
/// the untracked files that .gitignore matches. Like git, it does not follow links to folders.
pub fn walk(
    root: &Path,
    heed_gitignore: bool,
    enter: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> Vec<Entry> {
    let in_repository = (root.canonicalize())
        .is_ok_and(|root| root.ancestors().any(|folder| folder.join(".git").exists()));
    let enter = Arc::new(enter);
    let may_enter = enter.clone();
    let walker = WalkBuilder::new(root)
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
            !is_never_walked(entry.file_name())
                && (!entry.file_type().is_some_and(|kind| kind.is_dir()) || may_enter(entry.path()))
        })
        .build();
    let (mut entries, tracked) = thread::scope(|scope| {
        let tracked = (heed_gitignore && in_repository)
            .then(|| thread::Builder::new().spawn_scoped(scope, || git::tracked_but_ignored(root)));
        let entries: Vec<_> = (walker.filter_map(|entry| match entry {
            Ok(entry) if entry.depth() == 0 => None,
            Ok(entry) => classify(root, entry.file_type()?, entry.into_path()),
            Err(error) => unreadable(&error, root),
        }))
        .collect();
        // Without git, nothing shows which files are tracked.
        (entries, tracked.and_then(|thread| thread.ok()?.join().ok()?.ok()).unwrap_or_default())
    });
    if !tracked.is_empty() {
        let walked: HashSet<_> = entries.iter().map(|entry| entry.path().to_owned()).collect();
        for relative in tracked.iter().filter(|it| !it.iter().any(is_never_walked)) {
            let path = root.join(relative);
            let mut folders = path.ancestors().skip(1).take(relative.iter().count() - 1);
            if !walked.contains(&path) && folders.all(|folder| enter(folder)) {
                let kind = path.symlink_metadata().map(|it| it.file_type());
                entries.extend(kind.ok().and_then(|kind| classify(root, kind, path)));
            }
        }
        entries.sort_by(|a, b| a.path().cmp(b.path()));
    }
    entries
}

fn classify(root: &Path, kind: FileType, path: PathBuf) -> Option<Entry> {
    let is_test = || is_test(path.strip_prefix(root).unwrap_or(&path));
    Some(if kind.is_dir() {
        return None;
    } else if mcplumb_scan::is_source_code(&path) && is_test() {
        // Tests send wrong messages on purpose.
        Entry::Skipped(path, "source code of tests")
    } else if kind.is_file() {
        Entry::File(path)
    } else if !kind.is_symlink() {
        Entry::Skipped(path, "not a regular file")
    } else if path.is_file() {
        Entry::Link(path)
    } else {
        Entry::Skipped(path, "a link that leads to no file")
    })
}

/// Matches `tests/a.py`, `a_test.go`, `a.spec.ts`, `ServerTests.cs` and the like.
fn is_test(path: &Path) -> bool {
    path.to_string_lossy().split(|c: char| !c.is_alphanumeric()).any(|word| {
        TEST_WORDS.iter().any(|test| word.eq_ignore_ascii_case(test))
            || word.ends_with("Test")
            || word.ends_with("Tests")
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

fn is_never_walked(name: &OsStr) -> bool {
    NEVER_WALKED.iter().any(|each| name == *each) || super::draft::is_draft(name)
}
