//! What the surroundings of a message say about it.

use std::num::NonZeroU64;

/// What the surroundings of a message or an HTTP head say about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Context {
    /// It has no envelope, and was found through `Options::is_bare`.
    pub bare: bool,
    /// It is a separate example (Markdown, a keyed fixture, a snapshot), not part of a conversation.
    pub standalone: bool,
    /// It is in a document or a template, where placeholders are expected.
    pub in_document: bool,
    /// It is in the latest code block of a document.
    pub in_block: bool,
    /// It is in a program or in prose, so code may build or complete it.
    pub is_code: bool,
    /// It is under a key or in a section of a hand-written file, such as the `request` of a test case.
    pub is_keyed: bool,
    /// It is in a test case that expects a failure.
    pub expects_failure: bool,
    /// It is a member of an array on a line of a stream or in a body. A file that is one array is a list instead.
    pub in_batch: bool,
    /// A logger wrote it, and may have shortened its strings.
    pub is_logged: bool,
    /// It is on a raw stream, but shares its line with other text or is spread over several lines.
    pub breaks_stream: bool,
    /// Its text is what a peer receives: a line of a raw stream, an HTTP body or an event.
    pub on_wire: bool,
    /// A recording marks it as wrong on purpose.
    pub invalid: bool,
    /// A hash of its server, session, URL and process labels; 0 if it has none.
    pub channel: u64,
    pub direction: Option<Direction>,
    /// The HTTP exchange that it belongs to.
    pub exchange: Option<ExchangeId>,
}

/// What is known about an object without an envelope, before it is taken for a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Surroundings {
    /// How many objects and arrays are around it. A log's prefix counts as one.
    pub depth: usize,
    /// It is in a code block of a document.
    pub in_block: bool,
    /// It is a literal in a JavaScript or TypeScript block.
    pub is_code: bool,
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

impl Direction {
    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::FromClient => Self::FromServer,
            Self::FromServer => Self::FromClient,
            Self::In => Self::Out,
            Self::Out => Self::In,
        }
    }
}

/// Identifies an HTTP request and its response within a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExchangeId(NonZeroU64);

impl ExchangeId {
    /// Keeps the numbers that a recording assigns apart from those that the scanner counts.
    const RECORDED: u64 = 1 << 63;

    /// The id of the latest exchange, after `count` of them have begun in a chunk.
    pub(crate) fn counted(count: u64) -> Self {
        Self(NonZeroU64::MIN.saturating_add(count))
    }

    pub(crate) fn recorded(hash: u64) -> Self {
        Self::counted(hash >> 1 | Self::RECORDED)
    }

    /// Whether the exchange is from a recording, which has exactly what went over the wire.
    pub fn is_recorded(self) -> bool {
        self.0.get() >= Self::RECORDED
    }

    /// Makes an id that was counted within a chunk unique in the file.
    pub(crate) fn after(self, earlier_exchanges: u64) -> Self {
        if self.0.get() < Self::RECORDED {
            Self(self.0.saturating_add(earlier_exchanges))
        } else {
            self
        }
    }
}

/// The optional notes on an entry of a recording.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Annotations {
    /// Why the probe sent it.
    pub purpose: Option<String>,
    /// The id of the server-sent event that carried it.
    pub event_id: Option<String>,
}

impl Annotations {
    pub(crate) const NONE: &Self = &Self { purpose: None, event_id: None };
}

/// What an HTTP body starts like, whatever its `Content-Type` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BodyKind {
    Empty,
    Json,
    /// Server-sent events.
    Events,
    Other,
}

impl BodyKind {
    pub(crate) fn of(start: &[u8]) -> Self {
        let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
        let fields = ["data:", "event:", "id:", "retry:", ":"];
        match start {
            [] => Self::Empty,
            [b'{' | b'[', ..] => Self::Json,
            _ if fields.iter().any(|field| start.starts_with(field.as_bytes())) => Self::Events,
            _ => Self::Other,
        }
    }

    pub(crate) fn may_hold_message(self) -> bool {
        matches!(self, Self::Json | Self::Events)
    }
}
