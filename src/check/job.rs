//! One input, and what the configuration says of it.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use mcplumb_lint::{Finding, Linter, Severity, rules::UNMET_EXPECTATION};

use super::live::Pipe;
use crate::baseline::Known;
use crate::config::Folder;
use crate::config::file::{Level, Levels, Named, RuleName};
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
    pub(super) levels: Levels,
    /// If the file is wrong on purpose, the rules that it may break. Empty means any but the leaks.
    pub(super) expected: Option<Vec<RuleName>>,
    pub(super) known: Known,
    /// Why fixes could not be written, once that has been tried.
    pub(super) unfixable: OnceLock<&'static str>,
}

impl Job {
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

    /// The finding's severity in this file, unless its rule is off.
    pub(super) fn severity(&self, finding: &Finding) -> Option<Severity> {
        match self.levels.get(&Named(finding.rule.name)) {
            None => Some(finding.severity),
            Some(Level::Off) => None,
            Some(Level::Warning) => Some(Severity::Warning),
            Some(Level::Error) => Some(Severity::Error),
        }
    }

    pub(super) fn expects(&self, finding: &Finding) -> bool {
        match self.expected.as_deref() {
            None => false,
            // A real secret may slip into a faulty fixture as well as into any other.
            Some([]) => !finding.rule.name.starts_with("leaked-"),
            Some(rules) => rules.contains(&finding.rule.name),
        }
    }

    /// The complaint about a file that should be wrong and is not.
    pub(super) fn unmet_expectation(&self) -> Option<Finding> {
        let rules = match &self.expected.as_ref()?[..] {
            [] => "any rule".to_owned(),
            rules => format!("`{}`", rules.join("` or `")),
        };
        let config = &self.folder.config.name;
        Some(Finding {
            rule: &UNMET_EXPECTATION,
            severity: UNMET_EXPECTATION.severity,
            line: 1,
            column: 1,
            end_column: 1,
            pointer: String::new(),
            message: format!("this file is marked as wrong on purpose, but does not break {rules}"),
            help: format!("restore its fault, or take it out of [[wrong-on-purpose]] in {config}"),
            snippet: None,
            fingerprint: 0,
            fix: None,
            cause: None,
        })
    }
}
