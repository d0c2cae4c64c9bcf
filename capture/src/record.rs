//! Stands between a client, on this process's standard streams, and a stdio server.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use mcplumb_schema::Side;

use crate::process::{self, SignalRelay};
use crate::recording::{Content, Entry, Recorder, Secrets, Session};
use crate::{Error, MAX_MESSAGE_BYTES};

/// How long a silent pipe is kept after the server's exit. A process it left may hold it for ever.
const LINGER: Duration = Duration::from_secs(1);

/// Runs `command` until it ends, and appends what both sides say to `out`.
///
/// A failure to record goes to `warn`, and the conversation carries on.
pub fn record(
    command: &[OsString],
    out: &Path,
    warn: impl Fn(io::Error) + Send + Sync + 'static,
) -> Result<ExitStatus, Error> {
    let signals = SignalRelay::listen();
    let (mut server, to_server, from_server) =
        process::spawn(&command.to_vec().into(), |command| command)?;
    let (recorder, session) = (Arc::new(Recorder::open(out, warn)), Session::new());

    thread::spawn({
        let recorder = Arc::clone(&recorder);
        move || pump(io::stdin(), to_server, Lines::new(&recorder, session, Side::Client))
    });
    let activity = Arc::new(AtomicUsize::new(0));
    let (running, ended) = mpsc::channel::<()>();
    thread::spawn({
        let recorder = Arc::clone(&recorder);
        let from_server = Watched { source: from_server, activity: Arc::clone(&activity) };
        move || {
            pump(from_server, io::stdout(), Lines::new(&recorder, session, Side::Server));
            drop(running);
        }
    });

    let status = signals.relay_until_exit(&mut server).expect("only this thread waits for it");
    loop {
        let before = activity.load(Ordering::Relaxed);
        let drained = ended.recv_timeout(LINGER) == Err(mpsc::RecvTimeoutError::Disconnected);
        if drained || (before % 2 == 1 && before == activity.load(Ordering::Relaxed)) {
            break;
        }
    }
    // The client may still be talking: let an entry that is being written finish.
    recorder.close();
    Ok(status)
}

/// Copies until either end closes, then closes the other by dropping it.
fn pump(mut source: impl Read, mut sink: impl Write, mut lines: Lines) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        let chunk = match source.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => break,
            Ok(length) => &buffer[..length],
        };
        // Recording first puts every request in the file ahead of its answer.
        lines.feed(chunk);
        if sink.write_all(chunk).and_then(|()| sink.flush()).is_err() {
            return;
        }
    }
    lines.end_line();
}

/// A reader whose `activity` counts up, and is odd while it waits for input.
struct Watched<R> {
    source: R,
    activity: Arc<AtomicUsize>,
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.activity.fetch_add(1, Ordering::Relaxed);
        let read = self.source.read(buffer);
        self.activity.fetch_add(1, Ordering::Relaxed);
        read
    }
}

/// Cuts one direction's chunks into lines for the recorder.
struct Lines<'a> {
    recorder: &'a Recorder,
    session: Session,
    from: Side,
    /// The unfinished line, or `None` once it has grown too long to keep.
    line: Option<Vec<u8>>,
}

impl<'a> Lines<'a> {
    fn new(recorder: &'a Recorder, session: Session, from: Side) -> Self {
        Self { recorder, session, from, line: Some(Vec::new()) }
    }

    fn feed(&mut self, mut chunk: &[u8]) {
        while let Some(end) = memchr::memchr(b'\n', chunk) {
            self.extend(&chunk[..=end]);
            self.end_line();
            chunk = &chunk[end + 1..];
        }
        self.extend(chunk);
    }

    fn extend(&mut self, bytes: &[u8]) {
        self.line.take_if(|line| line.len() + bytes.len() > MAX_MESSAGE_BYTES);
        if let Some(line) = &mut self.line {
            line.extend_from_slice(bytes);
        }
    }

    fn end_line(&mut self) {
        match self.line.replace(Vec::new()) {
            Some(line) if line.is_empty() => {}
            Some(line) => {
                let entry = Entry::new(self.from, Content::Line(line.into()));
                self.recorder.write(&entry.render(self.session, &Secrets::default()));
            }
            None => self.recorder.warn_of_long_message(),
        }
    }
}
