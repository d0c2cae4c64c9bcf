//! JSON as a flat tape of tokens that remember where they were written.
//!
//! Unlike a tree of values, the tape keeps spans, spellings and duplicate keys. The parser also accepts what people
//! write in fixtures and documents: comments, trailing commas, `...` and template placeholders.

mod document;
mod duplicates;
mod error;
mod flaws;
mod lexer;
mod parser;
mod value;

pub use crate::limits::{MAX_DEPTH, MAX_SIZE};
pub use document::Document;
pub(crate) use error::ErrorKind;
pub use error::SyntaxError;
pub use flaws::Flaw;
pub(crate) use flaws::flaws;
pub(crate) use lexer::{MAX_PLACEHOLDER, find_any, find_special, is_number};
pub use parser::Kind;
pub(crate) use parser::{Parsed, Token, parse};
pub use value::Json;
