//! What a scan finds.

use crate::chunk::Chunk;
use crate::context::Context;
use crate::found::{Entry, EntryKind};
use crate::head::Head;
use crate::json::Json;
use crate::limits::{Limit, Skip};
use crate::message::Message;
use crate::place::Place;

#[derive(Clone, Debug)]
pub enum Item<'c> {
    Message(Message<'c>),
    Http(Head<'c>),
    /// JSON or YAML that was meant as data and does not parse. `place` is the offending token, and `text` is the broken
    /// value as far as it goes.
    Broken {
        place: Place,
        cause: String,
        text: &'c str,
        in_document: bool,
        is_yaml: bool,
    },
    /// A line of a raw stream that is not a message. Only a recording is certain to have no standard error mixed in.
    Noise {
        place: Place,
        is_recorded: bool,
        text: &'c str,
        /// The recording says that the line was not UTF-8.
        is_lossy: bool,
        context: Context,
    },
    /// A line of a log that has no message, and that `Options::is_notable` accepts.
    Line {
        place: Place,
        text: &'c str,
    },
    /// The opening fence of a code block in a document.
    Block {
        place: Place,
        is_json: bool,
    },
    /// What follows `mcplumb:` in a comment of a document.
    Directive {
        place: Place,
        text: &'c str,
    },
    /// A recording says that the probe ended early.
    Stopped {
        place: Place,
        reason: &'c str,
        context: Context,
    },
    /// A message that cannot be checked, so its conversation has a gap here.
    Skipped {
        place: Place,
        reason: Skip,
        channel: u64,
    },
    /// A value past one of the scanner's limits. What follows it is still scanned.
    Refused {
        place: Place,
        limit: Limit,
    },
}

impl Chunk {
    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        // Nearly every item is a message, which needs no call.
        self.found.entries.iter().map(|entry| match entry.kind {
            EntryKind::Message { root, .. } => Item::Message(self.message(entry, root)),
            _ => self.item(entry),
        })
    }

    #[inline(always)]
    fn message<'c>(&'c self, entry: &'c Entry, root: usize) -> Message<'c> {
        let text = &self.source_text(entry.source)[entry.range.clone()];
        Message { chunk: self, entry, json: Json::new(text, &self.found.tape[root..]) }
    }

    fn item<'c>(&'c self, entry: &'c Entry) -> Item<'c> {
        let text = &self.source_text(entry.source)[entry.range.clone()];
        let place = || self.place(entry, entry.range.clone());
        let context = entry.context;
        match &entry.kind {
            &EntryKind::Message { root, .. } => Item::Message(self.message(entry, root)),
            EntryKind::Http(fields) => Item::Http(Head { chunk: self, entry, fields }),
            EntryKind::Broken { token, cause, is_yaml } => Item::Broken {
                place: self.place(entry, token.clone()),
                cause: cause.clone(),
                text,
                in_document: context.in_document,
                is_yaml: *is_yaml,
            },
            EntryKind::Noise => {
                Item::Noise { place: place(), is_recorded: false, text, is_lossy: false, context }
            }
            &EntryKind::RecordedNoise { ref text, is_lossy } => {
                Item::Noise { place: place(), is_recorded: true, text, is_lossy, context }
            }
            EntryKind::Line => Item::Line { place: place(), text },
            &EntryKind::Block { is_json } => Item::Block { place: place(), is_json },
            EntryKind::Directive => Item::Directive { place: place(), text },
            EntryKind::Stopped(reason) => Item::Stopped { place: place(), reason, context },
            &EntryKind::Skipped(reason) => {
                Item::Skipped { place: place(), reason, channel: context.channel }
            }
            &EntryKind::Refused(limit) => Item::Refused { place: place(), limit },
        }
    }
}
