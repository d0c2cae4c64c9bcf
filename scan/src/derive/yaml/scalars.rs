//! Scalars, rewritten as JSON a run of bytes at a time. Each function returns `None` for what is unusual or invalid.

use std::ops::Range;

use super::lines::{PlainLine, byte, is_marker, plain_line, skip_spaces};
use super::types::plain_value;
use crate::derive::Layer;
use crate::escape;
use crate::json::{self, find_special};

/// The next line that is not blank.
#[derive(Clone, Copy)]
pub(super) struct NextLine {
    /// The end of its indentation.
    pub at: usize,
    /// Its indentation, or -1 at the end of the document.
    pub column: isize,
    /// How many blank lines come before it.
    blanks: usize,
}

/// The start of the line after the line break at `at`, if there is one there.
#[inline(always)]
pub(super) fn after_break(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes[at..] {
        [b'\n', ..] => Some(at + 1),
        [b'\r', b'\n', ..] => Some(at + 2),
        [] => Some(at),
        _ => None,
    }
}

impl NextLine {
    #[inline(always)]
    pub fn from(bytes: &[u8], mut start: usize) -> Self {
        let mut blanks = 0;
        loop {
            let at = skip_spaces(bytes, start);
            if at == bytes.len() || at == start && is_marker(bytes, at) {
                return Self { at, column: -1, blanks };
            }
            match after_break(bytes, at) {
                Some(next) => (start, blanks) = (next, blanks + 1),
                None => return Self { at, column: (at - start) as isize, blanks },
            }
        }
    }
}

impl Layer {
    #[inline(always)]
    fn quote(&mut self, origin: Range<usize>) {
        self.push("\"", origin);
    }

    fn push_line_breaks(&mut self, count: usize, at: usize) {
        (0..count).for_each(|_| self.push_escaped('\n', at));
    }

    /// Appends what the line break at `at` and the blank lines after it fold into.
    fn fold(&mut self, blanks: usize, at: usize) {
        match blanks {
            0 => self.push_escaped(' ', at),
            _ => self.push_line_breaks(blanks, at),
        }
    }

    #[inline(always)]
    fn push_plain_line(&mut self, text: &str, start: usize, line: &PlainLine) {
        match line.needs_escapes {
            true => self.push_content(text, start..line.end),
            false => self.append(text, start..line.end),
        }
    }

    /// Appends a plain scalar on one line as a string.
    #[inline(always)]
    pub(super) fn push_plain_string(&mut self, text: &str, start: usize, line: &PlainLine) {
        if !line.needs_escapes {
            return self.push_word(text, start..line.end);
        }
        self.quote(start..start);
        self.push_content(text, start..line.end);
        self.quote(line.end..line.end);
    }

    /// Appends the plain scalar at `start`, whose later lines are indented more than `parent`. Returns its last
    /// line, and the line after that if nothing else comes between.
    #[inline(always)]
    pub(super) fn push_plain(
        &mut self,
        text: &str,
        start: usize,
        parent: isize,
        in_flow: bool,
    ) -> Option<(PlainLine, Option<NextLine>)> {
        let bytes = text.as_bytes();
        let following =
            |line: &PlainLine| Some(NextLine::from(bytes, after_break(bytes, line.stop)?));
        let continues = |next: &NextLine| {
            next.column > parent
                && bytes[next.at] != b'#'
                && !(in_flow && b",]}".contains(&bytes[next.at]))
        };
        let mut line = plain_line(bytes, start, in_flow);
        let mut next = following(&line);
        if !next.as_ref().is_some_and(continues) {
            match plain_value(&text[start..line.end]) {
                Some(json) => self.push(&json, start..line.end),
                None => self.push_plain_string(text, start, &line),
            }
            return Some((line, next));
        }
        self.quote(start..start);
        self.push_plain_line(text, start, &line);
        while let Some(NextLine { at, blanks, .. }) = next.filter(continues) {
            self.fold(blanks, line.end);
            line = Some(plain_line(bytes, at, in_flow)).filter(|line| line.end > at)?;
            self.push_plain_line(text, at, &line);
            next = following(&line);
        }
        self.quote(line.end..line.end);
        Some((line, next))
    }

