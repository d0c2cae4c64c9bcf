//! What the caller tells the scanner about a file.

use std::path::Path;

use crate::context::Surroundings;
use crate::json::Json;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The file's name, whose extension hints at its format.
    pub name: &'a Path,
    pub threads: usize,
    /// Whether an object without an envelope is worth reporting.
    pub is_bare: &'a (dyn Fn(Json<'_>, Surroundings) -> bool + Sync),
    /// The keys of which `is_bare` needs one in an object outside a code block, beside those of an envelope. Without
    /// them, it is asked about every object.
    pub bare_keys: Option<&'a [&'a str]>,
    /// Whether a line of a log that has no message is worth reporting.
    pub is_notable: fn(&str) -> bool,
}
