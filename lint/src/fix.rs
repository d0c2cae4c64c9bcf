//! Fixes, and how they are applied to a text.

use crate::edit::Edit;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    Safe,
    /// Loses data.
    Unsafe,
}

#[derive(Debug, Clone)]
pub struct Fix {
    pub safety: Safety,
    /// What the fix does, such as "put it in quotes".
    pub title: &'static str,
    /// The changes to the file, or why they cannot be made exactly.
    pub edits: Result<Vec<Edit>, &'static str>,
}

/// A text with its fixes applied.
#[derive(Debug)]
pub struct Fixed {
    pub text: String,
    pub fixes: usize,
}

/// Fixes that overlap wait for the next round, and one fix may uncover another.
const MAX_ROUNDS: usize = 10;

/// Applies the fixes that `find` returns for the text, until it returns no more.
pub(crate) fn apply_all(text: &str, find: impl Fn(&str) -> Vec<Vec<Edit>>) -> Fixed {
    let (mark, body) = text.split_at(if text.starts_with('\u{feff}') { 3 } else { 0 });
    let mut fixed = Fixed { text: body.to_owned(), fixes: 0 };
    for _ in 0..MAX_ROUNDS {
        let fixes = find(&fixed.text);
        if fixes.is_empty() {
            break;
        }
        let round = apply(&fixed.text, fixes);
        fixed = Fixed { text: round.text, fixes: fixed.fixes + round.fixes };
    }
    fixed.text.insert_str(0, mark);
    fixed
}

/// Applies each fix whole, or not at all if it reaches into an earlier one.
fn apply(text: &str, mut fixes: Vec<Vec<Edit>>) -> Fixed {
    for edits in &mut fixes {
        edits.sort_by_key(|edit| edit.range.start);
    }
    fixes.sort_by_key(|edits| edits.first().map(|edit| edit.range.start));
    let mut fixed = Fixed { text: String::with_capacity(text.len()), fixes: 0 };
    let mut copied = 0;
    for edits in fixes {
        if edits.first().is_none_or(|first| first.range.start < copied) {
            continue;
        }
        for edit in edits {
            fixed.text.push_str(&text[copied..edit.range.start]);
            fixed.text.push_str(&edit.text);
            copied = edit.range.end;
        }
        fixed.fixes += 1;
    }
    fixed.text.push_str(&text[copied..]);
    fixed
}
