//! Confirms a migration with the linter.
//!
//! The migration knows the target's schema and some of its prose. The linter knows every rule of
//! the target, so a file is done only when that finds no error that the file did not have before.

use std::collections::HashMap;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use mcplumb_lint::{Cause, Finding, Linter, Severity, Tally};

use crate::context::INVALID_TODAY;

/// How often a linter finds each error in a file, by fingerprint.
#[derive(Debug, Clone, Default)]
pub struct Errors(HashMap<u64, u64>);

impl Errors {
    pub fn of(
        linter: &Linter,
        reader: impl Read + Send,
        name: &Path,
        threads: usize,
    ) -> io::Result<Self> {
        let mut errors = Self::default();
        linter.lint(reader, name, threads, |finding| {
            if finding.severity == Severity::Error {
                *errors.0.entry(finding.fingerprint).or_default() += 1;
            }
            ControlFlow::Continue(())
        })?;
        Ok(errors)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Passes to `sink` the errors that the `target`'s linter finds beyond these. The others are
    /// counted in `tally`.
    pub fn report_others(
        mut self,
        target: &Linter,
        (reader, name): (impl Read + Send, &Path),
        threads: usize,
        tally: &mut Tally,
        mut sink: impl FnMut(Finding) -> ControlFlow<()> + Send,
    ) -> io::Result<()> {
        let mut known = 0;
        target.lint(reader, name, threads, |finding| {
            if finding.severity != Severity::Error {
                return ControlFlow::Continue(());
            }
            if let Some(left @ 1..) = self.0.get_mut(&finding.fingerprint) {
                (*left, known) = (*left - 1, known + 1);
                return ControlFlow::Continue(());
            }
            let rule = finding.rule.name;
            let message = format!("the target's rule `{rule}` now applies");
            let cause = Some(Cause { id: format!("rule:{rule}"), message });
            sink(Finding { cause, fix: None, ..finding })
        })?;
        if known > 0 {
            tally.skipped.entry(INVALID_TODAY.to_owned()).or_insert(known);
        }
        Ok(())
    }
}
