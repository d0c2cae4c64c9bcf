//! A JSON value that owns its text.

use super::error::{ErrorKind, SyntaxError};
use super::lexer;
use super::parser::{Token, parse};
use super::value::Json;
use crate::limits::MAX_SIZE;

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
            return Err(SyntaxError::new(&text, 0, ErrorKind::TooLarge));
        }
        let mut tape = Vec::new();
        let end = parse(&text, &mut tape)?.end;
        match lexer::skip_trivia(text.as_bytes(), end).0 {
            end if end == text.len() => Ok(Self { text, tape }),
            extra => {
                Err(SyntaxError::new(&text, extra, ErrorKind::Expected("nothing after the value")))
            }
        }
    }

    #[inline]
    pub fn root(&self) -> Json<'_> {
        Json::new(&self.text, &self.tape)
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}
