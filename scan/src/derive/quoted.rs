//! Strings, in the ways that logs quote them.

use std::ops::Range;

use super::layer::Layer;
use crate::escape::{self, Block, Escapes};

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
        let (escape, line_break) = match quoting {
            Quoting::TEMPLATE => (b'\\', 0),
            Quoting::Backslash(_) => (b'\\', u32::MAX),
            Quoting::Doubled => (quote, 0),
        };
        let (mut copied, mut escapes) = (within.start, Escapes::default());
        self.anchor(copied);
        let end = 'blocks: {
            for at in within.clone().step_by(Block::LENGTH) {
                let block = Block::at(parent.as_bytes(), at);
                let (starts, escaped) = escapes.next(block.any_of([escape]));
                let mut specials =
                    starts | block.any_of([quote]) & !escaped | block.any_of(*b"\n") & line_break;
                while specials != 0 {
                    let special = at + specials.trailing_zeros() as usize;
                    specials &= specials - 1;
                    let (character, length) = match bytes.get(special..).unwrap_or_default() {
                        [b'\\', next, ..] if let Some(simple) = escape::simple(*next) => {
                            (simple, 2)
                        }
                        // One character may take several escapes.
                        _ if special < copied => continue,
                        [b'"', b'"', ..] if quoting == Quoting::Doubled => ('"', 2),
                        escaped @ [b'\\', ..] => escape::decode(escaped),
                        _ => break 'blocks special.min(within.end),
                    };
                    self.extend(parent, copied..special);
                    self.text.push(character);
                    copied = special + length;
                    self.anchor(copied);
                }
            }
            within.end
        };
        self.extend(parent, copied..end);
        self.anchor(end);
        end
    }
}
