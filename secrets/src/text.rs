//! Small questions about text that several searches ask.

use std::ops::Range;

use wide::u8x16;

/// How far back a label may stand, in bytes.
const LABEL_REACH: usize = 32;

/// How many bytes at the start of `text` pass `test`, which must treat all non-ASCII bytes alike.
pub(crate) fn leading(text: &str, test: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|byte| test(*byte)).count()
}

/// The maximal runs of bytes that pass `test`, which must treat all non-ASCII bytes alike.
pub(crate) fn runs(text: &str, test: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].bytes().position(&test)?;
        end = start + leading(&text[start..], &test);
        Some(start..end)
    })
}

/// Like [`runs`], but several times as fast in a long text if `test` has no branches.
#[inline(always)]
pub(crate) fn runs_in_blocks(
    text: &str,
    test: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    // `edges` has a bit for each byte of the block before `next` at which a run starts or ends.
    let (mut next, mut edges, mut carry) = (0, 0_u64, 0);
    let mut next_edge = move || {
        while edges == 0 {
            let rest = text.as_bytes().get(next..)?;
            let mut last = [0; 64];
            let block = rest.first_chunk().unwrap_or_else(|| {
                last[..rest.len()].copy_from_slice(rest);
                &last
            });
            let passed = block.as_chunks::<16>().0.iter().rev().fold(0, |bits, lane| {
                let lane = u8x16::from_array(lane.map(|byte| u8::from(test(byte)).wrapping_neg()));
                bits << 16 | u64::from(lane.to_bitmask())
            });
            let passed = if rest.len() < 64 { passed & ((1 << rest.len()) - 1) } else { passed };
            (next, edges, carry) = (next + 64, passed ^ (passed << 1 | carry), passed >> 63);
        }
        let at = next - 64 + edges.trailing_zeros() as usize;
        edges &= edges - 1;
        Some(at)
    };
    std::iter::from_fn(move || Some(next_edge()?..next_edge()?))
}

/// At most `most` bytes from the start of `text`.
pub(crate) fn head(text: &str, most: usize) -> &str {
    &text[..text.floor_char_boundary(most)]
}

/// At most `most` bytes from the end of `text`.
pub(crate) fn tail(text: &str, most: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(most))..]
}

/// Whether `word` is in `list`, whose words are separated by spaces. Case is ignored.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}

