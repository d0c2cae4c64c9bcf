//! Values that are split over records: events, chunked reads, container logs, quoted or prefixed lines.
//!
//! No product is known here by its fields. A later line continues a value if it has the shape of the line on which
//! the value starts, and if what it adds parses.

use super::island::Wreck;
use super::{LONG_LINE, NEARBY, Scope, Sea, Step};
use crate::derive::quoted::Quoting;
use crate::derive::{Layer, literal};
use crate::item::Fidelity;
use crate::json::{self, Fault, MAX_SIZE};

/// How many lines of other shapes may come between two pieces.
const MAX_INTERLEAVED: usize = 16;
/// A value that parses through this many pieces was split, even if it fails in the end.
const CONVINCING: usize = 8;

/// The text around the piece on each line. Words with digits (times, counts) may differ from line to line.
#[derive(Clone, Copy)]
pub(super) struct Shape<'a> {
    pub prefix: &'a str,
    /// For pieces in strings: how they are quoted, and what follows from the closing quote on.
    pub quoted: Option<(Quoting, &'a str)>,
}

pub(super) struct Pieces<'a> {
    pub shape: Shape<'a>,
    pub next_line: usize,
    /// The pieces are the lines of an indented value, not arbitrary cuts.
    pub are_lines: bool,
}

/// A line that has the right prefix.
struct Record {
    start: usize,
    piece: std::ops::Range<usize>,
    next_line: usize,
}

impl<'a> Sea<'a> {
    /// Reads a value that goes on behind a prefix on each line, or that is coloured. Returns where to go on.
    pub(super) fn join_lines(
        &mut self,
        wreck: &Wreck<'_>,
        is_coloured: bool,
    ) -> Step<Option<usize>> {
        let start = wreck.start;
        if self.scope.is_joined
            || start - self.line.start > NEARBY
            || start == self.line.start && !is_coloured
        {
            return Ok(None);
        }
        let first = self.rest_of_line(start, MAX_SIZE)?.trim_end_matches('\r');
        let (end, next_line) = (start + first.len(), self.next_line(start)?);
        let whole_prefix = &self.text[self.line.start..start];
        // Inside a string every byte counts, so only the very same prefix will do.
        let prefix = if wreck.error.fault == Fault::LineBreakInString {
            whole_prefix
        } else {
            let shared = common_prefix(whole_prefix, self.rest_of_line(next_line, NEARBY * 2)?).0;
            whole_prefix[..shared]
                .trim_end()
                .trim_end_matches(|c: char| c.is_ascii_control() || c == '[')
        };
        if prefix.trim().is_empty() && !is_coloured {
            return Ok(None);
        }
        let mut layer = Layer::new(Fidelity::Escaped);
        layer.copy(self.text, start..end);
        let are_lines = layer.text.trim_end().bytes().all(|byte| b"[{".contains(&byte));
        let mut pieces = Pieces { shape: Shape { prefix, quoted: None }, next_line, are_lines };
        let is_whole = is_coloured && probe(&layer.text).is_ok();
        if !is_whole && !self.gather(&mut pieces, &mut layer, 0)? && !is_coloured {
            return Ok(None);
        }
        let scope = self.scope_around(start..end)?;
        self.descend(layer, Scope { is_joined: true, ..scope })?;
        self.line.shore = end;
        Ok(Some(end))
    }

    /// Kubernetes cuts long lines anywhere, and tags each part but the last with `P`.
    pub(super) fn partial_cri_record(&mut self, start: usize) -> Step<Option<usize>> {
        let line = self.rest_of_line(start, 64)?;
        let time = memchr::memchr(b' ', line.as_bytes()).unwrap_or(0);
        if !line[time..].starts_with(" stdout P ") && !line[time..].starts_with(" stderr P ") {
            return Ok(None);
        }
        let prefix = &line[..time + " stdout ".len()];
        let end = start + self.rest_of_line(start, MAX_SIZE)?.trim_end_matches('\r').len();
        let mut layer = Layer::new(Fidelity::Escaped);
        layer.copy(self.text, start..end);
        let mut next_line = self.next_line(end)?;
        while let Some(record) =
            self.next_record(prefix, next_line)?.filter(|_| layer.text.len() <= MAX_SIZE + NEARBY)
        {
            let Some(tag @ ("P " | "F " | "F")) =
                self.text[record.piece.clone()].get(..record.piece.len().min(2))
            else {
                break;
            };
            layer.copy(self.text, record.piece.start + tag.len()..record.piece.end);
            self.take(&record);
            next_line = record.next_line;
            if tag != "P " {
                break;
            }
        }
        self.descend(layer, Scope { is_joined: true, ..self.ambient_scope() })?;
        self.next_line(end).map(Some)
    }

