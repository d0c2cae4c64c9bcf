//! A part of a file, with what was found in it.

use std::ops::Range;
use std::sync::OnceLock;

use crate::derive::{Layer, Source};
use crate::found::{Entry, Found};
use crate::place::{Fidelity, Place};
use crate::position::{Milestones, Position};

const LOOK_BEHIND: usize = 512;

/// Consecutive chunks make up the decoded file, without gaps or overlaps.
#[derive(Debug, Default)]
pub struct Chunk {
    pub(crate) text: String,
    /// The end of the text before this chunk.
    pub(crate) lead_in: String,
    pub(crate) start: Position,
    /// The file offsets at which U+FFFD stands for bytes that were not UTF-8, in order.
    pub(crate) replacements: Vec<u64>,
    pub(crate) is_compressed: bool,
    pub(crate) found: Found,
    pub(crate) milestones: OnceLock<Milestones>,
}

impl Chunk {
    /// Whole lines of the file, decoded. Only a line of over 64 KiB may be cut, and never inside a message.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the text starts in the decoded file.
    pub fn offset(&self) -> u64 {
        self.start.offset
    }

    /// The last 512 bytes or so of the file before `at` in [`Self::text`], even from an earlier chunk.
    pub fn text_before(&self, at: usize) -> String {
        let own = tail(&self.text[..at], LOOK_BEHIND);
        [tail(&self.lead_in, LOOK_BEHIND - own.len()), own].concat()
    }

    /// Prepares the chunk for the next block. It keeps its buffers unless a huge message has made them grow.
    pub(crate) fn recycle(&mut self, max_capacity: usize) {
        self.milestones.take();
        if self.text.capacity() > max_capacity {
            *self = Self::default();
        }
    }

    /// The text that the ranges of an entry refer to.
    #[inline]
    pub(crate) fn source_text(&self, source: Source) -> &str {
        source.map_or(&self.text, |index| &self.found.layers[index].text)
    }

    /// The layers between an entry and the file, from the innermost out.
    pub(crate) fn layers(&self, entry: &Entry) -> impl Iterator<Item = &Layer> + use<'_> {
        let layer = |source: Source| source.map(|index| &self.found.layers[index]);
        std::iter::successors(layer(entry.source), move |inner| layer(inner.parent))
    }

    /// Maps a range in an entry's source to the file.
    pub(crate) fn place(&self, entry: &Entry, mut range: Range<usize>) -> Place {
        let mut fidelity = match (self.is_compressed, entry.in_patch) {
            (true, _) => Fidelity::Compressed,
            (false, true) => Fidelity::Patch,
            (false, false) => Fidelity::Verbatim,
        };
        for layer in self.layers(entry) {
            range = layer.origin(range);
            fidelity = fidelity.max(layer.fidelity_at(range.start));
        }
        let range =
            self.text.floor_char_boundary(range.start)..self.text.ceil_char_boundary(range.end);
        let milestones = self.milestones.get_or_init(|| Milestones::new(self.start, &self.text));
        let Position { offset, line, column } = milestones.locate(&self.text, range.start);
        Place {
            range,
            offset,
            line: line + 1,
            column: (column + 1).try_into().unwrap_or(u32::MAX),
            fidelity,
        }
    }
}

/// The last `length` bytes at most, in whole characters.
fn tail(text: &str, length: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(length))..]
}
