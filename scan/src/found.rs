//! The scanner's output for one chunk, in a form that borrows nothing.

use std::ops::Range;

use crate::context::{Annotations, BodyKind, Context, ExchangeId};
use crate::derive::{Layer, Source};
use crate::json::{self, SyntaxError, Token};
use crate::limits::{FILE_ALLOWANCE, Limit, Skip};
use crate::place::Fidelity;

/// Layers are kept for reuse in two sizes, so that short texts do not hold on to large buffers.
const SMALL_LAYER: usize = 8 << 10;
const LARGE_LAYER: usize = 256 << 10;
/// The most that the spare layers of each size could take.
const MAX_SPARE_BYTES: usize = 12 << 20;

#[derive(Debug, Default)]
pub(crate) struct Found {
    pub entries: Vec<Entry>,
    pub tape: Vec<Token>,
    pub layers: Vec<Layer>,
    /// How many HTTP exchanges have begun in this chunk.
    pub exchanges: u64,
    /// How many bytes of compressed bodies the current top-level value has expanded to.
    pub inflated: usize,
    /// Buffers to use again, since allocating them for each message would cost as much as filling them.
    spare_layers: Vec<Layer>,
    spare_large_layers: Vec<Layer>,
    spare_tapes: Vec<Vec<Token>>,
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
        is_yaml: bool,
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
    /// It was sent as a JSON string.
    Quoted,
}

/// The head of an HTTP request or response.
#[derive(Debug, Default)]
pub(crate) struct HeadFields {
    pub method: Option<String>,
    pub url: Option<String>,
    pub status: Option<u16>,
    pub headers: Headers,
    pub has_all_headers: bool,
    pub body: Option<BodyKind>,
}

/// Header fields, with all their text in one buffer.
#[derive(Debug, Default)]
pub(crate) struct Headers {
    text: String,
    /// The ranges of each name and value in `text`, and of the value in the entry's source.
    fields: Vec<[Range<usize>; 3]>,
}

#[derive(Clone)]
pub(crate) struct HeaderField<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// The range of the value in the entry's source.
    pub range: Range<usize>,
}

impl Headers {
    pub fn with_capacity(count: usize, bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), fields: Vec::with_capacity(count) }
    }

    pub fn push(&mut self, HeaderField { name, value, range }: HeaderField<'_>) {
        let (start, middle) = (self.text.len(), self.text.len() + name.len());
        self.text.extend([name, value]);
        self.fields.push([start..middle, middle..self.text.len(), range]);
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = HeaderField<'_>> {
        self.fields.iter().cloned().map(|[name, value, range]| HeaderField {
            name: &self.text[name],
            value: &self.text[value],
            range,
        })
    }

    /// The value of the first field with this name, in any case.
    pub fn get(&self, name: &str) -> Option<&str> {
        Some(self.iter().find(|field| field.name.eq_ignore_ascii_case(name))?.value)
    }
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
        while self.layers.len() > mark.layers
            && let Some(layer) = self.layers.pop()
        {
            self.discard(layer);
        }
        self.exchanges = mark.exchanges;
    }

    /// Lets `decode` spend what is left of the allowance for compressed bodies.
    pub fn with_budget<T>(&mut self, decode: impl FnOnce(&mut usize) -> T) -> T {
        let mut budget = FILE_ALLOWANCE - self.inflated;
        let decoded = decode(&mut budget);
        self.inflated = FILE_ALLOWANCE - budget;
        decoded
    }

    pub fn begin_exchange(&mut self) -> ExchangeId {
        self.exchanges += 1;
        self.latest_exchange()
    }

    pub fn latest_exchange(&self) -> ExchangeId {
        ExchangeId::counted(self.exchanges)
    }

    /// An empty layer for text that is escaped or split.
    #[inline]
    pub fn new_layer(&mut self) -> Layer {
        self.spare_layers.pop().unwrap_or_else(|| {
            let mut layer = Layer::new(Fidelity::Escaped);
            layer.reserve(512);
            layer
        })
    }

    /// An empty layer for YAML, which is read in larger pieces.
    pub fn new_yaml_layer(&mut self) -> Layer {
        let mut layer = self.spare_large_layers.pop().unwrap_or_else(|| self.new_layer());
        layer.fidelity = Fidelity::Yaml;
        layer
    }

    #[inline]
    pub fn discard(&mut self, layer: Layer) {
        let (spare, limit) = match layer.capacity() {
            1..=SMALL_LAYER => (&mut self.spare_layers, SMALL_LAYER),
            ..=LARGE_LAYER if layer.fidelity == Fidelity::Yaml => {
                (&mut self.spare_large_layers, LARGE_LAYER)
            }
            _ => return,
        };
        if spare.len() < MAX_SPARE_BYTES / limit {
            spare.push(layer.recycle());
        }
    }

    /// Parses the value that starts a layer, and returns its end. The tokens stay for the scan of the layer.
    pub fn parse_layer(&mut self, layer: &mut Layer) -> Result<usize, SyntaxError> {
        let root = self.tape.len();
        let parsed =
            json::parse(&layer.text, &mut self.tape).inspect_err(|_| self.tape.truncate(root))?;
        let end = parsed.end;
        layer.first_value = Some((root, parsed));
        Ok(end)
    }

    /// Removes the tokens from `root` on, and returns them. They can be given back with [`Self::discard_tape`].
    #[inline]
    pub fn take_tape(&mut self, root: usize) -> Vec<Token> {
        let mut tape = self.spare_tapes.pop().unwrap_or_default();
        tape.extend_from_slice(&self.tape[root..]);
        self.tape.truncate(root);
        tape
    }

    #[inline]
    pub fn discard_tape(&mut self, mut tape: Vec<Token>) {
        tape.clear();
        self.spare_tapes.push(tape);
    }
}
