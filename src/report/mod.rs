//! Prints findings as they come, in any format and in bounded memory, and decides the exit code.

pub mod checklist;
pub mod coverage;
mod excerpt;
mod github;
mod job_summary;
pub mod json;
mod junit;
pub mod offers;
mod repeats;
mod sarif;
mod shortlist;
mod summary;
mod text;
pub mod todo;
mod verbose;

use std::fmt::Display;
use std::io;

use mcplumb_lint::{Coverage, Finding, Fix, Safety, Tally};

use crate::{Outcome, terminal};
pub use summary::{Failure, Summary};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// For people: each problem on its token, with what to do
    Text,
    /// For programs: every finding, and a summary
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// JUnit XML, for test reports in CI
    Junit,
}

#[derive(clap::Args)]
#[group(id = "report")]
pub struct Options {
    /// How to print the findings
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,

    /// In text, show every finding, however often its kind repeats
    #[arg(long)]
    pub show_all: bool,

    /// Exit with 1 on warnings too
    #[arg(long)]
    pub deny_warnings: bool,

    /// Exit with 0, not 2, when there is no MCP message at all
    #[arg(long)]
    pub allow_empty: bool,
}

/// How the running command deals with fixes.
#[derive(Clone, Copy)]
pub enum Fixes {
    /// It has none, as for a live server.
    Unavailable,
    /// This flag applies them.
    With(&'static str),
    /// Their diff has standard output to itself.
    Previewed,
}

impl Fixes {
    /// The message, the pointer and the advice, each on one line.
    fn explain(self, finding: &Finding) -> String {
        let mut text = terminal::safe(&finding.message).into_owned();
        let place = (!finding.pointer.is_empty()).then(|| format!("at: {}", finding.pointer));
        for line in place.into_iter().chain(self.advice(finding)) {
            text.extend(["\n", &terminal::safe(&line)]);
        }
        text
    }

    /// What to do about a finding, line by line.
    fn advice(self, finding: &Finding) -> impl Iterator<Item = String> {
        let help = (!finding.help.is_empty()).then(|| format!("help: {}", finding.help));
        let cause = finding.cause.as_ref().map(|cause| format!("change: {}", cause.message));
        cause.into_iter().chain(help).chain(finding.fix.as_ref().and_then(|fix| self.offer(fix)))
    }

    fn offer(self, fix: &Fix) -> Option<String> {
        let Self::With(flag) = self else { return None };
        Some(match (&fix.edits, fix.safety) {
            (Err(reason), _) => format!("fix: by hand only, because {reason}"),
            (Ok(_), Safety::Safe) => format!("fix: `{flag}` will {}", fix.title),
            (Ok(_), Safety::Unsafe) => format!("fix: `{flag} --unsafe-fixes` will {}", fix.title),
        })
    }
}

/// One format. Each file's findings come together, and then its `file_done`.
trait Printer: Send {
    fn finding(&mut self, file: &str, finding: &Finding) -> io::Result<()>;

    fn file_done(&mut self, _file: &str, _tally: &Tally) -> io::Result<()> {
        Ok(())
    }

    /// Notes that the next file is a pipe, whose findings are wanted as they come.
    fn begin_live_input(&mut self) {}

    /// Writes out the findings so far, if the format is read line by line.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, failures: &[Failure]) -> io::Result<()>;
}

/// Leaves standard output to a diff.
struct Silent;

impl Printer for Silent {
    fn finding(&mut self, _: &str, _: &Finding) -> io::Result<()> {
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, _: &[Failure]) -> io::Result<()> {
        summary.lines(Fixes::Previewed).iter().for_each(terminal::note);
        Ok(())
    }
}

pub struct Report {
    pub summary: Summary,
    /// Logs are often listed there, which may be why a walk found nothing.
    pub heeded_gitignore: bool,
    /// List what is checked and skipped, on standard error.
    pub is_verbose: bool,
    /// What the audited files have exercised so far.
    pub coverage: Coverage,
    failures: Vec<Failure>,
    options: Options,
    printer: Box<dyn Printer>,
}

impl Report {
    pub fn new(options: Options, fixes: Fixes) -> Self {
        let out = terminal::stdout();
        let printer: Box<dyn Printer> = match options.format {
            _ if matches!(fixes, Fixes::Previewed) => Box::new(Silent),
            Format::Text => Box::new(text::Text::new(out, fixes, options.show_all)),
            Format::Json => Box::new(json::Json::new(out)),
            Format::Sarif => Box::new(sarif::Sarif::new(out, fixes)),
            Format::Github => Box::new(github::Github::new(out, fixes)),
            Format::Junit => Box::new(junit::Junit::new(out, fixes, options.deny_warnings)),
        };
        Self {
            summary: Summary::default(),
            heeded_gitignore: false,
            is_verbose: false,
            coverage: Coverage::default(),
            failures: Vec::new(),
            options,
            printer,
        }
    }

    pub fn finding(&mut self, file: &str, finding: &Finding) -> io::Result<()> {
        self.summary.count(finding);
        self.printer.finding(file, finding)
    }

    pub fn begin_live_input(&mut self) {
        self.printer.begin_live_input();
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.printer.flush()
    }

    /// Ends a file that could not be read to its end.
    pub fn file_failed(&mut self, file: &str) -> io::Result<()> {
        self.printer.file_done(file, &Tally::default())
    }

    /// Notes a file or folder that is not read.
    pub fn skip_path(&mut self, name: &str, reason: &'static str) {
        *self.summary.skipped_paths.entry(reason).or_default() += 1;
        if self.is_verbose {
            verbose::skipped(name, reason);
        }
    }

    pub fn file_done(&mut self, file: &str, mut tally: Tally) -> io::Result<()> {
        self.printer.file_done(file, &tally)?;
        if self.is_verbose {
            verbose::list(file, &tally);
        }
        if let Some(audit) = tally.audit.take() {
            self.coverage.merge(audit.coverage);
        }
        self.summary.add_file(tally);
        Ok(())
    }

    /// Notes that part of the job could not be done. The run goes on, and cannot pass.
    pub fn failure(&mut self, file: &str, message: impl Display) {
        terminal::error(&message);
        self.failures.push(Failure { file: Some(file.to_owned()), message: message.to_string() });
    }

    pub fn has_failures(&self) -> bool {
        !self.failures.is_empty()
    }

    pub fn finish(mut self) -> io::Result<Outcome> {
        let Summary { messages, errors, warnings, expected, baselined, .. } = self.summary;
        let is_empty = messages + errors + expected + baselined == 0
            && !self.options.allow_empty
            && !self.has_failures();
        if is_empty {
            self.failures.push(Failure { file: None, message: NOTHING_FOUND.to_owned() });
        }
        self.printer.finish(&self.summary, &self.failures)?;
        if is_empty {
            terminal::error(NOTHING_FOUND);
            if self.heeded_gitignore {
                terminal::note(
                    "in folders, what .gitignore lists is checked only with --no-ignore",
                );
            }
            terminal::note(HOW_TO_GET_MESSAGES);
        }
        if self.has_failures() {
            return Ok(Outcome::Failed);
        }
        Ok(Outcome::problems_if(errors > 0 || (warnings > 0 && self.options.deny_warnings)))
    }
}

const NOTHING_FOUND: &str = "no MCP message was found; pass --allow-empty if that is expected";
const HOW_TO_GET_MESSAGES: &str = "\
to check a server itself, run `mcplumb init -- COMMAND` once and then `mcplumb check`; to save a \
client's conversation, use `mcplumb record --out FILE -- COMMAND`";
