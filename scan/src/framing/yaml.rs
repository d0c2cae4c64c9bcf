//! YAML, as a file or in a code fence.
//!
//! A file is read one document at a time. A document that is too large to hold is entered, as a large JSON value is,
//! and its entries are read a few at a time. Their indentation says where they end.

use std::iter::successors;
use std::ops::Range;
use std::sync::Arc;

use memchr::memrchr;
use serde::de::IgnoredAny;

use crate::derive::Layer;
use crate::derive::yaml::lines::{self, is_indicator, is_marker, skip_spaces};
use crate::derive::yaml::{self, Anchors, Part, Transcribed, YamlError};
use crate::envelope::{open_values, starts_like_message};
use crate::extract::oversized::WINDOW;
use crate::extract::pass::Pass;
use crate::extract::scope::Scope;
use crate::extract::text::{LONG_LINE, NEARBY, Step, Text};
use crate::format::starts_cassette;
use crate::found::EntryKind;
use crate::json::{self, ErrorKind, Json, Kind, SyntaxError};
use crate::limits::{Limit, MAX_EXPANSION, MAX_SIZE};
use crate::place::Fidelity;

/// About how many bytes of small entries are read together.
const PART: usize = 16 << 10;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct YamlFile {
    /// The current document is read in parts.
    is_entered: bool,
    /// An entry that cannot be read as YAML. It is scanned as plain text, which still finds the JSON in it.
    unread: Option<Entry>,
    /// How many bytes of entries to read next. It starts small again after an error, so that the work stays linear.
    goal: usize,
    has_messages: bool,
    /// How much compressed bodies have expanded to, less what the text since then allows.
    inflated: usize,
    anchors: Anchors,
    /// The `%TAG` lines of the document that is read in parts.
    directives: Option<Arc<str>>,
}

/// A document, an item of a sequence, or a member of a mapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Entry {
    Document,
    Item { column: usize },
    Member { column: usize },
}

impl Entry {
    fn at(bytes: &[u8], at: usize, column: usize) -> Self {
        if is_indicator(bytes, at, b'-') { Self::Item { column } } else { Self::Member { column } }
    }

    /// The entry that a line starts, unless it is blank or a comment, or can only continue an entry.
    #[inline]
    fn on(line: &str) -> Option<Self> {
        let (bytes, column) = (line.as_bytes(), skip_spaces(line.as_bytes(), 0));
        match bytes.get(column)? {
            b'#' | b'\r' | b'\t' | b']' | b'}' => None,
            _ if column == 0 && is_marker(bytes, 0) => Some(Self::Document),
            _ if is_indicator(bytes, column, b':') || lines::is_lone_quote(bytes, column) => None,
            _ => Some(Self::at(bytes, column, column)),
        }
    }

    fn column(self) -> usize {
        match self {
            Self::Document => 0,
            Self::Item { column } | Self::Member { column } => column,
        }
    }

    #[inline]
    fn is_ended_by(self, next: Self) -> bool {
        match (self, next) {
            (_, Self::Document) => true,
            (Self::Document, _) => false,
            // A sequence need not be indented more than its key.
            (Self::Member { column }, Self::Item { column: other }) => other < column,
            _ => next.column() <= self.column(),
        }
    }
}

