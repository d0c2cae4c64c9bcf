//! Keeps a limited number of findings for a format that has no room for all of them.

use mcplumb_lint::Severity;

/// The first findings, where an error takes the place of a warning once the list is full.
pub struct Shortlist<T> {
    capacity: usize,
    /// Each with its position among all findings.
    errors: Vec<(usize, T)>,
    warnings: Vec<(usize, T)>,
    offered: usize,
}

impl<T> Shortlist<T> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, errors: Vec::new(), warnings: Vec::new(), offered: 0 }
    }

    /// Calls `render` only if the finding is kept.
    pub fn offer(&mut self, severity: Severity, render: impl FnOnce() -> T) {
        self.offered += 1;
        let is_error = severity == Severity::Error;
        let has_room = self.errors.len() + self.warnings.len() < self.capacity;
        if has_room || (is_error && self.warnings.pop().is_some()) {
            let list = if is_error { &mut self.errors } else { &mut self.warnings };
            list.push((self.offered, render()));
        }
    }

    pub fn left_out(&self) -> usize {
        self.offered - self.errors.len() - self.warnings.len()
    }

    /// The findings that were kept, in their original order.
    pub fn kept(&self) -> impl Iterator<Item = &T> {
        let mut kept: Vec<_> = self.errors.iter().chain(&self.warnings).collect();
        kept.sort_by_key(|(position, _)| position);
        kept.into_iter().map(|(_, item)| item)
    }
}
