//! Quick tests that rule out text and values that cannot hold a message.

use std::sync::LazyLock;

use memchr::memchr_iter;
use wide::u8x16;

use crate::derive::base64;
use crate::envelope;
use crate::json::{Json, Kind};

/// The keys that mark an HTTP exchange and an entry of a recording.
const WRAPPER_KEYS: [&str; 2] = ["request", "session"];

/// A set of the first two bytes of words. Bytes past ASCII share the bits of others.
struct Openings([u64; 256]);

impl Openings {
    fn new(pairs: impl Iterator<Item = [u8; 2]>) -> Self {
        let mut set = Self([0; 256]);
        for pair in pairs {
            let (index, bit) = Self::position(pair);
            set.0[index] |= 1 << bit;
        }
        set
    }

    #[inline(always)]
    fn position([first, second]: [u8; 2]) -> (usize, u8) {
        (usize::from(first << 1 | second >> 6 & 1), second & 63)
    }

    #[inline(always)]
    fn has(&self, word: &[u8]) -> bool {
        word.first_chunk()
            .map(|pair| Self::position(*pair))
            .is_some_and(|(index, bit)| self.0[index] >> bit & 1 == 1)
    }
}

/// How bodies in base64 start, and YAML's escapes, anchors and aliases.
static OTHER_OPENINGS: LazyLock<Openings> = LazyLock::new(|| {
    let names = (0..128).filter(|byte| !b" \t\r\n'\"".contains(byte));
    let signs = names.flat_map(|next| [[b'&', next], [b'*', next]]);
    Openings::new(base64::openings().chain(signs).chain((0..128).map(|next| [b'\\', next])))
});

pub(crate) struct Sieve<'a> {
    /// The keys that matter, or none if any may.
    keys: Vec<&'a str>,
    /// A bit for the length of each.
    lengths: u64,
    key_openings: Openings,
    other_openings: &'static Openings,
}

impl<'a> Sieve<'a> {
    pub fn new(bare_keys: Option<&[&'a str]>) -> Self {
        // An `id` alone makes no message.
        let own = envelope::KEYS.iter().filter(|key| **key != "id").chain(&WRAPPER_KEYS);
        let keys = bare_keys.map_or(Vec::new(), |keys| own.chain(keys).copied().collect());
        let lengths = keys.iter().fold(0, |lengths, key| lengths | 1 << (key.len() % 64));
        let pairs = keys.iter().filter_map(|key| key.as_bytes().first_chunk().copied());
        Self { key_openings: Openings::new(pairs), keys, lengths, other_openings: &OTHER_OPENINGS }
    }

    #[inline(always)]
    fn is_key(&self, word: &[u8]) -> bool {
        self.key_openings.has(word)
            && self.lengths >> (word.len() % 64) & 1 == 1
            && self
                .keys
                .iter()
                .any(|key| key.len() == word.len() && key.bytes().eq(word.iter().copied()))
    }

    /// Whether an object has a key that matters.
    #[inline]
    pub fn has_key(&self, object: Json<'_>) -> bool {
        self.keys.is_empty() || object.members().any(|(key, _)| self.is_key(&key.bytes()))
    }

    #[inline(always)]
    pub fn is_base64_body(&self, spelled: &str) -> bool {
        self.other_openings.has(spelled.as_bytes()) && base64::may_hold_message(spelled)
    }

    /// Whether `value` has a string that may hold a message, or an object with a key that matters that `is_wanted`.
    #[inline]
    pub fn is_worth_searching(
        &self,
        value: Json<'_>,
        is_wanted: impl Fn(Json<'_>) -> bool,
    ) -> bool {
        let mut objects = 0;
        for token in std::iter::once(value).chain(value.descendants()) {
            let is_clue = match token.kind() {
                Kind::Object => {
                    objects += 1;
                    self.has_key(token) && is_wanted(token)
                }
                Kind::String if !token.is_key() => self.is_base64_body(&token.raw()[1..]),
                _ => false,
            };
            if is_clue {
                return true;
            }
        }
        // Any brace that does not open an object is in a string.
        memchr_iter(b'{', value.raw().as_bytes()).nth(objects).is_some()
    }

    /// Whether `text` has a key that matters, a body in base64, or an escape or a YAML alias that may hide one.
    pub fn may_hold_message(&self, text: &str) -> bool {
        if self.keys.is_empty() {
            return true;
        }
        let bytes = text.as_bytes();
        let (blocks, rest) = bytes.as_chunks::<64>();
        let mut last = [b' '; 64];
        last[..rest.len()].copy_from_slice(rest);
        let mut follows_word = 0;
        for (index, block) in blocks.iter().chain([&last]).enumerate() {
            let (words, signs) = classify(block);
            let mut starts = words & !(words << 1 | follows_word) | signs;
            follows_word = words >> 63;
            while starts != 0 {
                let at = index * 64 + starts.trailing_zeros() as usize;
                starts &= starts - 1;
                if (self.key_openings.has(&bytes[at..]) | self.other_openings.has(&bytes[at..]))
                    && self.is_clue(&text[at..])
                {
                    return true;
                }
            }
        }
        false
    }

    fn is_clue(&self, rest: &str) -> bool {
        let in_key = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'_';
        let word = || &rest.as_bytes()[..rest.bytes().take(64).take_while(in_key).count()];
        rest.starts_with(['\\', '&', '*'])
            || self.key_openings.has(rest.as_bytes()) && self.is_key(word())
            || self.is_base64_body(rest)
    }
}

/// A bit for each byte that is part of a word, and one for each `\`, `&` and `*`.
#[inline(always)]
fn classify(block: &[u8; 64]) -> (u64, u64) {
    let (mut words, mut signs) = (0, 0);
    for (index, &bytes) in block.as_chunks::<16>().0.iter().enumerate() {
        let bytes = u8x16::from_array(bytes);
        let is = |byte| bytes.simd_eq(u8x16::splat(byte));
        let within = |bytes: u8x16, low: u8, high: u8| {
            let offset = bytes - u8x16::splat(low);
            offset.min(u8x16::splat(high - low)).simd_eq(offset)
        };
        // The second range is `-`, `.`, `/` and the digits.
        let word =
            within(bytes | u8x16::splat(0x20), b'a', b'z') | within(bytes, b'-', b'9') | is(b'+');
        words |= u64::from(word.to_bitmask()) << (index * 16);
        signs |= u64::from((is(b'\\') | is(b'&') | is(b'*')).to_bitmask()) << (index * 16);
    }
    (words, signs)
}
