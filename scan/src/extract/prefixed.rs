//! Values with a prefix on each of their lines, or with a terminal's colour codes in them.

use super::partial::PartialParse;
use super::pass::Pass;
use super::pieces::{Pieces, Shape, common_prefix, value_end};
use super::scope::Scope;
use super::text::{NEARBY, Step};
use crate::json::{ErrorKind, MAX_SIZE};

/// Joins the lines of such a value and scans the result. Returns `None` if it is not one.
pub(super) fn join(
    pass: &mut Pass<'_>,
    partial: &PartialParse<'_>,
    is_coloured: bool,
) -> Step<Option<usize>> {
    let (text, start) = (pass.text, partial.start);
    if pass.scope.is_joined
        || start - pass.line.start > NEARBY
        || start == pass.line.start && !is_coloured
    {
        return Ok(None);
    }
    let first = text.rest_of_line(start, MAX_SIZE)?.trim_end_matches('\r');
    let (end, next_line) = (start + first.len(), text.next_line(start)?);
    let whole_prefix = &text.all()[pass.line.start..start];
    // Inside a string every byte counts, so the whole prefix must repeat.
    let prefix = if partial.error.kind == ErrorKind::LineBreakInString {
        whole_prefix
    } else {
        let shared = common_prefix(whole_prefix, text.rest_of_line(next_line, NEARBY * 2)?).0;
        let is_colour_code = |c: char| c.is_ascii_control() || c == '[';
        whole_prefix[..shared].trim_end().trim_end_matches(is_colour_code)
    };
    if prefix.trim().is_empty() && !is_coloured {
        return Ok(None);
    }
    let mut layer = pass.found.new_layer();
    layer.copy(&text, start..end);
    let are_lines = layer.text.trim_end().bytes().all(|byte| b"[{".contains(&byte));
    let margin = are_lines.then_some(whole_prefix.len() - whole_prefix.trim_end().len());
    let mut pieces = Pieces { shape: Shape { prefix, quoted: None }, next_line, margin };
    let is_whole = is_coloured && value_end(pass, &mut layer, 0).is_ok();
    if !is_whole && !pieces.gather(pass, &mut layer, 0)? && !is_coloured {
        pass.found.discard(layer);
        return Ok(None);
    }
    let scope = pass.scope_around(start..end)?;
    pass.descend(layer, Scope { is_joined: true, ..scope })?;
    pass.line.last_value_end = end;
    Ok(Some(end))
}
