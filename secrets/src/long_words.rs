//! Finds the few places in a text where a generated credential could be, 64 bytes at a time.
//!
//! Every such credential is at least 20 bytes without a space or a quote, and has several digits or
//! capitals. Prose, identifiers and the keys of JSON objects seldom pass both tests.

use std::ops::Range;

use wide::i8x16;

const WINDOW: usize = 64;
const SHORTEST: usize = 20;
/// Windows overlap, so that every stretch of the shortest length lies wholly inside one.
const STRIDE: usize = WINDOW - SHORTEST + 1;

/// The long words of `text` that have at least three digits or capitals close together.
pub(crate) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut from = 0;
    std::iter::from_fn(move || {
        let inside = from + first_hit(&bytes[from..])?;
        let before = bytes[from..inside].iter().rev().take_while(|byte| is_in_word(**byte)).count();
        from = inside + word_length(&bytes[inside..]);
        Some(inside - before..from)
    })
}

/// Non-ASCII bytes are negative, so one comparison rules them out along with spaces and quotes.
fn is_in_word(byte: u8) -> bool {
    byte.cast_signed() > b'"'.cast_signed()
}

/// An offset inside the first long word.
#[inline]
fn first_hit(bytes: &[u8]) -> Option<usize> {
    let Some(last) = bytes.len().checked_sub(WINDOW) else {
        return (bytes.len() >= SHORTEST).then(|| hit(&padded(bytes)))?;
    };
    let mut start = 0;
    loop {
        if let Some(offset) = hit(bytes[start..].first_chunk()?) {
            return Some(start + offset);
        }
        if start == last {
            return None;
        }
        start = last.min(start + STRIDE);
    }
}

#[inline(always)]
fn hit(window: &[u8; WINDOW]) -> Option<usize> {
    // These shifts add up to one less than the shortest length.
    const SHIFTS: [u32; 5] = [1, 2, 4, 8, 4];
    let starts = SHIFTS.iter().fold(above(window, b'"'), |bits, shift| bits & bits >> shift);
    if starts == 0 {
        return None;
    }
    let long = SHIFTS.iter().fold(starts, |bits, shift| bits | bits << shift);
    let telling = long & above(window, b'/') & !above(window, b'Z');
    let without_first = |bits: u64| bits & bits.wrapping_sub(1);
    (without_first(without_first(telling)) != 0).then(|| telling.trailing_zeros() as usize)
}

fn word_length(bytes: &[u8]) -> usize {
    let (windows, rest) = bytes.as_chunks();
    let whole = windows.iter().take_while(|window| above(window, b'"') == u64::MAX).count();
    let last = windows.get(whole).copied().unwrap_or_else(|| padded(rest));
    whole * WINDOW + above(&last, b'"').trailing_ones() as usize
}

fn padded(bytes: &[u8]) -> [u8; WINDOW] {
    let mut window = [0; WINDOW];
    window[..bytes.len()].copy_from_slice(bytes);
    window
}

/// One bit for each byte that is ASCII and greater than `limit`.
#[inline(always)]
fn above(window: &[u8; WINDOW], limit: u8) -> u64 {
    let limit = i8x16::splat(limit.cast_signed());
    window.as_chunks::<16>().0.iter().rev().fold(0, |bits, lane| {
        let lane = i8x16::from_array(lane.map(u8::cast_signed));
        bits << 16 | u64::from(lane.simd_gt(limit).to_bitmask())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_whole_at_any_offset() {
        for (before, length) in (0..150).flat_map(|at| [19, 20, 64, 200].map(|it| (at, it))) {
            for after in ["", "é", &" a".repeat(40)] {
                let word = "a".repeat(length - 3) + "A1B";
                let text = " ".repeat(before) + &word + after;
                let expected = (length >= SHORTEST).then_some(before..before + length);
                assert!(find(&text).eq(expected), "{text}");
            }
        }
    }

    #[test]
    fn long_identifiers_are_passed_over() {
        let text = r#"{"org.example.application/userSettings":{"additionalProperties":12345}}"#;
        assert_eq!(find(text).count(), 0);
    }
}
