//! The report for people.

use std::collections::HashMap;
use std::io::{self, Write};

use codespan_reporting::diagnostic::{self, Diagnostic};
use codespan_reporting::files::Error;
use codespan_reporting::term::termcolor::{Ansi, NoColor, WriteColor};
use codespan_reporting::term::{self, Config, DisplayStyle};
use mcplumb_lint::{Finding, Severity};

use super::excerpt::Excerpt;
use super::{Failure, Fixes, Printer, Summary};
use crate::terminal::{self, BOLD, counted, paint, safe};

/// How many findings of one kind are shown in full.
const SHOWN_OF_A_KIND: u64 = 10;
/// How many of the others have their place named.
const PLACES_NAMED: usize = 3;
/// Past this many kinds, a rule's findings are one kind whatever they point at.
const MAX_KINDS: usize = 200;

pub struct Text {
    out: Box<dyn WriteColor + Send>,
    fixes: Fixes,
    show_all: bool,
    kinds: HashMap<Kind, Repeats>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Kind {
    rule: &'static str,
    severity: Severity,
    /// With `*` for each index.
    pointer: String,
    /// The id of the change behind it, in a migration.
    change: Option<String>,
}

#[derive(Default)]
struct Repeats {
    /// How many kinds came before this one.
    order: usize,
    count: u64,
    /// Of the first that were not shown.
    places: Vec<String>,
}

impl Text {
    pub fn new(out: impl Write + Send + 'static, fixes: Fixes, show_all: bool) -> Self {
        let out: Box<dyn WriteColor + Send> = match terminal::is_coloured() {
            true => Box::new(Ansi::new(out)),
            false => Box::new(NoColor::new(out)),
        };
        Self { out, fixes, show_all, kinds: HashMap::new() }
    }

    /// Counts the finding, and says whether enough of its kind have been shown.
    fn is_repeat(&mut self, file: &str, finding: &Finding) -> bool {
        let pointer = finding.pointer_pattern();
        let change = finding.cause.as_ref().map(|cause| cause.id.clone());
        let mut kind =
            Kind { rule: finding.rule.name, severity: finding.severity, pointer, change };
        let order = self.kinds.len();
        if order >= MAX_KINDS && !self.kinds.contains_key(&kind) {
            kind.pointer.clear();
        }
        let repeats = self.kinds.entry(kind).or_insert(Repeats { order, ..Repeats::default() });
        repeats.count += 1;
        let is_repeat = repeats.count > SHOWN_OF_A_KIND;
        if is_repeat && repeats.places.len() < PLACES_NAMED {
            repeats.places.push(format!("{}:{}:{}", safe(file), finding.line, finding.column));
        }
        is_repeat
    }

    fn emit(&mut self, excerpt: &Excerpt, diagnostic: &Diagnostic<()>) -> io::Result<()> {
        let is_bare = excerpt.is_blank();
        let display_style = if is_bare { DisplayStyle::Medium } else { DisplayStyle::Rich };
        let config = Config { display_style, ..Config::default() };
        match term::emit_to_write_style(&mut *self.out, &config, excerpt, diagnostic) {
            Ok(()) if is_bare => writeln!(self.out),
            Ok(()) => Ok(()),
            Err(Error::Io(error)) => Err(error),
            Err(error) => Err(io::Error::other(error)),
        }
    }
}

impl Printer for Text {
    fn finding(&mut self, file: &str, finding: &Finding) -> io::Result<()> {
        if !self.show_all && self.is_repeat(file, finding) {
            return Ok(());
        }
        let (excerpt, labels) = Excerpt::of(file, finding);
        let diagnostic = heading(finding.severity, finding.rule.name, &finding.message)
            .with_labels(labels)
            .with_notes(self.fixes.advice(finding).map(|line| safe(&line).into()).collect());
        self.emit(&excerpt, &diagnostic)?;
        // A long run shows its few findings as it goes. Many fill the buffer by themselves.
        if self.show_all { Ok(()) } else { self.out.flush() }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn finish(&mut self, summary: &Summary, _: &[Failure]) -> io::Result<()> {
        let mut kinds: Vec<_> = self.kinds.drain().collect();
        kinds.retain(|(_, repeats)| !repeats.places.is_empty());
        kinds.sort_by_key(|(_, repeats)| repeats.order);
        for (kind, repeats) in kinds {
            let hidden = repeats.count - SHOWN_OF_A_KIND;
            let at = if kind.pointer.is_empty() { "" } else { " at " };
            let message =
                format!("{} like those above{at}{}", counted(hidden, "more finding"), kind.pointer);
            let rest = if hidden > PLACES_NAMED as u64 { ", …" } else { "" };
            let diagnostic = heading(kind.severity, kind.rule, &message)
                .with_note(format!("at {}{rest}", repeats.places.join(", ")))
                .with_note("help: `--show-all` prints each");
            self.emit(&Excerpt::default(), &diagnostic)?;
        }
        for (index, line) in summary.lines(self.fixes).iter().enumerate() {
            let style = if index == 0 { BOLD } else { anstyle::Style::new() };
            writeln!(self.out, "{}", paint(style, safe(line)))?;
        }
        self.out.flush()
    }
}

fn heading(severity: Severity, rule: &str, message: &str) -> Diagnostic<()> {
    let severity = match severity {
        Severity::Error => diagnostic::Severity::Error,
        Severity::Warning => diagnostic::Severity::Warning,
    };
    Diagnostic::new(severity).with_code(rule).with_message(safe(message))
}
