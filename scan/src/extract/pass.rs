//! One pass over a text: where it has got to, and how it reports what it finds.

use std::ops::Range;

use super::claimed::ClaimedLines;
use super::extent::Extent;
use super::scope::Scope;
use super::sieve::Sieve;
use super::text::{Ending, NEARBY, Step, Stop, Text};
use super::truncation;
use crate::context::Surroundings;
use crate::derive::{Layer, Source};
use crate::format::Format;
use crate::found::{Entry, EntryKind, Found, HeadFields};
use crate::json::{Json, Parsed, SyntaxError};
use crate::labels::{Labels, Prefixes};
use crate::limits::{Limit, MAX_LAYERS, Skip};
use crate::place::Fidelity;

pub(crate) type IsBare<'a> = &'a (dyn Fn(Json<'_>, Surroundings) -> bool + Sync);

/// What is the same for every pass over a file.
pub(crate) struct Settings<'a> {
    pub format: Format,
    pub is_bare: IsBare<'a>,
    pub is_notable: fn(&str) -> bool,
    pub sieve: Sieve<'a>,
    /// The scanner's loop, which extractors start again for derived text.
    pub scan_layer: fn(Pass<'_>, Checkpoint) -> (Checkpoint, Option<Stop>),
}

/// The start of a line, with all that is needed to scan on from it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Checkpoint {
    pub at: usize,
    pub history: History,
}

/// What the values on earlier lines mean for later ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct History {
    /// How many containers that are too large to hold in memory the scan is inside.
    pub entered: usize,
    /// A value that is being skipped.
    pub skipping: Option<Extent>,
    pub is_mid_line: bool,
    pub has_json: bool,
    pub has_broken: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Line {
    pub start: usize,
    /// The end of the latest value, or else the start of the line.
    pub last_value_end: usize,
    /// Something other than JSON has come on this line.
    pub has_prefix: bool,
    /// The scope that the framings give this line.
    pub scope: Scope,
    entries_before: usize,
    labels: Option<Labels>,
}

pub(crate) struct Pass<'a> {
    pub settings: &'a Settings<'a>,
    pub found: &'a mut Found,
    pub text: Text<'a>,
    source: Source,
    /// The scope of the whole text.
    pub scope: Scope,
    pub history: History,
    pub line: Line,
    pub claimed: ClaimedLines,
    /// See [`Layer::first_value`].
    pub first_value: Option<(usize, Parsed)>,
    /// The text up to here must stay in one chunk, because an entry refers to it.
    horizon: usize,
    prefixes: Prefixes<'a>,
}

impl<'a> Pass<'a> {
    pub fn new(
        settings: &'a Settings<'a>,
        found: &'a mut Found,
        text: Text<'a>,
        source: Source,
        scope: Scope,
    ) -> Self {
        let (history, line, claimed, first_value) = Default::default();
        Self {
            settings,
            found,
            text,
            source,
            scope,
            history,
            line,
            claimed,
            first_value,
            horizon: 0,
            prefixes: Prefixes::default(),
        }
    }

    #[inline]
    pub fn begin_line(&mut self, start: usize) {
        self.line = Line {
            start,
            last_value_end: start,
            has_prefix: self.history.is_mid_line,
            scope: self.scope,
            entries_before: self.found.entries.len(),
            labels: None,
        };
        if self.source.is_none() {
            self.found.inflated = 0;
        }
    }

    /// Keeps the text up to `end` in the current chunk.
    pub fn hold_until(&mut self, end: usize) {
        self.horizon = self.horizon.max(end);
    }

    #[inline]
    pub fn can_stop_at(&self, at: usize) -> bool {
        self.claimed.is_empty() && at >= self.horizon
    }

    /// The file's format, if this is the file's own text.
    #[inline]
    pub fn format(&self) -> Option<Format> {
        self.source.is_none().then_some(self.settings.format)
    }

    pub fn is_bare(&self, object: Json<'_>, depth: usize) -> bool {
        let Scope { in_block, is_code, in_script, is_typed, .. } = self.line.scope;
        is_typed
            || (in_script || !is_code)
                && (in_block || self.settings.sieve.has_key(object))
                && (self.settings.is_bare)(object, Surroundings { depth, in_block, is_code })
    }

