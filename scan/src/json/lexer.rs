//! Where each kind of token ends.

use memchr::{memchr, memmem};
use wide::u8x16;

use super::error::{ErrorKind, SyntaxError};
use crate::escape;

/// A position and what is wrong there.
pub(super) type Failure = (usize, ErrorKind);

/// Bounds on looking ahead, so that a text full of openings that never close is still read in linear time.
const MAX_COMMENT: usize = 16 << 10;
pub(crate) const MAX_PLACEHOLDER: usize = 200;

const ELLIPSES: [&str; 2] = ["...", "…"];

/// The byte at `at`, or NUL past the end, which no rule accepts.
#[inline(always)]
pub(super) fn byte(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or(0)
}

/// Which escapes a string has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Escapes {
    Ordinary,
    LoneSurrogate,
}

/// The end of the string that opens at `start`, or else its first escape or invalid byte.
#[inline(always)]
pub(super) fn plain_string_end(bytes: &[u8], start: usize) -> Result<usize, usize> {
    let at = find(bytes, start + 1, |block| specials(block).to_bitmask(), is_special);
    if byte(bytes, at) == b'"' { Ok(at + 1) } else { Err(at) }
}

/// The end of a string, given the first byte that keeps it from being plain.
#[inline(never)]
pub(super) fn escaped_string_end(bytes: &[u8], mut at: usize) -> Result<(usize, Escapes), Failure> {
    let mut escapes = Escapes::Ordinary;
    loop {
        at = match byte(bytes, at) {
            b'"' => return Ok((at + 1, escapes)),
            b'\\' if escape::is_surrogate(&bytes[at..]) => {
                let end = escape_end(bytes, at)?.max(at + escape::decode(&bytes[at..]).1);
                if end - at == 6 {
                    escapes = Escapes::LoneSurrogate;
                }
                escape::skip_simple(bytes, end)
            }
            // JSON in a string is full of escapes, so most are passed without stopping.
            b'\\' => escape::skip_simple(bytes, escape_end(bytes, at)?),
            b'\n' | b'\r' => return Err((at, ErrorKind::LineBreakInString)),
            _ => return Err((at, ErrorKind::ControlInString)),
        };
    }
}

fn is_special(byte: u8) -> bool {
    matches!(byte, b'"' | b'\\' | ..0x20)
}

#[inline(always)]
fn specials(block: u8x16) -> u8x16 {
    is(block, b'"') | is(block, b'\\') | block.min(u8x16::splat(0x1f)).simd_eq(block)
}

/// The next of a few bytes, or the end. Being inlined, this beats `memchr` when they are close by.
#[inline(always)]
pub(crate) fn find_any<const N: usize>(bytes: &[u8], at: usize, wanted: [u8; N]) -> usize {
    let in_block = |block| {
        wanted.iter().fold(u8x16::splat(0), |found, &byte| found | is(block, byte)).to_bitmask()
    };
    find(bytes, at, in_block, |byte| wanted.contains(&byte))
}

/// The next byte that a JSON string would have to escape, or of a few others, or the end.
#[inline(always)]
pub(crate) fn find_special<const N: usize>(bytes: &[u8], at: usize, others: [u8; N]) -> usize {
    let in_block = |block| {
        others.iter().fold(specials(block), |found, &byte| found | is(block, byte)).to_bitmask()
    };
    find(bytes, at, in_block, |byte| is_special(byte) || others.contains(&byte))
}

#[inline(always)]
fn is(block: u8x16, byte: u8) -> u8x16 {
    block.simd_eq(u8x16::splat(byte))
}

/// The first byte from `at` on that a test picks: sixteen at a time, one bit for each, and the last few alone.
#[inline(always)]
fn find(
    bytes: &[u8],
    mut at: usize,
    in_block: impl Fn(u8x16) -> u32,
    alone: impl Fn(u8) -> bool,
) -> usize {
    while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let found = in_block(u8x16::from_array(*block));
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += 16;
    }
    while bytes.get(at).is_some_and(|&byte| !alone(byte)) {
        at += 1;
    }
    at
}

#[inline(always)]
fn escape_end(bytes: &[u8], at: usize) -> Result<usize, Failure> {
    let bad = match byte(bytes, at + 1) {
        b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => return Ok(at + 2),
        b'u' => match (at + 2..at + 6).find(|&digit| !byte(bytes, digit).is_ascii_hexdigit()) {
            Some(bad) => bad,
            None => return Ok(at + 6),
        },
        _ => at + 1,
    };
    Err(match bytes.get(bad) {
        None => (bad, ErrorKind::End),
        Some(b'\n' | b'\r') => (bad, ErrorKind::LineBreakInString),
        Some(_) => (at, ErrorKind::Escape),
    })
}

