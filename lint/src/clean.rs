//! Remembers the values in which no rule found anything, so that their repeats need no check.
//!
//! Every stateless message repeats its `_meta`, and every session gets the same list of tools.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const SLOTS: usize = 256;

/// A cache of hashes that all threads share. It changes how long a run takes, and nothing else.
pub struct CleanValues([AtomicU64; SLOTS]);

impl Default for CleanValues {
    fn default() -> Self {
        Self([const { AtomicU64::new(0) }; SLOTS])
    }
}

impl CleanValues {
    /// Whether a field of this name is likely to be repeated word for word.
    #[inline]
    pub fn repeats(field: &str) -> bool {
        matches!(field, "_meta" | "tools")
    }

    pub fn contains(&self, key: u64) -> bool {
        self.0[key as usize % SLOTS].load(Relaxed) == key
    }

    pub fn insert(&self, key: u64) {
        self.0[key as usize % SLOTS].store(key, Relaxed);
    }
}
