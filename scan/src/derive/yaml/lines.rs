//! What the start of a line says about the structure of YAML.

use crate::json::{find_any, find_special};

/// YAML allows no longer key without a `?` before it.
const MAX_KEY: usize = 1024;

/// The byte at `at`. The end of the text counts as the end of a line.
#[inline(always)]
pub(super) fn byte(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or(b'\n')
}

#[inline(always)]
pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

#[inline(always)]
pub(crate) fn skip_spaces(bytes: &[u8], mut at: usize) -> usize {
    while let Some(&block) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let others = u64::from_le_bytes(block) ^ u64::from_le_bytes([b' '; 8]);
        if others != 0 {
            return at + others.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while byte(bytes, at) == b' ' {
        at += 1;
    }
    at
}

/// Whether `indicator`, such as the dash of a sequence's item, stands alone at `at`.
#[inline(always)]
pub(crate) fn is_indicator(bytes: &[u8], at: usize, indicator: u8) -> bool {
    byte(bytes, at) == indicator && is_space(byte(bytes, at + 1))
}

/// Whether the line at `start` begins or ends a document.
#[inline]
pub(crate) fn is_marker(bytes: &[u8], start: usize) -> bool {
    matches!(bytes[start..], [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..])
        && is_space(byte(bytes, start + 3))
}

/// Whether a line holds only the closing quote of a scalar. Old versions of libyaml do not indent it.
pub(crate) fn is_lone_quote(bytes: &[u8], at: usize) -> bool {
    byte(bytes, at) == b'\'' && matches!(byte(bytes, at + 1), b'\r' | b'\n')
}

/// The name of an anchor or an alias, given the text after its `&` or `*`.
pub(crate) fn anchor_name(rest: &str) -> &str {
    rest.split([' ', '\t', '\r', '\n', ',', '[', ']', '{', '}']).next().unwrap_or(rest)
}

/// Skips the anchor and the tag that a node may start with. Returns the anchor's name and the rest of the text.
pub(crate) fn skip_properties(mut node: &str) -> (Option<&str>, &str) {
    let mut anchor = None;
    loop {
        let length = match node.as_bytes() {
            [b'&', ..] => 1 + anchor.insert(anchor_name(&node[1..])).len(),
            [b'!', b'<', ..] => node.find('>').map_or(node.len(), |end| end + 1),
            [b'!', ..] => anchor_name(node).len(),
            [b'#', ..] => node.find('\n').unwrap_or(node.len()),
            [first, ..] if is_space(*first) => 1,
            _ => return (anchor, node),
        };
        node = &node[length..];
    }
}

/// The part of a plain scalar that is on one line.
pub(super) struct PlainLine {
    /// Its end, without trailing spaces.
    pub end: usize,
    /// What ends it: a control character, a colon, a comment or, in a flow collection, punctuation.
    pub stop: usize,
    /// It has a quote or a backslash.
    pub needs_escapes: bool,
}

#[inline(always)]
pub(super) fn plain_line(bytes: &[u8], start: usize, in_flow: bool) -> PlainLine {
    let (mut stop, mut needs_escapes) = (start, false);
    loop {
        stop = match in_flow {
            true => find_special(bytes, stop, *b":#,[]{}"),
            false => find_special(bytes, stop, *b":#"),
        };
        let next = byte(bytes, stop + 1);
        match byte(bytes, stop) {
            b'"' | b'\\' => needs_escapes = true,
            b':' if !(is_space(next) || in_flow && b",[]{}".contains(&next)) => {}
            b'#' if stop > start && bytes[stop - 1] != b' ' => {}
            _ => break,
        }
        stop += 1;
    }
    let mut end = stop;
    while end > start && bytes[end - 1] == b' ' {
        end -= 1;
    }
    PlainLine { end, stop, needs_escapes }
}

#[inline(always)]
pub(super) fn starts_plain(bytes: &[u8], at: usize) -> bool {
    match byte(bytes, at) {
        b'-' => !matches!(byte(bytes, at + 1), 0..=b' ' | b',' | b'[' | b']' | b'{' | b'}'),
        ..=b' ' | b'?' | b':' | b',' | b'[' | b']' | b'{' | b'}' | b'#' | b'&' | b'*' => false,
        b'!' | b'|' | b'>' | b'\'' | b'"' | b'%' | b'@' | b'`' => false,
        _ => true,
    }
}

/// A key that is a scalar on one line.
pub(crate) struct Key {
    pub colon: usize,
    /// Absent if the key is quoted.
    pub(super) plain: Option<PlainLine>,
}

/// The key that starts at `start`, if there is one.
#[inline(always)]
pub(crate) fn key(bytes: &[u8], start: usize, in_flow: bool) -> Option<Key> {
    let near = &bytes[..bytes.len().min(start + MAX_KEY)];
    let key = match byte(near, start) {
        b'"' | b'\'' => {
            let is_one_line = |&end: &usize| near[start..end].iter().all(|&byte| byte >= b' ');
            Key { colon: quoted_end(near, start).filter(is_one_line)?, plain: None }
        }
        _ if starts_plain(near, start) => {
            let line = plain_line(near, start, in_flow);
            Key { colon: line.stop, plain: Some(line) }
        }
        _ => return None,
    };
    let is_adjacent = in_flow && key.plain.is_none() && byte(bytes, key.colon) == b':';
    (is_adjacent || is_indicator(bytes, key.colon, b':')).then_some(key)
}

/// The end of the quoted scalar at `start`, if it is closed.
pub(super) fn quoted_end(bytes: &[u8], start: usize) -> Option<usize> {
    let (quote, mut at) = (*bytes.get(start)?, start + 1);
    loop {
        at = find_any(bytes, at, [quote, b'\\']);
        at += match (*bytes.get(at)?, byte(bytes, at + 1), quote) {
            (b'\\', _, b'"') | (b'\'', b'\'', _) => 2,
            (found, ..) if found == quote => return Some(at + 1),
            _ => 1,
        };
    }
}
