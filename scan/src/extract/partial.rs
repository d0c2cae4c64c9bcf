//! A value that does not parse.

use crate::json::{Json, SyntaxError};

pub(crate) struct PartialParse<'a> {
    pub start: usize,
    /// What was read before the error. Its spans count from `start`.
    pub value: Json<'a>,
    /// Its span counts from the start of the text.
    pub error: SyntaxError,
}
