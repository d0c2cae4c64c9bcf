use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mcplumb_capture::end_servers_on_signal;
use mcplumb_listing::Listing;

use crate::config::{Config, Configs};
use crate::probe::LimitArgs;
use crate::report::offers;
use crate::server::{Comparison, Selection, snapshot};
use crate::terminal::{self, safe};
use crate::{Outcome, files};

const EXAMPLES: &str = "\
Examples:
  mcplumb snapshot                    update mcp-snapshot.json
  mcplumb snapshot --check
  mcplumb snapshot --out /tmp/new.json && mcplumb diff v1.2.0:mcp-snapshot.json /tmp/new.json

Exit codes: 0 the snapshot is up to date, 1 --check found it stale, 2 mcplumb could not do its job.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Use this file instead of the configured one, or - for standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Write nothing, and exit with 1 if the snapshot is missing or out of date
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    selection: Selection,

    /// Use this configuration instead of the nearest mcplumb.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let config = Configs::new(args.config.as_deref())?.of_working_folder()?;
    let servers = args.selection.servers(&config)?;
    let to_stdout = args.out.as_deref() == Some(Path::new("-"));
    ensure!(args.out.is_none() || servers.len() == 1, "--out takes one server; pass --server NAME");
    ensure!(!(to_stdout && args.check), "--check needs a file, not standard output");

    end_servers_on_signal()?;
    let mut worst = Outcome::Clean;
    for server in servers {
        let path = args.out.clone().unwrap_or_else(|| server.snapshot());
        let outcome = match server.list(&args.limits) {
            Ok(live) if to_stdout => {
                terminal::print(live.to_snapshot()).map(|()| Outcome::Clean)?
            }
            Ok(live) => update(&path, &live, args.check, &config)?,
            Err(error) => {
                terminal::error(format_args!("{error:#}"));
                Outcome::Failed
            }
        };
        worst = worst.max(outcome);
    }
    Ok(worst)
}

fn update(path: &Path, live: &Listing, only_check: bool, config: &Config) -> Result<Outcome> {
    let (name, counts) = (files::shown(path), offers::counts(live));
    let comparison = Comparison::new(path, live, None, &config.file.diff.accept);
    let problem = match &comparison {
        Ok(it) => it.differences.as_ref().map(|it| format!("{name} is out of date: {it}")),
        Err(error) => Some(format!("{error:#}")),
    };
    let Some(problem) = problem else {
        terminal::print(format_args!("{} is up to date: {counts}.\n", safe(&name)))?;
        return Ok(Outcome::Clean);
    };
    if !only_check {
        snapshot::write(path, live)?;
        terminal::print(offers::cost_table(live, usize::MAX))?;
    }
    comparison.iter().try_for_each(Comparison::print)?;
    if only_check {
        terminal::error(problem);
        terminal::note("run this again without --check to update it");
        return Ok(Outcome::Problems);
    }
    terminal::print(format_args!("Wrote {}: {counts}.\n", safe(&name)))?;
    Ok(Outcome::Clean)
}
