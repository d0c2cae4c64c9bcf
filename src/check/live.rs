//! Input that arrives slowly, as from `tail -f`.

use std::fs::File;
use std::io::{self, Read};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

/// How long lines wait for more input before they are checked, and findings before they are printed.
const DELAY: Duration = Duration::from_millis(50);
/// The most that Linux allows by default.
#[cfg(target_os = "linux")]
const PIPE_BYTES: usize = 1 << 20;

/// Reads a pipe or a terminal, and signals a pause to the scanner once the bytes that it has
/// returned have waited for [`DELAY`]. A fast pipe fills whole chunks well within that time.
pub struct Pipe {
    file: File,
    /// When the next pause is due, if anything was read since the last.
    deadline: Option<Instant>,
}

impl Pipe {
    pub fn new(file: File) -> Self {
        // The usual 64 KiB would make the writer wait several times for each chunk.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&file, PIPE_BYTES);
        Self { file, deadline: None }
    }

    /// Standard input, without the buffer that would hide pending bytes from `poll`.
    pub fn stdin() -> io::Result<Self> {
        #[cfg(unix)]
        let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?;
        #[cfg(windows)]
        let handle =
            std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned()?;
        Ok(Self::new(handle.into()))
    }

    #[cfg(unix)]
    fn is_readable_within(&self, timeout: Duration) -> bool {
        use rustix::event::{PollFd, PollFlags, poll};

        let mut files = [PollFd::new(&self.file, PollFlags::IN)];
        timeout.try_into().is_ok_and(|timeout| poll(&mut files, Some(&timeout)) != Ok(0))
    }

    /// There is no way to ask, so the next read must be assumed to block.
    #[cfg(not(unix))]
    fn is_readable_within(&self, _: Duration) -> bool {
        false
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(deadline) = self.deadline {
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() || !self.is_readable_within(left) {
                self.deadline = None;
                return Err(io::ErrorKind::WouldBlock.into());
            }
        }
        let count = self.file.read(buffer)?;
        self.deadline.get_or_insert_with(|| Instant::now() + DELAY);
        Ok(count)
    }
}

/// Runs `work`, and calls `flush` at intervals until it is done.
pub fn flushing<T>(flush: impl Fn() + Send, work: impl FnOnce() -> T) -> T {
    let (done, ticks) = channel::<()>();
    thread::scope(|scope| {
        // Without a thread to spare, the findings are printed when the buffer is full.
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            while ticks.recv_timeout(DELAY) == Err(RecvTimeoutError::Timeout) {
                flush();
            }
        });
        let _done = done;
        work()
    })
}
