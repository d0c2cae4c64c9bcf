//! Messages inside a value that is not one.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{NEARBY, Scope, Sea, Step};
use crate::chunk::{What, tail};
use crate::envelope::{has_only_envelope_keys, is_message, starts_like_message};
use crate::format::Format;
use crate::item::{Context, Skip};
use crate::json::{Json, Kind};

/// The outermost value of a wrapper.
#[derive(Clone, Copy)]
struct Root {
    /// Where its spans count from.
    start: usize,
    /// It is a record on one line, whose strings the next records may continue.
    is_record: bool,
}

impl Sea<'_> {
    pub(super) fn wrapper(&mut self, start: usize, value: Json<'_>, mut scope: Scope) -> Step<()> {
        let is_laid_out =
            value.raw().bytes().skip(1).find(|&byte| byte != b' ').is_some_and(|byte| byte < b' ');
        let is_record =
            !is_laid_out && self.state.entered == 0 && !self.is_whole_file(start, value)?;
        // Loggers put brackets around a value, as in `Received [{...}]`.
        scope.in_batch = value.kind() == Kind::Array
            && (is_record || scope.is_logged && self.source.is_some())
            && !(self.line.has_prefix && value.len() == 1);
        let is_keyed = !is_record && !scope.is_logged && self.state.entered == 0;
        let entries = self.found.entries.len();
        self.search(Root { start, is_record }, value, scope, is_keyed)?;
        if self.format() == Some(Format::Stream)
            && self.found.entries.len() == entries
            && !self.line.has_prefix
            && is_log_record(value)
        {
            self.report(start..start + value.raw().len(), What::Noise { is_recorded: false });
        }
        Ok(())
    }

    fn is_whole_file(&self, start: usize, value: Json<'_>) -> Step<bool> {
        if self.source.is_some() || self.state.has_json || self.line.has_prefix {
            return Ok(false);
        }
        let end = start + value.raw().len();
        Ok(self.text[end..self.reach(end, NEARBY)?].trim_ascii().is_empty())
    }

    /// `is_keyed` holds while the way here led through unlabelled objects only, as in a file of named examples.
    fn search(
        &mut self,
        root: Root,
        value: Json<'_>,
        mut scope: Scope,
        is_keyed: bool,
    ) -> Step<()> {
        let range = root.start + value.span().start..root.start + value.span().end;
        match value.kind() {
            Kind::String => {
                scope.standalone |= is_keyed;
                self.string_in_wrapper(range, scope, root.is_record)
            }
            Kind::Array => {
                scope.depth += 1;
                value.items().try_for_each(|item| self.search(root, item, scope, false))
            }
            Kind::Object if !value.is_closed() && starts_like_message(value) => Ok(()),
            Kind::Object => {
                let is_message = is_message(value);
                if is_message
                    || value.is_closed()
                        && !scope.is_code
                        && (self.scanner.is_bare)(value, scope.depth)
                {
                    scope.standalone |= is_keyed && value.span().start > 0;
                    self.lift(range, value, scope, !is_message && !has_only_envelope_keys(value));
                    Ok(())
                } else {
                    self.search_members(root, value, scope, is_keyed)
                }
            }
            _ => Ok(()),
        }
    }

    fn search_members(
        &mut self,
        root: Root,
        record: Json<'_>,
        mut scope: Scope,
        mut is_keyed: bool,
    ) -> Step<()> {
        if let Some(line) = recorded_noise(record) {
            let quotes = usize::from(line.kind() == Kind::String);
            let range =
                root.start + line.span().start + quotes..root.start + line.span().end - quotes;
            self.report(range, What::Noise { is_recorded: true });
            return Ok(());
        }
        scope.labels.read_record(record);
        is_keyed &= scope.labels == Default::default();
        if is_keyed && record.get("request").is_some() && record.get("response").is_some() {
            // An exchange is a conversation of its own.
            scope.labels.add_name(&record.span().start.to_le_bytes());
            is_keyed = false;
        }
        scope.depth += 1;
        for (key, value) in record.members() {
            let may_hold_message = match value.kind() {
                Kind::String => value.raw().len() > 2,
                _ => !value.is_empty(),
            };
            if may_hold_message {
                let mut scope = scope;
                if value.kind() != Kind::String {
                    scope.labels.read_key(key, value.kind() == Kind::Array || is_message(value));
                }
                let is_body =
                    || ["message", "payload", "body", "data"].iter().any(|name| key.is_str(name));
                scope.in_batch = value.kind() == Kind::Array && is_body();
                self.search(root, value, scope, is_keyed && scope.labels.direction.is_none())?;
            }
        }
        Ok(())
    }

    /// Copies a message from its wrapper's tape, with spans of its own.
    fn lift(&mut self, range: Range<usize>, message: Json<'_>, scope: Scope, bare: bool) {
        let (root, shift) = (self.found.tape.len(), message.span().start as u32);
        self.found.tape.extend(message.tokens().iter().map(|token| token.shifted_back(shift)));
        self.report_message(range, root, scope, bare);
    }

    #[inline]
    pub(super) fn report_message(
        &mut self,
        range: Range<usize>,
        root: usize,
        scope: Scope,
        bare: bool,
    ) {
        if scope.is_logged && has_truncation_marker(&self.text[range.clone()]) {
            self.found.tape.truncate(root);
            return self.skip(range.start, Skip::Truncated, scope);
        }
        let Scope { standalone, in_document, in_batch, is_logged, labels, .. } = scope;
        let is_laid_out = matches!(self.text.as_bytes()[range.start + 1], b'\r' | b'\n');
        let context = Context {
            bare,
            standalone,
            in_document,
            in_batch,
            is_logged,
            breaks_stream: (self.line.has_prefix || is_laid_out)
                && !bare
                && self.format() == Some(Format::Stream),
            channel: labels.channel(),
            direction: labels.direction,
        };
        self.report(range, What::Message { root, context });
    }

    pub(super) fn skip(&mut self, at: usize, reason: Skip, scope: Scope) {
        self.report(at..at, What::Skipped { reason, channel: scope.labels.channel() });
    }
}