impl YamlFile {
    /// Reads the entries from the line at `start` on. Returns `None` if the line must be scanned as plain text.
    pub fn read(&mut self, pass: &mut Pass<'_>, start: usize) -> Step<Option<usize>> {
        let text = pass.text;
        let line = text.rest_of_line(start, LONG_LINE)?;
        let mut entry = match (Entry::on(line), self.unread) {
            (next, Some(unread)) if !next.is_some_and(|it| unread.is_ended_by(it)) => {
                return Ok(None);
            }
            _ if is_filler(line) => return text.next_line(start).map(Some),
            (Some(entry), _) if self.is_entered && !line.starts_with('%') => entry,
            _ => Entry::Document,
        };
        if entry == Entry::Document {
            self.anchors.begin_document();
            self.directives = None;
        }
        // A cassette is only a list, so nothing is lost by entering it sooner.
        let head = &text[start..text.reach(start, 64)?];
        let first_window = if starts_cassette(head) { WINDOW / 4 } else { WINDOW };
        let (mut at, mut window) = (start + entry.column(), first_window);
        self.unread = None;
        loop {
            self.is_entered = entry != Entry::Document;
            if let Some(end) = run_end(text, at, entry, self.goal, window)? {
                // A large document that is all JSON takes much less memory as plain text.
                if entry == Entry::Document && window > WINDOW && is_json(&text[at..end]) {
                    break;
                }
                return self.read_run(pass, at..end, entry);
            }
            if entry == Entry::Document {
                self.directives = tag_directives(&text[at..first_content(text, at, PART)?]);
            }
            match inner_block(text, at, entry, window.min(WINDOW))? {
                Some(block) if !must_hold(pass, &block, window, self.directives.as_deref()) => {
                    block.anchor.into_iter().for_each(|name| self.anchors.drop_node(name));
                    if let Some(line_break) = memrchr(b'\n', &text.as_bytes()[at..block.start]) {
                        self.is_entered = true;
                        return Ok(Some(at + line_break + 1));
                    }
                    (at, entry, window) = (block.start, block.first, first_window);
                }
                _ if window < MAX_SIZE => window *= 4,
                _ => {
                    pass.refuse(at..text.ceil_char_boundary(at + 1), Limit::Size);
                    break;
                }
            }
        }
        self.unread = Some(entry);
        Ok(None)
    }

    /// Reads entries of one block. An entry that has an error is read by itself.
    fn read_run(
        &mut self,
        pass: &mut Pass<'_>,
        range: Range<usize>,
        entry: Entry,
    ) -> Step<Option<usize>> {
        let Range { start, end } = range;
        self.anchors.advance(end - start);
        self.inflated = self.inflated.saturating_sub((end - start).saturating_mul(MAX_EXPANSION));
        self.goal = PART.min(2 * (end - start));
        // Beside documents that have messages, one that does not parse is always worth a report.
        let is_optional = self.is_entered || !self.has_messages;
        if is_optional && !pass.settings.sieve.may_hold_message(&pass.text[start..end]) {
            return Ok(Some(end));
        }
        let directives = self.directives.clone().filter(|_| self.is_entered);
        let part = Part {
            range: start..end,
            column: entry.column(),
            is_whole: !self.is_entered,
            directives: directives.as_deref().unwrap_or_default(),
        };
        let result =
            yaml::transcribe(&pass.text, &part, &mut self.anchors, pass.found.new_yaml_layer());
        if let Err(error) = &result {
            let (before, limit) = (error.at.saturating_sub(start + 1), end - start + 1);
            let shorter = match run_end(pass.text, start, entry, before, before)? {
                None => run_end(pass.text, start, entry, 0, limit)?,
                found => found,
            };
            if let Some(shorter) = shorter.filter(|&shorter| shorter < end) {
                return self.read_run(pass, start..shorter, entry);
            }
        }
        let entries = pass.found.entries.len();
        match result {
            Ok(transcribed) => {
                pass.found.inflated = self.inflated;
                scan(pass, &part, transcribed)?;
                self.inflated = pass.found.inflated;
            }
            // The document after a directive is tried again without it.
            Err(_) if !self.is_entered && pass.text[start..].starts_with('%') => return Ok(None),
            Err(error) => {
                report(pass, start..end, error, self.has_messages);
                (self.unread, self.goal) = (Some(entry), 0);
                return Ok(None);
            }
        }
        let is_message = |it: &crate::found::Entry| matches!(it.kind, EntryKind::Message { .. });
        self.has_messages =
            self.has_messages || pass.found.entries[entries..].iter().any(is_message);
        Ok(Some(end))
    }
}

