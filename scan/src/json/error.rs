//! Syntax errors.

use std::fmt;
use std::ops::Range;

use crate::limits::Limit;

/// Why a text is not JSON. The message never quotes the text, which may hold secrets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The offending token.
    pub span: Range<usize>,
    pub(crate) kind: ErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    /// The text ended, so more of it might complete the value.
    End,
    Expected(&'static str),
    LineBreakInString,
    ControlInString,
    Escape,
    Number,
    TooDeep,
    TooLarge,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            ErrorKind::End => f.write_str("the value ends before it is closed"),
            ErrorKind::Expected(what) => write!(f, "expected {what}"),
            ErrorKind::LineBreakInString => f.write_str("the line ends inside a string"),
            ErrorKind::ControlInString => {
                f.write_str("a control character in a string must be escaped")
            }
            ErrorKind::Escape => f.write_str("invalid escape sequence"),
            ErrorKind::Number => f.write_str("invalid number"),
            ErrorKind::TooDeep => Limit::Depth.fmt(f),
            ErrorKind::TooLarge => Limit::Size.fmt(f),
        }
    }
}

impl std::error::Error for SyntaxError {}
