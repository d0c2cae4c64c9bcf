//! The findings as Markdown for the job's summary page, since GitHub shows only a few annotations.

use std::collections::BTreeMap;
use std::io::{self, Write};

use mcplumb_lint::Finding;

use super::Failure;
use super::shortlist::Shortlist;
use crate::markdown::{cell, code, prose};
use crate::terminal::{counted, grouped};

const MAX_ROWS: usize = 500;

pub struct JobSummary {
    /// By severity and rule.
    counts: BTreeMap<(&'static str, &'static str), usize>,
    rows: Shortlist<String>,
}

impl JobSummary {
    pub fn new() -> Self {
        Self { counts: BTreeMap::new(), rows: Shortlist::new(MAX_ROWS) }
    }

    pub fn add(&mut self, file: &str, finding: &Finding) {
        let (severity, rule) = (finding.severity.name(), finding.rule.name);
        *self.counts.entry((severity, rule)).or_default() += 1;
        self.rows.offer(finding.severity, || {
            let place = code(&format!("{file}:{}:{}", finding.line, finding.column));
            let [place, message, help] =
                [place, prose(&finding.message), prose(&finding.help)].map(|it| cell(&it));
            format!("| {place} | {severity} | `{rule}` | {message} | {help} |")
        });
    }

    pub fn write(
        &self,
        out: &mut impl Write,
        totals: &[String],
        failures: &[Failure],
    ) -> io::Result<()> {
        writeln!(out, "## mcplumb\n")?;
        for failure in failures.iter().take(MAX_ROWS) {
            writeln!(out, "**Error:** {}\n", prose(&failure.message))?;
        }
        totals.iter().try_for_each(|line| writeln!(out, "{}\n", prose(line)))?;
        if self.counts.is_empty() {
            return Ok(());
        }
        writeln!(out, "| Rule | Level | Findings |\n| --- | --- | --: |")?;
        for ((severity, rule), count) in &self.counts {
            writeln!(out, "| `{rule}` | {severity} | {} |", grouped(count))?;
        }
        writeln!(out, "\n| Location | Level | Rule | Problem | Help |")?;
        writeln!(out, "| --- | --- | --- | --- | --- |")?;
        self.rows.kept().try_for_each(|row| writeln!(out, "{row}"))?;
        match self.rows.left_out() {
            0 => Ok(()),
            count => writeln!(out, "\nThe job's log has {}.", counted(count, "more finding")),
        }
    }
}
