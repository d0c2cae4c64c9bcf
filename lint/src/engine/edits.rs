//! Moves the edits of a fix from a message into its file, or says why they do not fit there.

use mcplumb_scan::{Chunk, Fidelity, Message, Place};

use crate::diagnostic::MessageFix;
use crate::edit::Edit;
use crate::fix::Fix;

pub(super) fn in_file(chunk: &Chunk, message: Message<'_>, fix: MessageFix) -> Fix {
    let moved = |edit: Edit| {
        let place = message.place(edit.range.clone());
        let spelled = &message.text()[edit.range];
        let is_scalar = !spelled.is_empty() && !edit.text.is_empty();
        match place.fidelity {
            Fidelity::Verbatim => {}
            Fidelity::Yaml if is_scalar && chunk.text()[place.range.clone()] == *spelled => {}
            other => other.obstacle().map_or(Ok(()), Err)?,
        }
        let start = place.offset as usize;
        Ok(Edit { range: start..start + place.range.len(), text: edit.text })
    };
    let edits = fix.edits.ok_or("a comment is in the way");
    let mut edits: Result<Vec<_>, _> =
        edits.and_then(|edits| edits.into_iter().map(moved).collect());
    let Place { range: whole, fidelity, .. } = message.place(message.json().span());
    if let Ok(own) = &mut edits
        && !fix.head_edits.is_empty()
    {
        // The headers change only if the body can change with them.
        own.extend(fix.head_edits);
        edits = fidelity.obstacle().map_or(edits, Err);
    }
    if edits.is_ok() && states_length(&chunk.text_before(whole.start), whole.len()) {
        edits = Err("a header states the message's length");
    }
    Fix { safety: fix.safety, title: fix.title, edits }
}

/// Whether `before` ends with a `Content-Length` or an HTTP chunk's size that covers the next `length` bytes.
fn states_length(before: &str, length: usize) -> bool {
    /// Room for line ends and the fields of an event.
    const SLACK: usize = 64;
    let since_message = before.rsplit('}').next().unwrap_or(before);
    let headers = since_message.lines().filter_map(|line| {
        let (name, value) = line.split_once(':')?;
        name.eq_ignore_ascii_case("content-length").then_some(value.trim().parse().ok()?)
    });
    let chunk = since_message.strip_suffix("\r\n").and_then(|it| it.lines().next_back());
    let size = chunk.and_then(|line| usize::from_str_radix(line, 16).ok());
    headers.chain(size).any(|stated| (length..=length + SLACK).contains(&stated))
}
