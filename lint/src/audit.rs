//! An account of what was checked, which is kept only on request.

use std::collections::BTreeMap;

use mcplumb_scan::Message;

use crate::coverage::Coverage;
use crate::fit::Fit;
use crate::subject::{MessageInfo, Subject};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Audit {
    /// The first line and the count of each description. An example has an entry of its own, keyed
    /// by its line. The messages of a conversation share entries, so that a long log needs few.
    entries: BTreeMap<(Option<u64>, String), (u64, u64)>,
    pub coverage: Coverage,
}

/// What happened to one or more parts of a file.
pub struct AuditEntry<'a> {
    /// The line of the first of them.
    pub line: u64,
    pub count: u64,
    pub description: &'a str,
}

impl Audit {
    /// The entries in the order of the file.
    pub fn entries(&self) -> Vec<AuditEntry<'_>> {
        let mut entries: Vec<_> = (self.entries.iter())
            .map(|((_, description), &(line, count))| AuditEntry { line, count, description })
            .collect();
        entries.sort_by_key(|entry| entry.line);
        entries
    }

    pub(crate) fn checked(
        &mut self,
        message: Message<'_>,
        info: &MessageInfo<'_>,
        fit: Option<&Fit<'_>>,
    ) {
        let what = match info.subject {
            Subject::Call(method) => format!("a call of `{}`", method.name),
            Subject::UnknownCall { .. } => "a call of an unknown method".into(),
            Subject::Result(Some(method)) => format!("a result of `{method}`"),
            Subject::Result(None) => "a result of an unknown method".into(),
            Subject::Error(_) => "an error response".into(),
            Subject::Instance(name) | Subject::Member(name) => format!("`{name}`"),
            Subject::Fragment(_) => "a tool".into(),
            Subject::Other => "an envelope only".into(),
        };
        let revision = match (info.revision, fit) {
            (Some(revision), _) => format!(", against {revision}"),
            (None, Some(fit)) => format!(", against {} (the best fit)", fit.schema.revision),
            (None, None) => String::new(),
        };
        let context = message.context();
        let is_example = context.standalone || context.in_document;
        self.add(message.place(0..1).line, is_example, format!("checked as {what}{revision}"));
        fit.inspect(|fit| self.coverage.record(fit.schema, &fit.walk));
    }

    pub(crate) fn skipped(&mut self, line: u64, is_example: bool, reason: &str) {
        self.add(line, is_example, format!("skipped: {reason}"));
    }

    fn add(&mut self, line: u64, is_example: bool, description: String) {
        self.entries.entry((is_example.then_some(line), description)).or_insert((line, 0)).1 += 1;
    }

    pub(crate) fn merge(&mut self, later: Self) {
        for (key, (line, count)) in later.entries {
            self.entries.entry(key).or_insert((line, 0)).1 += count;
        }
        self.coverage.merge(later.coverage);
    }
}
