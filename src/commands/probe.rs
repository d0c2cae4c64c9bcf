use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use mcplumb_capture::probe::{Options, probe};
use mcplumb_capture::{Endpoint, end_servers_on_signal};
use mcplumb_listing::Listing;

use crate::check::{self, Plan};
use crate::config::{Configs, calls};
use crate::probe::{LimitArgs, conceal_secrets, lint, overview};
use crate::report::{self, Fixes, Format, Report, offers};
use crate::server::{Selection, Server};
use crate::{Outcome, files, terminal};

const EXAMPLES: &str = "\
Examples:
  mcplumb probe -- node build/index.js
  mcplumb probe --proposal sep-2293 --out tests/session.jsonl -- python server.py
  mcplumb probe --calls tests/calls.json -- python server.py
  mcplumb probe --url http://localhost:3000/mcp --header \"Authorization: Bearer $TOKEN\"

Without a URL or a command, it probes the server in mcplumb.toml.
With --revision, the probe speaks that revision and no other.
Exit codes: 0 no errors, 1 errors found, 2 the probe could not finish.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(override_usage = "mcplumb probe [OPTIONS] [--url <URL> | -- <COMMAND>...]")]
#[command(group = clap::ArgGroup::new("endpoint").args(["url", "command", "names"]))]
pub struct Args {
    /// A Streamable HTTP endpoint
    #[arg(long)]
    url: Option<String>,

    /// Send this header to the URL; it is never saved, printed or sent elsewhere
    // A plain string, because clap would print a value that fails to parse.
    #[arg(
        long = "header",
        short = 'H',
        value_name = "NAME: VALUE",
        requires = "url",
        conflicts_with = "command"
    )]
    headers: Vec<String>,

    #[command(flatten)]
    selection: Selection,

    /// Also make the tool calls, prompt requests and resource reads in this JSON file
    #[arg(long, value_name = "FILE")]
    calls: Option<PathBuf>,

    /// Save the traffic to this file; only a complete probe replaces an existing one
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    check: check::Options,

    #[command(flatten)]
    report: report::Options,

    #[command(flatten)]
    baseline: check::BaselineOptions,

    #[command(flatten)]
    limits: LimitArgs,

    /// A stdio server's program and its arguments
    #[arg(last = true)]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let is_given = args.url.is_some() || !args.command.is_empty();
    let server = (!is_given).then(|| configured_server(&args)).transpose()?;
    let traffic = server.as_ref().map_or("<probe>".into(), Server::traffic_name);
    let path = args.out.as_deref().unwrap_or(&traffic);
    let name = files::name(path);
    let mut plan =
        Plan::new(server.as_ref().map_or(args.check.clone(), |it| it.lint_options(&args.check)))?;
    let revision = plan.revision_for(path)?;
    let mut options = match &server {
        Some(server) => {
            Options { calls: server.calls()?, ..server.probe_options(revision, &args.limits) }
        }
        None => Options::new(revision, args.limits.limits()),
    };
    if let Some(file) = &args.calls {
        options.calls = calls::read(file)?;
    }
    let endpoint = server.as_ref().map_or_else(|| given_endpoint(&args), Server::prepare)?;

    end_servers_on_signal()?;
    let seen = probe(endpoint, &options)?;
    let listing = Listing::parse(&name, &seen.recording).unwrap_or_default();
    let overview = overview(&seen) + &offers::cost_table(&listing, usize::MAX);
    let is_complete = seen.failure.is_none();
    let saved =
        args.out.as_deref().map(|out| files::recording::save(out, &seen.recording, is_complete));
    // The findings' lines are those of the file that holds this traffic.
    let holder = if let Some(Ok(holder)) = &saved { holder } else { path };
    if holder != path {
        let partial = files::name(holder);
        terminal::note(format_args!("{name} is unchanged; the partial traffic is in {partial}"));
    }

    if args.report.format == Format::Text {
        terminal::print(overview)?;
    } else {
        terminal::eprint(overview);
    }
    let mut report = Report::new(args.report, Fixes::Unavailable);
    lint(&mut plan, holder, &seen, &args.baseline, &mut report)?;
    if let Some(Err(cause)) = saved {
        report.failure(&name, format_args!("cannot write {name}: {cause}"));
    }
    Ok(report.finish()?)
}

fn configured_server(args: &Args) -> Result<Server> {
    let config = Configs::new(args.check.config.as_deref())?.of_working_folder()?;
    let is_configured = config.file.server.is_some() || !config.file.servers.is_empty();
    ensure!(is_configured, "there is no server to probe; pass `-- COMMAND` or `--url URL`");
    let mut servers = args.selection.servers(&config)?;
    // With several servers, the one of `[server]` is the default.
    ensure!(
        servers.len() == 1 || servers[0].name.is_none(),
        "choose one server with --server NAME"
    );
    Ok(servers.swap_remove(0))
}

fn given_endpoint(args: &Args) -> Result<Endpoint> {
    let headers = args.headers.iter().map(|header| header.parse()).collect::<Result<_, _>>()?;
    let endpoint = match args.url.clone() {
        Some(url) => Endpoint::Url { url, headers },
        None => Endpoint::Command(args.command.clone().into()),
    };
    conceal_secrets(&endpoint);
    Ok(endpoint)
}
