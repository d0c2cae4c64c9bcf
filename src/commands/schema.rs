use mcplumb_schema::Source;

use crate::{Outcome, terminal};

const EXAMPLES: &str = "\
Examples:
  mcplumb schema 2026-07-28 > edited.json
  mcplumb schema --overlay 2026-07-28 edited.json > my-proposal.json
  mcplumb schema 2025-11-25+my-proposal.json
  mcplumb schema 2026-07-28+tasks";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A revision (2025-11-25, draft), a file or GITREF:path, optionally with +PROPOSAL or +EXTENSION
    #[arg(required_unless_present = "overlay")]
    schema: Option<Source>,

    /// Print the proposal that turns OLD into NEW, for use with --proposal or SCHEMA+FILE
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], conflicts_with = "schema")]
    #[arg(action = clap::ArgAction::Set)]
    overlay: Vec<Source>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let document = match (&args.schema, &args.overlay[..]) {
        (Some(schema), _) => schema.load()?.to_json(),
        (None, [old, new]) => old.overlay_to(new)?,
        _ => unreachable!("clap requires a schema, or two for --overlay"),
    };
    terminal::print_verbatim(format_args!("{document:#}\n"))?;
    Ok(Outcome::Clean)
}
