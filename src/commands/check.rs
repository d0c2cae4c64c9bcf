use anyhow::Result;
use mcplumb_capture::end_servers_on_signal;
use mcplumb_capture::probe::{self, probe};
use mcplumb_listing::Listing;

use crate::check::{self, BaselineOptions, Plan};
use crate::config::Configs;
use crate::probe::LimitArgs;
use crate::report::{self, Fixes, Format, Report, offers};
use crate::server::{self, Selection, Server, snapshot};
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

/// Lint the files, probe the configured server, and compare it with its snapshot
///
/// This runs the command in mcplumb.toml, which `mcplumb init` writes.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    paths: check::Paths,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    check: check::Options,

    #[command(flatten)]
    report: report::Options,

    #[command(flatten)]
    limits: LimitArgs,
}

/// A server that has been probed, with the plan for linting its traffic.
struct Probed {
    plan: Plan,
    seen: probe::Outcome,
    /// There is none if the probe did not finish.
    listing: Option<Result<Listing>>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let config = Configs::new(args.check.config.as_deref())?.of_working_folder()?;
    let servers = args.selection.servers(&config)?;
    let mut files = Plan::new(args.check.clone())?;
    files.add_paths(&args.paths)?;
    // The servers' own answers are linted instead, so that nothing is reported twice.
    let snapshots: Vec<_> = server::all(&config)?.iter().map(Server::snapshot).collect();
    files.jobs.retain(|job| !snapshots.contains(&job.location));
    files.apply_baselines(None)?;

    end_servers_on_signal()?;
    let probes: Vec<_> = servers.iter().map(|server| probe_server(server, &args)).collect();

    let mut report = Report::new(args.report, Fixes::With("mcplumb lint --fix"));
    let mut listings = Vec::new();
    for (server, probed) in servers.iter().zip(probes) {
        let name = server.traffic_name();
        let listing = probed.and_then(|Probed { mut plan, seen, listing }| {
            crate::probe::lint(&mut plan, &name, &seen, &BaselineOptions::default(), &mut report)?;
            listing.map(|live| Ok((snapshot::read(&server.snapshot())?, live?))).transpose()
        });
        match listing {
            Ok(listing) => listings.extend(listing.map(|listing| (server, listing))),
            Err(error) => report.failure(&files::name(&name), format_args!("{error:#}")),
        }
    }
    check::check(&files, None, &mut report, |_, _| true)?;
    let mut outcome = report.finish()?;
    for (server, (stored, live)) in listings {
        if let Some(differences) = snapshot::differences(&stored, &live) {
            let name = files::shown(&server.snapshot());
            terminal::error(format_args!("{name} is out of date: {differences}"));
            outcome = outcome.max(Outcome::Faulty);
        }
    }
    Ok(outcome)
}

fn probe_server(server: &Server, args: &Args) -> Result<Probed> {
    let plan = Plan::new(server.lint_options(&args.check))?;
    let revision = plan.revision_for(&server.traffic_name())?;
    let options =
        probe::Options { calls: server.calls()?, ..server.probe_options(revision, &args.limits) };
    let seen = probe(server.prepare()?, &options)?;
    let listing = seen.failure.is_none().then(|| server.listing_in(&seen.recording));
    if let (Some(Ok(listing)), Some(found), Format::Text) =
        (&listing, &seen.server, args.report.format)
    {
        let name = server.name.as_deref().or(found.name.as_deref()).unwrap_or("The server");
        let limit = if args.report.show_all { usize::MAX } else { TOOLS_SHOWN };
        let (counts, costs) = (offers::counts(listing), offers::cost_table(listing, limit));
        terminal::print(format_args!(
            "{} speaks {}: {counts}.\n\n{costs}",
            safe(name),
            found.revision
        ))?;
    }
    Ok(Probed { plan, seen, listing })
}
