//! Goes through text line by line, looking for islands of JSON.
//!
//! The text may be only part of a file. Whenever an answer would depend on what lies past its end, the scan stops
//! and falls back to the last checkpoint, from which it can go on when there is more.

mod broken;
mod extent;
mod framing;
mod island;
mod join;
mod printed;
mod strings;
mod wrapper;

use std::collections::VecDeque;
use std::ops::Range;

use crate::chunk::{Chunk, Entry, Found, Mark, What};
use crate::derive::{Layer, Source};
use crate::format::Format;
use crate::item::{Direction, Fidelity, Skip};
use crate::json::{Fault, Json, SyntaxError, find_any};
use crate::labels::Labels;
use extent::Extent;
use framing::Fence;
pub use wrapper::hints_at_cut;

/// A longer line is taken in parts, so that a file of one line needs no more memory than any other.
const LONG_LINE: usize = 64 << 10;
/// How far from a message its labels and quotes are looked for.
const NEARBY: usize = 512;
/// How many times text may be wrapped in strings, base64 and the like.
const MAX_LAYERS: u8 = 8;

pub(crate) struct Scanner<'a> {
    pub format: Format,
    pub is_bare: &'a (dyn Fn(Json<'_>, usize) -> bool + Sync),
}

impl Scanner<'_> {
    /// Finds what is in `chunk`, as far as that is certain.
    pub fn scan(&self, chunk: &mut Chunk, state: State, is_last: bool) -> Checkpoint {
        chunk.found.roll_back(Mark::default());
        let is_example = self.format.has_placeholders();
        let scope = Scope { standalone: is_example, in_document: is_example, ..Scope::default() };
        let ending = if is_last { Ending::Final } else { Ending::MoreText };
        Sea::new(self, &mut chunk.found, &chunk.text, None, scope, ending)
            .run(Checkpoint { at: 0, state })
            .0
    }
}

/// The start of a line, with all that is needed to scan on from it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Checkpoint {
    pub at: usize,
    pub state: State,
}

/// What earlier lines mean for later ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct State {
    fence: Option<Fence>,
    /// The side that the current section of a txtar archive is named after.
    section: Option<Direction>,
    /// How many containers too large to hold we are inside.
    entered: usize,
    /// A value that is being passed over.
    passing: Option<Extent>,
    is_mid_line: bool,
    has_begun: bool,
    has_json: bool,
    has_broken: bool,
}

/// What the surroundings of a text or a value say about the messages in it.
#[derive(Clone, Copy, Default)]
struct Scope {
    labels: Labels,
    standalone: bool,
    in_document: bool,
    in_batch: bool,
    /// A logger wrote this, and may have cut it short.
    is_logged: bool,
    /// It is in a program or in prose, where what looks like JSON need not be.
    is_code: bool,
    /// It is made of records that were joined already.
    is_joined: bool,
    depth: usize,
    layers: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Final,
    /// The file goes on.
    MoreText,
    /// This is a record's string, which later records may continue.
    MorePieces,
}

/// Why a scan cannot go on.
enum Stop {
    NeedsText,
    /// The value that starts here is still open at the end.
    NeedsPieces(usize),
}

type Step<T = usize> = Result<T, Stop>;

#[derive(Clone, Copy, Default)]
struct Line {
    start: usize,
    /// The end of the latest island, or else the line's start.
    shore: usize,
    /// How many entries there were before this line.
    entries: usize,
    labels: Option<Labels>,
    /// Something other than JSON has come on this line.
    has_prefix: bool,
}

struct Sea<'a> {
    scanner: &'a Scanner<'a>,
    found: &'a mut Found,
    text: &'a str,
    source: Source,
    scope: Scope,
    ending: Ending,
    state: State,
    line: Line,
    /// The lines ahead that went into joined messages, in order.
    taken: VecDeque<Range<usize>>,
    /// The furthest that an entry reaches. Its text must stay in the same chunk.
    horizon: usize,
}

impl<'a> Sea<'a> {
    fn new(
        scanner: &'a Scanner,
        found: &'a mut Found,
        text: &'a str,
        source: Source,
        scope: Scope,
        ending: Ending,
    ) -> Self {
        let (state, line, taken) = Default::default();
        Self { scanner, found, text, source, scope, ending, state, line, taken, horizon: 0 }
    }

    fn run(mut self, from: Checkpoint) -> (Checkpoint, Option<Stop>) {
        let (mut at, mut safe) = (from.at, (from, self.found.mark()));
        self.state = from.state;
        while at < self.text.len() {
            match self.scan_line(at) {
                Ok(next) => at = next,
                Err(stop) => {
                    self.found.roll_back(safe.1);
                    return (safe.0, Some(stop));
                }
            }
            while let Some(line) = self.taken.pop_front_if(|line| line.start <= at) {
                if line.start == at {
                    at = line.end;
                }
            }
            if self.taken.is_empty() && at >= self.horizon {
                safe = (Checkpoint { at, state: self.state }, self.found.mark());
            }
        }
        if self.ending == Ending::Final
            && self.state.entered > 0
            && self.format() == Some(Format::Json)
        {
            self.report_broken(at..at, SyntaxError::new(self.text, at, Fault::End), false);
        }
        (safe.0, None)
    }

