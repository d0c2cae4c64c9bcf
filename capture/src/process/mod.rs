//! Starting and ending servers. What differs between operating systems is in the two submodules.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod os;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) use os::{SignalRelay, end_tree, spawn_tree};
pub use os::{end_servers_on_signal, raise_signal_of};

use crate::Error;

/// How long a server gets to leave at each step of a shutdown.
pub(crate) const GRACE: Duration = Duration::from_secs(1);

/// How to start a stdio server.
#[derive(Clone, Default)]
pub struct Program {
    /// The program and its arguments.
    pub words: Vec<OsString>,
    /// The working directory, if it is not this process's own.
    pub directory: Option<PathBuf>,
    /// Variables to add to this process's environment.
    pub env: Vec<(OsString, OsString)>,
}

impl From<Vec<OsString>> for Program {
    fn from(words: Vec<OsString>) -> Self {
        Self { words, ..Self::default() }
    }
}

/// Starts a server with pipes for its input and output.
pub(crate) fn spawn(
    Program { words, directory, env }: &Program,
    configure: impl FnOnce(&mut Command) -> &mut Command,
) -> Result<(Child, ChildStdin, ChildStdout), Error> {
    let program = words.first().cloned().unwrap_or_default();
    let mut command = Command::new(&program);
    command.args(words.iter().skip(1)).stdin(Stdio::piped()).stdout(Stdio::piped());
    command.envs(env.iter().cloned());
    if let Some(directory) = directory {
        command.current_dir(directory);
    }
    let mut child = (configure(&mut command).spawn())
        .map_err(|cause| Error::Start { program: program.display().to_string(), cause })?;
    let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    Ok((child, stdin, stdout))
}

/// Waits until `done`, for at most [`GRACE`].
pub(crate) fn allow_grace(mut done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !done() && started.elapsed() < GRACE {
        thread::sleep(Duration::from_millis(2));
    }
}
