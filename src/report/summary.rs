//! The totals of a run.

use std::collections::BTreeMap;

use mcplumb_lint::{Finding, Safety, Severity, Tally};
use schemars::JsonSchema;
use serde::Serialize;

use super::Fixes;
use super::coverage::RevisionCoverage;
use crate::terminal::{counted, grouped};

#[derive(Default, Serialize, JsonSchema)]
pub struct Summary {
    /// Files that were read, with or without messages.
    pub files: u64,
    /// MCP messages, bare results and bare tools.
    pub messages: u64,
    /// Parts of those files that were left unchecked, in whole or in part.
    pub skipped: u64,
    /// JSON code blocks in documents.
    pub json_blocks: u64,
    /// Those of them in which something was checked.
    pub checked_json_blocks: u64,
    pub errors: u64,
    pub warnings: u64,
    /// The `skipped` parts, by reason.
    pub skipped_reasons: BTreeMap<String, u64>,
    /// Files and folders that were not read, by reason. What .gitignore lists is not counted.
    pub skipped_paths: BTreeMap<&'static str, u64>,
    /// Fixes that this run applied.
    pub fixed: u64,
    /// Findings that have a safe fix.
    pub fixable: u64,
    /// Findings that have a fix which loses data.
    pub fixable_unsafely: u64,
    /// Findings that were not reported because their file or code block is wrong on purpose.
    pub expected: u64,
    /// Findings that were not reported because a baseline has them.
    pub baselined: u64,
    /// Findings that a baseline has and the files no longer do.
    pub stale_baseline: u64,
    /// With `--coverage`: what no message exercises, for each revision that was used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Vec<RevisionCoverage>>,
}

/// Something that mcplumb could not do.
#[derive(Serialize, JsonSchema)]
pub struct Failure {
    pub file: Option<String>,
    pub message: String,
}

impl Summary {
    pub fn count(&mut self, finding: &Finding) {
        match finding.severity {
            Severity::Error => self.errors += 1,
            Severity::Warning => self.warnings += 1,
        }
        match finding.fix.as_ref().filter(|fix| fix.edits.is_ok()).map(|fix| fix.safety) {
            Some(Safety::Safe) => self.fixable += 1,
            Some(Safety::Unsafe) => self.fixable_unsafely += 1,
            None => {}
        }
    }

    pub(super) fn add_file(&mut self, tally: Tally) {
        self.files += 1;
        self.messages += tally.messages;
        self.json_blocks += tally.json_blocks;
        self.checked_json_blocks += tally.checked_json_blocks;
        self.expected += tally.expected;
        for (reason, count) in tally.skipped {
            self.skipped += count;
            *self.skipped_reasons.entry(reason).or_default() += count;
        }
    }

    /// For people: the verdict, and then only what is not zero.
    pub(super) fn lines(&self, fixes: Fixes) -> Vec<String> {
        let verdict = match (self.errors, self.warnings) {
            (0, 0) if self.messages == 0 => String::new(),
            (0, 0) => ": no errors".to_owned(),
            (errors, 0) => format!(": {}", counted(errors, "error")),
            (0, warnings) => format!(": {}", counted(warnings, "warning")),
            (errors, warnings) => {
                format!(": {}, {}", counted(errors, "error"), counted(warnings, "warning"))
            }
        };
        let (messages, files) = (counted(self.messages, "message"), counted(self.files, "file"));
        let mut lines = vec![format!("Checked {messages} in {files}{verdict}.")];
        if let Fixes::With(flag) = fixes {
            let unsafely = format!("`{flag} --unsafe-fixes`, which drops data");
            let fixable = [(self.fixable, format!("`{flag}`")), (self.fixable_unsafely, unsafely)];
            for (count, how) in fixable.into_iter().filter(|(count, _)| *count > 0) {
                lines.push(format!("{} fixable with {how}.", grouped(count)));
            }
        }
        if self.checked_json_blocks < self.json_blocks {
            let (checked, blocks) =
                (self.checked_json_blocks, counted(self.json_blocks, "JSON block"));
            lines.push(format!("Checked {checked} of {blocks}; `--verbose` lists them."));
        }
        let mut add = |before: &str, count: u64, noun: &str, after: &str| {
            if count > 0 {
                lines.push(format!("{before} {}{after}.", counted(count, noun)));
            }
        };
        let fixed = if matches!(fixes, Fixes::Previewed) { "Would fix" } else { "Fixed" };
        add(fixed, self.fixed, "problem", "");
        add("Allowed", self.expected, "finding", " in files or blocks that are wrong on purpose");
        add("The baseline hides", self.baselined, "finding", "");
        let stale = " no longer found; `--write-baseline` updates it";
        add("The baseline lists", self.stale_baseline, "finding", stale);
        for (reason, count) in &self.skipped_reasons {
            add("Skipped", *count, "item", &format!(": {reason}"));
        }
        for (reason, count) in &self.skipped_paths {
            add("Skipped", *count, "path", &format!(": {reason}"));
        }
        lines.extend(self.coverage.iter().flatten().flat_map(RevisionCoverage::lines));
        lines
    }
}
