//! Process groups and signals.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{io, thread};

use rustix::process::{
    Pid, Signal, WaitOptions, kill_process, kill_process_group, test_kill_process_group, waitpid,
};
use signal_hook::consts::signal::*;
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::{Program, allow_grace, spawn};
use crate::Error;

/// The process groups that [`spawn_tree`] started and [`end_tree`] has not yet ended.
fn groups() -> MutexGuard<'static, Vec<Pid>> {
    static GROUPS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts a server in a group of its own, since launchers such as `npx` run it as a grandchild.
pub(crate) fn spawn_tree(program: &Program) -> Result<(Child, ChildStdin, ChildStdout), Error> {
    let mut groups = groups();
    let spawned = spawn(program, |command| command.stderr(Stdio::piped()).process_group(0))?;
    groups.push(Pid::from_child(&spawned.0));
    Ok(spawned)
}

pub(crate) fn end_tree(server: &mut Child) {
    let group = Pid::from_child(server);
    end_group(group, || _ = server.try_wait());
    groups().retain(|other| *other != group);
}

/// A process counts as a member until it is reaped, hence `reap`.
fn end_group(group: Pid, mut reap: impl FnMut()) {
    for signal in [Signal::TERM, Signal::KILL] {
        if kill_process_group(group, signal).is_ok() {
            allow_grace(|| {
                reap();
                test_kill_process_group(group).is_err()
            });
        }
    }
}

/// Makes Ctrl-C and its kin end every server that a client started, before they end this process.
/// A program calls this once, because a terminal's signals do not reach those servers' groups.
pub fn end_servers_on_signal() -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        // The lock is held to the end, so that no server starts meanwhile.
        let groups = groups();
        for &group in groups.iter() {
            end_group(group, || _ = waitpid(Some(group), WaitOptions::NOHANG));
        }
        let _ = emulate_default_handler(signal);
    });
    Ok(())
}

/// Ends this process by the signal that ended another, if a signal did.
pub fn raise_signal_of(status: ExitStatus) {
    if let Some(signal) = status.signal() {
        let _ = emulate_default_handler(signal);
    }
}

/// Hands the signals that this process gets to a server.
pub(crate) struct SignalRelay(Signals);

impl SignalRelay {
    pub fn listen() -> Self {
        // SIGXFSZ says that the recording hit a size limit. Caught, it is only a failed write.
        let caught = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD, SIGXFSZ];
        Self(Signals::new(caught).expect("these signals can be caught"))
    }

    pub fn relay_until_exit(mut self, server: &mut Child) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = server.try_wait()? {
                return Ok(status);
            }
            let relayed = self.0.wait().filter(|signal| ![SIGCHLD, SIGXFSZ].contains(signal));
            for signal in relayed.filter_map(Signal::from_named_raw) {
                let _ = kill_process(Pid::from_child(server), signal);
            }
        }
    }
}
