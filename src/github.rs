//! Annotations, which GitHub Actions reads from a step's output and shows on a pull request.

use std::fmt::{self, Display};

use crate::terminal::safe;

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
