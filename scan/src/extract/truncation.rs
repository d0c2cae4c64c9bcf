//! Signs that a logger has shortened a text.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

const ELLIPSES: [&str; 2] = ["...", "…"];
/// A logger that drops the middle of a message keeps at least this many bytes at each end.
const MIN_KEPT: usize = 128;

/// Whether `text` has an ellipsis or a word that stands for a cut. Complete text may have these too, so this can only
/// explain a problem that was found in some other way.
pub fn hints_at_cut(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ["...", "…", "truncated", "omitted", "redacted"].iter().any(|hint| text.contains(hint))
}

/// Whether `text` has a marker such as `...[12 chars truncated]` or `… (truncated)`.
pub(crate) fn has_marker(text: &str) -> bool {
    markers(text).next().is_some()
}

/// Whether a logger has dropped the middle of a message that still parses, so that its two ends do not belong
/// together. Such a marker stands near the middle, with an ellipsis on each side and no spacing around it. Any other
/// marker is part of the payload, or has shortened just one string.
#[inline]
pub(crate) fn is_spliced(message: &str) -> bool {
    message.len() > 2 * MIN_KEPT
        && markers(message).any(|marker| {
            let (before, after) = (&message[..marker.start], &message[marker.end..]);
            let after = after.trim_start_matches([']', ')', '>']).trim_start();
            let Some(after) = ELLIPSES.iter().find_map(|dots| after.strip_prefix(dots)) else {
                return false;
            };
            let is_set_off = before.ends_with("\\n") && after.starts_with("\\n");
            let (shorter, longer) = (before.len().min(after.len()), before.len().max(after.len()));
            !is_set_off && shorter >= MIN_KEPT && longer <= 4 * shorter
        })
}

/// The range of each marker, from its leading ellipsis through the word `truncated`.
fn markers(text: &str) -> impl Iterator<Item = Range<usize>> {
    static TRUNCATED: LazyLock<Finder> = LazyLock::new(|| Finder::new("truncated"));
    TRUNCATED.find_iter(text.as_bytes()).filter_map(|at| {
        let from = text.ceil_char_boundary(at.saturating_sub(32));
        let before = &text[from..at];
        let kept = before.rsplit_once(['[', '(', '<']).map_or(before, |(kept, _)| kept).trim_end();
        let kept = ELLIPSES.iter().find_map(|dots| kept.strip_suffix(dots))?;
        Some(from + kept.len()..at + "truncated".len())
    })
}
