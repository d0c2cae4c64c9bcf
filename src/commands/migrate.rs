use mcplumb_lint::Analysis;
use mcplumb_migrate::Migration;
use mcplumb_schema::{Proposal, Source};

use crate::check::{self, Fixing, Plan};
use crate::report::todo::Todo;
use crate::report::{self, Fixes, Format, Report};
use crate::{Outcome, readiness, terminal};

const EXAMPLES: &str = "\
Examples:
  mcplumb migrate --to 2026-07-28 tests/fixtures           what must change, and why
  mcplumb migrate --to 2026-07-28 tests/fixtures --write   apply the mechanical steps
  mcplumb migrate --to 2026-07-28 -- node build/index.js   what a running server must change
  mcplumb migrate --to ../spec/schema/draft/schema.json session.jsonl

Exit codes: 0 nothing left to do, 1 something would be rejected, 2 mcplumb could not do its job.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("fixing").args(["write", "diff"]).multiple(true))]
pub struct Args {
    /// The target: a revision (2026-07-28, draft), a file or GITREF:path, optionally with +PROPOSAL or +EXTENSION
    #[arg(long, value_name = "SCHEMA")]
    to: Source,

    #[command(flatten)]
    paths: check::Paths,

    #[command(flatten)]
    check: check::Options,

    #[command(flatten)]
    report: report::Options,

    /// Apply the mechanical steps to the files, and report what remains
    #[arg(long, help_heading = "Fixes")]
    write: bool,

    /// Print the steps as a diff, and change nothing
    #[arg(long, help_heading = "Fixes", conflicts_with = "format")]
    diff: bool,

    /// With --write or --diff, include the steps that lose data
    #[arg(long, help_heading = "Fixes", requires = "fixing")]
    unsafe_fixes: bool,

    #[command(flatten)]
    server: readiness::ServerArgs,
}

pub fn run(mut args: Args) -> anyhow::Result<Outcome> {
    let migration = Migration::to(args.to.load()?)?;
    // No message shows that it follows a proposal, so any may.
    if args.check.spec.is_none() {
        args.check.proposals.splice(..0, Proposal::ALL);
    }
    let mut plan = Plan::new(args.check)?;
    if args.server.is_given() {
        return readiness::run(args.server, &migration, plan, args.report);
    }
    plan.add_paths(&args.paths)?;
    plan.confirm_against(&args.to)?;
    let wants_todo = args.report.format == Format::Text && !args.diff;
    let fixes = if args.diff { Fixes::Previewed } else { Fixes::With("--write") };
    let mut report = Report::new(args.report, fixes);
    let quick = migration.fixes();
    if args.write || args.diff {
        let fixing = Fixing { preview: args.diff, allow_unsafe: args.unsafe_fixes };
        check::fix(&mut plan, Some(&quick), fixing, &mut report)?;
    }
    let mut todo = Todo::default();
    // Beside a diff, the findings are only counted.
    let analysis: &dyn Analysis = if args.diff { &quick } else { &migration };
    check::check(&plan, Some(analysis), &mut report, |job, finding| {
        todo.add(&job.name, finding);
        true
    })?;
    let outcome = report.finish()?;
    if wants_todo {
        terminal::print(todo)?;
    }
    Ok(outcome)
}
