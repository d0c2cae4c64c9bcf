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
    /// A revision (2025-11-25, draft), a file or GITREF:path, optionally with +sep-2293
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
    // A built-in schema already has the errata, so a file that is compared with one needs them too.
    let is_mixed = args.old.is_built_in() != args.new.is_built_in();
    let (old, new) = load(&args, if is_mixed { Source::load } else { Source::load_as_written })?;
    let mut wire = mcplumb_diff::compare(&old, &new)?;
    if is_mixed && !shares_wording(&old, &new) {
        wire.descriptions.clear();
    }
    wire.accept(&config.file.diff.accept);
    // The types are those that `gen` writes, so here the errata apply.
    let corrected = args.rust.then(|| load(&args, Source::load)).transpose()?;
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

/// Whether most definitions have the same description in both schemas. The built-in schemas are
/// worded independently of the official ones, so differences between those two are not edits.
fn shares_wording(old: &Schema, new: &Schema) -> bool {
    let pairs = old.definitions().iter().filter_map(|it| Some((it, new.find(&it.name)?)));
    let same = pairs.clone().filter(|(old, new)| old.node.description == new.node.description);
    same.count() * 2 > pairs.count()
}

/// Loading takes longer than comparing, so both schemas load at once.
fn load(
    args: &Args,
    load: fn(&Source) -> Result<Schema, Error>,
) -> Result<(Schema, Schema), Error> {
    thread::scope(|scope| {
        let old = scope.spawn(|| load(&args.old));
        let new = load(&args.new);
        Ok((old.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?, new?))
    })
}
