//! What the commands that probe a server share: the limits, linting the recording, the overview.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use mcplumb_capture::probe::{self, Argument};
use mcplumb_capture::{Endpoint, Limits};
use mcplumb_secrets::is_secret_variable;

use crate::check::{self, BaselineOptions, Input, Plan};
use crate::config::server::parse_duration;
use crate::files;
use crate::report::Report;
use crate::terminal::{self, counted, safe};

#[derive(clap::Args)]
pub struct LimitArgs {
    /// How long to wait for each answer: seconds, or with a unit as in 500ms [default: 10s]
    #[arg(long, help_heading = "Limits", value_name = "TIME", value_parser = parse_duration)]
    pub timeout: Option<Duration>,

    /// Send no request after this long
    #[arg(long, help_heading = "Limits", value_name = "TIME", default_value = "5m", value_parser = parse_duration)]
    max_time: Duration,

    /// Send at most this many requests
    #[arg(long, help_heading = "Limits", value_name = "N", default_value_t = 5000)]
    max_requests: usize,
}

impl LimitArgs {
    pub fn limits(&self) -> Limits {
        self.limits_with(None)
    }

    /// The limits for a server whose configuration may set a timeout.
    pub fn limits_with(&self, configured: Option<Duration>) -> Limits {
        let Self { timeout, max_time, max_requests } = *self;
        let timeout = timeout.or(configured).unwrap_or(Duration::from_secs(10));
        Limits { timeout, max_time, max_requests }
    }
}

/// Masks the secrets that a server is given in all later output, since it may repeat them.
pub fn conceal_secrets(endpoint: &Endpoint) {
    match endpoint {
        Endpoint::Url { url, .. } => terminal::conceal_secrets_of(url),
        Endpoint::Command(program) => {
            terminal::conceal_secrets_of(&format!("{:?}", program.words));
            for (name, value) in std::env::vars_os().chain(program.env.iter().cloned()) {
                let value = value.to_string_lossy();
                if is_secret_variable(&name.to_string_lossy(), &value) {
                    terminal::conceal(&value);
                }
            }
        }
    }
}

/// Lints a probe's recording as the file `path`, which becomes the only job of `plan`.
pub fn lint(
    plan: &mut Plan,
    path: &Path,
    seen: &probe::Outcome,
    baseline: &BaselineOptions,
    report: &mut Report,
) -> Result<()> {
    plan.add(path, Input::Bytes(seen.recording.clone().into_bytes()))?;
    // The baseline of an incomplete probe would lose the findings that it did not reach.
    if baseline.write_baseline && seen.failure.is_none() {
        return baseline.write(plan, report);
    }
    baseline.apply(plan)?;
    check::check(plan, None, report, |_, _| true)?;
    if let Some(failure) = &seen.failure {
        report.failure(&files::name(path), plan.jobs[0].linter.mask(failure));
        terminal::quote("server's stderr", &seen.stderr, usize::MAX);
    }
    Ok(())
}

/// Says what the server lists, what was checked, and how fast each argument completed.
pub fn overview(seen: &probe::Outcome) -> String {
    let Some(server) = &seen.server else { return String::new() };
    let listed: Vec<_> = seen.listed.iter().map(|(noun, count)| counted(count, noun)).collect();
    let listed = if listed.is_empty() { "nothing listed".to_owned() } else { listed.join(", ") };
    let name = safe(server.name.as_deref().unwrap_or("The server"));
    let mut text = format!("{name} speaks {}: {listed}.\n", server.revision);

    let mut checked = vec!["the handshake".to_owned()];
    let counts = [
        (seen.listed.len(), "listing"),
        (seen.arguments.len(), "completed argument"),
        (seen.calls, "call"),
    ];
    checked.extend(counts.iter().filter(|it| it.0 > 0).map(|(count, noun)| counted(count, noun)));
    text += &format!("Checked {}.\n", checked.join(", "));
    if !seen.transport_checks.is_empty() {
        text += &format!("Checked over HTTP: {}.\n", seen.transport_checks.join(", "));
    }
    if seen.calls == 0 && seen.failure.is_none() && seen.listed.iter().any(|it| it.1 > 0) {
        text += "No tool, prompt or resource was called; `--calls` checks their results too.\n";
    }
    if !server.may_complete() {
        text += "It does not declare the `completions` capability, so none were asked for.\n";
    }
    text.extend(seen.notes.iter().map(|note| format!("{}\n", safe(note))));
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
