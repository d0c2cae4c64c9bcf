//! One annotation for each finding, and a job summary.

use std::io::{self, Write};

use mcplumb_lint::Finding;

use super::job_summary::JobSummary;
use super::{Failure, Fixes, Printer, Summary};
use crate::github::{self, Annotation};
use crate::terminal::safe;

pub struct Github<W> {
    out: W,
    fixes: Fixes,
    job_summary: JobSummary,
}

impl<W> Github<W> {
    pub fn new(out: W, fixes: Fixes) -> Self {
        Self { out, fixes, job_summary: JobSummary::new() }
    }
}

impl<W: Write + Send> Printer for Github<W> {
    fn finding(&mut self, file: &str, finding: &Finding) -> io::Result<()> {
        self.job_summary.add(file, finding);
        let (line, column) = (finding.line, finding.column);
        // The job's log shows only the message, so that names the place too.
        let message = format!("{}:{line}:{column}: {}", safe(file), self.fixes.explain(finding));
        let annotation = Annotation {
            level: finding.severity.name(),
            title: finding.rule.name,
            file: Some(file),
            position: Some((line, column.into())),
            message: &message,
        };
        writeln!(self.out, "{annotation}")
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn finish(&mut self, summary: &Summary, failures: &[Failure]) -> io::Result<()> {
        for Failure { file, message } in failures {
            let file = file.as_deref();
            let annotation =
                Annotation { level: "error", title: "mcplumb", file, position: None, message };
            writeln!(self.out, "{annotation}")?;
        }
        let totals = summary.lines(self.fixes);
        totals.iter().try_for_each(|line| writeln!(self.out, "{}", safe(line)))?;
        github::append_job_summary(|page| self.job_summary.write(page, &totals, failures));
        self.out.flush()
    }
}
