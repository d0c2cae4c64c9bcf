//! Windows has no signals to relay: a console's Ctrl-C reaches every process attached to it.

use std::io;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};

use crate::Error;

pub(crate) fn spawn_tree(program: &Program) -> Result<(Child, ChildStdin, ChildStdout), Error> {
    super::spawn(program, |command| command.stderr(Stdio::piped()))
}

pub(crate) fn end_tree(server: &mut Child) {
    if matches!(server.try_wait(), Ok(None)) {
        let _ =
            Command::new("taskkill").args(["/T", "/F", "/PID", &server.id().to_string()]).output();
    }
}

/// Does nothing here.
pub fn end_servers_on_signal() -> io::Result<()> {
    Ok(())
}

/// Does nothing here.
pub fn raise_signal_of(_: ExitStatus) {}

pub(crate) struct SignalRelay;

impl SignalRelay {
    pub fn listen() -> Self {
        Self
    }

    pub fn relay_until_exit(self, server: &mut Child) -> io::Result<ExitStatus> {
        server.wait()
    }
}
