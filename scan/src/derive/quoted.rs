//! Strings, in the ways that logs quote them.

use std::ops::Range;

use super::layer::Layer;
use crate::escape;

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
        // Room for a typical message, within the sizes that allocators serve fastest.
        self.reserve(within.len().min(1 << 10));
        let mut at = within.start;
        self.anchor(at);
        loop {
            let special = crate::json::find_any(bytes, at, [quote, escape, stop]);
            self.text.push_str(&parent[at..special]);
            let (character, length) = match (&bytes[special..], quoting) {
                ([b'\\', b'"', ..], _) | ([b'"', b'"', ..], Quoting::Doubled) => ('"', 2),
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
}
