//! Turns diagnostics into findings: it gives them positions in the file, and masks their text.

use std::borrow::Cow;
use std::sync::Arc;

use mcplumb_scan::{Chunk, Fidelity, Message, Place};
use mcplumb_schema::Side;
use mcplumb_secrets::Detector;

use super::masking::{Masker, Secrets};
use super::snippet::{self, Surroundings};
use super::track::MARK_REACH;
use super::{edits, fingerprint};
use crate::diagnostic::{Diagnostic, Site};
use crate::finding::{Finding, Related};
use crate::snippet::Snippet;
use crate::source::{Earlier, Mark, SavedPart};

/// How much of each finding a run needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Full,
    /// Only the findings that have a fix, and without their snippets.
    Fingerprints,
    /// Every finding, but only its rule, severity and fix, which saves looking for secrets.
    Edits,
}

/// A finding, with what decides whether it is delivered.
pub(super) struct Located {
    pub finding: Finding,
    pub needs_mcp: bool,
    pub limit: Option<&'static str>,
}

/// A position in the file, with the text to show for it.
struct Position {
    line: u64,
    column: u32,
    snippet: Option<Snippet>,
    /// Of the token in characters, as far as the snippet has it.
    width: usize,
}

impl Position {
    fn new(line: u64, column: u32, (snippet, width): (Snippet, usize)) -> Self {
        Self { line, column, snippet: Some(snippet), width }
    }

    fn end_column(&self) -> u32 {
        self.column.saturating_add(self.width.max(1) as u32)
    }

    fn of_saved(
        SavedPart { saved, span }: &SavedPart,
        surroundings: &Surroundings<'_>,
        detector: &Arc<Detector>,
    ) -> Self {
        if saved.text.is_empty() {
            return Self { line: saved.line, column: saved.column, snippet: None, width: 1 };
        }
        let before = if saved.is_verbatim { &saved.text[..span.start] } else { "" };
        let width = |text: &str| text.chars().count() as u32;
        let column = match before.rsplit_once('\n') {
            Some((_, last_line)) => 1 + width(last_line),
            None => saved.column.saturating_add(width(before)),
        };
        let line = saved.line + count_lines(before);
        Self::new(line, column, snippet::of(&saved.text, span.clone(), surroundings, detector))
    }

    fn into_related(self, label: &'static str) -> Related {
        let end_column = self.end_column();
        Related { line: self.line, column: self.column, end_column, label, snippet: self.snippet }
    }
}

/// Locates a diagnostic about a saved value, which needs no chunk. `None` for any other.
pub(super) fn saved(diagnostic: Diagnostic, detector: &Arc<Detector>) -> Option<Located> {
    let Site::Saved { part, .. } = &diagnostic.site else { return None };
    let (position, part) =
        (Position::of_saved(part, &Surroundings::Unknown, detector), part.clone());
    let secrets = Secrets::of_json(&part.saved.text, detector);
    Some(build(diagnostic, position, part.text(), (&secrets, &Masker::new(detector)), |earlier| {
        match earlier {
            Earlier::Saved(part) => {
                Some(Position::of_saved(part, &Surroundings::Related, detector))
            }
            Earlier::Marked(_) => None,
        }
    }))
}

fn build(
    diagnostic: Diagnostic,
    position: Position,
    token: &str,
    (secrets, masker): (&Secrets, &Masker<'_>),
    find: impl Fn(&Earlier) -> Option<Position>,
) -> Located {
    let Diagnostic {
        rule,
        severity,
        site,
        message,
        help,
        related,
        cause,
        needs_mcp,
        limit,
        credentials,
        ..
    } = diagnostic;
    let related =
        related.iter().filter_map(|(earlier, label)| Some(find(earlier)?.into_related(label)));
    let mut finding = Finding {
        rule,
        severity,
        line: position.line,
        column: position.column,
        end_column: position.end_column(),
        pointer: match site {
            Site::Token { pointer, .. } | Site::Saved { pointer, .. } => {
                secrets.mask_leaks(pointer, masker)
            }
            Site::Text(_) => String::new(),
        },
        message: secrets.mask(message, masker),
        help: match help {
            Cow::Borrowed(fixed) => fixed.to_owned(),
            Cow::Owned(help) => secrets.mask(help, masker),
        },
        snippet: position.snippet,
        related: related.collect(),
        fingerprint: 0,
        former_fingerprints: Vec::new(),
        sender: None,
        fix: None,
        cause,
    };
    fingerprint::assign(&mut finding, token, credentials.as_deref(), secrets, masker);
    Located { finding, needs_mcp, limit }
}

/// Locates the diagnostics of one chunk.
pub(super) struct Locator<'c> {
    pub chunk: &'c Chunk,
    /// The text just before the chunk.
    pub preceding: &'c str,
    pub detector: &'c Arc<Detector>,
    pub detail: Detail,
    pub masker: Masker<'c>,
}

