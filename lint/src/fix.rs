//! The fix that a finding offers.

use crate::edit::Edit;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    Safe,
    /// Loses data.
    Unsafe,
}

#[derive(Debug, Clone)]
pub struct Fix {
    pub safety: Safety,
    /// What the fix does, such as "put it in quotes".
    pub title: &'static str,
    /// The changes to the file, or why they cannot be made exactly.
    pub edits: Result<Vec<Edit>, &'static str>,
}

/// A text with its fixes applied.
#[derive(Debug)]
pub struct Fixed {
    pub text: String,
    pub fixes: usize,
}
