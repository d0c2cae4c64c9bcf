//! Decides how the text at a bracket is written, and reads the value that starts there.

use memchr::{memchr, memchr_iter, memrchr};

use super::oversized::{self, WINDOW};
use super::partial::PartialParse;
use super::pass::Pass;
use super::text::{Ending, NEARBY, Step, Stop};
use super::{broken, payload, prefixed, printed, strings, wrapper};
use crate::derive::literal;
use crate::derive::quoted::Quoting;
use crate::envelope::is_message;
use crate::escape::ESC;
use crate::format::Format;
use crate::found::Syntax;
use crate::json::{self, ErrorKind, Json, MAX_PLACEHOLDER, MAX_SIZE, Parsed};

/// Handles the `{` or `[` at `at`.
#[inline]
pub(crate) fn read(pass: &mut Pass<'_>, at: usize) -> Step {
    let bytes = pass.text.all().as_bytes();
    if at == pass.line.start && matches!(bytes[at..], [b'{', b'"', b'a'..=b'z', ..]) {
        return read_value(pass, at);
    }
    // Most brackets in a log are tags such as `[info]`.
    if matches!(bytes[at..], [b'[', b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z', ..]) {
        return Ok(at + 1);
    }
    let opening = pass.text.rest_of_line(at, 32)?.as_bytes();
    let inside = opening[1..].trim_ascii_start();
    let members = inside
        .strip_prefix(b"{")
        .filter(|_| opening[0] == b'[')
        .map_or(inside, <[u8]>::trim_ascii_start);
    match (opening[0], inside, members) {
        (b'{', [b'{', ..], _) | (b'[', [b'[', ..], _) => Ok(at + 1),
        (_, _, [b'\\', ..]) => strings::read_enclosing(pass, at, Quoting::JSON),
        (_, _, [b'"', b'"', b'A'..=b'Z' | b'a'..=b'z', ..]) => {
            strings::read_enclosing(pass, at, Quoting::Doubled)
        }
        (b'[', [first, ..], _) if !b"{/".contains(first) && pass.format() != Some(Format::Json) => {
            Ok(at + 1)
        }
        _ => match single_quote_before(pass, at) {
            // Python's bytes are certainly escaped. Other single quotes may be a shell's.
            Some(quote) if bytes[pass.line.start..quote].ends_with(b"b") => {
                strings::read_enclosing(pass, at, Quoting::PYTHON)
            }
            _ => read_value(pass, at),
        },
    }
}

/// Takes one step among the members of a container that is too large to hold.
pub(crate) fn step_inside(pass: &mut Pass<'_>, at: usize) -> Step {
    match pass.text.as_bytes()[at] {
        b'{' | b'[' | b'"' => return read_value(pass, at),
        b'}' | b']' => {
            pass.history.entered -= 1;
            pass.line.last_value_end = at + 1;
        }
        _ => {}
    }
    Ok(at + 1)
}

fn read_value(pass: &mut Pass<'_>, start: usize) -> Step {
    if start == 0
        && let Some((root, parsed)) = pass.first_value.take()
    {
        if parsed.end <= WINDOW {
            return accept(pass, start, root, parsed);
        }
        pass.found.tape.truncate(root);
    }
    let root = pass.found.tape.len();
    let mut window = WINDOW;
    loop {
        let text = &pass.text.all()[start..pass.text.floor_char_boundary(start + window)];
        let mut error = match json::parse(text, &mut pass.found.tape) {
            Ok(parsed) => return accept(pass, start, root, parsed),
            Err(error) => error,
        };
        let tape = pass.found.take_tape(root);
        let value = Json::new(text, &tape);
        // An error this close to the edge of the window may be due to the edge.
        if error.span.start + MAX_PLACEHOLDER >= window
            && pass.text.reach(start, window)? < pass.text.len()
        {
            if window < MAX_SIZE && oversized::must_hold(pass, value) {
                window *= 4;
                continue;
            }
            return Ok(oversized::enter_or_skip(pass, start, value, window >= MAX_SIZE));
        }
        error.span = start + error.span.start..start + error.span.end;
        // The parser may have looked this far before it gave up.
        pass.text.rest_of_line(error.span.start, MAX_PLACEHOLDER)?;
        if error.kind == ErrorKind::End && pass.text.ending == Ending::MorePieces {
            return Err(Stop::NeedsPieces(start));
        }
        let next = recover(pass, PartialParse { start, value, error });
        pass.found.discard_tape(tape);
        return next;
    }
}

#[inline]
fn accept(pass: &mut Pass<'_>, start: usize, root: usize, parsed: Parsed) -> Step {
    let range = start..start + parsed.end;
    let text = &pass.text.all()[range.clone()];
    let mut scope = pass.scope_around(range.clone())?;
    scope.in_document |= parsed.is_sketch;
    if parsed.is_irregular && scope.syntax == Syntax::Strict {
        scope.syntax = Syntax::Irregular;
    }
    let value = Json::new(text, &pass.found.tape[root..]);
    let is_message_itself = is_message(value);
    let must_end_payload = scope.on_wire
        && (scope.is_body || pass.line.has_prefix)
        && (is_message_itself || value.items().any(is_message));
    if is_message_itself {
        pass.report_message(range.clone(), root, &scope, false);
    } else {
        let tape = pass.found.take_tape(root);
        wrapper::read(pass, start, Json::new(text, &tape), scope)?;
        pass.found.discard_tape(tape);
    }
    if must_end_payload {
        payload::check_end(pass, range.clone())?;
    }
    pass.history.has_json = true;
    pass.line.last_value_end = range.end;
    Ok(range.end)
}

/// Tries the other ways to read a value that is not JSON as it stands, and reports it if none works.
fn recover(pass: &mut Pass<'_>, partial: PartialParse<'_>) -> Step {
    if pass.history.entered > 0 {
        return broken::report(pass, partial);
    }
    let (text, start, stop) = (pass.text, partial.start, partial.error.span.start);
    let first_key = || partial.value.descendants().find(|token| token.is_key());
    if pass.text_before(start).ends_with('"') && first_key().is_some_and(|key| key.raw() == "\"\"")
    {
        return strings::read_enclosing(pass, start, Quoting::Doubled);
    }
    if let Some(quote) = single_quote_before(pass, start)
        && text.rest_of_line(start, NEARBY + stop - start)?.contains('\'')
        && !text[pass.line.start..quote].ends_with(char::is_alphanumeric)
        && !literal::opens_message(text[start + 1..].trim_start_matches(' '))
    {
        return strings::read_enclosing(pass, start, Quoting::PYTHON);
    }
    let is_coloured = text.as_bytes().get(stop) == Some(&ESC);
    let spans_lines = memchr(b'\n', &text.as_bytes()[start..text.len().min(stop + 2)]).is_some();
    if (is_coloured || spans_lines)
        && let Some(next) = prefixed::join(pass, &partial, is_coloured)?
    {
        return Ok(next);
    }
    match printed::read_object(pass, &partial)? {
        Some(next) => Ok(next),
        None => broken::report(pass, partial),
    }
}

/// The position of a single quote before `at` that is still open.
fn single_quote_before(pass: &Pass<'_>, at: usize) -> Option<usize> {
    let before = pass.text_before(at).as_bytes();
    let last = memrchr(b'\'', before)?;
    (memchr_iter(b'\'', before).count() % 2 == 1).then_some(at - before.len() + last)
}
