//! Whether a running program writes to a file, as a server does to its log. If the file were
//! replaced, everything that the program wrote afterwards would be lost.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

/// Only Linux tells, through `/proc`, and only of the user's own programs.
pub fn is_being_written(file: &Path) -> bool {
    static OPEN: LazyLock<HashSet<PathBuf>> = LazyLock::new(open_for_writing);
    // A program that has just saved the file, or a child that it forked, soon lets go of it.
    let is_still_open = |file: &PathBuf| {
        thread::sleep(Duration::from_millis(200));
        open_for_writing().contains(file)
    };
    file.canonicalize().is_ok_and(|file| OPEN.contains(&file) && is_still_open(&file))
}

fn open_for_writing() -> HashSet<PathBuf> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let processes = entries("/proc".into());
    let descriptors = processes.flat_map(|process| entries(process.path().join("fd")));
    // A descriptor's link has the permissions that the file was opened with.
    let writing =
        descriptors.filter(|it| it.metadata().is_ok_and(|it| !it.permissions().readonly()));
    writing.filter_map(|descriptor| fs::read_link(descriptor.path()).ok()).collect()
}
