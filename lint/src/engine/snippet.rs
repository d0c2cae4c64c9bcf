//! Cuts the piece of a line that a finding shows.
//!
//! No search finds a secret that has neither a format nor a label. So beside its token, a snippet
//! shows only text that looks like keys and names, and ends where anything else begins.

use std::ops::Range;
use std::sync::Arc;

use mcplumb_secrets::ranges::within;
use mcplumb_secrets::{Detector, is_plain};

use super::masking::Secrets;
use crate::snippet::Snippet;

/// A longer line is shown as a window around the token.
const WIDEST: usize = 120;
const BEFORE_TOKEN: usize = 40;
/// How far from the window a leak's label is looked for.
const NEAR: usize = 48;
/// The same, where nothing is known of the text or a token goes on past the window.
const FAR: usize = 512;
/// A string that reaches into the window is searched whole, up to this length.
const LONGEST_STRING: usize = 4096;
const QUOTES: [char; 2] = ['"', '\''];

/// What is known about the text around a token.
pub(super) enum Surroundings<'a> {
    /// The token is in the message that covers this range.
    Message(Range<usize>, &'a Secrets),
    /// The token is a finding's second place, so only the members next to it are shown.
    Related,
    Unknown,
}

/// The snippet for a token of `text`, and the token's width in characters on its first line.
pub(super) fn of(
    text: &str,
    token: Range<usize>,
    surroundings: &Surroundings<'_>,
    detector: &Arc<Detector>,
) -> (Snippet, usize) {
    let line = line_near(text, token.start);
    let latest_start = line.end.saturating_sub(WIDEST).max(line.start);
    let start = token.start.saturating_sub(BEFORE_TOKEN).clamp(line.start, latest_start);
    let start = text.floor_char_boundary(start);
    let end = text.floor_char_boundary(line.end.min(start + WIDEST));
    let is_token_cut = token.end > end && !text[token.start..].starts_with(['{', '[']);
    let token = token.start..token.end.min(end);
    let width = text[token.clone()].chars().count();

    let shown = needed(text, &token, bounded(text, &token, start..end, surroundings));
    let token = token.start..token.end.min(shown.end);
    let range = searched(text, &shown, is_token_cut, surroundings);
    let excerpt = &text[range.clone()];
    let mut known = Vec::new();
    if let Surroundings::Message(_, secrets) = surroundings {
        known = secrets.recurrences(excerpt);
        known.extend(within(&secrets.ranges, range.clone()));
    }
    let in_excerpt = |part: &Range<usize>| part.start - range.start..part.end - range.start;
    let snippet = Snippet {
        searched: excerpt.to_owned(),
        shown: in_excerpt(&shown),
        token: in_excerpt(&token),
        known,
        is_cut: (shown.start > line.start, shown.end < line.end),
        detector: Arc::clone(detector),
    };
    (snippet, width)
}

/// The line that holds the offset `at`, without its line break, as far as a window could reach.
fn line_near(text: &str, at: usize) -> Range<usize> {
    let near = around(text, &(at..at), 2 * WIDEST);
    let start = text[near.start..at].rfind('\n').map_or(near.start, |end| near.start + end + 1);
    let end = text[at..near.end].find('\n').map_or(near.end, |end| at + end);
    start..at.max(start + text[start..end].trim_end_matches('\r').len())
}

fn around(text: &str, range: &Range<usize>, reach: usize) -> Range<usize> {
    text.floor_char_boundary(range.start.saturating_sub(reach))
        ..text.floor_char_boundary(range.end + reach)
}

/// Leaves out of `window` what does not belong to the token's message, or to its object.
fn bounded(
    text: &str,
    token: &Range<usize>,
    window: Range<usize>,
    surroundings: &Surroundings<'_>,
) -> Range<usize> {
    let bounds = match surroundings {
        Surroundings::Unknown => return window,
        Surroundings::Message(message, _) => message.clone(),
        Surroundings::Related => {
            let opening = text[window.start..token.start].rfind('{').unwrap_or(0);
            let next = text[token.end..window.end].find(['{', '}']);
            window.start + opening..next.map_or(window.end, |at| token.end + at + 1)
        }
    };
    let start = bounds.start.clamp(window.start, token.start);
    let end = bounds.end.clamp(token.end, window.end);
    // Indentation and brackets reveal nothing.
    let has_words = |part: Range<usize>| text[part].contains(char::is_alphanumeric);
    (if has_words(window.start..start) { start } else { window.start })
        ..(if has_words(end..window.end) { end } else { window.end })
}

/// Narrows `window` to the token and the plain text on each side of it. Of an object or an array,
/// only the first bracket is needed.
fn needed(text: &str, token: &Range<usize>, window: Range<usize>) -> Range<usize> {
    let is_container = text[token.clone()].starts_with(['{', '[']);
    let token_end = if is_container { token.start + 1 } else { token.end };
    let before = plain_length(text[window.start..token.start].rsplit(QUOTES));
    let after = plain_length(text[token_end..window.end].split(QUOTES));
    // A string that the window cuts may be anything, so it is left out.
    let is_in_word = |at: usize| {
        let pair = text.as_bytes().get(at.wrapping_sub(1)..=at);
        pair.is_some_and(|pair| !pair.iter().any(|byte| b"\"'{}[],:\r\n".contains(byte)))
    };
    let mut shown =
        window.start.max(token.start.saturating_sub(before))..window.end.min(token_end + after);
    if is_in_word(shown.start) {
        shown.start += text[shown.start..token.start].find(QUOTES).unwrap_or(0);
    }
    if is_in_word(shown.end) {
        shown.end =
            text[token_end..shown.end].rfind(QUOTES).map_or(shown.end, |at| token_end + at + 1);
    }
    shown
}

/// The length of the plain pieces at the start of `pieces`, each with the quote after it.
fn plain_length<'t>(pieces: impl Iterator<Item = &'t str>) -> usize {
    pieces.take_while(|piece| is_plain(piece)).map(|piece| piece.len() + 1).sum()
}

/// The text in which a secret that reaches into `shown` can be recognised.
fn searched(
    text: &str,
    shown: &Range<usize>,
    is_token_cut: bool,
    surroundings: &Surroundings<'_>,
) -> Range<usize> {
    match surroundings {
        // The labels and strings of a parsed message have been searched whole already.
        Surroundings::Message(..) if !is_token_cut => shown.clone(),
        Surroundings::Related if !is_token_cut => around(text, shown, NEAR),
        _ => to_whole_strings(text, around(text, shown, FAR)),
    }
}

fn to_whole_strings(text: &str, range: Range<usize>) -> Range<usize> {
    let limit = around(text, &range, LONGEST_STRING);
    let is_end = |byte: u8| matches!(byte, b'"' | b'\n');
    let before = text[limit.start..range.start].bytes().rposition(is_end);
    let after = text[range.end..limit.end].bytes().position(is_end);
    limit.start + before.unwrap_or(0)..after.map_or(limit.end, |at| range.end + at + 1)
}
