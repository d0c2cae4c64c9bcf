//! Checks Model Context Protocol messages and conversations.

mod finding;
mod fix;
pub mod leaks;
mod rule;
pub mod rules;
mod settings;

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

pub use finding::{Finding, Snippet, Tally};
pub use fix::{Edit, Fix, Fixed, Safety};
pub use rule::{Example, Rule, Severity, UnknownRule};
pub use rules::RULES;
pub use settings::{Settings, SettingsError, Spec};

/// Cheap to make, and meant to be shared between threads: it keeps the schemas that it has loaded.
pub struct Linter;

impl Linter {
    pub fn new(_settings: &Settings) -> Result<Self, SettingsError> {
        Ok(Self)
    }

    /// Gives `sink` each finding, in the order of the file. `name` is the file's path, whose
    /// extension and folder say how to read it.
    pub fn lint(
        &self,
        _reader: impl Read + Send,
        _name: &Path,
        _threads: usize,
        _sink: impl FnMut(Finding) -> ControlFlow<()> + Send,
    ) -> io::Result<Tally> {
        let mut tally = Tally::default();
        tally.skip("the rules are not written yet", 1);
        Ok(tally)
    }

    /// Applies the fixes of the findings that `wanted` accepts. A byte order mark stays.
    pub fn fix(
        &self,
        text: &str,
        _name: &Path,
        _wanted: impl Fn(&Finding) -> bool + Sync,
    ) -> Fixed {
        fix::settle(text, |_| Vec::new())
    }

    /// Hides whatever is sensitive in a line of a file.
    pub fn mask(&self, line: &str) -> String {
        line.to_owned()
    }
}