    /// Scans a line, and any more that its values span. Returns the start of the next.
    fn scan_line(&mut self, start: usize) -> Step {
        let entries = self.found.entries.len();
        self.line =
            Line { start, shore: start, entries, labels: None, has_prefix: self.state.is_mid_line };
        if self.state.passing.is_some() {
            return self.pass(start);
        }
        if let Some(next) = self.framing(start)? {
            return Ok(next);
        }
        let (bytes, mut at) = (self.text.as_bytes(), start);
        let limit = start + LONG_LINE;
        loop {
            at = match bytes.get(at) {
                None => return self.end_of_text().and_then(|()| self.finish_line(at)),
                Some(b'\n') => return Ok(self.finish_line(at)? + 1),
                _ if at >= limit || self.state.passing.is_some() => {
                    self.state.is_mid_line = true;
                    return Ok(self.text.ceil_char_boundary(at));
                }
                _ if self.state.entered > 0 => self.step_inside(at)?,
                Some(b'{' | b'[') => self.island(at)?,
                Some(b'(') => self.parenthesis(at)?,
                Some(_) => find_any(&bytes[..limit.min(bytes.len())], at, *b"{[(\n"),
            };
        }
    }

    /// Call this before relying on the text's end being the end.
    fn end_of_text(&self) -> Step<()> {
        if self.ending == Ending::MoreText { Err(Stop::NeedsText) } else { Ok(()) }
    }

    /// The end of the next `length` bytes, or of all that there are.
    fn reach(&self, at: usize, length: usize) -> Step {
        if at + length >= self.text.len() {
            self.end_of_text()?;
        }
        Ok(self.text.floor_char_boundary(at + length))
    }

    /// The rest of the line from `at`, or its next `most` bytes.
    fn rest_of_line(&self, at: usize, most: usize) -> Step<&'a str> {
        let bytes = &self.text.as_bytes()[..self.text.len().min(at + most)];
        let end = find_any(bytes, at, [b'\n']);
        Ok(&self.text[at..if end < bytes.len() { end } else { self.reach(at, most)? }])
    }

    /// The text just before `at` that belongs to no island.
    fn approach(&self, at: usize) -> &'a str {
        &self.text[self.text.ceil_char_boundary(self.line.shore.max(at.saturating_sub(NEARBY)))..at]
    }

    /// The file's format, if this is the file's own text.
    fn format(&self) -> Option<Format> {
        self.source.is_none().then_some(self.scanner.format)
    }

    fn report(&mut self, range: Range<usize>, what: What) {
        let token_end = if let What::Broken { token, .. } = &what { token.end } else { 0 };
        self.horizon = self.horizon.max(range.end).max(token_end);
        self.found.entries.push(Entry { source: self.source, range, what });
    }

    /// Scans derived text.
    fn descend(&mut self, layer: Layer, scope: Scope) -> Step<()> {
        self.descend_and_extend(layer, scope, Ending::Final, |_, _, _| Ok(false))
    }

    /// Scans derived text. Where that needs more pieces, `extend` gets the open value's start and says if it added any.
    fn descend_and_extend(
        &mut self,
        mut layer: Layer,
        scope: Scope,
        mut ending: Ending,
        mut extend: impl FnMut(&mut Self, &mut Layer, usize) -> Step<bool>,
    ) -> Step<()> {
        if scope.layers == MAX_LAYERS {
            // Code such as the pattern `{\s` unquotes to itself, and so gets here too.
            if layer.text.contains("jsonrpc") {
                self.skip(self.line.start, Skip::TooWrapped, scope);
            }
            return Ok(());
        }
        let scope = Scope { layers: scope.layers + 1, ..scope };
        let (before, entries, index) =
            (self.found.mark(), self.found.entries.len(), self.found.layers.len());
        // Layers inside this one come after it, so its slot is held until it is scanned.
        self.found.layers.push(Layer::new(Fidelity::Verbatim));
        let mut from = Checkpoint::default();
        while let (reached, Some(Stop::NeedsPieces(open))) =
            Sea::new(self.scanner, self.found, &layer.text, Some(index), scope, ending).run(from)
        {
            from = reached;
            if !extend(self, &mut layer, open)? {
                ending = Ending::Final;
            }
        }
        if self.found.entries.len() == entries {
            self.found.roll_back(before);
        } else {
            layer.parent = self.source;
            self.found.layers[index] = layer;
        }
        Ok(())
    }
}
