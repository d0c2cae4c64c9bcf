//! SARIF 2.1.0, which code scanning services read.

use std::io::{self, Write};
use std::path::Path;

use mcplumb_lint::{Finding, Rule};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::json::Streamed;
use super::shortlist::Shortlist;
use super::{Failure, Fixes, Printer, Summary};
use crate::terminal::{self, counted, grouped};

/// GitHub rejects a whole file that has more results.
const MAX_RESULTS: usize = 25_000;
const OPENING: &str = r#"{"version":"2.1.0","runs":[{"results":["#;
const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub struct Sarif<W> {
    document: Streamed<W>,
    results: Shortlist<String>,
    fixes: Fixes,
}

impl<W: Write> Sarif<W> {
    pub fn new(out: W, fixes: Fixes) -> Self {
        Self { document: Streamed::new(out), results: Shortlist::new(MAX_RESULTS), fixes }
    }
}

impl<W: Write + Send> Printer for Sarif<W> {
    fn finding(&mut self, file: &str, finding: &Finding) -> io::Result<()> {
        let location = |line: u64, column: u32, end_column: u32| {
            let region = json!({"startLine": line, "startColumn": column, "endColumn": end_column.max(column)});
            json!({"artifactLocation": {"uri": uri(file)}, "region": region})
        };
        let result = || {
            let mut result = json!({
                "ruleId": finding.rule.name,
                "level": finding.severity.name(),
                "message": text(&self.fixes.explain(finding)),
                "locations": [{"physicalLocation": location(finding.line, finding.column, finding.end_column)}],
                "partialFingerprints": {"mcplumb/v1": format!("{:016x}", finding.fingerprint)},
                "properties": {"pointer": finding.pointer},
            });
            if !finding.related.is_empty() {
                let related = finding.related.iter().map(|it| {
                    json!({"physicalLocation": location(it.line, it.column, it.end_column), "message": text(it.label)})
                });
                result["relatedLocations"] = related.collect();
            }
            result
        };
        self.results.offer(finding.severity, || result().to_string());
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, failures: &[Failure]) -> io::Result<()> {
        let notify = |it: &Failure| json!({"level": "error", "message": text(&it.message)});
        let mut notifications: Vec<_> = failures.iter().map(notify).collect();
        let left_out = self.results.left_out();
        if left_out > 0 {
            let message = format!(
                "the SARIF report leaves out {}, warnings first, because GitHub accepts at most \
                 {}; `--format json` lists them all",
                counted(left_out, "finding"),
                grouped(MAX_RESULTS),
            );
            terminal::warning(&message);
            notifications.push(json!({"level": "warning", "message": text(&message)}));
        }
        self.results.kept().try_for_each(|result| self.document.push_text(OPENING, result))?;
        let run = json!({
            "results": [],
            "tool": {"driver": {
                "name": "mcplumb",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": crate::rules::all().map(describe).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": failures.is_empty(),
                "toolExecutionNotifications": notifications,
            }],
            "properties": {"summary": summary, "resultsLeftOut": left_out},
        });
        self.document
            .finish(OPENING, &json!({"version": "2.1.0", "runs": [run], "$schema": SCHEMA}))
    }
}

fn describe(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": text(rule.what),
        "fullDescription": text(rule.why),
        "help": text(&format!("{} See {}.", rule.why, rule.clause)),
        "defaultConfiguration": {"level": rule.severity.name()},
    })
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link.
fn text(plain: &str) -> Value {
    json!({"text": plain.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn uri(file: &str) -> String {
    let encoded = utf8_percent_encode(file, RESERVED).to_string();
    match (Path::new(file).is_absolute(), file.starts_with('/')) {
        (false, _) => encoded,
        (true, true) => format!("file://{encoded}"),
        (true, false) => format!("file:///{}", encoded.replacen("%3A", ":", 1)),
    }
}
