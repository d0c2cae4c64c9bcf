//! The rules. Each file holds a family's documentation and the checks that need no conversation.

use crate::Rule;

/// In the order of the manual.
pub static RULES: &[&Rule] = &[];
