//! The results of a run. Every text in them is masked, but may still hold control characters.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use mcplumb_schema::Side;

use crate::audit::Audit;
use crate::fix::Fix;
use crate::rule::{Rule, Severity};
use crate::snippet::Snippet;

#[derive(Debug, Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// Of the offending token in the file, from 1.
    pub line: u64,
    /// In characters, from 1.
    pub column: u32,
    /// Just past the token, or past its first line.
    pub end_column: u32,
    /// Within the message.
    pub pointer: String,
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// Absent where the file holds the message in base64, which cannot be masked in part.
    pub snippet: Option<Snippet>,
    /// Earlier places that explain the finding, such as the request of a response.
    pub related: Vec<Related>,
    /// Tells findings apart without their position, and without revealing anything that was
    /// masked. Baselines store it.
    pub fingerprint: u64,
    /// The fingerprints that earlier releases may have given the finding. They can depend on a
    /// secret, so they are only for looking up, and must never be stored or shown.
    pub former_fingerprints: Vec<u64>,
    /// Who wrote the message, if that is known.
    pub sender: Option<Side>,
    pub fix: Option<Fix>,
    /// Set by a migration.
    pub cause: Option<Cause>,
}

/// A secondary label in the same file.
#[derive(Debug, Clone)]
pub struct Related {
    pub line: u64,
    pub column: u32,
    pub end_column: u32,
    /// What is there, such as "first used here".
    pub label: &'static str,
    pub snippet: Option<Snippet>,
}

/// The change between two revisions that makes the second reject something.
#[derive(Debug, Clone)]
pub struct Cause {
    /// As `mcplumb diff` gives it, unless only the prose states the change.
    pub id: String,
    pub message: String,
}

impl Finding {
    /// A finding about a whole file or block, which has no token to point at.
    pub fn on_line(
        rule: &'static Rule,
        severity: Severity,
        line: u64,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            rule,
            severity,
            line,
            column: 1,
            end_column: 1,
            pointer: String::new(),
            message: message.into(),
            help: help.into(),
            snippet: None,
            related: Vec::new(),
            fingerprint: 0,
            former_fingerprints: Vec::new(),
            sender: None,
            fix: None,
            cause: None,
        }
    }

    /// The pointer with `*` for each index, which stays the same when items move.
    pub fn pointer_pattern(&self) -> String {
        let mut pattern = String::with_capacity(self.pointer.len());
        for key in self.pointer.split('/').skip(1) {
            pattern.extend(["/", if key.parse::<u64>().is_ok() { "*" } else { key }]);
        }
        pattern
    }
}

/// How much of the input was checked.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tally {
    /// MCP messages, bare results and bare tools.
    pub messages: u64,
    /// What was left unchecked, in whole or in part, by reason.
    pub skipped: BTreeMap<String, u64>,
    /// The file is not text, so nothing in it was checked.
    pub is_binary: bool,
    /// The JSON code blocks of a document, and how many of them were checked.
    pub json_blocks: u64,
    pub checked_json_blocks: u64,
    /// The findings in blocks that are marked as wrong on purpose.
    pub expected: u64,
    /// Present if the settings ask for it.
    pub audit: Option<Box<Audit>>,
}

impl Tally {
    pub(crate) fn new(audit: bool) -> Self {
        Self { audit: audit.then(Box::default), ..Self::default() }
    }

    /// Counts one skipped part, and notes its line in the audit.
    pub(crate) fn skip_at(&mut self, line: u64, is_example: bool, reason: &str) {
        self.skip(reason, 1);
        self.audit.iter_mut().for_each(|audit| audit.skipped(line, is_example, reason));
    }

    pub(crate) fn skip(&mut self, reason: &str, count: u64) {
        match self.skipped.get_mut(reason) {
            _ if count == 0 => {}
            Some(total) => *total += count,
            None => drop(self.skipped.insert(reason.to_owned(), count)),
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.messages += other.messages;
        self.json_blocks += other.json_blocks;
        self.checked_json_blocks += other.checked_json_blocks;
        self.expected += other.expected;
        if let Some(audit) = other.audit {
            self.audit.get_or_insert_default().merge(*audit);
        }
        for (reason, count) in &other.skipped {
            self.skip(reason, *count);
        }
    }
}
