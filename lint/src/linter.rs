//! The entry point: a set of rules, with the schemas that they check against.

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use mcplumb_schema::Unsupported;

use crate::coverage::{Coverage, Uncovered};
use crate::engine::{Analysis, Detail, Engine};
use crate::finding::{Finding, Tally};
use crate::fix::Fixed;
use crate::patch::{Patch, RoundBuilder};
use crate::rule::{Rule, Severity};
use crate::settings::{Settings, SettingsError};

/// Fixes that overlap wait for the next round, and one fix may uncover another.
const MAX_ROUNDS: usize = 10;

/// Cheap to create, and meant to be shared between threads, because it caches its schemas.
pub struct Linter(Engine);

impl Linter {
    pub fn new(settings: &Settings) -> Result<Self, SettingsError> {
        Engine::new(settings).map(Self)
    }

    /// The keywords in the user's schemas that are not enforced, each with its schema's label.
    pub fn unsupported(&self) -> impl Iterator<Item = (&str, &Unsupported)> {
        let schemas = self.0.services.schemas.of_user().map(|it| &it.schema);
        schemas.flat_map(|schema| schema.unsupported().into_iter().map(|it| (schema.label(), it)))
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
        self.analyze_with(Detail::Full, analysis, reader, name, threads, sink)
    }

    /// Like [`Linter::analyze`], for a caller that needs less of each finding.
    pub fn analyze_with(
        &self,
        detail: Detail,
        analysis: Option<&dyn Analysis>,
        mut reader: impl Read + Send,
        name: &Path,
        threads: usize,
        mut sink: impl FnMut(Finding) -> ControlFlow<()> + Send,
    ) -> io::Result<Tally> {
        self.0.run(analysis, detail, &mut reader, name, threads, &mut sink)
    }

    /// What the audited messages do not exercise, for each revision that they were checked against.
    pub fn uncovered(&self, coverage: &Coverage) -> Vec<Uncovered> {
        let schemas = &self.0.services.schemas;
        let revisions = coverage.0.keys().flat_map(|it| schemas.candidates(Some(*it), None));
        revisions.map(|revision| coverage.uncovered(revision)).collect()
    }

    /// Collects the fixes of the findings that `wanted` accepts, until the fixed text has no more.
    /// `open` reads the file, which must be UTF-8.
    pub fn patch<R: Read + Send>(
        &self,
        analysis: Option<&dyn Analysis>,
        open: impl Fn() -> io::Result<R>,
        name: &Path,
        threads: usize,
        detail: Detail,
        wanted: impl Fn(&Finding) -> bool + Sync,
    ) -> io::Result<Patch> {
        let mut patch = Patch::default();
        for _ in 0..MAX_ROUNDS {
            let mut round = RoundBuilder::default();
            self.0.run(
                analysis,
                detail,
                &mut patch.apply(open()?)?,
                name,
                threads,
                &mut |finding| {
                    if wanted(&finding)
                        && let Some(Ok(edits)) = finding.fix.map(|fix| fix.edits)
                    {
                        round.add(edits);
                    }
                    ControlFlow::Continue(())
                },
            )?;
            if !patch.push(round) {
                break;
            }
        }
        Ok(patch)
    }

    /// Like [`Linter::patch`], for a text in memory.
    pub fn fix(
        &self,
        analysis: Option<&dyn Analysis>,
        text: &str,
        name: &Path,
        wanted: impl Fn(&Finding) -> bool + Sync,
    ) -> Fixed {
        let fixed = || {
            let patch = self.patch(
                analysis,
                || Ok(text.as_bytes()),
                name,
                1,
                Detail::Fingerprints,
                wanted,
            )?;
            let text = io::read_to_string(patch.apply(text.as_bytes())?)?;
            io::Result::Ok(Fixed { text, fixes: patch.len() })
        };
        fixed().unwrap_or_else(|_| Fixed { text: text.to_owned(), fixes: 0 })
    }

    /// The rule's configured or default severity. `None` if it is off.
    pub fn severity(&self, rule: &Rule) -> Option<Severity> {
        rule.severity_in(&self.0.registry.levels)
    }

    /// Hides whatever is sensitive in some lines of a file, and keeps their line breaks.
    pub fn mask(&self, lines: &str) -> String {
        self.0.services.detector.mask_excerpt(lines)
    }
}