impl Locator<'_> {
    /// Locates the diagnostics of one item. If that is a message, `sender` is who wrote it.
    pub fn locate(
        &self,
        mut diagnostics: Vec<Diagnostic>,
        message: Option<Message<'_>>,
        sender: Option<Side>,
    ) -> Vec<Located> {
        if self.detail == Detail::Edits {
            return diagnostics.into_iter().map(|it| self.outline(it, message)).collect();
        }
        diagnostics.retain(|it| self.detail == Detail::Full || it.fix.is_some());
        let message = message.filter(|_| !diagnostics.is_empty());
        let secrets = message.map(|it| Secrets::of(it, self.detector)).unwrap_or_default();
        let locate = |diagnostic| self.locate_one(diagnostic, message, sender, &secrets);
        diagnostics.into_iter().filter_map(locate).collect()
    }

    fn outline(&self, diagnostic: Diagnostic, message: Option<Message<'_>>) -> Located {
        let Diagnostic { rule, severity, site, fix, needs_mcp, limit, .. } = diagnostic;
        let fix = message.zip(fix).filter(|_| !matches!(site, Site::Saved { .. }));
        let fix = fix.map(|(message, fix)| edits::in_file(self.chunk, message, fix));
        let finding = Finding { fix, ..Finding::on_line(rule, severity, 0, "", "") };
        Located { finding, needs_mcp, limit }
    }

    fn locate_one(
        &self,
        mut diagnostic: Diagnostic,
        message: Option<Message<'_>>,
        sender: Option<Side>,
        secrets: &Secrets,
    ) -> Option<Located> {
        let detector = self.detector;
        let (place, token, surroundings) = match &diagnostic.site {
            Site::Saved { .. } => return saved(diagnostic, detector),
            Site::Text(place) => (place.clone(), "", Surroundings::Unknown),
            Site::Token { span, .. } => {
                let message = message?;
                let whole = message.place(message.json().span()).range;
                let token = &message.text()[span.clone()];
                (message.place(span.clone()), token, Surroundings::Message(whole, secrets))
            }
        };
        let fix = message.zip(diagnostic.fix.take());
        let mut position =
            Position { line: place.line, column: place.column, snippet: None, width: 1 };
        if self.detail == Detail::Full {
            let shown =
                snippet::of(self.chunk.text(), place.range.clone(), &surroundings, detector);
            position = Position::new(place.line, place.column, shown);
            position.snippet.take_if(|_| place.fidelity == Fidelity::Encoded);
        } else {
            diagnostic.related.clear();
        }
        let find = |earlier: &Earlier| match earlier {
            Earlier::Saved(part) => {
                Some(Position::of_saved(part, &Surroundings::Related, detector))
            }
            Earlier::Marked(mark) => self.position_of_mark(*mark, &place, &surroundings),
        };
        let mut located = build(diagnostic, position, token, (secrets, &self.masker), find);
        located.finding.fix = fix.map(|(message, fix)| edits::in_file(self.chunk, message, fix));
        located.finding.sender = sender;
        Some(located)
    }

    /// `None` unless the mark's whole line is within reach before the place `from`.
    fn position_of_mark(
        &self,
        mark: Mark,
        from: &Place,
        around: &Surroundings<'_>,
    ) -> Option<Position> {
        let distance = from.offset.checked_sub(mark.offset).filter(|_| mark.length > 0)? as usize;
        let own = &self.chunk.text()[..from.range.start];
        // `text` holds the mark, and `rest` is what lies between that text and the place.
        let (text, start, rest) = match own.len().checked_sub(distance) {
            Some(start) => (self.chunk.text(), start, ""),
            None => {
                (self.preceding, (self.preceding.len() + own.len()).checked_sub(distance)?, own)
            }
        };
        let token = start..start + mark.length as usize;
        text.get(token.clone())?;
        let near = text.ceil_char_boundary(start.saturating_sub(MARK_REACH));
        let line_start = text[near..start].rfind('\n').map_or(near, |end| near + end + 1);
        if distance + (start - line_start) >= MARK_REACH {
            return None;
        }
        let between = &text[start..start + distance - rest.len()];
        let column = 1 + text[line_start..start].chars().count() as u32;
        let number = from.line - count_lines(between) - count_lines(rest);
        // Two places in one message are cut alike, so that a report can show them on one line.
        let is_in_message = rest.is_empty()
            && matches!(around, Surroundings::Message(whole, _) if whole.contains(&start));
        let around = if is_in_message { around } else { &Surroundings::Related };
        Some(Position::new(number, column, snippet::of(text, token, around, self.detector)))
    }
}

fn count_lines(text: &str) -> u64 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
}
