//! The stdio transport. Each pipe has a thread, so that no server can block the client.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Child;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};
use std::{iter, thread};

use mcplumb_schema::Revision;
use serde_json::Value;

use super::{LastWords, Transport};
use crate::process::{self, GRACE};
use crate::{Error, MAX_MESSAGE_BYTES, Program};

const STDERR_BYTES_KEPT: usize = 2000;
const PARTING_BYTES_KEPT: usize = 64 << 10;

/// Dropping it ends the server and all that the server started.
pub(super) struct Stdio {
    server: Child,
    /// `None` once the server has been ended.
    input: Option<Sender<String>>,
    output: Receiver<Vec<u8>>,
    stderr: Receiver<String>,
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.end_server();
    }
}

impl Stdio {
    pub fn start(program: &Program) -> Result<Self, Error> {
        let (mut child, mut stdin, stdout) = process::spawn_tree(program)?;
        let (input, unsent) = mpsc::channel::<String>();
        thread::spawn(move || unsent.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        let (lines, output) = mpsc::sync_channel(1);
        thread::spawn(move || read_lines(stdout, &lines));
        let (tail, stderr) = mpsc::channel();
        let pipe = child.stderr.take().expect("it is piped");
        thread::spawn(move || tail.send(read_tail(pipe)));
        Ok(Self { server: child, input: Some(input), output, stderr })
    }

    fn end_server(&mut self) {
        // Closing its input is the polite way to ask.
        if self.input.take().is_some() {
            self.await_exit();
            process::end_tree(&mut self.server);
        }
    }

    fn await_exit(&mut self) {
        process::allow_grace(|| !matches!(self.server.try_wait(), Ok(None)));
    }

    fn death(&mut self) -> Option<Error> {
        Some(Error::Died(format!("ended ({})", self.server.try_wait().ok()??)))
    }
}

impl Transport for Stdio {
    fn send(&mut self, message: &Value, _: Option<Revision>, _: Duration) -> Result<(), Error> {
        // If the server is gone, `receive` says so, after handing over what it wrote.
        let _ = self.input.as_ref().map(|input| input.send(format!("{message}\n")));
        Ok(())
    }

    fn receive(&mut self, timeout: Duration) -> Result<Option<Vec<u8>>, Error> {
        match self.output.recv_timeout(timeout) {
            Ok(line) if line.len() > MAX_MESSAGE_BYTES => Err(Error::message_too_long()),
            Ok(line) => Ok(Some(line)),
            Err(RecvTimeoutError::Timeout) => self.death().map_or(Ok(None), Err),
            Err(RecvTimeoutError::Disconnected) => {
                self.await_exit();
                Err(self.death().unwrap_or(Error::Died("closed its output".into())))
            }
        }
    }

    fn close(&mut self) -> LastWords {
        self.end_server();
        // The pipes end with the server, unless a process that left its group holds them.
        let closed = Instant::now();
        let patience = || GRACE.saturating_sub(closed.elapsed());
        let mut bytes = 0;
        let messages = iter::from_fn(|| self.output.recv_timeout(patience()).ok())
            .take_while(|line| {
                bytes += line.len();
                // A line without an end may be one that the shutdown cut off.
                bytes <= PARTING_BYTES_KEPT && line.ends_with(b"\n")
            })
            .collect();
        LastWords { messages, stderr: self.stderr.recv_timeout(patience()).unwrap_or_default() }
    }
}

fn read_lines(pipe: impl Read, lines: &SyncSender<Vec<u8>>) {
    let mut pipe = BufReader::with_capacity(64 << 10, pipe);
    loop {
        let mut line = Vec::new();
        let read = pipe.by_ref().take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line);
        if !matches!(read, Ok(1..)) || lines.send(line).is_err() {
            return;
        }
    }
}

fn read_tail(mut pipe: impl Read) -> String {
    let mut tail = VecDeque::new();
    let mut buffer = [0; 8 << 10];
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        tail.extend(&buffer[..length]);
        tail.drain(..tail.len().saturating_sub(STDERR_BYTES_KEPT));
    }
    // A line that has lost its start could hold the end of a secret, which no mask would know.
    let was_cut = tail.len() == STDERR_BYTES_KEPT;
    let whole: Vec<u8> = tail.into_iter().skip_while(|&byte| was_cut && byte != b'\n').collect();
    String::from_utf8_lossy(&whole).into_owned()
}
