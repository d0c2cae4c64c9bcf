use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use mcplumb_capture::probe::{self, Argument, Fault, Observation};
use mcplumb_capture::{Endpoint, Limits, end_servers_on_signal, recording};
use mcplumb_lint::rules::probe as rules;
use mcplumb_lint::{Finding, Fixed, Tally};

use crate::check::{self, Engine, Input, Job, Lint, Plan};
use crate::report::{self, Fixes, Format, Report};
use crate::terminal::{self, counted, safe};
use crate::{Outcome, files};

const EXAMPLES: &str = "\
Examples:
  mcplumb probe -- node build/index.js
  mcplumb probe --proposal sep-2293 --out tests/session.jsonl -- python server.py
  mcplumb probe --url http://localhost:3000/mcp --header \"Authorization: Bearer $TOKEN\"

With --revision, the probe speaks that revision and no other.
Exit codes: 0 no errors, 1 errors found, 2 the probe could not finish.";

/// Check a running server: list what it offers, complete every argument, and lint the traffic
///
/// The probe never calls a tool, gets a prompt or reads a resource.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(override_usage = "mcplumb probe [OPTIONS] (--url <URL> | -- <COMMAND>...)")]
#[command(group = clap::ArgGroup::new("server").args(["url", "command"]).required(true))]
pub struct Args {
    /// A Streamable HTTP endpoint
    #[arg(long)]
    url: Option<String>,

    /// Send this header to the URL; it is never saved, printed or sent elsewhere
    // A plain string, because clap would print a value that fails to parse.
    #[arg(long = "header", short = 'H', value_name = "NAME: VALUE", conflicts_with = "command")]
    headers: Vec<String>,

    /// Save the traffic to this file, in place of what it holds
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    check: check::Options,

    #[command(flatten)]
    report: report::Options,

    /// How long to wait for each answer: seconds, or with a unit as in 500ms
    #[arg(long, help_heading = "Limits", value_name = "TIME", default_value = "10s", value_parser = time)]
    timeout: Duration,

    /// Send no request after this long
    #[arg(long, help_heading = "Limits", value_name = "TIME", default_value = "5m", value_parser = time)]
    max_time: Duration,

    /// Send at most this many requests
    #[arg(long, help_heading = "Limits", value_name = "N", default_value_t = 5000)]
    max_requests: usize,

    /// A stdio server's program and its arguments
    #[arg(last = true)]
    command: Vec<OsString>,
}

fn time(text: &str) -> Result<Duration> {
    Ok(match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds)?,
        Err(_) => humantime::parse_duration(text)?,
    })
}

pub fn run(args: Args) -> Result<Outcome> {
    let Args { timeout, max_time, max_requests, .. } = args;
    let headers = args.headers.iter().map(|header| header.parse()).collect::<Result<_, _>>()?;
    let endpoint =
        args.url.map_or(Endpoint::Command(args.command), |url| Endpoint::Url { url, headers });
    let path = args.out.as_deref().unwrap_or(Path::new("<probe>"));
    let name = files::name(path);
    let mut plan = Plan::new(args.check)?;
    let revision = plan.revision_for(path)?;

    end_servers_on_signal()?;
    let seen = probe::probe(endpoint, revision, Limits { timeout, max_time, max_requests })?;
    let overview = overview(&seen);
    // A server that never came up must not cost the user a good fixture.
    let out = args.out.as_deref().filter(|out| seen.server.is_some() || !out.exists());
    let saved = out.map_or(Ok(()), |out| recording::save(out, &seen.recording));

    plan.add(path, Input::Bytes(seen.recording.into_bytes()))?;
    plan.apply_baselines(None)?;
    if args.report.format == Format::Text {
        terminal::print(overview)?;
    } else {
        io::stderr().write_all(overview.as_bytes())?;
    }
    let mut report = Report::new(args.report, Fixes::Unavailable);
    let mut remarks: Vec<_> = seen.observations.into_iter().map(remark).collect();
    remarks.sort_by_key(|remark| remark.line);
    check::check(&plan, &Remarking(remarks), &mut report, |_, _| true)?;

    if let Err(cause) = saved {
        report.failure(&name, format_args!("cannot write {name}: {cause}"));
    }
    if let Some(failure) = seen.failure {
        let linter = &plan.jobs[0].linter;
        report.failure(&name, linter.mask(&failure));
        for line in seen.stderr.lines().filter(|line| !line.trim().is_empty()) {
            terminal::note(format_args!("server's stderr: {}", linter.mask(line)));
        }
    }
    Ok(report.finish()?)
}

/// The rules of the protocol, and what the probe saw for itself.
struct Remarking(Vec<rules::Remark>);

impl Engine for Remarking {
    fn find(
        &self,
        job: &Job,
        reader: impl Read + Send,
        threads: usize,
        sink: impl FnMut(Finding) -> ControlFlow<()> + Send,
    ) -> io::Result<Tally> {
        job.linter.lint_with_remarks(reader, &self.0, threads, sink)
    }

    fn fix(&self, job: &Job, text: &str, wanted: impl Fn(&Finding) -> bool + Sync) -> Fixed {
        Lint.fix(job, text, wanted)
    }
}

fn remark(Observation { fault, line, pointer, message }: Observation) -> rules::Remark {
    let (rule, help) = match fault {
        Fault::TitleNotMatched => {
            (&rules::TITLE_NOT_MATCHED, "match what was typed against `title` as well as `value`")
        }
        Fault::UnknownReferenceAccepted => {
            (&rules::UNKNOWN_REFERENCE_ACCEPTED, "check `ref`, and answer with error -32602")
        }
        Fault::FailedRequest => {
            (&rules::FAILED_REQUEST, "with nothing to offer, send an empty list")
        }
        Fault::EndlessListing => (
            &rules::ENDLESS_LISTING,
            "honour `cursor`, and leave `nextCursor` out of the last page",
        ),
        Fault::IncompleteProbe => {
            (&rules::INCOMPLETE_PROBE, "nothing after this request was checked")
        }
    };
    rules::Remark { rule, line: line as u64, pointer, message, help }
}

/// What the server lists, and how fast each argument completed.
fn overview(seen: &probe::Outcome) -> String {
    let Some(server) = &seen.server else { return String::new() };
    let listed: Vec<_> = seen.listed.iter().map(|(noun, count)| counted(count, noun)).collect();
    let listed = if listed.is_empty() { "nothing listed".to_owned() } else { listed.join(", ") };
    let name = safe(server.name.as_deref().unwrap_or("The server"));
    let mut text = format!("{name} speaks {}: {listed}.\n", server.revision);
    if !server.may_complete() {
        text += "It does not declare the `completions` capability, so none were asked for.\n";
    }
    if !seen.arguments.is_empty() {
        text += "\n      lines   values  requests     median    slowest  argument\n";
        text.extend(seen.arguments.iter().map(row));
    }
    text + "\n"
}

fn row(Argument { target, name, lines, values, latencies }: &Argument) -> String {
    let values = values.map_or("refused".to_owned(), |count| count.to_string());
    let lines = format!("{}-{}", lines.start(), lines.end());
    let requests = latencies.len();
    let [median, slowest] =
        [requests / 2, requests - 1].map(|at| latencies[at].as_secs_f64() * 1e3);
    let (target, name) = (safe(target), safe(name));
    let times = format!("{median:>6.1} ms  {slowest:>6.1} ms");
    format!("{lines:>11}  {values:>7}  {requests:>8}  {times}  {name} of {target}\n")
}
