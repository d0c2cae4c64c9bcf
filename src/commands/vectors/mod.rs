mod report;
mod runner;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mcplumb_codegen::File;
use mcplumb_codegen::lower::names::{self, Namer};
use mcplumb_schema::{Definition, Schema, Source};
use mcplumb_vectors::{Vector, Vectors};
use serde_json::{Value, json};

use crate::Outcome;
use crate::files::{self, generated};
use crate::terminal::{self, counted, safe};

const EXAMPLES: &str = "\
Examples:
  mcplumb vectors 2026-07-28 --out tests/vectors
  mcplumb vectors 2025-11-25 --only Tool,CallToolResult -- node runner.mjs

The runner reads lines of {\"schema\", \"type\", \"json\"}, decodes the text in `json` as that type and
encodes it again. It answers each line with {\"json\": TEXT}, {\"error\": MESSAGE} or {\"skip\": true}.
Exit codes: 0 the runner follows the schema, 1 it does not, 2 mcplumb could not do its job.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A revision (2025-11-25, draft), a file or GITREF:path, optionally with +PROPOSAL or +EXTENSION
    schema: Source,

    /// Write one JSON file for each definition into this folder
    #[arg(long, value_name = "DIR", required_unless_present = "runner", conflicts_with = "runner")]
    out: Option<PathBuf>,

    /// Use just these definitions
    #[arg(long, value_name = "TYPE,...", value_delimiter = ',')]
    only: Vec<String>,

    /// Show every vector that the runner gets wrong, and not just a few for each type
    #[arg(long, conflicts_with = "out")]
    show_all: bool,

    /// How long to wait for each of the runner's answers
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = humantime::parse_duration)]
    timeout: Duration,

    /// The program to check, and its arguments
    #[arg(last = true)]
    runner: Vec<OsString>,
}

/// A definition's name and its vectors.
type Suite<'a> = (&'a str, Vec<Vector>);

pub fn run(args: Args) -> Result<Outcome> {
    let schema = args.schema.load()?;
    let vectors = Vectors::new(&schema);
    let definitions = chosen(&schema, &args.only)?.into_iter();
    let suites: Vec<Suite> = definitions.map(|it| (it.name.as_str(), vectors.of(it))).collect();
    for (name, _) in suites.iter().filter(|(_, vectors)| !vectors.iter().any(|it| it.valid)) {
        terminal::warning(format_args!(
            "found no valid value of `{name}`, so it has only invalid vectors"
        ));
    }
    for keyword in schema.unsupported() {
        terminal::warning(format_args!("no vector tests {}: {}", keyword.pointer, keyword.reason));
    }
    if let Some(folder) = &args.out {
        return write(folder, &suites);
    }
    let answers = runner::ask(&args.runner, schema.label(), &suites, args.timeout)?;
    report::print(&suites, answers, args.show_all)
}

fn chosen<'a>(schema: &'a Schema, only: &[String]) -> Result<Vec<&'a Definition>> {
    let all = schema.definitions();
    ensure!(!all.is_empty(), "{} has no definitions", schema.label());
    if only.is_empty() {
        return Ok(all.iter().collect());
    }
    let find = |name: &str| {
        schema.find(name).with_context(|| {
            let closest = mcplumb_schema::closest(name, all.iter().map(|it| it.name.as_str()));
            let hint = closest.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
            format!("{} has no type `{name}`{hint}", schema.label())
        })
    };
    only.iter().map(|name| find(name.trim())).collect()
}

fn write(folder: &Path, suites: &[Suite]) -> Result<Outcome> {
    // A definition may have any name, and some file systems ignore case.
    let mut stems = Namer::in_any_case();
    let files = suites.iter().map(|(name, vectors)| {
        let is_plain =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let stem = stems.take(&[&if is_plain { (*name).to_owned() } else { names::pascal(name) }]);
        let rows = vectors.iter().map(|Vector { valid, reason, value }| {
            format!("\n  {}", json!({"valid": valid, "reason": reason, "value": value}))
        });
        let (marker, rows) = (generated::json_marker(), rows.collect::<Vec<_>>().join(","));
        let text =
            format!("{marker}\n\"type\": {},\n\"vectors\": [{rows}\n]}}\n", Value::from(*name));
        File { name: format!("{stem}.json"), text }
    });
    generated::sync(folder, &files.collect::<Vec<_>>(), false)?;
    let count = counted(suites.iter().map(|(_, vectors)| vectors.len()).sum::<usize>(), "vector");
    let (types, folder) = (counted(suites.len(), "type"), files::name(folder));
    terminal::print(format_args!("Wrote {count} for {types} to {}.\n", safe(&folder)))?;
    Ok(Outcome::Clean)
}
