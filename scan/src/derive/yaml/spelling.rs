//! Strings from the YAML parser, matched with their spelling so that a message inside one can be located.

use std::ops::Range;

use saphyr_parser::ScalarStyle;

use super::scalars::yaml_escape;
use crate::derive::Layer;
use crate::escape;

/// Stands for the backslash of a surrogate's escape in the parser's input. YAML allows those escapes because JSON
/// does, but the parser rejects them.
const MASK: char = '\u{fdd0}';

/// Appends `text` to the parser's input, character for character.
pub(super) fn push_masked(input: &mut String, text: &str) {
    let mut copied = 0;
    for (at, _) in text.match_indices("\\u") {
        let is_escaped = || text[..at].bytes().rev().take_while(|&it| it == b'\\').count() % 2 == 1;
        if starts_with_surrogate(&text[at..]) && !is_escaped() {
            input.push_str(&text[copied..at]);
            input.push(MASK);
            copied = at + 1;
        }
    }
    input.push_str(&text[copied..]);
}

fn starts_with_surrogate(text: &str) -> bool {
    let bytes = text.as_bytes();
    text.starts_with('\\')
        && escape::is_surrogate(bytes)
        && bytes.get(4..6).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
}

impl Layer {
    /// Appends `text`, which is the value of the scalar at `span`.
    pub(super) fn push_parsed_string(
        &mut self,
        parent: &str,
        text: &str,
        style: ScalarStyle,
        span: Range<usize>,
    ) {
        let quotes =
            usize::from(matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted));
        let mut spelled = parent.get(span.start + quotes..span.end).unwrap_or_default();
        self.push("\"", span.start..span.start + quotes);
        if matches!(style, ScalarStyle::Literal | ScalarStyle::Folded) {
            spelled = spelled.split_once('\n').map_or("", |(_header, lines)| lines);
        }
        for character in text.chars() {
            let mut length = 0;
            while let Some(next) = spelled.chars().next() {
                let (next, size) = match (next, style) {
                    ('\\', _) if character == MASK && starts_with_surrogate(spelled) => (MASK, 1),
                    ('\\', ScalarStyle::DoubleQuoted) => yaml_escape(spelled, 0)
                        .unwrap_or_else(|| escape::decode(spelled.as_bytes())),
                    _ => (next, next.len_utf8()),
                };
                // Folding drops and replaces white space, and leaves backslashes and doubled quotes behind.
                let is_folded = next.is_whitespace() && character.is_whitespace();
                if next == character
                    || is_folded
                    || !(next.is_whitespace() || matches!(next, '\\' | '\''))
                {
                    length = size;
                    break;
                }
                spelled = &spelled[size..];
            }
            let at = span.end - spelled.len();
            match (character == MASK && starts_with_surrogate(spelled), style) {
                (true, ScalarStyle::DoubleQuoted) => self.append(parent, at..at + 1),
                (true, _) => self.push_escaped('\\', at),
                (false, _) => self.push_escaped(character, at),
            }
            spelled = &spelled[length..];
        }
        self.push("\"", span.end - quotes..span.end);
    }
}
