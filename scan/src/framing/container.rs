//! Container runtimes (CRI) cut long lines anywhere, and tag each part but the last with `P`.

use memchr::memchr;

use crate::derive::Layer;
use crate::extract::pass::Pass;
use crate::extract::pieces::next_record;
use crate::extract::scope::Scope;
use crate::extract::text::{NEARBY, Step};
use crate::limits::MAX_SIZE;
use crate::place::Fidelity;

/// If the line at `start` is a partial record, joins it with the rest and scans the result.
pub(super) fn read_line(pass: &mut Pass<'_>, start: usize) -> Step<Option<usize>> {
    let text = pass.text;
    let line = text.rest_of_line(start, 64)?;
    let time = memchr(b' ', line.as_bytes()).unwrap_or(0);
    if !line[time..].starts_with(" stdout P ") && !line[time..].starts_with(" stderr P ") {
        return Ok(None);
    }
    let prefix = &line[..time + " stdout ".len()];
    let end = start + text.rest_of_line(start, MAX_SIZE)?.trim_end_matches('\r').len();
    let mut layer = Layer::new(Fidelity::Escaped);
    layer.copy(&text, start..end);
    let mut next_line = text.next_line(end)?;
    while layer.text.len() <= MAX_SIZE + NEARBY
        && let Some(record) = next_record(pass, prefix, next_line)?
        && let Some(tag @ ("P " | "F " | "F")) =
            text[record.piece.clone()].get(..record.piece.len().min(2))
    {
        layer.copy(&text, record.piece.start + tag.len()..record.piece.end);
        next_line = record.line.end;
        pass.claimed.claim(record.line);
        if tag != "P " {
            break;
        }
    }
    pass.descend(layer, Scope { is_joined: true, ..pass.line.scope })?;
    text.next_line(end).map(Some)
}
