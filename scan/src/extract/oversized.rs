//! Values that are too large to hold in memory. Containers are entered, and anything else is skipped.

use super::extent::{End, Extent};
use super::pass::Pass;
use super::text::{Ending, LONG_LINE, NEARBY, Step};
use crate::derive::base64;
use crate::envelope::{open_values, starts_like_message};
use crate::format::Format;
use crate::json::{ErrorKind, Json, Kind, SyntaxError};
use crate::limits::Limit;

/// A value that does not close within this many bytes is held whole only if its size is due to one message.
pub(crate) const WINDOW: usize = 1 << 20;

/// Whether most of what was read of a large value is one message, or one string that may hold a message.
pub(super) fn must_hold(pass: &Pass<'_>, partial: Json<'_>) -> bool {
    open_values(partial)
        .take_while(|open| open.raw().len() * 2 > partial.raw().len())
        .enumerate()
        .any(|(depth, open)| match open.kind() {
            Kind::Object => {
                starts_like_message(open) || pass.is_bare(open, depth + pass.history.entered)
            }
            Kind::Placeholder => may_be_message_in_string(open),
            _ => false,
        })
}

fn may_be_message_in_string(open: Json<'_>) -> bool {
    let Some(content) = open.raw().strip_prefix('"') else { return false };
    content.bytes().take(NEARBY).any(|byte| byte == b'{') || base64::may_hold_message(content)
}

/// Refuses a message past the size limit, and enters any other container. Returns where to continue.
pub(super) fn enter_or_skip(
    pass: &mut Pass<'_>,
    start: usize,
    partial: Json<'_>,
    is_past_limit: bool,
) -> usize {
    let is_string = partial.kind() == Kind::Placeholder;
    if is_past_limit && (is_string || starts_like_message(partial) || pass.is_bare(partial, 0)) {
        pass.refuse(start..start + 1, Limit::Size);
    } else if !is_string {
        pass.history.entered += 1;
        pass.history.has_json = true;
        return start + 1;
    }
    start_skipping(pass, start, Extent::new(pass.indent_at(start)))
}

/// Begins to skip the rest of a value from `at`. Returns where to continue.
pub(super) fn start_skipping(pass: &mut Pass<'_>, at: usize, mut extent: Extent) -> usize {
    let next = pass.text.ceil_char_boundary(at + 1);
    if extent.advance(&pass.text.as_bytes()[..next], at).is_none() {
        pass.history.skipping = Some(extent);
    }
    next
}

/// Skips the next part of the value that is being skipped.
pub(crate) fn skip(pass: &mut Pass<'_>, start: usize) -> Step {
    let limit = pass.text.reach(start, LONG_LINE)?;
    let bytes = &pass.text.all().as_bytes()[..limit];
    let end = pass.history.skipping.as_mut().and_then(|extent| extent.advance(bytes, start));
    pass.history.is_mid_line = !matches!(end, Some(End::Abandoned(_)));
    let Some(End::Closed(end) | End::Abandoned(end)) = end else { return Ok(limit) };
    pass.history.skipping = None;
    Ok(end)
}

/// Reports a container that is still open at the end of a JSON file.
pub(crate) fn check_closed(pass: &mut Pass<'_>) {
    if pass.text.ending == Ending::Final
        && pass.history.entered > 0
        && pass.format() == Some(Format::Json)
    {
        let (end, scope) = (pass.text.len(), pass.scope);
        pass.report_broken(end..end, SyntaxError::new(&pass.text, end, ErrorKind::End), &scope);
    }
}
