//! The piece of a line that a finding shows.
//!
//! No search finds a secret that has neither a format nor a label. So beside its token, a snippet
//! shows only text that looks like keys and names, and ends where anything else begins.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use mcplumb_secrets::ranges::{hide, merged, within};
use mcplumb_secrets::{Detector, is_plain};

/// How far from the window a leak's label is looked for.
const NEAR: usize = 48;
/// The same, where nothing is known of the text or a token goes on past the window.
const FAR: usize = 512;
/// A string that reaches into the window is searched whole, up to this length.
const LONGEST_STRING: usize = 4096;
const QUOTES: [char; 2] = ['"', '\''];

/// The token's line or, if that is long, a window of it.
///
/// Narrowing and masking are most of the cost of a finding, and a report shows few snippets or
/// none. So the text stays private, and both are done when it is read.
#[derive(Clone)]
pub struct Snippet {
    /// The window, with as much text around it as masking needs. The ranges below are in it.
    pub(crate) excerpt: String,
    /// It may go on past the end of the excerpt.
    pub(crate) line: Range<usize>,
    pub(crate) window: Range<usize>,
    pub(crate) token: Range<usize>,
    pub(crate) reach: Reach,
    /// The secrets that are known from the rest of the message.
    pub(crate) known: Vec<Range<usize>>,
    pub(crate) detector: Arc<Detector>,
}

/// How far from the text that is shown to look for secrets that reach into it.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    Shown,
    Near,
    Far,
}

impl Reach {
    pub fn searched(self, text: &str, shown: &Range<usize>) -> Range<usize> {
        match self {
            Self::Shown => shown.clone(),
            Self::Near => around(text, shown, NEAR),
            Self::Far => to_whole_strings(text, around(text, shown, FAR)),
        }
    }
}

/// A snippet as a report shows it, with `…` for what is cut.
#[derive(Debug, Clone, Default)]
pub struct MaskedSnippet {
    pub text: String,
    /// The token's bytes in `text`.
    pub token: Range<usize>,
}

impl Snippet {
    pub fn masked(&self) -> MaskedSnippet {
        let Self { excerpt, line, window, token, reach, known, detector } = self;
        let shown = needed(excerpt, token, window.clone());
        let token = token.start..token.end.min(shown.end);
        let searched = reach.searched(excerpt, &shown);
        let found = detector.sensitive(&excerpt[searched.clone()]).into_iter();
        let found = found.map(|it| searched.start + it.start..searched.start + it.end);
        let hidden = merged(found.chain(known.iter().cloned()).collect());
        let show = |part: Range<usize>| {
            let ranges: Vec<_> = within(&hidden, part.clone()).collect();
            hide(&excerpt[part], &ranges)
        };
        let is_cut = (shown.start > line.start, shown.end < line.end);
        let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
        let before = ellipsis(is_cut.0).to_owned() + &show(shown.start..token.start);
        let marked = show(token.clone());
        let text = [&before, &marked, &show(token.end..shown.end), ellipsis(is_cut.1)].concat();
        MaskedSnippet { text, token: before.len()..before.len() + marked.len() }
    }
}

impl fmt::Debug for Snippet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.masked().fmt(f)
    }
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

pub(crate) fn around(text: &str, range: &Range<usize>, reach: usize) -> Range<usize> {
    text.floor_char_boundary(range.start.saturating_sub(reach))
        ..text.floor_char_boundary(range.end + reach)
}

fn to_whole_strings(text: &str, range: Range<usize>) -> Range<usize> {
    let limit = around(text, &range, LONGEST_STRING);
    let is_end = |byte: u8| matches!(byte, b'"' | b'\n');
    let before = text[limit.start..range.start].bytes().rposition(is_end);
    let after = text[range.end..limit.end].bytes().position(is_end);
    limit.start + before.unwrap_or(0)..after.map_or(limit.end, |at| range.end + at + 1)
}
