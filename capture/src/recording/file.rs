//! Appends to a recording while a conversation goes on.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;

use crate::MAX_MESSAGE_BYTES;

/// A recording that several threads append to, until a write fails.
///
/// A failure to record only causes a warning, because the conversation matters more.
pub(crate) struct Recorder {
    file: Mutex<Option<File>>,
    warn: Box<dyn Fn(io::Error) + Send + Sync>,
}

impl Recorder {
    pub fn open(path: &Path, warn: impl Fn(io::Error) + Send + Sync + 'static) -> Self {
        Self { file: Mutex::new(append_to(path).map_err(&warn).ok()), warn: Box::new(warn) }
    }

    pub fn write(&self, entry: &str) {
        let mut file = self.file.lock().expect("no writer panics");
        if let Some(Err(error)) = file.as_mut().map(|file| append(file, entry)) {
            *file = None;
            (self.warn)(error);
        }
    }

    pub fn warn_of_long_message(&self) {
        let limit = MAX_MESSAGE_BYTES >> 20;
        (self.warn)(io::Error::other(format!("left out a message longer than {limit} MiB")));
    }

    /// Waits for an entry that is being written, and ignores all later ones.
    pub fn close(&self) {
        self.file.lock().expect("no writer panics").take();
    }
}

/// Opens a recording to add to it, on a line of its own even if the last writer was cut short.
fn append_to(path: &Path) -> io::Result<File> {
    let mut file = open_private(path, File::options().append(true))?;
    let mut last = [b'\n'];
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    if last != [b'\n'] {
        file.write_all(b"\n")?;
    }
    Ok(file)
}

/// Adds `entry` whole or not at all. It takes one write, so recorders can share a file.
fn append(file: &mut File, entry: &str) -> io::Result<()> {
    let written = file.write(entry.as_bytes())?;
    if written < entry.len() {
        let end = file.stream_position()?;
        file.set_len(end.saturating_sub(written as u64))?;
        return Err(io::ErrorKind::StorageFull.into());
    }
    Ok(())
}

/// Traffic holds whatever the user's tools handle, so only the owner may read it.
fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};

    // A pipe or a terminal could block, or be the very stream that is being recorded.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("not a regular file"));
    }
    #[cfg(unix)]
    options.mode(0o600);
    let file = options.read(true).create(true).open(path)?;
    #[cfg(unix)]
    file.set_permissions(PermissionsExt::from_mode(0o600))?;
    Ok(file)
}
