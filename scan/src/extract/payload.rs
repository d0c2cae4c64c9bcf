//! An HTTP body, the data of an event and a line of a raw stream each hold one JSON value and nothing else.

use std::ops::Range;

use super::pass::Pass;
use super::text::{NEARBY, Step};
use super::truncation;
use crate::format::Format;
use crate::found::EntryKind;
use crate::json::{ErrorKind, SyntaxError};

/// What a peer hands to its JSON parser.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Payload {
    Body,
    Event,
    Line,
}

impl Payload {
    /// The payload that starts at `at`, if the input proves where it starts and ends.
    fn at(pass: &Pass<'_>, at: usize) -> Option<Self> {
        let (scope, format) = (&pass.line.scope, pass.format());
        if !scope.on_wire || scope.in_document || at - pass.line.start > NEARBY {
            return None;
        }
        let is_blank = |text: &str| text.trim_start_matches('\u{feff}').trim_ascii().is_empty();
        let prefix = &pass.text[pass.line.start..at];
        if prefix.strip_prefix("data:").is_some_and(is_blank) {
            (scope.is_body || format == Some(Format::Text)).then_some(Self::Event)
        } else if scope.is_body {
            (at <= NEARBY && is_blank(&pass.text[..at])).then_some(Self::Body)
        } else {
            (format == Some(Format::Stream) && prefix.is_empty()).then_some(Self::Line)
        }
    }

    /// The rest of the payload, from `at` or from the event's next field on.
    fn rest(self, pass: &Pass<'_>, at: usize) -> Step<Range<usize>> {
        if self == Self::Body {
            return Ok(at..pass.text.len());
        }
        let line = pass.text.rest_of_line(at, NEARBY)?;
        // A lone CR also ends a line of an event stream.
        let rest = at..at + line.find('\r').unwrap_or(line.len());
        if self == Self::Event && pass.line.scope.is_body && line.trim_ascii().is_empty() {
            let next = pass.text.next_line(at)?;
            if let Some(data) = pass.text.rest_of_line(next, NEARBY)?.strip_prefix("data:") {
                return Ok(next + "data:".len()..next + "data:".len() + data.len());
            }
        }
        Ok(rest)
    }
}

/// Reports anything that follows the message or the batch at `range` in its body or event.
pub(super) fn check_end(pass: &mut Pass<'_>, range: Range<usize>) -> Step<()> {
    let Some(payload) = Payload::at(pass, range.start) else { return Ok(()) };
    let rest = payload.rest(pass, range.end)?;
    let surplus = pass.text.all()[rest.clone()].trim_ascii_start();
    if !surplus.is_empty() && !truncation::has_marker(surplus) {
        let (at, scope) = (rest.end - surplus.len(), pass.line.scope);
        let kind = ErrorKind::Expected("nothing after the value");
        let error = SyntaxError::new(&pass.text, at, kind);
        pass.report_broken(range.start..error.span.end, error, &scope);
    }
    Ok(())
}

/// Whether the JSON string at `range` is a whole payload, so that a message in it was serialized twice.
pub(super) fn is_whole(pass: &Pass<'_>, range: Range<usize>) -> Step<bool> {
    let Some(payload) = Payload::at(pass, range.start) else { return Ok(false) };
    Ok(pass.text[payload.rest(pass, range.end)?].trim_ascii().is_empty())
}

/// Notes that other text follows the latest message on its line of a raw stream.
pub(super) fn note_suffix(pass: &mut Pass<'_>) {
    if let Some(entry) = pass.found.entries.last_mut()
        && matches!(entry.kind, EntryKind::Message { .. })
        && entry.context.on_wire
        && entry.context.exchange.is_none()
    {
        entry.context.breaks_stream = !entry.context.bare;
    }
}
