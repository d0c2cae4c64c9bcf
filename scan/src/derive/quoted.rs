//! Strings, in the ways that logs quote them.

use std::ops::Range;

use super::layer::Layer;
use crate::escape::{self, Block, Escapes};

const BUFFER: usize = 1024;
/// It has room to copy a whole block to any position.
type Buffer = [u8; BUFFER + Block::LENGTH];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    /// Between two of this quote, with backslash escapes. Only backticks span lines.
    Backslash(u8),
    /// Between double quotes, which are doubled inside, as in CSV. It may span lines.
    Doubled,
}

impl Quoting {
    pub const JSON: Self = Self::Backslash(b'"');
    pub const PYTHON: Self = Self::Backslash(b'\'');
    pub const TEMPLATE: Self = Self::Backslash(b'`');

    pub fn quote(self) -> u8 {
        match self {
            Self::Backslash(quote) => quote,
            Self::Doubled => b'"',
        }
    }
}

impl Layer {
    /// Appends the content of a string that starts at `within.start`. Returns where it stops: at the closing quote,
    /// at a line break that it may not hold, or at `within.end`.
    pub fn unquote(&mut self, parent: &str, within: Range<usize>, quoting: Quoting) -> usize {
        let (bytes, quote) = (&parent.as_bytes()[..within.end], quoting.quote());
        let (escape, stop) = match quoting {
            Quoting::TEMPLATE => (b'\\', quote),
            Quoting::Backslash(_) => (b'\\', b'\n'),
            Quoting::Doubled => (quote, quote),
        };
        let (mut at, mut buffer) = (within.start, [0; size_of::<Buffer>()]);
        self.anchor(at);
        loop {
            if quoting != Quoting::Doubled {
                at = self.unquote_common(parent, at..within.end, [quote, stop], &mut buffer);
            }
            let special = crate::json::find_any(bytes, at, [quote, escape, stop]);
            self.extend(parent, at..special);
            let (character, length) = match (&bytes[special..], quoting) {
                ([b'"', b'"', ..], Quoting::Doubled) => ('"', 2),
                (escaped @ [b'\\', ..], _) => escape::decode(escaped),
                _ => {
                    self.anchor(special);
                    return special;
                }
            };
            self.text.push(character);
            at = special + length;
            self.anchor(at);
        }
    }

    /// Appends as much of the content as fits the buffer and has only [`escape::simple`] escapes, and returns where
    /// that ends. JSON in a string has an escape every few bytes, so each is handled without a call or a branch.
    #[inline(always)]
    fn unquote_common(
        &mut self,
        parent: &str,
        within: Range<usize>,
        stops: [u8; 2],
        buffer: &mut Buffer,
    ) -> usize {
        const LENGTH: usize = Block::LENGTH;
        let (mut at, mut filled, mut escapes) = (within.start, 0, Escapes::default());
        // How much of the block at `at` has been read.
        let mut read = 0;
        while filled < BUFFER - LENGTH
            && let Some(window) = parent.as_bytes()[at..].first_chunk::<{ 2 * LENGTH }>()
        {
            let block = Block::at(window, 0);
            let (mut starts, escaped) = escapes.next(block.any_of(*b"\\"));
            let ends = block.any_of(stops) & !escaped;
            // The last byte is left out, so that an escape never reaches past the end.
            let mut end = (ends.trailing_zeros() as usize).min((within.end - at).saturating_sub(1));
            let copy = |buffer: &mut Buffer, filled: usize, from: usize| {
                buffer[filled % BUFFER..][..LENGTH]
                    .copy_from_slice(&window[from.min(LENGTH)..][..LENGTH]);
            };
            while (starts.trailing_zeros() as usize) < end {
                let backslash = starts.trailing_zeros() as usize;
                let Some(character) = escape::simple(window[backslash + 1]) else {
                    end = backslash;
                    break;
                };
                copy(buffer, filled, read);
                filled += backslash - read;
                buffer[filled % BUFFER] = character;
                (filled, read) = (filled + 1, backslash + 2);
                self.anchor_ahead(filled, at + read);
                starts &= starts - 1;
            }
            copy(buffer, filled, read);
            (filled, read) = (filled + end.saturating_sub(read), read.max(end));
            if end < LENGTH {
                break;
            }
            (at, read) = (at + LENGTH, read - LENGTH);
        }
        let end = parent.floor_char_boundary(at + read);
        let text = simdutf8::basic::from_utf8(&buffer[..filled - (at + read - end)]);
        self.text.push_str(text.expect("only ASCII was changed"));
        end
    }
}
