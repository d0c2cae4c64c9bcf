use std::io::Write;
use std::path::PathBuf;
use std::thread;

use mcplumb_codegen::TypeDiff;
use mcplumb_schema::{Error, Schema, Source};

use crate::changes::{self, Report};
use crate::config::Configs;
use crate::{Outcome, terminal};

const EXAMPLES: &str = "\
Examples:
  mcplumb diff 2025-11-25 2026-07-28
  mcplumb diff 2026-07-28 draft --rust
  mcplumb diff main:schema/draft/schema.json schema/draft/schema.json --format markdown

Exit codes: 0 nobody breaks, 1 a change is breaking or undecided, 2 mcplumb could not do its job.";

/// Say whom a schema change breaks, with a witness for each break
///
/// Compares what goes on the wire, per method and direction. A receiver breaks when it rejects
/// something that the other side's revision may send.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A revision (2025-11-25, draft), a file or GITREF:path, optionally with +PROPOSAL or +EXTENSION
    old: Source,

    /// The schema that replaces it, spelled in the same way
    new: Source,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Also show how the generated Rust types differ, and what may stop code from compiling
    #[arg(long)]
    rust: bool,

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
    let (old, new) = load(&args, Source::load_to_compare)?;
    let mut wire = mcplumb_diff::compare(&old, &new)?;
    if args.old.is_built_in() != args.new.is_built_in() && !old.shares_wording(&new) {
        wire.descriptions.clear();
    }
    wire.accept(&config.file.diff.accept);
    // The types are those that `gen` writes, so here the errata apply.
    let corrected = args.rust.then(|| load(&args, |source, _| source.load())).transpose()?;
    let rust = corrected.map(|(old, new)| TypeDiff::between(&old, &new));
    let report = Report { schemas: Some([&old, &new]), ..Report::new(&wire, rust) };
    let mut out = terminal::stdout();
    match args.format {
        Format::Text => changes::text::write(&mut out, &report)?,
        Format::Json => changes::json::write(&mut out, &report)?,
        Format::Markdown => changes::markdown::write(&mut out, &report)?,
        Format::Github => changes::github::write(&mut out, &report, &args.new.origin)?,
    }
    out.flush()?;
    Ok(Outcome::faulty_if(!wire.passes()))
}

/// Loading takes longer than comparing, so both schemas load at once.
fn load(
    args: &Args,
    load: fn(&Source, &Source) -> Result<Schema, Error>,
) -> Result<(Schema, Schema), Error> {
    thread::scope(|scope| {
        let old = scope.spawn(|| load(&args.old, &args.new));
        let new = load(&args.new, &args.old);
        Ok((old.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?, new?))
    })
}
