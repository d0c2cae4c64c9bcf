//! The entry point: a set of rules, with the schemas that they check against.

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use crate::coverage::{Coverage, Uncovered};
use crate::engine::{Analysis, Engine};
use crate::finding::{Finding, Tally};
use crate::fix::{self, Fixed};
use crate::rule::{Rule, Severity};
use crate::settings::{Settings, SettingsError};

/// Cheap to create, and meant to be shared between threads, because it caches its schemas.
pub struct Linter(Engine);

impl Linter {
    pub fn new(settings: &Settings) -> Result<Self, SettingsError> {
        Engine::new(settings).map(Self)
    }

    /// Passes each finding to `sink`. `name` is the file's path, whose extension and folder say
    /// how to read it.
    pub fn lint(
        &self,
        reader: impl Read + Send,
        name: &Path,
        threads: usize,
        sink: impl FnMut(Finding) -> ControlFlow<()> + Send,
    ) -> io::Result<Tally> {
        self.analyze(None, reader, name, threads, sink)
    }

    /// Like [`Linter::lint`], but an `analysis` replaces the rules for messages.
    pub fn analyze(
        &self,
        analysis: Option<&dyn Analysis>,
        reader: impl Read + Send,
        name: &Path,
        threads: usize,
        sink: impl FnMut(Finding) -> ControlFlow<()> + Send,
    ) -> io::Result<Tally> {
        self.0.run(analysis, reader, name, threads, sink)
    }

    /// What the audited messages do not exercise, for each revision that they were checked against.
    pub fn uncovered(&self, coverage: &Coverage) -> Vec<Uncovered> {
        let schemas = &self.0.services.schemas;
        let revisions = coverage.0.keys().flat_map(|it| schemas.candidates(Some(*it), None));
        revisions.map(|revision| coverage.uncovered(revision)).collect()
    }

    /// Applies the fixes of the findings that `wanted` accepts. A byte order mark is kept.
    pub fn fix(
        &self,
        analysis: Option<&dyn Analysis>,
        text: &str,
        name: &Path,
        wanted: impl Fn(&Finding) -> bool + Sync,
    ) -> Fixed {
        fix::apply_all(text, |text| {
            let mut fixes = Vec::new();
            let read = self.analyze(analysis, text.as_bytes(), name, 1, |finding| {
                if finding.fix.is_some() && wanted(&finding) {
                    fixes.extend(finding.fix.and_then(|fix| fix.edits.ok()));
                }
                ControlFlow::Continue(())
            });
            read.map_or(Vec::new(), |_| fixes)
        })
    }

    /// The rule's configured or default severity. `None` if it is off.
    pub fn severity(&self, rule: &Rule) -> Option<Severity> {
        rule.severity_in(&self.0.registry.levels)
    }

    /// Hides whatever is sensitive in an excerpt of a file, and keeps its line breaks.
    pub fn mask(&self, excerpt: &str) -> String {
        self.0.services.detector.mask_excerpt(excerpt)
    }
}
