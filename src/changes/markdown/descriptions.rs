//! Changed descriptions, as word diffs.

use std::collections::BTreeMap;
use std::io::{self, Write};

use mcplumb_diff::Description;

use crate::changes::words::{self, Run};
use crate::markdown::{code, inline, prose};
use crate::terminal::counted;

/// GitHub refuses a comment of more than 65,536 characters, and the changes matter more.
const MAX_BYTES: usize = 24_000;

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

pub fn word_diff(old: &str, new: &str) -> String {
    words::word_diff(old, new, |run, words| match run {
        Run::Kept => prose(words),
        Run::Removed => format!("<del>{}</del>", prose(words)),
        Run::Added => format!("<ins>{}</ins>", prose(words)),
    })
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
