//! Checks Model Context Protocol messages and conversations.
//!
//! ```
//! use std::ops::ControlFlow;
//! use mcplumb_lint::{Linter, Settings};
//!
//! let fixture = r#"{"completion": {"values": [{"value": 45, "title": "Trip"}]}}"#;
//! let mut rules = Vec::new();
//! Linter::new(&Settings::default())?.lint(fixture.as_bytes(), "fixture.json".as_ref(), 1, |finding| {
//!     rules.push(finding.rule.name);
//!     ControlFlow::Continue(())
//! })?;
//! assert_eq!(rules, ["non-string-completion-value"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod conversation;
mod edit;
mod envelope;
mod fault;
mod finding;
mod fix;
mod judge;
mod locate;
mod masking;
mod migrate;
mod recognize;
mod review;
mod rule;
pub mod rules;
mod run;
mod schemas;
mod settings;
mod user_schema;
mod validate;

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

pub use finding::{Cause, Finding, Snippet, Tally};
pub use fix::{Edit, Fix, Fixed, Safety};
pub use migrate::Migration;
pub use rule::{Example, Rule, Severity, UnknownRule};
pub use rules::RULES;
pub use settings::{Settings, SettingsError, Spec};

/// Cheap to make, and meant to be shared between threads: it keeps the schemas that it has loaded.
pub struct Linter {
    schemas: schemas::Schemas,
    detector: mcplumb_secrets::Detector,
    sound_schemas: user_schema::SoundSchemas,
}

impl Linter {
    pub fn new(settings: &Settings) -> Result<Self, SettingsError> {
        Ok(Self {
            schemas: schemas::Schemas::new(settings)?,
            detector: mcplumb_secrets::Detector::new(
                &settings.allowed_leaks,
                &settings.extra_leaks,
            )?,
            sound_schemas: user_schema::SoundSchemas::default(),
        })
    }

    /// Gives `sink` each finding, in the order of the file. `name` is the file's path, whose
    /// extension and folder say how to read it.
    pub fn lint(
        &self,
        reader: impl Read + Send,
        name: &Path,
        threads: usize,
        sink: impl FnMut(Finding) -> ControlFlow<()> + Send,
    ) -> io::Result<Tally> {
        run::run(self, &judge::judge, false, reader, name, threads, sink)
    }

    /// Like [`Linter::lint`] on JSON Lines, and reports `remarks` among the findings. They must be
    /// in the order of their lines.
    pub fn lint_with_remarks(
        &self,
        reader: impl Read + Send,
        remarks: &[rules::probe::Remark],
        threads: usize,
        sink: impl FnMut(Finding) -> ControlFlow<()> + Send,
    ) -> io::Result<Tally> {
        let judge: run::Judge = &|linter, facts, faults| {
            judge::judge(linter, facts, faults);
            rules::probe::adopt(remarks, faults);
        };
        run::run(self, judge, false, reader, Path::new("recording.jsonl"), threads, sink)
    }

    /// Applies the fixes of the findings that `wanted` accepts. A byte order mark stays.
    pub fn fix(&self, text: &str, name: &Path, wanted: impl Fn(&Finding) -> bool + Sync) -> Fixed {
        fix::settle(text, wanted, |text, sink| self.lint(text.as_bytes(), name, 1, sink))
    }

    /// Hides whatever is sensitive in a line of a file.
    pub fn mask(&self, line: &str) -> String {
        mcplumb_secrets::ranges::hide(line, &self.detector.sensitive_in_line(line))
    }
}