    /// Whether only JSON belongs at this point.
    pub fn expects_json(&self) -> bool {
        self.line.scope.expects_json && !self.line.has_prefix
    }

    pub fn line_has_entries(&self) -> bool {
        self.found.entries.len() > self.line.entries_before
    }

    /// The text just before `at` that is not part of a value.
    pub fn text_before(&self, at: usize) -> &'a str {
        let from = self.line.last_value_end.max(at.saturating_sub(NEARBY));
        &self.text.all()[self.text.ceil_char_boundary(from)..at]
    }

    /// The indentation of the line that `at` is on.
    pub fn indent_at(&self, at: usize) -> usize {
        let before = &self.text.as_bytes()[self.line.start.max(at.saturating_sub(NEARBY))..at];
        let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or(before);
        line.len() - line.trim_ascii_start().len()
    }

    /// Where to continue after giving up at `stop` on a value: there, or at the line break before it.
    pub fn resume_at(&mut self, start: usize, stop: usize) -> usize {
        let read = self.text[start..stop].trim_ascii_end().len();
        let at = (start + read).max(start + 1);
        if self.text[start..at].contains('\n') {
            self.line.last_value_end = at;
        }
        at
    }

    /// The scope of the value at `range`, given the text around it.
    #[inline(always)]
    pub fn scope_around(&mut self, range: Range<usize>) -> Step<Scope> {
        let mut scope = self.line.scope;
        if self.history.entered > 0 {
            scope.depth += self.history.entered;
            return Ok(scope);
        }
        if range.start == self.line.start && !self.line.has_prefix {
            return Ok(scope);
        }
        self.scope_after_text(scope, range)
    }

    fn scope_after_text(&mut self, mut scope: Scope, range: Range<usize>) -> Step<Scope> {
        let is_margin = |c: char| {
            matches!(c, ' ' | '\t' | ',' | '\x1e' | '\u{feff}') || c == '>' && scope.in_document
        };
        self.line.has_prefix =
            self.line.has_prefix || !self.text_before(range.start).chars().all(is_margin);
        // After a syntax error, an indented value is part of the broken one.
        let is_fragment = self.history.has_broken && range.start > self.line.start;
        scope.depth += usize::from(self.line.has_prefix || is_fragment);
        if self.line.has_prefix {
            scope.is_logged = true;
            scope.on_wire &= self.format() != Some(Format::Stream);
            scope.labels = self.labels_around(range)?;
        }
        Ok(scope)
    }

    /// All messages on a line share the labels of the first.
    fn labels_around(&mut self, range: Range<usize>) -> Step<Labels> {
        let is_settled = self.line_has_entries() || range.start > self.line.start + NEARBY;
        if let Some(labels) = self.line.labels.filter(|_| is_settled) {
            return Ok(labels);
        }
        let prefix = self.line.start..range.start.min(self.line.start + NEARBY);
        let mut labels =
            self.prefixes.read(self.line.scope.labels, &self.text.all().as_bytes()[prefix]);
        let suffix = self.text.rest_of_line(range.end, NEARBY)?.as_bytes();
        labels.read_suffix(suffix.split(|&byte| byte == b'{').next().unwrap_or(suffix));
        self.line.labels = Some(labels);
        Ok(labels)
    }

    #[inline]
    pub fn report(&mut self, range: Range<usize>, scope: &Scope, kind: EntryKind) -> &mut Entry {
        self.hold_until(range.end);
        self.found.entries.push_mut(Entry {
            source: self.source,
            range,
            context: scope.context(),
            in_patch: scope.in_patch,
            annotations: None,
            kind,
        })
    }

    /// Reports the message whose tokens are on the tape from `root` on.
    #[inline(always)]
    pub fn report_message(&mut self, range: Range<usize>, root: usize, scope: &Scope, bare: bool) {
        if scope.is_logged && !scope.on_wire && truncation::is_spliced(&self.text[range.clone()]) {
            self.found.tape.truncate(root);
            return self.skip(range.start, Skip::Truncated, scope);
        }
        let shares_line = self.line.has_prefix || self.line.last_value_end > self.line.start;
        let is_indented = matches!(self.text.as_bytes()[range.start + 1], b'\r' | b'\n');
        let breaks_stream = (shares_line || is_indented)
            && !bare
            && self.format() == Some(Format::Stream)
            && self.history.entered == 0;
        let entry = self.report(range, scope, EntryKind::Message { root, syntax: scope.syntax });
        entry.context.bare = bare;
        entry.context.breaks_stream = breaks_stream;
    }

    /// Reports an HTTP head whose method or status code is at `range`.
    pub fn report_head(&mut self, range: Range<usize>, scope: &Scope, head: HeadFields) {
        self.hold_until(head.headers.iter().map(|header| header.range.end).max().unwrap_or(0));
        self.report(range, scope, EntryKind::Http(Box::new(head)));
    }

    pub fn report_broken(&mut self, range: Range<usize>, error: SyntaxError, scope: &Scope) {
        self.history.has_broken |= !scope.in_document;
        self.hold_until(error.span.end);
        self.report(
            range,
            scope,
            EntryKind::Broken { cause: error.to_string(), token: error.span, is_yaml: false },
        );
    }

    pub fn skip(&mut self, at: usize, reason: Skip, scope: &Scope) {
        self.report(at..at, scope, EntryKind::Skipped(reason));
    }

    pub fn refuse(&mut self, range: Range<usize>, limit: Limit) {
        let scope = self.line.scope;
        self.report(range, &scope, EntryKind::Refused(limit));
    }

    /// Scans derived text.
    pub fn descend(&mut self, layer: Layer, scope: Scope) -> Step<()> {
        self.descend_from(Checkpoint::default(), layer, scope, Ending::Final, |_, _, _| Ok(false))
    }

    /// Scans derived text that is one object or array, which has some of the members of a larger one.
    pub fn descend_into_members(&mut self, layer: Layer, scope: Scope) -> Step<()> {
        let inside = Checkpoint { at: 1, history: History { entered: 1, ..History::default() } };
        self.descend_from(inside, layer, scope, Ending::Final, |_, _, _| Ok(false))
    }

    /// Scans derived text that may be incomplete. If a value is still open at its end, `extend` gets the value's
    /// start, and returns whether it added any text.
    pub fn descend_and_extend(
        &mut self,
        layer: Layer,
        scope: Scope,
        extend: impl FnMut(&mut Self, &mut Layer, usize) -> Step<bool>,
    ) -> Step<()> {
        self.descend_from(Checkpoint::default(), layer, scope, Ending::MorePieces, extend)
    }

    fn descend_from(
        &mut self,
        mut from: Checkpoint,
        mut layer: Layer,
        scope: Scope,
        mut ending: Ending,
        mut extend: impl FnMut(&mut Self, &mut Layer, usize) -> Step<bool>,
    ) -> Step<()> {
        if scope.layers == MAX_LAYERS {
            // Code such as the pattern `{\s` unquotes to itself, and so gets here too.
            if layer.text.contains("jsonrpc") {
                self.skip(self.line.start, Skip::TooWrapped, &scope);
            }
            return Ok(());
        }
        let scope = Scope { layers: scope.layers + 1, expects_json: false, ..scope };
        let (before, entries, index) =
            (self.found.mark(), self.found.entries.len(), self.found.layers.len());
        // The layers inside this one come after it, so a placeholder keeps its slot while it is scanned.
        self.found.layers.push(Layer::new(Fidelity::Verbatim));
        loop {
            let text = Text::new(&layer.text, ending);
            let mut inner = Pass::new(self.settings, self.found, text, Some(index), scope);
            inner.first_value = layer.first_value.take();
            let (reached, Some(Stop::NeedsPieces(open))) = (self.settings.scan_layer)(inner, from)
            else {
                break;
            };
            from = reached;
            if !extend(self, &mut layer, open)? {
                ending = Ending::Final;
            }
        }
        if self.found.entries.len() == entries {
            self.found.roll_back(before);
            self.found.discard(layer);
        } else {
            layer.parent = self.source;
            self.found.layers[index] = layer;
        }
        Ok(())
    }
}
