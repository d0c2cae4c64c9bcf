//! The scanner's output for one chunk, in a form that borrows nothing.

use std::ops::Range;

use crate::context::{Annotations, BodyKind, Context, ExchangeId};
use crate::derive::{Layer, Source};
use crate::json::Token;
use crate::limits::{Limit, Skip};

#[derive(Debug, Default)]
pub(crate) struct Found {
    pub entries: Vec<Entry>,
    pub tape: Vec<Token>,
    pub layers: Vec<Layer>,
    /// How many HTTP exchanges have begun in this chunk.
    pub exchanges: u64,
    /// How many bytes of compressed bodies the current top-level value has expanded to.
    pub inflated: usize,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub source: Source,
    pub range: Range<usize>,
    pub context: Context,
    pub in_patch: bool,
    pub annotations: Option<Box<Annotations>>,
    pub kind: EntryKind,
}

impl Entry {
    pub fn annotations(&self) -> &Annotations {
        self.annotations.as_deref().unwrap_or(Annotations::NONE)
    }
}

#[derive(Debug)]
pub(crate) enum EntryKind {
    /// `root` is its first token on the tape. Spans count from the start of the entry's range.
    Message {
        root: usize,
        syntax: Syntax,
    },
    Http(Box<HeadFields>),
    /// `token` is a range in the entry's source.
    Broken {
        token: Range<usize>,
        cause: String,
    },
    /// A line of a raw stream.
    Noise,
    /// A line that a recording holds as a string or as other JSON.
    RecordedNoise {
        text: String,
        is_lossy: bool,
    },
    Stopped(String),
    Line,
    Block {
        is_json: bool,
    },
    Directive,
    Skipped(Skip),
    Refused(Limit),
}

/// How a message is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Syntax {
    #[default]
    Strict,
    /// It may have comments, trailing commas or lone surrogates.
    Irregular,
    /// It was rewritten from the syntax of a programming language.
    Literal,
}

/// The head of an HTTP request or response.
#[derive(Debug, Default)]
pub(crate) struct HeadFields {
    pub method: Option<String>,
    pub url: Option<String>,
    pub status: Option<u16>,
    pub headers: Vec<HeaderField>,
    pub has_all_headers: bool,
    pub body: Option<BodyKind>,
}

impl HeadFields {
    pub fn header(&self, name: &str) -> Option<&str> {
        let field = self.headers.iter().find(|field| field.name.eq_ignore_ascii_case(name))?;
        Some(&field.value)
    }
}

#[derive(Debug)]
pub(crate) struct HeaderField {
    pub name: String,
    pub value: String,
    /// The range of the value in the entry's source.
    pub range: Range<usize>,
}

/// How much had been found at some point.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    entries: usize,
    tape: usize,
    layers: usize,
    exchanges: u64,
}

impl Found {
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark {
            entries: self.entries.len(),
            tape: self.tape.len(),
            layers: self.layers.len(),
            exchanges: self.exchanges,
        }
    }

    pub fn roll_back(&mut self, mark: Mark) {
        self.entries.truncate(mark.entries);
        self.tape.truncate(mark.tape);
        self.layers.truncate(mark.layers);
        self.exchanges = mark.exchanges;
    }

    pub fn begin_exchange(&mut self) -> ExchangeId {
        self.exchanges += 1;
        self.latest_exchange()
    }

    pub fn latest_exchange(&self) -> ExchangeId {
        ExchangeId::counted(self.exchanges)
    }

    /// Removes the tokens from `root` on, and returns them.
    pub fn take_tape(&mut self, root: usize) -> Vec<Token> {
        let tape = self.tape[root..].to_vec();
        self.tape.truncate(root);
        tape
    }
}
