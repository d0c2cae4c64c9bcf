//! Values that are split over records: events, chunked reads, container logs, quoted or prefixed lines.
//!
//! No logger is recognised by its fields. A later line continues a value if it has the same shape as the line on
//! which the value starts, and if what it adds parses.

use std::ops::Range;

use super::pass::Pass;
use super::text::{LONG_LINE, Step};
use crate::derive::quoted::Quoting;
use crate::derive::{Layer, literal};
use crate::json::{self, MAX_SIZE};

/// How many lines to search for the next piece.
const MAX_INTERLEAVED: usize = 16;
/// A value that parses through this many pieces was split, even if it fails in the end.
const CONVINCING: usize = 8;

/// The text around the piece on each line. Words with digits (times, counts) may differ from line to line.
#[derive(Clone, Copy)]
pub(super) struct Shape<'a> {
    pub prefix: &'a str,
    /// For pieces in strings: how they are quoted, and the text from the closing quote on.
    pub quoted: Option<(Quoting, &'a str)>,
}

/// The search for the pieces of one value.
pub(super) struct Pieces<'a> {
    pub shape: Shape<'a>,
    pub next_line: usize,
    /// The pieces are the lines of an indented value, not arbitrary cuts.
    pub are_lines: bool,
}

/// A line that has the right prefix.
pub(crate) struct Record {
    /// The whole line, with its line break.
    pub line: Range<usize>,
    /// What follows the prefix.
    pub piece: Range<usize>,
}

impl Pieces<'_> {
    /// Appends the pieces that continue the value at `open` in `layer`, and returns whether there were any.
    pub fn gather(&mut self, pass: &mut Pass<'_>, layer: &mut Layer, open: usize) -> Step<bool> {
        let original = layer.text.len();
        // Each record comes with the length that the layer had before it.
        let mut added: Vec<(Record, usize)> = Vec::new();
        let (mut next_line, mut has_more) = (self.next_line, true);
        let reached = loop {
            // A wrong guess usually shows in the first piece. After that, doubling keeps the work linear.
            let goal = layer.text.len()
                + if added.is_empty() { 1 } else { (layer.text.len() - open).max(256) };
            while has_more && layer.text.len() < goal {
                let length = layer.text.len();
                let record = self.append_next(pass, layer, next_line)?;
                has_more = record
                    .as_ref()
                    .is_some_and(|record| record.line.start - pass.line.start < 2 * MAX_SIZE);
                next_line = record.as_ref().map_or(next_line, |record| record.line.end);
                added.extend(record.map(|record| (record, length)));
            }
            match value_end(&layer.text[open..]) {
                Err(stop) if open + stop == layer.text.len() && has_more => {}
                reached => break reached,
            }
        };
        let (Ok(stop) | Err(stop)) = reached;
        let read = added.partition_point(|(_, length)| *length < open + stop);
        let has_member = || layer.text[original..(open + stop).max(original)].contains('"');
        let kept = match reached {
            Ok(_) => read,
            // If some lines parsed, the first one that does not has a syntax error to report.
            Err(_) if self.are_lines && has_member() => read,
            Err(_) if read > CONVINCING || stop > MAX_SIZE => {
                read - usize::from(open + stop < layer.text.len())
            }
            Err(_) => 0,
        };
        if let Some((_, length)) = added.get(kept) {
            layer.truncate(*length);
        }
        for (record, _) in added.into_iter().take(kept) {
            self.next_line = record.line.end;
            pass.claimed.claim(record.line);
        }
        Ok(kept > 0)
    }

    fn append_next(
        &self,
        pass: &Pass<'_>,
        layer: &mut Layer,
        mut from: usize,
    ) -> Step<Option<Record>> {
        for _ in 0..MAX_INTERLEAVED {
            let Some(record) = next_record(pass, self.shape.prefix, from)? else { break };
            let (length, piece) = (layer.text.len(), record.piece.clone());
            let Some((quoting, suffix)) = self.shape.quoted else {
                layer.push(if self.are_lines { "\n" } else { "" }, piece.start..piece.start);
                layer.copy(&pass.text, piece);
                return Ok(Some(record));
            };
            let (end, suffix) =
                (layer.unquote(&pass.text, piece.clone(), quoting), suffix.trim_end());
            if common_prefix(suffix, &pass.text[end..piece.end]).0 == suffix.len() {
                return Ok(Some(record));
            }
            layer.truncate(length);
            from = record.line.end;
        }
        Ok(None)
    }
}

/// The first line from `start` on that starts with `prefix`. A blank line ends the search, as it ends an event.
pub(crate) fn next_record(pass: &Pass<'_>, prefix: &str, mut start: usize) -> Step<Option<Record>> {
    for _ in 0..MAX_INTERLEAVED {
        let mut line = pass.text.rest_of_line(start, LONG_LINE)?;
        let is_long = line.len() + char::MAX_LEN_UTF8 > LONG_LINE;
        let (matched, length) = common_prefix(prefix, line);
        let is_match = matched == prefix.len() && !pass.claimed.contains(start);
        if line.trim_ascii().is_empty() || is_long && !is_match {
            break;
        } else if is_long {
            line = pass.text.rest_of_line(start, 2 * MAX_SIZE)?;
        }
        let next_line = pass.text.ceil_char_boundary(start + line.len() + 1);
        if is_match {
            let end = start + line.strip_suffix('\r').unwrap_or(line).len();
            let piece = (start + length).min(end)..end;
            return Ok(Some(Record { line: start..next_line, piece }));
        }
        start = next_line;
    }
    Ok(None)
}

/// Where the value at the start of `text` ends, or else where it stops parsing.
pub(super) fn value_end(text: &str) -> Result<usize, usize> {
    match json::parse(text, &mut Vec::with_capacity(text.len().min(1 << 12) / 8)) {
        Ok(parsed) => Ok(parsed.end),
        Err(_) if literal::opens_message(text[1..].trim_start()) => {
            literal::transcribe(text, 0).map(|(_, end)| end)
        }
        Err(error) => Err(error.span.start),
    }
}

/// The length, in each text, of the words that both start with. Any two words that contain digits match.
pub(super) fn common_prefix(left: &str, right: &str) -> (usize, usize) {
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
