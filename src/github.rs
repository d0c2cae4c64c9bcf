//! What GitHub Actions reads from a step: annotations in its output, and a job summary.

use std::env;
use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, Write};

use crate::terminal::{self, safe};

/// GitHub drops a step's summary if it is over 1 MiB, and a step may write more than one report.
const MAX_SUMMARY_BYTES: usize = 450 << 10;

/// Adds the Markdown that `write` produces to the job's summary page, when run in GitHub Actions.
pub fn append_job_summary(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) {
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return;
    };
    let mut page = Vec::new();
    let appended = write(&mut page).and_then(|()| {
        if page.len() > MAX_SUMMARY_BYTES {
            let end = page[..MAX_SUMMARY_BYTES].iter().rposition(|byte| *byte == b'\n');
            page.truncate(end.unwrap_or_default());
            page.extend(b"\n\nThe rest is too long for this page; see the job's log.\n");
        }
        let mut file = terminal::masked(File::options().create(true).append(true).open(&path)?);
        file.write_all(&page)?;
        writeln!(file)?;
        file.flush()
    });
    // The annotations and the exit code still carry the result.
    if let Err(error) = appended {
        terminal::warning(format_args!("cannot write the job summary {}: {error}", path.display()));
    }
}

/// One workflow command, without the line end. No text in it can start another command.
pub struct Annotation<'a> {
    /// `error`, `warning` or `notice`.
    pub level: &'a str,
    pub title: &'a str,
    pub file: Option<&'a str>,
    /// The line and column in `file`, from 1.
    pub position: Option<(u64, u64)>,
    /// May have several lines.
    pub message: &'a str,
}

impl Display for Annotation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "::{} title={}", self.level, property(self.title))?;
        if let Some(file) = self.file {
            write!(f, ",file={}", property(file))?;
            if let Some((line, column)) = self.position {
                write!(f, ",line={line},col={column}")?;
            }
        }
        write!(f, "::{}", self.message.lines().map(data).collect::<Vec<_>>().join("%0A"))
    }
}

fn data(line: &str) -> String {
    safe(line).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_field() {
        let annotation = Annotation {
            level: "error",
            title: "a::b",
            file: Some("x,line=9\n.json"),
            position: Some((3, 7)),
            message: "100%\n::warning::\r!",
        };
        assert_eq!(
            annotation.to_string(),
            r"::error title=a%3A%3Ab,file=x%2Cline=9\n.json,line=3,col=7::100%25%0A::warning::\r!"
        );
    }
}
