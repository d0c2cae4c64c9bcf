//! Rewrites a schema's regular expression so that JavaScript, Python, Go and Rust read it alike.
//!
//! Every class is spelled out. `$` is always the end of the text and `\b` is always the ASCII word
//! boundary, and they appear in no other role, so that a runtime can replace them.

use regex_syntax::hir::{Class, Hir, HirKind, Look};
use serde_json::{Value, json};

/// Go refuses a repetition, or a nest of them, that counts further.
const MOST_REPEATS: u32 = 1000;

/// A schema that accepts the strings that match `source`, if there is a portable one.
///
/// Go and Rust have no lookarounds. Those that directly follow a leading `^`, as in zod's pattern
/// for email addresses, become patterns of their own.
pub(super) fn as_schema(source: &str) -> Option<Value> {
    if let Some(pattern) = portable(source) {
        return Some(json!({"pattern": pattern}));
    }
    let mut rest = source.strip_prefix('^')?;
    let mut parts = Vec::new();
    while let Some(inside) = rest.strip_prefix("(?=").or(rest.strip_prefix("(?!")) {
        let (test, after) = inside.split_at(find_unnested(inside, ')')?);
        let test = portable(&format!("^(?:{test})"))?;
        parts.push(match rest.starts_with("(?=") {
            true => json!({"pattern": test}),
            false => json!({"not": {"type": "string", "pattern": test}}),
        });
        rest = &after[1..];
    }
    if rest.starts_with(['*', '+', '?', '{']) || find_unnested(rest, '|').is_some() {
        return None;
    }
    parts.push(json!({"pattern": portable(&format!("^{rest}"))?}));
    Some(json!({"allOf": parts}))
}

/// The first `wanted` that is in no group or class, and is not escaped.
fn find_unnested(source: &str, wanted: char) -> Option<usize> {
    let (mut depth, mut in_class) = (0_usize, false);
    let mut characters = source.char_indices();
    while let Some((at, c)) = characters.next() {
        match c {
            '\\' => drop(characters.next()),
            '[' | ']' => in_class = c == '[',
            _ if in_class => {}
            _ if c == wanted && depth == 0 => return Some(at),
            '(' => depth += 1,
            ')' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

pub(super) fn portable(source: &str) -> Option<String> {
    let translated = jsonschema_regex::to_standard_regex(source).ok()?;
    spell(&regex_syntax::parse(&translated).ok()?, MOST_REPEATS)
}

fn spell(hir: &Hir, repeats_left: u32) -> Option<String> {
    let all =
        |parts: &[Hir]| parts.iter().map(|it| spell(it, repeats_left)).collect::<Option<Vec<_>>>();
    Some(match hir.kind() {
        HirKind::Empty => String::new(),
        HirKind::Literal(bytes) => {
            str::from_utf8(&bytes.0).ok()?.chars().map(|c| character(c, "^.*+?()[]{}|")).collect()
        }
        HirKind::Class(Class::Unicode(class)) => {
            let is_negated = class.ranges().last().is_none_or(|range| range.end() == char::MAX);
            let mut class = class.clone();
            if is_negated {
                class.negate();
            }
            let ranges = class.iter().map(|range| {
                let [start, end] = [range.start(), range.end()].map(|c| character(c, "^[]-"));
                if start == end { start } else { format!("{start}-{end}") }
            });
            match (is_negated, ranges.collect::<String>()) {
                (true, none) if none.is_empty() => r"[\s\S]".to_owned(),
                (true, ranges) => format!("[^{ranges}]"),
                (false, ranges) => format!("[{ranges}]"),
            }
        }
        HirKind::Class(class) => class.is_empty().then(|| r"[^\s\S]".to_owned())?,
        HirKind::Look(Look::Start) => "^".to_owned(),
        HirKind::Look(Look::End) => "$".to_owned(),
        HirKind::Look(Look::WordAscii) => r"\b".to_owned(),
        HirKind::Look(_) => return None,
        HirKind::Capture(group) => spell(&group.sub, repeats_left)?,
        HirKind::Concat(parts) => all(parts)?.concat(),
        HirKind::Alternation(parts) => format!("(?:{})", all(parts)?.join("|")),
        HirKind::Repetition(it) => {
            let count = it.max.unwrap_or(it.min).max(1);
            let inner = spell(&it.sub, Some(repeats_left / count).filter(|left| *left > 0)?)?;
            let is_atom = inner.chars().count() == 1 && !matches!(&*inner, "^" | "$")
                || matches!(it.sub.kind(), HirKind::Class(_) | HirKind::Alternation(_));
            let quantifier = match (it.min, it.max) {
                (0, Some(1)) => "?".to_owned(),
                (0, None) => "*".to_owned(),
                (1, None) => "+".to_owned(),
                (min, None) => format!("{{{min},}}"),
                (min, Some(max)) if min == max => format!("{{{min}}}"),
                (min, Some(max)) => format!("{{{min},{max}}}"),
            };
            if is_atom { inner + &quantifier } else { format!("(?:{inner}){quantifier}") }
        }
    })
}

fn character(c: char, special: &str) -> String {
    match c {
        // In a class, Rust and Python take a doubled `&`, `~` or `|` for an operator.
        '&' | '~' | '|' | '$' | '\\' | ..='\x1f' | '\x7f' => format!("\\x{:02x}", u32::from(c)),
        _ if special.contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_and_anchors_mean_what_they_do_in_javascript() {
        for (source, expected) in [
            (r"^[a-z]+\d{2,}$", "^[a-z]+[0-9]{2,}$"),
            (r"(?<word>ab)*\b\$\\b", r"(?:ab)*\b\x24\x5cb"),
            (r"[^-\]]\.", r"[^\-\]]\."),
            (r"a|bc", "(?:a|bc)"),
        ] {
            assert_eq!(portable(source).as_deref(), Some(expected));
        }
    }

    #[test]
    fn leading_lookaheads_become_patterns_of_their_own() {
        let parts = json!([{"not": {"type": "string", "pattern": r"^\)"}}, {"pattern": "^a"}, {"pattern": "^b*$"}]);
        assert_eq!(as_schema("^(?![)])(?=a)b*$"), Some(json!({"allOf": parts})));
    }

    #[test]
    fn what_some_engine_lacks_is_refused() {
        for source in ["a(?=b)", "^(?=a)b|c", "(?<!a)b", r"(a)\1", "a{1001}", "(?:a{40}b){40}"] {
            assert_eq!(as_schema(source), None, "{source}");
        }
    }
}
