//! The stdio transport. Each pipe has a thread, so that no server can block the client.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::process::Child;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};
use std::{mem, thread};

use mcplumb_schema::Side;
use serde_json::Value;

use super::delivery::Received;
use crate::process::{self, GRACE};
use crate::recording::{Content, Entry, Mark, Transcript};
use crate::{Error, MAX_MESSAGE_BYTES, Program};

const STDERR_BYTES_KEPT: usize = 2000;
const PARTING_BYTES_KEPT: usize = 64 << 10;

/// Dropping it ends the server and all that the server started.
pub(crate) struct Stdio {
    server: Child,
    /// `None` once the server has been ended.
    input: Option<Sender<String>>,
    output: Receiver<Vec<u8>>,
    /// The lines that have been read and not yet received.
    lines: VecDeque<Vec<u8>>,
    /// What the server has written since its last line ending.
    unfinished: Vec<u8>,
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
        let (chunks, output) = mpsc::sync_channel(1);
        thread::spawn(move || read_chunks(stdout, &chunks));
        let (tail, stderr) = mpsc::channel();
        let pipe = child.stderr.take().expect("it is piped");
        thread::spawn(move || tail.send(read_tail(pipe)));
        let (lines, unfinished) = Default::default();
        Ok(Self { server: child, input: Some(input), output, lines, unfinished, stderr })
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

    pub fn send(&mut self, message: &Value, mark: Mark, transcript: &mut Transcript) {
        let line = format!("{message}\n");
        let entry = Entry::new(Side::Client, Content::Line(line.clone().into_bytes().into()));
        transcript.push(entry.marked(mark));
        self.write(line);
    }

    /// Sends a message in the framing of the Language Server Protocol, to see if it is expected.
    pub fn send_framed(&mut self, message: &Value) {
        let body = message.to_string();
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    fn write(&mut self, text: String) {
        // If the server is gone, `receive` says so, after handing over what it wrote.
        let _ = self.input.as_ref().map(|input| input.send(text));
    }

    pub fn receive(
        &mut self,
        timeout: Duration,
        transcript: &mut Transcript,
    ) -> Result<Option<Received>, Error> {
        let Some(bytes) = self.next_line(timeout)? else { return Ok(None) };
        let line = transcript.push(Entry::new(Side::Server, Content::Line(bytes.clone().into())));
        wrong_format(&bytes).map_or(Ok(Some(Received { bytes, line })), Err)
    }

    pub fn explain_silence(&self) -> Option<Error> {
        let is_message =
            serde_json::from_slice(&self.unfinished).is_ok_and(|it: Value| it.is_object());
        wrong_format(&self.unfinished).or(is_message.then_some(Error::MissingNewline))
    }

    /// Records what the server wrote after its last answer, and returns its standard error.
    pub fn close(&mut self, transcript: &mut Transcript) -> String {
        self.end_server();
        // The pipes end with the server, unless a process that left its group holds them.
        let closed = Instant::now();
        let patience = || GRACE.saturating_sub(closed.elapsed());
        let limit = transcript.bytes() + PARTING_BYTES_KEPT;
        while let Ok(Some(line)) = self.next_line(patience())
            // A line without an ending may be one that the shutdown cut off.
            && line.ends_with(b"\n")
            && transcript.bytes() + line.len() <= limit
        {
            transcript.push(Entry::new(Side::Server, Content::Line(line.into())));
        }
        self.stderr.recv_timeout(patience()).unwrap_or_default()
    }

    fn next_line(&mut self, timeout: Duration) -> Result<Option<Vec<u8>>, Error> {
        let started = Instant::now();
        while self.lines.is_empty() {
            match self.output.recv_timeout(timeout.saturating_sub(started.elapsed())) {
                Ok(chunk) => self.split_lines(&chunk)?,
                Err(RecvTimeoutError::Timeout) => return self.death().map_or(Ok(None), Err),
                Err(RecvTimeoutError::Disconnected) if !self.unfinished.is_empty() => {
                    return Ok(Some(mem::take(&mut self.unfinished)));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    self.await_exit();
                    return Err(self.death().unwrap_or(Error::Died("closed its output".into())));
                }
            }
        }
        Ok(self.lines.pop_front())
    }

    fn split_lines(&mut self, chunk: &[u8]) -> Result<(), Error> {
        for part in chunk.split_inclusive(|&byte| byte == b'\n') {
            self.unfinished.extend_from_slice(part);
            if self.unfinished.len() > MAX_MESSAGE_BYTES {
                return Err(Error::message_too_long());
            } else if part.ends_with(b"\n") {
                self.lines.push_back(mem::take(&mut self.unfinished));
            }
        }
        Ok(())
    }
}

/// Recognizes output after which no answer can be read, so that waiting for one is pointless.
fn wrong_format(line: &[u8]) -> Option<Error> {
    const FRAME_HEADER: &[u8] = b"content-length:";
    match line {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..] => Some(Error::Utf16),
        _ => line
            .get(..FRAME_HEADER.len())?
            .eq_ignore_ascii_case(FRAME_HEADER)
            .then_some(Error::Framing),
    }
}

fn read_chunks(mut pipe: impl Read, chunks: &SyncSender<Vec<u8>>) {
    let mut buffer = vec![0; 64 << 10];
    while let Ok(length @ 1..) = pipe.read(&mut buffer)
        && chunks.send(buffer[..length].to_vec()).is_ok()
    {}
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
