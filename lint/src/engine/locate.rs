//! Turns diagnostics into findings: it gives them positions in the file, and masks their text.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use mcplumb_scan::{Chunk, Fidelity, Item, Message, Place};
use mcplumb_secrets::Detector;
use mcplumb_secrets::ranges::{merged, within};

use super::masking::Secrets;
use super::snippet;
use super::track::MARK_REACH;
use crate::diagnostic::{Diagnostic, MessageFix, Site};
use crate::edit::Edit;
use crate::finding::{Finding, Related, Snippet};
use crate::fix::Fix;
use crate::source::{Earlier, Mark, SavedPart};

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
    fn new(line: u64, column: u32, snippet: Snippet) -> Self {
        let width = snippet.text[snippet.token.clone()].chars().count();
        Self { line, column, snippet: Some(snippet), width }
    }

    fn end_column(&self) -> u32 {
        self.column.saturating_add(self.width.max(1) as u32)
    }

    fn of_saved(SavedPart { saved, span }: &SavedPart, detector: &Detector) -> Self {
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
        Self::new(line, column, snippet::in_text(&saved.text, span.clone(), detector))
    }

    fn into_related(self, label: &'static str) -> Related {
        let end_column = self.end_column();
        Related { line: self.line, column: self.column, end_column, label, snippet: self.snippet }
    }
}

/// Locates a diagnostic about a saved value, which needs no chunk. `None` for any other.
pub(super) fn saved(diagnostic: Diagnostic, detector: &Detector) -> Option<Located> {
    let Site::Saved { part, .. } = &diagnostic.site else { return None };
    let (position, part) = (Position::of_saved(part, detector), part.clone());
    let mask = |text: &str| detector.mask(text).into_owned();
    Some(build(diagnostic, position, part.text(), mask, |earlier| match earlier {
        Earlier::Saved(part) => Some(Position::of_saved(part, detector)),
        Earlier::Marked(_) => None,
    }))
}

fn build(
    diagnostic: Diagnostic,
    position: Position,
    token: &str,
    mask: impl Fn(&str) -> String,
    find: impl Fn(&Earlier) -> Option<Position>,
) -> Located {
    let Diagnostic {
        rule, severity, site, message, help, related, cause, needs_mcp, limit, ..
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
            Site::Token { pointer, .. } | Site::Saved { pointer, .. } => mask(&pointer),
            Site::Text(_) => String::new(),
        },
        message: mask(&message),
        help: match help {
            Cow::Borrowed(fixed) => fixed.to_owned(),
            Cow::Owned(help) => mask(&help),
        },
        snippet: position.snippet,
        related: related.collect(),
        fingerprint: 0,
        fix: None,
        cause,
    };
    // Escapes could carry a secret past the mask, and a container changes with its content.
    let token = if token.contains(['{', '[', '\\']) { String::new() } else { mask(token) };
    finding.fingerprint = fingerprint([rule.name, &finding.pointer_pattern(), &token]);
    Located { finding, needs_mcp, limit }
}

/// Locates the diagnostics of one chunk.
pub(super) struct Locator<'c> {
    chunk: &'c Chunk,
    /// The text just before the chunk.
    preceding: &'c str,
    messages: Vec<Message<'c>>,
    detector: &'c Detector,
    /// By index into `messages`.
    secrets: HashMap<usize, Rc<Secrets>>,
    /// The line of the latest finding, and what is sensitive in it.
    line: Range<usize>,
    sensitive: Vec<Range<usize>>,
}

impl<'c> Locator<'c> {
    pub fn new(chunk: &'c Chunk, preceding: &'c str, detector: &'c Detector) -> Self {
        let as_message =
            |item| if let Item::Message(message) = item { Some(message) } else { None };
        let messages = chunk.items().filter_map(as_message).collect();
        let (secrets, line, sensitive) = Default::default();
        Self { chunk, preceding, messages, detector, secrets, line, sensitive }
    }

    /// `index` is that of the diagnostic's message, or else of the next message in the chunk.
    pub fn locate(&mut self, index: usize, mut diagnostic: Diagnostic) -> Option<Located> {
        let detector = self.detector;
        let (place, token, secrets) = match &diagnostic.site {
            Site::Saved { .. } => return saved(diagnostic, detector),
            Site::Text(place) => (place.clone(), "", None),
            Site::Token { span, .. } => {
                let message = self.messages[index];
                let token = &message.text()[span.clone()];
                (message.place(span.clone()), token, Some(self.secrets_of(index)))
            }
        };
        let fix = diagnostic.fix.take().map(|fix| self.fix(self.messages[index], fix));
        let position = self.position(index, &place);
        let mask = |text: &str| match &secrets {
            Some(secrets) => secrets.mask(text, detector),
            None => detector.mask(text).into_owned(),
        };
        let mut located = build(diagnostic, position, token, mask, |earlier| match earlier {
            Earlier::Saved(part) => Some(Position::of_saved(part, detector)),
            Earlier::Marked(mark) => self.position_of_mark(*mark, &place),
        });
        located.finding.fix = fix;
        Some(located)
    }

