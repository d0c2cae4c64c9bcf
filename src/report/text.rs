//! The report for people.

use std::collections::HashMap;
use std::io::{self, Write};

use codespan_reporting::diagnostic::{self, Diagnostic};
use codespan_reporting::files::Error;
use codespan_reporting::term::termcolor::{Ansi, NoColor, WriteColor};
use codespan_reporting::term::{self, Config, DisplayStyle};
use mcplumb_lint::{Finding, Severity, Tally};

use super::excerpt::Excerpt;
use super::repeats::FileFindings;
use super::{Failure, Fixes, Printer, Summary};
use crate::terminal::{self, BOLD, counted, paint, safe};

/// How many findings of one kind are shown in full.
const SHOWN_OF_A_KIND: u64 = 10;
/// How many of the others have their place named.
const PLACES_NAMED: usize = 3;
/// Past this many kinds, a rule's findings are one kind whatever they point at.
const MAX_KINDS: usize = 200;

const IF_INTENDED: &str = "help: if that is intended, add the file to `exclude` in mcplumb.toml, or \
                           run `mcplumb lint --write-baseline`";

pub struct Text {
    out: Box<dyn WriteColor + Send>,
    fixes: Fixes,
    show_all: bool,
    kinds: HashMap<Kind, Repeats>,
    /// The current input is a pipe, so its findings must not wait for its end.
    is_live: bool,
    held: FileFindings,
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
    shown: u64,
    hidden: u64,
    /// Of the first that were not shown.
    places: Vec<String>,
}

impl Text {
    pub fn new(out: impl Write + Send + 'static, fixes: Fixes, show_all: bool) -> Self {
        let out: Box<dyn WriteColor + Send> = match terminal::is_coloured() {
            true => Box::new(Ansi::new(out)),
            false => Box::new(NoColor::new(out)),
        };
        Self {
            out,
            fixes,
            show_all,
            kinds: HashMap::new(),
            is_live: false,
            held: FileFindings::default(),
        }
    }

    /// Counts the finding, and says whether enough of its kind have been shown.
    fn is_repeat(&mut self, file: &str, finding: &Finding, count: u64) -> bool {
        let pointer = finding.pointer_pattern();
        let change = finding.cause.as_ref().map(|cause| cause.id.clone());
        let mut kind =
            Kind { rule: finding.rule.name, severity: finding.severity, pointer, change };
        let order = self.kinds.len();
        if order >= MAX_KINDS && !self.kinds.contains_key(&kind) {
            kind.pointer.clear();
        }
        let repeats = self.kinds.entry(kind).or_insert(Repeats { order, ..Repeats::default() });
        let is_repeat = repeats.shown == SHOWN_OF_A_KIND;
        repeats.shown += u64::from(!is_repeat);
        repeats.hidden += if is_repeat { count } else { 0 };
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

    /// Shows a finding that stands for `count` findings of its file.
    fn show(&mut self, file: &str, finding: &Finding, count: u64) -> io::Result<()> {
        if !self.show_all && self.is_repeat(file, finding, count) {
            return Ok(());
        }
        let mut notes: Vec<_> = self.fixes.advice(finding).collect();
        if count > 1 {
            let times = counted(count, "time");
            notes.push(format!("note: this occurs {times} in the file; `--show-all` prints each"));
            notes.push(IF_INTENDED.to_owned());
        }
        let (excerpt, labels) = Excerpt::of(file, finding);
        let diagnostic = heading(finding.severity, finding.rule.name, &finding.message)
            .with_labels(labels)
            .with_notes(notes.iter().map(|line| safe(line).into()).collect());
        self.emit(&excerpt, &diagnostic)
    }

    fn show_held(&mut self, file: &str) -> io::Result<()> {
        let mut findings = std::mem::take(&mut self.held).into_folded();
        findings.try_for_each(|(finding, count)| self.show(file, &finding, count))
    }
}

impl Printer for Text {
    fn finding(&mut self, file: &str, finding: &Finding) -> io::Result<()> {
        if self.show_all || self.is_live {
            return self.show(file, finding, 1);
        }
        if !self.held.add(finding) {
            self.show_held(file)?;
            self.held.add(finding);
        }
        Ok(())
    }

    fn begin_live_input(&mut self) {
        self.is_live = true;
    }

    fn file_done(&mut self, file: &str, _: &Tally) -> io::Result<()> {
        self.is_live = false;
        self.show_held(file)?;
        self.out.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn finish(&mut self, summary: &Summary, _: &[Failure]) -> io::Result<()> {
        let mut kinds: Vec<_> = self.kinds.drain().collect();
        kinds.retain(|(_, repeats)| !repeats.places.is_empty());
        kinds.sort_by_key(|(_, repeats)| repeats.order);
        for (kind, repeats) in kinds {
            let hidden = repeats.hidden;
            let at = if kind.pointer.is_empty() { "" } else { " at " };
            let message =
                format!("{} like those above{at}{}", counted(hidden, "more finding"), kind.pointer);
            let rest = if hidden > repeats.places.len() as u64 { ", …" } else { "" };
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
