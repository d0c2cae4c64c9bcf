//! The pass that dismisses ordinary text: one table look-up a byte, and no branch.
//!
//! It is the shift-and algorithm, with all the patterns side by side in one 64-bit word. A pattern
//! is a sequence of byte sets, and takes one bit for each.

const DIGIT: &[u8] = b"0123456789";
const CAPITAL: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const ALPHANUMERIC: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const WORD: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_-+/.$~";
/// With the bytes of the Unicode spaces and dashes that people put between groups of digits.
const NUMERIC: &[u8] = b"0123456789 -./()\xC2\xA0\xE2\x80\x89\xAF\x90\x91\x92\x93";

/// The first is the longest.
const PATTERNS: [&[&[u8]]; 12] = [
    &[WORD; 16],
    &[DIGIT, NUMERIC, NUMERIC, NUMERIC, NUMERIC, DIGIT],
    &[ALPHANUMERIC, b".", b"0123456789lLicsa"],
    &[b"=:"],
    &[b"/\\"],
    &[b"- \"'", b"-"],
    &[b"@"],
    &[b"%", b"4", b"0"],
    &[b"aA", b"rRsS", b"eEiI", b"rRcC", b" "],
    &[b" ", DIGIT, DIGIT, DIGIT],
    &[b"aA", b"sS", b"sS", b"wWpPcC"],
    &[CAPITAL, DIGIT, DIGIT, DIGIT, CAPITAL],
];

pub(crate) const LONG_WORD: u64 = last_bit(0);
/// A long number, or the end of an Italian fiscal code.
pub(crate) const DIGITS: u64 = last_bit(1) | last_bit(11);
/// A dot before a digit, or before what may be "local", "internal", "corp", "svc" or "arpa".
pub(crate) const DOTTED: u64 = last_bit(2);
pub(crate) const ASSIGNMENT: u64 = last_bit(3);
pub(crate) const SLASH: u64 = last_bit(4);
/// The start of an option, or of a PEM header.
pub(crate) const DASHES: u64 = last_bit(5);
/// Plain or percent-encoded.
pub(crate) const AT: u64 = last_bit(6) | last_bit(7);
/// A piece of "bearer", "basic", "password" and the like, or a number that may be a PIN.
pub(crate) const KEYWORD: u64 = last_bit(8) | last_bit(9) | last_bit(10);

const LAST_BITS: u64 = LONG_WORD | DIGITS | DOTTED | ASSIGNMENT | SLASH | DASHES | AT | KEYWORD;
/// An unused bit follows each pattern, so no match spills into the next pattern.
const FIRST_BITS: u64 = LAST_BITS << 2 | 1;

const fn last_bit(pattern: usize) -> u64 {
    let first = if pattern == 0 { 1 } else { last_bit(pattern - 1) << 2 };
    first << (PATTERNS[pattern].len() - 1)
}

/// For each byte, the places in the patterns where it may stand.
static PLACES: [u64; 256] = {
    let mut places = [0; 256];
    let mut patterns = PATTERNS.as_slice();
    let mut bit = 1;
    while let [pattern, later @ ..] = patterns {
        let mut sets = *pattern;
        while let [set, later @ ..] = sets {
            let mut bytes = *set;
            while let [byte, later @ ..] = bytes {
                places[*byte as usize] |= bit;
                bytes = later;
            }
            (sets, bit) = (later, bit << 1);
        }
        (patterns, bit) = (later, bit << 1);
    }
    places
};

#[inline]
pub(crate) fn of(text: &str) -> u64 {
    in_lanes([text.as_bytes()])
}

/// Whether a string in this JSON text may have a clue. One pass over many short strings is several
/// times as fast as one for each.
pub(crate) fn may_be_in_json(json: &str) -> bool {
    const LANES: usize = 4;
    const OVERLAP: usize = PATTERNS[0].len();
    let bytes = json.as_bytes();
    let clues = if bytes.len() < LANES * OVERLAP {
        of(json)
    } else {
        let step = (bytes.len() - OVERLAP) / LANES;
        let length = bytes.len() - (LANES - 1) * step;
        in_lanes::<LANES>(std::array::from_fn(|lane| &bytes[lane * step..][..length]))
    };
    // A colon after a quote ends a key, or starts a string and so has no name before it.
    let is_assignment =
        |(before, byte): (&u8, &u8)| (*byte == b'=') | (*byte == b':') & (*before != b'"');
    let pairs = || bytes.iter().zip(&bytes[1..]);
    clues & !ASSIGNMENT != 0
        || clues != 0 && pairs().fold(false, |any, pair| any | is_assignment(pair))
}

/// The clues in texts of one length. Each step waits for the one before it, so a processor can
/// follow several texts in the time of one.
#[inline(always)]
fn in_lanes<const N: usize>(lanes: [&[u8]; N]) -> u64 {
    let (mut states, mut seen) = ([0u64; N], 0);
    for at in 0..lanes[0].len() {
        for (state, lane) in states.iter_mut().zip(lanes) {
            // The bits never collide, so `+` is `|`, and one instruction does it with the shift.
            *state = (*state * 2 + FIRST_BITS) & PLACES[usize::from(lane[at])];
            seen |= *state;
        }
    }
    seen & LAST_BITS
}
