use mcplumb_schema::Source;

use crate::{Outcome, terminal};

/// Print a schema as mcplumb sees it, as JSON Schema
///
/// Known errata are corrected, proposals are applied and `allOf` is merged. Definitions keep their
/// official names.
#[derive(clap::Args)]
pub struct Args {
    /// A revision (2025-11-25, draft), a file or GITREF:path, optionally with +sep-2293
    schema: Source,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    terminal::print_verbatim(format_args!("{:#}\n", args.schema.load()?.to_json()))?;
    Ok(Outcome::Clean)
}
