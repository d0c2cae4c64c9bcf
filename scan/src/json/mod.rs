//! JSON as a flat tape of tokens that remember where they were written.
//!
//! Unlike a tree of values, the tape keeps spans, spellings and duplicate keys. It also takes what people write in
//! fixtures and documents: comments, trailing commas, `...` and template placeholders.

mod lexer;
mod parser;
mod value;

use std::fmt;
use std::ops::Range;

pub(crate) use lexer::{MAX_PLACEHOLDER, find_any, is_number};
pub(crate) use parser::{Parsed, Token, parse};
pub use value::Json;

/// The most bytes that one message may take.
pub const MAX_SIZE: usize = 64 << 20;
/// The most objects and arrays that may be open at once.
pub const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
    /// A bare `...`, `{{id}}`, `${x}`, `<id>` or `Any<String>` where a value belongs.
    Placeholder,
}

/// One JSON value with its text.
#[derive(Clone, Debug)]
pub struct Document {
    text: String,
    tape: Vec<Token>,
}

impl Document {
    pub fn parse(text: impl Into<String>) -> Result<Self, SyntaxError> {
        let text = text.into();
        if text.len() > MAX_SIZE {
            return Err(SyntaxError::new(&text, 0, Fault::TooLarge));
        }
        let mut tape = Vec::new();
        let end = parse(&text, &mut tape)?.end;
        match lexer::skip_trivia(text.as_bytes(), end).0 {
            end if end == text.len() => Ok(Self { text, tape }),
            extra => {
                Err(SyntaxError::new(&text, extra, Fault::Expected("nothing after the value")))
            }
        }
    }

    pub fn root(&self) -> Json<'_> {
        Json::new(&self.text, &self.tape)
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Why a text is not JSON. The message never quotes the text, which may hold secrets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The offending token.
    pub span: Range<usize>,
    pub(crate) fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// The text ran out: more of it might mend this.
    End,
    Expected(&'static str),
    LineBreakInString,
    ControlInString,
    Escape,
    Number,
    TooDeep,
    TooLarge,
}

impl SyntaxError {
    pub(crate) fn new(text: &str, at: usize, fault: Fault) -> Self {
        let start = text.floor_char_boundary(at);
        let fault = if start == text.len() { Fault::End } else { fault };
        let end = text.ceil_char_boundary(lexer::token_end(text.as_bytes(), start));
        Self { span: start..end, fault }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.fault {
            Fault::End => f.write_str("the value ends before it is closed"),
            Fault::Expected(what) => write!(f, "expected {what}"),
            Fault::LineBreakInString => f.write_str("the line ends inside a string"),
            Fault::ControlInString => {
                f.write_str("a control character in a string must be escaped")
            }
            Fault::Escape => f.write_str("JSON has no such escape"),
            Fault::Number => f.write_str("this is not a JSON number"),
            Fault::TooDeep => crate::Limit::Depth.fmt(f),
            Fault::TooLarge => crate::Limit::Size.fmt(f),
        }
    }
}

impl std::error::Error for SyntaxError {}
