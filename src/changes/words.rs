//! Word diffs of descriptions.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// Unchanged words to keep on each side of an edit.
const CONTEXT: usize = 6;
/// Longer texts are shown as replaced whole, since comparing them takes quadratic time.
const MAX_WORDS: usize = 2_000;

#[derive(Clone, Copy)]
pub enum Run {
    Kept,
    Removed,
    Added,
}

/// The edited words with a few around them. `render` writes each run of words for the medium.
pub fn word_diff(old: &str, new: &str, render: impl Fn(Run, &str) -> String) -> String {
    let [old, new] = [old, new].map(|text| text.split_whitespace().collect::<Vec<_>>());
    if old == new {
        return "only whitespace changed".to_owned();
    }
    let edits = if old.len().max(new.len()) > MAX_WORDS {
        vec![(0..old.len(), 0..new.len())]
    } else {
        edits(&old, &new)
    };
    let (mut parts, mut position) = (Vec::new(), 0);
    for (removed, added) in edits {
        parts.push((Run::Kept, context(&old[position..removed.start], !parts.is_empty(), true)));
        position = removed.end;
        parts.extend([(Run::Removed, old[removed].join(" ")), (Run::Added, new[added].join(" "))]);
    }
    parts.push((Run::Kept, context(&old[position..], true, false)));
    parts.retain(|(_, words)| !words.is_empty());
    parts.iter().map(|(run, words)| render(*run, words)).collect::<Vec<_>>().join(" ")
}

/// As `git diff --word-diff` prints it.
pub fn marked(run: Run, words: &str) -> String {
    match run {
        Run::Kept => words.to_owned(),
        Run::Removed => format!("[-{words}-]"),
        Run::Added => format!("{{+{words}+}}"),
    }
}

/// The ranges of words that were replaced. Edits with one word between them read better as one.
fn edits(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut edits: Vec<(Range<_>, Range<_>)> = Vec::new();
    let mut words = InternedInput::default();
    words.update_before(old.iter().copied());
    words.update_after(new.iter().copied());
    for hunk in Diff::compute(Algorithm::MyersMinimal, &words).hunks() {
        let [removed, added] =
            [hunk.before, hunk.after].map(|it| it.start as usize..it.end as usize);
        match edits.last_mut() {
            Some(last) if removed.start - last.0.end <= 1 => {
                (last.0.end, last.1.end) = (removed.end, added.end);
            }
            _ => edits.push((removed, added)),
        }
    }
    edits
}

/// Unchanged words, shortened to those next to an edit.
fn context(words: &[&str], follows_edit: bool, precedes_edit: bool) -> String {
    let [head, tail] = [follows_edit, precedes_edit].map(|is_kept| usize::from(is_kept) * CONTEXT);
    if words.len() <= head + tail + 1 {
        return words.join(" ");
    }
    [&words[..head], &["…"], &words[words.len() - tail..]].concat().join(" ")
}
