//! Decides whether a value that does not parse is an error, a logger's truncation, or unrelated text.

use std::ops::Range;

use super::extent::{End, Extent};
use super::oversized::{self, WINDOW};
use super::partial::PartialParse;
use super::pass::Pass;
use super::scope::Scope;
use super::text::{NEARBY, Step};
use super::{truncation, wrapper};
use crate::envelope::{open_values, starts_like_message};
use crate::format::Format;
use crate::found::Syntax;
use crate::json::{ErrorKind, Kind, SyntaxError};
use crate::limits::{Limit, Skip};

/// Reports the complete messages in a broken value, and then the value itself.
pub(super) fn report(pass: &mut Pass<'_>, partial: PartialParse<'_>) -> Step {
    let PartialParse { start, value, ref error } = partial;
    // Braces in prose and code fail at once, and there are too many of them to look at closely.
    let is_prose = value.descendants().nth(1).is_none();
    if is_prose && (pass.line.has_prefix || start > pass.line.start + NEARBY) {
        pass.line.has_prefix = true;
        // If it ran to the end, it was not a comment but a pattern such as `{/*,/a}`.
        let ran_to_end = error.kind == ErrorKind::End;
        return Ok(if ran_to_end { start + 1 } else { pass.resume_at(start, error.span.start) });
    }
    let mut scope = pass.scope_around(start..start)?;
    wrapper::read(pass, start, value, Scope { syntax: Syntax::Irregular, ..scope })?;
    let mut next = None;
    for open in open_values(value).filter(|open| open.kind() == Kind::Object) {
        let is_too_deep = error.kind == ErrorKind::TooDeep;
        if starts_like_message(open)
            || is_too_deep && open.same(value) && pass.is_bare(open, scope.depth)
        {
            next = Some(report_message(pass, start + open.span().start, error, &scope)?);
            break;
        }
        scope.labels.read_record(open);
    }
    let next = next.map_or_else(|| report_wrapper(pass, partial, &scope, is_prose), Ok)?;
    pass.line.has_prefix = true;
    Ok(next)
}

fn report_message(pass: &mut Pass<'_>, start: usize, error: &SyntaxError, scope: &Scope) -> Step {
    let text = pass.text.all();
    let mut extent = Extent::new(pass.indent_at(start));
    let limit = text.floor_char_boundary(error.span.start + WINDOW);
    let found = extent.advance(&text.as_bytes()[..limit], start);
    let end = match found {
        Some(End::Closed(end)) => end.max(error.span.start),
        Some(End::Abandoned(end)) => text[..end].trim_ascii_end().len(),
        None => text[..pass.text.reach(error.span.start, WINDOW)?].trim_ascii_end().len(),
    };
    let error = if error.span.start >= end { unclosed(&text[..end]) } else { error.clone() };
    let message = &text[start..end];
    let is_open = !matches!(found, Some(End::Closed(_)));
    let is_last_line = found.is_none() && end == text.len() && !message.contains('\n');
    let was_interrupted =
        is_last_line && pass.history.has_json && pass.format() != Some(Format::Json);
    let names_version = message.contains("jsonrpc");
    if error.kind == ErrorKind::TooDeep {
        pass.refuse(error.span, Limit::Depth);
    } else if scope.is_code || pass.settings.format == Format::Snapshot {
        if names_version {
            pass.skip(start, Skip::NotJson, scope);
        }
    } else if is_open && (scope.is_logged || was_interrupted)
        || truncation::has_marker(message)
        || scope.is_logged && truncation::hints_at_cut(near(text, &error, start..end))
    {
        pass.skip(start, Skip::Truncated, scope);
    } else if names_version || pass.expects_json() {
        pass.report_broken(start..end, error, scope);
    }
    if found.is_none() && limit < text.len() {
        return Ok(oversized::start_skipping(pass, limit, extent));
    }
    pass.line.last_value_end = end;
    Ok(end)
}

/// The part of `within` that is close to an error.
fn near<'a>(text: &'a str, error: &SyntaxError, within: Range<usize>) -> &'a str {
    const REACH: usize = 64;
    let from = error.span.start.saturating_sub(REACH).clamp(within.start, within.end);
    let to = (error.span.start + REACH).clamp(from, within.end);
    &text[text.floor_char_boundary(from)..text.floor_char_boundary(to)]
}

fn report_wrapper(
    pass: &mut Pass<'_>,
    partial: PartialParse<'_>,
    scope: &Scope,
    is_prose: bool,
) -> Step {
    let PartialParse { start, value, error } = partial;
    let (text, stop) = (pass.text, error.span.start);
    let is_noise = is_prose && pass.format() == Some(Format::Stream);
    let is_follow_up = pass.history.has_broken && pass.format() == Some(Format::Json);
    if pass.expects_json() && !is_noise && !is_follow_up && error.kind != ErrorKind::TooDeep {
        let through_token = &text.as_bytes()[..text.len().min(stop + 1)];
        let error = match Extent::new(pass.indent_at(start)).advance(through_token, start) {
            Some(End::Abandoned(end)) => unclosed(&text[..end]),
            _ if error.kind == ErrorKind::End => unclosed(&text),
            _ => error,
        };
        let end = error.span.start + text.rest_of_line(error.span.start, NEARBY)?.len();
        pass.report_broken(start..end, error, scope);
    }
    // A string that was cut short may hold the start of a message. One that ends in a brace held it unescaped.
    let last = value.descendants().last().unwrap_or(value);
    Ok(match last.raw().as_bytes() {
        [b'"', ..] if !last.is_closed() => pass.resume_at(start, start + last.span().start + 1),
        [b'"', .., b'{', b'"'] => pass.resume_at(start, start + last.span().end - 2),
        _ => pass.resume_at(start, stop),
    })
}

/// The error for a value that is still open at the end of `text`, placed on its last character.
fn unclosed(text: &str) -> SyntaxError {
    let end = text.trim_ascii_end().len();
    SyntaxError { span: text.floor_char_boundary(end - 1)..end, kind: ErrorKind::End }
}
