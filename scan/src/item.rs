//! What a scan finds.

use std::fmt;
use std::ops::Range;

use crate::chunk::Message;
use crate::json::{MAX_DEPTH, MAX_SIZE};

#[derive(Clone, Debug)]
pub enum Item<'c> {
    Message(Message<'c>),
    /// JSON that was meant as data and does not parse. `place` is the offending token, and `text` the broken value
    /// as far as it goes.
    Broken {
        place: Place,
        cause: String,
        text: &'c str,
        in_document: bool,
    },
    /// A line that is no message on a raw stdio stream. Only a recording is sure to have no standard error mixed in.
    Noise {
        place: Place,
        is_recorded: bool,
    },
    /// A message that cannot be checked, so that its conversation has a gap here.
    Skipped {
        reason: Skip,
        channel: u64,
    },
    /// A message past a limit. What follows it is still scanned.
    Refused {
        place: Place,
        limit: Limit,
    },
}

/// What the surroundings of a message say about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Context {
    /// It has no envelope, and was found through [`Options::is_bare`](crate::Options::is_bare).
    pub bare: bool,
    /// It is a separate example (Markdown, a keyed fixture, a snapshot), not part of a conversation.
    pub standalone: bool,
    /// It is in a document or a template, where placeholders are expected.
    pub in_document: bool,
    /// It is a member of an array on a line of a stream or in a body. A file that is one array is a list instead.
    pub in_batch: bool,
    /// A logger wrote it, and may have shortened its strings.
    pub is_logged: bool,
    /// It is on a raw stream, but follows other text on its line or is spread over several.
    pub breaks_stream: bool,
    /// A hash of its server, session, URL and process labels; 0 if it has none.
    pub channel: u64,
    pub direction: Option<Direction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    FromClient,
    FromServer,
    /// Received by whichever side wrote the log.
    In,
    /// Sent by whichever side wrote the log.
    Out,
}

/// A stretch of the original file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// In [`Chunk::text`](crate::Chunk::text).
    pub range: Range<usize>,
    /// Of `range.start` in the decoded file, not counting a byte order mark.
    pub offset: u64,
    /// From 1.
    pub line: u64,
    /// From 1, in characters.
    pub column: u32,
    pub fidelity: Fidelity,
}

/// How the file spells a message, from the most faithful to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    /// The file has these very bytes of JSON.
    Verbatim,
    Yaml,
    /// Inside a string, split over records, or printed as a Python or JavaScript literal.
    Escaped,
    /// In base64, so that a place covers all of the encoded text.
    Encoded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Skip {
    Truncated,
    NotJson,
    TooWrapped,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Truncated => "truncated by the log",
            Self::NotJson => "written as code or pseudo-code, not as JSON",
            Self::TooWrapped => "inside too many layers of quoting or encoding",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    Size,
    Depth,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size => write!(f, "larger than the size limit of {} MiB", MAX_SIZE >> 20),
            Self::Depth => write!(f, "nested deeper than the limit of {MAX_DEPTH} levels"),
        }
    }
}