    fn position(&mut self, index: usize, place: &Place) -> Position {
        self.enter_line(index, place.range.start);
        let Range { start, end } = self.line;
        let token =
            place.range.start - start..place.range.end.clamp(place.range.start, end) - start;
        let secrets = self.secrets.get(&index).map(|secrets| &**secrets);
        let shown =
            snippet::in_line(&self.chunk.text()[start..end], token, &self.sensitive, secrets);
        let mut position = Position::new(place.line, place.column, shown);
        position.snippet.take_if(|_| place.fidelity == Fidelity::Encoded);
        position
    }

    /// `None` unless the mark's whole line is within reach before the place `from`.
    fn position_of_mark(&self, mark: Mark, from: &Place) -> Option<Position> {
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
        let line = snippet::line_around(text, start);
        if distance + (start - line.start) >= MARK_REACH {
            return None;
        }
        let between = &text[start..start + distance - rest.len()];
        let column = 1 + text[line.start..start].chars().count() as u32;
        let number = from.line - count_lines(between) - count_lines(rest);
        Some(Position::new(number, column, snippet::in_text(text, token, self.detector)))
    }

    fn secrets_of(&mut self, index: usize) -> Rc<Secrets> {
        let find = || Rc::new(Secrets::of(self.messages[index], self.detector));
        Rc::clone(self.secrets.entry(index).or_insert_with(find))
    }

    fn enter_line(&mut self, near: usize, at: usize) {
        if self.line.contains(&at) {
            return;
        }
        let line = snippet::line_around(self.chunk.text(), at);
        let mut sensitive = self.detector.sensitive(&self.chunk.text()[line.clone()]);
        let extent =
            |index: usize| self.messages[index].place(self.messages[index].json().span()).range;
        let earlier = (0..near).rev().take_while(|index| extent(*index).end > line.start);
        let later = (near..self.messages.len()).take_while(|index| extent(*index).start < line.end);
        for index in earlier.chain(later).collect::<Vec<_>>() {
            sensitive.extend(within(&self.secrets_of(index).ranges, line.clone()));
        }
        (self.line, self.sensitive) = (line, merged(sensitive));
    }

    fn fix(&self, message: Message<'_>, fix: MessageFix) -> Fix {
        let in_file = |edit: Edit| {
            let place = message.place(edit.range.clone());
            let spelled = &message.text()[edit.range];
            let is_scalar = !spelled.is_empty() && !edit.text.is_empty();
            match place.fidelity {
                Fidelity::Verbatim => {}
                Fidelity::Yaml
                    if is_scalar && self.chunk.text()[place.range.clone()] == *spelled => {}
                other => other.obstacle().map_or(Ok(()), Err)?,
            }
            let start = place.offset as usize;
            Ok(Edit { range: start..start + place.range.len(), text: edit.text })
        };
        let edits = fix.edits.ok_or("a comment is in the way");
        let mut edits: Result<Vec<_>, _> =
            edits.and_then(|edits| edits.into_iter().map(in_file).collect());
        let whole = message.place(message.json().span()).range;
        if edits.is_ok() && states_length(&self.chunk.text_before(whole.start), whole.len()) {
            edits = Err("a header states the message's length");
        }
        Fix { safety: fix.safety, title: fix.title, edits }
    }
}

/// Whether `before` ends with a `Content-Length` or an HTTP chunk's size that covers the next `length` bytes.
fn states_length(before: &str, length: usize) -> bool {
    /// Room for line ends and the fields of an event.
    const SLACK: usize = 64;
    let since_message = before.rsplit('}').next().unwrap_or(before);
    let headers = since_message.lines().filter_map(|line| {
        let (name, value) = line.split_once(':')?;
        name.eq_ignore_ascii_case("content-length").then_some(value.trim().parse().ok()?)
    });
    let chunk = since_message.strip_suffix("\r\n").and_then(|it| it.lines().next_back());
    let size = chunk.and_then(|line| usize::from_str_radix(line, 16).ok());
    headers.chain(size).any(|stated| (length..=length + SLACK).contains(&stated))
}

fn count_lines(text: &str) -> u64 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
}

/// FNV-1a. Baselines store it, so neither the function nor its input may change; that is why the
/// wording of a message has no part in it.
fn fingerprint(parts: [&str; 3]) -> u64 {
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}