/// A line of a recording that is no message. It is under `text` if it was not JSON at all.
fn recorded_noise(record: Json<'_>) -> Option<Json<'_>> {
    let is_entry = record.len() <= 4 && record.get("session").is_some();
    record
        .get("from")
        .filter(|from| is_entry && (from.is_str("client") || from.is_str("server")))?;
    let is_foreign = |line: &Json<'_>| match line.kind() {
        Kind::Object => line.is_closed() && !is_message(*line) && !has_only_envelope_keys(*line),
        Kind::Array => !line.items().any(is_message),
        _ => !line.raw().contains("jsonrpc"),
    };
    let text = record.get("text").filter(|text| text.kind() == Kind::String);
    text.or_else(|| record.get("message").filter(is_foreign))
}

fn is_log_record(record: Json<'_>) -> bool {
    let keys = ["level", "levelname", "severity", "msg"];
    record.is_closed() && keys.iter().any(|key| record.get(key).is_some())
}

/// Whether `text` has an ellipsis or a word that stands for a cut. Whole text may have these too, so this only
/// explains a fault.
pub fn hints_at_cut(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ["...", "…", "truncated", "omitted", "redacted"].iter().any(|hint| text.contains(hint))
}

/// Whether a logger says that it cut something out, as in `...[12 chars truncated]...` or `… (truncated)`.
pub(super) fn has_truncation_marker(text: &str) -> bool {
    static TRUNCATED: LazyLock<Finder> = LazyLock::new(|| Finder::new("truncated"));
    TRUNCATED.find_iter(text.as_bytes()).any(|at| {
        let before = tail(&text[..at], 32);
        let kept = before.rsplit_once(['[', '(', '<']).map_or(before, |(kept, _)| kept).trim_end();
        kept.ends_with("...") || kept.ends_with('…')
    })
}
