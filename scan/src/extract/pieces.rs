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
use crate::place::Fidelity;

/// How many lines to search for the next piece.
const MAX_INTERLEAVED: usize = 16;
/// A value that parses through this many pieces was split, even if it fails in the end.
const CONVINCING: usize = 8;
/// How many bytes of indented lines are joined before the first attempt to parse them.
const FIRST_LINES: usize = 16 << 10;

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
    /// Present if the pieces are the lines of an indented value, not arbitrary cuts: the spaces before its bracket.
    pub margin: Option<usize>,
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
        // Each line comes with the length that the layer had before it.
        let mut added: Vec<(Range<usize>, usize)> = Vec::with_capacity(32);
        let (mut next_line, mut has_more) = (self.next_line, true);
        // A wrong guess usually shows in the first piece. An indented value is first tried where its indentation ends.
        let (mut goal, mut margin) =
            (original + self.margin.map_or(1, |_| FIRST_LINES), self.margin);
        let reached = loop {
            while has_more && layer.text.len() < goal {
                let length = layer.text.len();
                let Some(record) = self.append_next(pass, layer, next_line)? else {
                    has_more = false;
                    break;
                };
                has_more = record.line.start - pass.line.start < 2 * MAX_SIZE;
                next_line = record.line.end;
                added.push((record.line, length));
                let piece = &pass.text.as_bytes()[record.piece];
                if margin
                    .take_if(|&mut margin| !matches!(piece.get(margin), Some(b' ' | b'\t')))
                    .is_some()
                {
                    break;
                }
            }
            match value_end(pass, layer, open) {
                Err(stop) if open + stop == layer.text.len() && has_more => {}
                reached => break reached,
            }
            // Doubling keeps the work linear.
            goal = layer.text.len() + (layer.text.len() - open).max(256);
        };
        let (Ok(stop) | Err(stop)) = reached;
        let read = added.partition_point(|(_, length)| *length < open + stop);
        let has_member = || layer.text[original..(open + stop).max(original)].contains('"');
        let kept = match reached {
            Ok(_) => read,
            // If some lines parsed, the first one that does not has a syntax error to report.
            Err(_) if self.margin.is_some() && has_member() => read,
            Err(_) if read > CONVINCING || stop > MAX_SIZE => {
                read - usize::from(open + stop < layer.text.len())
            }
            Err(_) => 0,
        };
        if let Some((_, length)) = added.get(kept) {
            layer.truncate(*length);
        }
        for (line, _) in added.into_iter().take(kept) {
            self.next_line = line.end;
            pass.claimed.claim(line);
        }
        Ok(kept > 0)
    }

    #[inline(always)]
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
                if self.margin.is_some() {
                    layer.text.push('\n');
                }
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
#[inline(always)]
pub(crate) fn next_record(pass: &Pass<'_>, prefix: &str, mut start: usize) -> Step<Option<Record>> {
    for _ in 0..MAX_INTERLEAVED {
        let mut line = pass.text.rest_of_line(start, LONG_LINE)?;
        let is_long = line.len() + char::MAX_LEN_UTF8 > LONG_LINE;
        let (matched, length) = common_prefix(prefix, line);
        let is_match = matched == prefix.len() && !pass.claimed.contains(start);
        if line.trim_ascii_start().is_empty() || is_long && !is_match {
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

/// The length of the value at `open` in a layer, or else of the part of it that parses.
pub(super) fn value_end(
    pass: &mut Pass<'_>,
    layer: &mut Layer,
    open: usize,
) -> Result<usize, usize> {
    let end = match open {
        0 => pass.found.parse_layer(layer),
        _ => json::parse(&layer.text[open..], &mut Vec::new()).map(|parsed| parsed.end),
    };
    let text = &layer.text[open..];
    end.or_else(|error| match literal::opens_message(text[1..].trim_start()) {
        true => literal::transcribe(&mut Layer::new(Fidelity::Escaped), text, 0),
        false => Err(error.span.start),
    })
}

/// The length, in each text, of the words that both start with. Any two words that contain digits match.
#[inline(always)]
pub(super) fn common_prefix(left: &str, right: &str) -> (usize, usize) {
    let ends_in_word = left.as_bytes().last().is_some_and(u8::is_ascii_alphanumeric);
    if !ends_in_word && right.starts_with(left) {
        return (left.len(), left.len());
    }
    common_words(left, right)
}

fn common_words(left: &str, right: &str) -> (usize, usize) {
    let run = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let varies = |word: &[u8]| word.iter().any(u8::is_ascii_digit);
    let (mut a, mut b) = (left.as_bytes(), right.as_bytes());
    loop {
        let equal = equal_length(a, b);
        let splits_word =
            [a, b].iter().any(|it| it.get(equal).is_some_and(u8::is_ascii_alphanumeric));
        let back =
            a[..equal].iter().rev().take_while(|it| splits_word && it.is_ascii_alphanumeric());
        let word = equal - back.count();
        (a, b) = (&a[word..], &b[word..]);
        let lengths = (run(a), run(b));
        if !(varies(&a[..lengths.0]) && varies(&b[..lengths.1])) {
            let (a, b) = (left.len() - a.len(), right.len() - b.len());
            return (left.floor_char_boundary(a), right.floor_char_boundary(b));
        }
        (a, b) = (&a[lengths.0..], &b[lengths.1..]);
    }
}

#[inline(always)]
fn equal_length(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let start = 8 * blocks.take_while(|(a, b)| a == b).count();
    start + a[start..].iter().zip(&b[start..]).take_while(|(a, b)| a == b).count()
}
