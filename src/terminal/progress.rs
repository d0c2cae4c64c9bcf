//! A line on standard error that says how far a long run has come.

use std::io::{self, IsTerminal, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::counted;

const DELAY: Duration = Duration::from_millis(700);
const INTERVAL: Duration = Duration::from_millis(100);

static BYTES: AtomicU64 = AtomicU64::new(0);
static FILES: AtomicU64 = AtomicU64::new(0);
/// How wide the line on the screen is.
static DRAWN: Mutex<usize> = Mutex::new(0);

/// Takes the line away when dropped.
pub struct Shown(Option<(Sender<()>, JoinHandle<()>)>);

/// Starts to show progress after a moment, if standard error is a terminal.
pub fn show(files: usize) -> Shown {
    if !io::stderr().is_terminal() {
        return Shown(None);
    }
    BYTES.store(0, Relaxed);
    FILES.store(0, Relaxed);
    let (stop, stopped) = channel();
    let ticker = thread::Builder::new().spawn(move || {
        let mut wait = DELAY;
        while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
            let (done, megabytes) = (FILES.load(Relaxed), BYTES.load(Relaxed) / 1_000_000);
            let line = format!("{done} of {} done, {megabytes} MB read", counted(files, "file"));
            let mut drawn = hide();
            *drawn = line.len();
            let _ = write!(io::stderr(), "{line}\r");
            wait = INTERVAL;
        }
    });
    Shown(ticker.ok().map(|ticker| (stop, ticker)))
}

impl Drop for Shown {
    fn drop(&mut self) {
        if let Some((stop, ticker)) = self.0.take() {
            drop(stop);
            let _ = ticker.join();
            drop(hide());
        }
    }
}

/// Wipes the line, and keeps it away for as long as the result is held.
pub(super) fn hide() -> MutexGuard<'static, usize> {
    let mut drawn = DRAWN.lock().unwrap_or_else(PoisonError::into_inner);
    if *drawn > 0 {
        let _ = write!(io::stderr(), "{}\r", " ".repeat(std::mem::take(&mut drawn)));
    }
    drawn
}

pub fn file_done() {
    FILES.fetch_add(1, Relaxed);
}

/// A reader whose bytes count as progress.
pub struct Counted<R>(pub R);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|count| _ = BYTES.fetch_add(*count as u64, Relaxed))
    }
}
