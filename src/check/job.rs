//! One input, and what the configuration says of it.

use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use mcplumb_lint::{Analysis, Detail, Finding, Linter, Severity, Tally, rules::UNMET_EXPECTATION};
use mcplumb_migrate::Errors;

use super::live::Pipe;
use crate::baseline::Known;
use crate::config::Folder;
use crate::config::file::RuleName;
use crate::terminal::progress;

pub enum Input {
    File,
    Stdin,
    Bytes(Vec<u8>),
}

pub struct Job {
    /// As the user gave it.
    pub path: PathBuf,
    /// For reports.
    pub name: String,
    pub linter: Arc<Linter>,
    /// Absolute. Its folder and extension say how to read the input.
    pub location: PathBuf,
    pub(super) folder: Arc<Folder>,
    pub(super) input: Input,
    /// The user named it, and did not only name a folder that holds it.
    pub(super) is_named: bool,
    /// If the file is wrong on purpose, the rules that it may break. Empty means any but the leaks.
    pub(super) expected: Option<Vec<RuleName>>,
    pub(super) known: Known,
    /// In a migration, what confirms that the file is done.
    pub(super) target: Option<Target>,
    /// Why fixes could not be written, once that has been tried.
    pub(super) unfixable: OnceLock<&'static str>,
    /// Its fixes were previewed, so its findings are counted but not shown.
    pub(super) only_counts: bool,
}

pub(super) struct Target {
    /// It checks every message against the revision to migrate to.
    pub linter: Arc<Linter>,
    /// The errors that the file had before it was rewritten, if it was.
    pub errors_before: OnceLock<Errors>,
}

/// Whether a file that is wrong on purpose may break a rule. No `rules` means any but the leaks,
/// because a real secret may end up in such a file as well as in any other.
pub(super) fn is_expected(rule: &str, rules: &[RuleName]) -> bool {
    if rules.is_empty() { !rule.starts_with("leaked-") } else { rules.contains(&rule) }
}

impl Job {
    /// Whether the input is a regular file of fewer than so many bytes.
    pub(super) fn is_file_below(&self, bytes: u64) -> bool {
        matches!(self.input, Input::File)
            && self.path.metadata().is_ok_and(|file| file.is_file() && file.len() < bytes)
    }

    pub(super) fn open(&self) -> io::Result<impl Read + Send> {
        let reader: Box<dyn Read + Send> = match &self.input {
            Input::File => Box::new(File::open(&self.path)?),
            Input::Stdin => Box::new(io::stdin()),
            Input::Bytes(bytes) => Box::new(&bytes[..]),
        };
        Ok(progress::Counted(reader))
    }

    /// Opens the input if it is a pipe or a terminal, whose lines may be a long time coming.
    pub(super) fn open_live(&self) -> Option<io::Result<impl Read + Send>> {
        let pipe = match self.input {
            Input::File if !self.path.is_file() => File::open(&self.path).map(Pipe::new),
            Input::Stdin => Pipe::stdin(),
            _ => return None,
        };
        Some(pipe.map(progress::Counted))
    }

    pub(super) fn check(
        &self,
        analysis: Option<&dyn Analysis>,
        reader: impl Read + Send,
        threads: usize,
        mut sink: impl FnMut(Finding) -> ControlFlow<()> + Send,
    ) -> io::Result<Tally> {
        let (name, mut is_done) = (&*self.location, true);
        // A baseline needs the fingerprints.
        let detail =
            if self.only_counts && self.known.is_empty() { Detail::Edits } else { Detail::Full };
        let mut tally =
            self.linter.analyze_with(detail, analysis, reader, name, threads, |finding| {
                let is_error = finding.severity == Severity::Error;
                let flow = sink(finding);
                is_done &= !is_error && flow.is_continue();
                flow
            })?;
        if let Some(target) = self.target.as_ref().filter(|_| is_done)
            && !Errors::of(&target.linter, self.open()?, name, threads)?.is_empty()
        {
            let before = match target.errors_before.get() {
                Some(errors) => errors.clone(),
                None => self.errors(threads)?,
            };
            before.report_others(
                &target.linter,
                (self.open()?, name),
                threads,
                &mut tally,
                sink,
            )?;
        }
        Ok(tally)
    }

    /// The errors that the file has in its own revision.
    pub(super) fn errors(&self, threads: usize) -> io::Result<Errors> {
        Errors::of(&self.linter, self.open()?, &self.location, threads)
    }

    pub(super) fn expects(&self, finding: &Finding) -> bool {
        self.expected.as_deref().is_some_and(|rules| is_expected(finding.rule.name, rules))
    }

    /// The complaint about a file that should be wrong and is not.
    pub(super) fn unmet_expectation(&self) -> Option<Finding> {
        let rules = match &self.expected.as_ref()?[..] {
            [] => "any rule".to_owned(),
            rules => format!("`{}`", rules.join("` or `")),
        };
        let config = &self.folder.config.name;
        let message =
            format!("this file is marked as wrong on purpose, but does not break {rules}");
        let help =
            format!("make it wrong again, or take it out of [[wrong-on-purpose]] in {config}");
        let severity = self.linter.severity(&UNMET_EXPECTATION)?;
        Some(Finding::on_line(&UNMET_EXPECTATION, severity, 1, message, help))
    }
}