    /// Appends the quoted scalar at `start`, and returns its end. As in libyaml, its later lines need no indentation.
    pub(super) fn push_quoted(&mut self, text: &str, start: usize) -> Option<usize> {
        let (bytes, quote) = (text.as_bytes(), text.as_bytes()[start]);
        let following = |line_break: usize| {
            let next = NextLine::from(bytes, after_break(bytes, line_break)?);
            (next.column >= 0 && bytes[next.at] != b'\t').then_some(next)
        };
        self.quote(start..start + 1);
        // The text from `run` to `at` is the same in JSON.
        let (mut run, mut at) = (start + 1, start + 1);
        loop {
            at = match quote {
                b'"' => escape::skip_simple(bytes, at),
                _ => find_special(bytes, at, [quote]),
            };
            let found = *bytes.get(at)?;
            if found == b'\\'
                && quote == b'"'
                && let Some(length) = json_escape_length(&bytes[at..])
            {
                at += length;
                continue;
            }
            if matches!(found, b'\r' | b'\n') {
                let kept = text[run..at].trim_end_matches(' ').len();
                let next = following(at).filter(|_| bytes[run + kept - 1] != b'\t')?;
                self.append(text, run..run + kept);
                self.fold(next.blanks, run + kept);
                (run, at) = (next.at, next.at);
                continue;
            }
            self.append(text, run..at);
            run = match (found, byte(bytes, at + 1), quote) {
                (b'"', _, b'\'') => {
                    self.text.push_str("\\\"");
                    at + 1
                }
                (b'\'', b'\'', _) => {
                    self.text.push('\'');
                    at + 2
                }
                (b'\'' | b'"', ..) => break,
                (b'\\', b'\r' | b'\n', b'"') => {
                    let next = following(at + 1)?;
                    self.push_line_breaks(next.blanks, at);
                    next.at
                }
                (b'\\', _, b'"') => {
                    let (character, length) = yaml_escape(text, at)?;
                    self.push_escaped(character, at);
                    at + length
                }
                (b'\\' | b'\t', ..) => {
                    self.push_escaped(found.into(), at);
                    at + 1
                }
                _ => return None,
            };
            at = run;
        }
        self.text.push('"');
        self.anchor(at + 1);
        Some(at + 1)
    }

    /// Appends the literal or folded scalar at `start`. Returns the end of its text and the start of the next line.
    pub(super) fn push_block(
        &mut self,
        text: &str,
        start: usize,
        parent: isize,
    ) -> Option<(usize, usize)> {
        let bytes = text.as_bytes();
        let (chomping, indentation) = match bytes[start + 1..] {
            [sign @ (b'+' | b'-'), digit @ b'1'..=b'9', ..]
            | [digit @ b'1'..=b'9', sign @ (b'+' | b'-'), ..] => (Some(sign), Some(digit)),
            [sign @ (b'+' | b'-'), ..] => (Some(sign), None),
            [digit @ b'1'..=b'9', ..] => (None, Some(digit)),
            _ => (None, None),
        };
        let header = 1 + usize::from(chomping.is_some()) + usize::from(indentation.is_some());
        let mut line = after_break(bytes, skip_spaces(bytes, start + header))?;
        let first = NextLine::from(bytes, line);
        let indent = indentation.map_or(first.column, |it| parent.max(0) + isize::from(it - b'0'));
        let leading_blanks = &bytes[line..first.at - first.column.max(0) as usize];
        if indent <= parent.max(0) || first.column < indent || leading_blanks.contains(&b' ') {
            return None;
        }
        self.quote(start..start);
        let (mut end, mut blanks, mut was_indented) = (None, 0, false);
        loop {
            let at = skip_spaces(bytes, line).min(line + indent as usize);
            match after_break(bytes, at) {
                _ if line == bytes.len() => break,
                Some(next) if next == at => return None,
                Some(next) => {
                    (line, blanks) = (next, blanks + 1);
                    continue;
                }
                None if at < line + indent as usize => break,
                None => {}
            }
            let is_indented = matches!(bytes[at], b' ' | b'\t');
            match end {
                Some(end) if bytes[start] == b'>' && !is_indented && !was_indented => {
                    self.fold(blanks, end);
                }
                Some(end) => self.push_line_breaks(blanks + 1, end),
                None => self.push_line_breaks(blanks, start),
            }
            let line_end = json::find_any(bytes, at, *b"\r\n\0");
            self.push_content(text, at..line_end);
            line = after_break(bytes, line_end)?;
            (end, blanks, was_indented) = (Some(line_end), 0, is_indented);
        }
        let end = text[..end?].trim_ascii_end().len();
        self.push_line_breaks(chomping.map_or(1, |it| usize::from(it == b'+') * (1 + blanks)), end);
        self.quote(end..end);
        Some((end, line))
    }
}

/// The length of the escape that starts `bytes`, if it is one of JSON's less common ones.
#[inline(always)]
fn json_escape_length(bytes: &[u8]) -> Option<usize> {
    match bytes.get(1)? {
        b'/' | b'b' | b'f' => Some(2),
        b'u' => bytes.get(2..6)?.iter().all(u8::is_ascii_hexdigit).then_some(6),
        _ => None,
    }
}

/// The character that the escape at `at` stands for, and the escape's length.
pub(super) fn yaml_escape(text: &str, at: usize) -> Option<(char, usize)> {
    let hex = |count: usize| {
        let digits = text.get(at + 2..at + 2 + count).filter(|it| !it.starts_with('+'))?;
        Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, 2 + count))
    };
    let character = match text.as_bytes().get(at + 1)? {
        b'x' => return hex(2),
        b'U' => return hex(8),
        b'0' => '\0',
        b'a' => '\u{7}',
        b'v' => '\u{b}',
        b'e' => '\u{1b}',
        b'\t' => '\t',
        b' ' => ' ',
        b'N' => '\u{85}',
        b'_' => '\u{a0}',
        b'L' => '\u{2028}',
        b'P' => '\u{2029}',
        _ => return None,
    };
    Some((character, 2))
}
