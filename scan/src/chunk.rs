//! A stretch of a file with what was found in it.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use crate::derive::{Layer, Source};
use crate::item::{Context, Fidelity, Item, Limit, Place, Skip};
use crate::json::{Json, Token};
use crate::position::{Milestones, Position};

const LOOK_BEHIND: usize = 512;

/// Consecutive chunks make up the decoded file, without gaps or overlaps.
#[derive(Debug, Default)]
pub struct Chunk {
    pub(crate) text: String,
    /// The end of the text before this chunk.
    pub(crate) lead_in: String,
    pub(crate) start: Position,
    pub(crate) found: Found,
    pub(crate) milestones: OnceLock<Milestones>,
}

#[derive(Debug, Default)]
pub(crate) struct Found {
    pub entries: Vec<Entry>,
    pub tape: Vec<Token>,
    pub layers: Vec<Layer>,
}

/// An [`Item`] that borrows nothing.
#[derive(Debug)]
pub(crate) struct Entry {
    pub source: Source,
    pub range: Range<usize>,
    pub what: What,
}

#[derive(Debug)]
pub(crate) enum What {
    /// `root` is its first token on the tape. Spans count from the start of the entry's range.
    Message {
        root: usize,
        context: Context,
    },
    /// `token` is in the entry's source.
    Broken {
        token: Range<usize>,
        cause: String,
        in_document: bool,
    },
    Noise {
        is_recorded: bool,
    },
    Skipped {
        reason: Skip,
        channel: u64,
    },
    Refused(Limit),
}

/// How much had been found at some point.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    entries: usize,
    tape: usize,
    layers: usize,
}

impl Found {
    pub fn mark(&self) -> Mark {
        Mark { entries: self.entries.len(), tape: self.tape.len(), layers: self.layers.len() }
    }

    pub fn roll_back(&mut self, mark: Mark) {
        self.entries.truncate(mark.entries);
        self.tape.truncate(mark.tape);
        self.layers.truncate(mark.layers);
    }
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

    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        self.found.entries.iter().map(|&Entry { source, ref range, ref what }| {
            let text =
                &source.map_or(&self.text, |index| &self.found.layers[index].text)[range.clone()];
            match *what {
                What::Message { root, context } => {
                    let json = Json::new(text, &self.found.tape[root..]);
                    Item::Message(Message {
                        chunk: self,
                        source,
                        start: range.start,
                        json,
                        context,
                    })
                }
                What::Broken { ref token, ref cause, in_document } => Item::Broken {
                    place: self.place(source, token.clone()),
                    cause: cause.clone(),
                    text,
                    in_document,
                },
                What::Noise { is_recorded } => {
                    Item::Noise { place: self.place(source, range.clone()), is_recorded }
                }
                What::Skipped { reason, channel } => Item::Skipped { reason, channel },
                What::Refused(limit) => {
                    Item::Refused { place: self.place(source, range.clone()), limit }
                }
            }
        })
    }

    /// Readies the chunk for the next block, keeping its buffers unless a huge message swelled them.
    pub(crate) fn recycle(&mut self, most: usize) {
        self.milestones.take();
        if self.text.capacity() > most {
            *self = Self::default();
        }
    }

    fn place(&self, mut source: Source, mut range: Range<usize>) -> Place {
        let mut fidelity = Fidelity::Verbatim;
        while let Some(layer) = source.map(|index| &self.found.layers[index]) {
            (source, range, fidelity) =
                (layer.parent, layer.origin(range), fidelity.max(layer.fidelity));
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

#[derive(Clone, Copy)]
pub struct Message<'c> {
    chunk: &'c Chunk,
    source: Source,
    start: usize,
    json: Json<'c>,
    context: Context,
}

impl<'c> Message<'c> {
    #[inline]
    pub fn json(self) -> Json<'c> {
        self.json
    }

    #[inline]
    pub fn context(self) -> Context {
        self.context
    }

    /// The message alone, as JSON: what its spans index.
    #[inline]
    pub fn text(self) -> &'c str {
        self.json.raw()
    }

    /// Where a span of the message is in the file.
    pub fn place(self, span: Range<usize>) -> Place {
        self.chunk.place(self.source, self.start + span.start..self.start + span.end)
    }
}

impl fmt::Debug for Message<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Message").field(&self.json).field(&self.context).finish()
    }
}

/// The last `length` bytes at most, in whole characters.
pub(crate) fn tail(text: &str, length: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(length))..]
}
