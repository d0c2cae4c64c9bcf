//! The report for programs. The comments on these types are the text of its JSON Schema.

use std::io::{self, Write};

use mcplumb_lint::Safety;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Failure, Printer, Summary};
use crate::terminal::safe;

/// What `mcplumb lint --format json` prints. Later releases may add fields.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "mcplumb lint report")]
pub struct Document<'a> {
    /// In the order of the files, and within each in the order in which they were found.
    findings: &'a [Finding<'a>],
    /// If there are any, the exit code is 2.
    failures: &'a [Failure],
    summary: &'a Summary,
}

#[derive(Serialize, JsonSchema)]
struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    file: &'a str,
    /// Of the offending token in the file, from 1.
    line: u64,
    /// In characters, from 1.
    column: u32,
    /// Just past the token, or past its first line.
    end_column: u32,
    /// A JSON Pointer within the message.
    pointer: &'a str,
    message: &'a str,
    /// What to do about it.
    help: &'a str,
    fix: Option<Fix<'a>>,
    /// Other places in the file that explain the finding, such as the request of a response.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    related: Vec<Related>,
    /// From `mcplumb migrate`: the change that causes the finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Change<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Related {
    line: u64,
    column: u32,
    end_column: u32,
    /// What is there.
    message: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct Change<'a> {
    /// As `mcplumb diff` gives it, unless only the prose states the change.
    id: &'a str,
    message: &'a str,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Error,
    Warning,
}

#[derive(Serialize, JsonSchema)]
struct Fix<'a> {
    title: &'a str,
    /// Whether it keeps all data, and so needs no --unsafe-fixes.
    safe: bool,
    /// Why it cannot be applied to this file, if it cannot.
    obstacle: Option<&'a str>,
}

/// A JSON document whose first empty array is filled as the items come, one on each line.
pub(super) struct Streamed<W> {
    out: W,
    has_items: bool,
}

impl<W: Write> Streamed<W> {
    pub fn new(out: W) -> Self {
        Self { out, has_items: false }
    }

    /// `opening` is the document up to the array's bracket.
    pub fn push(&mut self, opening: &str, item: &impl Serialize) -> io::Result<()> {
        self.push_text(opening, &serde_json::to_string(item)?)
    }

    /// Like [`Self::push`], for an item that is already JSON.
    pub fn push_text(&mut self, opening: &str, json: &str) -> io::Result<()> {
        let before = if std::mem::replace(&mut self.has_items, true) { "," } else { opening };
        // JSON itself would leave bidirectional and some control characters as they are.
        write!(self.out, "{before}\n{}", safe(json))
    }

    pub fn finish(&mut self, opening: &str, document: &impl Serialize) -> io::Result<()> {
        let whole = serde_json::to_string(document)?;
        let rest = whole.strip_prefix(opening).expect("the array comes first");
        writeln!(self.out, "{}{}", if self.has_items { "\n" } else { opening }, safe(rest))?;
        self.out.flush()
    }
}

const OPENING: &str = r#"{"findings":["#;

pub(super) struct Json<W>(Streamed<W>);

impl<W: Write> Json<W> {
    pub fn new(out: W) -> Self {
        Self(Streamed::new(out))
    }
}

impl<W: Write + Send> Printer for Json<W> {
    fn finding(&mut self, file: &str, finding: &mcplumb_lint::Finding) -> io::Result<()> {
        let finding = Finding {
            rule: finding.rule.name,
            severity: match finding.severity {
                mcplumb_lint::Severity::Error => Severity::Error,
                mcplumb_lint::Severity::Warning => Severity::Warning,
            },
            file,
            line: finding.line,
            column: finding.column,
            end_column: finding.end_column,
            pointer: &finding.pointer,
            message: &finding.message,
            help: &finding.help,
            related: (finding.related.iter())
                .map(|it| Related {
                    line: it.line,
                    column: it.column,
                    end_column: it.end_column,
                    message: it.label,
                })
                .collect(),
            change: finding.cause.as_ref().map(|it| Change { id: &it.id, message: &it.message }),
            fix: finding.fix.as_ref().map(|fix| Fix {
                title: fix.title,
                safe: fix.safety == Safety::Safe,
                obstacle: fix.edits.as_ref().err().copied(),
            }),
        };
        self.0.push(OPENING, &finding)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.out.flush()
    }

    fn finish(&mut self, summary: &Summary, failures: &[Failure]) -> io::Result<()> {
        self.0.finish(OPENING, &Document { findings: &[], failures, summary })
    }
}
