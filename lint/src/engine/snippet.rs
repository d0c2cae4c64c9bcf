//! Cuts the piece of a line that a finding shows.

use std::ops::Range;
use std::sync::Arc;

use mcplumb_secrets::Detector;
use mcplumb_secrets::ranges::within;

use super::masking::Secrets;
use crate::snippet::{Reach, Snippet, around};

/// A longer line is shown as a window around the token.
const WIDEST: usize = 120;
const BEFORE_TOKEN: usize = 40;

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

    let window = bounded(text, &token, start..end, surroundings);
    let reach = match surroundings {
        // The labels and strings of a parsed message have been searched whole already.
        Surroundings::Message(..) if !is_token_cut => Reach::Shown,
        Surroundings::Related if !is_token_cut => Reach::Near,
        _ => Reach::Far,
    };
    // One more character on each side shows whether the window cuts a word.
    let range = reach.searched(text, &around(text, &window, char::MAX_LEN_UTF8));
    let excerpt = &text[range.clone()];
    let mut known = Vec::new();
    if let Surroundings::Message(_, secrets) = surroundings {
        known = secrets.recurrences(excerpt);
        known.extend(within(&secrets.ranges, range.clone()));
    }
    let in_excerpt =
        |part: Range<usize>| part.start.saturating_sub(range.start)..part.end - range.start;
    let snippet = Snippet {
        excerpt: excerpt.to_owned(),
        line: in_excerpt(line),
        window: in_excerpt(window),
        token: in_excerpt(token),
        reach,
        known,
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