/// The last few words of `before`, nearest first.
pub(crate) fn labels(before: &str) -> impl Iterator<Item = &str> {
    let near = tail(before, LABEL_REACH);
    // The reach may have cut a word in two.
    let near = match near.len() < before.len() {
        true => near.trim_start_matches(char::is_alphabetic),
        false => near,
    };
    near.rsplit(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

/// Whether the number that follows `before` is said to be that of an order, a book or the like.
pub(crate) fn names_a_thing(before: &str) -> bool {
    const THINGS: &str = "order invoice receipt ticket case issue tracking shipment parcel isbn \
        ean upc gtin imei sku part item model serial batch lot build job run trace transaction \
        txn ref reference po version release room";
    let mut labels = labels(before).filter(|word| !is_among(word, "no nr number id"));
    labels.next().is_some_and(|word| is_among(word, THINGS))
}

/// Whether `range` is no mere piece of a longer word, number or path.
pub(crate) fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let joins = |near: Option<u8>, far: Option<u8>| match near {
        Some(b'-' | b'_') => far.is_some_and(|far| far.is_ascii_alphanumeric()),
        Some(b'.' | b'/') => far.is_some_and(|far| far.is_ascii_digit()),
        near => near.is_some_and(|near| near.is_ascii_alphanumeric()),
    };
    let (mut before, mut after) = (text[..range.start].bytes().rev(), text[range.end..].bytes());
    !joins(before.next(), before.next()) && !joins(after.next(), after.next())
}

/// Turns the Unicode spaces and dashes that stand between groups of digits into ASCII.
pub(crate) fn plain_separator(c: char) -> char {
    match c {
        '\u{a0}' | '\u{2009}' | '\u{202f}' => ' ',
        '\u{2010}'..='\u{2013}' => '-',
        _ => c,
    }
}

/// How often `text` moves between digits, small letters and capitals. A capital that starts a word
/// does not count. Random text switches at about every other character, and names hardly ever.
pub(crate) fn switches(text: &str) -> usize {
    let switch = |pair: &&[u8]| {
        let (a, b) = (pair[0], pair[1]);
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && (a.is_ascii_digit() != b.is_ascii_digit()
                || (a.is_ascii_lowercase() && b.is_ascii_uppercase()))
    };
    let ends_capitals = |three: &&[u8]| matches!(three, [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z']);
    let bytes = text.as_bytes();
    bytes.windows(2).filter(switch).count() + bytes.windows(3).filter(ends_capitals).count()
}

/// Whether `text` is words joined by punctuation, such as `my-app-tls-2024`. A long group of
/// digits is no word.
pub(crate) fn is_phrase(text: &str) -> bool {
    text.contains(['-', '_', '.', '/', ':'])
        && switches(text) * 8 < text.len()
        && runs(text, |byte| byte.is_ascii_digit()).all(|digits| digits.len() < 9)
}

/// Whether `text` shows where a secret would go, or has been blanked out.
pub(crate) fn is_placeholder(text: &str) -> bool {
    const STAND_INS: [&str; 9] =
        ["xxxxxx", "****", "••", "...", "…", "0000000000", "redacted", "placeholder", "changeme"];
    let lower = text.to_ascii_lowercase();
    // `<name>`, `$NAME` and the like, whose closing bracket may have been taken for punctuation.
    let is_variable = |name: &str| {
        let in_name = |byte: u8| byte.is_ascii_alphabetic() || b"_-. >}])%".contains(&byte);
        name.bytes().all(in_name) && switches(name) <= 1
    };
    ["${", "$(", "{{", "%(", "<%", "your"].iter().any(|start| lower.starts_with(start))
        || text.strip_prefix(['<', '{', '[', '(', '$', '%', ':']).is_some_and(is_variable)
        || lower.bytes().all(|byte| matches!(byte, b'x' | b'*' | b'#' | b'-' | b'_' | b'?'))
        || STAND_INS.iter().any(|stand_in| lower.contains(stand_in))
}

pub(crate) fn starts_with_date(number: &str) -> bool {
    let first = number.split(' ').next().unwrap_or_default();
    let is_year =
        |part: &str| part.len() == 4 && (part.starts_with("19") || part.starts_with("20"));
    let mut parts = first.split(['-', '/', '.']);
    match [parts.next(), parts.next(), parts.next()] {
        [Some(a), Some(month), Some(b)] => {
            month.len() <= 2 && ((is_year(a) && b.len() <= 2) || (a.len() <= 2 && is_year(b)))
        }
        [Some(from), Some(to), None] => is_year(from) && is_year(to),
        _ => false,
    }
}

/// Whether `value` looks random and is not a UUID.
pub(crate) fn is_random(value: &str) -> bool {
    let is_uuid = value.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    value.len() >= 16 && switches(value) * if has_digit { 6 } else { 4 } >= value.len() && !is_uuid
}

pub(crate) fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'+') | (byte == b'/') | (byte == b'=')
}

/// Whether `text` is a key, a name or a few short words, and so not a generated secret or a
/// sentence that might hold one.
pub fn is_plain(text: &str) -> bool {
    const LONGEST: usize = 48;
    const MOST_WORDS: usize = 4;
    let is_generated = |word: &str| {
        let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
        word.len() >= 8 && (has_digit || word.len() > 20 || switches(word) > 2)
    };
    let text = text.trim();
    text.len() <= LONGEST
        && text.split(' ').filter(|word| word.contains(char::is_alphabetic)).count() <= MOST_WORDS
        && !runs(text, |byte| byte.is_ascii_alphanumeric()).any(|word| is_generated(&text[word]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_the_same_in_blocks() {
        for (start, length) in (0..130).flat_map(|start| (0..130).map(move |it| (start, it))) {
            for after in ["", "é1 22"] {
                let text = " ".repeat(start) + &"7".repeat(length) + after;
                let test = |byte: u8| byte.is_ascii_digit();
                assert!(runs_in_blocks(&text, test).eq(runs(&text, test)), "{text:?}");
            }
        }
    }
}
