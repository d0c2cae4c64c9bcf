use std::io;

use anyhow::{Result, ensure};
use mcplumb_capture::end_servers_on_signal;
use mcplumb_capture::probe::{self, probe};
use mcplumb_lint::{Linter, Tally};

use crate::check::{self, BaselineOptions, Plan};
use crate::config::{Config, Configs};
use crate::probe::LimitArgs;
use crate::report::{self, Fixes, Format, Report, offers};
use crate::server::{self, Comparison, Selection, Server};
use crate::terminal::{self, safe};
use crate::{Outcome, files};

const EXAMPLES: &str = "\
Examples:
  mcplumb check
  mcplumb check --client openai --client gemini
  mcplumb check --against v1.2.0      also fail on what breaks the callers of that release

Exit codes: 0 all is well, 1 an error, a breaking change or a stale snapshot, 2 mcplumb could not do
its job.";

const TOOLS_SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    paths: check::Paths,

    #[command(flatten)]
    selection: Selection,

    /// Look for breaking changes since the snapshot of this commit, not since the current one
    #[arg(long, value_name = "GITREF")]
    against: Option<String>,

    #[command(flatten)]
    check: check::Options,

    #[command(flatten)]
    report: report::Options,

    #[command(flatten)]
    baseline: BaselineOptions,

    #[command(flatten)]
    limits: LimitArgs,
}

/// A server that has been probed, with the plan for linting its traffic.
struct Probed {
    plan: Plan,
    seen: probe::Outcome,
    /// There is none if the probe did not finish.
    comparison: Option<Result<Comparison>>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let config = Configs::new(args.check.config.as_deref())?.of_working_folder()?;
    let servers = args.selection.servers(&config)?;
    let mut files = Plan::new(args.check.clone())?;
    files.add_paths(&args.paths)?;
    // The servers' own answers are linted instead, so that nothing is reported twice.
    let snapshots: Vec<_> = server::all(&config)?.iter().map(Server::snapshot).collect();
    files.jobs.retain(|job| !snapshots.contains(&job.location));

    end_servers_on_signal()?;
    let probes: Vec<_> =
        servers.iter().map(|server| probe_server(server, &args, &config)).collect();

    let is_text = args.report.format == Format::Text;
    let mut report = Report::new(args.report, Fixes::With("mcplumb lint --fix"));
    for (server, probed) in servers.iter().zip(probes) {
        let name = server.traffic_name();
        let reported = probed.and_then(|Probed { mut plan, seen, comparison }| {
            crate::probe::lint(&mut plan, &name, &seen, &args.baseline, &mut report)?;
            let Some(comparison) = comparison.transpose()? else { return Ok(()) };
            Ok(report_changes(&comparison, &plan.jobs[0].linter, is_text, &mut report)?)
        });
        if let Err(error) = reported {
            report.failure(&files::name(&name), format_args!("{error:#}"));
        }
    }
    if args.baseline.write_baseline {
        args.baseline.write(&files, &mut report)?;
    } else {
        args.baseline.apply(&mut files)?;
        check::check(&files, None, &mut report, |_, _| true)?;
    }
    Ok(report.finish()?)
}

/// In text, this also prints what the server offers and how that has changed.
fn probe_server(server: &Server, args: &Args, config: &Config) -> Result<Probed> {
    let plan = Plan::new(server.lint_options(&args.check))?;
    let revision = plan.revision_for(&server.traffic_name())?;
    let options =
        probe::Options { calls: server.calls()?, ..server.probe_options(revision, &args.limits) };
    let seen = probe(server.prepare()?, &options)?;
    let compare = |found: &mcplumb_capture::Server| {
        let (live, path) = (server.listing_in(&seen.recording)?, server.snapshot());
        let name = files::shown(&path);
        ensure!(path.exists(), "{name} does not exist; `mcplumb snapshot` writes it");
        let comparison =
            Comparison::new(&path, &live, args.against.as_deref(), &config.file.diff.accept)?;
        if args.report.format == Format::Text {
            let label = server.name.as_deref().or(found.name.as_deref()).unwrap_or("The server");
            let limit = if args.report.show_all { usize::MAX } else { TOOLS_SHOWN };
            let (counts, costs) = (offers::counts(&live), offers::cost_table(&live, limit));
            let (label, revision) = (safe(label), found.revision);
            terminal::print(format_args!("{label} speaks {revision}: {counts}.\n\n{costs}"))?;
            comparison.print()?;
            if comparison.differences.is_none() {
                terminal::print(format_args!("{} is up to date.\n\n", safe(&name)))?;
            }
        }
        Ok(comparison)
    };
    let comparison = seen.server.as_ref().filter(|_| seen.failure.is_none()).map(compare);
    Ok(Probed { plan, seen, comparison })
}

/// The text report has shown the changes already, so there they are only counted.
fn report_changes(
    comparison: &Comparison,
    linter: &Linter,
    is_text: bool,
    report: &mut Report,
) -> io::Result<()> {
    if let Some(finding) = comparison.staleness(linter) {
        report.finding(&comparison.file, &finding)?;
    }
    for finding in comparison.changes(linter) {
        if is_text {
            report.summary.count(&finding);
        } else {
            report.finding(&comparison.file, &finding)?;
        }
    }
    report.file_done(&comparison.file, Tally::default())
}
