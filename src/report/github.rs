//! One annotation for each finding.

use std::io::{self, Write};

use mcplumb_lint::Finding;

use super::{Failure, Fixes, Printer, Summary};
use crate::github::Annotation;
use crate::terminal::safe;

pub struct Github<W> {
    pub out: W,
    pub fixes: Fixes,
}

impl<W: Write + Send> Printer for Github<W> {
    fn finding(&mut self, file: &str, finding: &Finding) -> io::Result<()> {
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
        for line in summary.lines(self.fixes) {
            writeln!(self.out, "{}", safe(&line))?;
        }
        self.out.flush()
    }
}
