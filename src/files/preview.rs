//! Shows a change to a file as a unified diff.

use std::ops::Range;

use anstyle::Style;
use similar::{ChangeTag, TextDiff};

use crate::terminal::{ACCENT, ADDED, BOLD, REMOVED, paint, safe};

/// A secret's label may stand on another line, up to this many bytes away.
const LABEL_REACH: usize = 2048;

/// `git apply` takes the result, unless a line of it had to be masked or escaped. `mask` gets
/// several lines at once, and must keep their line breaks.
pub fn unified(name: &str, old: &str, new: &str, mask: impl Fn(&str) -> String) -> String {
    let name = safe(name);
    let mut text = String::new();
    for header in ["--- a", "+++ b"] {
        text += &format!("{}\n", paint(BOLD, format_args!("{header}/{name}")));
    }
    let lines = |text| str::split_inclusive(text, '\n').collect::<Vec<_>>();
    let (old, new) = (lines(old), lines(new));
    for hunk in TextDiff::from_slices(&old, &new).unified_diff().context_radius(1).iter_hunks() {
        let [first, last] = [hunk.ops()[0], hunk.ops()[hunk.ops().len() - 1]];
        let mut old = masked(&old, first.old_range().start..last.old_range().end, &mask);
        let mut new = masked(&new, first.new_range().start..last.new_range().end, &mask);
        text += &format!("{}\n", paint(ACCENT, hunk.header()));
        for change in hunk.iter_changes() {
            let (style, shown) = match change.tag() {
                ChangeTag::Equal => (Style::new(), old.next().and(new.next())),
                ChangeTag::Delete => (REMOVED, old.next()),
                ChangeTag::Insert => (ADDED, new.next()),
            };
            let shown = shown.unwrap_or_default();
            let line = shown.trim_end_matches(['\r', '\n']);
            let end = match &shown[line.len()..] {
                "" => "\n\\ No newline at end of file\n",
                "\r\n" => "\r\n",
                _ => "\n",
            };
            let shown = format!("{}{}", change.tag(), safe(line));
            text += &format!("{}{end}", paint(style, shown));
        }
    }
    text
}

/// The lines in `range`, masked together with the short lines around them.
fn masked(
    lines: &[&str],
    range: Range<usize>,
    mask: impl Fn(&str) -> String,
) -> impl Iterator<Item = String> {
    let before = within_reach(lines[..range.start].iter().rev());
    let after = within_reach(lines[range.end..].iter());
    let masked = mask(&lines[range.start - before..range.end + after].concat());
    let shown = masked.split_inclusive('\n').skip(before).take(range.len());
    shown.map(str::to_owned).collect::<Vec<_>>().into_iter()
}

fn within_reach<'t>(lines: impl Iterator<Item = &'t &'t str>) -> usize {
    let mut distance = 0;
    let is_near = |line: &&&str| {
        distance += line.len();
        distance <= LABEL_REACH
    };
    lines.take_while(is_near).count()
}
