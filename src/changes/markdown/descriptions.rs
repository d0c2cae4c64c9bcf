//! Changed descriptions, as word diffs.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;

use mcplumb_diff::Description;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::markdown::{code, inline, prose};
use crate::terminal::counted;

/// Unchanged words to keep on each side of an edit.
const CONTEXT: usize = 6;
/// GitHub refuses a comment of more than 65,536 characters, and the changes matter more.
const MAX_BYTES: usize = 24_000;
/// Longer texts are shown as replaced whole, since comparing them takes quadratic time.
const MAX_WORDS: usize = 2_000;

pub fn write(out: &mut impl Write, descriptions: &[Description]) -> io::Result<()> {
    // A schema with its inheritance written out repeats one description in many places.
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for Description { place, old, new } in descriptions {
        places.entry((old, new)).or_default().push(&place.name);
    }
    let mut edits: Vec<_> = places.into_iter().collect();
    edits.sort_by_key(|(_, names)| names[0]);
    let (mut written, mut left_out) = (0, descriptions.len());
    for ((old, new), names) in edits {
        let others = match names.len() - 1 {
            0 => String::new(),
            count => format!(" and {}", counted(count, "other place")),
        };
        let line = format!("- {}{others}: {}", code(names[0]), word_diff(old, new));
        if written + line.len() <= MAX_BYTES {
            written += line.len();
            left_out -= names.len();
            writeln!(out, "{line}")?;
        }
    }
    if left_out > 0 {
        writeln!(out, "- {}", inline(&format!("{left_out} more are listed by `--format json`.")))?;
    }
    Ok(())
}

fn word_diff(old: &str, new: &str) -> String {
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
        parts.push(context(&old[position..removed.start], !parts.is_empty(), true));
        position = removed.end;
        for (tag, words) in [("del", &old[removed]), ("ins", &new[added])] {
            if !words.is_empty() {
                parts.push(format!("<{tag}>{}</{tag}>", prose(&words.join(" "))));
            }
        }
    }
    parts.push(context(&old[position..], true, false));
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}

/// The ranges of words that were replaced. Edits with one word between them read better as one.
fn edits(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut edits: Vec<(Range<_>, Range<_>)> = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, old, new) {
        match (operation.as_tag_tuple(), edits.last_mut()) {
            ((DiffTag::Equal, ..), _) => {}
            ((_, removed, added), Some(last)) if removed.start - last.0.end <= 1 => {
                (last.0.end, last.1.end) = (removed.end, added.end);
            }
            ((_, removed, added), _) => edits.push((removed, added)),
        }
    }
    edits
}

/// Unchanged words, shortened to those next to an edit.
fn context(words: &[&str], follows_edit: bool, precedes_edit: bool) -> String {
    let [head, tail] = [follows_edit, precedes_edit].map(|is_kept| usize::from(is_kept) * CONTEXT);
    if words.len() <= head + tail + 1 {
        return prose(&words.join(" "));
    }
    prose(&[&words[..head], &["…"], &words[words.len() - tail..]].concat().join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_are_marked_and_distant_words_are_left_out() {
        let old = "1 2 3 4 5 6 7 8 9 servers MAY omit it and 1 2 3 4 5 6 7 8";
        let new = "1 2 3 4 5 6 7 8 9 servers MUST omit <this> and 1 2 3 4 5 6 7 8";
        let expected = r"… 5 6 7 8 9 servers <del>MAY omit it</del> <ins>MUST omit \<this\></ins> and 1 2 3 4 5 …";
        assert_eq!(word_diff(old, new), expected);
        assert_eq!(word_diff("", "New."), "<ins>New.</ins>");
        assert_eq!(word_diff("a\nb", "a b"), "only whitespace changed");
    }
}
