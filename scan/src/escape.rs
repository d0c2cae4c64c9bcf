//! Backslash escapes: JSON's, and those that Python, Go, Rust and web servers add when they log a string.

use memchr::memchr;
use wide::u8x16;

pub(crate) fn unescape(mut spelled: &str) -> String {
    let mut text = String::with_capacity(spelled.len());
    while let Some(at) = memchr(b'\\', spelled.as_bytes()) {
        let (character, length) = decode(&spelled.as_bytes()[at..]);
        text.push_str(&spelled[..at]);
        text.push(character);
        spelled = &spelled[at + length..];
    }
    text + spelled
}

/// The character that the escape at the start of `bytes` stands for, and the escape's length.
/// A backslash that starts no escape stands for itself.
#[inline]
pub(crate) fn decode(bytes: &[u8]) -> (char, usize) {
    let character = match bytes.get(1) {
        Some(&itself @ (b'"' | b'\\' | b'/' | b'\'' | b'`')) => itself.into(),
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(b'b') => '\u{8}',
        Some(b'f') => '\u{c}',
        _ => return numeric(bytes).unwrap_or(('\\', 1)),
    };
    (character, 2)
}

/// The character that a backslash before `byte` stands for, if that is one of the escapes that are most common.
#[inline(always)]
pub(crate) fn simple(byte: u8) -> Option<u8> {
    const TABLE: [u8; 256] = {
        let mut table = [0; 256];
        (table[b'"' as usize], table[b'\\' as usize]) = (b'"', b'\\');
        (table[b'n' as usize], table[b'r' as usize], table[b't' as usize]) = (b'\n', b'\r', b'\t');
        table
    };
    Some(TABLE[usize::from(byte)]).filter(|&it| it != 0)
}

/// Some bytes of a string. Its masks have a bit for each byte.
#[derive(Clone, Copy)]
pub(crate) struct Block([u8x16; 2]);

impl Block {
    pub const LENGTH: usize = 32;

    /// The bytes from `at` on, with NULs past the end.
    #[inline(always)]
    pub fn at(bytes: &[u8], at: usize) -> Self {
        #[cold]
        fn padded(rest: &[u8]) -> [u8; Block::LENGTH] {
            let mut block = [0; Block::LENGTH];
            block[..rest.len()].copy_from_slice(rest);
            block
        }
        let rest = &bytes[at..];
        let block = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
        let (halves, _) = block.as_chunks();
        Self([u8x16::from_array(halves[0]), u8x16::from_array(halves[1])])
    }

    #[inline(always)]
    fn mask(self, test: impl Fn(u8x16) -> u8x16) -> u32 {
        test(self.0[0]).to_bitmask() | test(self.0[1]).to_bitmask() << 16
    }

    #[inline(always)]
    pub fn any_of<const N: usize>(self, wanted: [u8; N]) -> u32 {
        let is = |half: u8x16, byte| half.simd_eq(u8x16::splat(byte));
        self.mask(|half| wanted.iter().fold(u8x16::splat(0), |found, &byte| found | is(half, byte)))
    }
}

/// Follows the escapes of a string from block to block.
#[derive(Default)]
pub(crate) struct Escapes {
    /// 1 if the latest block ends in the middle of an escape.
    carry: u32,
}

impl Escapes {
    /// Given the backslashes of the next block, returns those that start an escape, and the bytes that they escape.
    #[inline(always)]
    pub fn next(&mut self, backslashes: u32) -> (u32, u32) {
        const ODD: u32 = 0xaaaa_aaaa;
        let free = backslashes & !self.carry;
        // Every other backslash of a run starts an escape. The subtraction flips the runs that start on an odd bit.
        let starts = ((free << 1 | ODD).wrapping_sub(free) ^ ODD) & free;
        (starts, starts << 1 | std::mem::replace(&mut self.carry, starts >> 31))
    }
}

/// The next quote, control character or escape other than a [`simple`] one in a JSON string, or the end.
#[inline(always)]
pub(crate) fn skip_simple(bytes: &[u8], mut at: usize) -> usize {
    let mut escapes = Escapes::default();
    loop {
        let block = Block::at(bytes, at);
        let (backslashes, quotes) = (block.any_of(*b"\\"), block.any_of(*b"\""));
        let (_, escaped) = escapes.next(backslashes);
        let controls = block.mask(|half| half.min(u8x16::splat(0x1f)).simd_eq(half));
        let others = escaped & !(backslashes | quotes | block.any_of(*b"nrt"));
        let stops = controls | others | quotes & !escaped;
        if stops != 0 {
            let first = stops.trailing_zeros();
            return at + first as usize - (others >> first & 1) as usize;
        }
        at += Block::LENGTH;
    }
}

/// Whether `bytes` starts with the escape for either half of a surrogate pair.
#[inline]
pub(crate) fn is_surrogate(bytes: &[u8]) -> bool {
    matches!(bytes, [_, b'u', b'd' | b'D', b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F', ..])
}

fn numeric(bytes: &[u8]) -> Option<(char, usize)> {
    let (code, length) = match bytes {
        [_, b'u', b'{', digits @ ..] => {
            let count = digits.iter().take(7).position(|&byte| byte == b'}')?;
            (hex(digits, count)?, count + 4)
        }
        [_, b'u', digits @ ..] => match (hex(digits, 4)?, prefixed_hex(&digits[4..], b"\\u", 4)) {
            (high @ 0xd800..0xdc00, Some(low @ 0xdc00..0xe000)) => {
                (0x10000 + ((high & 0x3ff) << 10 | low & 0x3ff), 12)
            }
            (code, _) => (code, 6),
        },
        [_, b'U', digits @ ..] => (hex(digits, 8)?, 10),
        [_, b'x', ..] => return hex_bytes(bytes),
        _ => return None,
    };
    Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), length))
}

/// `\xc3\xa9` is one character in UTF-8; a lone `\xe9` is a code point.
fn hex_bytes(bytes: &[u8]) -> Option<(char, usize)> {
    let encoded: Vec<u8> = bytes
        .chunks(4)
        .take(4)
        .map_while(|one| Some(prefixed_hex(one, b"\\x", 2)? as u8))
        .collect();
    Some(match encoded.utf8_chunks().next()?.valid().chars().next() {
        Some(character) => (character, character.len_utf8() * 4),
        None => (encoded[0].into(), 4),
    })
}

fn prefixed_hex(bytes: &[u8], prefix: &[u8], count: usize) -> Option<u32> {
    hex(bytes.strip_prefix(prefix)?, count)
}

fn hex(digits: &[u8], count: usize) -> Option<u32> {
    digits
        .get(..count)?
        .iter()
        .try_fold(0, |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?))
}

pub(crate) const ESC: u8 = 0x1b;

/// The end of the terminal's control sequence that starts with the [`ESC`] at `at`.
pub(crate) fn colour_end(bytes: &[u8], at: usize) -> usize {
    let Some(rest) = bytes[at + 1..].strip_prefix(b"[") else { return at + 1 };
    let parameters = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'?')).count();
    at + 2 + parameters + usize::from(rest.get(parameters).is_some_and(u8::is_ascii_alphabetic))
}
