//! The one place where credentials are masked, for every command and format.

use std::io::{self, Write};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use mcplumb_secrets::{Detector, Redactor};

const BUFFER_BYTES: usize = 64 << 10;

/// It learns of secrets as the program reads its arguments and configuration.
static DETECTOR: LazyLock<Mutex<Detector>> = LazyLock::new(Mutex::default);

fn detector() -> MutexGuard<'static, Detector> {
    DETECTOR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Masks `secret` in all later output, whatever it looks like.
pub fn conceal(secret: &str) {
    detector().add_secret(secret);
}

/// Masks the credentials of a URL or a command line in all later output, even
/// where they appear without their context.
pub fn conceal_secrets_of(text: &str) {
    detector().add_secrets_of(text);
}

/// Applies a configuration's `[leaks]` table to all later output.
pub(crate) fn apply_patterns(allow: &[String], extra: &[String]) -> anyhow::Result<()> {
    Ok(detector().add_patterns(allow, extra)?)
}

pub(super) fn has_own_secrets() -> bool {
    detector().has_own_secrets()
}

/// Masks text that is not ours, where anything under a sensitive name is hidden.
pub(super) fn excerpt(text: &str) -> String {
    detector().mask_excerpt(text)
}

/// Masks the next lines for standard error.
pub(super) fn for_stderr(lines: &str) -> String {
    static REDACTOR: LazyLock<Mutex<Redactor>> = LazyLock::new(|| Redactor::for_text().into());
    let mut redactor = REDACTOR.lock().unwrap_or_else(PoisonError::into_inner);
    redactor.redact(lines, &detector()).into_owned()
}

/// Buffers text, and passes it on masked. Only a flush passes on part of a line.
pub(super) struct Masked<W: Write> {
    out: W,
    buffer: Vec<u8>,
    redactor: Redactor,
}

impl<W: Write> Masked<W> {
    pub fn new(out: W) -> Self {
        Self { out, buffer: Vec::new(), redactor: Redactor::default() }
    }

    fn pass_on(&mut self, length: usize) -> io::Result<()> {
        let text = str::from_utf8(&self.buffer[..length]).map_err(io::Error::other)?;
        let masked = self.redactor.redact(text, &detector());
        let written = self.out.write_all(masked.as_bytes());
        self.buffer.drain(..length);
        written
    }
}

impl<W: Write> Write for Masked<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let start = self.buffer.len();
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= BUFFER_BYTES
            && let Some(line_end) = bytes.iter().rposition(|byte| *byte == b'\n')
        {
            self.pass_on(start + line_end + 1)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if !self.buffer.is_empty() {
            self.pass_on(self.buffer.len())?;
        }
        self.out.flush()
    }
}

impl<W: Write> Drop for Masked<W> {
    fn drop(&mut self) {
        // A caller that wants to know of a failure flushes first.
        let _ = self.flush();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_however_the_writes_are_cut() {
        let text = "db password=Zq8vR2k3 is set\n".repeat(5000);
        let mut written = Vec::new();
        let mut out = Masked::new(&mut written);
        text.as_bytes().chunks(7).for_each(|piece| out.write_all(piece).unwrap());
        drop(out);
        assert!(written == text.replace("Zq8vR2k3", "********").as_bytes());
    }
}
