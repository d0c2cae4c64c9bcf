//! The rules. Each file holds a family's documentation and the checks that need no conversation.

mod expectation;

use crate::Rule;

pub use expectation::UNMET_EXPECTATION;

/// In the order of the manual.
pub static RULES: &[&Rule] = &[&UNMET_EXPECTATION];
