//! The piece of a line that a finding shows.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use mcplumb_secrets::Detector;
use mcplumb_secrets::ranges::{hide, merged, within};

/// The token's line or, if that is long, a window of it.
///
/// Masking is most of the cost of a finding, and a report shows few snippets or none. So the text
/// stays private, and is masked when it is read.
#[derive(Clone)]
pub struct Snippet {
    /// The text to search for secrets. The ranges below are in it.
    pub(crate) searched: String,
    pub(crate) shown: Range<usize>,
    pub(crate) token: Range<usize>,
    /// The secrets that are known from the rest of the message.
    pub(crate) known: Vec<Range<usize>>,
    /// Whether the line goes on before what is shown, and after it.
    pub(crate) is_cut: (bool, bool),
    pub(crate) detector: Arc<Detector>,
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
        let Self { searched, shown, token, known, is_cut, detector } = self;
        let hidden = merged([&detector.sensitive(searched)[..], known].concat());
        let show = |part: Range<usize>| {
            let ranges: Vec<_> = within(&hidden, part.clone()).collect();
            hide(&searched[part], &ranges)
        };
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
