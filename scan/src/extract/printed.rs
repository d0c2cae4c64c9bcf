//! Messages that a program printed in its own syntax.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::partial::PartialParse;
use super::pass::Pass;
use super::scope::Scope;
use super::text::{LONG_LINE, Step};
use crate::derive::{Layer, literal};
use crate::envelope::starts_like_message;
use crate::format::Format;
use crate::found::Syntax;
use crate::json::{Kind, MAX_PLACEHOLDER, MAX_SIZE};
use crate::limits::Skip;

/// Reads a value that is not JSON as a dictionary or an object literal, if it opens like one.
pub(super) fn read_object(pass: &mut Pass<'_>, partial: &PartialParse<'_>) -> Step<Option<usize>> {
    let PartialParse { start, value, ref error } = *partial;
    let next = pass.text.rest_of_line(error.span.start, 16)?;
    if pass.line.scope.in_script
        && pass.format().is_some()
        && let Some(end) = read_script_literal(pass, start)?
    {
        return Ok(Some(end));
    }
    let is_loose = value.kind() == Kind::Object && value.is_empty() && literal::opens_message(next);
    let is_in_code = pass.line.scope.is_code && starts_like_message(value);
    if is_loose || is_in_code || literal::is_foreign_syntax(next) {
        return read_literal(pass, start);
    }
    Ok(None)
}

/// Handles the `(` at `at`, which may follow the name of a Python model.
pub(crate) fn read_model(pass: &mut Pass<'_>, at: usize) -> Step {
    let before = pass.text_before(at);
    let length = before.bytes().rev().take_while(u8::is_ascii_alphabetic).count();
    let name = &before[before.len() - length..];
    let is_printed = literal::is_model(name) && !pass.line.scope.is_code;
    Ok(if is_printed { read_literal(pass, at - name.len())? } else { None }.unwrap_or(at + 1))
}

/// Looks for the `str` of a Python model in the line that ends at `end`, in which nothing else was found.
pub(super) fn read_field_list(pass: &mut Pass<'_>, end: usize) -> Step<()> {
    static VERSION: LazyLock<Finder> = LazyLock::new(|| Finder::new(literal::VERSION_FIELD));
    let line = &pass.text.all()[pass.line.start..end];
    let Some(version) = VERSION.find(line.as_bytes()) else { return Ok(()) };
    if pass.line.scope.is_code || !literal::is_field_list(line, version) {
        return Ok(());
    }
    let start = pass.line.start + literal::field_list_start(line, version);
    pass.line.last_value_end = pass.line.start;
    pass.line.has_prefix = start > pass.line.start;
    let scope = pass.scope_around(start..start)?;
    // A terminal may have wrapped the line before the last field.
    let is_whole = ["params=", "result=", "error="].iter().any(|field| line.contains(field));
    let text = &pass.text.all()[..pass.text.len().min(end + 1)];
    match transcribe(pass, literal::transcribe_field_list, text, start) {
        (Some(layer), _) if is_whole => descend(pass, layer, scope)?,
        _ => pass.skip(start, Skip::Truncated, &scope),
    }
    Ok(())
}

/// Reads an object in JavaScript or TypeScript. Returns `None` for a block of statements or a type.
fn read_script_literal(pass: &mut Pass<'_>, start: usize) -> Step<Option<usize>> {
    let text = &pass.text.all()[..pass.text.reach(start, LONG_LINE)?];
    let (Some(layer), end) = transcribe(pass, literal::transcribe_script, text, start) else {
        return Ok(None);
    };
    let scope = pass.scope_around(start..start)?;
    descend(pass, layer, scope)?;
    (pass.line.has_prefix, pass.line.last_value_end) = (true, end);
    Ok(Some(end))
}

fn read_literal(pass: &mut Pass<'_>, start: usize) -> Step<Option<usize>> {
    let scope = pass.scope_around(start..start)?;
    // On a stream, it helps more to name the syntax than to point at the first token that is not JSON.
    if pass.expects_json() && pass.format() != Some(Format::Stream) {
        return Ok(None);
    }
    let text = &pass.text.all()[..pass.text.floor_char_boundary(start + MAX_SIZE)];
    let (layer, end) = transcribe(pass, literal::transcribe, text, start);
    pass.text.rest_of_line(end, MAX_PLACEHOLDER)?;
    let is_message = pass.text[start..end].contains("jsonrpc");
    match layer {
        Some(layer) if is_message => descend(pass, layer, scope)?,
        _ if pass.expects_json() => return Ok(None),
        None if is_message => {
            pass.skip(start, if scope.is_code { Skip::NotJson } else { Skip::Truncated }, &scope);
        }
        _ => {}
    }
    pass.line.has_prefix = true;
    pass.line.last_value_end = pass.resume_at(start, end);
    Ok(Some(pass.line.last_value_end))
}

fn descend(pass: &mut Pass<'_>, layer: Layer, scope: Scope) -> Step<()> {
    pass.descend(layer, Scope { syntax: Syntax::Literal, ..scope })
}

type Transcribe = fn(&mut Layer, &str, usize) -> Result<usize, usize>;

/// The literal at `start` as JSON, if it is one, and where it stops.
fn transcribe(
    pass: &mut Pass<'_>,
    rewrite: Transcribe,
    text: &str,
    start: usize,
) -> (Option<Layer>, usize) {
    let mut layer = pass.found.new_layer();
    match rewrite(&mut layer, text, start) {
        Ok(end) if pass.found.parse_layer(&mut layer).is_ok() => (Some(layer), end),
        Ok(end) | Err(end) => {
            pass.found.discard(layer);
            (None, end)
        }
    }
}