#[inline(always)]
pub(super) fn number_end(bytes: &[u8], start: usize) -> Result<usize, Failure> {
    let digits = |from: usize| {
        let mut at = from;
        while byte(bytes, at).is_ascii_digit() {
            at += 1;
        }
        if at > from {
            Ok(at)
        } else {
            Err((if at < bytes.len() { start } else { at }, ErrorKind::Number))
        }
    };
    let first = start + usize::from(byte(bytes, start) == b'-');
    let mut at = digits(first)?;
    if byte(bytes, first) == b'0' && at > first + 1 {
        return Err((start, ErrorKind::Number));
    }
    if byte(bytes, at) == b'.' && byte(bytes, at + 1) != b'.' {
        at = digits(at + 1)?;
    }
    if byte(bytes, at) | 0x20 == b'e' {
        at = digits(at + 1 + usize::from(matches!(byte(bytes, at + 1), b'+' | b'-')))?;
    }
    Ok(at)
}

pub(crate) fn is_number(text: &str) -> bool {
    number_end(text.as_bytes(), 0) == Ok(text.len())
}

#[inline(always)]
pub(super) fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while matches!(byte(bytes, at), b' ' | b'\n' | b'\r' | b'\t') {
        at += 1;
    }
    at
}

/// What a run of white space and comments held.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trivia {
    Space,
    Comment,
    /// A comment that stands for something left out.
    Elision,
}

pub(super) fn skip_trivia(bytes: &[u8], mut at: usize) -> (usize, Trivia) {
    let mut found = Trivia::Space;
    loop {
        at = skip_space(bytes, at);
        let rest = &bytes[at..bytes.len().min(at + MAX_COMMENT)];
        let length = match rest {
            [b'/', b'/', ..] | [b'#', b' ', ..] => memchr(b'\n', rest),
            [b'/', b'*', body @ ..] => memmem::find(body, b"*/").map(|end| end + 4),
            _ => return (at, found),
        };
        let Some(length) = length.or((rest.len() < MAX_COMMENT).then_some(rest.len())) else {
            return (at, found);
        };
        let comment = String::from_utf8_lossy(&rest[..length]).to_lowercase();
        let signs = ["omitted", "other fields", "more fields", "rest of"];
        let elides = ELLIPSES.iter().chain(&signs).any(|sign| comment.contains(sign));
        found = found.max(if elides { Trivia::Elision } else { Trivia::Comment });
        at += length;
    }
}

pub(super) fn ellipsis_end(bytes: &[u8], at: usize) -> Option<usize> {
    ELLIPSES
        .iter()
        .find(|dots| bytes[at..].starts_with(dots.as_bytes()))
        .map(|dots| at + dots.len())
}

/// Whether the `{` at `at` opens an object, and not a placeholder such as `{{id}}` or, inside a value, `{id}`.
pub(super) fn opens_object(bytes: &[u8], at: usize, depth: usize) -> bool {
    match byte(bytes, at + 1) {
        b'{' => false,
        b'A'..=b'Z' | b'a'..=b'z' => depth == 0 || byte(bytes, word_end(bytes, at + 1)) != b'}',
        _ => true,
    }
}

pub(super) fn placeholder_end(bytes: &[u8], at: usize) -> Option<usize> {
    let rest = &bytes[at..bytes.len().min(at + MAX_PLACEHOLDER)];
    let line = &rest[..memchr(b'\n', rest).unwrap_or(rest.len())];
    let through = |close: &[u8]| memmem::find(line, close).map(|end| at + end + close.len());
    match line {
        [b'{', b'{', b'{', ..] => through(b"}}}"),
        [b'{', b'{', ..] | [b'$', b'{', b'{', ..] => through(b"}}"),
        [b'$', b'{', ..] | [b'{', ..] => through(b"}"),
        [b'$', b'A'..=b'Z' | b'a'..=b'z', ..] => Some(word_end(bytes, at + 1)),
        [b'<', ..] | [b'A', b'n', b'y', b'<', ..] => through(b">"),
        _ => ellipsis_end(bytes, at),
    }
}

fn word_end(bytes: &[u8], at: usize) -> usize {
    let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-+.".contains(byte);
    at + bytes[at..].iter().take(MAX_PLACEHOLDER).take_while(in_word).count()
}

impl SyntaxError {
    /// An error on the token at `at`.
    pub(crate) fn new(text: &str, at: usize, kind: ErrorKind) -> Self {
        let start = text.floor_char_boundary(at);
        let kind = if start == text.len() { ErrorKind::End } else { kind };
        let end = text.ceil_char_boundary(token_end(text.as_bytes(), start));
        Self { span: start..end, kind }
    }
}

/// The end of whatever stands at `at`, to underline it in an error.
fn token_end(bytes: &[u8], at: usize) -> usize {
    match bytes.get(at) {
        None | Some(b'\n' | b'\r') => at,
        Some(b'"') => plain_string_end(bytes, at)
            .or_else(|escape| escaped_string_end(bytes, escape).map(|(end, _)| end))
            .unwrap_or(at + 1),
        Some(_) => word_end(bytes, at).max(at + 1),
    }
}