/// The end of the `entry` at `start`, with as many of its siblings as make `goal` bytes. Returns `None` if the
/// entry is longer than `limit`.
fn run_end(
    text: Text<'_>,
    start: usize,
    entry: Entry,
    goal: usize,
    limit: usize,
) -> Step<Option<usize>> {
    let first = if entry == Entry::Document { first_content(text, start, limit)? } else { start };
    let (mut at, mut end) = (first + text.rest_of_line(first, limit + NEARBY)?.len() + 1, None);
    while at - start <= limit {
        if at >= text.len() {
            return text.require_end().map(|()| Some(text.len()));
        }
        let line = text.rest_of_line(at, limit + NEARBY)?;
        if let Some(next) = Entry::on(line).filter(|next| entry.is_ended_by(*next)) {
            end = Some(at);
            if next != entry || entry == Entry::Document || at - start >= goal {
                break;
            }
        }
        at += line.len() + 1;
    }
    Ok(end)
}

/// Whether a line is blank, a comment or the end of a document.
fn is_filler(line: &str) -> bool {
    matches!(line.trim_ascii_start().as_bytes(), [] | [b'#', ..]) || line.trim_ascii_end() == "..."
}

/// The start of the first line from `start` on that is not filler or a directive.
fn first_content(text: Text<'_>, start: usize, limit: usize) -> Step {
    let mut at = start;
    while at - start <= limit && at < text.len() {
        let line = text.rest_of_line(at, limit + NEARBY)?;
        if !is_filler(line) && !line.starts_with('%') {
            break;
        }
        at = text.ceil_char_boundary(at + line.len() + 1);
    }
    Ok(at)
}

/// A sequence or a mapping in block style.
struct Block<'a> {
    start: usize,
    first: Entry,
    anchor: Option<&'a str>,
}

/// The value of the `entry` at `start`, if it is a block that starts within `window` bytes.
fn inner_block(
    text: Text<'_>,
    start: usize,
    entry: Entry,
    window: usize,
) -> Step<Option<Block<'_>>> {
    let near = &text.all()[..text.reach(start, window)?];
    let bytes = near.as_bytes();
    let value = match entry {
        Entry::Document => {
            let first = first_content(text, start, window)?.min(near.len());
            Some(first + if is_marker(bytes, first) { 3 } else { 0 })
        }
        Entry::Item { .. } => Some(start + 1),
        Entry::Member { .. } => lines::key(bytes, start, false).map(|key| key.colon + 1),
    };
    let Some(value) = value else { return Ok(None) };
    let (anchor, content) = lines::skip_properties(&near[value..]);
    let at = near.len() - content.len();
    let column = match memrchr(b'\n', &bytes[start..at]) {
        Some(line_break) => at - (start + line_break + 1),
        None if at == skip_spaces(bytes, value) => entry.column() + at - start,
        // The properties are those of a key.
        None => return Ok(None),
    };
    let is_block = is_indicator(bytes, at, b'-') || lines::key(bytes, at, false).is_some();
    // Each level of `- - -` on one line would read that line again.
    Ok((is_block && (column < NEARBY / 4 || text[start..at].contains('\n'))).then(|| Block {
        start: at,
        first: Entry::at(bytes, at, column),
        anchor,
    }))
}

/// Whether a block that is longer than `window` owes its size to one message, or to one scalar.
fn must_hold(pass: &Pass<'_>, block: &Block<'_>, window: usize, directives: Option<&str>) -> bool {
    let Entry::Member { column } = block.first else { return false };
    // The start is usually enough to tell, and the YAML parser is slow.
    let length = if window <= WINDOW { LONG_LINE } else { window / 2 };
    let head = &pass.text.as_bytes()[block.start..pass.text.len().min(block.start + length)];
    let end = block.start + memrchr(b'\n', head).unwrap_or(0);
    let directives = directives.unwrap_or_default();
    let part = Part { range: block.start..end, column, is_whole: false, directives };
    let (layer, last_start) = yaml::transcribe_start(&pass.text, &part);
    let mut tape = Vec::new();
    let _ = json::parse(&layer.text, &mut tape);
    let root = Json::new(&layer.text, &tape);
    let ends_in_scalar = last_start - block.start < length / 2;
    let mut mappings = open_values(root)
        .take_while(|open| open.kind() == Kind::Object)
        .take_while(|open| ends_in_scalar || open.raw().len() * 2 > root.raw().len());
    mappings
        .any(|open| starts_like_message(open) || pass.is_bare(open, usize::from(!open.same(root))))
        || ends_in_scalar && open_values(root).all(|open| open.kind() != Kind::Array)
}

