//! Shows a change to a file as a unified diff.

use anstyle::Style;
use similar::{ChangeTag, TextDiff};

use crate::terminal::{ACCENT, ADDED, BOLD, REMOVED, paint, safe};

/// `git apply` takes the result, unless a line of it had to be masked or escaped.
pub fn unified(name: &str, old: &str, new: &str, mask: impl Fn(&str) -> String) -> String {
    let name = safe(name);
    let mut text = String::new();
    for header in ["--- a", "+++ b"] {
        text += &format!("{}\n", paint(BOLD, format_args!("{header}/{name}")));
    }
    for hunk in TextDiff::from_lines(old, new).unified_diff().context_radius(1).iter_hunks() {
        text += &format!("{}\n", paint(ACCENT, hunk.header()));
        for change in hunk.iter_changes() {
            let style = match change.tag() {
                ChangeTag::Equal => Style::new(),
                ChangeTag::Delete => REMOVED,
                ChangeTag::Insert => ADDED,
            };
            let line = change.value().trim_end_matches(['\r', '\n']);
            let end = match &change.value()[line.len()..] {
                "" => "\n\\ No newline at end of file\n",
                "\r\n" => "\r\n",
                _ => "\n",
            };
            let shown = format!("{}{}", change.tag(), safe(&mask(line)));
            text += &format!("{}{end}", paint(style, shown));
        }
    }
    text
}
