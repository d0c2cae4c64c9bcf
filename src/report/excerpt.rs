//! The lines of a finding, as a file for codespan-reporting. A log may be too large to hold, so
//! the excerpt has only those lines, each with its real number.

use std::ops::Range;

use codespan_reporting::diagnostic::{Label, LabelStyle};
use codespan_reporting::files::{Error, Files};
use mcplumb_lint::{Finding, MaskedSnippet, Snippet};

use crate::terminal::safe;

#[derive(Default)]
pub struct Excerpt {
    name: String,
    text: String,
    lines: Vec<Line>,
    /// That of the finding, which the heading shows.
    column: usize,
}

struct Line {
    number: u64,
    /// In the excerpt's text.
    range: Range<usize>,
}

impl Excerpt {
    /// Also returns the labels, which point into the excerpt.
    pub fn of(file: &str, finding: &Finding) -> (Self, Vec<Label<()>>) {
        let primary = (
            finding.line,
            finding.column,
            finding.snippet.as_ref(),
            LabelStyle::Primary,
            &*finding.pointer,
        );
        let related =
            finding.related.iter().filter(|it| finding.snippet.is_some() && it.snippet.is_some());
        let related = related
            .map(|it| (it.line, it.column, it.snippet.as_ref(), LabelStyle::Secondary, it.label));
        let mut places: Vec<_> = related.chain([primary]).collect();
        places.sort_by_key(|(line, column, ..)| (*line, *column));

        let mut excerpt =
            Self { name: safe(file).into(), column: finding.column as usize, ..Self::default() };
        let labels = places.into_iter().map(|(line, _, snippet, style, message)| {
            Label::new(style, (), excerpt.add(line, snippet)).with_message(safe(message))
        });
        let labels = labels.collect();
        (excerpt, labels)
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// Adds a line unless it is the last one again, and returns the range of its token.
    fn add(&mut self, number: u64, snippet: Option<&Snippet>) -> Range<usize> {
        let MaskedSnippet { text, token } = snippet.map(Snippet::masked).unwrap_or_default();
        let [before, marked, after] =
            [&text[..token.start], &text[token.clone()], &text[token.end..]].map(safe);
        let shown = [&*before, &*marked, &*after].concat();
        match self.lines.last() {
            Some(last) if last.number == number && self.text[last.range.clone()] == shown => {}
            // The renderer marks a gap only where it skips two lines or more.
            Some(last) if last.number + 1 < number => {
                ["", "", &shown].into_iter().for_each(|it| self.push(number, it))
            }
            _ => self.push(number, &shown),
        }
        let start = self.text.len() - 1 - shown.len() + before.len();
        start..start + marked.len()
    }

    fn push(&mut self, number: u64, text: &str) {
        self.lines.push(Line { number, range: self.text.len()..self.text.len() + text.len() });
        self.text.extend([text, "\n"]);
    }

    fn line(&self, index: usize) -> Result<&Line, Error> {
        let max = self.lines.len().saturating_sub(1);
        self.lines.get(index).ok_or(Error::LineTooLarge { given: index, max })
    }
}

impl<'a> Files<'a> for Excerpt {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(&self.name)
    }

    fn source(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(&self.text)
    }

    fn line_index(&self, (): (), offset: usize) -> Result<usize, Error> {
        Ok(self.lines.partition_point(|line| line.range.end < offset))
    }

    fn line_number(&self, (): (), index: usize) -> Result<usize, Error> {
        Ok(self.line(index)?.number as usize)
    }

    fn column_number(&self, (): (), _: usize, _: usize) -> Result<usize, Error> {
        Ok(self.column)
    }

    fn line_range(&self, (): (), index: usize) -> Result<Range<usize>, Error> {
        Ok(self.line(index)?.range.clone())
    }
}
