//! What the parser accepts but a peer would not.

use std::ops::Range;

use super::lexer;
use super::parser::Kind;
use super::value::Json;
use crate::escape;

/// A departure from strict JSON in valid Unicode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flaw {
    TrailingComma,
    Comment,
    /// The whole message is in the syntax of Python, JavaScript, Ruby or Rust.
    Literal,
    /// The whole message was serialized twice, so that it arrives as a JSON string.
    Quoted,
    /// An escape for half of a surrogate pair, without the other half.
    LoneSurrogate,
    InvalidUtf8,
}

/// The trailing commas, comments and lone surrogates in a value whose spans count from its own start.
pub(crate) fn flaws(value: Json<'_>) -> Vec<(Flaw, Range<usize>)> {
    let (bytes, mut found, mut at) = (value.raw().as_bytes(), Vec::new(), 0);
    for token in value.descendants() {
        let span = token.span();
        check_punctuation(bytes, at..span.start, &mut found);
        at = if matches!(token.kind(), Kind::Object | Kind::Array) { span.start } else { span.end };
        if token.kind() == Kind::String {
            check_string(bytes, span, &mut found);
        }
    }
    check_punctuation(bytes, at..bytes.len(), &mut found);
    found
}

fn check_punctuation(bytes: &[u8], gap: Range<usize>, found: &mut Vec<(Flaw, Range<usize>)>) {
    let mut at = gap.start;
    while at < gap.end {
        let is_comment = matches!(bytes[at], b'/' | b'#');
        let next = lexer::skip_trivia(bytes, at + usize::from(!is_comment)).0;
        if bytes[at] == b',' && matches!(bytes.get(next), Some(b'}' | b']')) {
            found.push((Flaw::TrailingComma, at..at + 1));
        } else if is_comment && next > at {
            found.push((Flaw::Comment, at..bytes[..next].trim_ascii_end().len()));
            at = next - 1;
        }
        at += 1;
    }
}

fn check_string(bytes: &[u8], span: Range<usize>, found: &mut Vec<(Flaw, Range<usize>)>) {
    let mut at = span.start;
    while let Some(offset) = memchr::memchr(b'\\', &bytes[at..span.end]) {
        let escape = &bytes[at + offset..span.end];
        let length = escape::decode(escape).1;
        at += offset + length;
        if length == 6 && escape::is_surrogate(escape) {
            found.push((Flaw::LoneSurrogate, at - length..at));
        }
    }
}
