//! A text that may be incomplete, and ways to look ahead in it.

use std::ops::Deref;

use crate::json::find_any;
use crate::limits::MAX_SIZE;

/// A longer line is scanned in parts, so that a file of one line needs no more memory than any other.
pub(crate) const LONG_LINE: usize = 64 << 10;
/// How far from a message to look for its labels and quotes.
pub(crate) const NEARBY: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Final,
    /// The file continues.
    MoreText,
    /// This is a record's string, which later records may continue.
    MorePieces,
}

/// Why a scan cannot continue.
pub(crate) enum Stop {
    NeedsText,
    /// The value that starts at this offset is still open at the end.
    NeedsPieces(usize),
}

/// The result of anything that looks ahead. By default it is the offset at which to continue.
pub(crate) type Step<T = usize> = Result<T, Stop>;

#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    text: &'a str,
    pub ending: Ending,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str, ending: Ending) -> Self {
        Self { text, ending }
    }

    #[inline]
    pub fn all(self) -> &'a str {
        self.text
    }

    /// Stops the scan if the end of the text is not the end of the file.
    pub fn require_end(self) -> Step<()> {
        if self.ending == Ending::MoreText { Err(Stop::NeedsText) } else { Ok(()) }
    }

    /// The end of the next `length` bytes, or of all that remain.
    #[inline]
    pub fn reach(self, at: usize, length: usize) -> Step {
        if at + length >= self.text.len() {
            self.require_end()?;
        }
        Ok(self.text.floor_char_boundary(at + length))
    }

    /// The rest of the line from `at`, up to `limit` bytes.
    #[inline(always)]
    pub fn rest_of_line(self, at: usize, limit: usize) -> Step<&'a str> {
        let bytes = &self.text.as_bytes()[..self.text.len().min(at + limit)];
        let end = find_any(bytes, at, [b'\n']);
        Ok(&self.text[at..if end < bytes.len() { end } else { self.reach(at, limit)? }])
    }

    /// The start of the line after the one at `at`.
    pub fn next_line(self, at: usize) -> Step {
        Ok(self.text.ceil_char_boundary(at + self.rest_of_line(at, MAX_SIZE * 2)?.len() + 1))
    }
}

impl Deref for Text<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.text
    }
}
