//! Cuts the piece of a line that a finding shows, and masks it.

use std::ops::Range;

use mcplumb_secrets::Detector;
use mcplumb_secrets::ranges::{hide, merged, within};

use super::masking::Secrets;
use crate::finding::Snippet;

/// A longer line is shown as a window around the token.
const WIDEST: usize = 120;
const BEFORE_TOKEN: usize = 40;

/// The line of `text` that holds the offset `at`, without its line break.
pub(super) fn line_around(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let end = text[at..].find('\n').map_or(text.len(), |end| at + end);
    start..at.max(start + text[start..end].trim_end_matches('\r').len())
}

/// The snippet for a token of `text` about whose messages nothing more is known.
pub(super) fn in_text(text: &str, token: Range<usize>, detector: &Detector) -> Snippet {
    let line = line_around(text, token.start);
    let token = token.start - line.start..token.end.min(line.end) - line.start;
    in_line(&text[line.clone()], token, &detector.sensitive(&text[line]), None)
}

/// The snippet for a token of `line`, which hides the `sensitive` ranges and each of the `secrets`.
pub(super) fn in_line(
    line: &str,
    token: Range<usize>,
    sensitive: &[Range<usize>],
    secrets: Option<&Secrets>,
) -> Snippet {
    let latest_start = line.len().saturating_sub(WIDEST);
    let start =
        line.floor_char_boundary(token.start.saturating_sub(BEFORE_TOKEN).min(latest_start));
    let end = line.floor_char_boundary(start + WIDEST);

    let mut hidden: Vec<_> = within(sensitive, start..end).collect();
    if let Some(secrets) = secrets {
        // A secret may straddle the window's edge.
        let wider = line.floor_char_boundary(start.saturating_sub(WIDEST))
            ..line.floor_char_boundary(end + WIDEST);
        let found = merged(secrets.recurrences(&line[wider.clone()]).collect());
        hidden.extend(within(&found, start - wider.start..end - wider.start));
    }
    let hidden = merged(hidden);
    let show = |part: Range<usize>| {
        let ranges: Vec<_> = within(&hidden, part.start - start..part.end - start).collect();
        hide(&line[part], &ranges)
    };
    let token = token.start..token.end.min(end);
    let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
    let before = ellipsis(start > 0).to_owned() + &show(start..token.start);
    let marked = show(token.clone());
    let text = [&before, &marked, &show(token.end..end), ellipsis(end < line.len())].concat();
    Snippet { text, token: before.len()..before.len() + marked.len() }
}
