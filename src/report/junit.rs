//! JUnit XML: a test case for each finding, and a passing one for each file that has none.

use std::collections::HashSet;
use std::io::{self, BufWriter, Seek, Write};

use mcplumb_lint::{Finding, Severity, Tally};
use tempfile::SpooledTempFile;

use super::{Failure, Fixes, Printer, Summary};
use crate::terminal::safe;

const MAX_BYTES_IN_MEMORY: usize = 4 << 20;

pub struct Junit<W> {
    out: W,
    fixes: Fixes,
    deny_warnings: bool,
    /// The counts come first in the document, so the cases wait here.
    cases: BufWriter<SpooledTempFile>,
    tests: u64,
    failed: u64,
    file_has_findings: bool,
    /// The furthest line of this file that has a finding, and the columns and rules seen on it.
    last_line: (u64, HashSet<(u32, &'static str)>),
}

impl<W: Write> Junit<W> {
    pub fn new(out: W, fixes: Fixes, deny_warnings: bool) -> Self {
        let cases = BufWriter::new(SpooledTempFile::new(MAX_BYTES_IN_MEMORY));
        Self {
            out,
            fixes,
            deny_warnings,
            cases,
            tests: 0,
            failed: 0,
            file_has_findings: false,
            last_line: Default::default(),
        }
    }

    /// Whether no earlier case can have this finding's rule and position. Findings come mostly in
    /// the order of their lines, so only one line is remembered.
    fn is_first(&mut self, finding: &Finding) -> bool {
        let (line, seen) = &mut self.last_line;
        if finding.line > *line {
            *line = finding.line;
            seen.clear();
        }
        finding.line == *line && seen.insert((finding.column, finding.rule.name))
    }

    fn case(&mut self, file: &str, name: &str, body: &str) -> io::Result<()> {
        self.tests += 1;
        let (file, name) = (escape(file), escape(name));
        let attributes = format_args!(r#"classname="{file}" name="{name}" file="{file}""#);
        writeln!(self.cases, "    <testcase {attributes}>{body}</testcase>")
    }
}

impl<W: Write + Send> Printer for Junit<W> {
    fn finding(&mut self, file: &str, finding: &Finding) -> io::Result<()> {
        self.file_has_findings = true;
        let (rule, severity) = (finding.rule.name, finding.severity.name());
        let place = format!("{file}:{}:{}", finding.line, finding.column);
        let text = escape(&format!("{place}: {severity}: {}", self.fixes.explain(finding)));
        let body = if self.deny_warnings || finding.severity == Severity::Error {
            self.failed += 1;
            let message = escape(&finding.message);
            format!(r#"<failure type="{rule}" message="{message}">{text}</failure>"#)
        } else {
            format!("<system-out>{text}</system-out>")
        };
        // GitLab shows only one of several cases with the same name.
        let name = match self.is_first(finding) {
            true => format!("{rule} at {place}"),
            false => format!("{rule} at {place} (case {})", self.tests + 1),
        };
        self.case(file, &name, &body)
    }

    fn file_done(&mut self, file: &str, tally: &Tally) -> io::Result<()> {
        self.last_line = Default::default();
        if std::mem::take(&mut self.file_has_findings) || tally.messages == 0 {
            return Ok(());
        }
        self.case(file, file, "")
    }

    fn finish(&mut self, summary: &Summary, failures: &[Failure]) -> io::Result<()> {
        for Failure { file, message } in failures {
            let file = file.as_deref().unwrap_or("mcplumb");
            let name = format!("cannot check {file} (case {})", self.tests + 1);
            self.case(file, &name, &format!(r#"<error message="{}"/>"#, escape(message)))?;
        }
        let Self { out, tests, failed, .. } = self;
        let errors = failures.len();
        let totals =
            format!(r#"name="mcplumb" tests="{tests}" failures="{failed}" errors="{errors}""#);
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, "<testsuites {totals}>\n  <testsuite {totals}>")?;
        self.cases.rewind()?;
        io::copy(self.cases.get_mut(), out)?;
        let summary = escape(&summary.lines(self.fixes).join("\n"));
        writeln!(out, "    <system-out>{summary}</system-out>\n  </testsuite>\n</testsuites>")?;
        out.flush()
    }
}

/// For an attribute or an element.
fn escape(text: &str) -> String {
    let line = |line| {
        let line = safe(line).replace('&', "&amp;").replace('"', "&quot;");
        line.replace('<', "&lt;").replace('>', "&gt;")
    };
    text.split('\n').map(line).collect::<Vec<_>>().join("&#10;")
}
