//! Turns the faults of a chunk's messages into findings in the file.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use mcplumb_scan::{Chunk, Fidelity, Message, Place};
use mcplumb_secrets::{Detector, ranges};

use crate::fault::{Fault, Remedy};
use crate::masking::Secrets;
use crate::{Edit, Finding, Fix, Rule, Snippet};

/// A longer line is shown as a window around the token.
const WIDEST: usize = 120;
const BEFORE_TOKEN: usize = 40;

pub(crate) struct Locator<'c> {
    chunk: &'c Chunk,
    messages: &'c [Message<'c>],
    detector: &'c Detector,
    /// By index into `messages`.
    secrets: HashMap<usize, Rc<Secrets>>,
    /// The line of the latest finding, and what is sensitive in it.
    line: Range<usize>,
    sensitive: Vec<Range<usize>>,
}

impl<'c> Locator<'c> {
    pub fn new(chunk: &'c Chunk, messages: &'c [Message<'c>], detector: &'c Detector) -> Self {
        Self {
            chunk,
            messages,
            detector,
            secrets: HashMap::default(),
            line: 0..0,
            sensitive: Vec::new(),
        }
    }

    /// A finding in the message at `index`.
    pub fn fault(&mut self, index: usize, fault: Fault) -> Finding {
        let (message, secrets, detector) =
            (self.messages[index], self.secrets_of(index), self.detector);
        let mask = |text: &str| secrets.mask(text, detector);
        let token = &message.text()[fault.span.clone()];
        let place = message.place(fault.span);
        let help = match fault.help {
            Cow::Borrowed(fixed) => fixed.to_owned(),
            Cow::Owned(help) => mask(&help),
        };
        let mut finding = self.finding(fault.rule, index, &place, mask(&fault.message), help);
        finding.severity = fault.severity;
        finding.pointer = mask(&fault.pointer);
        // Escapes could carry a secret past the mask, and a container changes with its content.
        let token = if token.contains(['{', '[', '\\']) { String::new() } else { mask(token) };
        finding.fingerprint = fingerprint([fault.rule.name, &finding.pointer_pattern(), &token]);
        finding.cause = fault.cause;
        finding.fix = fault.remedy.map(|remedy| self.fix(message, remedy));
        finding
    }

    /// A finding with no pointer. `next` is the index of the first message that is not before it.
    pub fn finding(
        &mut self,
        rule: &'static Rule,
        next: usize,
        place: &Place,
        message: String,
        help: String,
    ) -> Finding {
        self.enter_line(next, place.range.start);
        let token = place.range.start..place.range.end.min(self.line.end).max(place.range.start);
        let (snippet, width) = self.snippet(next, token);
        Finding {
            rule,
            severity: rule.severity,
            line: place.line,
            column: place.column,
            end_column: place.column.saturating_add(width.max(1) as u32),
            pointer: String::new(),
            fingerprint: fingerprint([rule.name, "", ""]),
            message,
            help,
            snippet: (place.fidelity != Fidelity::Encoded).then_some(snippet),
            fix: None,
            cause: None,
        }
    }

    fn secrets_of(&mut self, index: usize) -> Rc<Secrets> {
        let find = || Rc::new(Secrets::of(self.messages[index], self.detector));
        Rc::clone(self.secrets.entry(index).or_insert_with(find))
    }

    fn enter_line(&mut self, near: usize, at: usize) {
        if self.line.contains(&at) {
            return;
        }
        let text = self.chunk.text();
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let end = text[at..].find('\n').map_or(text.len(), |end| at + end);
        let line = start..at.max(start + text[start..end].trim_end_matches('\r').len());
        let mut sensitive = self.detector.sensitive_in_line(&text[line.clone()]);

        let messages = self.messages;
        let extent = |index: usize| messages[index].place(messages[index].json().span()).range;
        let earlier = (0..near).rev().take_while(|index| extent(*index).end > start);
        let later = (near..messages.len()).take_while(|index| extent(*index).start < end);
        for index in earlier.chain(later) {
            sensitive.extend(ranges::within(&self.secrets_of(index).ranges, line.clone()));
        }
        (self.line, self.sensitive) = (line, ranges::merged(sensitive));
    }

    /// The snippet, and the token's width in characters as far as it is shown.
    fn snippet(&self, index: usize, token: Range<usize>) -> (Snippet, usize) {
        let line = &self.chunk.text()[self.line.clone()];
        let token = token.start - self.line.start..token.end - self.line.start;
        let latest_start = line.len().saturating_sub(WIDEST);
        let start =
            line.floor_char_boundary(token.start.saturating_sub(BEFORE_TOKEN).min(latest_start));
        let end = line.floor_char_boundary(start + WIDEST);

        let mut hidden: Vec<_> = ranges::within(&self.sensitive, start..end).collect();
        if let Some(secrets) = self.secrets.get(&index) {
            // A secret may straddle the window's edge.
            let wider = line.floor_char_boundary(start.saturating_sub(WIDEST))
                ..line.floor_char_boundary(end + WIDEST);
            let found = ranges::merged(secrets.recurrences(&line[wider.clone()]).collect());
            hidden.extend(ranges::within(&found, start - wider.start..end - wider.start));
        }
        let hidden = ranges::merged(hidden);
        let show = |part: Range<usize>| {
            let ranges: Vec<_> =
                ranges::within(&hidden, part.start - start..part.end - start).collect();
            ranges::hide(&line[part], &ranges)
        };
        let token = token.start..token.end.min(end);
        let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
        let before = ellipsis(start > 0).to_owned() + &show(start..token.start);
        let marked = show(token.clone());
        let text = [&before, &marked, &show(token.end..end), ellipsis(end < line.len())].concat();
        (Snippet { text, token: before.len()..before.len() + marked.len() }, marked.chars().count())
    }

    fn fix(&self, message: Message<'_>, remedy: Remedy) -> Fix {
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
        let edits = remedy.edits.ok_or("a comment is in the way");
        let mut edits: Result<Vec<_>, _> =
            edits.and_then(|edits| edits.into_iter().map(in_file).collect());
        let whole = message.place(message.json().span()).range;
        if edits.is_ok() && states_length(&self.chunk.text_before(whole.start), whole.len()) {
            edits = Err("a header states the message's length");
        }
        Fix { safety: remedy.safety, title: remedy.title, edits }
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

/// FNV-1a. Baselines store it, so neither the function nor its input may change; that is why the
/// wording of a message has no part in it.
fn fingerprint(parts: [&str; 3]) -> u64 {
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}
