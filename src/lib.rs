//! The `mcplumb` command line: arguments, configuration, files and reports.
//!
//! It is a library so that the maintainers' tasks can run commands in-process, through [`run`].

mod baseline;
mod changes;
mod check;
mod commands;
mod config;
mod files;
mod github;
#[cfg(test)]
mod manual;
mod markdown;
mod probe;
mod readiness;
mod report;
mod rules;
mod server;
pub mod terminal;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{ColorChoice, Parser};

const AFTER_HELP: &str = "\
A SCHEMA is a revision (2025-11-25, draft), a file, or GITREF:path. Add +sep-2293, +tasks or
+FILE to any of them to apply a proposal or an extension.

Exit codes: 0 nothing wrong, 1 errors or breaking changes found, 2 mcplumb could not do its job.";

/// Lint, diff and generate code for the Model Context Protocol schema
#[derive(Parser)]
#[command(name = "mcplumb", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,

    /// When to use colour; `auto` does so on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    color: ColorChoice,
}

/// How a command ended, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// Nothing is wrong.
    Clean = 0,
    /// The input has errors, breaking changes or stale output.
    Problems = 1,
    /// The command could not do its job, and has said why.
    Failed = 2,
}

impl Outcome {
    pub fn problems_if(condition: bool) -> Self {
        if condition { Self::Problems } else { Self::Clean }
    }
}

impl From<Outcome> for ExitCode {
    fn from(outcome: Outcome) -> Self {
        Self::from(outcome as u8)
    }
}

/// Runs one command line, given without the program's name, and prints as the program does.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> Outcome {
    let args: Vec<OsString> = with_dashed_files_as_paths(args).collect();
    // An error message may repeat a part of a URL.
    let urls = args.iter().filter_map(|arg| arg.to_str()).filter(|arg| arg.contains("://"));
    urls.for_each(terminal::conceal_secrets_of);
    let cli = match Cli::try_parse_from(std::iter::once("mcplumb".into()).chain(args)) {
        Ok(cli) => cli,
        // A usage error quotes the argument that caused it.
        Err(usage) if usage.use_stderr() => {
            terminal::eprint(usage.render().ansi());
            return Outcome::Failed;
        }
        Err(help) => return if help.print().is_ok() { Outcome::Clean } else { Outcome::Failed },
    };
    terminal::choose_colour(cli.color);
    cli.command.run().unwrap_or_else(|error| {
        if !terminal::is_stdout_closed() {
            terminal::error(format_args!("{error:#}"));
        }
        Outcome::Failed
    })
}

/// Hooks and shell patterns pass file names without a `--` before them, so a file such as
/// `-old.json` would be taken for options. No option's name has a dot.
fn with_dashed_files_as_paths(
    args: impl IntoIterator<Item = impl Into<OsString>>,
) -> impl Iterator<Item = OsString> {
    let mut has_options = true;
    args.into_iter().map(Into::into).map(move |arg: OsString| {
        has_options &= arg != "--";
        let path = Path::new(&arg);
        let is_dashed = arg.as_encoded_bytes().starts_with(b"-") && path.extension().is_some();
        if has_options && is_dashed && path.is_file() {
            Path::new(".").join(path).into()
        } else {
            arg
        }
    })
}
