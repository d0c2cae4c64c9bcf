//! A message that was found.

use std::fmt;
use std::ops::Range;

use crate::chunk::Chunk;
use crate::context::{Annotations, Context};
use crate::found::{Entry, EntryKind, Syntax};
use crate::json::{Flaw, Json, flaws};
use crate::place::{Fidelity, Place};

#[derive(Clone, Copy)]
pub struct Message<'c> {
    pub(crate) chunk: &'c Chunk,
    pub(crate) entry: &'c Entry,
    pub(crate) json: Json<'c>,
}

impl<'c> Message<'c> {
    #[inline]
    pub fn json(self) -> Json<'c> {
        self.json
    }

    #[inline]
    pub fn context(self) -> Context {
        self.entry.context
    }

    pub fn annotations(self) -> &'c Annotations {
        self.entry.annotations()
    }

    /// The id of the server-sent event that carries the message on one line.
    pub fn event_id(self) -> Option<&'c str> {
        /// An event has few fields beside its data.
        const MAX_FIELDS: usize = 4;
        if let Some(recorded) = &self.annotations().event_id {
            return Some(recorded);
        }
        let text = self.chunk.source_text(self.entry.source);
        let before = text[..self.entry.range.start].trim_end_matches(' ').strip_suffix("data:")?;
        let is_field = |line: &&str| !line.is_empty();
        let earlier = before.lines().rev().take(MAX_FIELDS).take_while(is_field);
        let later =
            text[self.entry.range.end..].lines().skip(1).take(MAX_FIELDS).take_while(is_field);
        Some(
            later.chain(earlier).find_map(|line| line.strip_prefix("id:"))?.trim_start_matches(' '),
        )
    }

    /// The message alone, as JSON. Its spans are ranges of this text.
    #[inline]
    pub fn text(self) -> &'c str {
        self.json.raw()
    }

    /// Where a span of the message is in the file.
    pub fn place(self, span: Range<usize>) -> Place {
        let start = self.entry.range.start;
        self.chunk.place(self.entry, start + span.start..start + span.end)
    }

    /// The offsets of a span in the decoded file, which are cheaper to get than its [`Place`].
    /// `None` if the message is in base64.
    #[inline]
    pub fn offsets(self, span: Range<usize>) -> Option<Range<u64>> {
        let start = self.entry.range.start;
        let mut range = start + span.start..start + span.end;
        for layer in self.chunk.layers(self.entry) {
            range = (layer.fidelity != Fidelity::Encoded).then(|| layer.origin(range))?;
        }
        Some(self.chunk.offset() + range.start as u64..self.chunk.offset() + range.end as u64)
    }

    /// Everything that keeps the message from being strict JSON in valid Unicode, each with its span. Of the bytes
    /// that were not UTF-8, only the first is listed.
    #[inline]
    pub fn flaws(self) -> Vec<(Flaw, Range<usize>)> {
        let mut found = match self.entry.kind {
            EntryKind::Message { syntax: Syntax::Irregular, .. } => flaws(self.json),
            EntryKind::Message { syntax: Syntax::Literal, .. } => vec![(Flaw::Literal, 0..1)],
            EntryKind::Message { syntax: Syntax::Quoted, .. } => vec![(Flaw::Quoted, 0..1)],
            _ => Vec::new(),
        };
        if self.entry.source.is_some() || !self.chunk.replacements.is_empty() {
            found.extend(self.first_invalid_byte().map(|span| (Flaw::InvalidUtf8, span)));
        }
        found
    }

    fn first_invalid_byte(self) -> Option<Range<usize>> {
        let replacements = &self.chunk.replacements;
        let is_lossy_body = self.chunk.layers(self.entry).any(|layer| layer.is_lossy);
        if !is_lossy_body && replacements.is_empty() {
            return None;
        }
        let matches = self.text().match_indices(char::REPLACEMENT_CHARACTER);
        matches.map(|(at, character)| at..at + character.len()).find(|span| {
            is_lossy_body || replacements.binary_search(&self.place(span.clone()).offset).is_ok()
        })
    }
}

impl fmt::Debug for Message<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Message").field(&self.json).field(&self.context()).finish()
    }
}
