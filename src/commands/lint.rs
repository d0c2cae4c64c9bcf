use crate::Outcome;
use crate::check::{self, Fixing, Plan};
use crate::report::{self, Fixes, Report};

const EXAMPLES: &str = "\
Examples:
  mcplumb lint                                 everything in this folder and below
  mcplumb lint tests/fixtures --fix            apply the safe fixes
  docker logs my-server 2>&1 | mcplumb lint -
  mcplumb lint session.jsonl --revision 2025-11-25 --proposal sep-2293

Settings come from the nearest mcplumb.toml. `mcplumb explain` lists the rules.
Exit codes: 0 no errors, 1 errors found, 2 mcplumb could not do its job or found no MCP message.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("fixing").args(["fix", "diff"]).multiple(true).conflicts_with("write_baseline"))]
pub struct Args {
    #[command(flatten)]
    paths: check::Paths,

    #[command(flatten)]
    check: check::Options,

    #[command(flatten)]
    report: report::Options,

    /// List on standard error what was checked, as what and against which revision, and what was skipped
    #[arg(short, long)]
    verbose: bool,

    /// List the definitions, fields and union members that no message exercises
    #[arg(long)]
    coverage: bool,

    /// Apply the safe fixes to the files, and report what remains
    #[arg(long, help_heading = "Fixes")]
    fix: bool,

    /// Print the fixes as a diff, and change nothing
    #[arg(long, help_heading = "Fixes", conflicts_with = "format")]
    diff: bool,

    /// With --fix or --diff, include the fixes that lose data
    #[arg(long, help_heading = "Fixes", requires = "fixing")]
    unsafe_fixes: bool,

    #[command(flatten)]
    baseline: check::BaselineOptions,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let mut plan = Plan::new(args.check)?;
    if args.verbose || args.coverage {
        plan.enable_audit();
    }
    plan.add_paths(&args.paths)?;
    let fixes = if args.diff { Fixes::Previewed } else { Fixes::With("--fix") };
    let mut report = Report::new(args.report, fixes);
    report.is_verbose = args.verbose;
    if args.baseline.write_baseline {
        args.baseline.write(&plan, &mut report)?;
        return Ok(report.finish()?);
    }
    args.baseline.apply(&mut plan)?;
    if args.fix || args.diff {
        let fixing = Fixing { preview: args.diff, allow_unsafe: args.unsafe_fixes };
        check::fix(&mut plan, None, fixing, &mut report)?;
    }
    check::check(&plan, None, &mut report, |_, _| true)?;
    if args.coverage {
        let uncovered = plan.jobs.first().map(|job| job.linter.uncovered(&report.coverage));
        report.summary.coverage = Some(uncovered.into_iter().flatten().map(Into::into).collect());
    }
    // The process is about to end, so freeing the schemas would only cost time.
    std::mem::forget(plan);
    Ok(report.finish()?)
}
