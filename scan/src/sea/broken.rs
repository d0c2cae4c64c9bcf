//! What a value that does not parse amounts to: a fault, a logger's cut, or nothing of ours.

use std::ops::Range;

use super::extent::{End, Extent};
use super::framing::Content;
use super::island::{WINDOW, Wreck};
use super::wrapper::{has_truncation_marker, hints_at_cut};
use super::{NEARBY, Scope, Sea, Step};
use crate::chunk::What;
use crate::envelope::{open_values, starts_like_message};
use crate::format::Format;
use crate::item::{Limit, Skip};
use crate::json::{Fault, Kind, SyntaxError};

impl Sea<'_> {
    /// Whether JSON, and nothing like it, is what belongs at this point.
    pub(super) fn expects_json(&self) -> bool {
        let in_fence = self.state.fence.is_some_and(|fence| fence.content == Content::Json);
        (in_fence || matches!(self.format(), Some(Format::Json | Format::Stream)))
            && !self.line.has_prefix
    }

    /// Keeps the whole messages in a broken value, reports the rest, and returns where to go on.
    pub(super) fn broken(&mut self, wreck: Wreck<'_>) -> Step {
        let Wreck { start, partial, .. } = wreck;
        // Braces in prose and code fail at once, and are too many to look at closely.
        let is_prose = partial.descendants().nth(1).is_none();
        if is_prose && (self.line.has_prefix || start > self.line.start + NEARBY) {
            self.line.has_prefix = true;
            // What ran to the end was no comment, but a pattern such as `{/*,/a}`.
            return Ok(if wreck.error.fault == Fault::End {
                start + 1
            } else {
                self.resume_at(start, wreck.error.span.start)
            });
        }
        let mut scope = self.scope_around(start..start)?;
        self.wrapper(start, partial, scope)?;
        let mut next = None;
        for open in open_values(partial).filter(|open| open.kind() == Kind::Object) {
            let is_too_deep = wreck.error.fault == Fault::TooDeep;
            if starts_like_message(open)
                || is_too_deep && open.same(partial) && (self.scanner.is_bare)(open, scope.depth)
            {
                next = Some(self.broken_message(start + open.span().start, &wreck.error, scope)?);
                break;
            }
            scope.labels.read_record(open);
        }
        let next = next.map_or_else(|| self.broken_wrapper(wreck, scope, is_prose), Ok)?;
        self.line.has_prefix = true;
        Ok(next)
    }

    fn broken_message(&mut self, start: usize, error: &SyntaxError, scope: Scope) -> Step {
        let mut extent = Extent::new(self.indent_at(start));
        let limit = self.text.floor_char_boundary(error.span.start + WINDOW);
        let found = extent.advance(&self.text.as_bytes()[..limit], start);
        let end = match found {
            Some(End::Closed(end)) => end.max(error.span.start),
            Some(End::Abandoned(end)) => self.text[..end].trim_ascii_end().len(),
            None => self.text[..self.reach(error.span.start, WINDOW)?].trim_ascii_end().len(),
        };
        let error =
            if error.span.start >= end { unclosed(&self.text[..end]) } else { error.clone() };
        let text = &self.text[start..end];
        let is_open = !matches!(found, Some(End::Closed(_)));
        let is_last_line = found.is_none() && end == self.text.len() && !text.contains('\n');
        let was_interrupted =
            is_last_line && self.state.has_json && self.format() != Some(Format::Json);
        let names_version = text.contains("jsonrpc");
        if error.fault == Fault::TooDeep {
            self.report(error.span, What::Refused(Limit::Depth));
        } else if scope.is_code || self.scanner.format == Format::Snapshot {
            names_version.then(|| self.skip(start, Skip::NotJson, scope));
        } else if is_open && (scope.is_logged || was_interrupted)
            || has_truncation_marker(text)
            || scope.is_logged && hints_at_cut(self.around(&error, start..end))
        {
            self.skip(start, Skip::Truncated, scope);
        } else if names_version || self.expects_json() {
            self.report_broken(start..end, error, scope.in_document);
        }
        if found.is_none() && limit < self.text.len() {
            return Ok(self.start_passing(limit, extent));
        }
        self.line.shore = end;
        Ok(end)
    }

    /// The part of `within` that is close to an error.
    fn around(&self, error: &SyntaxError, within: Range<usize>) -> &str {
        const REACH: usize = 64;
        let from = error.span.start.saturating_sub(REACH).clamp(within.start, within.end);
        let to = (error.span.start + REACH).clamp(from, within.end);
        &self.text[self.text.floor_char_boundary(from)..self.text.floor_char_boundary(to)]
    }

    fn broken_wrapper(&mut self, wreck: Wreck<'_>, scope: Scope, is_prose: bool) -> Step {
        let Wreck { start, partial, error } = wreck;
        let stop = error.span.start;
        let is_noise = is_prose && self.format() == Some(Format::Stream);
        let is_echo = self.state.has_broken && self.format() == Some(Format::Json);
        if self.expects_json() && !is_noise && !is_echo && error.fault != Fault::TooDeep {
            let through_token = &self.text.as_bytes()[..self.text.len().min(stop + 1)];
            let error = match Extent::new(self.indent_at(start)).advance(through_token, start) {
                Some(End::Abandoned(end)) => unclosed(&self.text[..end]),
                _ if error.fault == Fault::End => unclosed(self.text),
                _ => error,
            };
            let end = error.span.start + self.rest_of_line(error.span.start, NEARBY)?.len();
            self.report_broken(start..end, error, scope.in_document);
        }
        // A string that was cut short may hold the start of a message, and one that ends in a brace held it unescaped.
        let last = partial.descendants().last().unwrap_or(partial);
        Ok(match last.raw().as_bytes() {
            [b'"', ..] if !last.is_closed() => self.resume_at(start, start + last.span().start + 1),
            [b'"', .., b'{', b'"'] => self.resume_at(start, start + last.span().end - 2),
            _ => self.resume_at(start, stop),
        })
    }

    /// Where to go on after giving up at `stop` on a value: there, or at the break before it if it starts a line.
    pub(super) fn resume_at(&mut self, start: usize, stop: usize) -> usize {
        let read = self.text[start..stop].trim_ascii_end().len();
        let at = (start + read).max(start + 1);
        if self.text[start..at].contains('\n') {
            self.line.shore = at;
        }
        at
    }

    pub(super) fn report_broken(
        &mut self,
        range: Range<usize>,
        error: SyntaxError,
        in_document: bool,
    ) {
        self.state.has_broken |= !in_document;
        self.report(
            range,
            What::Broken { cause: error.to_string(), token: error.span, in_document },
        );
    }
}

/// The error for a value that stops with `text`, on its last character.
fn unclosed(text: &str) -> SyntaxError {
    let end = text.trim_ascii_end().len();
    SyntaxError { span: text.floor_char_boundary(end - 1)..end, fault: Fault::End }
}
