use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use mcplumb_codegen::TypeDiff;
use mcplumb_diff::parallel::join;
use mcplumb_diff::{Diff, compare, compare_servers};
use mcplumb_listing::{Kind, Listing};
use mcplumb_schema::{Schema, Source};

use crate::changes::{self, Report};
use crate::config::Configs;
use crate::{Outcome, terminal};

const EXAMPLES: &str = "\
Examples:
  mcplumb diff v1.2.0:mcp-snapshot.json mcp-snapshot.json
  mcplumb diff old-tools.json recording.jsonl
  mcplumb diff 2025-11-25 2026-07-28
  mcplumb diff main:schema/draft/schema.json schema/draft/schema.json --format markdown

Exit codes: 0 nobody breaks, 1 a change is breaking or undecided, 2 mcplumb could not do its job.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A snapshot, recording, list of tools or folder of tools, or a revision (2025-11-25, draft)
    /// or schema file. Any path may be GITREF:path, and a schema may end in +PROPOSAL
    old: Source,

    /// The version that replaces it, written in the same way
    new: Source,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Also show how the generated Rust types differ, and what may stop code from compiling
    #[arg(long)]
    rust: bool,

    /// Also fail on a server's changes to review, such as a changed description
    #[arg(long)]
    deny_warnings: bool,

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

/// One side of the comparison.
enum Version {
    Server(Listing),
    /// Its error matters only if the other side is a schema too.
    Schema(Result<Schema, mcplumb_schema::Error>),
}

impl Version {
    fn read(source: &Source, other: &Source) -> Result<Self, mcplumb_listing::Error> {
        let schema = || Self::Schema(source.load_to_compare(other));
        Ok(mcplumb_listing::read(source)?.map_or_else(schema, Self::Server))
    }
}

pub fn run(args: Args) -> Result<Outcome> {
    let config = Configs::new(args.config.as_deref())?.of_working_folder()?;
    let accepting = |mut diff: Diff| {
        diff.accept(&config.file.diff.accept);
        diff
    };
    let labels = [&args.old, &args.new].map(Source::to_string);
    match both(&args, Version::read)? {
        [Version::Server(old), Version::Server(new)] => {
            ensure!(!args.rust, "`--rust` compares the types of two schemas, not of two servers");
            ensure!(
                Kind::ALL.iter().any(|kind| old.entries(*kind).and(new.entries(*kind)).is_some()),
                "{} and {} have nothing to compare: they do not both list tools, prompts or templates",
                labels[0],
                labels[1],
            );
            for (kind, listings) in
                Kind::ALL.map(|kind| (kind, [&old, &new].map(|it| it.entries(kind))))
            {
                if let Some(silent) = listings.iter().position(Option::is_none)
                    && listings[1 - silent].is_some_and(|entries| !entries.is_empty())
                {
                    let (noun, label) = (kind.noun(), &labels[silent]);
                    terminal::note(format_args!(
                        "{noun}s were not compared, because {label} does not list them"
                    ));
                }
            }
            let diff = accepting(compare_servers([&labels[0], &labels[1]], [&old, &new]));
            // The process is about to end, so freeing the listings would only cost time.
            std::mem::forget([old, new]);
            print(&args, &Report::new(&diff, None))
        }
        [Version::Schema(old), Version::Schema(new)] => {
            let [old, new] = [old?, new?];
            let mut diff = accepting(compare(&old, &new));
            if args.old.is_built_in() != args.new.is_built_in() && !old.shares_wording(&new) {
                diff.descriptions.clear();
            }
            // The types are those that `gen` writes, so here the errata apply.
            let corrected =
                args.rust.then(|| both(&args, |source, _| source.load())).transpose()?;
            let rust = corrected.map(|[old, new]| TypeDiff::between(&old, &new));
            print(&args, &Report { schemas: Some([&old, &new]), ..Report::new(&diff, rust) })
        }
        [old, _] => {
            let is_schema = matches!(old, Version::Schema(_));
            let [listing, schema] = [is_schema, !is_schema].map(|it| &labels[usize::from(it)]);
            bail!("{listing} lists what a server offers, but {schema} is a schema")
        }
    }
}

fn print(args: &Args, report: &Report) -> Result<Outcome> {
    let mut out = terminal::stdout();
    match args.format {
        Format::Text => changes::text::write(&mut out, report)?,
        Format::Json => changes::json::write(&mut out, report)?,
        Format::Markdown => changes::markdown::write(&mut out, report)?,
        Format::Github => {
            changes::github::write(&mut out, report, [&args.old.origin, &args.new.origin])?
        }
    }
    out.flush()?;
    let passes = if args.deny_warnings { Diff::passes_strictly } else { Diff::passes };
    Ok(Outcome::problems_if(!passes(report.wire)))
}

/// Reading takes longer than comparing, so both sides are read at once. `read` is given one side
/// and the other.
fn both<T: Send, E: Send>(
    args: &Args,
    read: fn(&Source, &Source) -> Result<T, E>,
) -> Result<[T; 2], E> {
    let (new, old) = join(|| read(&args.new, &args.old), || read(&args.old, &args.new));
    Ok([old?, new?])
}
