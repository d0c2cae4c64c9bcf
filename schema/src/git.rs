//! Reads files from the repository of the working directory, named as `GITREF:path`.

use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

/// A file in a git tree.
pub struct File {
    /// Relative to that tree.
    pub path: String,
    pub contents: Vec<u8>,
}

/// The contents of a file.
pub fn blob(name: &str) -> io::Result<Vec<u8>> {
    run(&["cat-file", "blob", "--end-of-options", name], "")
}

/// The wanted files in a folder and below.
pub fn tree(name: &str, is_wanted: impl Fn(&str) -> bool) -> io::Result<Vec<File>> {
    let listed = run(&["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", name], "")?;
    let listed = String::from_utf8_lossy(&listed);
    let (ids, paths): (String, Vec<_>) = (listed.split_terminator('\0'))
        .filter_map(|line| {
            let (details, path) = line.split_once('\t')?;
            let (_mode, id) = details.split_once(" blob ")?;
            is_wanted(path).then(|| (format!("{id}\n"), path.to_owned()))
        })
        .unzip();
    // Each file comes as its size on a line, its contents, and a line break.
    let mut batch = io::Cursor::new(run(&["cat-file", "--batch=%(objectsize)"], &ids)?);
    let read = |path| {
        let mut size = String::new();
        batch.read_line(&mut size)?;
        let mut contents = vec![0; size.trim_end().parse().map_err(io::Error::other)?];
        batch.read_exact(&mut contents)?;
        batch.read_exact(&mut [0])?;
        Ok(File { path, contents })
    };
    paths.into_iter().map(read).collect()
}

/// The tracked files in `folder` and below that an ignore rule matches, relative to that folder.
pub fn tracked_but_ignored(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let folder = folder.to_str().ok_or(io::ErrorKind::InvalidFilename)?;
    // A repository's own configuration could name any program as its file system monitor.
    let options = ["-c", "core.fsmonitor=false", "-C", folder];
    let command = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
    let listed = run(&[&options[..], &command].concat(), "")?;
    let mut paths: Vec<_> =
        String::from_utf8_lossy(&listed).split_terminator('\0').map(PathBuf::from).collect();
    // A file with a merge conflict is listed once for each side.
    paths.dedup();
    Ok(paths)
}

fn run(args: &[&str], input: &str) -> io::Result<Vec<u8>> {
    let mut git = Command::new("git");
    git.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        git.spawn().map_err(|error| io::Error::other(format!("cannot run git: {error}")))?;
    let stdin = child.stdin.take();
    // Git answers while it reads, so writing on this thread could block both sides.
    let output = thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(format!("git says: {}", said.trim())));
    }
    Ok(output.stdout)
}
