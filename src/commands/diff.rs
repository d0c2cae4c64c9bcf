use std::io::Write;
use std::path::PathBuf;
use std::thread;

use mcplumb_schema::{Schema, Source};

use crate::changes::{self, Report};
use crate::config::Configs;
use crate::{Outcome, terminal};

/// Say whom a schema change breaks, with a witness for each break
///
/// Compares what goes on the wire, per method and direction. A receiver breaks when it rejects
/// something that the other side's revision may send. Files are read as written, without errata.
#[derive(clap::Args)]
pub struct Args {
    /// A revision (2025-11-25, draft), a file or GITREF:path, optionally with +sep-2293
    old: Source,

    /// The schema that replaces it, spelled in the same way
    new: Source,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Take accepted breaks from this file in place of the nearest mcplumb.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// Every change, break and witness
    Json,
    /// A pull request comment, or the draft of a changelog
    Markdown,
    /// Annotations on the new file, for GitHub Actions
    Github,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let config = Configs::new(args.config.as_deref())?.of_working_folder()?;
    let (old, new) = load(&args.old, &args.new)?;
    let mut wire = mcplumb_diff::compare(&old, &new)?;
    wire.accept(&config.file.diff.accept);
    let report = Report::new(&wire);
    let mut out = terminal::stdout();
    match args.format {
        Format::Text => changes::text::write(&mut out, &report)?,
        Format::Json => writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?,
        Format::Markdown => changes::markdown::write(&mut out, &report)?,
        Format::Github => changes::github::write(&mut out, &report, &args.new.origin)?,
    }
    out.flush()?;
    Ok(Outcome::faulty_if(!wire.passes()))
}

/// Loading takes longer than comparing, so both schemas load at once.
fn load(old: &Source, new: &Source) -> Result<(Schema, Schema), mcplumb_schema::Error> {
    thread::scope(|scope| {
        let old = scope.spawn(|| old.load_as_written());
        let new = new.load_as_written();
        Ok((old.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?, new?))
    })
}