    /// Appends the pieces that continue the value at `open` in `layer`, and says whether there were any.
    pub(super) fn gather(
        &mut self,
        pieces: &mut Pieces<'a>,
        layer: &mut Layer,
        open: usize,
    ) -> Step<bool> {
        let original = layer.text.len();
        // Each record with the layer's length before it.
        let mut added: Vec<(Record, usize)> = Vec::new();
        let (mut next_line, mut has_more) = (pieces.next_line, true);
        let reached = loop {
            // A wrong guess mostly shows in the first piece. After that, doubling keeps the work linear.
            let goal = layer.text.len()
                + if added.is_empty() { 1 } else { (layer.text.len() - open).max(256) };
            while has_more && layer.text.len() < goal {
                let length = layer.text.len();
                let record = self.append_piece(pieces, layer, next_line)?;
                has_more = record
                    .as_ref()
                    .is_some_and(|record| record.start - self.line.start < 2 * MAX_SIZE);
                next_line = record.as_ref().map_or(next_line, |record| record.next_line);
                added.extend(record.map(|record| (record, length)));
            }
            match probe(&layer.text[open..]) {
                Err(stop) if open + stop == layer.text.len() && has_more => {}
                reached => break reached,
            }
        };
        let (Ok(stop) | Err(stop)) = reached;
        let read = added.partition_point(|(_, length)| *length < open + stop);
        let kept = match reached {
            Ok(_) => read,
            // The first line that does not parse is at fault, unless not even one did.
            Err(_)
                if pieces.are_lines
                    && layer.text[original..(open + stop).max(original)].contains('"') =>
            {
                read
            }
            Err(_) if read > CONVINCING || stop > MAX_SIZE => {
                read - usize::from(open + stop < layer.text.len())
            }
            Err(_) => 0,
        };
        if let Some((_, length)) = added.get(kept) {
            layer.truncate(*length);
        }
        for (record, _) in &added[..kept] {
            self.take(record);
            pieces.next_line = record.next_line;
        }
        Ok(kept > 0)
    }

    fn append_piece(
        &self,
        pieces: &Pieces,
        layer: &mut Layer,
        mut from: usize,
    ) -> Step<Option<Record>> {
        for _ in 0..MAX_INTERLEAVED {
            let Some(record) = self.next_record(pieces.shape.prefix, from)? else { break };
            let (length, piece) = (layer.text.len(), record.piece.clone());
            let Some((quoting, suffix)) = pieces.shape.quoted else {
                layer.push(if pieces.are_lines { "\n" } else { "" }, piece.start..piece.start);
                layer.copy(self.text, piece);
                return Ok(Some(record));
            };
            let (end, suffix) =
                (layer.unquote(self.text, piece.clone(), quoting), suffix.trim_end());
            if common_prefix(suffix, &self.text[end..piece.end]).0 == suffix.len() {
                return Ok(Some(record));
            }
            layer.truncate(length);
            from = record.next_line;
        }
        Ok(None)
    }

    /// The first line from `start` on that starts with `prefix`. A blank line ends the search, as it does an event.
    fn next_record(&self, prefix: &str, mut start: usize) -> Step<Option<Record>> {
        for _ in 0..MAX_INTERLEAVED {
            let mut line = self.rest_of_line(start, LONG_LINE)?;
            let is_long = line.len() + char::MAX_LEN_UTF8 > LONG_LINE;
            let (matched, length) = common_prefix(prefix, line);
            let is_taken = || {
                self.taken.back().is_some_and(|last| last.start >= start)
                    && self.taken.binary_search_by_key(&start, |line| line.start).is_ok()
            };
            let is_match = matched == prefix.len() && !is_taken();
            if line.trim_ascii().is_empty() || is_long && !is_match {
                break;
            } else if is_long {
                line = self.rest_of_line(start, 2 * MAX_SIZE)?;
            }
            let next_line = self.text.ceil_char_boundary(start + line.len() + 1);
            if is_match {
                let end = start + line.strip_suffix('\r').unwrap_or(line).len();
                return Ok(Some(Record {
                    start,
                    piece: (start + length).min(end)..end,
                    next_line,
                }));
            }
            start = next_line;
        }
        Ok(None)
    }

    fn take(&mut self, record: &Record) {
        let later = self.taken.iter().rev().take_while(|line| line.start > record.start).count();
        self.taken.insert(self.taken.len() - later, record.start..record.next_line);
    }
}

/// Where the value at the start of `text` ends, or else where it stops making sense.
fn probe(text: &str) -> Result<usize, usize> {
    match json::parse(text, &mut Vec::with_capacity(text.len().min(1 << 12) / 8)) {
        Ok(parsed) => Ok(parsed.end),
        Err(_) if literal::opens_message(text[1..].trim_start()) => {
            literal::transcribe(text, 0).map(|(_, end)| end)
        }
        Err(error) => Err(error.span.start),
    }
}

/// How much of each text the two have in common at their starts, in whole words, any with digits matching any other.
fn common_prefix(left: &str, right: &str) -> (usize, usize) {
    fn token(text: &str) -> &str {
        let word = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
        &text[..text.ceil_char_boundary(word.max(1))]
    }
    let varies = |word: &str| word.bytes().any(|byte| byte.is_ascii_digit());
    if right.starts_with(left) && !left.ends_with(|last: char| last.is_ascii_alphanumeric()) {
        return (left.len(), left.len());
    }
    let mut lengths = (0, 0);
    loop {
        let (a, b) = (token(&left[lengths.0..]), token(&right[lengths.1..]));
        if a.is_empty() || a != b && !(varies(a) && varies(b)) {
            return lengths;
        }
        lengths = (lengths.0 + a.len(), lengths.1 + b.len());
    }
}
