//! `mcplumb migrate` for a running server: probes it, and lists what it must change.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use mcplumb_capture::probe::{Options, probe};
use mcplumb_capture::{Endpoint, end_servers_on_signal};
use mcplumb_migrate::{Migration, Readiness};

use crate::check::{self, BaselineOptions, Input, Plan};
use crate::config::calls;
use crate::probe::{LimitArgs, conceal_secrets, lint};
use crate::report::checklist::Checklist;
use crate::report::{self, Fixes, Format, Report};
use crate::terminal::safe;
use crate::{Outcome, terminal};

const HEADING: &str = "A running server";

#[derive(clap::Args)]
#[group(id = "running")]
#[command(group = clap::ArgGroup::new("server").args(["url", "command"]).conflicts_with_all(["paths", "fixing", "revision"]))]
pub struct ServerArgs {
    /// Check the server at this Streamable HTTP endpoint, in place of files
    #[arg(long, help_heading = HEADING)]
    url: Option<String>,

    /// Send this header to the URL; it is never printed or sent elsewhere
    // A plain string, because clap would print a value that fails to parse.
    #[arg(long = "header", short = 'H', help_heading = HEADING, value_name = "NAME: VALUE", requires = "url")]
    headers: Vec<String>,

    /// Also make the tool calls, prompt requests and resource reads in this JSON file
    #[arg(long, help_heading = HEADING, value_name = "FILE", requires = "server")]
    calls: Option<PathBuf>,

    #[command(flatten)]
    limits: LimitArgs,

    /// A stdio server's program and its arguments, to check in place of files
    #[arg(last = true, help_heading = HEADING)]
    command: Vec<OsString>,
}

impl ServerArgs {
    pub fn is_given(&self) -> bool {
        self.url.is_some() || !self.command.is_empty()
    }
}

pub fn run(
    args: ServerArgs,
    migration: &Migration,
    mut plan: Plan,
    report: report::Options,
) -> Result<Outcome> {
    let headers = args.headers.iter().map(|header| header.parse()).collect::<Result<_, _>>()?;
    let endpoint = args
        .url
        .map_or(Endpoint::Command(args.command.into()), |url| Endpoint::Url { url, headers });
    let options = Options {
        accepts_other_revision: true,
        // This brings out the requests that the server would send to a client.
        declare_capabilities: true,
        calls: args.calls.as_deref().map(calls::read).transpose()?.unwrap_or_default(),
        ..Options::new(Some(migration.revision()), args.limits.limits())
    };
    conceal_secrets(&endpoint);
    end_servers_on_signal()?;
    let seen = probe(endpoint, &options)?;
    let (Some(server), None) = (&seen.server, &seen.failure) else {
        terminal::quote("server's stderr", &seen.stderr, usize::MAX);
        return Err(anyhow!(seen.failure.unwrap_or_default()).context("cannot probe the server"));
    };

    let (path, is_text) = (Path::new("<probe>"), report.format == Format::Text);
    let mut report = Report::new(report, Fixes::Unavailable);
    let (name, target) =
        (safe(server.name.as_deref().unwrap_or("The server")), safe(migration.label()));
    if server.revision.name() == target {
        if is_text {
            terminal::print(format_args!(
                "{name} already speaks {target}, and was probed in it.\n\n"
            ))?;
        }
        lint(&mut plan, path, &seen, &BaselineOptions::default(), &mut report)?;
        return Ok(report.finish()?);
    }

    let readiness = Readiness::new(migration, server.revision);
    let mut checklist = Checklist::new(&readiness, &target);
    plan.add(path, Input::Bytes(seen.recording.clone().into_bytes()))?;
    check::check(&plan, Some(&readiness), &mut report, |_, finding| {
        checklist.add(finding) && !is_text
    })?;
    if !is_text {
        return Ok(report.finish()?);
    }
    terminal::print(format_args!("{name} speaks {}. {checklist}", server.revision))?;
    if seen.calls == 0 {
        terminal::print(
            "\nNo tool, prompt or resource was called; `--calls` checks what they send too.\n",
        )?;
    }
    Ok(if checklist.is_empty() { Outcome::Clean } else { Outcome::Problems })
}
