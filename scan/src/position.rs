//! Offsets, lines and columns.

use memchr::memrchr;

/// A point in the decoded file. All three count from 0.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Position {
    pub offset: u64,
    pub line: u64,
    pub column: u64,
}

impl Position {
    /// The point after `text`, which starts here. It may start and end inside a character.
    pub fn after(self, text: &[u8]) -> Self {
        let (column, last_line) =
            memrchr(b'\n', text).map_or((self.column, text), |at| (0, &text[at + 1..]));
        Self {
            offset: self.offset + text.len() as u64,
            line: self.line + bytecount::count(text, b'\n') as u64,
            column: column + bytecount::num_chars(last_line) as u64,
        }
    }
}

/// Positions at even steps through a text, so that finding one costs the same however long its line is.
#[derive(Debug)]
pub(crate) struct Milestones(Vec<Position>);

impl Milestones {
    const STEP: usize = 256;

    pub fn new(start: Position, text: &str) -> Self {
        let later = text.as_bytes().chunks_exact(Self::STEP).scan(start, |position, step| {
            *position = position.after(step);
            Some(*position)
        });
        Self(std::iter::once(start).chain(later).collect())
    }

    pub fn locate(&self, text: &str, at: usize) -> Position {
        self.0[at / Self::STEP].after(&text.as_bytes()[at - at % Self::STEP..at])
    }
}
