//! A value that starts in the text: how it is written, and how much of it to hold.

use std::ops::Range;

use memchr::memrchr;

use super::extent::Extent;
use super::{Ending, NEARBY, Scope, Sea, Step, Stop};
use crate::chunk::What;
use crate::derive::quoted::Quoting;
use crate::derive::{base64, literal};
use crate::envelope::{is_message, open_values, starts_like_message};
use crate::escape::ESC;
use crate::format::Format;
use crate::item::Limit;
use crate::json::{self, Fault, Json, Kind, MAX_PLACEHOLDER, MAX_SIZE, Parsed, SyntaxError, Token};

/// A value that does not close within this many bytes is held whole only if that is due to one message.
pub(super) const WINDOW: usize = 1 << 20;

/// A value that does not parse.
pub(super) struct Wreck<'a> {
    pub start: usize,
    /// What was read before the error. Its spans count from `start`.
    pub partial: Json<'a>,
    /// Its span counts from the start of the text.
    pub error: SyntaxError,
}

impl<'a> Sea<'a> {
    /// Deals with the `{` or `[` at `at`, and returns where to go on.
    #[inline]
    pub(super) fn island(&mut self, at: usize) -> Step {
        let bytes = self.text.as_bytes();
        if at == self.line.start && matches!(bytes[at..], [b'{', b'"', b'a'..=b'z', ..]) {
            return self.value(at);
        }
        // Most brackets in a log are tags such as `[info]`.
        if matches!(bytes[at..], [b'[', b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z', ..]) {
            return Ok(at + 1);
        }
        let opening = self.rest_of_line(at, 32)?.as_bytes();
        let inside = opening[1..].trim_ascii_start();
        let members = inside
            .strip_prefix(b"{")
            .filter(|_| opening[0] == b'[')
            .map_or(inside, <[u8]>::trim_ascii_start);
        match (opening[0], inside, members) {
            (b'{', [b'{', ..], _) | (b'[', [b'[', ..], _) => Ok(at + 1),
            (_, _, [b'\\', ..]) => self.string_around(at, Quoting::JSON),
            (_, _, [b'"', b'"', b'A'..=b'Z' | b'a'..=b'z', ..]) => {
                self.string_around(at, Quoting::Doubled)
            }
            (b'[', [first, ..], _)
                if !b"{/".contains(first) && self.format() != Some(Format::Json) =>
            {
                Ok(at + 1)
            }
            _ => match self.single_quote_before(at) {
                // Python's bytes are escaped for certain. Other single quotes may be a shell's.
                Some(quote) if bytes[self.line.start..quote].ends_with(b"b") => {
                    self.string_around(at, Quoting::PYTHON)
                }
                _ => self.value(at),
            },
        }
    }

    /// Takes one step among the members of a container that was too large to hold.
    pub(super) fn step_inside(&mut self, at: usize) -> Step {
        match self.text.as_bytes()[at] {
            b'{' | b'[' | b'"' => return self.value(at),
            b'}' | b']' => {
                self.state.entered -= 1;
                self.line.shore = at + 1;
            }
            _ => {}
        }
        Ok(at + 1)
    }

    fn value(&mut self, start: usize) -> Step {
        let root = self.found.tape.len();
        let mut window = WINDOW;
        loop {
            let text = &self.text[start..self.text.floor_char_boundary(start + window)];
            let mut error = match json::parse(text, &mut self.found.tape) {
                Ok(parsed) => return self.whole_value(start, root, parsed),
                Err(error) => error,
            };
            let tape = self.take_tape(root);
            let partial = Json::new(text, &tape);
            // So close to the window's edge, the error may be due to the edge.
            if error.span.start + MAX_PLACEHOLDER >= window
                && self.reach(start, window)? < self.text.len()
            {
                if window < MAX_SIZE && self.must_hold(partial) {
                    window *= 4;
                    continue;
                }
                return Ok(self.oversized(start, partial, window >= MAX_SIZE));
            }
            error.span = start + error.span.start..start + error.span.end;
            // The parser may have looked this far before it gave up.
            self.rest_of_line(error.span.start, MAX_PLACEHOLDER)?;
            if error.fault == Fault::End && self.ending == Ending::MorePieces {
                return Err(Stop::NeedsPieces(start));
            }
            return self.recover(Wreck { start, partial, error });
        }
    }

    pub(super) fn take_tape(&mut self, root: usize) -> Vec<Token> {
        let tape = self.found.tape[root..].to_vec();
        self.found.tape.truncate(root);
        tape
    }

    #[inline]
    fn whole_value(&mut self, start: usize, root: usize, parsed: Parsed) -> Step {
        let range = start..start + parsed.end;
        let text = &self.text[range.clone()];
        let mut scope = self.scope_around(range.clone())?;
        scope.in_document |= parsed.is_sketch;
        if is_message(Json::new(text, &self.found.tape[root..])) {
            self.report_message(range.clone(), root, scope, false);
        } else {
            let tape = self.take_tape(root);
            self.wrapper(start, Json::new(text, &tape), scope)?;
        }
        self.state.has_json = true;
        self.line.shore = range.end;
        Ok(range.end)
    }

    /// The scope of what is at `range`, given the text around it.
    #[inline]
    pub(super) fn scope_around(&mut self, range: Range<usize>) -> Step<Scope> {
        let mut scope = self.ambient_scope();
        if self.state.entered > 0 {
            return Ok(scope);
        }
        let is_margin = |c: char| {
            matches!(c, ' ' | '\t' | ',' | '\x1e' | '\u{feff}') || c == '>' && scope.in_document
        };
        self.line.has_prefix =
            self.line.has_prefix || !self.approach(range.start).chars().all(is_margin);
        // After a syntax error, an indented value is a piece of the broken one.
        scope.depth += usize::from(
            self.line.has_prefix || self.state.has_broken && range.start > self.line.start,
        );
        if self.line.has_prefix {
            scope.is_logged = true;
            // All messages on a line have the labels of the first.
            let is_settled = self.found.entries.len() > self.line.entries
                || range.start > self.line.start + NEARBY;
            match self.line.labels.filter(|_| is_settled) {
                Some(labels) => scope.labels = labels,
                None => {
                    let prefix = self.line.start..range.start.min(self.line.start + NEARBY);
                    scope.labels.read_prefix(&self.text.as_bytes()[prefix]);
                    let suffix = self.rest_of_line(range.end, NEARBY)?.as_bytes();
                    scope
                        .labels
                        .read_suffix(suffix.split(|&byte| byte == b'{').next().unwrap_or(suffix));
                    self.line.labels = Some(scope.labels);
                }
            }
        }
        Ok(scope)
    }

    /// Whether most of what was read of a large value is one message, or one string that may hold one.
    fn must_hold(&self, partial: Json<'_>) -> bool {
        open_values(partial)
            .take_while(|open| open.raw().len() * 2 > partial.raw().len())
            .enumerate()
            .any(|(depth, open)| match open.kind() {
                Kind::Object => {
                    starts_like_message(open)
                        || (self.scanner.is_bare)(open, depth + self.state.entered)
                }
                Kind::Placeholder => may_be_message_in_string(open),
                _ => false,
            })
    }

    /// Refuses a message past the size limit, and steps into any other container.
    fn oversized(&mut self, start: usize, partial: Json<'_>, is_past_limit: bool) -> usize {
        let is_string = partial.kind() == Kind::Placeholder;
        if is_past_limit
            && (is_string || starts_like_message(partial) || (self.scanner.is_bare)(partial, 0))
        {
            self.report(start..start + 1, What::Refused(Limit::Size));
        } else if !is_string {
            self.state.entered += 1;
            self.state.has_json = true;
            return start + 1;
        }
        self.start_passing(start, Extent::new(self.indent_at(start)))
    }

    /// Looks for another reading of a value that is not JSON as it stands, or else reports it.
    fn recover(&mut self, wreck: Wreck<'_>) -> Step {
        let Wreck { start, ref error, .. } = wreck;
        let is_coloured = self.text.as_bytes().get(error.span.start) == Some(&ESC);
        let line = &self.text.as_bytes()[start..self.text.len().min(error.span.start + 2)];
        let line_break = memchr::memchr(b'\n', line).map(|at| start + at);
        if self.state.entered == 0 {
            let is_quoted = self.approach(start).ends_with('"');
            if is_quoted
                && wreck
                    .partial
                    .descendants()
                    .find(|token| token.is_key())
                    .is_some_and(|key| key.raw() == "\"\"")
            {
                return self.string_around(start, Quoting::Doubled);
            }
            if let Some(quote) = self.single_quote_before(start)
                && self.rest_of_line(start, NEARBY + error.span.start - start)?.contains('\'')
                && !self.text[self.line.start..quote].ends_with(char::is_alphanumeric)
                && !literal::opens_message(self.text[start + 1..].trim_start_matches(' '))
            {
                return self.string_around(start, Quoting::PYTHON);
            }
            if (is_coloured || line_break.is_some())
                && let Some(next) = self.join_lines(&wreck, is_coloured)?
            {
                return Ok(next);
            }
            if let Some(next) = self.object_literal(&wreck)? {
                return Ok(next);
            }
        }
        self.broken(wreck)
    }

    fn single_quote_before(&self, at: usize) -> Option<usize> {
        let approach = self.approach(at).as_bytes();
        let last = memrchr(b'\'', approach)?;
        (memchr::memchr_iter(b'\'', approach).count() % 2 == 1)
            .then_some(at - approach.len() + last)
    }
}

fn may_be_message_in_string(open: Json<'_>) -> bool {
    let Some(content) = open.raw().strip_prefix('"') else { return false };
    content.bytes().take(NEARBY).any(|byte| byte == b'{') || base64::may_hold_message(content)
}