fn is_json(text: &str) -> bool {
    serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok())
}

/// The `%TAG` lines among those before a document's content.
fn tag_directives(head: &str) -> Option<Arc<str>> {
    let lines: String = head.split_inclusive('\n').filter(|it| it.starts_with("%TAG")).collect();
    (!lines.is_empty()).then(|| lines.into())
}

/// Scans the content of a code fence that comes after `prefix` on its line, and returns whether it was YAML.
pub(super) fn read(pass: &mut Pass<'_>, range: Range<usize>, prefix: &str) -> Step<bool> {
    let content = without_margin(&pass.text, range.clone(), prefix);
    let part = Part { range: 0..content.text.len(), column: 0, is_whole: true, directives: "" };
    let empty = pass.found.new_yaml_layer();
    match yaml::transcribe(&content.text, &part, &mut Anchors::default(), empty) {
        Ok(Transcribed { mut layer, refused_alias }) => {
            layer.rebase(&content);
            let refused_alias = refused_alias.map(|(alias, limit)| (content.origin(alias), limit));
            scan(pass, &Part { range, ..part }, Transcribed { layer, refused_alias }).map(|()| true)
        }
        Err(YamlError { at, cause }) => {
            report(pass, range, YamlError { at: content.origin(at..at).start, cause }, false);
            Ok(false)
        }
    }
}

/// The lines of a code fence without the quote marks and the indentation that its `prefix` gives them.
fn without_margin(text: &str, range: Range<usize>, prefix: &str) -> Layer {
    let blanks = [' ', '\t'];
    let (depth, indent) =
        (prefix.matches('>').count(), prefix.rsplit('>').next().unwrap_or(prefix));
    let lines = text[range.clone()].split_inclusive('\n').map(|line| {
        let unquoted = successors(Some(line), |it| it.trim_start_matches(blanks).strip_prefix('>'));
        (line.len(), unquoted.take(depth + 1).last().unwrap_or(line))
    });
    let indentation = |line: &str| line.len() - line.trim_start_matches(blanks).len();
    let filled = lines.clone().filter(|(_, line)| !is_filler(line));
    let margin = filled.map(|(_, line)| indentation(line)).fold(indent.len(), usize::min);
    let (mut layer, mut end) = (Layer::new(Fidelity::Verbatim), range.start);
    layer.append(text, end..end);
    for (length, line) in lines {
        end += length;
        layer.append(text, end - line.len() + indentation(line).min(margin)..end);
    }
    layer
}

fn scan(pass: &mut Pass<'_>, part: &Part<'_>, transcribed: Transcribed) -> Step<()> {
    let (entries, scope) = (pass.found.entries.len(), pass.line.scope);
    match part.is_whole {
        true => pass.descend(transcribed.layer, scope)?,
        false => pass.descend_into_members(transcribed.layer, scope)?,
    }
    if let Some((alias, limit)) = transcribed.refused_alias
        && (!part.is_whole
            || pass.found.entries.len() > entries
            || pass.text[part.range.clone()].contains("jsonrpc"))
    {
        pass.refuse(alias, limit);
    }
    Ok(())
}

/// Reports YAML that does not parse, if scanning it as plain text may miss a message.
fn report(pass: &mut Pass<'_>, range: Range<usize>, error: YamlError, follows_messages: bool) {
    let text = &pass.text.all()[..range.end];
    let has = |word| text[range.start..].contains(word);
    let in_document = pass.scope.in_document || has("{{");
    let is_exchange = has("request:") && (has("response:") || has("body:"));
    if has("jsonrpc:") || !in_document && (follows_messages || is_exchange) {
        let token = SyntaxError::new(text, error.at, ErrorKind::End).span;
        let scope = Scope { in_document, ..pass.scope };
        pass.report(range, &scope, EntryKind::Broken { token, cause: error.cause, is_yaml: true });
    }
}
